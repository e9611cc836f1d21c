//! The plainest way to run a plan, on arkworks. Backends are compared with it.

use std::sync::Arc;
use std::time::Duration;

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AdditiveGroup, CurveGroup};
use ark_ff::{BigInt, BigInteger, Field, Zero};
use rayon::prelude::*;
use snarkjet_algebra::{Curve, Group, GroupId, with_curve, with_group};
use snarkjet_layout::{Packed, PackedAffine, PackedFr, PackedScalar, as_bytes, read_all};

use super::{LoadOptions, Plan, Points, Program, Run, Source, SparseMatrix, Stage, Step, Sum};
use crate::{DeviceError, Pending, Result};

/// The naive backend: slow, and short enough to check by reading. It wipes nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reference;

impl Points for Reference {
    fn needs_audit(&self) -> bool {
        false
    }

    fn load(&self, mut plan: Plan, options: &LoadOptions) -> Result<Arc<dyn Program>> {
        if options.resident {
            for pair in plan.sums.iter_mut().flat_map(|sum| &mut sum.pairs) {
                pair.bases = pair.bases.to_vec().into();
            }
        }
        Ok(Arc::new(Loaded(plan)))
    }

    fn generator_multiples<'a>(
        &'a self,
        group: GroupId,
        scalars: &'a [PackedScalar],
        products: &'a mut [u8],
    ) -> Pending<'a, ()> {
        assert_eq!(products.len(), scalars.len() * group.point_bytes());
        products.par_chunks_mut(group.point_bytes()).zip(scalars).for_each(|(product, scalar)| {
            with_group!(group, G => product.copy_from_slice(&generator_times::<G>(*scalar)));
        });
        Box::pin(async { Ok(()) })
    }
}

struct Loaded(Plan);

impl Program for Loaded {
    fn start<'a>(&'a self, input: &'a [PackedScalar], _timed: bool) -> Result<Box<dyn Run + 'a>> {
        let vectors = run_steps(&self.0, input);
        Ok(Box::new(Started { plan: &self.0, input, vectors }))
    }

    fn device_bytes(&self) -> u64 {
        0
    }
}

struct Started<'a> {
    plan: &'a Plan,
    input: &'a [PackedScalar],
    vectors: Vec<Vec<PackedScalar>>,
}

impl Started<'_> {
    fn sum<G: Group>(&self, sum: &Sum) -> Result<Vec<u8>> {
        let mut terms = Vec::new();
        for pair in &sum.pairs {
            let scalars = match pair.scalars.source {
                Source::Input => self.input,
                Source::Vector(index) => &self.vectors[index],
            };
            let bases = read_all::<PackedAffine<G>>(&pair.bases);
            for (base, scalar) in bases.zip(&scalars[pair.scalars.start..]) {
                terms.push((base.unpack().ok_or(DeviceError::OffCurve)?, *scalar));
            }
        }
        Ok(packed_bytes(terms.par_chunks(256).map(double_and_add).sum::<Projective<G>>()))
    }
}

impl Run for Started<'_> {
    fn packed_sum(&mut self, index: usize) -> Pending<'_, Vec<u8>> {
        let sum = &self.plan.sums[index];
        Box::pin(async move { with_group!(sum.group, G => self.sum::<G>(sum)) })
    }

    fn stages(&mut self) -> Result<Vec<Stage>> {
        let untimed = |sum: &Sum| Stage { name: sum.name.into(), time: Duration::ZERO };
        Ok(self.plan.sums.iter().map(untimed).collect())
    }
}

/// `scalar` times the generator of `G`, packed.
pub(crate) fn generator_times<G: Group>(scalar: PackedScalar) -> Vec<u8> {
    packed_bytes(double_and_add(&[(G::GENERATOR, scalar)]))
}

fn packed_bytes<G: Group>(point: Projective<G>) -> Vec<u8> {
    as_bytes(&[PackedAffine::pack(&point.into_affine())]).to_vec()
}

pub(crate) fn double_and_add<G: Group>(terms: &[(Affine<G>, PackedScalar)]) -> Projective<G> {
    let mut sum = Projective::zero();
    for bit in (0..256).rev() {
        sum.double_in_place();
        for (base, scalar) in terms {
            if BigInt(scalar.words()).get_bit(bit) {
                sum += base;
            }
        }
    }
    sum
}

