//! Launches the kernels of one sum: for each batch sort, accumulate and merge, and then fold.

use snarkjet_algebra::GroupId;
use snarkjet_device::Result;
use snarkjet_device::points::Batch;
use snarkjet_layout::as_bytes;

use super::shape::{SHORTEST_SLICE, SORT_THREADS, Scratch, Shape};
use super::sources::{ACCUMULATE, REDUCE, SORT};
use super::{THREADS, grid_of_points};
use crate::Cuda;
use crate::driver::{Address, Argument, Buffer, Grid, Kernel, Stream};
use crate::modules::Source;

/// A batch's bases on the card.
#[derive(Clone, Copy)]
pub(super) struct Table {
    pub address: Address,
    /// Null if each base has the scalar at its own position.
    pub positions: Address,
    pub bases: usize,
    pub all_finite: bool,
}

impl Table {
    /// Enqueues the upload of the first row of a table of `rows` at `address`, and of its positions.
    pub(super) fn upload(
        cuda: &Cuda,
        stream: &Stream,
        batch: &Batch,
        address: Address,
        rows: u32,
    ) -> Result<Self> {
        cuda.staging().upload(stream, address, &batch.bases)?;
        let mut positions = Address::NULL;
        if let Some(bytes) = &batch.positions {
            positions = address.offset(rows as usize * batch.bases.len());
            cuda.staging().upload(stream, positions, bytes)?;
        }
        Ok(Self { address, positions, bases: batch.len(), all_finite: batch.all_finite })
    }
}

/// The kernels' `Digits`.
struct Digits {
    addresses: [Address; 3],
    words: [u32; 6],
}

impl Argument for Digits {
    fn append_to(&self, parameters: &mut Vec<u8>) {
        self.addresses.append_to(parameters);
        parameters.extend_from_slice(as_bytes(&self.words));
    }
}

pub(super) struct Msm {
    pub shape: Shape,
    scratch: Scratch,
    count_parts: Kernel,
    fill_parts: Kernel,
    sort_parts: Kernel,
    accumulate: Kernel,
    merge_heads: Kernel,
    fold_buckets: Kernel,
    collect_sums: Kernel,
}

impl Msm {
    pub(super) fn sources(group: GroupId) -> [Source; 3] {
        [SORT.of(group.curve()), ACCUMULATE.of(group), REDUCE.of(group)]
    }

    pub(super) fn new(cuda: &Cuda, shape: Shape, scratch: Scratch) -> Result<Self> {
        let [sort, accumulate, reduce] =
            Self::sources(shape.group).map(|source| cuda.module(&source));
        let (sort, reduce) = (sort?, reduce?);
        Ok(Self {
            shape,
            scratch,
            count_parts: sort.kernel("count_parts")?,
            fill_parts: sort.kernel("fill_parts")?,
            sort_parts: sort.kernel("sort_parts")?,
            accumulate: accumulate?.kernel("accumulate")?,
            merge_heads: reduce.kernel("merge_heads")?,
            fold_buckets: reduce.kernel("fold_buckets")?,
            collect_sums: reduce.kernel("collect_sums")?,
        })
    }

