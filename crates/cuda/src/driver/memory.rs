//! Memory on the device.

use cudarc::driver::sys;
use snarkjet_device::Result;
use snarkjet_layout::Packed;

use super::Gpu;

/// A place that the device may write to, as a kernel takes it. Rust holds no reference to it.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address(pub(super) u64);

// SAFETY: it is a `u64`.
unsafe impl Packed for Address {}

impl Address {
    /// A kernel's `nullptr`.
    pub const NULL: Self = Self(0);

    /// A caller's device pointer.
    ///
    /// # Safety
    ///
    /// It does not point to host memory that is borrowed while the device works on it.
    pub unsafe fn from_raw(pointer: u64) -> Self {
        Self(pointer)
    }

    /// The device pointer.
    pub fn to_raw(self) -> u64 {
        self.0
    }

    /// The address `bytes` further on.
    pub fn offset(self, bytes: usize) -> Self {
        Self(self.0 + bytes as u64)
    }
}

/// Device memory. Dropping it waits for the device to finish its work.
pub struct Buffer {
    gpu: Gpu,
    address: Address,
    size: usize,
}

impl Buffer {
    /// Allocates `size` bytes of unknown content.
    pub fn new(gpu: &Gpu, size: usize) -> Result<Self> {
        let mut address = 0;
        let doing = format!("allocating {} MiB", size.div_ceil(1 << 20));
        // SAFETY: the driver writes one address.
        gpu.call(&doing, || unsafe { sys::cuMemAlloc_v2(&mut address, size.max(1)) })?;
        Ok(Self { gpu: gpu.clone(), address: Address(address), size })
    }

    /// Where it starts.
    pub fn address(&self) -> Address {
        self.address
    }

    /// How many bytes it has.
    pub fn size(&self) -> usize {
        self.size
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: we own the allocation.
        self.gpu.release(|| unsafe { sys::cuMemFree_v2(self.address.0) });
    }
}
