//! Where a plan runs.

use std::fmt;
use std::sync::Arc;

#[cfg(not(target_family = "wasm"))]
use snarkjet_cuda::{
    driver::{Priority, Stream},
    ntt::CudaVectors,
};
use snarkjet_device::vectors::{Transform, Vectors, transforms_correctly};

use crate::device::{Hardware, Job};
use crate::{Backend, Result};

/// The CPU, one stream of a CUDA card, or a WebGPU adapter. Clones are the same device.
///
/// Work on a GPU's [`Buffer`](super::Buffer)s runs in the order of the calls, which return before
/// it is done. Downloading waits for it.
#[derive(Clone)]
pub struct Device {
    hardware: Hardware,
    pub(super) queue: Arc<Queue>,
}

/// What takes the work.
pub(super) enum Queue {
    #[cfg(not(target_family = "wasm"))]
    Stream(CudaVectors),
    Other(Box<dyn Vectors>),
}

impl Device {
    /// A new queue on `device`. [`Backend::Auto`] takes a CUDA card if there is one, and else the CPU.
    pub fn on(device: &crate::Device) -> Result<Self> {
        Self::of(device.hardware(Job { repays_adapter: false, ..Job::LARGE })?)
    }

    /// The threads of rayon's current pool, with the best vector instructions that they have.
    pub fn cpu() -> Self {
        Self::of(Hardware::cpu()).expect("the CPU is always there")
    }

    /// A new stream on the NVIDIA card that the driver numbers `ordinal`, from 0.
    #[cfg(not(target_family = "wasm"))]
    pub fn cuda(ordinal: usize) -> Result<Self> {
        Self::on(&crate::Device::new(Backend::Cuda).ordinal(ordinal))
    }

    /// The adapter of Vulkan, Metal or DirectX 12 at `ordinal`, counted from the best at 0.
    #[cfg(all(feature = "webgpu", not(target_family = "wasm")))]
    pub fn webgpu(ordinal: usize) -> Result<Self> {
        Self::on(&crate::Device::new(Backend::WebGpu).ordinal(ordinal))
    }

    /// The same among the adapters of Apple's Metal.
    #[cfg(all(feature = "webgpu", not(target_family = "wasm")))]
    pub fn metal(ordinal: usize) -> Result<Self> {
        Self::on(&crate::Device::new(Backend::Metal).ordinal(ordinal))
    }

    pub(crate) fn of(hardware: Hardware) -> Result<Self> {
        let queue = match &hardware {
            Hardware::Cpu(cpu) => Queue::Other(Box::new(cpu.clone())),
            #[cfg(not(target_family = "wasm"))]
            Hardware::Cuda(cuda) => {
                Queue::Stream(CudaVectors::new(cuda, Stream::new(cuda.gpu(), Priority::default())?))
            }
            #[cfg(feature = "webgpu")]
            Hardware::WebGpu(_) if cfg!(target_family = "wasm") => {
                return Err(super::refusal("in a browser, transforms run only on the CPU"));
            }
            #[cfg(feature = "webgpu")]
            Hardware::WebGpu(gpu) => Queue::Other(Box::new(gpu.clone())),
        };
        Ok(Self { hardware, queue: Arc::new(queue) })
    }

    #[cfg(not(target_family = "wasm"))]
    pub(super) fn of_stream(stream: CudaVectors) -> Self {
        Self {
            hardware: Hardware::Cuda(stream.cuda().clone()),
            queue: Arc::new(Queue::Stream(stream)),
        }
    }

    /// The kind of hardware.
    pub fn backend(&self) -> Backend {
        self.hardware.backend()
    }

    /// Waits for all the work that it has been given.
    pub fn synchronize(&self) -> Result<()> {
        Ok(pollster::block_on(self.vectors().finish())?)
    }

    pub(crate) fn vectors(&self) -> &dyn Vectors {
        match &*self.queue {
            #[cfg(not(target_family = "wasm"))]
            Queue::Stream(stream) => stream,
            Queue::Other(vectors) => &**vectors,
        }
    }

    /// Has a GPU solve a known problem that is like `transform`. Nothing checks its later results.
    pub(super) fn check(&self, transform: &Transform) -> Result<()> {
        let cpu = Self::cpu();
        let is_right = transforms_correctly(self.vectors(), cpu.vectors(), transform);
        Ok(pollster::block_on(self.hardware.check(is_right))?)
    }

    /// Whether one's buffers serve the other.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.queue, &other.queue)
            || [self, other].map(Self::backend) == [Backend::Cpu; 2]
    }
}

/// Names the hardware.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.hardware.fmt(f)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({self})")
    }
}
