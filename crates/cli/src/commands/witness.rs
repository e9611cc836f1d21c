//! `wtns calculate` and `wtns debug`.

use std::fs::File;
use std::io::Read;
use std::time::Duration;

use snarkjet::{Circuit, CircuitOptions, Input, Notice, Witness};
use snarkjet_formats::sym::Sym;
use snarkjet_witness::{Calculator, Executable, Limits, Tier, plain};

use crate::args::Args;
use crate::command::{Command, Group, Opt};
use crate::failure::{Failure, Outcome};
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
    let mut limits = Limits::default();
    limits.time = time_limit(args)?.unwrap_or(limits.time);
    let sym = args.given(3).map_or_else(|| args.path(0).with_extension("sym"), Into::into);
    let symbols = files::open(&sym)?;
    Sym::parse(&symbols)?;
    let calculator = Calculator::new(files::open(args.path(0))?, plain::default_engine())?;
    let input = files::open(args.path(1))?;
    let mut wtns = files::private_output(args.path(2), &[args.path(0), args.path(1), &sym])?;
    let calculator = calculator.with_symbols(&symbols).with_limits(limits);
    let (witness, _) =
        calculator.calculate_up_to(Tier::Plain, &input, &mut |notice| match notice {
            snarkjet_witness::Notice::Log(line) => output::line(line),
            snarkjet_witness::Notice::Warning(text) => output::warn(text),
        })?;
    witness.write(&mut wtns)?;
    files::publish([wtns])
}

fn run(args: &Args) -> Outcome {
    let (circuit, input) = (open_circuit(args, 0)?, Input::open(args.path(1))?);
    let mut wtns = files::private_output(args.path(2), &[args.path(0), args.path(1)])?;
    calculate(&circuit, &input)?.write_to(&mut wtns)?;
    files::publish([wtns])
}

/// Whether positional `index` names a program. One that poses as a module is not taken for one.
fn is_program(args: &Args, index: usize) -> bool {
    let is_plain_file = |path: &&std::path::Path| {
        path.is_file() && !path.extension().is_some_and(|end| end.eq_ignore_ascii_case("wasm"))
    };
    let mut start = [0; 4];
    let path = args.given(index).filter(is_plain_file);
    let read = path.map(|path| File::open(path)?.read_exact(&mut start));
    matches!(read, Some(Ok(()))) && Executable::is_program(&start)
}

/// The circuit at positional `index`: a module, or a program from `circom --c`.
pub fn open_circuit(args: &Args, index: usize) -> Result<Circuit, Failure> {
    let path = args.path(index);
    let limits = time_limit(args)?.map(|time| CircuitOptions::new().time_limit(time));
    Ok(match (is_program(args, index), limits) {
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
