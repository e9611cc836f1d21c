//! The built-in primes, and the test that admits any other of at most 64 bits.

use num_bigint::BigUint;

use crate::{Field, Width};

const BN254_R: &[u8] = b"30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001";
const BLS12_381_R: &[u8] = b"73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001";

/// A prime that has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prime {
    /// `2^31 - 2^24 + 1`.
    KoalaBear,
    /// `2^31 - 2^27 + 1`.
    BabyBear,
    /// `2^23 - 2^13 + 1`.
    MlDsa,
    /// `2^64 - 2^32 + 1`.
    Goldilocks,
    /// The order of BN254's groups.
    Bn254,
    /// The order of BLS12-381's groups.
    Bls12_381,
}

impl Prime {
    /// Every named prime.
    pub const ALL: [Self; 6] = [
        Self::KoalaBear,
        Self::BabyBear,
        Self::MlDsa,
        Self::Goldilocks,
        Self::Bn254,
        Self::Bls12_381,
    ];

    /// The name on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::KoalaBear => "koalabear",
            Self::BabyBear => "babybear",
            Self::MlDsa => "mldsa",
            Self::Goldilocks => "goldilocks",
            Self::Bn254 => "bn254",
            Self::Bls12_381 => "bls12-381",
        }
    }

    /// The field, at the narrowest width that holds it.
    pub fn field(self) -> Field {
        let word = |high: u32, low: u32| (BigUint::from(1u8) << high) - (1u64 << low) + 1u8;
        let wide = |hex| BigUint::parse_bytes(hex, 16).expect("the constant is hexadecimal");
        let (modulus, width) = match self {
            Self::KoalaBear => (word(31, 24), Width::U32),
            Self::BabyBear => (word(31, 27), Width::U32),
            Self::MlDsa => (word(23, 13), Width::U32),
            Self::Goldilocks => (word(64, 32), Width::U64),
            Self::Bn254 => (wide(BN254_R), Width::U256),
            Self::Bls12_381 => (wide(BLS12_381_R), Width::U256),
        };
        Field::of_known_prime(modulus, width)
    }

    /// The name of `field`, if it has one at its width.
    pub fn of(field: &Field) -> Option<Self> {
        Self::ALL.into_iter().find(|prime| prime.field() == *field)
    }
}

/// Why a number cannot be a modulus.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModulusError {
    /// It is composite, or below 3.
    #[error("the modulus {0} is not an odd prime")]
    NotPrime(BigUint),
    /// It has more bits than the word.
    #[error("the modulus {0} does not fit a {1}-bit word")]
    TooWide(BigUint, usize),
    /// No backend has arithmetic for it.
    #[error("above 64 bits the modulus must be the scalar prime of BN254 or BLS12-381, not {0}")]
    NotBuiltIn(BigUint),
}

impl Field {
    /// The field of `modulus`: any odd prime that fits a word, or a curve's scalar prime.
    pub fn new(modulus: BigUint, width: Width) -> Result<Self, ModulusError> {
        let bits = 8 * width.bytes();
        if width == Width::U256 {
            let field = Self::of_known_prime(modulus.clone(), width);
            return Prime::of(&field).map(|_| field).ok_or(ModulusError::NotBuiltIn(modulus));
        }
        match u64::try_from(&modulus) {
            Ok(word) if modulus.bits() <= bits as u64 => match is_odd_prime(word) {
                true => Ok(Self::of_known_prime(modulus, width)),
                false => Err(ModulusError::NotPrime(modulus)),
            },
            _ => Err(ModulusError::TooWide(modulus, bits)),
        }
    }
}

/// Miller-Rabin with the first twelve primes as bases, which is deterministic below 2^64.
fn is_odd_prime(n: u64) -> bool {
    if n < 3 || n.is_multiple_of(2) {
        return false;
    }
    let (modulus, minus_one) = (BigUint::from(n), BigUint::from(n - 1));
    let twos = (n - 1).trailing_zeros();
    [2u64, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37].into_iter().all(|base| {
        let start = BigUint::from(base).modpow(&(&minus_one >> twos), &modulus);
        let squares = std::iter::successors(Some(start.clone()), |x| Some(x * x % &modulus));
        base == n || start == 1u8.into() || squares.take(twos as usize).any(|x| x == minus_one)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn primality_agrees_with_trial_division() {
        for n in 0..3000u64 {
            assert_eq!(is_odd_prime(n), n > 2 && (2..n).all(|d| n % d != 0), "{n}");
        }
    }

    #[test]
    fn strong_pseudoprimes_are_composite() {
        for n in [3_215_031_751, 341_550_071_728_321, 3_825_123_056_546_413_051, u64::MAX] {
            assert!(!is_odd_prime(n), "{n}");
        }
    }

    #[test]
    fn named_primes_are_admitted_and_have_their_two_adicity() {
        for (prime, two_adicity) in Prime::ALL.into_iter().zip([24, 27, 13, 32, 28, 32]) {
            let field = prime.field();
            assert_eq!(Field::new(field.modulus().clone(), field.width()).as_ref(), Ok(&field));
            assert_eq!(field.two_adicity(), two_adicity);
        }
    }

    #[cfg(feature = "curves")]
    #[test]
    fn the_wide_primes_are_the_curves_own() {
        use ark_ff::PrimeField;
        assert_eq!(*Prime::Bn254.field().modulus(), ark_bn254::Fr::MODULUS.into());
        assert_eq!(*Prime::Bls12_381.field().modulus(), ark_bls12_381::Fr::MODULUS.into());
    }
}
