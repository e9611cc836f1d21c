//! Finds a module's machine code: embedded, then cached, else compiled and cached.

use std::env;
use std::path::PathBuf;
use std::sync::OnceLock;

use snarkjet_device::{DeviceError, Result};
use snarkjet_storage::{Bytes, Cache};

use super::nvrtc::Nvrtc;
use super::{Source, Target};
use crate::driver::{Architecture, Gpu, Module};

/// Cache entries that were embedded at build time, by file name.
const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/compiled.rs"));

/// Where machine code is kept, and what compiles it.
pub struct Loader {
    cache: Option<Cache>,
    nvrtc_path: Option<PathBuf>,
    nvrtc: OnceLock<Result<Nvrtc>>,
}

impl Loader {
    /// Uses `cache`, and the NVRTC at `nvrtc_path` or else the one in the usual places.
    pub fn new(cache: Option<Cache>, nvrtc_path: Option<PathBuf>) -> Self {
        Self { cache, nvrtc_path, nvrtc: OnceLock::new() }
    }

    /// Uses the user's cache, and the NVRTC that `SNARKJET_NVRTC` names if it is set.
    pub fn of_user() -> Self {
        let named = env::var_os("SNARKJET_NVRTC").filter(|path| !path.is_empty());
        Self::new(Cache::of_user(), named.map(PathBuf::from))
    }

    /// Compiles `source` into `folder`, unless it is there. It needs no GPU.
    pub fn compile_into(&self, folder: &Cache, source: &Source, target: Target) -> Result<()> {
        let key = source.key(target);
        if folder.get(&key).is_some() {
            return Ok(());
        }
        let image = self.nvrtc(u32::MAX)?.compile(source, target)?;
        folder.put(&key, &image).map_err(|error| {
            DeviceError::Unavailable(format!(
                "cannot write to {}: {error}",
                folder.folder().display()
            ))
        })
    }

    /// Whether `source` can be loaded on an `architecture` without running NVRTC.
    pub fn has(&self, source: &Source, architecture: Architecture) -> bool {
        targets(architecture).any(|target| self.stored(source, target).next().is_some())
    }

    pub(crate) fn load(&self, gpu: &Gpu, source: &Source) -> Result<Module> {
        let card = gpu.card();
        let mut refusal = None;
        for image in targets(card.architecture).flat_map(|target| self.stored(source, target)) {
            match Module::load(gpu, &image) {
                // An older driver refuses a newer compiler's code.
                Err(DeviceError::Fault(cause)) => {
                    tracing::debug!(source = source.name(), cause);
                    refusal = Some(cause);
                }
                loaded => return loaded,
            }
        }

        tracing::info!("compiling the CUDA kernels {}, once", source.name());
        let nvrtc = self.nvrtc(card.driver_version).map_err(|absence| match refusal {
            Some(cause) => DeviceError::Unavailable(format!(
                "the driver refuses the compiled kernels, and may be too old for them ({cause}); \
                 without a newer one, {absence}"
            )),
            None => absence,
        })?;
        let compile = |target| nvrtc.compile(source, target).map(|image| (target, image));
        let (target, image) = match compile(Target::Cubin(card.architecture)) {
            Err(DeviceError::Unavailable(_)) => compile(Target::Ptx),
            compiled => compiled,
        }?;
        if let Some(Err(error)) = self.cache.as_ref().map(|c| c.put(&source.key(target), &image)) {
            tracing::warn!("compiled kernels cannot be cached: {error}");
        }
        Module::load(gpu, &image)
    }

    fn stored(&self, source: &Source, target: Target) -> impl Iterator<Item = Bytes> {
        let key = source.key(target);
        let embedded = EMBEDDED.iter().find(|(name, _)| *name == key.file_name());
        let embedded = embedded.and_then(|(_, entry)| key.check(entry)).map(|i| i.to_vec().into());
        embedded.into_iter().chain(self.cache.iter().filter_map(move |cache| cache.get(&key)))
    }

    fn nvrtc(&self, driver_version: u32) -> Result<&Nvrtc> {
        let found =
            self.nvrtc.get_or_init(|| Nvrtc::find(self.nvrtc_path.as_deref(), driver_version));
        found.as_ref().map_err(Clone::clone)
    }
}

/// What a card can run, best first: a cubin also serves later cards of its generation.
fn targets(Architecture(own): Architecture) -> impl Iterator<Item = Target> {
    let cubins = (own - own % 10..=own).rev().map(|number| Target::Cubin(Architecture(number)));
    cubins.chain([Target::Ptx])
}
