//! Number theoretic transforms: the library's, and the prover's coset extension.
//!
//! `include/snarkjet/detail/tile.cuh` explains the algorithm, and what going down and up mean.

mod extension;
mod launcher;
mod sources;
mod tables;
mod vectors;

pub use extension::{Extension, Tables};
pub(crate) use sources::modules;
pub use vectors::CudaVectors;
