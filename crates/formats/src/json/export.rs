//! Whole binary files as JSON, streamed.

use std::collections::BTreeMap;
use std::io::{self, Write};

use num_bigint::BigUint;
use snarkjet_algebra::{Curve, with_curve, with_group};

use super::decimal::Decimal;
use super::{Point, Writer};
use crate::ptau::{Contribution, Ptau, Series};
use crate::r1cs::{Combination, R1cs};
use crate::wtns::Wtns;
use crate::zkey::{COEFFICIENTS, Coefficient, Query, Zkey};
use crate::{Digest, FormatError, Prime, Progress, Span, hex};

/// How many points are checked and held at a time.
const POINTS_HELD: usize = 1 << 16;

/// An export fails on its output or on its input.
impl From<FormatError> for io::Error {
    fn from(error: FormatError) -> Self {
        Self::new(io::ErrorKind::InvalidData, error)
    }
}

/// `wtns export json`.
pub fn wtns(witness: &Wtns, out: &mut dyn Write, progress: &dyn Progress) -> io::Result<()> {
    let values = progress.follow("Writing the values", witness.values());
    Writer::new(out).array(values.map(Decimal), Writer::quoted)
}

/// The coefficients of `side` by rising wire. Those of a repeated wire add up, as in a key.
pub fn by_wire(side: Combination<'_>, prime: &BigUint) -> BTreeMap<u32, BigUint> {
    let mut terms = BTreeMap::<u32, BigUint>::new();
    for (wire, coefficient) in side {
        let sum = terms.entry(wire).or_default();
        *sum = (&*sum + BigUint::from_bytes_le(coefficient)) % prime;
    }
    terms
}

/// `r1cs export json`.
pub fn r1cs(circuit: &R1cs, out: &mut dyn Write, progress: &dyn Progress) -> io::Result<()> {
    let (header, prime) = (circuit.header(), circuit.header().prime.value());
    Writer::new(out).object(|json| {
        json.key("n8")?.bare(header.prime.width())?;
        json.key("prime")?.quoted(&prime)?;
        json.key("nVars")?.bare(header.wires)?;
        json.key("nOutputs")?.bare(header.outputs)?;
        json.key("nPubInputs")?.bare(header.public_inputs)?;
        json.key("nPrvInputs")?.bare(header.private_inputs)?;
        json.key("nLabels")?.bare(header.labels)?;
        json.key("nConstraints")?.bare(header.constraints)?;
        json.key("useCustomGates")?.bare(circuit.has_custom_gates())?;
        let constraints = circuit.constraints()?;
        let constraints = progress.follow("Writing the constraints", constraints.iter());
        json.key("constraints")?.array(constraints, |json, sides| {
            json.array(sides, |json, side| {
                let terms = by_wire(side, &prime);
                json.object(|json| terms.iter().try_for_each(|(wire, k)| json.key(wire)?.quoted(k)))
            })
        })?;
        json.key("map")?.array(circuit.labels()?, Writer::bare)?;
        json.key("customGates")?.array(circuit.custom_gates()?, |json, gate| {
            json.object(|json| {
                json.key("templateName")?.string(&gate.name)?;
                let parameters = gate.parameters.into_iter().map(BigUint::from_bytes_le);
                json.key("parameters")?.array(parameters, Writer::quoted)
            })
        })?;
        json.key("customGatesUses")?.array(circuit.custom_gate_uses()?, |json, used| {
            json.object(|json| {
                json.key("id")?.bare(used.gate)?;
                json.key("signals")?.array(used.wires, Writer::bare)
            })
        })
    })
}

/// `zkey export json`.
pub fn zkey(key: &Zkey, out: &mut dyn Write, progress: &dyn Progress) -> io::Result<()> {
    with_curve!(key.shape().curve, C => Writer::new(out).object(|json| zkey_members::<C>(key, json, progress)))
}

fn zkey_members<C: Curve>(
    key: &Zkey,
    json: &mut Writer<'_>,
    progress: &dyn Progress,
) -> io::Result<()> {
    let (shape, single) = (key.shape(), key.key_points::<C>()?);
    json.key("protocol")?.quoted("groth16")?;
    for (name, prime) in [("q", Prime::coordinates_of(C::ID)), ("r", Prime::scalars_of(C::ID))] {
        json.key(format_args!("n8{name}"))?.bare(prime.width())?;
        json.key(name)?.quoted(prime.value())?;
    }
    json.key("nVars")?.bare(shape.wires)?;
    json.key("nPublic")?.bare(shape.public_signals)?;
    json.key("domainSize")?.bare(shape.domain())?;
    json.key("power")?.bare(shape.log_domain)?;
    Point::of(&single.alpha_g1).write(json.key("vk_alpha_1")?)?;
    Point::of(&single.beta_g1).write(json.key("vk_beta_1")?)?;
    Point::of(&single.beta_g2).write(json.key("vk_beta_2")?)?;
    Point::of(&single.gamma_g2).write(json.key("vk_gamma_2")?)?;
    Point::of(&single.delta_g1).write(json.key("vk_delta_1")?)?;
    Point::of(&single.delta_g2).write(json.key("vk_delta_2")?)?;
    points(json.key("IC")?, 0, &key.span(Query::Ic), &())?;
    let coefficients = key.coefficients()?;
    let coefficients = progress.follow("Writing the coefficients", coefficients.iter());
    json.key("ccoefs")?.array(coefficients, |json, entry| {
        let value = Coefficient::decode::<C>(entry.value).ok_or_else(|| {
            key.container().malformed(COEFFICIENTS, "a coefficient is out of range")
        })?;
        json.object(|json| {
            json.key("matrix")?.bare(entry.matrix)?;
            json.key("constraint")?.bare(entry.row)?;
            json.key("signal")?.bare(entry.wire)?;
            json.key("value")?.quoted(Into::<BigUint>::into(value))
        })
    })?;
    let queries = [
        ("A", 0, Query::A),
        ("B1", 0, Query::B1),
        ("B2", 0, Query::B2),
        // snarkjs's array is sparse, so it has no nulls unless a point follows them.
        ("C", if key.points(Query::L).is_empty() { 0 } else { shape.public_signals + 1 }, Query::L),
        ("hExps", 0, Query::H),
    ];
    begin_points(progress, &queries.map(|(.., query)| key.span(query)));
    queries.into_iter().try_for_each(|(name, nulls, query)| {
        points(json.key(name)?, nulls, &key.span(query), progress)
    })
}

