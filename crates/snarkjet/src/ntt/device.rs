//! Where a plan runs.

use std::fmt;
use std::sync::Arc;

use snarkjet_cpu::Cpu;
#[cfg(not(target_family = "wasm"))]
use snarkjet_cuda::{
    Cuda,
    driver::{Priority, Stream},
    ntt::CudaVectors,
};
use snarkjet_device::DeviceError;
use snarkjet_device::vectors::{Transform, Vectors, transforms_correctly};

use crate::{Backend, Result};

/// The CPU, one stream of a CUDA card, or a WebGPU adapter. Clones are the same device.
///
/// Work on a GPU's [`Buffer`](super::Buffer)s runs in the order of the calls, which return before
/// it is done. Downloading waits for it.
#[derive(Clone)]
pub struct Device(pub(super) Arc<Kind>);

pub(super) enum Kind {
    Cpu(Cpu),
    #[cfg(not(target_family = "wasm"))]
    Cuda(CudaVectors),
    #[cfg(all(feature = "webgpu", not(target_family = "wasm")))]
    WebGpu(snarkjet_webgpu::WebGpu),
}

impl Device {
    /// The threads of rayon's current pool, with the best vector instructions that they have.
    pub fn cpu() -> Self {
        Self(Arc::new(Kind::Cpu(Cpu::new(None).expect("it starts no threads"))))
    }

    /// A new stream on the NVIDIA card that the driver numbers `ordinal`, from 0.
    #[cfg(not(target_family = "wasm"))]
    pub fn cuda(ordinal: usize) -> Result<Self> {
        let cuda = Cuda::open(ordinal)?;
        let stream = Stream::new(cuda.gpu(), Priority::default())?;
        Ok(Self(Arc::new(Kind::Cuda(CudaVectors::new(&cuda, stream)))))
    }

    /// The adapter of Vulkan, Metal or DirectX 12 at `ordinal`, counted from the best at 0.
    #[cfg(all(feature = "webgpu", not(target_family = "wasm")))]
    pub fn webgpu(ordinal: usize) -> Result<Self> {
        Self::adapter(Backend::WebGpu, ordinal)
    }

    /// The same among the adapters of Apple's Metal.
    #[cfg(all(feature = "webgpu", not(target_family = "wasm")))]
    pub fn metal(ordinal: usize) -> Result<Self> {
        Self::adapter(Backend::Metal, ordinal)
    }

    #[cfg(all(feature = "webgpu", not(target_family = "wasm")))]
    fn adapter(backend: Backend, ordinal: usize) -> Result<Self> {
        let gpu = pollster::block_on(backend.adapter(Some(ordinal), false))?;
        Ok(Self(Arc::new(Kind::WebGpu(gpu))))
    }

    /// The kind of hardware.
    pub fn backend(&self) -> Backend {
        match *self.0 {
            Kind::Cpu(_) => Backend::Cpu,
            #[cfg(not(target_family = "wasm"))]
            Kind::Cuda(_) => Backend::Cuda,
            #[cfg(all(feature = "webgpu", not(target_family = "wasm")))]
            Kind::WebGpu(ref gpu) => Backend::of_adapter(gpu),
        }
    }

    /// Waits for all the work that it has been given.
    pub fn synchronize(&self) -> Result<()> {
        Ok(pollster::block_on(self.vectors().finish())?)
    }

    pub(super) fn vectors(&self) -> &dyn Vectors {
        match &*self.0 {
            Kind::Cpu(cpu) => cpu,
            #[cfg(not(target_family = "wasm"))]
            Kind::Cuda(card) => card,
            #[cfg(all(feature = "webgpu", not(target_family = "wasm")))]
            Kind::WebGpu(gpu) => gpu,
        }
    }

    /// Has a GPU solve a known problem that is like `transform`. Nothing checks its later results.
    pub(super) fn check(&self, transform: &Transform) -> Result<()> {
        let cpu = Self::cpu();
        let check = transforms_correctly(self.vectors(), cpu.vectors(), transform);
        match self.backend() == Backend::Cpu || pollster::block_on(check)? {
            true => Ok(()),
            false => Err(DeviceError::wrong_answer(self).into()),
        }
    }

    /// Whether one's buffers serve the other.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || [self, other].map(Self::backend) == [Backend::Cpu; 2]
    }
}

/// Names the hardware.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Kind::Cpu(cpu) => write!(f, "CPU, {} threads", cpu.threads()),
            #[cfg(not(target_family = "wasm"))]
            Kind::Cuda(card) => f.write_str(&card.cuda().gpu().card().name),
            #[cfg(all(feature = "webgpu", not(target_family = "wasm")))]
            Kind::WebGpu(gpu) => gpu.adapter().fmt(f),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({self})")
    }
}
