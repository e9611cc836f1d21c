//! A harness for each of snarkjet's parsers, shared by cargo-fuzz and the seeded mutation tests.
//!
//! A harness takes any bytes as far as they go. It fails on a panic, on a hang, and on memory out of
//! proportion to the input.

mod companions;
mod heap;
#[cfg(feature = "seeds")]
mod seeds;
mod splice;
mod targets;
#[cfg(test)]
mod tests;
mod watchdog;

pub use companions::Companions;
#[cfg(feature = "seeds")]
pub use seeds::write_seeds;
pub use targets::{TARGETS, Target};
