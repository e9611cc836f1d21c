//! Phase 1 on ptau files.

use std::path::PathBuf;

use snarkjet_ceremony::{Contributor, phase1};
use snarkjet_formats::Progress;
use snarkjet_formats::ptau::{Header, POWERS};
use snarkjet_storage::Output;

use super::contributor::{self, ENTROPY, NAME};
use super::report;
use super::step::{self, Step, one_pass, step_options};
use crate::args::Args;
use crate::command::{Command, Group};
use crate::failure::{Failure, Outcome};
use crate::files;
use crate::output;
use crate::progress::Bar;

pub const NEW: Command = Command {
    name: "powersoftau new",
    aliases: &["ptn"],
    group: Group::Ceremony,
    summary: "Start a ceremony for circuits of up to 2^power rows",
    arguments: "<curve> <power> [powersOfTau{power}_0000.ptau]",
    options: step_options!(),
    run: new,
};

pub const CONTRIBUTE: Command = Command {
    name: "powersoftau contribute",
    aliases: &["ptc"],
    group: Group::Ceremony,
    summary: "Add a contribution with fresh secrets",
    arguments: "<in.ptau> <out.ptau>",
    options: step_options!(NAME, ENTROPY),
    run: |args| contribute(args, contributor::with_entropy),
};

pub const BEACON: Command = Command {
    name: "powersoftau beacon",
    aliases: &["ptb"],
    group: Group::Ceremony,
    summary: "Add a contribution from a public value, hashed 2^exponent times",
    arguments: "<in.ptau> <out.ptau> <hex> <exponent>",
    options: step_options!(NAME),
    run: |args| contribute(args, contributor::with_beacon),
};

pub const PREPARE: Command = Command {
    name: "powersoftau prepare phase2",
    aliases: &["pt2"],
    group: Group::Ceremony,
    summary: "Add the Lagrange bases that `groth16 setup` needs",
    arguments: "<in.ptau> <out.ptau>",
    options: step_options!(),
    run: |args| transform(args, phase1::prepare),
};

pub const CONVERT: Command = Command {
    name: "powersoftau convert",
    aliases: &["ptcv"],
    group: Group::Ceremony,
    summary: "Add the basis that a file prepared by an old snarkjs lacks",
    arguments: "<in.ptau> <out.ptau>",
    options: step_options!(),
    run: |args| transform(args, phase1::convert),
};

pub const TRUNCATE: Command = Command {
    name: "powersoftau truncate",
    aliases: &["ptt"],
    group: Group::Ceremony,
    summary: "Write a prepared file again at each smaller power, as NAME_01.ptau and so on",
    arguments: "<in.ptau>",
    options: &[],
    run: truncate,
};

fn new(args: &Args) -> Outcome {
    let curve = step::curve(args, 0)?;
    let power =
        args.parsed::<u32>(1).ok().filter(|power| POWERS.contains(power)).ok_or_else(|| {
            Failure::error(format!("Power must be between {} and {}", POWERS.start(), POWERS.end()))
        })?;
    let default = PathBuf::from(format!("powersOfTau{power}_0000.ptau"));
    let step = Step::writing(args, args.given(2).unwrap_or(&default), &[])?;
    let hash = step.run(0.0, |engine, out| phase1::new(engine, Header::new(curve, power), out))?;
    report::hash("First Contribution Hash:", &hash);
    Ok(())
}

fn contribute(args: &Args, contributor: fn(&Args) -> Result<Contributor, Failure>) -> Outcome {
    let (ptau, step) = (step::ptau(args, 0)?, Step::writing(args, args.path(1), &[])?);
    let contributor = contributor(args)?;
    let work = one_pass(ptau.container().file());
    let hashes =
        step.run(work, |engine, out| phase1::contribute(engine, &ptau, &contributor, out))?;
    if ptau.is_prepared() {
        output::warn(
            "the result is no longer prepared; run `powersoftau prepare phase2` on it again",
        );
    }
    report::contribution(&hashes, true);
    Ok(())
}

type Transform = fn(
    &snarkjet_ceremony::Engine<'_>,
    &snarkjet_formats::ptau::Ptau,
    &mut Output,
) -> snarkjet_ceremony::Result<()>;

fn transform(args: &Args, transform: Transform) -> Outcome {
    let ptau = step::ptau(args, 0)?;
    let work = one_pass(ptau.container().file()) * f64::from(ptau.header().power);
    Step::writing(args, args.path(1), &[])?.run(work, |engine, out| transform(engine, &ptau, out))
}

fn truncate(args: &Args) -> Outcome {
    let (ptau, bar) = (step::ptau(args, 0)?, Bar::start());
    // Each file is half the next, so together they are about as long as the input.
    bar.begin("Writing the smaller files", ptau.container().file().bytes().len() as u64);
    let write = |power: u32| {
        let mut path = args.path(0).with_extension("").into_os_string();
        path.push(format!("_{power:02}.ptau"));
        let mut out = Output::create(path.as_ref())?;
        phase1::truncate(&ptau, power, bar.counting(&mut out))?;
        Ok(out)
    };
    let outputs = (1..ptau.header().power).map(write).collect::<Result<Vec<_>, Failure>>()?;
    bar.begin("Saving", 1);
    files::publish(outputs)
}
