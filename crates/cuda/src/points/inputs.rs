//! Inputs in pinned memory, which go to the card with no copy on the host.

use std::ops::{Deref, DerefMut, Range};
use std::sync::{Arc, Mutex};

use snarkjet_device::{Result, lock};
use snarkjet_layout::{view, view_mut};

use crate::driver::{Address, Gpu, Pinned};

/// Where the inputs that are alive lie.
#[derive(Clone, Default)]
pub(super) struct PinnedInputs(Arc<Mutex<Vec<Range<u64>>>>);

pub(super) struct PinnedInput {
    memory: Pinned,
    all: PinnedInputs,
}

impl PinnedInputs {
    pub(super) fn allocate(&self, gpu: &Gpu, scalars: usize) -> Result<PinnedInput> {
        let memory = Pinned::new(gpu, scalars * size_of::<[u64; 4]>())?;
        lock(&self.0).push(extent(memory.bytes()));
        Ok(PinnedInput { memory, all: self.clone() })
    }

    /// Where the card finds `bytes`, if they are one of these.
    pub(super) fn address_of(&self, bytes: &[u8]) -> Option<Address> {
        lock(&self.0).contains(&extent(bytes)).then_some(Address(extent(bytes).start))
    }
}

fn extent(bytes: &[u8]) -> Range<u64> {
    let Range { start, end } = bytes.as_ptr_range();
    start as u64..end as u64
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
        lock(&self.all.0).retain(|other| *other != extent(self.memory.bytes()));
    }
}
