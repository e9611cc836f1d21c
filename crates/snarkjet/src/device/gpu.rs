//! The GPUs of this machine.

use snarkjet_cuda::driver::{self, Architecture, Card};
use snarkjet_device::DeviceError;

use crate::{Backend, Device, Result};

/// A GPU of this machine.
#[derive(Clone, Debug)]
pub struct Gpu {
    backend: Backend,
    ordinal: usize,
    name: String,
}

impl Gpu {
    /// Every usable GPU of `backend`. A named backend that has none is an error.
    ///
    /// [`Backend::Auto`] gives the CUDA cards, or else the adapters that should beat the CPU, or
    /// else nothing.
    pub fn all(backend: Backend) -> Result<Vec<Self>> {
        Ok(match backend {
            Backend::Cpu => Vec::new(),
            Backend::Cuda => Self::cards()?,
            Backend::WebGpu | Backend::Metal => Self::adapters(backend)?,
            Backend::Auto => (Self::cards().inspect_err(|why| tracing::debug!("{why}")))
                .or_else(|_| Self::adapters(backend))
                .unwrap_or_default(),
        })
    }

    /// Its backend: never [`Backend::Auto`].
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// Its number within that backend.
    pub fn ordinal(&self) -> usize {
        self.ordinal
    }

    /// The [`Device`] that names it.
    pub fn device(&self) -> Device {
        Device::new(self.backend).ordinal(self.ordinal)
    }

    /// Its name, such as `NVIDIA H100 80GB HBM3`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many bytes of its memory no process holds. Only CUDA tells.
    pub fn free_memory(&self) -> Option<u64> {
        let ordinal = (self.backend == Backend::Cuda).then_some(self.ordinal)?;
        driver::Gpu::open(ordinal).and_then(|gpu| gpu.free_memory()).ok()
    }

    fn cards() -> Result<Vec<Self>, DeviceError> {
        let usable = Card::all()?.into_iter().filter(|c| c.architecture >= Architecture::OLDEST);
        let gpu = |Card { ordinal, name, .. }| Self { backend: Backend::Cuda, ordinal, name };
        Some(Vec::from_iter(usable.map(gpu))).filter(|all| !all.is_empty()).ok_or_else(|| {
            DeviceError::Unavailable(format!("no NVIDIA card is {} or later", Architecture::OLDEST))
        })
    }

    #[cfg(feature = "webgpu")]
    fn adapters(backend: Backend) -> Result<Vec<Self>, DeviceError> {
        let adapters = pollster::block_on(backend.best_adapters())?.into_iter();
        let backend = if backend == Backend::Metal { backend } else { Backend::WebGpu };
        Ok(adapters.enumerate().map(|(ordinal, name)| Self { backend, ordinal, name }).collect())
    }

    #[cfg(not(feature = "webgpu"))]
    fn adapters(_: Backend) -> Result<Vec<Self>, DeviceError> {
        Err(DeviceError::Unavailable(super::hardware::NO_WEBGPU.to_owned()))
    }
}
