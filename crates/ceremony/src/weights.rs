//! Random linear combinations of points, to batch many equations into one.
//!
//! The weights are the powers of one fresh scalar z. A false equation between n points then holds
//! for at most n values of z (Schwartz-Zippel), a chance below 2^-220. Unlike independent weights,
//! these have a Fourier transform in closed form, and give a series and its shift by one from a
//! single sum. So every check streams, at any size.

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Projective;
use ark_ff::{Field, PrimeField, Zero, batch_inversion};
use pollster::block_on;
use rayon::prelude::*;
use snarkjet_algebra::Group;
use snarkjet_device::bulk::Bulk;
use snarkjet_device::{DeviceError, points, random};
use snarkjet_formats::Span;
use snarkjet_layout::{Packed, PackedScalar};

use crate::{Engine, Result};

/// How many weights one task computes.
const GRAIN: usize = 1 << 10;

/// Fills in the weights from a position on.
pub(crate) trait Weights<F>: Fn(usize, &mut [F]) + Sync {}

impl<F, T: Fn(usize, &mut [F]) + Sync> Weights<F> for T {}

/// A random scalar from the operating system.
pub(crate) fn fresh<F: PrimeField>() -> Result<F> {
    Ok(*random::secret()?)
}

/// `first * ratio^i`.
pub(crate) fn powers<F: Field>(first: F, ratio: F) -> impl Weights<F> {
    move |start: usize, weights: &mut [F]| {
        let mut power = first * ratio.pow([start as u64]);
        for weight in weights {
            *weight = power;
            power *= ratio;
        }
    }
}

/// `1 + x + .. + x^(terms - 1)` at `x = z * root^i`: the transform of that many powers of z.
pub(crate) fn transformed_powers<F: Field>(z: F, root: F, terms: u64) -> impl Weights<F> {
    let (each_x, each_top) = (powers(z, root), powers(z.pow([terms]), root.pow([terms])));
    move |start: usize, weights: &mut [F]| {
        let mut tops = vec![F::ZERO; weights.len()];
        each_top(start, &mut tops);
        each_x(start, weights);
        weights.iter_mut().for_each(|x| *x -= F::ONE);
        batch_inversion(weights);
        weights.iter_mut().zip(tops).for_each(|(weight, top)| *weight *= top - F::ONE);
    }
}

/// Whether a sum must validate its points first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Points {
    Unchecked,
    Valid,
}

impl Engine<'_> {
    /// The sum of each point of `span` times its weight.
    pub(crate) fn weighted_sum<G: Group>(
        &self,
        span: &Span,
        points: Points,
        weights: &dyn Weights<G::ScalarField>,
    ) -> Result<Projective<G>> {
        let mut total = Projective::zero();
        self.stream(span, |start, part| {
            if points == Points::Unchecked {
                self.validate(part)?;
            }
            let mut scalars = vec![PackedScalar::ZERO; part.count()];
            scalars.par_chunks_mut(GRAIN).enumerate().for_each(|(index, scalars)| {
                let mut elements = vec![G::ScalarField::zero(); scalars.len()];
                weights(start + index * GRAIN, &mut elements);
                for (scalar, element) in scalars.iter_mut().zip(&elements) {
                    *scalar = PackedScalar::pack(element);
                }
            });
            let sum_on = |device: &dyn Bulk| {
                block_on((device as &dyn points::Points).msm::<G>(&scalars, part.bytes().clone()))
            };
            let sum = sum_on(self.device_for(part.count()))?;
            // A GPU that gives only zeros would satisfy every equation.
            if self.is_audited() && sum.is_zero() && !sum_on(self.cpu)?.is_zero() {
                return Err(DeviceError::Fault("a sum came back as infinity".to_owned()).into());
            }
            total += sum;
            Ok(())
        })?;
        Ok(total)
    }
}
