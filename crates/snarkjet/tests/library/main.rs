//! The library, as its users call it.

#[cfg(feature = "prover")]
mod proving;
