//! Memory on the device, and host memory that the device can reach.

use std::ffi::c_void;

use cudarc::driver::sys;
use snarkjet_device::Result;
use snarkjet_layout::Packed;

use super::{Gpu, Handle};

/// A place in the device's address space, as a kernel takes it.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address(pub u64);

// SAFETY: it is a `u64`.
unsafe impl Packed for Address {}

impl Address {
    /// A kernel's `nullptr`.
    pub const NULL: Self = Self(0);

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

/// Page-locked host memory, which copies at the bus's speed and which kernels can address.
///
/// Work that was given its [`address`](Self::address) must finish before its bytes are borrowed.
pub struct Pinned {
    gpu: Gpu,
    host: Handle<c_void>,
    size: usize,
}

impl Pinned {
    /// Allocates `size` zero bytes.
    pub fn new(gpu: &Gpu, size: usize) -> Result<Self> {
        let doing = format!("pinning {} MiB of host memory", size.div_ceil(1 << 20));
        // SAFETY: the driver writes one pointer.
        let host =
            gpu.create(&doing, |host| unsafe { sys::cuMemHostAlloc(host, size.max(1), 0) })?;
        // SAFETY: the allocation has `size` bytes, and nothing else refers to it yet.
        unsafe { host.0.cast::<u8>().write_bytes(0, size) };
        Ok(Self { gpu: gpu.clone(), host, size })
    }

    /// Where the device finds it: every supported card shares the host's address space.
    pub fn address(&self) -> Address {
        Address(self.host.0 as u64)
    }

    /// The bytes.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: we own `size` initialised bytes.
        unsafe { std::slice::from_raw_parts(self.host.0.cast(), self.size) }
    }

    /// The bytes, to be written.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`, and `self` is borrowed uniquely.
        unsafe { std::slice::from_raw_parts_mut(self.host.0.cast(), self.size) }
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        // SAFETY: we own the allocation, and the driver first waits for work that uses it.
        self.gpu.release(|| unsafe { sys::cuMemFreeHost(self.host.0) });
    }
}
