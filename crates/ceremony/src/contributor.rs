//! Where a contribution's secrets come from.

use sha2::{Digest, Sha256};
use snarkjet_device::random;
use snarkjet_formats::{Beacon, Provenance};
use zeroize::Zeroizing;

use crate::blake2b::Blake2b;
use crate::draw::SeededRng;
use crate::{Engine, Error, Result};

/// About how many hashes of a beacon a core does in a second, to say how long one will take.
const HASHES_PER_SECOND: f64 = 1e7;

/// Who contributes, and with what.
pub struct Contributor {
    /// The name for the record. It may be empty.
    pub name: String,
    /// The source of the secrets.
    pub source: Randomness,
}

/// The source of a contribution's secrets.
pub enum Randomness {
    /// The operating system's randomness, mixed with these bytes. They may be none.
    Entropy(Zeroizing<Vec<u8>>),
    /// A public value.
    Beacon(Beacon),
}

impl Contributor {
    pub(crate) fn provenance(&self) -> Provenance {
        let beacon = match &self.source {
            Randomness::Entropy(_) => None,
            Randomness::Beacon(beacon) => Some(beacon.clone()),
        };
        Provenance::new(&self.name, beacon)
    }

    pub(crate) fn draw(&self, engine: &Engine<'_>) -> Result<SeededRng> {
        match &self.source {
            Randomness::Entropy(entropy) => fresh(entropy),
            Randomness::Beacon(beacon) => of_beacon(engine, beacon),
        }
    }
}

/// A stream from the operating system and `entropy`.
fn fresh(entropy: &[u8]) -> Result<SeededRng> {
    let mut seed = Zeroizing::new([0; 64]);
    random::fill(&mut *seed)?;
    Ok(SeededRng::new(&*Zeroizing::new(Blake2b::of(&[&*seed, entropy]))))
}

/// The stream of a beacon that `file` names, unless that takes longer than the engine allows.
pub(crate) fn of_recorded_beacon(
    engine: &Engine<'_>,
    file: &str,
    beacon: &Beacon,
) -> Result<SeededRng> {
    let exponent = beacon.exponent;
    if exponent > engine.max_beacon_exponent.min(63) {
        let hours = 2f64.powi(exponent.into()) / HASHES_PER_SECOND / 3600.0;
        return Err(Error::SlowBeacon { file: file.to_owned(), exponent, hours });
    }
    of_beacon(engine, beacon)
}

fn of_beacon(engine: &Engine<'_>, beacon: &Beacon) -> Result<SeededRng> {
    const BETWEEN_REPORTS: u64 = 1 << 16;
    let hashes = 1u64 << beacon.exponent;
    engine.progress.begin("Hashing the beacon", hashes);
    let mut hash = Sha256::digest(&beacon.bytes);
    for done in 1..hashes {
        hash = Sha256::digest(hash);
        if done.is_multiple_of(BETWEEN_REPORTS) {
            engine.advance(BETWEEN_REPORTS)?;
        }
    }
    Ok(SeededRng::new(&hash))
}
