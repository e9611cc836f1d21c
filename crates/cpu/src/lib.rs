//! The CPU backend.
//!
//! Kernels are written once over [`field::Lanes`], several field elements at a time, and compiled
//! for each set of [`Instructions`]. Everything that schedules them is plain code on bytes.
//!
//! Internal to snarkjet: nothing here is covered by its compatibility promise.

mod field;
mod instructions;
mod memory;
#[cfg(feature = "curves")]
mod points;
mod simd;
mod transform;
mod vectors;

use std::num::NonZeroUsize;
use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};
use snarkjet_device::{DeviceError, Result};

pub use instructions::Instructions;

/// The host's cores, as a device. Clones share their threads.
#[derive(Clone, Debug)]
pub struct Cpu {
    /// `None` stands for the caller's pool, or else rayon's global one.
    pool: Option<Arc<ThreadPool>>,
    instructions: Instructions,
}

impl Cpu {
    /// A device with `threads` threads of its own, or on rayon's global pool.
    pub fn new(threads: Option<NonZeroUsize>) -> Result<Self> {
        let start = |threads: NonZeroUsize| {
            let pool = ThreadPoolBuilder::new().num_threads(threads.get()).build();
            pool.map(Arc::new).map_err(|error| {
                DeviceError::Unavailable(format!("cannot start {threads} threads: {error}"))
            })
        };
        Ok(Self { pool: threads.map(start).transpose()?, instructions: Instructions::best() })
    }

    /// This device with other instructions than the best.
    pub fn with_instructions(self, instructions: Instructions) -> Self {
        Self { instructions, ..self }
    }

    /// The instructions in use.
    pub fn instructions(&self) -> Instructions {
        self.instructions
    }

    /// How many threads work for this device.
    pub fn threads(&self) -> usize {
        self.pool
            .as_deref()
            .map_or_else(rayon::current_num_threads, ThreadPool::current_num_threads)
    }

    /// Runs `work` so that its parallel parts use this device's threads.
    pub fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => rayon::scope(|_| work()),
        }
    }
}
