//! Transforms and pointwise arithmetic, for the NTT library and for graphs alike.
//!
//! `include/snarkjet/detail/tile.cuh` explains the algorithm, and what going down and up mean.

mod forms;
mod launcher;
mod pointwise;
mod registers;
#[cfg(feature = "curves")]
mod resampler;
mod sources;
mod tables;
mod tiles;
mod vectors;

#[cfg(feature = "curves")]
pub(crate) use pointwise::{Pointwise, Step};
#[cfg(feature = "curves")]
pub use resampler::{Resampler, Tables};
pub(crate) use sources::modules;
#[cfg(feature = "curves")]
pub(crate) use vectors::CudaTransform;
pub use vectors::CudaVectors;
