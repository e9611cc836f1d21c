//! The Groth16 protocol over the device seam, for keys as snarkjs lays them out.
//!
//! Internal to snarkjet: nothing here is covered by its compatibility promise.

mod agreement;
mod aside;
mod audit;
mod batch;
mod dev_setup;
mod error;
mod key;
mod multiple;
mod prove;
mod synthetic;
mod verify;

pub use agreement::proofs_agree;
pub use dev_setup::{DevSetup, dev_setup};
pub use error::Error;
pub use key::ProofPlan;
pub use prove::{Phase, Prover, Watch};
pub use synthetic::{Synthetic, SyntheticShape};
pub use verify::{Proof, Rejection, Verifier};
