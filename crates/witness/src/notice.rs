//! What a calculation has to say besides its result.

use snarkjet_formats::{InputFile, Kind};

use crate::error::{Fault, Result, WitnessError};
use crate::input::{Input, Symbols};

/// Something to show the user that is not an error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// A line that the circuit printed with `log()`.
    Log(String),
    /// Something odd about the input.
    Warning(String),
}

/// Runs `calculate` on the JSON in `input`, passes on its warnings and its log lines whether or not
/// it succeeds, and puts the name of the file at fault in its error.
pub fn reporting<T>(
    circuit: &InputFile,
    input: &InputFile,
    symbols: Option<&Symbols>,
    notify: &mut dyn FnMut(Notice),
    calculate: impl FnOnce(&mut Input<'_>, &mut Vec<String>) -> std::result::Result<T, Fault>,
) -> Result<T> {
    let text = input.text(Kind::Json)?;
    let mut given = Input { text: &text, symbols, warnings: Vec::new() };
    let mut lines = Vec::new();
    let result = calculate(&mut given, &mut lines);

    let file = input.name().to_owned();
    given.warnings.iter().for_each(|text| notify(Notice::Warning(format!("{file}: {text}"))));
    lines.into_iter().map(Notice::Log).for_each(notify);
    result.map_err(|fault| match fault {
        Fault::Module(cause) => circuit.malformed(cause).into(),
        Fault::Input(cause) => WitnessError::Input { file, cause },
        Fault::Rejected(cause) => WitnessError::Rejected { file, cause },
        Fault::Limit(cause) => WitnessError::Limit { file, cause },
    })
}
