//! `wtns calculate` and `wtns debug`.

use std::path::Path;
use std::time::Duration;

use snarkjet::files::OutputFile;
use snarkjet::{Circuit, CircuitOptions, Input, Notice, Witness};

use crate::args::Args;
use crate::command::{Command, Group};
use crate::failure::{Failure, Outcome};
use crate::opt::Opt;
use crate::{files, options, output};

pub const CALCULATE: Command = Command {
    name: "wtns calculate",
    aliases: &["wc", "calculatewitness"],
    group: Group::Proving,
    summary: "Calculate the witness for an input",
    arguments: "[circuit.wasm] [input.json] [witness.wtns]",
    options: &[options::WITNESS_TIME],
    run,
};

pub const DEBUG: Command = Command {
    name: "wtns debug",
    aliases: &["wd"],
    group: Group::Inspection,
    summary: "Calculate a witness on the unchanged module, with no fast path",
    arguments: "[circuit.wasm] [input.json] [witness.wtns] [circuit.sym]",
    options: &[
        options::WITNESS_TIME,
        Opt::bare("get", FOR_CIRCOM_1).short("g"),
        Opt::bare("set", FOR_CIRCOM_1).short("s"),
        Opt::bare("trigger", FOR_CIRCOM_1).short("t"),
    ],
    run: debug,
};

const FOR_CIRCOM_1: &str = "No effect: modules from circom 2 do not report this";

fn debug(args: &Args) -> Outcome {
    let ([wasm], [_wasm, _input, _out, sym]) = (args.paths(), args.given());
    let sym = sym.map_or_else(|| wasm.with_extension("sym"), Into::into);
    let options = CircuitOptions::new().fast_paths(false).symbols(&files::open(&sym)?)?;
    let options = time_limit(args)?.into_iter().fold(options, CircuitOptions::time_limit);
    save(args, &Circuit::open_with(wasm, &options)?, Some(&sym))
}

fn run(args: &Args) -> Outcome {
    let [wasm] = args.paths();
    save(args, &open_circuit(args, wasm)?, None)
}

fn save(args: &Args, circuit: &Circuit, sym: Option<&Path>) -> Outcome {
    let [wasm, input, out] = args.paths();
    let (values, inputs) =
        (Input::open(input)?, Vec::from_iter([wasm, input].into_iter().chain(sym)));
    let mut wtns = OutputFile::create_private(out, &inputs)?;
    calculate(circuit, &values)?.write_to(&mut wtns)?;
    Ok(OutputFile::publish([wtns])?)
}

/// The circuit at `path`: a module, or a program from `circom --c`.
pub fn open_circuit(args: &Args, path: &Path) -> Result<Circuit, Failure> {
    let limits = time_limit(args)?.map(|time| CircuitOptions::new().time_limit(time));
    Ok(match (Circuit::is_executable(path), limits) {
        (true, Some(limits)) => Circuit::open_executable_with(path, &limits),
        (true, None) => Circuit::open_executable(path),
        (false, limits) => Circuit::open_with(path, &limits.unwrap_or_default()),
    }?)
}

/// The value of `--witness-time`, if it was given.
pub fn time_limit(args: &Args) -> Result<Option<Duration>, Failure> {
    let positive = |seconds| {
        let time = Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero());
        time.ok_or_else(|| Failure::usage("--witness-time is a number above 0"))
    };
    args.value(&options::WITNESS_TIME)?.map(positive).transpose()
}

/// The witness, with the circuit's log on stdout and warnings on stderr.
pub fn calculate(circuit: &Circuit, input: &Input) -> snarkjet::Result<Witness> {
    circuit.witness_with(input, |notice| match notice {
        Notice::Log(line) => output::line(line),
        Notice::Warning(text) => output::warn(text),
        _ => {}
    })
}
