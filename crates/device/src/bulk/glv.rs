//! GLV scalar decomposition (Gallant, Lambert and Vanstone, 2001), with no heap allocation.
//!
//! It finds `k = k1 + lambda * k2 mod r` with halves below 2^127, by Babai rounding against a
//! reduced lattice basis. Division by r is replaced by a precomputed fixed-point reciprocal.

use std::marker::PhantomData;

use ark_ff::{BigInt, BigInteger, Field, PrimeField};
use num_bigint::BigUint;
use rayon::prelude::*;
use snarkjet_algebra::Group;
use snarkjet_layout::PackedGlv;

/// How many powers follow from one exponentiation.
const GRAIN: usize = 1 << 10;

/// Splits scalars for the endomorphism of `G`, into halves below 2^127.
#[derive(Debug)]
pub struct Splitter<G> {
    /// The lattice's reduced basis, by rows, modulo 2^128.
    basis: [u128; 4],
    /// The first row of its inverse times 2^256: a sign, then a magnitude.
    inverse: [(bool, BigInt<4>); 2],
    group: PhantomData<fn() -> G>,
}

impl<G: Group> Default for Splitter<G> {
    fn default() -> Self {
        let r: BigUint = G::ScalarField::MODULUS.into();
        let over_r = |entry: BigInt<4>| {
            let rounded: BigUint = ((BigUint::from(entry) << 256) + (&r >> 1)) / &r;
            rounded.try_into().expect("an entry has about half the bits of r")
        };
        let [_, n12, _, n22] = G::SCALAR_DECOMP_COEFFS;
        Self {
            basis: G::SCALAR_DECOMP_COEFFS.map(|(positive, entry)| signed(positive, low(entry))),
            inverse: [(n22.0, over_r(n22.1)), (!n12.0, over_r(n12.1))],
            group: PhantomData,
        }
    }
}

impl<G: Group> Splitter<G> {
    /// The halves of `scalar`. One of small magnitude has `k2 = 0`.
    #[inline]
    pub fn split(&self, scalar: &G::ScalarField) -> PackedGlv {
        let k = scalar.into_bigint();
        // Rounds to a nearby lattice point. The halves are short, so arithmetic modulo 2^128 is
        // enough.
        let [c1, c2] = self.inverse.map(|(positive, factor)| {
            let (fraction, whole) = k.mul(&factor);
            signed(positive, low(whole).wrapping_add(u128::from(fraction.0[3] >> 63)))
        });
        let [n11, n12, n21, n22] = self.basis;
        let dot = |a: u128, b: u128| c1.wrapping_mul(a).wrapping_add(c2.wrapping_mul(b));
        let k1 = low(k).wrapping_sub(dot(n11, n21)).cast_signed();
        let k2 = dot(n12, n22).wrapping_neg().cast_signed();
        let limbs = |half: i128| std::array::from_fn(|i| (half.unsigned_abs() >> (32 * i)) as u32);
        PackedGlv {
            k1: limbs(k1),
            k2: limbs(k2),
            signs: u32::from(k1 < 0) | u32::from(k2 < 0) << 1,
        }
    }

    /// Sets `powers[i]` to the halves of `first * ratio^i`, on all cores.
    pub fn fill_powers(
        &self,
        first: G::ScalarField,
        ratio: G::ScalarField,
        powers: &mut [PackedGlv],
    ) {
        powers.par_chunks_mut(GRAIN).enumerate().for_each(|(index, powers)| {
            let mut power = zeroize::Zeroizing::new(first * ratio.pow([(index * GRAIN) as u64]));
            for split in powers {
                *split = self.split(&power);
                *power *= ratio;
            }
        });
    }
}

fn low(number: BigInt<4>) -> u128 {
    u128::from(number.0[0]) | u128::from(number.0[1]) << 64
}

fn signed(positive: bool, magnitude: u128) -> u128 {
    if positive { magnitude } else { magnitude.wrapping_neg() }
}

#[cfg(test)]
mod tests {
    use snarkjet_algebra::{CurveId, GroupId, with_group};

    use super::*;
    use crate::conformance::Seeded;

    fn halves_give_the_scalar_back<G: Group>() {
        let (splitter, mut random) = (Splitter::<G>::default(), Seeded::new("glv"));
        let r = G::ScalarField::MODULUS.into();
        for _ in 0..20_000 {
            let scalar: G::ScalarField = random.residue(&r).into();
            for scalar in [scalar, -G::ScalarField::from(scalar.into_bigint() >> 8)] {
                assert_eq!(splitter.split(&scalar).unpack::<G>(), scalar);
            }
        }
        for small in [0i64, 1, -1, 2, -77, 1 << 40, -1 << 40] {
            let split = splitter.split(&small.into());
            assert_eq!(
                (split.unpack::<G>(), split.k2, &split.k1[2..]),
                (small.into(), [0; 4], &[0; 2][..])
            );
        }
    }

    #[test]
    fn splits_are_right_in_every_group() {
        for group in CurveId::ALL.into_iter().flat_map(|c| [GroupId::G1(c), GroupId::G2(c)]) {
            with_group!(group, G => halves_give_the_scalar_back::<G>());
        }
    }
}
