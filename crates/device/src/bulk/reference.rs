//! The plainest form of each bulk operation, on arkworks and without the endomorphism.

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{PrimeField, Zero};
use rayon::prelude::*;
use snarkjet_algebra::{Group, GroupId, with_group};
use snarkjet_layout::{Packed, PackedAffine, PackedGlv, PackedScalar, as_bytes};

use super::{Bulk, GroupFft};
use crate::Pending;
use crate::points::Reference;
use crate::points::reference::double_and_add;

impl Bulk for Reference {
    fn first_invalid<'a>(&'a self, group: GroupId, points: &'a [u8]) -> Pending<'a, Option<usize>> {
        let each = points.par_chunks(group.point_bytes());
        let first = each.position_first(|point| !with_group!(group, G => is_valid::<G>(point)));
        Box::pin(async move { Ok(first) })
    }

    fn scale<'a>(
        &'a self,
        group: GroupId,
        points: &'a mut [u8],
        scalars: &'a [PackedGlv],
    ) -> Pending<'a, ()> {
        assert!(scalars.len() == 1 || scalars.len() * group.point_bytes() == points.len());
        points.par_chunks_mut(group.point_bytes()).enumerate().for_each(|(index, point)| {
            with_group!(group, G => store(times(load::<G>(point), &scalars[index % scalars.len()]), point));
        });
        Box::pin(async { Ok(()) })
    }

    fn transform<'a>(
        &'a self,
        fft: &'a GroupFft,
        points: &'a mut [u8],
        stage_done: &'a (dyn Fn() + Sync),
    ) -> Pending<'a, ()> {
        with_group!(fft.group(), G => transform::<G>(fft, points, stage_done));
        Box::pin(async { Ok(()) })
    }

    fn sum_runs<'a>(
        &'a self,
        group: GroupId,
        points: &'a [u8],
        starts: &'a [u32],
        sums: &'a mut [u8],
    ) -> Pending<'a, ()> {
        let size = group.point_bytes();
        assert_eq!(sums.len(), (starts.len() - 1) * size);
        sums.par_chunks_mut(size).zip(starts.par_windows(2)).for_each(|(sum, run)| {
            let run = points[run[0] as usize * size..run[1] as usize * size].chunks(size);
            with_group!(group, G => store::<G>(run.map(load::<G>).sum(), sum));
        });
        Box::pin(async { Ok(()) })
    }
}

fn is_valid<G: Group>(bytes: &[u8]) -> bool {
    let r = PackedScalar::from_words(G::ScalarField::MODULUS.0);
    PackedAffine::<G>::read(bytes)
        .unpack()
        .is_some_and(|point| point.is_on_curve() && double_and_add(&[(point, r)]).is_zero())
}

fn transform<G: Group>(fft: &GroupFft, points: &mut [u8], stage_done: &(dyn Fn() + Sync)) {
    let (len, size) = (1 << fft.log_len(), G::ID.point_bytes());
    assert_eq!(points.len(), len * size);
    for half in (0..fft.log_len()).rev().map(|log_half| 1 << log_half) {
        points.par_chunks_mut(2 * half * size).enumerate().for_each(|(block, points)| {
            let (lows, highs) = points.split_at_mut(half * size);
            let pairs = lows.par_chunks_mut(size).zip(highs.par_chunks_mut(size));
            pairs.enumerate().for_each(|(j, (low, high))| {
                let (x, y) = (load::<G>(low), load::<G>(high));
                store(x + y, low);
                store(times(x - y, &fft.twiddles()[fft.twiddle_index(half, block, j)]), high);
            });
        });
        stage_done();
    }
    store(times(load::<G>(&points[..size]), &fft.twiddles()[len / 2]), &mut points[..size]);
}

fn times<G: Group>(point: Projective<G>, scalar: &PackedGlv) -> Projective<G> {
    double_and_add(&[(point.into_affine(), PackedScalar::pack(&scalar.unpack::<G>()))])
}

fn load<G: Group>(bytes: &[u8]) -> Projective<G> {
    let point = PackedAffine::<G>::read(bytes).unpack();
    point.filter(Affine::is_on_curve).unwrap_or_default().into_group()
}

fn store<G: Group>(point: Projective<G>, bytes: &mut [u8]) {
    bytes.copy_from_slice(as_bytes(&[PackedAffine::pack(&point.into_affine())]));
}
