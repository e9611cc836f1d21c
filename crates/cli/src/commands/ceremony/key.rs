//! Phase 2 on zkey files.

use snarkjet_ceremony::{Contributor, phase2};
use snarkjet_formats::InputFile;
use snarkjet_formats::ptau::Ptau;
use snarkjet_formats::r1cs::R1cs;

use super::contributor::{self, ENTROPY, NAME};
use super::report;
use super::step::{self, Step, one_pass, step_options};
use crate::args::Args;
use crate::command::{Command, Group};
use crate::failure::{Failure, Outcome};
use crate::output;

pub const SETUP: Command = Command {
    name: "groth16 setup",
    aliases: &["g16s", "zkn", "zkey new"],
    group: Group::Keys,
    summary: "Make a circuit's first key, which needs a contribution before it is used",
    arguments: "[circuit.r1cs] [powersoftau.ptau] [circuit_0000.zkey]",
    options: step_options!(),
    run: setup,
};

pub const CONTRIBUTE: Command = Command {
    name: "zkey contribute",
    aliases: &["zkc"],
    group: Group::Keys,
    summary: "Add a contribution with a fresh secret",
    arguments: "<in.zkey> <out.zkey>",
    options: step_options!(NAME, ENTROPY),
    run: |args| contribute(args, contributor::with_entropy, true),
};

pub const BEACON: Command = Command {
    name: "zkey beacon",
    aliases: &["zkb"],
    group: Group::Keys,
    summary: "Add a contribution from a public value, hashed 2^exponent times",
    arguments: "<in.zkey> <out.zkey> <hex> <exponent>",
    options: step_options!(NAME),
    run: |args| contribute(args, contributor::with_beacon, false),
};

fn setup(args: &Args) -> Outcome {
    let (circuit, ptau) = (R1cs::parse(InputFile::open(args.path(0))?)?, step::ptau(args, 1)?);
    let weakness = weakness_of(&ptau)?;
    let step = Step::writing(args, args.path(2), &[0, 1])?;
    let hash = step.run(one_pass(circuit.file()) / 2.0, |engine, out| {
        phase2::setup(engine, &circuit, &ptau, out)
    })?;
    weakness.into_iter().for_each(output::warn);
    report::hash("Circuit hash: ", &hash);
    Ok(())
}

/// The warning about a key from `ptau`, if that has no contribution.
pub fn weakness_of(ptau: &Ptau) -> Result<Option<String>, Failure> {
    let name = ptau.name();
    Ok((!ptau.has_contributions()?).then(|| {
        format!("anyone can forge proofs for this key, because {name} has no contribution; see `powersoftau contribute`")
    }))
}

fn contribute(
    args: &Args,
    contributor: fn(&Args) -> Result<Contributor, Failure>,
    with_circuit_hash: bool,
) -> Outcome {
    let (key, step) = (step::zkey(args, 0)?, Step::writing(args, args.path(1), &[])?);
    let contributor = contributor(args)?;
    let hashes = step.run(one_pass(key.file()) / 3.0, |engine, out| {
        phase2::contribute(engine, &key, &contributor, out)
    })?;
    output::weakness(args.path(1), key.is_throwaway().then_some(snarkjet::Weakness::Throwaway));
    if with_circuit_hash {
        report::hash("Circuit Hash: ", &hashes.circuit);
    }
    report::hash("Contribution Hash: ", &hashes.contribution);
    Ok(())
}
