//! The npm package's calls, written once for Node and for WebAssembly.
//!
//! A request and its notices are JSON, in the shapes of `bindings/js/src/messages.ts`.
//!
//! Internal to snarkjet: nothing here is covered by its compatibility promise.

mod ceremony;
mod file;
mod inspection;
mod job;
mod loaded;

use serde::Deserialize;
use snarkjet::Cancellation;

pub use file::File;
pub use job::{Failure, Notify, Outcome};
pub use loaded::{Choices, Loaded};

use crate::job::Job;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    step: Step,
    backend: String,
    allow_forgeable_key: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Step {
    Ceremony(ceremony::Step),
    Inspection(inspection::Step),
}

/// Runs `request` on `inputs`. Each output is written at its path in `paths`, or with none there,
/// comes back in the outcome.
pub fn run(
    request: &str,
    inputs: Vec<File>,
    paths: &[Option<String>],
    notify: Notify<'_>,
    cancellation: &Cancellation,
) -> Result<Outcome, Failure> {
    let Request { step, backend, allow_forgeable_key } = serde_json::from_str(request)
        .map_err(|_| Failure::new("Input", "an argument has the wrong type, or is out of range"))?;
    let job = Job::new(inputs, paths, notify, cancellation, allow_forgeable_key);
    match step {
        Step::Ceremony(step) => step.run(job, backend.parse()?),
        Step::Inspection(step) => step.run(job),
    }
}
