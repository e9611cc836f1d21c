//! Contributing through Bellman's parameter files, for a contributor with other software.

use std::io::Write;

use ark_ff::{One, Zero};
use snarkjet_algebra::{Curve, CurveId, Group, with_curve};
use snarkjet_formats::bellman::{self, ARRAYS, Parameters};
use snarkjet_formats::encoding::Encoding::Uncompressed;
use snarkjet_formats::zkey::{self, KeyPoints, Query, Zkey};
use snarkjet_formats::{G2Affine, InputFile, Provenance, Span};
use snarkjet_storage::Sink;

use super::audit::{Quotient, combinations, is_divided};
use super::contribute::{Hashes, Step};
use super::verify::check_contributions;
use crate::engine::just_written;
use crate::error::{refuse, require};
use crate::streaming::copy;
use crate::weights::{self, Points};
use crate::{Contributor, Engine, Result, transform};

/// Writes `key` as Bellman's parameters.
pub fn export_bellman(engine: &Engine<'_>, key: &Zkey, out: &mut Sink) -> Result<()> {
    with_curve!(key.shape().curve, C => export_on::<C>(engine, key, out))
}

fn export_on<C: Curve>(engine: &Engine<'_>, key: &Zkey, out: &mut Sink) -> Result<()> {
    let (log_domain, h, group) = (key.shape().log_domain, key.span(Query::H), C::G1::ID);
    let (single, transcript, quotient) =
        (key.key_points::<C>()?, key.transcript::<C>()?, Quotient::<C>::new(log_domain));
    engine.begin("Checking the points", [&h]);
    engine.stream(&h, |_, part| engine.validate(part))?;
    engine.progress.begin("Changing the basis of H", transform::work(group, log_domain));
    let transformed = engine.spool("scratch", group, |out| {
        engine.transform::<C::G1>(&h, log_domain, quotient.root, C::Fr::one(), out)
    })?;
    engine.begin("Shifting H", [&transformed]);
    let powers = engine.spool("the result", group, |out| {
        engine.scale::<C::G1>(
            &transformed.part(0..h.count() - 1),
            &quotient.scale,
            &quotient.shift,
            out,
        )
    })?;
    self_check(engine, &quotient, &h, &powers)?;

    let arrays =
        ARRAYS.map(|query| if query == Query::H { powers.clone() } else { key.span(query) });
    engine.begin("Writing", &arrays);
    out.write_all(&bellman::front(&single))?;
    for span in &arrays {
        out.write_all(&bellman::count(span.count()))?;
        engine.encode(span, Uncompressed, out)?;
    }
    Ok(out.write_all(&bellman::back(&transcript))?)
}

/// Writes the parameters in `file` with one more contribution.
pub fn contribute_bellman(
    engine: &Engine<'_>,
    curve: CurveId,
    file: &InputFile,
    contributor: &Contributor,
    out: &mut Sink,
) -> Result<Hashes> {
    with_curve!(curve, C => contribute_on::<C>(engine, file, contributor, out))
}

fn contribute_on<C: Curve>(
    engine: &Engine<'_>,
    file: &InputFile,
    contributor: &Contributor,
    out: &mut Sink,
) -> Result<Hashes> {
    let parameters = Parameters::<C>::parse(file)?;
    let before = [
        decode(engine, file, &parameters, Query::H)?,
        decode(engine, file, &parameters, Query::L)?,
    ];
    let step = Step::new(engine, parameters.points, parameters.transcript.clone(), contributor)?;
    engine.begin("Dividing by the secret", &before);
    let divide = |span| engine.spool("the result", C::G1::ID, |out| step.divide(engine, span, out));
    let after = [divide(&before[0])?, divide(&before[1])?];
    step.self_check(engine, &before, &after)?;

    engine.progress.begin("Writing", file.bytes().len() as u64);
    out.write_all(&bellman::front(&step.points))?;
    for query in ARRAYS {
        let (array, group) =
            (parameters.array(query), if query == Query::B2 { C::G2::ID } else { C::G1::ID });
        out.write_all(&bellman::count(array.len() / group.point_bytes()))?;
        match query {
            Query::H => engine.encode(&after[0], Uncompressed, out),
            Query::L => engine.encode(&after[1], Uncompressed, out),
            _ => copy(engine, array, out),
        }?;
    }
    out.write_all(&bellman::back(&step.transcript))?;
    Ok(step.hashes())
}

/// Writes `key` with the contributions that `file` adds to it, each called `name`.
///
/// It checks all that `file` changes, so the result verifies if `key` does.
pub fn import_bellman(
    engine: &Engine<'_>,
    key: &Zkey,
    file: &InputFile,
    name: &str,
    out: &mut Sink,
) -> Result<()> {
    with_curve!(key.shape().curve, C => import_on::<C>(engine, key, file, name, out))
}

