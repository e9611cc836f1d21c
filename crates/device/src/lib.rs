//! The seam between protocols and hardware: its traits, the planning that backends share, a naive
//! reference, and the conformance suite.
//!
//! Internal to snarkjet: nothing here is covered by its compatibility promise.

#[cfg(feature = "curves")]
pub mod bulk;
pub mod conformance;
mod error;
#[cfg(feature = "curves")]
pub mod points;
#[cfg(feature = "curves")]
pub mod random;
pub mod secret;
pub mod threads;
pub mod vectors;

use std::pin::Pin;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use error::{DeviceError, Result};

/// A result to wait for. A browser cannot block, so every wait at the seam is a future.
pub type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;

/// Locks a mutex whose data stays valid even if a holder panicked.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
