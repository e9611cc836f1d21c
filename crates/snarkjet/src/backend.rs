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
    /// The best adapter of Vulkan, Metal or DirectX 12, even one in software. It needs the feature
    /// `webgpu`.
    WebGpu,
    /// The same through Apple's Metal alone.
    Metal,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Cpu => "cpu",
            Self::Cuda => "cuda",
            Self::WebGpu => "webgpu",
            Self::Metal => "metal",
        })
    }
}

/// Reads `auto`, `cpu`, `cuda`, `webgpu` (also `wgpu`) or `metal`, in any case.
impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let name = if name.eq_ignore_ascii_case("wgpu") { "webgpu" } else { name };
        let mut all = [Self::Auto, Self::Cpu, Self::Cuda, Self::WebGpu, Self::Metal].into_iter();
        all.find(|backend| backend.to_string().eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::new(ErrorKind::Input, "the backends are auto, cpu, cuda, webgpu and metal")
        })
    }
}
