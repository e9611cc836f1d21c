//! Starting a ceremony, and contributing to its file.

use std::io::Write;

use ark_ec::short_weierstrass::SWCurveConfig;
use snarkjet_algebra::{Curve, with_curve, with_group};
use snarkjet_formats::container::ContainerWriter;
use snarkjet_formats::encoding::Encoding;
use snarkjet_formats::ptau::{Accumulated, CONTRIBUTIONS, Contribution, Header, Ptau, Series};
use snarkjet_formats::{Digest, Span};
use snarkjet_layout::{PackedAffine, as_bytes};
use snarkjet_storage::Sink;

use super::audit::{check_powers, check_record};
use super::hashes::{self, Hashes};
use super::secrets::Secrets;
use crate::engine::just_written;
use crate::error::refuse;
use crate::overlap::both;
use crate::{Contributor, Engine, Result};

/// Writes a ptau of generators, and returns the hash of its challenge.
pub fn new(engine: &Engine<'_>, header: Header, out: &mut Sink) -> Result<Digest> {
    const POINTS_PER_WRITE: usize = 1 << 14;
    let write = || {
        engine.progress.begin("Writing", header.bytes_of_all(Encoding::Uncompressed));
        let mut file = header.begin_file(Header::UNPREPARED_SECTIONS, out)?;
        for series in Series::ALL {
            let many = with_group!(series.group(header.curve), G => {
                as_bytes(&[PackedAffine::<G>::pack(&G::GENERATOR)]).repeat(POINTS_PER_WRITE)
            });
            let len = header.bytes_of(series, Encoding::Uncompressed);
            file.begin(series as u32, len)?;
            for start in (0..len).step_by(many.len()) {
                let run = &many[..(len - start).min(many.len() as u64) as usize];
                file.write_all(run)?;
                engine.progress.advance(run.len() as u64);
            }
        }
        file.section(CONTRIBUTIONS, &[0; 4])?;
        Ok(file.finish().map(drop)?)
    };
    Ok(both(write, || Ok(hashes::first_challenge(&engine.silent(), header)))?.1)
}

/// Writes `ptau` with one more contribution, and without its Lagrange sections.
pub fn contribute(
    engine: &Engine<'_>,
    ptau: &Ptau,
    contributor: &Contributor,
    out: &mut Sink,
) -> Result<Hashes> {
    with_curve!(ptau.header().curve, C => contribute_on::<C>(engine, ptau, contributor, out))
}

fn contribute_on<C: Curve>(
    engine: &Engine<'_>,
    ptau: &Ptau,
    contributor: &Contributor,
    out: &mut Sink,
) -> Result<Hashes> {
    refuse_truncated(ptau)?;
    let (header, before, mut records) =
        (ptau.header(), ptau.all_powers()?, ptau.contributions::<C>()?);
    let previous = records.last().map_or(Accumulated::GENERATORS, |last| last.after);
    if Accumulated::of(&before)? != previous {
        refuse!("{} is damaged: its points are not those of its last contribution", ptau.name());
    }

    let secrets = Secrets::<C>::new(contributor.draw(engine)?);
    let mut file = header.begin_file(Header::UNPREPARED_SECTIONS, out)?;
    engine.begin("Multiplying by the secrets", &before);
    let (points, challenge) = both(
        || {
            write_series(header, &mut file, |series, out| {
                secrets.apply(engine, series, &before[series.index()], out)
            })
        },
        || Ok(hashes::current_challenge(&engine.silent(), header, &records)),
    )?;
    let key = secrets.into_key(&challenge);

    let hash = || {
        let state = hashes::response_state(engine, &challenge, &points)?;
        let (saved, response) = (state.save(), hashes::response_hash(state, &key));
        Ok((saved, response, hashes::next_challenge(engine, &response, &points)?))
    };
    let check = || {
        engine.self_check(|| {
            check_record("the result", &previous, &Accumulated::of(&points)?, &key, &challenge)?;
            check_powers::<C>(&engine.silent(), "the result", &points, None)
        })
    };
    let ((), (hash_state, response, next_challenge)) = both(check, hash)?;

    let (after, provenance) = (Accumulated::of(&points)?, contributor.provenance());
    records.push(Contribution { after, key, hash_state, next_challenge, provenance });
    file.section(CONTRIBUTIONS, &Contribution::section(&records))?;
    file.finish()?;
    Ok(Hashes { response, next_challenge })
}

/// Writes sections 2 to 6 with what `write` makes of each, and reads them back.
pub(super) fn write_series(
    header: Header,
    file: &mut ContainerWriter<&mut Sink>,
    mut write: impl FnMut(Series, &mut dyn Write) -> Result<()>,
) -> Result<[Span; 5]> {
    each_series(|series| {
        file.begin(series as u32, header.bytes_of(series, Encoding::Uncompressed))?;
        write(series, file)?;
        just_written(file.sink(), series.group(header.curve), series.count(header.power))
    })
}

pub(super) fn each_series(make: impl FnMut(Series) -> Result<Span>) -> Result<[Span; 5]> {
    let spans: Vec<Span> = Series::ALL.into_iter().map(make).collect::<Result<_>>()?;
    Ok(spans.try_into().expect("there are five series"))
}

pub(super) fn refuse_truncated(ptau: &Ptau) -> Result<()> {
    let Header { power, ceremony_power, .. } = ptau.header();
    if power != ceremony_power {
        refuse!(
            "{} was truncated to power {power} from a ceremony of power {ceremony_power}; \
             only the whole file can take a contribution",
            ptau.name()
        );
    }
    Ok(())
}
