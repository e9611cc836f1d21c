//! Verifying either phase. No line of approval is printed until everything has been checked.

use serde_json::{Value, json};
use snarkjet_ceremony::{phase1, phase2};
use snarkjet_formats::r1cs::R1cs;
use snarkjet_formats::{Digest, Provenance, hex};

use super::report;
use super::step::{self, MAX_BEACON_EXPONENT, checking, one_pass, step_options};
use crate::args::Args;
use crate::command::{Command, Group};
use crate::failure::{Failure, Outcome};
use crate::files;
use crate::{json, options, output};

pub const POWERS: Command = Command {
    name: "powersoftau verify",
    aliases: &["ptv"],
    group: Group::Ceremony,
    summary: "Check every contribution and every point",
    arguments: "<in.ptau>",
    options: step_options!(options::JSON, MAX_BEACON_EXPONENT),
    run: powers,
};

pub const AGAINST_CIRCUIT: Command = Command {
    name: "zkey verify r1cs",
    aliases: &["zkv", "zkvr", "zkey verify"],
    group: Group::Keys,
    summary: "Check that a key comes from a circuit and a ptau, by its contributions",
    arguments: "[circuit.r1cs] [powersoftau.ptau] [circuit_final.zkey]",
    options: step_options!(options::JSON, options::ALLOW_FORGEABLE_KEY, MAX_BEACON_EXPONENT),
    run: against_circuit,
};

pub const AGAINST_FIRST_KEY: Command = Command {
    name: "zkey verify init",
    aliases: &["zkvi"],
    group: Group::Keys,
    summary: "Check that a key comes from the circuit's first key, which is trusted",
    arguments: "[circuit_0000.zkey] [powersoftau.ptau] [circuit_final.zkey]",
    options: step_options!(options::JSON, options::ALLOW_FORGEABLE_KEY, MAX_BEACON_EXPONENT),
    run: against_first_key,
};

fn powers(args: &Args) -> Outcome {
    let ptau = step::ptau(args, 0)?;
    let work = one_pass(ptau.container().file()) / 3.0;
    let contributions = checking(args, work, |engine| phase1::verify(engine, &ptau))?;
    for (index, verified) in contributions.iter().enumerate().rev() {
        output::info("Powers Of tau file OK!");
        if index + 1 == contributions.len() {
            report::hash("Next challenge hash: ", &verified.hashes.next_challenge);
        }
        report::rule(53);
        output::info(format_args!(
            "Contribution #{}: {}",
            index + 1,
            verified.provenance.printable_name()
        ));
        report::hash("Next Challenge: ", &verified.hashes.next_challenge);
        report::hash("Response Hash:", &verified.hashes.response);
        // snarkjs's title, though this is the challenge that the response answers.
        report::hash("Response Hash:", &verified.challenge);
        report::beacon(&verified.provenance);
    }
    report::rule(53);
    if contributions.iter().all(|verified| verified.provenance.beacon.is_some()) {
        output::warn(format_args!(
            "{} has only beacons, so anyone can compute its secrets",
            ptau.name()
        ));
    }
    if !ptau.is_prepared() {
        output::warn(format_args!(
            "{} is not prepared; `powersoftau prepare phase2` does that",
            ptau.name()
        ));
    }
    output::info("Powers of Tau Ok!");
    let facts = contributions.iter().map(|one| facts(&one.provenance, &one.hashes.response));
    json::report(json!({
        "valid": true,
        "curve": ptau.header().curve.to_string(),
        "power": ptau.header().power,
        "prepared": ptau.is_prepared(),
        "contributions": Value::from_iter(facts),
    }));
    Ok(())
}

fn against_circuit(args: &Args) -> Outcome {
    let circuit = R1cs::parse(files::open(args.path(0))?)?;
    let (ptau, key) = (step::ptau(args, 1)?, step::zkey(args, 2)?);
    let verified = checking(args, one_pass(circuit.file()), |engine| {
        phase2::verify_against_circuit(engine, &circuit, &ptau, &key)
    })?;
    report::hash("Circuit hash: ", &verified.circuit_hash);
    report_key(args, &verified)
}

fn against_first_key(args: &Args) -> Outcome {
    let (first, ptau, key) = (step::zkey(args, 0)?, step::ptau(args, 1)?, step::zkey(args, 2)?);
    let verified = checking(args, one_pass(key.file()) / 10.0, |engine| {
        phase2::verify(engine, &first, &ptau, &key)
    })?;
    report_key(args, &verified)
}

fn report_key(args: &Args, verified: &phase2::Verified) -> Outcome {
    let (key, contributions) = (args.path(2), &verified.contributions);
    if let Some(weakness) = verified.weakness.filter(|_| !args.flag(&options::ALLOW_FORGEABLE_KEY))
    {
        let reason = format!("{} fits the circuit, but {weakness}", key.display());
        json::report(json!({"valid": false, "reason": reason, "forgeable": weakness.name()}));
        return Err(Failure::error(reason));
    }
    output::weakness(key, verified.weakness);
    report::hash("Circuit Hash: ", &verified.circuit_hash);
    for (index, (provenance, hash)) in contributions.iter().enumerate().rev() {
        report::rule(25);
        report::hash(
            format_args!("contribution #{} {}:", index + 1, provenance.printable_name()),
            hash,
        );
        report::beacon(provenance);
    }
    report::rule(25);
    output::info("ZKey Ok!");
    let facts = contributions.iter().map(|(provenance, hash)| facts(provenance, hash));
    json::report(json!({
        "valid": true,
        "circuit_hash": hex(&verified.circuit_hash),
        "contributions": Value::from_iter(facts),
    }));
    Ok(())
}

/// A contribution of either phase, for `--json`.
fn facts(provenance: &Provenance, hash: &Digest) -> Value {
    let beacon = provenance.beacon.as_ref();
    json!({
        "name": provenance.printable_name(),
        "hash": hex(hash),
        "beacon": beacon.map(|beacon| json!({"hex": beacon.hex(), "exponent": beacon.exponent})),
    })
}
