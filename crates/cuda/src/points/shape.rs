//! The sizes and places of everything that one sum needs on the card.

use snarkjet_algebra::GroupId;
use snarkjet_device::points::{Batch, Windows};

use super::THREADS;
use super::arena::{Arena, Place};

/// The size of an `Entry`.
const ENTRY: usize = 8;
/// A slice costs one full addition to merge, so long ones are cheaper, and short ones finish sooner.
pub(super) const SHORTEST_SLICE: usize = 8;
const LONGEST_SLICE: usize = 64;
/// The threads of `accumulate` that keep a multiprocessor busy.
const BUSY_THREADS: usize = 3 * THREADS as usize;
pub(super) const SORT_THREADS: u32 = 512;
const SORT_BLOCKS_PER_MULTIPROCESSOR: usize = 2;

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
    /// The sort's first level splits by this many of a bucket's bits.
    pub part_bits: u32,
    multiprocessors: usize,
    longest_batch: usize,
    batches: usize,
}

/// A sum's arrays in the arena of a run. Batches take turns with those that come in twos, so that
/// one is sorted while the last is added.
pub(super) struct Scratch {
    pub buckets: Place,
    pub heads: Place,
    pub head_buckets: Place,
    pub part_sizes: Place,
    pub part_starts: Place,
    pub block_offsets: Place,
    pub parted: Place,
    pub sorted: [Place; 2],
    pub entry_count: [Place; 2],
}

impl Shape {
    /// The shape for `pairs`, and their batches.
    pub(super) fn cut(
        group: GroupId,
        pairs: &[Batch],
        limits: Limits,
        multiprocessors: u32,
    ) -> (Self, Vec<Batch>) {
        let batches: Vec<_> = pairs.iter().flat_map(|pair| pair.split(limits.batch)).collect();
        let points = batches.iter().map(Batch::len).sum();
        let windows =
            Windows::choose(group.curve().scalar_bits(), points, limits.rows, 2 * limits.batch);
        let bucket_bits = windows.buckets().next_power_of_two().ilog2();
        let shape = Self {
            group,
            windows,
            part_bits: bucket_bits.div_ceil(2).max(8).min(bucket_bits),
            multiprocessors: multiprocessors as usize,
            longest_batch: batches.iter().map(Batch::len).max().unwrap_or(0),
            batches: batches.len(),
        };
        (shape, batches)
    }

    /// The size of a point with its two denominators.
    pub(super) fn bucket_bytes(&self) -> usize {
        2 * self.group.point_bytes()
    }

    /// How many parts the sort's first level makes, that of bucket 0 included.
    pub(super) fn parts(&self) -> usize {
        1 + (1 << self.part_bits)
    }

    pub(super) fn sort_blocks(&self, bases: usize) -> usize {
        let most = SORT_BLOCKS_PER_MULTIPROCESSOR * self.multiprocessors;
        bases.div_ceil(SORT_THREADS as usize).min(most)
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
        let entries = self.longest_batch * self.windows.count as usize * ENTRY;
        let slices = self.slices(self.longest_batch);
        Scratch {
            buckets: arena.reserve(self.windows.buckets() * self.bucket_bytes()),
            heads: arena.reserve(slices * self.bucket_bytes()),
            head_buckets: arena.reserve(slices * 4),
            part_sizes: arena.reserve(self.parts() * 4),
            part_starts: arena.reserve((self.parts() + 1) * 4),
            block_offsets: arena.reserve(self.sort_blocks(self.longest_batch) * self.parts() * 4),
            parted: arena.reserve(entries),
            sorted: self.reserve_in_turns(arena, entries),
            entry_count: self.reserve_in_turns(arena, 4),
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
