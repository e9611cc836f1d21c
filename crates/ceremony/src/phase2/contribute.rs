//! Contributing to a key: delta is multiplied by a secret, and L and H are divided by it.

use std::io::Write;

use ark_ec::short_weierstrass::Affine;
use ark_ff::{Field, One};
use snarkjet_algebra::{Curve, with_curve};
use snarkjet_formats::zkey::{self, Contribution, KeyPoints, Query, Transcript, Zkey};
use snarkjet_formats::{Digest, Span};
use snarkjet_storage::Sink;
use zeroize::Zeroizing;

use super::audit::{combinations, is_divided};
use crate::blake2b::Blake2b;
use crate::engine::just_written;
use crate::error::require;
use crate::knowledge::{self, times};
use crate::{Contributor, Engine, Result};

/// The hashes by which a contribution is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hashes {
    /// Of the key before any contribution.
    pub circuit: Digest,
    /// Of the contribution.
    pub contribution: Digest,
}

/// Writes `key` with one more contribution.
pub fn contribute(
    engine: &Engine<'_>,
    key: &Zkey,
    contributor: &Contributor,
    out: &mut Sink,
) -> Result<Hashes> {
    with_curve!(key.shape().curve, C => contribute_on::<C>(engine, key, contributor, out))
}

fn contribute_on<C: Curve>(
    engine: &Engine<'_>,
    key: &Zkey,
    contributor: &Contributor,
    out: &mut Sink,
) -> Result<Hashes> {
    let step = Step::<C>::new(engine, key.key_points()?, key.transcript()?, contributor)?;
    let mut file = step.points.begin_file(&key.shape(), out)?;
    for id in Query::Ic as u32..=Query::B2 as u32 {
        file.copy(id, &key.container().section(id)?)?;
    }
    let (before, mut after) = ([Query::L, Query::H].map(|query| key.span(query)), Vec::new());
    engine.begin("Dividing by the secret", &before);
    for (query, span) in [Query::L, Query::H].into_iter().zip(&before) {
        file.begin(query as u32, span.bytes().len() as u64)?;
        step.divide(engine, span, &mut file)?;
        after.push(just_written(file.sink(), span.group(), span.count())?);
    }
    step.self_check(engine, &before, &after)?;
    file.section(zkey::CONTRIBUTIONS, &step.transcript.section())?;
    file.finish()?;
    Ok(step.hashes())
}

/// A contribution in the making. Its secret is wiped when it is dropped.
pub(super) struct Step<C: Curve> {
    /// The key's header points after it.
    pub(super) points: KeyPoints<C>,
    /// The history, which ends with it.
    pub(super) transcript: Transcript<C>,
    delta_before: Affine<C::G2>,
    inverse: Box<Zeroizing<C::Fr>>,
}

impl<C: Curve> Step<C> {
    pub(super) fn new(
        engine: &Engine<'_>,
        before: KeyPoints<C>,
        mut transcript: Transcript<C>,
        contributor: &Contributor,
    ) -> Result<Self> {
        let mut draw = contributor.draw(engine)?;
        let secret = Zeroizing::new(draw.element::<C::Fr>());
        let history = history(&transcript, transcript.contributions.len());
        let key = knowledge::prove(&mut draw, &*secret, &history);
        let (delta_g1, delta_g2) =
            (times(before.delta_g1, *secret), times(before.delta_g2, *secret));
        let (transcript_hash, provenance) =
            (knowledge::binding(&key, &history), contributor.provenance());
        transcript.contributions.push(Contribution { delta_g1, key, transcript_hash, provenance });
        Ok(Self {
            points: KeyPoints { delta_g1, delta_g2, ..before },
            transcript,
            delta_before: before.delta_g2,
            inverse: Box::new(Zeroizing::new(secret.inverse().expect("a drawn scalar is not 0"))),
        })
    }

    /// Writes `points` divided by the secret.
    pub(super) fn divide(
        &self,
        engine: &Engine<'_>,
        points: &Span,
        out: &mut dyn Write,
    ) -> Result<()> {
        engine.scale::<C::G1>(points, &self.inverse, &C::Fr::one(), out)
    }

    pub(super) fn self_check(
        &self,
        engine: &Engine<'_>,
        before: &[Span],
        after: &[Span],
    ) -> Result<()> {
        engine.self_check(|| {
            engine.begin("Checking the result", before.iter().chain(after));
            let sums = combinations::<C>(engine, before, after)?;
            require!(
                is_divided::<C>(sums, [self.delta_before, self.points.delta_g2]),
                "L and H do not match delta"
            );
            Ok(())
        })
    }

    pub(super) fn hashes(&self) -> Hashes {
        let last = self.transcript.contributions.last().expect("the history ends with this step");
        Hashes { circuit: self.transcript.circuit_hash, contribution: contribution_hash(last) }
    }
}

/// What the contribution at `index` is bound to.
pub(super) fn history<C: Curve>(transcript: &Transcript<C>, index: usize) -> Blake2b {
    let mut hasher = Blake2b::new();
    hasher.update(&transcript.circuit_hash);
    transcript.contributions[..index]
        .iter()
        .for_each(|record| hasher.update(&record.public_part()));
    hasher
}

pub(super) fn contribution_hash<C: Curve>(record: &Contribution<C>) -> Digest {
    Blake2b::of(&[&record.public_part()])
}
