//! The CUDA driver, loaded at run time, behind owned handles.
//!
//! An [`Address`] comes from a [`Buffer`] or a [`Mailbox`], so what the device writes is never
//! memory that Rust has borrowed. One that strays beyond its allocation faults the device.
#![allow(unsafe_code)]

mod gpu;
mod kernel;
mod memory;
mod pinned;
mod stream;

use cudarc::driver::DriverError;
use cudarc::driver::sys::CUresult;
use snarkjet_device::{DeviceError, Result};

pub use gpu::{Architecture, Card, Gpu};
pub use kernel::{Argument, Grid, Kernel, Module};
pub use memory::{Address, Buffer};
pub use pinned::{Mailbox, Pinned, PinnedSource};
pub use stream::{Event, Priority, Stream};

/// Turns the driver's status into an error that says what we were `doing`.
fn check(doing: &str, status: CUresult) -> Result<()> {
    match status {
        CUresult::CUDA_SUCCESS => Ok(()),
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => Err(DeviceError::OutOfMemory(doing.to_owned())),
        _ => {
            let error = DriverError(status);
            let cause =
                error.error_string().map_or("unknown error".into(), |s| s.to_string_lossy());
            Err(DeviceError::Fault(format!("{doing}: {cause} (CUDA error {})", status as u32)))
        }
    }
}

/// A handle of the driver's. Its functions may be called from any thread.
struct Handle<T>(*mut T);

// SAFETY: the driver API is thread-safe, and a handle is only ever passed back to it.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<T> {}
