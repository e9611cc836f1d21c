//! Running a step of a ceremony with the options of the command line.

use std::path::Path;

use snarkjet::ErrorKind;
use snarkjet::ceremony::Ceremony;

use crate::args::Args;
use crate::failure::Failure;
use crate::hardware::{self, Size};
use crate::opt::Opt;
use crate::options::ALLOW_FORGEABLE_KEY;
use crate::progress::Bar;

pub const MEMORY: Opt =
    Opt::value("memory", "SIZE", "About the most host memory to use (default: 4G)");
pub const MAX_BEACON_EXPONENT: Opt = Opt::value(
    "max-beacon-exponent",
    "E",
    "Check beacons of up to 2^E hashes (default: 32, a few minutes)",
);

/// The options of a step that computes, and then its own.
macro_rules! step_options {
    ($($own:expr),*) => {
        &[
            $($own,)*
            $crate::options::BACKEND,
            $crate::options::DEVICE,
            $crate::options::FALLBACK,
            $crate::commands::ceremony::step::MEMORY,
        ]
    };
}

pub(super) use step_options;

/// Runs `step` with the options of `args`, and with a bar that is gone when it returns.
pub fn run<T>(
    args: &Args,
    step: impl FnOnce(&Ceremony<'_>) -> snarkjet::Result<T>,
) -> Result<T, Failure> {
    let bar = Bar::start();
    let mut ceremony = (Ceremony::new().on(&hardware::device(args)?).progress(&bar))
        .allow_forgeable_key(args.flag(&ALLOW_FORGEABLE_KEY));
    if let Some(Size(bytes)) = args.value(&MEMORY)? {
        ceremony = ceremony.memory(bytes);
    }
    if let Some(exponent) = args.value(&MAX_BEACON_EXPONENT)? {
        ceremony = ceremony.max_beacon_exponent(exponent);
    }
    step(&ceremony).map_err(|error| match error.kind() {
        ErrorKind::Limit => {
            Failure::error(format!("{error}; --max-beacon-exponent allows up to 63"))
        }
        _ => error.into(),
    })
}

/// The curve that a positional names.
pub fn curve(name: &Path) -> snarkjet::Result<snarkjet::Curve> {
    name.to_string_lossy().parse()
}
