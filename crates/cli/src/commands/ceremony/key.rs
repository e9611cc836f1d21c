//! Phase 2 on zkey files.

use snarkjet::Weakness;
use snarkjet_algebra::with_curve;
use snarkjet_ceremony::{Contributor, phase2};
use snarkjet_formats::r1cs::R1cs;

use super::contributor::{self, ENTROPY, NAME};
use super::report;
use super::step::{self, Step, one_pass, step_options};
use crate::args::Args;
use crate::command::{Command, Group};
use crate::failure::{Failure, Outcome};
use crate::files;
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
    let (circuit, ptau) = (R1cs::parse(files::open(args.path(0))?)?, step::ptau(args, 1)?);
    let weakness = (!ptau.has_secret_contribution()?).then_some(Weakness::PublicPowersOfTau);
    let step = Step::writing(args, args.path(2), &[0, 1])?;
    let hash = step.run(one_pass(circuit.file()) / 2.0, |engine, out| {
        phase2::setup(engine, &circuit, &ptau, out)
    })?;
    output::weakness(args.path(2), weakness);
    report::hash("Circuit hash: ", &hash);
    Ok(())
}

fn contribute(
    args: &Args,
    contributor: fn(&Args) -> Result<Contributor, Failure>,
    with_circuit_hash: bool,
) -> Outcome {
    let (key, step) = (step::zkey(args, 0)?, Step::writing(args, args.path(1), &[])?);
    let weakness = with_curve!(key.shape().curve, C => key.verification_key::<C>()?.weakness());
    let contributor = contributor(args)?;
    let hashes = step.run(one_pass(key.file()) / 3.0, |engine, out| {
        phase2::contribute(engine, &key, &contributor, out)
    })?;
    // A contribution mends the other kinds, or else is one step of mending them.
    let lasts = |it: &Weakness| matches!(it, Weakness::Throwaway | Weakness::PublicPowersOfTau);
    output::weakness(args.path(1), weakness.filter(lasts));
    if with_circuit_hash {
        report::hash("Circuit Hash: ", &hashes.circuit);
    }
    report::hash("Contribution Hash: ", &hashes.contribution);
    Ok(())
}
