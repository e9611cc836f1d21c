//! Contributing through challenge and response files, for a contributor with other software.

use std::io::Write;

use snarkjet_algebra::{Curve, CurveId, with_curve};
use snarkjet_formats::encoding::Encoding::{self, Compressed, Uncompressed};
use snarkjet_formats::ptau::{
    Accumulated, CONTRIBUTIONS, Contribution, Header, POWERS, Ptau, PublicKey, Series,
    public_key_bytes,
};
use snarkjet_formats::{Digest, InputFile, Kind, Provenance};
use snarkjet_storage::{Bytes, Sink};

use super::audit::{check_powers, check_record};
use super::contribute::{each_series, refuse_truncated, write_series};
use super::hashes::{self, HashChunking, Hashes};
use super::secrets::Secrets;
use crate::blake2b::Blake2b;
use crate::error::refuse;
use crate::overlap::both;
use crate::streaming::copy;
use crate::{Contributor, Engine, Result};

const HASH_BYTES: usize = size_of::<Digest>();

/// The next challenge of a record that was imported without its points.
const UNKNOWN_CHALLENGE: Digest = [0xff; HASH_BYTES];

/// Writes the challenge that follows `ptau`. Returns the hashes of its last contribution.
pub fn export_challenge(engine: &Engine<'_>, ptau: &Ptau, out: &mut Sink) -> Result<Hashes> {
    refuse_truncated(ptau)?;
    let points = ptau.all_powers()?;
    let claimed = with_curve!(ptau.header().curve, C => {
        let records = ptau.contributions::<C>()?;
        let response = records.last().map(|last| hashes::claimed_response(ptau, last)).transpose()?;
        let next_challenge = hashes::current_challenge(engine, ptau.header(), &records);
        Hashes { response: response.unwrap_or_else(|| Blake2b::of(&[])), next_challenge }
    });
    let write = || {
        out.write_all(&claimed.response)?;
        points.iter().try_for_each(|span| engine.silent().encode(span, Uncompressed, out))
    };
    let (actual, ()) = both(|| hashes::next_challenge(engine, &claimed.response, &points), write)?;
    if actual != claimed.next_challenge {
        refuse!(
            "{} is damaged: its points do not have the hash that its record declares",
            ptau.name()
        );
    }
    Ok(claimed)
}

/// The hashes of a contribution to a challenge file.
#[derive(Clone, Copy, Debug)]
pub struct Responded {
    /// Of the response before, as the challenge claims it.
    pub previous_response: Digest,
    /// Of the challenge.
    pub challenge: Digest,
    /// Of the new response.
    pub response: Digest,
}

/// Writes a response to `challenge`, whose length tells its power.
pub fn respond(
    engine: &Engine<'_>,
    curve: CurveId,
    challenge: &InputFile,
    contributor: &Contributor,
    out: &mut Sink,
) -> Result<Responded> {
    let len = challenge.bytes().len() as u64;
    let fits = |header: &Header| HASH_BYTES as u64 + header.bytes_of_all(Uncompressed) == len;
    let on = |curve| POWERS.map(|power| Header::new(curve, power)).find(fits);
    let Some(header) = on(curve) else {
        let cause = match (Kind::by_magic(challenge.bytes()), CurveId::ALL.into_iter().find_map(on))
        {
            (Some(kind), _) => format!("it is {kind}; see `powersoftau export challenge`"),
            (_, Some(other)) => format!("it has the length of one on {}", other.curve),
            _ => format!("none has {len} bytes, so it may be truncated"),
        };
        refuse!("{} is not a challenge on {curve}: {cause}", challenge.name());
    };
    with_curve!(curve, C => respond_on::<C>(engine, header, challenge, contributor, out))
}

fn respond_on<C: Curve>(
    engine: &Engine<'_>,
    header: Header,
    file: &InputFile,
    contributor: &Contributor,
    out: &mut Sink,
) -> Result<Responded> {
    engine.progress.begin("Reading the challenge", header.bytes_of_all(Uncompressed));
    let read = |series: Series| {
        let group = series.group(C::ID);
        engine.spool(&format!("{}, {}", file.name(), series.name()), group, |out| {
            engine.decode(
                (file, series.name()),
                &part(file, header, series, Uncompressed),
                group,
                Uncompressed,
                out,
            )
        })
    };
    let (before, challenge) =
        both(|| each_series(read), || hash_of(&engine.silent(), file.bytes()))?;

    let secrets = Secrets::<C>::new(contributor.draw(engine)?);
    engine.begin("Multiplying by the secrets", &before);
    let points = each_series(|series| {
        let before = &before[series.index()];
        engine.spool("the result", before.group(), |out| secrets.apply(engine, series, before, out))
    })?;
    let key = secrets.into_key(&challenge);
    engine.self_check(|| {
        let (previous, after) = (Accumulated::of(&before)?, Accumulated::of(&points)?);
        check_record("the result", &previous, &after, &key, &challenge)?;
        check_powers::<C>(engine, "the result", &points, None)
    })?;

    engine.begin("Writing the response", &points);
    out.write_all(&challenge)?;
    points.iter().try_for_each(|span| engine.encode(span, Compressed, out))?;
    out.write_all(&key.uncompressed())?;
    let response = hash_of(engine, &out.tail(usize::MAX)?)?;
    Ok(Responded { previous_response: leading_hash(file), challenge, response })
}

