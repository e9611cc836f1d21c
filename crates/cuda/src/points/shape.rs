//! The sizes and places of everything that one sum needs on the card.

use snarkjet_algebra::GroupId;
use snarkjet_device::points::{Batch, Source, Windows};

use super::THREADS;
use super::arena::{Arena, Place};
use super::tiling::{ENTRY, Tiling};
use crate::driver::Card;

/// A slice costs one full addition to merge, so long ones are cheaper, and short ones finish sooner.
pub(super) const SHORTEST_SLICE: usize = 8;
const LONGEST_SLICE: usize = 64;
/// The threads of `accumulate` that keep a multiprocessor busy.
const BUSY_THREADS: usize = 3 * THREADS as usize;
/// An input of this many scalars takes long enough to upload that it is worth overlapping.
const SLOW_UPLOAD: usize = 1 << 19;
const EARLY_SHARE: usize = 4;

/// How much memory a sum may trade for speed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// The most multiples of a base to store.
    pub rows: u32,
    /// The most bases to sort at once. It bounds the buckets too.
    pub batch: usize,
}

/// One sum, cut to some [`Limits`].
pub(super) struct Shape {
    pub group: GroupId,
    pub windows: Windows,
    pub tiling: Tiling,
    multiprocessors: usize,
    longest_batch: usize,
    batches: usize,
}

/// A sum's arrays in the arena of a run. The pairs are double buffers: batch `i` uses buffer
/// `i % 2`, so it is sorted while the previous batch is added.
pub(super) struct Scratch {
    pub buckets: Place,
    pub heads: Place,
    pub head_buckets: Place,
    pub tiles: Place,
    pub tile_starts: Place,
    pub sorted: [Place; 2],
    /// One for each batch.
    pub entry_counts: Place,
}

impl Shape {
    /// The shape for `pairs`, and their batches.
    pub(super) fn cut(
        group: GroupId,
        pairs: &[Batch],
        limits: Limits,
        card: &Card,
    ) -> (Self, Vec<Batch>) {
        let mut pairs = pairs.to_vec();
        // A short first batch gives the card work while the rest of the input is on its way.
        if let [only] = &pairs[..]
            && only.scalars.source == Source::Input
            && only.scalars_end() >= SLOW_UPLOAD
        {
            let early = (only.len() / EARLY_SHARE).min(limits.batch / EARLY_SHARE);
            pairs = vec![only.part(0..early), only.part(early..only.len())];
        }
        let batches: Vec<_> = pairs.iter().flat_map(|pair| pair.split(limits.batch)).collect();
        let points = batches.iter().map(Batch::len).sum();
        let windows =
            Windows::choose(group.curve().scalar_bits(), points, limits.rows, 2 * limits.batch);
        let longest_batch = batches.iter().map(Batch::len).max().unwrap_or(0);
        let shape = Self {
            group,
            windows,
            tiling: Tiling::new(windows, longest_batch, card),
            multiprocessors: card.multiprocessors as usize,
            longest_batch,
            batches: batches.len(),
        };
        (shape, batches)
    }

    /// The size of a point with its two denominators.
    pub(super) fn bucket_bytes(&self) -> usize {
        2 * self.group.point_bytes()
    }

    /// How many slices the entries of `bases` are cut into: whole blocks, and beyond what fills the
    /// card once, as many blocks for each multiprocessor.
    pub(super) fn slices(&self, bases: usize) -> usize {
        let (entries, lanes) = (bases * self.windows.count as usize, self.group.degree());
        let in_block = THREADS as usize / lanes;
        let short = entries.div_ceil(SHORTEST_SLICE).next_multiple_of(in_block);
        let long =
            entries.div_ceil(LONGEST_SLICE).next_multiple_of(in_block * self.multiprocessors);
        short.min(long.max(BUSY_THREADS / lanes * self.multiprocessors))
    }

    pub(super) fn reserve(&self, arena: &mut Arena) -> Scratch {
        let entries = self.longest_batch * self.windows.count as usize;
        let slices = self.slices(self.longest_batch);
        Scratch {
            buckets: arena.reserve(self.windows.buckets() * self.bucket_bytes()),
            heads: arena.reserve(slices * self.bucket_bytes()),
            head_buckets: arena.reserve(slices * 4),
            tiles: arena.reserve(self.tiling.tiles_bytes(self.longest_batch)),
            tile_starts: arena.reserve(self.tiling.starts_bytes(self.longest_batch)),
            sorted: self.reserve_in_turns(arena, entries * ENTRY),
            entry_counts: arena.reserve(self.batches * 4),
        }
    }

    /// Where bases that do not stay on the card land, each followed by its positions.
    pub(super) fn reserve_landing(&self, arena: &mut Arena) -> [Place; 2] {
        self.reserve_in_turns(arena, self.longest_batch * (self.group.point_bytes() + 4))
    }

    /// The size of a batch's rows and positions on the card.
    pub(super) fn table_bytes(&self, batch: &Batch) -> usize {
        self.windows.rows() as usize * batch.bases.len()
            + batch.positions.as_ref().map_or(0, |positions| positions.len())
    }

    fn reserve_in_turns(&self, arena: &mut Arena, bytes: usize) -> [Place; 2] {
        let first = arena.reserve(bytes);
        [first, if self.batches > 1 { arena.reserve(bytes) } else { first }]
    }
}
