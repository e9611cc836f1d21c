//! The CUDA backend. It builds without a toolkit, and finds the driver at run time.
//!
//! Internal to snarkjet: nothing here is covered by its compatibility promise, except the headers
//! in `include/`.

mod backend;
pub mod driver;
pub mod modules;
pub mod ntt;
#[cfg(feature = "curves")]
mod points;
mod transfer;

pub use backend::{Cuda, WeakCuda};
