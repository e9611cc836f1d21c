//! Made-up circuits, for benchmarks and known-answer checks.
//!
//! Internal to snarkjet: nothing here is covered by its compatibility promise.

mod checks;
mod circuits;
mod known_answer;

pub use checks::checks;
pub use circuits::{Synthetic, SyntheticShape};
pub use known_answer::proves_correctly;
