//! Verifying a key against its circuit, or against the circuit's first key.

use ark_ec::short_weierstrass::SWCurveConfig;
use ark_ff::{One, Zero};
use snarkjet_algebra::{Curve, with_curve};
use snarkjet_formats::ptau::{Ptau, Series};
use snarkjet_formats::r1cs::R1cs;
use snarkjet_formats::zkey::{KeyPoints, Query, Shape, Transcript, Zkey};
use snarkjet_formats::{Digest, InputFile, Provenance, Weakness};
use snarkjet_storage::{Bytes, Sink};

use super::audit::{Quotient, combinations, is_divided};
use super::circuit_hash::LOG_DOMAIN_WITH_EXTRA_POINT;
use super::contribute::{contribution_hash, history};
use super::setup::{refuse_unsuited, setup};
use crate::contributor::of_recorded_beacon;
use crate::error::{refuse, require};
use crate::knowledge::{self, same_ratio};
use crate::weights::{self, Points};
use crate::{Engine, Result};

/// A key that passed verification.
#[derive(Clone, Debug)]
pub struct Verified {
    /// The hash of the key before any contribution.
    pub circuit_hash: Digest,
    /// Each contribution's name, beacon and hash, oldest first.
    pub contributions: Vec<(Provenance, Digest)>,
    /// Why proofs can be forged for it all the same.
    pub weakness: Option<Weakness>,
}

/// Checks that `key` comes from `circuit` and `ptau`. It does not verify `ptau`.
pub fn verify_against_circuit(
    engine: &Engine<'_>,
    circuit: &R1cs,
    ptau: &Ptau,
    key: &Zkey,
) -> Result<Verified> {
    check_shape(circuit.file().name(), Shape::of(circuit)?, key)?;
    let mut scratch = Sink::scratch(engine.scratch)?;
    setup(engine, circuit, ptau, &mut scratch)?;
    let name = format!("the key that {} and {} give", circuit.file().name(), ptau.name());
    verify(engine, &Zkey::parse(InputFile::new(&name, scratch.into_bytes()?))?, ptau, key)
}

/// Checks that `key` comes from `first` by its contributions. It trusts `first` and `ptau`.
pub fn verify(engine: &Engine<'_>, first: &Zkey, ptau: &Ptau, key: &Zkey) -> Result<Verified> {
    check_shape(first.file().name(), first.shape(), key)?;
    refuse_unsuited(key.file().name(), &key.shape(), ptau)?;
    with_curve!(key.shape().curve, C => verify_on::<C>(engine, first, ptau, key))
}

fn check_shape(origin: &str, expected: Shape, key: &Zkey) -> Result<()> {
    let name = key.file().name();
    let describe = |shape: Shape| {
        let Shape { curve, wires, public_signals, log_domain } = shape;
        format!("{wires} wires, {public_signals} public signals and 2^{log_domain} rows on {curve}")
    };
    require!(
        key.shape() == expected,
        "{name} is for another circuit: it has {}, and {origin} has {}",
        describe(key.shape()),
        describe(expected)
    );
    Ok(())
}

