//! The same operation on each of many points, a buffer of them at a time.

use ark_ff::{BigInteger, PrimeField};
use rayon::prelude::*;
use snarkjet_algebra::{CurveId, Group, GroupId, with_group};
use snarkjet_device::bulk::{Bulk, GroupFft};
use snarkjet_device::points::byte_multiples;
use snarkjet_device::{Pending, Result};
use snarkjet_layout::{Packed, PackedAffine, PackedGlv, PackedScalar, as_bytes, read_all};
use zeroize::Zeroizing;

use super::fft;
use super::xyzz::{Selection, XyzzPoints};
use crate::WebGpu;
use crate::gpu::Recorder;

impl Bulk for WebGpu {
    fn first_invalid<'a>(&'a self, group: GroupId, points: &'a [u8]) -> Pending<'a, Option<usize>> {
        Box::pin(async move {
            let (size, off_curve) =
                (group.point_bytes(), with_group!(group, G => first_off_curve::<G>(points)));
            // That curve has no other points than those of its group.
            if group == GroupId::G1(CurveId::Bn254) {
                return Ok(off_curve);
            }
            let on_curve = &points[..off_curve.map_or(points.len(), |index| index * size)];
            let mut images = on_curve.to_vec();
            let identity = with_group!(group, G => identity_on_subgroup::<G>());
            self.scale(group, &mut images, &[identity]).await?;
            let mut pairs = on_curve.chunks(size).zip(images.chunks(size));
            Ok(pairs.position(|(point, image)| point != image).or(off_curve))
        })
    }

    fn scale<'a>(
        &'a self,
        group: GroupId,
        points: &'a mut [u8],
        scalars: &'a [PackedGlv],
    ) -> Pending<'a, ()> {
        Box::pin(async move {
            let (recorder, size) = (&mut Recorder::new(self), group.point_bytes());
            assert!(scalars.len() == 1 || scalars.len() * size == points.len());
            let capacity = XyzzPoints::capacity(self, group);
            let chunks = points.chunks_mut(capacity * size).zip(scalars.chunks(capacity).cycle());
            for (points, scalars) in chunks {
                let xyzz = XyzzPoints::upload(recorder, group, points)?;
                xyzz.multiply(recorder, Selection::first(points.len() / size), scalars)?;
                xyzz.download(recorder, points).await?;
            }
            Ok(())
        })
    }

    fn transform<'a>(
        &'a self,
        fft: &'a GroupFft,
        points: &'a mut [u8],
        stage_done: &'a (dyn Fn() + Sync),
    ) -> Pending<'a, ()> {
        Box::pin(fft::transform(self, fft, points, stage_done))
    }

    fn sum_runs<'a>(
        &'a self,
        group: GroupId,
        points: &'a [u8],
        mut starts: &'a [u32],
        mut sums: &'a mut [u8],
    ) -> Pending<'a, ()> {
        Box::pin(async move {
            let (recorder, size) = (&mut Recorder::new(self), group.point_bytes());
            let capacity = XyzzPoints::capacity(self, group);
            while let [first, _, ..] = *starts {
                let ends = starts[1..].partition_point(|end| (end - first) as usize <= capacity);
                let runs = ends.max(1);
                let local: Vec<_> = starts[..=runs].iter().map(|start| start - first).collect();
                let table = &points[first as usize * size..starts[runs] as usize * size];
                let (table, xyzz) = (self.buffer_of(table)?, XyzzPoints::new(self, group, runs)?);
                xyzz.sum_runs(recorder, &table, &Vec::from_iter(0..local[runs]), &local)?;
                let out = sums.split_off_mut(..runs * size).expect("there is a sum for each run");
                xyzz.download(recorder, out).await?;
                starts = &starts[runs..];
            }
            Ok(())
        })
    }
}

/// Sums one point of [`byte_multiples`] for each byte of a scalar.
pub(super) async fn generator_multiples(
    gpu: &WebGpu,
    group: GroupId,
    scalars: &[PackedScalar],
    products: &mut [u8],
) -> Result<()> {
    let (recorder, size) = (&mut Recorder::new(gpu), group.point_bytes());
    assert_eq!(products.len(), scalars.len() * size);
    let (table, capacity) =
        (gpu.buffer_of(&byte_multiples(group))?, XyzzPoints::capacity(gpu, group));
    for (scalars, products) in scalars.chunks(capacity).zip(products.chunks_mut(capacity * size)) {
        let mut list = Zeroizing::new(Vec::with_capacity(size_of_val(scalars)));
        let mut starts = Zeroizing::new(vec![0; scalars.len() + 1]);
        for (scalar, end) in scalars.chunks(1).zip(&mut starts[1..]) {
            let digits = (0..).zip(as_bytes(scalar)).filter(|(_, digit)| **digit != 0);
            list.extend(digits.map(|(place, digit)| 255 * place + u32::from(*digit) - 1));
            *end = list.len() as u32;
        }
        let xyzz = XyzzPoints::new(gpu, group, scalars.len())?;
        xyzz.sum_runs(recorder, &table, &list, &starts)?;
        xyzz.download(recorder, products).await?;
    }
    Ok(())
}

/// This takes a few products, against thousands for the subgroup, so the host does it.
fn first_off_curve<G: Group>(points: &[u8]) -> Option<usize> {
    let is_on_curve =
        |point| PackedAffine::<G>::read(point).unpack().is_some_and(|p| p.is_on_curve());
    points.par_chunks_exact(G::ID.point_bytes()).position_first(|point| !is_on_curve(point))
}

/// A split of 1 that leaves the points of the subgroup, and no others, as they are.
///
/// It is `1 + a + b * lambda` for a shortest `a + b * lambda = 0 (mod r)`. That endomorphism has
/// degree `a^2 - ab + b^2 = r`, so its kernel has room for the subgroup alone.
fn identity_on_subgroup<G: Group>() -> PackedGlv {
    use num_bigint::{BigInt, BigUint, Sign};

    let r = BigInt::from(Into::<BigUint>::into(G::ScalarField::MODULUS));
    let [a, b] = [0, 1].map(|index| {
        let (is_positive, size) = G::SCALAR_DECOMP_COEFFS[index];
        let sign = if is_positive { Sign::Plus } else { Sign::Minus };
        BigInt::from_bytes_le(sign, &size.to_bytes_le())
    });
    assert_eq!(&a * &a - &a * &b + &b * &b, r, "the lattice's first vector is a shortest one");
    let halves = [a + 1, b];
    let [k1, k2] = halves.each_ref().map(|half: &BigInt| {
        let size = u128::try_from(half.magnitude()).expect("it is about the root of r");
        read_all(&size.to_le_bytes()).next().expect("it has four limbs")
    });
    let [first, second] = halves.map(|half| u32::from(half.sign() == Sign::Minus));
    PackedGlv { k1, k2, signs: first | second << 1 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_subgroup_test_multiplies_by_one() {
        for group in CurveId::ALL.into_iter().flat_map(|c| [GroupId::G1(c), GroupId::G2(c)]) {
            with_group!(group, G => assert_eq!(identity_on_subgroup::<G>().unpack::<G>(), 1.into()));
        }
    }
}
