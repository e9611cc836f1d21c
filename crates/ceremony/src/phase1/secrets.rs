//! A contributor's tau, alpha and beta.

use std::io::Write;

use ark_ff::One;
use snarkjet_algebra::Curve;
use snarkjet_formats::ptau::{PublicKey, Series};
use snarkjet_formats::{Digest, Span};
use zeroize::Zeroizing;

use crate::blake2b::Blake2b;
use crate::draw::SeededRng;
use crate::{Engine, Result, knowledge};

/// Wiped when dropped.
pub(super) struct Secrets<C: Curve> {
    values: Box<Zeroizing<[C::Fr; 3]>>,
    draw: SeededRng,
}

impl<C: Curve> Secrets<C> {
    pub(super) fn new(mut draw: SeededRng) -> Self {
        Self { values: Box::new(Zeroizing::new([(); 3].map(|()| draw.element()))), draw }
    }

    /// Writes the points of `series` after this contribution.
    pub(super) fn apply(
        &self,
        engine: &Engine<'_>,
        series: Series,
        before: &Span,
        out: &mut dyn Write,
    ) -> Result<()> {
        let ([tau, alpha, beta], one) = (&**self.values, &C::Fr::one());
        match series {
            Series::TauG1 => engine.scale::<C::G1>(before, one, tau, out),
            Series::TauG2 => engine.scale::<C::G2>(before, one, tau, out),
            Series::AlphaTauG1 => engine.scale::<C::G1>(before, alpha, tau, out),
            Series::BetaTauG1 => engine.scale::<C::G1>(before, beta, tau, out),
            Series::BetaG2 => engine.scale::<C::G2>(before, beta, one, out),
        }
    }

    /// The public key, bound to `challenge`.
    pub(super) fn into_key(mut self, challenge: &Digest) -> PublicKey<C> {
        PublicKey(std::array::from_fn(|index| {
            knowledge::prove(&mut self.draw, &self.values[index], &history(index, challenge))
        }))
    }
}

/// The transcript that the proof of knowledge of secret `index` is bound to.
pub(super) fn history(index: usize, challenge: &Digest) -> Blake2b {
    let mut hasher = Blake2b::new();
    hasher.update(&[index as u8]);
    hasher.update(challenge);
    hasher
}
