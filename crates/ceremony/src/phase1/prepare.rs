//! Making a ptau ready for phase 2, and smaller ones from it.

use std::io::Write;
use std::ops::Range;

use snarkjet_algebra::{Group, with_group};
use snarkjet_formats::Span;
use snarkjet_formats::container::ContainerWriter;
use snarkjet_formats::ptau::{CONTRIBUTIONS, Header, Ptau, Series};
use snarkjet_storage::Sink;

use super::audit::Sums;
use super::lagrange::Basis;
use crate::engine::{collect, just_written, random_below};
use crate::error::require;
use crate::overlap::both;
use crate::streaming::copy;
use crate::weights::Points;
use crate::{Engine, Result, transform};

/// The log size of the largest block that the CPU spot-checks. One point costs an MSM of that size.
const LARGEST_SAMPLED_BLOCK: u32 = 14;

/// Writes `ptau` with its Lagrange blocks.
pub fn prepare(engine: &Engine<'_>, ptau: &Ptau, out: &mut Sink) -> Result<()> {
    let (header, points) = (ptau.header(), ptau.all_powers()?);
    engine.begin("Checking the points", &points);
    let validate = |span| engine.stream(span, |_, part| engine.validate(part));
    let (mut file, ()) =
        both(|| begin_prepared(header, ptau, &mut *out), || points.iter().try_for_each(validate))?;

    let work = |series: Series| {
        (0..=series.last_block(header.power))
            .map(move |k| transform::work(series.group(header.curve), k))
    };
    engine
        .progress
        .begin("Computing Lagrange bases", Series::PREPARED.into_iter().flat_map(work).sum());
    let check_written = |written: Option<(Series, Span)>| {
        let Some((series, blocks)) = written else { return Ok(()) };
        let powers = &points[series.index()];
        engine.self_check(
            || with_group!(powers.group(), G => check::<G>(engine, series, powers, &blocks)),
        )
    };
    // Each series is checked while the next is computed.
    let mut written = None;
    for series in Series::PREPARED {
        let (powers, last) = (&points[series.index()], series.last_block(header.power));
        let (group, count) = (powers.group(), (2 << last) - 1);
        file.begin(series.lagrange_section(), count as u64 * group.point_bytes() as u64)?;
        let write = || with_group!(group, G => write_blocks::<G>(engine, powers, last, &mut file));
        both(write, || check_written(written))?;
        written = Some((series, just_written(file.sink(), group, count)?));
    }
    check_written(written)?;
    Ok(file.finish().map(drop)?)
}

/// Writes the blocks up to `2^last` points. The last is half of the work.
fn write_blocks<G: Group>(
    engine: &Engine<'_>,
    powers: &Span,
    last: u32,
    out: &mut dyn Write,
) -> Result<()> {
    let write = |mut blocks: Range<u32>, out: &mut dyn Write| {
        blocks.try_for_each(|log_len| Basis::<G>::new(log_len).write(engine, powers, out))
    };
    if !engine.overlaps((3 * G::ID.point_bytes()) << last) {
        return write(0..last + 1, out);
    }
    let ((), largest) = both(|| write(0..last, out), || collect(|out| write(last..last + 1, out)))?;
    Ok(out.write_all(&largest)?)
}

/// Writes `ptau`, which is prepared, with the last block of tauG1 appended, as old files lack it.
pub fn convert(engine: &Engine<'_>, ptau: &Ptau, out: &mut Sink) -> Result<()> {
    let (header, powers) = (ptau.header(), ptau.powers(Series::TauG1)?);
    let (group, last) = (powers.group(), header.power + 1);
    let lower_blocks = ptau.lagrange_blocks(Series::TauG1, header.power)?;
    engine.begin("Checking the points", [&powers]);
    engine.stream(&powers, |_, part| engine.validate(part))?;
    let mut file = begin_prepared(header, ptau, &mut *out)?;

    let id = Series::TauG1.lagrange_section();
    let present = ptau.container().section(id)?;
    file.begin(id, present.len() as u64 + ((group.point_bytes() as u64) << last))?;
    copy(&engine.silent(), &present, &mut file)?;
    engine.progress.begin("Computing a Lagrange basis", transform::work(group, last));
    with_group!(group, G => {
        Basis::<G>::new(last).write(engine, &powers, &mut file)?;
        engine.self_check(|| {
            let parts = [lower_blocks, just_written(file.sink(), group, 1 << last)?];
            let join = |out: &mut dyn Write| parts.iter().try_for_each(|part| copy(&engine.silent(), part.bytes(), out));
            check::<G>(engine, Series::TauG1, &powers, &engine.spool("the result", group, join)?)
        })?;
    });
    copy_blocks(ptau, header.power, &Series::PREPARED[1..], &mut file)?;
    Ok(file.finish().map(drop)?)
}

/// Writes the part of `ptau`, which is prepared, that serves domains of up to `2^power` rows.
pub fn truncate(ptau: &Ptau, power: u32, out: impl Write) -> Result<()> {
    assert!((1..ptau.header().power).contains(&power));
    let mut file = begin_prepared(Header { power, ..ptau.header() }, ptau, out)?;
    copy_blocks(ptau, power, &Series::PREPARED, &mut file)?;
    Ok(file.finish().map(drop)?)
}

/// Starts a prepared file with `header`, and with as much of sections 2 to 7 as suits it.
fn begin_prepared<W: Write>(header: Header, ptau: &Ptau, out: W) -> Result<ContainerWriter<W>> {
    let mut file = header.begin_file(Header::PREPARED_SECTIONS, out)?;
    for series in Series::ALL {
        file.copy(series as u32, ptau.powers(series)?.part(0..series.count(header.power)).bytes())?;
    }
    file.copy(CONTRIBUTIONS, &ptau.container().section(CONTRIBUTIONS)?)?;
    Ok(file)
}

fn copy_blocks(
    ptau: &Ptau,
    power: u32,
    series: &[Series],
    file: &mut ContainerWriter<impl Write>,
) -> Result<()> {
    for &series in series {
        file.copy(
            series.lagrange_section(),
            ptau.lagrange_blocks(series, series.last_block(power))?.bytes(),
        )?;
    }
    Ok(())
}

/// Checks all `blocks` by the verifier's equation, and one of their points on the CPU.
fn check<G: Group>(
    engine: &Engine<'_>,
    series: Series,
    powers: &Span,
    blocks: &Span,
) -> Result<()> {
    let engine = engine.silent();
    Sums::<G>::of(&engine, powers, Points::Valid, true)?.check_blocks(
        &engine,
        series.name(),
        blocks,
        &|_| false,
    )?;
    let log_len = blocks.count().ilog2().min(LARGEST_SAMPLED_BLOCK);
    let index = random_below(1 << log_len)?;
    let expected = Basis::<G>::new(log_len).point(&engine.on_cpu(), powers, index)?;
    require!(blocks.get::<G>((1 << log_len) - 1 + index)? == expected, "a sampled point is wrong");
    Ok(())
}