/// How a response is imported.
#[derive(Clone, Copy, Debug)]
pub struct Import<'a> {
    /// The name for its record.
    pub name: &'a str,
    /// Whether its points go into the file. If not, only another import can follow.
    pub with_points: bool,
    /// Whether it is verified.
    pub verified: bool,
}

/// Writes `ptau` with the contribution in `response`.
pub fn import_response(
    engine: &Engine<'_>,
    ptau: &Ptau,
    response: &InputFile,
    import: Import<'_>,
    out: &mut Sink,
) -> Result<Hashes> {
    refuse_truncated(ptau)?;
    let Header { curve, power, .. } = ptau.header();
    let len =
        (HASH_BYTES + public_key_bytes(curve)) as u64 + ptau.header().bytes_of_all(Compressed);
    let actual = response.bytes().len() as u64;
    if actual != len {
        refuse!(
            "{} is truncated or is no response to {}: it has {actual} bytes, \
             and one of power {power} on {curve} has {len}",
            response.name(),
            ptau.name()
        );
    }
    with_curve!(curve, C => import_on::<C>(engine, ptau, response, import, out))
}

fn import_on<C: Curve>(
    engine: &Engine<'_>,
    ptau: &Ptau,
    file: &InputFile,
    import: Import<'_>,
    out: &mut Sink,
) -> Result<Hashes> {
    let (header, mut records, challenge) =
        (ptau.header(), ptau.contributions::<C>()?, leading_hash(file));
    if let Some(last) = records.last_mut().filter(|last| last.next_challenge == UNKNOWN_CHALLENGE) {
        last.next_challenge = challenge;
    }
    if challenge != hashes::current_challenge(engine, header, &records) {
        refuse!(
            "{} answers another challenge than the one that follows {}",
            file.name(),
            ptau.name()
        );
    }
    let key =
        PublicKey::from_uncompressed(&file.bytes()[file.bytes().len() - public_key_bytes(C::ID)..])
            .map_err(|fault| file.malformed(format!("a point of its public key {fault}")))?;

    let sections =
        if import.with_points { Header::UNPREPARED_SECTIONS } else { Header::RECORD_ONLY_SECTIONS };
    let mut container = header.begin_file(sections, out)?;
    engine.progress.begin("Reading the response", header.bytes_of_all(Compressed));
    let decode = |series: Series, encoded: &Bytes, out: &mut dyn Write| {
        engine.decode((file, series.name()), encoded, series.group(C::ID), Compressed, out)
    };
    let points = if import.with_points {
        write_series(header, &mut container, |series, out| {
            decode(series, &part(file, header, series, Compressed), out)
        })?
    } else {
        each_series(|series| {
            // The record needs only the first two points.
            let (all, group) = (part(file, header, series, Compressed), series.group(C::ID));
            let front = all.slice(0..all.len().min(2 * Compressed.size(group)));
            engine.spool(file.name(), group, |out| decode(series, &front, out))
        })?
    };
    let points = points.map(|span| {
        snarkjet_formats::Span::new(file.name(), None, span.group(), span.bytes().clone())
    });
    let after = Accumulated::of(&points)?;
    if import.verified {
        let previous = records.last().map_or(Accumulated::GENERATORS, |last| last.after);
        check_record(file.name(), &previous, &after, &key, &challenge)?;
        check_powers::<C>(engine, file.name(), &points, None)?;
    }

    let runs =
        if import.with_points { HashChunking::Import } else { HashChunking::ImportWithoutPoints };
    let mut state = Blake2b::new();
    state.update(&challenge);
    for series in Series::ALL {
        let (all, group) = (part(file, header, series, Compressed), series.group(C::ID));
        let run_bytes = runs.points(group) * Compressed.size(group);
        for start in (0..all.len()).step_by(run_bytes) {
            let run = all.slice(start..all.len().min(start + run_bytes));
            state.update(&run);
            run.release();
        }
    }
    let (hash_state, response) = (state.save(), hashes::response_hash(state, &key));
    let next_challenge = if import.with_points {
        hashes::next_challenge(engine, &response, &points)?
    } else {
        UNKNOWN_CHALLENGE
    };

    let provenance = Provenance::new(import.name, None);
    records.push(Contribution { after, key, hash_state, next_challenge, provenance });
    container.section(CONTRIBUTIONS, &Contribution::section(&records))?;
    container.finish()?;
    Ok(Hashes { response, next_challenge })
}

/// The points of `series` in a challenge or a response of the right length.
fn part(file: &InputFile, header: Header, series: Series, encoding: Encoding) -> Bytes {
    let len = |series: &Series| header.bytes_of(*series, encoding) as usize;
    let start = HASH_BYTES + Series::ALL[..series.index()].iter().map(len).sum::<usize>();
    file.bytes().slice(start..start + len(&series))
}

fn leading_hash(file: &InputFile) -> Digest {
    *file.bytes().first_chunk().expect("the length was checked")
}

fn hash_of(engine: &Engine<'_>, bytes: &Bytes) -> Result<Digest> {
    engine.progress.begin("Hashing", bytes.len() as u64);
    let mut hasher = Blake2b::new();
    copy(engine, bytes, &mut hasher)?;
    Ok(hasher.finish())
}
