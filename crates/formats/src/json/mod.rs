//! snarkjs's JSON files: written to the byte, and read in every spelling that it accepts.

mod decimal;
pub mod export;
mod groth16;
mod point;
mod reader;
mod syntax;
mod writer;

pub use groth16::{Proof, PublicSignals, VerificationKey, verification_key_curve};
pub use point::Point;
pub use reader::integers;
pub use syntax::{elements, root};
pub use writer::Writer;
