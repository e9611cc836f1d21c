//! `wtns calculate` and `wtns debug`.

use std::fs::File;
use std::io::Read;

use snarkjet::{Circuit, Input, Notice, Witness};
use snarkjet_formats::InputFile;
use snarkjet_formats::sym::Sym;
use snarkjet_witness::{Calculator, Executable, Symbols, Tier, plain};

use crate::args::Args;
use crate::command::{Command, Group, Opt};
use crate::failure::{Failure, Outcome};
use crate::{files, output};

pub const CALCULATE: Command = Command {
    name: "wtns calculate",
    aliases: &["wc", "calculatewitness"],
    group: Group::Proving,
    summary: "Calculate the witness for an input",
    arguments: "[circuit.wasm] [input.json] [witness.wtns]",
    options: &[],
    run,
};

pub const DEBUG: Command = Command {
    name: "wtns debug",
    aliases: &["wd"],
    group: Group::Inspection,
    summary: "Calculate a witness on the unchanged module, with no fast path",
    arguments: "[circuit.wasm] [input.json] [witness.wtns] [circuit.sym]",
    options: &[
        Opt::bare("get", FOR_CIRCOM_1).short("g"),
        Opt::bare("set", FOR_CIRCOM_1).short("s"),
        Opt::bare("trigger", FOR_CIRCOM_1).short("t"),
    ],
    run: debug,
};

const FOR_CIRCOM_1: &str = "No effect: modules from circom 2 do not report this";

fn debug(args: &Args) -> Outcome {
    let sym = args.given(3).map_or_else(|| args.path(0).with_extension("sym"), Into::into);
    let symbols = InputFile::open(&sym)?;
    Sym::parse(&symbols)?;
    let calculator = Calculator::new(InputFile::open(args.path(0))?, plain::default_engine())?;
    let input = InputFile::open(args.path(1))?;
    let [mut wtns] = files::outputs([args.path(2)], &[args.path(0), args.path(1), &sym])?;
    let calculator = calculator.with_symbols(Symbols::read(&symbols));
    let (witness, _) =
        calculator.calculate_up_to(Tier::Plain, &input, &mut |notice| match notice {
            snarkjet_witness::Notice::Log(line) => output::line(line),
            snarkjet_witness::Notice::Warning(text) => output::warn(text),
        })?;
    witness.write(&mut wtns)?;
    Ok(wtns.publish()?)
}

fn run(args: &Args) -> Outcome {
    let (circuit, input) = (open_circuit(args, 0)?, Input::open(args.path(1))?);
    let [mut wtns] = files::outputs([args.path(2)], &[args.path(0), args.path(1)])?;
    calculate(&circuit, &input)?.write_to(&mut wtns)?;
    Ok(wtns.publish()?)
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
    let open = if is_program(args, index) { Circuit::open_executable } else { Circuit::open };
    Ok(open(args.path(index))?)
}

/// The witness, with the circuit's log on stdout and warnings on stderr.
pub fn calculate(circuit: &Circuit, input: &Input) -> snarkjet::Result<Witness> {
    circuit.witness_with(input, |notice| match notice {
        Notice::Log(line) => output::line(line),
        Notice::Warning(text) => output::warn(text),
        _ => {}
    })
}
