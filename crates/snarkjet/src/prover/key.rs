//! Proving keys.

use std::fmt;

use snarkjet_algebra::with_curve;
use snarkjet_formats::InputFile;
use snarkjet_formats::zkey::Zkey;
use snarkjet_storage::Bytes;

use super::file_constructors;
use crate::{Curve, Result, VerifyingKey};

/// A Groth16 zkey, not yet on any device. Cloning copies nothing.
///
/// A large file is mapped, and must not be changed in place while this or a one-shot
/// [`Prover`](crate::Prover) made from it lives. Replacing it by renaming is safe.
#[derive(Clone)]
pub struct ProvingKey {
    pub(super) zkey: Zkey,
    verifying_key: VerifyingKey,
}

/// Why a key must not protect anything of value. Its text is a warning to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Weakness {
    /// Nobody has contributed to it since `groth16 setup`.
    NoContribution,
    /// It comes from `groth16 dev-setup`.
    Throwaway,
}

impl ProvingKey {
    file_constructors!("a zkey", "the proving key");

    /// Reads a zkey where `owner` has it, and keeps `owner` for as long as it needs the bytes.
    pub fn from_owner(owner: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self> {
        Self::parse(InputFile::new("the proving key", Bytes::from_owner(owner)))
    }

    fn parse(file: InputFile) -> Result<Self> {
        let zkey = Zkey::parse(file)?;
        let verifying_key = with_curve!(zkey.shape().curve, C => {
            VerifyingKey::new(zkey.file().name(), zkey.verification_key::<C>()?)
        });
        Ok(Self { zkey, verifying_key })
    }

    /// The verifier's part of this key.
    pub fn verifying_key(&self) -> &VerifyingKey {
        &self.verifying_key
    }

    /// The curve.
    pub fn curve(&self) -> Curve {
        self.verifying_key.curve()
    }

    /// How many values a witness has.
    pub fn wires(&self) -> usize {
        self.zkey.shape().wires
    }

    /// The number of constraints and public wires, rounded up to a power of two.
    pub fn domain_size(&self) -> usize {
        self.zkey.shape().domain()
    }

    /// What is known to be unsafe about this key. Only `zkey verify` shows that a key is safe.
    pub fn weakness(&self) -> Option<Weakness> {
        let throwaway = self.zkey.is_throwaway().then_some(Weakness::Throwaway);
        self.verifying_key.weakness().or(throwaway)
    }
}

impl fmt::Debug for ProvingKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ProvingKey").field(&self.zkey.shape()).finish()
    }
}

impl fmt::Display for Weakness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoContribution => {
                "anyone can forge proofs for this key, because it has no contribution; \
                 run `zkey contribute` before using it in production"
            }
            Self::Throwaway => {
                "this is a throwaway key from `groth16 dev-setup`, NOT FIT FOR PRODUCTION: \
                 whoever made it could forge proofs"
            }
        })
    }
}