fn verify_on<C: Curve>(
    engine: &Engine<'_>,
    first: &Zkey,
    ptau: &Ptau,
    key: &Zkey,
) -> Result<Verified> {
    let (name, origin) = (key.file().name(), first.file().name());
    let (points, first_points, transcript) =
        (key.key_points::<C>()?, first.key_points::<C>()?, key.transcript::<C>()?);
    let (g1, g2) = (C::G1::GENERATOR, C::G2::GENERATOR);
    if (first_points.delta_g1, first_points.delta_g2) != (g1, g2) {
        refuse!("{origin} has contributions already; give the key as `groth16 setup` wrote it");
    }
    require!(
        KeyPoints { delta_g1: g1, delta_g2: g2, ..points } == first_points,
        "{name} comes from other powers of tau than {origin}: alpha, beta or gamma differs"
    );
    for id in Query::Ic as u32..=Query::B2 as u32 {
        let same = same_bytes(&key.container().section(id)?, &first.container().section(id)?);
        require!(
            same,
            "{name} is damaged or for another circuit: its section {id} differs from that of {origin}"
        );
    }
    let hint = match key.shape().log_domain {
        LOG_DOMAIN_WITH_EXTRA_POINT.. => {
            "; from 2^15 rows on, the hash depends on the size of the ptau, so give the one that \
             the key was set up with"
        }
        _ => "",
    };
    require!(
        transcript.circuit_hash == first.transcript::<C>()?.circuit_hash,
        "{name} has another circuit hash than {origin}{hint}"
    );

    check_contributions(engine, name, &transcript, 0, &points)?;

    let (first_l, l, h) = (first.span(Query::L), key.span(Query::L), key.span(Query::H));
    let (domain, powers) = (h.count(), ptau.powers(Series::TauG1)?);
    let (low, high) = (powers.part(0..domain - 1), powers.part(domain..2 * domain - 1));
    engine.begin("Checking the points", [&first_l, &first_l, &l, &h, &low, &high]);
    engine.stream(&first_l, |_, part| engine.validate(part))?;
    let sums = combinations::<C>(engine, &[first_l], &[l])?;
    // Both sums are infinity just if every private wire is unused, or there is none.
    let holds = sums.iter().all(Zero::is_zero) || is_divided::<C>(sums, [g2, points.delta_g2]);
    require!(holds, "{name}: its L points (section 8) do not match its delta");

    let z = weights::fresh()?;
    let sum = |span| {
        engine.weighted_sum::<C::G1>(span, Points::Unchecked, &weights::powers(C::Fr::one(), z))
    };
    let of_key = Quotient::<C>::new(key.shape().log_domain).sum_of_powers(engine, &h, z)?;
    let sums = [sum(&high)? - sum(&low)?, of_key];
    // Where nobody contributed to the ptau, tau is 1, and the vanishing polynomial is 0 there.
    let holds = (sums.iter().all(Zero::is_zero) && !ptau.has_contributions()?)
        || is_divided::<C>(sums, [g2, points.delta_g2]);
    require!(holds, "{name}: its H points (section 9) do not match its delta and {}", ptau.name());

    let each = transcript.contributions.iter();
    let contributions =
        each.map(|record| (record.provenance.clone(), contribution_hash(record))).collect();
    let weakness = match ptau.has_secret_contribution()? {
        true => key.verification_key::<C>()?.weakness(),
        false => Some(Weakness::PublicPowersOfTau),
    };
    Ok(Verified { circuit_hash: transcript.circuit_hash, contributions, weakness })
}

/// Checks each contribution after the first `trusted`, and that the last one's delta is that of
/// `points`.
pub(super) fn check_contributions<C: Curve>(
    engine: &Engine<'_>,
    file: &str,
    transcript: &Transcript<C>,
    trusted: usize,
    points: &KeyPoints<C>,
) -> Result<()> {
    let (g1, g2) = (C::G1::GENERATOR, C::G2::GENERATOR);
    let mut delta = transcript.contributions[..trusted].last().map_or(g1, |last| last.delta_g1);
    let mut earlier = history(transcript, trusted);
    for (index, record) in transcript.contributions.iter().enumerate().skip(trusted) {
        let (name, key) = (format!("{file}, contribution #{}", index + 1), &record.key);
        require!(
            knowledge::binding(key, &earlier) == record.transcript_hash,
            "{name}: its transcript hash is wrong"
        );
        let key_g2 = knowledge::in_g2(key, &earlier);
        require!(
            same_ratio::<C>([key.s, key.s_x], key_g2),
            "{name}: its key does not answer its transcript"
        );
        require!(
            same_ratio::<C>([delta, record.delta_g1], key_g2),
            "{name}: its delta does not follow from the one before"
        );
        if let Some(beacon) = &record.provenance.beacon {
            let mut draw = of_recorded_beacon(engine, file, beacon)?;
            let secret = draw.element::<C::Fr>();
            require!(
                knowledge::prove::<C>(&mut draw, &secret, &earlier) == *key,
                "{name}: its key does not come from its beacon"
            );
        }
        delta = record.delta_g1;
        earlier.update(&record.public_part());
    }
    require!(
        points.delta_g1 == delta && same_ratio::<C>([g1, delta], [g2, points.delta_g2]),
        "{file}: its delta is not that of its last contribution"
    );
    Ok(())
}

fn same_bytes(one: &Bytes, other: &Bytes) -> bool {
    one.len() == other.len()
        && one.pieces().zip(other.pieces()).all(|(one, other)| {
            let same = *one == *other;
            [one, other].iter().for_each(Bytes::release);
            same
        })
}
