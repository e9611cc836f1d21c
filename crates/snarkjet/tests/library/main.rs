//! The library, as its users call it.

#[cfg(feature = "ntt")]
#[path = "../../../cuda/tests/cuda/emulated.rs"]
mod emulated;
#[cfg(feature = "prover")]
mod hostile;
#[cfg(feature = "prover")]
mod msm;
#[cfg(feature = "ntt")]
mod ntt;
#[cfg(feature = "prover")]
mod proving;
