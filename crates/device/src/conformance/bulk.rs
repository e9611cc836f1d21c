//! The checks of [`Bulk`], on points whose discrete logarithms are known.

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{AdditiveGroup, Field};
use snarkjet_algebra::{Curve, CurveId, Group, with_curve};
use snarkjet_layout::{PackedAffine, PackedGlv, as_bytes, read_all};

use super::inputs::{Known, edge_scalars};
use super::{Check, Effort, Mismatch, Seeded, Verdict};
use crate::bulk::{Bulk, GroupFft, LONGEST_RUN, Splitter, Term, add_product};

/// The checks of `device` on one curve. Each name starts with the curve's.
pub fn bulk(device: &dyn Bulk, curve: CurveId, effort: Effort) -> Vec<Check<'_>> {
    let mut checks = Vec::new();
    with_curve!(curve, C => {
        checks.extend(of_group::<<C as Curve>::G1>(device, effort));
        checks.extend(of_group::<<C as Curve>::G2>(device, effort));
    });
    checks
}

fn of_group<G: Group>(device: &dyn Bulk, effort: Effort) -> Vec<Check<'_>> {
    let mut checks = Vec::new();
    let cases = |name: &str, quick: &[usize], thorough: &[usize]| {
        let sizes = quick.iter().chain(thorough.iter().filter(|_| effort == Effort::Thorough));
        Vec::from_iter(sizes.map(|&size| (format!("{} {name}, size {size}", G::ID), size)))
    };
    checks.extend(each(device, cases("validation", &[0, 1, 9], &[1031]), validation::<G>));
    checks.extend(each(device, cases("scaling", &[0, 1, 45], &[4099]), scaling::<G>));
    checks.extend(each(device, cases("group FFT", &[1, 2, 16], &[64, 2048]), transform::<G>));
    checks.extend(each(device, cases("sums of runs", &[0, 1, 21], &[3001]), runs::<G>));
    checks.extend(each(device, cases("sparse product", &[0, 70], &[5003]), product::<G>));
    checks
}

/// A check of `body` for each name and size.
fn each<'a>(
    device: &'a dyn Bulk,
    cases: Vec<(String, usize)>,
    body: impl AsyncFn(&dyn Bulk, &mut Seeded, usize) -> Verdict + Copy + 'a,
) -> impl Iterator<Item = Check<'a>> {
    cases.into_iter().map(move |(name, size)| {
        let mut random = Seeded::new(&name);
        Check::new(name, async move { body(device, &mut random, size).await })
    })
}

/// Few distinct points with both signs and infinity, so that every special case of addition occurs.
fn colliding<G: Group>(random: &mut Seeded, count: usize) -> Known<G> {
    Known::random(random, 3)
        .pick(count, |_| (random.below(3), [1, 1, 1, -1, -1, 0][random.below(6)]))
}

/// Runs `work` on the packed points at an odd address, and returns what it leaves there.
async fn in_place<G: Group>(
    known: &Known<G>,
    work: impl AsyncFnOnce(&mut [u8]) -> crate::Result<()>,
) -> Result<Vec<u8>, Mismatch> {
    let mut bytes = [&[0], &known.bases(0)[..]].concat();
    work(&mut bytes[1..]).await?;
    Ok(bytes.split_off(1))
}

/// Compares packed points with multiples of the generator.
fn expect<G: Group>(actual: &[u8], logs: &[G::ScalarField]) -> Verdict {
    let expected = ark_ec::scalar_mul::ScalarMul::batch_mul(Projective::from(G::GENERATOR), logs);
    let mut pairs = read_all::<PackedAffine<G>>(actual).zip(&expected);
    match pairs.position(|(actual, expected)| actual != PackedAffine::pack(expected)) {
        Some(index) => Err(Mismatch::new(format!("point {index} differs from the reference"))),
        None => Ok(()),
    }
}

async fn validation<G: Group>(device: &dyn Bulk, random: &mut Seeded, size: usize) -> Verdict {
    let good = Known::<G>::sparse(random, size).bases(1);
    let verdict = async |points: &[u8], expected: Option<usize>, what: &str| {
        let found = device.first_invalid(G::ID, points).await?;
        let wrong = || Mismatch::new(format!("{what}: expected {expected:?}, found {found:?}"));
        if found == expected { Ok(()) } else { Err(wrong()) }
    };
    verdict(&good, None, "valid points").await?;
    for (what, bad) in invalid_points::<G>().into_iter().filter(|_| size > 0) {
        let (mut points, first) = (good.to_vec(), random.below(size));
        for index in [first, size - 1] {
            points[index * bad.len()..][..bad.len()].copy_from_slice(&bad);
        }
        verdict(&points, Some(first), what).await?;
    }
    Ok(())
}

