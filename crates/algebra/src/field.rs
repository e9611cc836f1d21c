//! A prime field whose modulus is known at run time. Its arithmetic is for planning and for the
//! naive reference; backends bring their own.

use num_bigint::BigUint;
use num_traits::One;

/// How much memory one element takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    /// One 16-bit word.
    U16,
    /// One 32-bit word.
    U32,
    /// One 64-bit word.
    U64,
    /// Eight 32-bit limbs, least significant first.
    U256,
}

impl Width {
    /// The size of one element. Montgomery form is relative to `R = 2^(8 * bytes)`.
    pub const fn bytes(self) -> usize {
        match self {
            Self::U16 => 2,
            Self::U32 => 4,
            Self::U64 => 8,
            Self::U256 => 32,
        }
    }
}

/// The integers modulo an odd prime, stored at a given width.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    modulus: BigUint,
    width: Width,
}

impl Field {
    /// The field of a modulus that is known to be an odd prime and to fit `width`.
    pub fn of_known_prime(modulus: BigUint, width: Width) -> Self {
        Self { modulus, width }
    }

    /// The prime.
    pub fn modulus(&self) -> &BigUint {
        &self.modulus
    }

    /// The size class of an element.
    pub fn width(&self) -> Width {
        self.width
    }

    /// The largest `s` for which `2^s` divides `p - 1`.
    pub fn two_adicity(&self) -> u32 {
        (&self.modulus - 1u8).trailing_zeros().unwrap_or(0) as u32
    }

    /// `base^exponent`.
    pub fn pow(&self, base: &BigUint, exponent: u64) -> BigUint {
        base.modpow(&exponent.into(), &self.modulus)
    }

    /// `1 / value`, or 0 for 0.
    pub fn inverse(&self, value: &BigUint) -> BigUint {
        value.modinv(&self.modulus).unwrap_or_default()
    }

    /// `value * R`.
    pub fn to_montgomery(&self, value: &BigUint) -> BigUint {
        (value << (8 * self.width.bytes())) % &self.modulus
    }

    /// What a kernel's Montgomery product needs: p, `1/p mod R` and `R^2 mod p`.
    pub fn montgomery_constants(&self) -> [BigUint; 3] {
        let r = BigUint::from(1u8) << (8 * self.width.bytes());
        let inverse = self.modulus.modinv(&r).expect("the modulus is odd");
        [self.modulus.clone(), inverse, self.to_montgomery(&r)]
    }

    /// The little-endian bytes of one element that holds `value`.
    pub fn bytes_of(&self, value: &BigUint) -> Vec<u8> {
        let mut bytes = value.to_bytes_le();
        bytes.resize(self.width.bytes(), 0);
        bytes
    }

    /// The least quadratic non-residue: 5 on both curves' scalar fields.
    pub fn non_residue(&self) -> BigUint {
        let half = &self.modulus >> 1;
        let mut candidate = BigUint::from(2u8);
        while candidate.modpow(&half, &self.modulus).is_one() {
            candidate += 1u8;
        }
        candidate
    }

    /// The root of order `2^log_order` that is a power of the least non-residue, as in snarkjs.
    pub fn root_of_unity(&self, log_order: u32) -> Option<BigUint> {
        (log_order <= self.two_adicity()).then(|| {
            let exponent = (&self.modulus - 1u8) >> log_order;
            self.non_residue().modpow(&exponent, &self.modulus)
        })
    }
}