    /// Sorts the digits of a run's batch number `turn`. The `arena` starts a run as zeros.
    pub(super) fn sort(
        &self,
        stream: &Stream,
        arena: &Buffer,
        turn: usize,
        table: Table,
        scalars: Address,
    ) -> Result<()> {
        let Self { shape, scratch, .. } = self;
        let Shape { windows, part_bits, .. } = *shape;
        let unchecked = if table.all_finite { Address::NULL } else { table.address };
        let (quads, bases) = ((shape.group.point_bytes() / 16) as u32, table.bases as u32);
        let digits = Digits {
            addresses: [scalars, table.positions, unchecked],
            words: [quads, bases, windows.bits, windows.count, windows.sets, part_bits],
        };
        let [sizes, offsets, starts, parted, sorted, total] = [
            scratch.part_sizes,
            scratch.block_offsets,
            scratch.part_starts,
            scratch.parted,
            scratch.sorted[turn % 2],
            scratch.entry_count[turn % 2],
        ]
        .map(|place| place.within(arena));

        let counters = 4 * (shape.parts() as u32 + 1);
        let grid = Grid::new(shape.sort_blocks(table.bases), SORT_THREADS).with_shared(counters);
        self.count_parts.launch(stream, grid, &[&digits, &sizes, &offsets])?;
        self.fill_parts.launch(
            stream,
            grid,
            &[&digits, &sizes, &offsets, &starts, &parted, &sorted],
        )?;

        let in_part = windows.buckets().div_ceil(1 << part_bits) as u32;
        let entries = (table.bases * windows.count as usize) >> part_bits;
        let threads = (entries / 8).next_power_of_two().clamp(32, SORT_THREADS as usize) as u32;
        let grid = Grid::new(1 << part_bits, threads).with_shared(4 * in_part);
        let arguments: [&dyn Argument; 7] =
            [&parted, &sorted, &starts, &sizes, &total, &part_bits, &in_part];
        self.sort_parts.launch(stream, grid, &arguments)
    }

    /// Adds the sorted entries of batch number `turn` to the buckets, but for the slices' heads.
    pub(super) fn accumulate(
        &self,
        stream: &Stream,
        arena: &Buffer,
        turn: usize,
        table: Table,
    ) -> Result<()> {
        let [buckets, heads, head_buckets] = self.bucket_arrays(arena);
        let sorted = self.scratch.sorted[turn % 2].within(arena);
        let count = self.scratch.entry_count[turn % 2].within(arena);
        let (shortest, fresh) = (SHORTEST_SLICE as u32, u32::from(turn == 0));
        self.accumulate.launch(
            stream,
            grid_of_points(self.shape.slices(table.bases), self.shape.group),
            &[&buckets, &heads, &head_buckets, &table.address, &sorted, &count, &shortest, &fresh],
        )
    }

    /// Adds the heads that [`accumulate`](Self::accumulate) left.
    pub(super) fn merge(&self, stream: &Stream, arena: &Buffer, table: Table) -> Result<()> {
        let [buckets, heads, head_buckets] = self.bucket_arrays(arena);
        let (slices, group) = (self.shape.slices(table.bases), self.shape.group);
        let mut stride = 1;
        while stride < slices {
            self.merge_heads.launch(
                stream,
                grid_of_points(slices.div_ceil(stride), group),
                &[&buckets, &heads, &head_buckets, &(slices as u32), &(stride as u32)],
            )?;
            stride *= THREADS as usize / group.degree();
        }
        Ok(())
    }

    /// Writes the points that [`Windows::combine`](snarkjet_device::points::Windows::combine) takes.
    pub(super) fn fold(&self, stream: &Stream, arena: &Buffer, out: Address) -> Result<()> {
        let Shape { windows, group, .. } = self.shape;
        let (buckets, log_buckets) = (self.scratch.buckets.within(arena), windows.bits - 1);
        for log_half in (0..log_buckets).rev() {
            let additions = ((windows.sets * (log_buckets - log_half)) as usize) << log_half;
            let grid = grid_of_points(additions, group);
            self.fold_buckets.launch(
                stream,
                grid,
                &[&buckets, &windows.sets, &log_buckets, &log_half],
            )?;
        }
        let grid = grid_of_points(windows.partial_sums(), group);
        self.collect_sums.launch(stream, grid, &[&out, &buckets, &windows.sets, &log_buckets])
    }

    fn bucket_arrays(&self, arena: &Buffer) -> [Address; 3] {
        let Scratch { buckets, heads, head_buckets, .. } = self.scratch;
        [buckets, heads, head_buckets].map(|place| place.within(arena))
    }
}
