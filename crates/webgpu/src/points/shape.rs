//! The sizes of everything that one sum needs on the device.

use snarkjet_algebra::GroupId;
use snarkjet_device::points::{Batch, Windows};

use super::wide_point_bytes;
use crate::shaders::{Kernel, MOST_PART_BITS};

/// The size of an `Entry`.
const ENTRY: usize = 8;
/// A slice costs one full addition to merge, so long ones are cheaper, and short ones finish sooner.
pub(super) const SHORTEST_SLICE: usize = 8;
const LONGEST_SLICE: usize = 64;
/// WebGPU does not say how large a GPU is. This many threads keep the largest busy.
const BUSY_THREADS: usize = 1 << 16;
/// Fewer workgroups of the sort make longer runs of writes, and more fill a large GPU.
const BASES_IN_SORT_GROUP: usize = 1024;
const MOST_SORT_GROUPS: usize = 512;

/// How much memory a sum may trade for speed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// The most multiples of a base to store.
    pub rows: u32,
    /// The most bases to sort at once. It bounds the buckets too.
    pub batch: usize,
    /// No array may be larger.
    pub page_bytes: usize,
}

/// One sum, cut to some [`Limits`].
#[derive(Debug)]
pub(super) struct Shape {
    pub group: GroupId,
    pub windows: Windows,
    /// The sort's first level splits by this many of a bucket's bits.
    pub part_bits: u32,
    longest_batch: usize,
    page_bytes: usize,
}

/// The arrays that a sum works in, or their sizes. Sums run in turn, and share them.
pub(super) struct Scratch<T> {
    pub buckets: T,
    pub heads: T,
    pub head_buckets: T,
    pub part_sizes: T,
    pub part_starts: T,
    pub offsets: T,
    pub parted: T,
    pub sorted: T,
    pub partial_sums: T,
}

impl<T> Scratch<T> {
    pub(super) fn all(&self) -> [&T; 9] {
        [
            &self.buckets,
            &self.heads,
            &self.head_buckets,
            &self.part_sizes,
            &self.part_starts,
            &self.offsets,
            &self.parted,
            &self.sorted,
            &self.partial_sums,
        ]
    }

    /// Makes each array from the greatest size that any of `shapes` needs for it.
    pub(super) fn for_all<'a, E>(
        shapes: impl IntoIterator<Item = &'a Shape>,
        mut make: impl FnMut(usize) -> Result<T, E>,
    ) -> Result<Self, E> {
        let needs: Vec<_> = shapes.into_iter().map(Shape::scratch).collect();
        let mut of =
            |size: fn(&Scratch<usize>) -> usize| make(needs.iter().map(size).max().unwrap_or(0));
        Ok(Self {
            buckets: of(|need| need.buckets)?,
            heads: of(|need| need.heads)?,
            head_buckets: of(|need| need.head_buckets)?,
            part_sizes: of(|need| need.part_sizes)?,
            part_starts: of(|need| need.part_starts)?,
            offsets: of(|need| need.offsets)?,
            parted: of(|need| need.parted)?,
            sorted: of(|need| need.sorted)?,
            partial_sums: of(|need| need.partial_sums)?,
        })
    }
}

impl Shape {
    /// The shape for `pairs`, and their batches.
    pub(super) fn cut(group: GroupId, pairs: &[Batch], limits: Limits) -> (Self, Vec<Batch>) {
        let Limits { rows, batch, page_bytes } = limits;
        let points = pairs.iter().map(Batch::len).sum();
        let most_buckets =
            (2 * batch).min(page_bytes / wide_point_bytes(group)).min(1 << (2 * MOST_PART_BITS));
        let windows = Windows::choose(group.curve().scalar_bits(), points, rows, most_buckets);
        let per_base =
            (windows.rows() as usize * group.point_bytes()).max(windows.count as usize * ENTRY);
        let longest = batch.min(page_bytes / per_base).max(1);
        let batches: Vec<_> = pairs.iter().flat_map(|pair| pair.split(longest)).collect();

        let bucket_bits = windows.buckets().next_power_of_two().ilog2();
        let part_bits = bucket_bits.div_ceil(2).max(8).min(bucket_bits);
        let longest_batch = batches.iter().map(Batch::len).max().unwrap_or(0);
        (Self { group, windows, part_bits, longest_batch, page_bytes }, batches)
    }

    /// How many parts the sort's first level makes, that of bucket 0 included.
    pub(super) fn parts(&self) -> usize {
        1 + (1 << self.part_bits)
    }

    pub(super) fn sort_groups(&self, bases: usize) -> usize {
        bases.div_ceil(BASES_IN_SORT_GROUP).min(MOST_SORT_GROUPS)
    }

    /// The most entries that `bases` can give.
    pub(super) fn entries(&self, bases: usize) -> usize {
        bases * self.windows.count as usize
    }

    /// How many slices the entries of `bases` are cut into: whole workgroups.
    pub(super) fn slices(&self, bases: usize) -> usize {
        let (entries, threads) = (self.entries(bases), Kernel::Accumulate.threads());
        let wanted =
            entries.div_ceil(SHORTEST_SLICE).min(BUSY_THREADS.max(entries / LONGEST_SLICE));
        let most_groups = self.page_bytes / wide_point_bytes(self.group) / threads;
        wanted.div_ceil(threads).min(most_groups).max(1) * threads
    }

    /// The size of a batch's precomputed rows.
    pub(super) fn table_bytes(&self, batch: &Batch) -> usize {
        self.windows.rows() as usize * batch.bases.len()
    }

    pub(super) fn bucket_bytes(&self) -> usize {
        self.windows.buckets() * wide_point_bytes(self.group)
    }

    pub(super) fn partial_sum_bytes(&self) -> usize {
        self.windows.partial_sums() * wide_point_bytes(self.group)
    }

    fn scratch(&self) -> Scratch<usize> {
        let (bases, word) = (self.longest_batch, size_of::<u32>());
        Scratch {
            buckets: self.bucket_bytes(),
            heads: self.slices(bases) * wide_point_bytes(self.group),
            head_buckets: self.slices(bases) * word,
            part_sizes: self.parts() * word,
            part_starts: (self.parts() + 1) * word,
            offsets: self.sort_groups(bases) * self.parts() * word,
            parted: self.entries(bases) * ENTRY,
            sorted: self.entries(bases) * ENTRY,
            partial_sums: self.partial_sum_bytes(),
        }
    }
}
