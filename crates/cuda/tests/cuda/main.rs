//! The CUDA backend without a GPU: every module compiles, and the kernels run on an emulator.

mod compiling;
mod emulated;
mod header;
#[cfg(feature = "curves")]
mod fields;
#[cfg(feature = "curves")]
mod points;
mod transfers;
mod transforms;
