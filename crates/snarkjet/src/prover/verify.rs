//! Verification.

use std::any::Any;
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use snarkjet_algebra::{self as algebra, CurveId, with_curve};
use snarkjet_formats::InputFile;
use snarkjet_formats::json::{self, VerificationKey, verification_key_curve};
use snarkjet_groth16::{self as groth16, Verifier};

use super::file_constructors;
use super::forgeable::Forgeable;
use crate::{Curve, Error, ErrorKind, Proof, PublicSignals, Result};

/// What a verifier needs of a key, checked and prepared. Cloning copies nothing.
#[derive(Clone)]
pub struct VerifyingKey {
    pub(super) name: Arc<str>,
    curve: CurveId,
    /// The `Verifier` of that curve.
    verifier: Arc<dyn Any + Send + Sync>,
    pub(super) forgeable: Option<Forgeable>,
}

impl VerifyingKey {
    file_constructors!("a verification_key.json", "the verification key");

    fn parse(file: InputFile) -> Result<Self> {
        with_curve!(verification_key_curve(&file)?, C => {
            Ok(Self::new(file.name(), VerificationKey::<C>::parse(&file)?))
        })
    }

    pub(super) fn new<C: algebra::Curve>(name: &str, key: VerificationKey<C>) -> Self {
        let forgeable = key.weakness().map(|weakness| {
            let points = (key.alpha_g1, key.delta_g2, &key.ic);
            let fingerprint = BuildHasherDefault::<DefaultHasher>::new().hash_one(points);
            Forgeable { weakness, fingerprint }
        });
        Self { name: name.into(), curve: C::ID, verifier: Arc::new(Verifier::new(key)), forgeable }
    }

    pub(super) fn verifier<C: algebra::Curve>(&self) -> Arc<Verifier<C>> {
        Arc::clone(&self.verifier).downcast().expect("the key is on this curve")
    }

    /// Checks that `proof` holds for exactly these signals.
    ///
    /// The signals must be as many as the key takes and each below r, and the proof's points must
    /// be in their groups with coordinates below q.
    pub fn verify(&self, signals: &PublicSignals, proof: &Proof) -> Result<(), Rejection> {
        self.warn_if_forgeable();
        with_curve!(self.curve, C => self.verifier::<C>().verify(&signals.0, &proof.0))
            .map_err(Rejection)
    }

    /// As [`verify`](Self::verify), for the text of a public.json and a proof.json from a stranger.
    ///
    /// The signals are counted before they are read, so too many of them cost next to nothing. The
    /// outer error is for text that is not such a file.
    pub fn verify_json(&self, signals: &[u8], proof: &[u8]) -> Result<Result<(), Rejection>> {
        self.warn_if_forgeable();
        const LARGEST_PROOF: usize = 64 << 10;
        if proof.len() > LARGEST_PROOF {
            let cause = format!("the proof: no proof has more than {LARGEST_PROOF} bytes");
            return Err(Error::new(ErrorKind::Format, cause));
        }
        let proof = Proof::from_bytes(proof)?;
        let signals = InputFile::new("the public signals", signals.to_vec());
        let (expected, given) = (self.public_signals(), json::PublicSignals::count(&signals)?);
        if given > expected {
            return Ok(Err(Rejection(groth16::Rejection::SignalCount { expected, given })));
        }
        Ok(self.verify(&super::proof::PublicSignals(json::PublicSignals::parse(&signals)?), &proof))
    }

    /// What [`verify`](Self::verify) says of each proof, at a fraction of the cost if all hold.
    ///
    /// The proofs are combined with random weights: a wrong one passes with a chance of 2^-128.
    pub fn verify_batch<'a>(
        &self,
        batch: impl IntoIterator<Item = (&'a PublicSignals, &'a Proof)>,
    ) -> Vec<Result<(), Rejection>> {
        self.warn_if_forgeable();
        let batch: Vec<_> =
            batch.into_iter().map(|(signals, proof)| (&signals.0, &proof.0)).collect();
        let verdicts = with_curve!(self.curve, C => self.verifier::<C>().verify_batch(&batch));
        verdicts.into_iter().map(|verdict| verdict.map_err(Rejection)).collect()
    }

    /// The curve.
    pub fn curve(&self) -> Curve {
        Curve::of(self.curve)
    }

    /// How many public signals a proof comes with.
    pub fn public_signals(&self) -> usize {
        with_curve!(self.curve, C => self.verifier::<C>().key().public_signals())
    }

    /// The verification_key.json that snarkjs would write. A weakness that the points do not show
    /// is kept in one more member, `forgeable`.
    pub fn to_json(&self) -> String {
        self.warn_if_forgeable();
        with_curve!(self.curve, C => self.verifier::<C>().key().to_json())
    }

    /// How this key differs from `other`.
    pub(super) fn difference(&self, other: &Self) -> Option<String> {
        let (ours, theirs) = (self.public_signals(), other.public_signals());
        if self.curve != other.curve {
            return Some(format!("one is on {}, the other on {}", self.curve, other.curve));
        } else if ours != theirs {
            return Some(format!("one has {ours} public signals, the other {theirs}"));
        }
        with_curve!(self.curve, C => {
            let (ours, theirs) = (self.verifier::<C>(), other.verifier::<C>());
            let (ours, theirs) = (ours.key(), theirs.key());
            if (ours.alpha_g1, ours.beta_g2) != (theirs.alpha_g1, theirs.beta_g2) {
                Some("they come from different powers of tau".to_owned())
            } else if (ours.gamma_g2, &ours.ic) != (theirs.gamma_g2, &theirs.ic) {
                Some("they are for different circuits".to_owned())
            } else {
                (ours.delta_g2 != theirs.delta_g2).then(|| "their contributions differ".to_owned())
            }
        })
    }
}

impl fmt::Debug for VerifyingKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "VerifyingKey({}, {} public signals)", self.curve, self.public_signals())
    }
}

/// Why a proof is refused. Its text says so in detail.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Rejection(groth16::Rejection);

/// The class of a [`Rejection`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RejectionKind {
    /// The public signals are too few, too many or out of range.
    Signals,
    /// A point of the proof is not in its group on the key's curve.
    Points,
    /// All is well formed, but the proof does not hold.
    Equation,
}

impl Rejection {
    /// The rejection's class.
    pub fn kind(&self) -> RejectionKind {
        use groth16::Rejection::*;
        match self.0 {
            SignalCount { .. } | SignalOutOfRange(_) => RejectionKind::Signals,
            BadPoint { .. } | Swapped | WrongCurve { .. } => RejectionKind::Points,
            Equation => RejectionKind::Equation,
        }
    }
}
