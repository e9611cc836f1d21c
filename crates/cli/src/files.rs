//! The files that a command reads and writes.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Mutex;

use snarkjet_device::lock;
use snarkjet_formats::{FormatError, InputFile};
use snarkjet_storage::Output;

use crate::failure::{Failure, Outcome};

/// The inputs that can still change under the command.
static MAPPED: Mutex<Vec<InputFile>> = Mutex::new(Vec::new());

/// Opens an input, which [`check_inputs`] then watches.
pub fn open(path: &Path) -> Result<InputFile, FormatError> {
    let file = InputFile::open(path)?;
    lock(&MAPPED).extend(Some(file.clone()).filter(|file| file.bytes().is_mapped()));
    Ok(file)
}

/// Refuses an input that has changed. It must pass before any result is printed or published.
pub fn check_inputs() -> Result<(), FormatError> {
    lock(&MAPPED).iter().try_for_each(InputFile::check_unchanged)
}

/// Runs `command`. If it fails or panics after an input has changed, that is the error.
pub fn guarding(command: impl FnOnce() -> Outcome) -> Outcome {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| check_inputs().map_or((), |()| report(panic))));
    let outcome = panic::catch_unwind(AssertUnwindSafe(command));
    if !matches!(outcome, Ok(Ok(()))) {
        check_inputs()?;
    }
    outcome.unwrap_or_else(|panic| panic::resume_unwind(panic))
}

/// Starts the outputs before any work, and refuses one that would replace an input.
pub fn outputs<const N: usize>(
    paths: [&Path; N],
    inputs: &[&Path],
) -> Result<[Output; N], Failure> {
    refuse_inputs(&paths, inputs)?;
    Ok(Output::create_all(paths)?)
}

/// The same for a file with a witness's values, which is for its owner alone.
pub fn private_output(path: &Path, inputs: &[&Path]) -> Result<Output, Failure> {
    refuse_inputs(&[path], inputs)?;
    Ok(Output::create_private(path)?)
}

/// Puts the outputs at their paths, unless an input has changed.
pub fn publish(outputs: impl IntoIterator<Item = Output>) -> Outcome {
    check_inputs()?;
    Ok(Output::publish_all(outputs)?)
}

fn refuse_inputs(outputs: &[&Path], inputs: &[&Path]) -> Outcome {
    let file = |path: &Path| path.canonicalize().ok().filter(|path| path.is_file());
    let inputs: Vec<_> = inputs.iter().filter_map(|path| file(path)).collect();
    match outputs.iter().find(|path| file(path).is_some_and(|file| inputs.contains(&file))) {
        Some(path) => Err(Failure::in_file(path, "it is named both as an input and as an output")),
        None => Ok(()),
    }
}
