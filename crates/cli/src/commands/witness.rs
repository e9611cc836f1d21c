//! `wtns calculate`.

use std::fs::File;
use std::io::Read;

use snarkjet::{Circuit, Input, Notice, Witness};
use snarkjet_witness::Executable;

use crate::args::Args;
use crate::command::{Command, Group};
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

fn run(args: &Args) -> Outcome {
    let (circuit, input) = (open_circuit(args, 0)?, Input::open(args.path(1))?);
    let [mut wtns] = files::outputs([args.path(2)], &[args.path(0), args.path(1)])?;
    calculate(&circuit, &input)?.write_to(&mut wtns)?;
    Ok(wtns.publish()?)
}

/// Whether positional `index` names a program. One that poses as a module is not taken for one.
pub fn is_program(args: &Args, index: usize) -> bool {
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
