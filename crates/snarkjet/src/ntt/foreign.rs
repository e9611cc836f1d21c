//! Sharing streams and memory with a caller's own CUDA code.
#![allow(unsafe_code)]

use std::ffi::c_void;

use snarkjet_cuda::driver::{Address, Stream};
use snarkjet_cuda::ntt::CudaVectors;

use super::device::Queue;
use super::{Buffer, Device, Element, Plan, refusal};
use crate::device::Hardware;
use crate::{Backend, Result};

impl Device {
    /// The caller's `cudaStream_t` or `CUstream`, on the card that the driver numbers `ordinal`.
    ///
    /// # Safety
    ///
    /// `stream` is null, or belongs to the card's primary context, which is the one that the CUDA
    /// runtime uses. It outlives this device and every plan and buffer made with it.
    pub unsafe fn cuda_with_stream(ordinal: usize, stream: *mut c_void) -> Result<Self> {
        let cuda = Hardware::cuda(ordinal)?;
        // SAFETY: the caller promises what `borrowed` needs.
        let stream = unsafe { Stream::borrowed(cuda.gpu(), stream) };
        Ok(Self::of_stream(CudaVectors::new(&cuda, stream)))
    }
}

impl<T: Element> Plan<T> {
    /// The `len` elements at the caller's device pointer, as a buffer that neither wipes nor frees
    /// them. Their values are not checked: one that is not below its prime gives a wrong result.
    ///
    /// The pointer must be aligned to its element, or to 16 bytes for a [`U256`](super::U256).
    ///
    /// # Safety
    ///
    /// The memory is valid on this plan's card for reading and writing `len` elements, and stays so
    /// until the device has finished all work on the buffer.
    pub unsafe fn adopt(&self, pointer: *mut T, len: usize) -> Result<Buffer<T>> {
        // SAFETY: the caller's promise.
        unsafe { self.adopt_for(self.card()?, pointer, len) }
    }

    /// As [`adopt`](Self::adopt), but work on the buffer goes to the caller's `stream`, and not to
    /// this plan's. The two buffers of one operation must have the same stream.
    ///
    /// # Safety
    ///
    /// The memory is as [`adopt`](Self::adopt) needs it, and the stream as
    /// [`Device::cuda_with_stream`] does.
    pub unsafe fn adopt_on_stream(
        &self,
        pointer: *mut T,
        len: usize,
        stream: *mut c_void,
    ) -> Result<Buffer<T>> {
        let cuda = self.card()?.cuda();
        // SAFETY: the caller promises what `borrowed` needs.
        let stream = unsafe { Stream::borrowed(cuda.gpu(), stream) };
        // SAFETY: the caller's promise.
        unsafe { self.adopt_for(&CudaVectors::new(cuda, stream), pointer, len) }
    }

    fn card(&self) -> Result<&CudaVectors> {
        match &*self.device().queue {
            Queue::Stream(card) => Ok(card),
            Queue::Other(_) => Err(refusal("only a plan on CUDA can adopt a device pointer")),
        }
    }

    /// # Safety
    ///
    /// The memory is as [`adopt`](Self::adopt) needs it.
    unsafe fn adopt_for(
        &self,
        card: &CudaVectors,
        pointer: *mut T,
        len: usize,
    ) -> Result<Buffer<T>> {
        let alignment = size_of::<T>().min(16);
        if pointer.is_null() || !pointer.addr().is_multiple_of(alignment) {
            return Err(refusal(format!(
                "the pointer is null or not aligned to {alignment} bytes"
            )));
        }
        self.check_len(len)?;
        let bytes = len.checked_mul(size_of::<T>());
        let bytes = bytes.ok_or_else(|| refusal(format!("no memory holds {len} elements")))?;
        // SAFETY: the caller has lent the memory to the device.
        let address = unsafe { Address::from_raw(pointer.expose_provenance() as u64) };
        Ok(self.wrap(card.adopt(address, bytes)))
    }
}

impl<T: Element> Buffer<T> {
    /// Where the elements are, for the caller's own kernels, if the device is a CUDA card.
    pub fn device_pointer(&mut self) -> Option<*mut T> {
        (self.0.device.backend() == Backend::Cuda).then(|| {
            std::ptr::with_exposed_provenance_mut(
                CudaVectors::address(&*self.0.memory).to_raw() as usize
            )
        })
    }
}
