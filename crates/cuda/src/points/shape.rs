//! The sizes and places of everything that one MSM needs on the card.

use snarkjet_device::points::planner::{ENTRY_BYTES, MsmLayout};

use super::THREADS;
use super::arena::{Arena, Place};
use super::tiling::Tiling;
use crate::driver::Card;

/// The threads of `accumulate` that keep a multiprocessor busy.
const BUSY_THREADS: usize = 3 * THREADS as usize;

/// One MSM, with its arrays in the arena of a session.
///
/// The pairs are double buffers: batch `i` uses buffer `i % 2`, so it is sorted while the previous
/// batch is added.
pub(super) struct Shape {
    pub layout: MsmLayout,
    pub tiling: Tiling,
    multiprocessors: usize,
    pub buckets: Place,
    pub heads: Place,
    pub head_buckets: Place,
    pub tiles: Place,
    pub tile_starts: Place,
    pub sorted: [Place; 2],
    /// One for each batch.
    pub entry_counts: Place,
    /// Where bases that do not stay on the card land, each followed by its positions.
    pub landing: [Place; 2],
}

impl Shape {
    pub(super) fn reserve(
        layout: MsmLayout,
        card: &Card,
        may_stream: bool,
        arena: &mut Arena,
    ) -> Self {
        let (bases, multiprocessors) = (layout.longest_batch, card.multiprocessors as usize);
        let tiling = Tiling::new(layout.windows, bases, card);
        let slices = slices(&layout, multiprocessors, bases);
        let mut double_buffer = |bytes| {
            let first = arena.reserve(bytes);
            [first, if layout.shares.len() > 1 { arena.reserve(bytes) } else { first }]
        };
        let streamed = if may_stream { bases } else { 0 };
        Self {
            sorted: double_buffer(layout.entries(bases) * ENTRY_BYTES),
            landing: double_buffer(streamed * (layout.group.point_bytes() + 4)),
            buckets: arena.reserve(layout.windows.buckets() * layout.bucket_bytes()),
            heads: arena.reserve(slices * layout.bucket_bytes()),
            head_buckets: arena.reserve(slices * 4),
            tiles: arena.reserve(tiling.tiles_bytes(bases)),
            tile_starts: arena.reserve(tiling.starts_bytes(bases)),
            entry_counts: arena.reserve(layout.shares.len() * 4),
            layout,
            tiling,
            multiprocessors,
        }
    }

    /// How many slices the entries of `bases` are cut into.
    pub(super) fn slices(&self, bases: usize) -> usize {
        slices(&self.layout, self.multiprocessors, bases)
    }
}

fn slices(layout: &MsmLayout, multiprocessors: usize, bases: usize) -> usize {
    let [block, busy] = [THREADS as usize, BUSY_THREADS].map(|it| it / layout.group.degree());
    layout.slices(bases, block, block * multiprocessors, busy * multiprocessors)
}
