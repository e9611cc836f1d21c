//! The pairing checks of phase 2: a contribution must divide every L and H point by its secret.
//!
//! Each section is compressed to one point by a random linear combination, and then compared with
//! delta by a same-ratio check.

use ark_ec::CurveGroup;
use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ff::{Field, One, Zero};
use snarkjet_algebra::{Curve, coset_shift, root_of_unity};
use snarkjet_formats::Span;

use crate::knowledge::same_ratio;
use crate::weights::{self, Points};
use crate::{Engine, Result};

/// How a key's H points relate to the powers of tau times the vanishing polynomial:
/// power `j` is `scale * shift^j * sum of root^(ij) * H[i]`.
pub(super) struct Quotient<C: Curve> {
    pub(super) root: C::Fr,
    pub(super) shift: C::Fr,
    pub(super) scale: C::Fr,
}

impl<C: Curve> Quotient<C> {
    pub(super) fn new(log_domain: u32) -> Self {
        let (root, shift) =
            (root_of_unity::<C>(log_domain).expect("it exists"), coset_shift::<C>(log_domain));
        Self { root, shift, scale: shift.pow([1 << log_domain]) - C::Fr::one() }
    }

    /// The sum of `z^j` times power `j`, for all but the last, computed from `h`, which it
    /// validates.
    pub(super) fn sum_of_powers(
        &self,
        engine: &Engine<'_>,
        h: &Span,
        z: C::Fr,
    ) -> Result<Projective<C::G1>> {
        let weights = weights::transformed_powers(z * self.shift, self.root, h.count() as u64 - 1);
        Ok(engine.weighted_sum::<C::G1>(h, Points::Unchecked, &weights)? * self.scale)
    }
}

/// A random combination of the valid points `before`, and the same one of `after`, which it
/// validates.
pub(super) fn combinations<C: Curve>(
    engine: &Engine<'_>,
    before: &[Span],
    after: &[Span],
) -> Result<[Projective<C::G1>; 2]> {
    let mut sums = [Projective::zero(); 2];
    for (before, after) in before.iter().zip(after) {
        let weights = weights::powers(weights::fresh::<C::Fr>()?, weights::fresh()?);
        sums[0] += engine.weighted_sum::<C::G1>(before, Points::Valid, &weights)?;
        sums[1] += engine.weighted_sum::<C::G1>(after, Points::Unchecked, &weights)?;
    }
    Ok(sums)
}

/// Whether `sums[1] = sums[0] / x`, where `deltas[1] = x * deltas[0]`. False if any is infinity.
pub(super) fn is_divided<C: Curve>(
    sums: [Projective<C::G1>; 2],
    deltas: [Affine<C::G2>; 2],
) -> bool {
    same_ratio::<C>([sums[1].into_affine(), sums[0].into_affine()], deltas)
}
