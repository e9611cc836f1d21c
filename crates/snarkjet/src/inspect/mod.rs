//! Looking into circuits, witnesses, keys and powers of tau.
//!
//! ```no_run
//! use snarkjet::files::Source;
//! use snarkjet::inspect::{Inspector, Verdict};
//!
//! let (r1cs, wtns) = (Source::open("circuit.r1cs")?, Source::open("witness.wtns")?);
//! if let Verdict::Broken { constraint } = Inspector::new().check_witness(&r1cs, &wtns)? {
//!     println!("constraint {constraint} does not hold");
//! }
//! # Ok::<(), snarkjet::Error>(())
//! ```

mod broken;
mod constraints;
mod export;
mod names;
mod summaries;

use std::fmt;

pub use constraints::Verdict;
pub(crate) use export::Watched;
pub use summaries::{CircuitInfo, FileInfo, KeyInfo, PowersInfo, Section};

use crate::{Cancellation, Progress};

/// Who watches the inspections that take long. Its methods are those inspections.
#[derive(Clone)]
#[must_use]
pub struct Inspector<'a> {
    progress: &'a dyn Progress,
    cancellation: Cancellation,
}

impl<'a> Inspector<'a> {
    /// One that nobody watches.
    pub fn new() -> Self {
        Self { progress: &(), cancellation: Cancellation::new() }
    }

    /// Who hears how far an inspection has come.
    pub fn progress(self, progress: &'a dyn Progress) -> Self {
        Self { progress, ..self }
    }

    /// What stops an inspection, with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled).
    pub fn cancellation(self, cancellation: &Cancellation) -> Self {
        Self { cancellation: cancellation.clone(), ..self }
    }
}

impl Default for Inspector<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Inspector<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspector").finish_non_exhaustive()
    }
}
