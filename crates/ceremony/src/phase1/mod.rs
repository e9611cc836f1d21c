//! Phase 1: the powers of tau, which serve every circuit up to a size.

mod audit;
mod contribute;
mod exchange;
mod hashes;
mod lagrange;
mod prepare;
mod secrets;
mod verify;

pub use contribute::{contribute, new};
pub use exchange::{Import, Responded, export_challenge, import_response, respond};
pub use hashes::{Hashes, response_hashes};
pub use prepare::{convert, prepare, truncate};
pub use verify::{Verified, verify};
