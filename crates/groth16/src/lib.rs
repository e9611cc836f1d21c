//! The Groth16 protocol over the device seam, for keys as snarkjs lays them out.
//!
//! Internal to snarkjet: nothing here is covered by its compatibility promise.

mod aside;
mod audit;
mod batch;
mod dev_setup;
mod error;
mod key;
mod known_answer;
mod multiple;
mod prove;
mod synthetic;
mod verify;

pub use dev_setup::{DevSetup, dev_setup};
pub use error::Error;
pub use key::ProofPlan;
pub use known_answer::{proofs_agree, proves_correctly};
pub use prove::{Phase, Proved, Prover, Watch};
pub use synthetic::{Synthetic, SyntheticShape};
pub use verify::{Proof, Rejection, Verifier};