fn import_on<C: Curve>(
    engine: &Engine<'_>,
    key: &Zkey,
    file: &InputFile,
    name: &str,
    out: &mut Sink,
) -> Result<()> {
    let (shape, parameters, mut transcript) =
        (key.shape(), Parameters::<C>::parse(file)?, key.transcript::<C>()?);
    let (old, new, all) = (key.file().name(), file.name(), &parameters.transcript.contributions);
    let fits = |query: Query| {
        let (group, count) = query.points_in(&shape);
        parameters.array(query).len()
            == (count - usize::from(query == Query::H)) * group.point_bytes()
    };
    if parameters.transcript.circuit_hash != transcript.circuit_hash
        || !ARRAYS.into_iter().all(fits)
    {
        refuse!("{new} is for another circuit than {old}: their circuit hashes or sizes differ");
    }
    let known = transcript.contributions.len();
    if all.len() < known
        || all
            .iter()
            .zip(&transcript.contributions)
            .any(|(a, b)| a.public_part() != b.public_part())
    {
        refuse!("{new} does not continue {old}: it lacks some of that key's contributions");
    }
    let named = |record: &zkey::Contribution<C>| zkey::Contribution {
        provenance: Provenance::new(name, None),
        ..record.clone()
    };
    transcript.contributions.extend(all[known..].iter().map(named));
    let (before, KeyPoints { delta_g1, delta_g2, .. }) = (key.key_points()?, parameters.points);
    require!(
        parameters.points == KeyPoints { delta_g1, delta_g2, ..before },
        "{new} changes alpha, beta or gamma of {old}, which no contribution does"
    );
    check_contributions(engine, new, &transcript, known, &parameters.points)?;

    let (powers, l) = (
        decode(engine, file, &parameters, Query::H)?,
        decode(engine, file, &parameters, Query::L)?,
    );
    let (quotient, one, group) = (Quotient::<C>::new(shape.log_domain), C::Fr::one(), C::G1::ID);
    check_division::<C>(engine, key, new, [&powers, &l], [before.delta_g2, delta_g2])?;
    engine.begin("Shifting H", [&powers]);
    let shifted = engine.spool("scratch", group, |out| {
        engine.scale::<C::G1>(&powers, &(one / quotient.scale), &(one / quotient.shift), out)
    })?;

    let mut container = parameters.points.begin_file(&shape, out)?;
    for id in [Query::Ic as u32, zkey::COEFFICIENTS] {
        container.copy(id, &key.container().section(id)?)?;
    }
    container.begin(Query::H as u32, key.points(Query::H).len() as u64)?;
    engine.progress.begin("Changing the basis of H", transform::work(group, shape.log_domain));
    let over_domain = one / C::Fr::from(shape.domain() as u64);
    engine.transform::<C::G1>(
        &shifted,
        shape.log_domain,
        one / quotient.root,
        over_domain,
        &mut container,
    )?;
    self_check(
        engine,
        &quotient,
        &just_written(container.sink(), group, shape.domain())?,
        &powers,
    )?;
    container.copy(Query::L as u32, l.bytes())?;
    for query in [Query::A, Query::B1, Query::B2] {
        container.copy(query as u32, &key.points(query))?;
    }
    container.section(zkey::CONTRIBUTIONS, &transcript.section())?;
    Ok(container.finish().map(drop)?)
}

/// Validates the `powers` and `l` of the file called `new`, and checks that they are those of `key`
/// divided by x, where `deltas[1] = x * deltas[0]`.
fn check_division<C: Curve>(
    engine: &Engine<'_>,
    key: &Zkey,
    new: &str,
    [powers, l]: [&Span; 2],
    deltas: [G2Affine<C>; 2],
) -> Result<()> {
    let (old, old_l, old_h) = (key.file().name(), key.span(Query::L), key.span(Query::H));
    // Both sums are infinity if there is no private wire, or if tau is 1.
    let holds = |sums: [_; 2]| sums.iter().all(Zero::is_zero) || is_divided::<C>(sums, deltas);
    engine.begin("Checking the points", [&old_l, &old_l, l, &old_h, powers]);
    engine.stream(&old_l, |_, part| engine.validate(part))?;
    require!(
        holds(combinations::<C>(engine, &[old_l], std::slice::from_ref(l))?),
        "{new}: its L points do not follow from those of {old} and its delta"
    );
    let z = weights::fresh()?;
    let sums = [
        Quotient::<C>::new(key.shape().log_domain).sum_of_powers(engine, &old_h, z)?,
        engine.weighted_sum::<C::G1>(
            powers,
            Points::Unchecked,
            &weights::powers(C::Fr::one(), z),
        )?,
    ];
    require!(holds(sums), "{new}: its H points do not follow from those of {old} and its delta");
    Ok(())
}

/// The packed form of H or L.
fn decode<C: Curve>(
    engine: &Engine<'_>,
    file: &InputFile,
    parameters: &Parameters<C>,
    query: Query,
) -> Result<Span> {
    let (array, what) = (parameters.array(query), format!("{query:?}"));
    engine.progress.begin("Reading", array.len() as u64);
    engine.spool(&format!("{}, {what}", file.name()), C::G1::ID, |out| {
        engine.decode((file, &what), array, C::G1::ID, Uncompressed, out)
    })
}

/// Checks that a zkey's `h` and Bellman's `powers` are the same in two bases.
fn self_check<C: Curve>(
    engine: &Engine<'_>,
    quotient: &Quotient<C>,
    h: &Span,
    powers: &Span,
) -> Result<()> {
    engine.self_check(|| {
        engine.begin("Checking the result", [h, powers]);
        let z = weights::fresh()?;
        let direct = engine.weighted_sum::<C::G1>(
            powers,
            Points::Unchecked,
            &weights::powers(C::Fr::one(), z),
        )?;
        require!(quotient.sum_of_powers(engine, h, z)? == direct, "the two forms of H differ");
        Ok(())
    })
}