/// Every vector of `plan` after its last step, in standard form.
pub(crate) fn run_steps(plan: &Plan, input: &[PackedScalar]) -> Vec<Vec<PackedScalar>> {
    assert_eq!(input.len(), plan.input_len);
    with_curve!(plan.curve, C => run_steps_on::<C>(plan, input))
}

fn run_steps_on<C: Curve>(plan: &Plan, input: &[PackedScalar]) -> Vec<Vec<PackedScalar>> {
    let input: Vec<C::Fr> = input.iter().map(|x| x.unpack().expect("a scalar below r")).collect();
    let mut vectors: Vec<Vec<C::Fr>> = vec![Vec::new(); plan.vectors];
    let domain = 0..1usize << plan.log_domain;
    for step in &plan.steps {
        match *step {
            Step::Product { out, ref matrix } => vectors[out] = product::<C>(matrix, &input),
            Step::Add { left, right } => {
                vectors[left] =
                    domain.clone().map(|i| vectors[left][i] + vectors[right][i]).collect();
            }
            Step::Multiply { out, left, right } => {
                vectors[out] =
                    domain.clone().map(|i| vectors[left][i] * vectors[right][i]).collect();
            }
            Step::Extend { vectors: ref indices, ref root, ref shift } => {
                for &index in indices {
                    vectors[index] =
                        extend(&vectors[index], root.clone().into(), shift.clone().into());
                }
            }
            Step::MultiplySubtract { left, right, minus } => {
                let value = |i: usize| vectors[left][i] * vectors[right][i] - vectors[minus][i];
                vectors[left] = domain.clone().map(value).collect();
            }
        }
    }
    vectors.iter().map(|vector| vector.iter().map(PackedScalar::pack).collect()).collect()
}

fn product<C: Curve>(matrix: &SparseMatrix, input: &[C::Fr]) -> Vec<C::Fr> {
    let coefficients: Vec<C::Fr> = (matrix.dictionary().chunks_exact(size_of::<PackedFr<C>>()))
        .map(|bytes| PackedFr::<C>::read(bytes).unpack().expect("a coefficient below r"))
        .collect();
    let term =
        |&[column, position]: &[u32; 2]| coefficients[position as usize] * input[column as usize];
    (0..matrix.rows()).map(|row| matrix.row(row).iter().map(term).sum()).collect()
}

fn extend<F: Field>(values: &[F], root: F, shift: F) -> Vec<F> {
    let mut coefficients = evaluate(values, root.inverse().expect("a root is not 0"));
    let mut factor = F::from(values.len() as u64).inverse().expect("a length is not 0");
    for coefficient in &mut coefficients {
        *coefficient *= factor;
        factor *= shift;
    }
    evaluate(&coefficients, root)
}

/// A polynomial's values at the powers of `root`, from those of its even and odd parts.
fn evaluate<F: Field>(coefficients: &[F], root: F) -> Vec<F> {
    if coefficients.len() == 1 {
        return coefficients.to_vec();
    }
    let [even, odd] = [0, 1].map(|parity| {
        let part: Vec<F> = coefficients[parity..].iter().step_by(2).copied().collect();
        evaluate(&part, root.square())
    });
    let points = std::iter::successors(Some(F::ONE), |point| Some(*point * root));
    let value = |(i, point): (usize, F)| even[i % even.len()] + point * odd[i % odd.len()];
    points.take(coefficients.len()).enumerate().map(value).collect()
}

#[cfg(test)]
mod tests {
    use snarkjet_algebra::{Bn254, CurveId, root_of_unity};

    use super::*;
    use crate::conformance::{self, Effort};

    #[test]
    fn extension_follows_the_definition() {
        type Fr = <Bn254 as Curve>::Fr;
        let root = root_of_unity::<Bn254>(3).unwrap();
        let horner = |x: Fr| (1..=8u64).fold(Fr::ZERO, |sum, c| sum * x + Fr::from(c * c));
        let on = |shift: Fr| (0..8).map(|i| horner(shift * root.pow([i]))).collect::<Vec<_>>();
        assert_eq!(extend(&on(Fr::ONE), root, Fr::from(7)), on(Fr::from(7)));
    }

    #[test]
    fn sums_agree_with_the_discrete_logarithms() {
        for curve in CurveId::ALL {
            conformance::assert_all(conformance::points(&Reference, curve, Effort::Quick));
        }
    }
}
