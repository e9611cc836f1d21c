//! GPU code as files: snarkjet's CUDA kernels compiled ahead of time, and headers for your own.

use std::path::Path;

use rayon::prelude::*;
use snarkjet_cuda::modules::{self, Loader};
use snarkjet_layout::emit;
use snarkjet_storage::Cache;

use crate::{Curve, Error, ErrorKind, Result};

/// A language for GPU kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// CUDA C++.
    Cuda,
    /// The WebGPU Shading Language.
    Wgsl,
    /// The Metal Shading Language.
    Msl,
}

/// A curve's types, constants and field arithmetic.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Header {
    /// Such as `snarkjet_bn254.cuh`.
    pub file_name: String,
    /// The source.
    pub text: String,
}

/// The header for `curve` in `language`.
pub fn header(language: Language, curve: Curve) -> Header {
    let curve = curve.id();
    let (extension, text) = match language {
        Language::Cuda => ("cuh", modules::header(curve)),
        Language::Wgsl => ("wgsl", emit::header(emit::Language::Wgsl, curve)),
        Language::Msl => {
            ("h", format!("#pragma once\n{}", emit::header(emit::Language::Msl, curve)))
        }
    };
    Header { file_name: format!("snarkjet_{}.{extension}", emit::namespace(curve)), text }
}

/// What CUDA kernels are compiled for: an architecture such as `sm_90`, or `ptx` for every card.
#[derive(Clone, Copy, Debug)]
pub struct Target(modules::Target);

impl std::str::FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let target = match name {
            "ptx" => Ok(modules::Target::Ptx),
            _ => name.parse().map(modules::Target::Cubin),
        };
        target.map(Self).map_err(|cause| Error::new(ErrorKind::Input, cause))
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// Compiles every CUDA module into `folder`, which can then be the cache, and gives their count.
/// It needs NVRTC, and no GPU.
pub fn compile(Target(target): Target, folder: &Path) -> Result<usize> {
    snarkjet_device::threads::start_pool()?;
    let (folder, loader, sources) =
        (Cache::at(folder).durable(), Loader::of_user(), modules::all());
    sources.par_iter().with_max_len(1).try_for_each(|source| {
        tracing::debug!("compiling {} for {target}", source.name());
        loader.compile_into(&folder, source, target)
    })?;
    Ok(sources.len())
}
