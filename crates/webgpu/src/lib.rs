//! The WebGPU backend: one set of WGSL kernels on Vulkan, Metal, DirectX 12 and in browsers.
//!
//! Internal to snarkjet: nothing here is covered by its compatibility promise.

mod gpu;
mod known_answer;
#[cfg(feature = "curves")]
mod points;
pub mod shaders;
mod vectors;

pub use gpu::{Adapter, AdapterKind, Api, Options, WebGpu};
pub use snarkjet_layout::emit::Multiplier;
