//! The kinds of hardware.

use std::fmt;
use std::str::FromStr;

use crate::{Error, ErrorKind};

/// Where to compute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Whichever should finish first. A GPU that is absent or cannot be used is passed over.
    #[default]
    Auto,
    /// All cores of the CPU.
    Cpu,
    /// An NVIDIA card. If there is none, that is an error which says what to install.
    Cuda,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Cpu => "cpu",
            Self::Cuda => "cuda",
        })
    }
}

/// Reads `auto`, `cpu` or `cuda`, in any case.
impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let mut all = [Self::Auto, Self::Cpu, Self::Cuda].into_iter();
        all.find(|backend| backend.to_string().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::new(ErrorKind::Input, "the backends are auto, cpu and cuda"))
    }
}
