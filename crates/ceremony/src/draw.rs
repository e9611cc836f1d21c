//! Field elements and points from a ChaCha20 stream, by rejection sampling.
//!
//! The stream is consumed exactly as by snarkjs, so that both derive the same values from a hash.

use ark_ec::short_weierstrass::Affine;
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{BigInteger, PrimeField};
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use snarkjet_algebra::{Group, MontgomeryLimbs};
use snarkjet_formats::encoding::point_with_x;
use snarkjet_layout::{Montgomery, Packed, as_bytes};
use zeroize::Zeroizing;

/// A ChaCha20 stream, wiped when dropped. It is boxed so that moves leave no copies.
pub(crate) struct SeededRng(Box<ChaCha20Rng>);

impl SeededRng {
    /// The stream whose key is the first 32 bytes of `seed`, as big-endian words.
    pub(crate) fn new(seed: &[u8]) -> Self {
        let key = Zeroizing::new(std::array::from_fn(|index| seed[index ^ 3]));
        Self(Box::new(ChaCha20Rng::from_seed(*key)))
    }

    /// An element. Each component is drawn as Montgomery limbs, until it is in range.
    pub(crate) fn element<F: MontgomeryLimbs>(&mut self) -> F {
        let modulus = F::BasePrimeField::MODULUS;
        let mut limbs = Zeroizing::new(Vec::<u64>::with_capacity(size_of::<F::Limbs>() / 8));
        for _ in 0..F::extension_degree() {
            let component = loop {
                let mut number = Zeroizing::new(modulus);
                let words: &mut [u64] = (*number).as_mut();
                words.fill_with(|| {
                    u64::from(self.0.next_u32()) << 32 | u64::from(self.0.next_u32())
                });
                words[words.len() - 1] &=
                    u64::MAX >> (64 * words.len() as u32 - modulus.num_bits());
                if *number < modulus {
                    break number;
                }
            };
            limbs.extend_from_slice((*component).as_ref());
        }
        Montgomery::<F>::read(as_bytes(&limbs)).unpack().expect("each component is in range")
    }

    /// A point of the subgroup.
    pub(crate) fn point<G: Group>(&mut self) -> Affine<G> {
        loop {
            let (x, large) = (self.element(), self.0.next_u32() & 1 == 1);
            if let Some(point) = point_with_x::<G>(x, large) {
                return point.mul_bigint(G::COFACTOR).into_affine();
            }
        }
    }
}

impl Drop for SeededRng {
    fn drop(&mut self) {
        *self.0 = ChaCha20Rng::from_seed([0; 32]);
        std::hint::black_box(&self.0);
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;
    use snarkjet_algebra::{Bls12_381, Bn254, Curve};

    use super::*;

    #[test]
    fn a_seed_of_zeros_gives_the_known_words() {
        let mut draw = SeededRng::new(&[0; 32]);
        let words = [(); 4].map(|()| draw.0.next_u32());
        assert_eq!(words, [0xade0b876, 0x903df1a0, 0xe56a5d40, 0x28bd8653]);
    }

    #[test]
    fn a_hash_of_zeros_gives_the_known_points_of_g2() {
        let bn254 = SeededRng::new(&[0; 64]).point::<<Bn254 as Curve>::G2>();
        assert_eq!(
            format!("{:064x}", BigUint::from(bn254.x.c0)),
            "00144b14ebc33ed4f1073eb8fbf150648e59b395a0eed9487bf24562f4b28724"
        );
        let bls12_381 = SeededRng::new(&[0; 64]).point::<<Bls12_381 as Curve>::G2>();
        assert_eq!(
            format!("{:096x}", BigUint::from(bls12_381.x.c0)),
            "13f6c72ded114c2f55c291abdf68b032c7adb95c91dd3411\
             606b7870703fd9d08c0e5c711d850611860c07522ec6cb00"
        );
    }
}