/// `powersoftau export json`, given each record's response hash.
///
/// The keys are snarkjs's. Its values are unusable, so points are as in a verification key and
/// hashes are in hex.
pub fn ptau(
    ptau: &Ptau,
    response_hashes: &[Digest],
    out: &mut dyn Write,
    progress: &dyn Progress,
) -> io::Result<()> {
    let header = ptau.header();
    let mut spans = ptau.all_powers()?.to_vec();
    for series in Series::PREPARED.into_iter().filter(|_| ptau.is_prepared()) {
        spans.push(ptau.lagrange_blocks(series, header.power)?);
    }
    begin_points(progress, &spans);
    Writer::new(out).object(|json| {
        json.key("q")?.quoted(header.curve.base_modulus())?;
        json.key("power")?.bare(header.power)?;
        with_curve!(header.curve, C => {
            let records = ptau.contributions::<C>()?.into_iter().zip(response_hashes).zip(1..);
            json.key("contributions")?.array(records, |json, ((record, response_hash), id)| {
                json.object(|json| record_members(&record, response_hash, id, json))
            })?
        });
        for series in Series::ALL {
            points(json.key(series.name())?, 0, &ptau.powers(series)?, progress)?;
        }
        let names = ["lTauG1", "lTauG2", "lAlphaTauG1", "lBetaTauG1"];
        for (series, name) in Series::PREPARED.into_iter().zip(names).filter(|_| ptau.is_prepared())
        {
            json.key(name)?.array(0..=header.power, |json, log_len| {
                points(json, 0, &ptau.lagrange_block(series, log_len)?, progress)
            })?;
        }
        Ok(())
    })
}

fn record_members<C: Curve>(
    record: &Contribution<C>,
    response_hash: &Digest,
    id: u32,
    json: &mut Writer<'_>,
) -> io::Result<()> {
    let Contribution { after, key, hash_state, next_challenge, provenance } = record;
    Point::of(&after.tau_g1).write(json.key("tauG1")?)?;
    Point::of(&after.tau_g2).write(json.key("tauG2")?)?;
    Point::of(&after.alpha_g1).write(json.key("alphaG1")?)?;
    Point::of(&after.beta_g1).write(json.key("betaG1")?)?;
    Point::of(&after.beta_g2).write(json.key("betaG2")?)?;
    json.key("key")?.object(|json| {
        ["tau", "alpha", "beta"].iter().zip(&key.0).try_for_each(|(name, part)| {
            json.key(name)?.object(|json| {
                Point::of(&part.s).write(json.key("g1_s")?)?;
                Point::of(&part.s_x).write(json.key("g1_sx")?)?;
                Point::of(&part.h_x).write(json.key("g2_spx")?)
            })
        })
    })?;
    json.key("partialHash")?.quoted(hex(hash_state))?;
    json.key("nextChallenge")?.quoted(hex(next_challenge))?;
    json.key("type")?.bare(u8::from(provenance.beacon.is_some()))?;
    json.key("responseHash")?.quoted(hex(response_hash))?;
    if !provenance.name().is_empty() {
        json.key("name")?.string(&provenance.name())?;
    }
    if let Some(beacon) = &provenance.beacon {
        json.key("numIterationsExp")?.bare(beacon.exponent)?;
        json.key("beaconHash")?.quoted(beacon.hex())?;
    }
    json.key("id")?.bare(id)
}

fn begin_points(progress: &dyn Progress, spans: &[Span]) {
    progress.begin("Writing the points", spans.iter().map(|span| span.bytes().len() as u64).sum());
}

/// An array of this many `nulls` and then the points of `span`.
fn points(
    json: &mut Writer<'_>,
    nulls: usize,
    span: &Span,
    progress: &dyn Progress,
) -> io::Result<()> {
    json.elements(|json| {
        (0..nulls).try_for_each(|_| json.bare("null"))?;
        span.stream(POINTS_HELD, |_, part| {
            part.check_on_curve()?;
            (0..part.count()).try_for_each(|index| {
                with_group!(part.group(), G => {
                    Point::of(&part.packed::<G>(index).unpack().expect("it is in range")).write(json)
                })
            })?;
            progress.advance(part.bytes().len() as u64);
            Ok(())
        })
    })
}
