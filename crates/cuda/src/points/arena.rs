//! Many arrays in one allocation, which is quicker to make, to measure and to wipe.

use crate::driver::{Address, Buffer};

const ALIGNMENT: usize = 256;

/// The layout of an allocation that is yet to be made.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Arena {
    size: usize,
}

/// Where an array starts in its arena.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place(usize);

impl Arena {
    pub(super) fn reserve(&mut self, bytes: usize) -> Place {
        let place = Place(self.size);
        self.size += bytes.next_multiple_of(ALIGNMENT);
        place
    }

    pub(super) fn size(self) -> usize {
        self.size
    }
}

impl Place {
    /// The array's address, in a buffer of the arena's size.
    pub(super) fn within(self, buffer: &Buffer) -> Address {
        buffer.address().offset(self.0)
    }
}
