//! A prime that is known only at run time.

use std::fmt;
use std::str::FromStr;

use num_bigint::BigUint;
use snarkjet_algebra::{self as algebra, CurveId, Prime, Width};
use snarkjet_formats::curve_by_name;

use super::{Element, refusal};
use crate::{Error, Result};

/// A whole number of any size, which is read from its decimal digits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Integer(pub(super) BigUint);

impl FromStr for Integer {
    type Err = Error;

    fn from_str(digits: &str) -> Result<Self> {
        digits.parse().map(Self).map_err(refusal)
    }
}

/// The integers modulo a prime, in the narrowest word that holds it. It displays as its name, or else
/// as the prime.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field(pub(crate) algebra::Field);

impl Field {
    /// `koalabear`, `babybear`, `mldsa`, `goldilocks`, `bn254` or `bls12-381`, in any case.
    pub fn named(name: &str) -> Option<Self> {
        let named = Prime::ALL.into_iter().find(|prime| prime.name().eq_ignore_ascii_case(name));
        named.map(Prime::field).or_else(|| curve_by_name(name).map(CurveId::scalar_field)).map(Self)
    }

    /// The field of any odd prime of at most 64 bits, or of one that has a name.
    pub fn modulo(Integer(prime): Integer) -> Result<Self> {
        let width = match prime.bits() {
            ..=16 => Width::U16,
            17..=32 => Width::U32,
            33..=64 => Width::U64,
            _ => Width::U256,
        };
        algebra::Field::new(prime, width).map(Self).map_err(refusal)
    }

    /// The largest `k` for which `2^k` divides the prime less one.
    pub fn two_adicity(&self) -> u32 {
        self.0.two_adicity()
    }

    /// `value` fits the field's width.
    pub(crate) fn element<T: Element>(&self, value: &BigUint) -> T {
        T::read(&self.0.bytes_of(value))
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Prime::of(&self.0).map_or(self.0.modulus().to_string(), |it| it.name().into()))
    }
}

/// Evaluates `body` with `T` as the element type of a [`Field`].
macro_rules! with_element {
    ($field:expr, $T:ident => $body:expr) => {
        match $field.0.width() {
            snarkjet_algebra::Width::U16 => {
                type $T = u16;
                $body
            }
            snarkjet_algebra::Width::U32 => {
                type $T = u32;
                $body
            }
            snarkjet_algebra::Width::U64 => {
                type $T = u64;
                $body
            }
            snarkjet_algebra::Width::U256 => {
                type $T = $crate::ntt::U256;
                $body
            }
        }
    };
}

pub(crate) use with_element;
