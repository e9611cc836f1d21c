//! Inputs in pinned memory, which go to the card with no copy on the host.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use snarkjet_device::{Result, lock};
use snarkjet_layout::{view, view_mut};

use crate::driver::{Gpu, Pinned, PinnedSource};

/// The inputs that are alive.
#[derive(Clone, Default)]
pub(super) struct PinnedInputs(Arc<Mutex<Vec<PinnedSource>>>);

pub(super) struct PinnedInput {
    memory: Pinned,
    all: PinnedInputs,
}

impl PinnedInputs {
    pub(super) fn allocate(&self, gpu: &Gpu, scalars: usize) -> Result<PinnedInput> {
        let memory = Pinned::new(gpu, scalars * size_of::<[u64; 4]>())?;
        lock(&self.0).push(memory.source());
        Ok(PinnedInput { memory, all: self.clone() })
    }

    /// What the card can copy `bytes` from, if they are one of these.
    pub(super) fn source_of(&self, bytes: &[u8]) -> Option<PinnedSource> {
        lock(&self.0).iter().find(|source| source.is(bytes)).cloned()
    }
}

impl Deref for PinnedInput {
    type Target = [[u64; 4]];

    fn deref(&self) -> &Self::Target {
        view(self.memory.bytes()).expect("pinned memory is aligned")
    }
}

impl DerefMut for PinnedInput {
    fn deref_mut(&mut self) -> &mut Self::Target {
        view_mut(self.memory.bytes_mut()).expect("pinned memory is aligned")
    }
}

impl Drop for PinnedInput {
    fn drop(&mut self) {
        lock(&self.all.0).retain(|other| !other.is(self.memory.bytes()));
    }
}
