//! The sizes of everything that one MSM needs on the device.

use snarkjet_device::points::planner::{ENTRY_BYTES, MsmLayout};

use crate::shaders::Kernel;

/// WebGPU does not say how large a GPU is. This many threads keep the largest busy.
const BUSY_THREADS: usize = 1 << 16;
/// Fewer workgroups of the sort make longer runs of writes, and more fill a large GPU.
const BASES_IN_SORT_GROUP: usize = 1024;
const MOST_SORT_GROUPS: usize = 512;

/// One MSM, with what its kernels need to know beyond its layout.
#[derive(Debug)]
pub(super) struct Shape {
    pub layout: MsmLayout,
    /// The sort's first level splits by this many of a bucket's bits.
    pub part_bits: u32,
    page_bytes: usize,
}

/// The arrays that an MSM works in, or their sizes. MSMs run in turn, and share them.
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
    pub(super) fn new(layout: MsmLayout, page_bytes: usize) -> Self {
        let bucket_bits = layout.windows.buckets().next_power_of_two().ilog2();
        Self { layout, part_bits: bucket_bits.div_ceil(2).max(8).min(bucket_bits), page_bytes }
    }

    /// How many parts the sort's first level makes, that of bucket 0 included.
    pub(super) fn parts(&self) -> usize {
        1 + (1 << self.part_bits)
    }

    pub(super) fn sort_groups(&self, bases: usize) -> usize {
        bases.div_ceil(BASES_IN_SORT_GROUP).min(MOST_SORT_GROUPS)
    }

    /// How many slices the entries of `bases` are cut into: whole workgroups.
    pub(super) fn slices(&self, bases: usize) -> usize {
        let threads = Kernel::Accumulate.threads();
        let most = self.page_bytes / self.layout.bucket_bytes() / threads * threads;
        self.layout.slices(bases, threads, threads, BUSY_THREADS).min(most).max(threads)
    }

    pub(super) fn all_bucket_bytes(&self) -> usize {
        self.layout.windows.buckets() * self.layout.bucket_bytes()
    }

    fn scratch(&self) -> Scratch<usize> {
        let (layout, bases, word) = (&self.layout, self.layout.longest_batch, size_of::<u32>());
        Scratch {
            buckets: self.all_bucket_bytes(),
            heads: self.slices(bases) * layout.bucket_bytes(),
            head_buckets: self.slices(bases) * word,
            part_sizes: self.parts() * word,
            part_starts: (self.parts() + 1) * word,
            offsets: self.sort_groups(bases) * self.parts() * word,
            parted: layout.entries(bases) * ENTRY_BYTES,
            sorted: layout.entries(bases) * ENTRY_BYTES,
            partial_sums: layout.partial_sum_bytes(),
        }
    }
}
