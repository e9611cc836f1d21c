//! Phase 2: from powers of tau to one circuit's Groth16 key.

mod audit;
mod bellman;
mod circuit_hash;
mod contribute;
mod setup;
mod verify;
mod wires;

pub use bellman::{contribute_bellman, export_bellman, import_bellman};
pub use contribute::{Hashes, contribute};
pub use setup::setup;
pub use verify::{Verified, verify, verify_against_circuit};
