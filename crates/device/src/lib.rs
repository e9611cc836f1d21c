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
#[cfg(feature = "curves")]
pub mod secret;
pub mod vectors;

use std::pin::Pin;

pub use error::{DeviceError, Result};

/// A result to wait for. A browser cannot block, so every wait at the seam is a future.
pub type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;
