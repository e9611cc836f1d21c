//! The chain of challenge and response hashes.

use snarkjet_algebra::{Curve, Group, GroupId, with_curve, with_group};
use snarkjet_formats::encoding::{Encoding, uncompressed};
use snarkjet_formats::ptau::{CONTRIBUTIONS, Contribution, Header, Ptau, PublicKey, Series};
use snarkjet_formats::{Digest, Span};

use crate::blake2b::Blake2b;
use crate::{Engine, Result};

/// The hashes by which a contribution is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hashes {
    /// Of the response that made it.
    pub response: Digest,
    /// Of the challenge that follows it.
    pub next_challenge: Digest,
}

/// The chunk size in which snarkjs hashes a response. It does not affect the hash, but does affect
/// the saved Blake2b state.
#[derive(Clone, Copy)]
pub(super) enum HashChunking {
    Contribution,
    Import,
    ImportWithoutPoints,
}

impl HashChunking {
    pub(super) fn points(self, group: GroupId) -> usize {
        match self {
            Self::Contribution => (1 << 20) / group.point_bytes(),
            Self::Import => (1 << 24) / group.point_bytes(),
            Self::ImportWithoutPoints => (1 << 24) / Encoding::Compressed.size(group),
        }
    }
}

/// The hash of the challenge that has only generators.
pub(super) fn first_challenge(engine: &Engine<'_>, header: Header) -> Digest {
    const POINTS_PER_UPDATE: usize = 1 << 10;
    let header = Header::new(header.curve, header.ceremony_power);
    engine
        .progress
        .begin("Hashing the first challenge", header.bytes_of_all(Encoding::Uncompressed));
    let mut hasher = Blake2b::new();
    hasher.update(&Blake2b::of(&[]));
    for series in Series::ALL {
        let generator = with_group!(series.group(header.curve), G => generator::<G>());
        let (many, count) = (generator.repeat(POINTS_PER_UPDATE), series.count(header.power));
        for start in (0..count).step_by(POINTS_PER_UPDATE) {
            let run = &many[..POINTS_PER_UPDATE.min(count - start) * generator.len()];
            hasher.update(run);
            engine.progress.advance(run.len() as u64);
        }
    }
    hasher.finish()
}

fn generator<G: Group>() -> Vec<u8> {
    uncompressed(&G::GENERATOR)
}

/// The hash of the challenge that the next contribution answers.
pub(super) fn current_challenge<C: Curve>(
    engine: &Engine<'_>,
    header: Header,
    records: &[Contribution<C>],
) -> Digest {
    records.last().map_or_else(|| first_challenge(engine, header), |last| last.next_challenge)
}

/// The state of a response's hash after its points and before its key.
pub(super) fn response_state(
    engine: &Engine<'_>,
    challenge: &Digest,
    points: &[Span; 5],
) -> Result<Blake2b> {
    engine.begin("Hashing the response", points);
    let mut hasher = Blake2b::new();
    hasher.update(challenge);
    for span in points {
        let run = HashChunking::Contribution.points(span.group());
        engine.encode_in_runs(span, Encoding::Compressed, run, |bytes| {
            hasher.update(bytes);
            Ok(())
        })?;
    }
    Ok(hasher)
}

pub(super) fn response_hash<C: Curve>(mut state: Blake2b, key: &PublicKey<C>) -> Digest {
    state.update(&key.uncompressed());
    state.finish()
}

/// The hash of the challenge that follows a response.
pub(super) fn next_challenge(
    engine: &Engine<'_>,
    response: &Digest,
    points: &[Span; 5],
) -> Result<Digest> {
    engine.begin("Hashing the next challenge", points);
    let mut hasher = Blake2b::new();
    hasher.update(response);
    points.iter().try_for_each(|span| engine.encode(span, Encoding::Uncompressed, &mut hasher))?;
    Ok(hasher.finish())
}

/// The response hash that each record claims.
pub fn response_hashes(ptau: &Ptau) -> Result<Vec<Digest>> {
    with_curve!(ptau.header().curve, C => {
        ptau.contributions::<C>()?.iter().map(|record| claimed_response(ptau, record)).collect()
    })
}

pub(super) fn claimed_response<C: Curve>(ptau: &Ptau, record: &Contribution<C>) -> Result<Digest> {
    let state = Blake2b::resume(&record.hash_state).ok_or_else(|| {
        ptau.container().malformed(CONTRIBUTIONS, "a contribution's saved hash state is not valid")
    })?;
    Ok(response_hash(state, &record.key))
}
