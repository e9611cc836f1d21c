//! Sizes the two levels of `kernels/sort.cu`.

use snarkjet_device::points::Windows;

use crate::driver::Card;

/// What an entry takes in the shared memory of `sort_parts`.
pub(super) const STAGED_ENTRY: usize = 6;
/// The most counters of either level.
const MOST_COUNTERS: usize = 1 << 12;
/// A block that takes no more shared memory leaves room for another on the largest multiprocessors.
const MODEST_SHARED: usize = 112 << 10;
/// A batch with more entries takes all there is, or each tile's share of a part would be too short.
const MODEST_ENTRIES: usize = 1 << 25;
/// What the kernels take for themselves.
const STATIC_SHARED: usize = 256;

pub(super) fn shared_memory(card: &Card) -> usize {
    card.shared_memory as usize - STATIC_SHARED
}

/// How an MSM's digits are divided among the sort's blocks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tiling {
    pub windows: usize,
    /// How many scalars a tile has, a power of two.
    pub tile: usize,
    /// How many parts there are, a power of two.
    pub parts: usize,
    pub buckets_in_part: usize,
    /// How many of a part's entries fit in shared memory.
    pub room: usize,
}

impl Tiling {
    /// Tiles and parts as large as fit in shared memory, so that each tile's share of a part is
    /// worth reading, but enough of both to fill the card.
    pub(super) fn new(windows: Windows, bases: usize, card: &Card) -> Self {
        let blocks = card.multiprocessors as usize;
        let (buckets, windows) = (windows.buckets(), windows.count as usize);
        // Parts are never quite even.
        let entries = bases * windows + bases * windows / 8;
        let shared = shared_memory(card).min(if entries > MODEST_ENTRIES {
            usize::MAX
        } else {
            MODEST_SHARED
        });
        let fitting = entries.div_ceil((shared - 4 * MOST_COUNTERS) / STAGED_ENTRY);
        let parts = (fitting.max(blocks).min(buckets).max(buckets.div_ceil(MOST_COUNTERS - 1)))
            .next_power_of_two()
            .min(MOST_COUNTERS);
        let buckets_in_part = buckets.div_ceil(parts);
        let room = (shared - 4 * (buckets_in_part + 1)) / STAGED_ENTRY;
        // A place in a tile has 16 bits.
        let tile =
            ((shared / 4 - parts - 2).min(u16::MAX.into()) / windows).min((bases / blocks).max(32));
        let room = room.min(entries / parts + 64);
        Self { windows, tile: 1 << tile.ilog2(), parts, buckets_in_part, room }
    }

    pub(super) fn tiles_bytes(&self, bases: usize) -> usize {
        bases.next_multiple_of(self.tile) * self.windows * 4
    }

    pub(super) fn starts_bytes(&self, bases: usize) -> usize {
        bases.div_ceil(self.tile) * (self.parts + 1) * 2
    }
}
