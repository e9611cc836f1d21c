//! The public name of a curve.

use std::fmt;
use std::str::FromStr;

use snarkjet_algebra::CurveId;

use crate::{Error, ErrorKind};

/// A pairing-friendly curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Curve {
    /// BN254, which circom and snarkjs call `bn128`.
    Bn254,
    /// BLS12-381.
    Bls12_381,
}

impl Curve {
    pub(crate) fn of(id: CurveId) -> Self {
        match id {
            CurveId::Bn254 => Self::Bn254,
            CurveId::Bls12_381 => Self::Bls12_381,
        }
    }

    pub(crate) fn id(self) -> CurveId {
        match self {
            Self::Bn254 => CurveId::Bn254,
            Self::Bls12_381 => CurveId::Bls12_381,
        }
    }
}

impl fmt::Display for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id().fmt(f)
    }
}

/// Reads any of snarkjs's names, such as `bn128` or `bls12381`, in any case.
impl FromStr for Curve {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        snarkjet_formats::curve_by_name(name).map(Self::of).ok_or_else(|| {
            Error::new(
                ErrorKind::Input,
                format!("Curve not supported: {name}; use bn128 or bls12381"),
            )
        })
    }
}