fn invalid_points<G: Group>() -> Vec<(&'static str, Vec<u8>)> {
    let packed = |point: Affine<G>| as_bytes(&[PackedAffine::pack(&point)]).to_vec();
    let (x, y) = G::GENERATOR.xy().expect("a generator is finite");
    let mut invalid = vec![("off the curve", packed(Affine::new_unchecked(x, y.double())))];

    // The generator with q added to one component, which changes nothing modulo q.
    let (q, width) = (G::ID.curve().base_modulus(), G::ID.curve().base_bytes());
    for component in 0..2 * G::ID.degree() {
        let mut bytes = packed(G::GENERATOR);
        let limbs = &mut bytes[component * width..][..width];
        let unreduced = (num_bigint::BigUint::from_bytes_le(limbs) + &q).to_bytes_le();
        limbs.copy_from_slice(&unreduced);
        invalid.push(("out of range", bytes));
    }

    let on_curve =
        (0u64..40).filter_map(|x| Affine::<G>::get_point_from_x_unchecked(x.into(), true));
    for point in on_curve.filter(|point| !point.is_in_correct_subgroup_assuming_on_curve()).take(3)
    {
        let torsion = point.mul_bigint(<G::ScalarField as ark_ff::PrimeField>::MODULUS);
        invalid.push(("outside the subgroup", packed(point)));
        invalid.push(("of an order that divides the cofactor", packed(torsion.into_affine())));
    }
    invalid
}

async fn scaling<G: Group>(device: &dyn Bulk, random: &mut Seeded, size: usize) -> Verdict {
    let (known, splitter) = (Known::<G>::sparse(random, size), Splitter::<G>::default());
    // With these, the two halves' partial products meet as equal or opposite points.
    let (one, lambda) = (G::ScalarField::ONE, G::LAMBDA);
    let mut edges = vec![0.into(), one, -one, lambda, -lambda, lambda + one, lambda - one];
    edges.extend(edge_scalars::<G::ScalarField>(if size > 1000 { 1 } else { 61 }));
    edges.truncate(size / 2);
    edges.extend(random.mixed::<G::ScalarField>(size - edges.len()));
    for scalars in [edges, random.dense(size), random.dense(1), vec![2.into()]] {
        let split: Vec<PackedGlv> = scalars.iter().map(|scalar| splitter.split(scalar)).collect();
        let scaled =
            in_place(&known, async |points| device.scale(G::ID, points, &split).await).await?;
        let logs = known.logs.iter().zip(scalars.iter().cycle()).map(|(log, scalar)| *log * scalar);
        expect::<G>(&scaled, &logs.collect::<Vec<_>>())?;
    }
    Ok(())
}

async fn transform<G: Group>(device: &dyn Bulk, random: &mut Seeded, size: usize) -> Verdict {
    let root = G::ID.curve().scalar_field().root_of_unity(size.ilog2()).expect("it exists").into();
    let factor: G::ScalarField = random.scalar();
    let fft = GroupFft::new::<G>(size.ilog2(), root, factor);
    let equal = Known::<G>::random(random, 1).pick(size, |_| (0, 1));
    for known in [Known::random(random, size), colliding(random, size), equal] {
        let reversed =
            in_place(&known, async |points| device.transform(&fft, points, &|| ()).await).await?;
        let mut results = vec![0; reversed.len()];
        fft.natural_order(&reversed, 0, &mut results);
        let value = |index: usize| {
            let x = root.pow([index as u64]);
            factor * known.logs.iter().rfold(G::ScalarField::ZERO, |sum, log| sum * x + log)
        };
        expect::<G>(&results, &(0..size).map(value).collect::<Vec<_>>())?;
    }
    Ok(())
}

async fn runs<G: Group>(device: &dyn Bulk, random: &mut Seeded, size: usize) -> Verdict {
    let mut starts = vec![0];
    for run in 0..size {
        let len = [LONGEST_RUN, 1, 2, 1 + random.below(4), 1 + random.below(LONGEST_RUN)][run % 5];
        starts.push(starts[run] + len as u32);
    }
    let count = starts[size] as usize;
    for known in [Known::<G>::random(random, count), colliding(random, count)] {
        let mut sums = vec![0xa5; 1 + size * G::ID.point_bytes()];
        device.sum_runs(G::ID, &known.bases(1), &starts, &mut sums[1..]).await?;
        let log = |run: &[u32]| known.logs[run[0] as usize..run[1] as usize].iter().sum();
        expect::<G>(&sums[1..], &starts.windows(2).map(log).collect::<Vec<_>>())?;
    }
    Ok(())
}

async fn product<G: Group>(device: &dyn Bulk, random: &mut Seeded, size: usize) -> Verdict {
    let (columns, splitter) = (Known::<G>::sparse(random, size), Splitter::<G>::default());
    let Known { points, mut logs } = Known::<G>::sparse(random, 1 + size / 3);
    let mut sums: Vec<_> = points.iter().map(PackedAffine::pack).collect();
    let mut terms = Vec::new();
    for (column, coefficient) in random.mixed::<G::ScalarField>(size).into_iter().enumerate() {
        // Row 0 is long, as that of a circuit's constant is.
        let row = if column % 2 == 0 { 0 } else { random.below(sums.len()) };
        logs[row] += coefficient * columns.logs[column];
        let point = PackedAffine::pack(&columns.points[column]);
        terms.push(Term { row: row as u32, coefficient: splitter.split(&coefficient), point });
    }
    add_product(device, terms, &mut sums).await?;
    expect::<G>(as_bytes(&sums), &logs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reference_agrees_with_the_discrete_logarithms() {
        for curve in CurveId::ALL {
            super::super::assert_all(bulk(&crate::points::Reference, curve, Effort::Quick));
        }
    }
}
