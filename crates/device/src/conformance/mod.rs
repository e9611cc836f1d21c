//! Named checks that compare any backend with the naive reference.
//!
//! `cargo test` and `snarkjet selftest` run the same checks on the same inputs. The checks are
//! futures, so that they also run in a browser.

#[cfg(feature = "curves")]
mod bulk;
#[cfg(feature = "curves")]
mod graphs;
#[cfg(feature = "curves")]
mod inputs;
mod periodic;
#[cfg(feature = "curves")]
mod points;
#[cfg(feature = "curves")]
mod trial;
mod vectors;

use std::hash::BuildHasher;
use std::pin::Pin;

use num_bigint::BigUint;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use rustc_hash::FxBuildHasher;

#[cfg(feature = "curves")]
pub use bulk::bulk;
#[cfg(feature = "curves")]
pub(crate) use inputs::Scalar;
pub use periodic::Periodic;
#[cfg(feature = "curves")]
pub use points::points;
pub use vectors::vectors;

use crate::DeviceError;

/// How large the inputs are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Small enough for an emulated device.
    Quick,
    /// Large enough to reach every path of a real one.
    Thorough,
}

/// Why a check failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Mismatch(String);

impl Mismatch {
    /// A failure that `text` describes.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }
}

impl From<DeviceError> for Mismatch {
    fn from(error: DeviceError) -> Self {
        Self(error.to_string())
    }
}

/// The outcome of a check.
pub type Verdict = Result<(), Mismatch>;

type Running<'a> = Pin<Box<dyn Future<Output = Verdict> + 'a>>;

/// One comparison of a backend with the reference.
pub struct Check<'a> {
    name: String,
    run: Running<'a>,
}

impl<'a> Check<'a> {
    /// A check that does no work until it is run.
    pub fn new(name: impl Into<String>, run: impl Future<Output = Verdict> + 'a) -> Self {
        Self { name: name.into(), run: Box::pin(run) }
    }

    /// What is compared.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Makes the inputs and compares the results. In a browser, it never blocks.
    pub async fn run(self) -> Verdict {
        self.run.await
    }
}

/// Runs all of `checks`, for a test.
///
/// # Panics
///
/// If there are none, or with the list of those that failed.
pub fn assert_all<'a>(checks: impl IntoIterator<Item = Check<'a>>) {
    let checks: Vec<_> = checks.into_iter().collect();
    assert!(!checks.is_empty(), "there is nothing to check");
    let failures: Vec<_> = checks
        .into_iter()
        .filter_map(|Check { name, run }| {
            Some(format!("{name}: {}", pollster::block_on(run).err()?))
        })
        .collect();
    assert!(failures.is_empty(), "{} checks failed:\n{}", failures.len(), failures.join("\n"));
}

/// The source of every random input. The same label gives the same values.
pub struct Seeded(ChaCha8Rng);

impl Seeded {
    /// The generator for `label`.
    pub fn new(label: &str) -> Self {
        Self(ChaCha8Rng::seed_from_u64(FxBuildHasher.hash_one(label)))
    }

    /// 64 random bits.
    pub fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number below `bound`, which is not 0.
    pub fn below(&mut self, bound: usize) -> usize {
        (self.next_u64() % bound as u64) as usize
    }

    /// Fills `bytes`.
    pub fn fill(&mut self, bytes: &mut [u8]) {
        self.0.fill_bytes(bytes);
    }

    /// A number below `modulus`, which has at most 256 bits.
    pub fn residue(&mut self, modulus: &BigUint) -> BigUint {
        let mut bytes = [0; 40];
        self.fill(&mut bytes);
        BigUint::from_bytes_le(&bytes) % modulus
    }
}
