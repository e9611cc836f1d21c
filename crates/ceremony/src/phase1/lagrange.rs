//! The Lagrange bases that `prepare phase2` adds.
//!
//! Block k holds `L_i(tau) * G` for the domain of size 2^k: the inverse FFT of the first 2^k powers
//! of tau.

use std::io::Write;

use ark_ec::short_weierstrass::Projective;
use ark_ff::{Field, One, Zero};
use snarkjet_algebra::{Group, LAST_COSET_SHIFT};
use snarkjet_formats::Span;

use crate::transform::Fold;
use crate::weights::{Points, transformed_powers};
use crate::{Engine, Result};

/// The points at which a block's polynomials interpolate: a domain or, where the field has none
/// so large, the largest domain followed by a coset of it.
pub(super) struct Basis<G: Group> {
    log_domain: u32,
    root: G::ScalarField,
    with_coset: bool,
}

impl<G: Group> Basis<G> {
    /// The basis of `2^log_len` points.
    pub(super) fn new(log_len: u32) -> Self {
        Self::with_domains_up_to(G::ID.curve().scalar_field().two_adicity(), log_len)
    }

    fn with_domains_up_to(largest: u32, log_len: u32) -> Self {
        let log_domain = log_len.min(largest);
        let root = G::ID.curve().scalar_field().root_of_unity(log_domain).expect("it exists");
        Self { log_domain, root: root.into(), with_coset: log_len > largest }
    }

    /// Writes the block for a series of valid `powers`. A missing last power counts as infinity.
    pub(super) fn write(
        &self,
        engine: &Engine<'_>,
        powers: &Span,
        out: &mut dyn Write,
    ) -> Result<()> {
        let (half, one) = (1usize << self.log_domain, G::ScalarField::one());
        let mut inverse_transform = |points: &Span, divisor: G::ScalarField| {
            let factor = one / (divisor * G::ScalarField::from(half as u64));
            engine.transform::<G>(points, self.log_domain, one / self.root, factor, out)
        };
        if !self.with_coset {
            return inverse_transform(powers, one);
        }
        // Multiplying by one half's vanishing polynomial leaves the basis of the other half.
        let shift = G::ScalarField::from(LAST_COSET_SHIFT);
        let on_coset = shift.pow([half as u64]);
        for fold in [
            Fold::plain(half, -on_coset),
            Fold { half, low_weight: -one, first: -one, ratio: one / shift },
        ] {
            let folded =
                engine.spool("scratch", G::ID, |out| engine.fold::<G>(powers, &fold, out))?;
            inverse_transform(&folded, one - on_coset)?;
        }
        Ok(())
    }

    /// The sum of `z^j` times power `j`, computed from the Lagrange `block`, which it validates.
    pub(super) fn sum_of_powers(
        &self,
        engine: &Engine<'_>,
        block: &Span,
        z: G::ScalarField,
    ) -> Result<Projective<G>> {
        let (len, mut sum) = (1 << self.log_domain, Projective::zero());
        for (start, shift) in [(0, 1), (len, LAST_COSET_SHIFT)] {
            let weights = transformed_powers(
                z * G::ScalarField::from(shift),
                self.root,
                block.count() as u64,
            );
            sum += engine.weighted_sum::<G>(
                &block.part(start..start + len),
                Points::Unchecked,
                &weights,
            )?;
        }
        Ok(sum)
    }

    /// Point `index` of a block without a coset, straight from its definition.
    pub(super) fn point(
        &self,
        engine: &Engine<'_>,
        powers: &Span,
        index: usize,
    ) -> Result<Projective<G>> {
        let (len, one) = (1u64 << self.log_domain, G::ScalarField::one());
        let weights = crate::weights::powers(
            one / G::ScalarField::from(len),
            one / self.root.pow([index as u64]),
        );
        engine.weighted_sum::<G>(&powers.part(0..len as usize), Points::Valid, &weights)
    }
}

#[cfg(test)]
mod tests {
    use ark_ec::CurveGroup;
    use ark_ec::short_weierstrass::SWCurveConfig;
    use snarkjet_algebra::{Bn254, Curve, LAST_COSET_SHIFT};
    use snarkjet_device::points::Reference;
    use snarkjet_layout::{PackedAffine, as_bytes};

    use super::*;

    type G = <Bn254 as Curve>::G1;
    type Fr = <Bn254 as Curve>::Fr;

    #[test]
    fn beyond_the_largest_domain_a_block_interpolates_on_a_coset_too() {
        let engine = Engine::new(&Reference);
        let (basis, tau, z) = (Basis::<G>::with_domains_up_to(2, 3), Fr::from(77), Fr::from(5));
        let power = |j: u64| PackedAffine::pack(&(G::GENERATOR * tau.pow([j])).into_affine());
        let powers = as_bytes(&(0..8).map(power).collect::<Vec<_>>()).to_vec();
        let powers = Span::new("powers", None, G::ID, powers.into());
        let block = engine.spool("block", G::ID, |out| basis.write(&engine, &powers, out)).unwrap();

        let node =
            |i: u64| basis.root.pow([i]) * Fr::from(if i < 4 { 1 } else { LAST_COSET_SHIFT });
        for i in 0..8 {
            let factors = (0..8).filter(|&k| k != i).map(|k| (tau - node(k)) / (node(i) - node(k)));
            assert_eq!(block.get::<G>(i as usize).unwrap(), G::GENERATOR * factors.product::<Fr>());
        }
        let expected: Fr = (0..8).map(|j| (z * tau).pow([j])).sum();
        assert_eq!(basis.sum_of_powers(&engine, &block, z).unwrap(), G::GENERATOR * expected);
    }
}
