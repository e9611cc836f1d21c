//! Verifying a whole ptau.

use std::iter::once;

use rayon::prelude::*;
use snarkjet_algebra::{Curve, with_curve};
use snarkjet_formats::ptau::{Accumulated, Contribution, Ptau};
use snarkjet_formats::{Digest, Provenance};

use super::audit::{check_powers, check_record};
use super::hashes::{self, Hashes};
use super::secrets::Secrets;
use crate::contributor::of_recorded_beacon;
use crate::error::require;
use crate::overlap::both;
use crate::{Engine, Result};

/// A beacon of at most two to this power of hashes takes well under a second.
const QUICK_BEACON: u8 = 20;

/// A contribution that passed verification.
#[derive(Clone, Debug)]
pub struct Verified {
    /// Its name and beacon.
    pub provenance: Provenance,
    /// The hash of the challenge that it answers.
    pub challenge: Digest,
    /// Its own hashes. The points vouch for them only in the last record of an untruncated file.
    pub hashes: Hashes,
}

/// Checks every record and every point. Returns the contributions, oldest first.
pub fn verify(engine: &Engine<'_>, ptau: &Ptau) -> Result<Vec<Verified>> {
    with_curve!(ptau.header().curve, C => verify_on::<C>(engine, ptau))
}

fn verify_on<C: Curve>(engine: &Engine<'_>, ptau: &Ptau) -> Result<Vec<Verified>> {
    let (name, header) = (ptau.name(), ptau.header());
    let (records, points) = (ptau.contributions::<C>()?, ptau.all_powers()?);
    require!(!records.is_empty(), "{name} has no contribution, so it cannot be used in production");
    let last = &records[records.len() - 1];
    require!(
        Accumulated::of(&points)? == last.after,
        "{name}: its points are not those of its last contribution"
    );

    // Hashes take one core each, so they run beside the device.
    let (whole, silent) = (header.power == header.ceremony_power, engine.silent());
    let claimed = hashes::claimed_response(ptau, last)?;
    let check_next_challenge = || {
        let holds =
            !whole || hashes::next_challenge(&silent, &claimed, &points)? == last.next_challenge;
        require!(
            holds,
            "{name}: its points do not have the next challenge hash that its last contribution declares"
        );
        Ok(())
    };
    let check_response = || {
        if whole {
            let challenge =
                hashes::current_challenge(&silent, header, &records[..records.len() - 1]);
            let actual = hashes::response_hash(
                hashes::response_state(&silent, &challenge, &points)?,
                &last.key,
            );
            require!(
                actual == claimed,
                "{name}: its points do not have the response hash that its last contribution declares"
            );
        }
        Ok(())
    };
    let check_points =
        || check_powers::<C>(engine, name, &points, Some(ptau).filter(|ptau| ptau.is_prepared()));
    let check_history = |engine: &Engine<'_>| {
        let later = records.iter().map(|record| record.next_challenge);
        let challenges = Vec::from_iter(once(hashes::first_challenge(engine, header)).chain(later));
        check_records(engine, name, &records, &challenges).map(|()| challenges)
    };
    // Hashing the first challenge of a truncated file (at the whole ceremony's size) or a long
    // beacon can be slow. Then the history is checked after the points, with progress reports.
    let is_slow = |record: &Contribution<C>| {
        record.provenance.beacon.as_ref().is_some_and(|beacon| beacon.exponent > QUICK_BEACON)
    };
    let quick = whole && !records.iter().any(is_slow);
    let check_hashes = || both(check_response, check_next_challenge);
    let on_host = || {
        let early_history = || Ok(quick.then(|| check_history(&silent)));
        both(early_history, check_hashes).map(|(history, _)| history)
    };
    let ((), history) = both(check_points, on_host)?;
    let challenges = history.unwrap_or_else(|| check_history(engine))?;
    let report = |(record, challenge): (&Contribution<C>, Digest)| {
        let hashes = Hashes {
            response: hashes::claimed_response(ptau, record)?,
            next_challenge: record.next_challenge,
        };
        Ok(Verified { provenance: record.provenance.clone(), challenge, hashes })
    };
    records.iter().zip(challenges).map(report).collect()
}

fn check_records<C: Curve>(
    engine: &Engine<'_>,
    file: &str,
    records: &[Contribution<C>],
    challenges: &[Digest],
) -> Result<()> {
    let name = |index: usize| format!("{file}, contribution #{}", index + 1);
    let failure = records.par_iter().enumerate().find_map_first(|(index, record)| {
        let before =
            index.checked_sub(1).map_or(Accumulated::GENERATORS, |earlier| records[earlier].after);
        check_record(&name(index), &before, &record.after, &record.key, &challenges[index]).err()
    });
    failure.map_or(Ok(()), Err)?;
    for (index, record) in records.iter().enumerate() {
        if let Some(beacon) = &record.provenance.beacon {
            let key = Secrets::<C>::new(of_recorded_beacon(engine, file, beacon)?)
                .into_key(&challenges[index]);
            require!(key == record.key, "{}: its key does not come from its beacon", name(index));
        }
    }
    Ok(())
}
