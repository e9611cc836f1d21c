//! The files that a command reads.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use snarkjet::files::Source;

use crate::failure::Outcome;

/// The inputs of the command that is running.
static OPEN: Mutex<Vec<Source>> = Mutex::new(Vec::new());

pub fn open(path: &Path) -> snarkjet::Result<Source> {
    Source::open(path).inspect(|source| with_open(|all| all.push(source.clone())))
}

/// Runs `command`. The library turns a panic at a file that has changed into an error that names the
/// file, so such a panic is not printed.
pub fn quieting_panics(command: impl FnOnce() -> Outcome) -> Outcome {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !with_open(|all| all.iter().any(Source::has_changed)) {
            report(panic);
        }
    }));
    let outcome = panic::catch_unwind(AssertUnwindSafe(command));
    // A witness is wiped with its last handle.
    with_open(Vec::clear);
    outcome.unwrap_or_else(|panic| panic::resume_unwind(panic))
}

fn with_open<T>(work: impl FnOnce(&mut Vec<Source>) -> T) -> T {
    work(&mut OPEN.lock().unwrap_or_else(PoisonError::into_inner))
}
