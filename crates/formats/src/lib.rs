//! The files of circom and snarkjs: checked readers and streaming writers.
//!
//! Internal to snarkjet: nothing here is covered by its compatibility promise.

pub mod container;
mod error;
mod input;
pub mod json;
mod point;
mod prime;
pub mod r1cs;
pub mod sym;
mod text;
pub mod wtns;
pub mod zkey;

pub use error::{FormatError, Problem, Result};
pub use input::{InputFile, Kind};
pub use point::{PointFault, check_point, unpack_point};
pub use prime::{Prime, curve_by_name, curve_name};
