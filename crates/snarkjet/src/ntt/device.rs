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
use snarkjet_device::vectors::Vectors;

use crate::{Backend, Result};

/// The CPU, or one stream of a CUDA card. Clones are the same device.
///
/// Work on a card's [`Buffer`](super::Buffer)s runs in the order of the calls, which return before
/// it is done. Downloading waits for it.
#[derive(Clone)]
pub struct Device(pub(super) Arc<Kind>);

pub(super) enum Kind {
    Cpu(Cpu),
    #[cfg(not(target_family = "wasm"))]
    Cuda(CudaVectors),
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

    /// The kind of hardware.
    pub fn backend(&self) -> Backend {
        match *self.0 {
            Kind::Cpu(_) => Backend::Cpu,
            #[cfg(not(target_family = "wasm"))]
            Kind::Cuda(_) => Backend::Cuda,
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
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({self})")
    }
}
