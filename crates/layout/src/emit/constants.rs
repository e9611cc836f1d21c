//! Named constants in 32-bit limbs, derived from a modulus.

use num_bigint::BigUint;

/// The constants of one field or group. Their names are in lower snake case.
#[derive(Clone, Debug)]
pub struct Constants {
    pub(super) name: &'static str,
    pub(super) words: Vec<(&'static str, u32)>,
    pub(super) arrays: Vec<(&'static str, Vec<u32>)>,
}

impl Constants {
    /// What Montgomery arithmetic needs for an odd `modulus` of `limbs` limbs.
    ///
    /// `neg_inverse` is `-1 / modulus mod 2^32`, `r` is `2^(32 * limbs)` reduced, and `half` is
    /// `(modulus - 1) / 2`.
    pub fn of_field(name: &'static str, modulus: &BigUint, limbs: usize) -> Self {
        let split = |value: &BigUint| {
            let mut digits = value.to_u32_digits();
            digits.resize(limbs, 0);
            digits
        };
        let r = (BigUint::from(1u8) << (32 * limbs)) % modulus;
        let low = split(modulus)[0];
        // Each Newton step doubles the correct bits, and an odd number starts with three.
        let inverse =
            (0..4).fold(low, |x, _| x.wrapping_mul(2u32.wrapping_sub(low.wrapping_mul(x))));
        Self {
            name,
            words: vec![
                ("limbs", limbs as u32),
                ("bits", modulus.bits() as u32),
                ("neg_inverse", inverse.wrapping_neg()),
            ],
            arrays: vec![
                ("modulus", split(modulus)),
                ("half", split(&(modulus >> 1))),
                ("r", split(&r)),
                ("r_squared", split(&(&r * &r % modulus))),
            ],
        }
    }
}
