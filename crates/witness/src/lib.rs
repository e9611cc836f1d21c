//! Witnesses from circom's circuit.wasm.
//!
//! Internal to snarkjet: nothing here is covered by its compatibility promise.

mod calculator;
mod error;
mod input;
mod log;
pub mod plain;
mod wide;
mod wires;

pub use calculator::{Calculator, Notice};
pub use error::{Result, WitnessError};
pub use input::Symbols;
