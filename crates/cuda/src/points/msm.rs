//! Launches the kernels of one MSM: for each batch sort, accumulate and merge, and then fold.

use snarkjet_algebra::GroupId;
use snarkjet_device::Result;
use snarkjet_device::points::planner::{MsmLayout, SHORTEST_SLICE};

use super::shape::Shape;
use super::sort::Sort;
use super::sources::{ACCUMULATE, REDUCE, SORT};
use super::table::Table;
use super::{THREADS, grid_of_points};
use crate::Cuda;
use crate::driver::{Address, Buffer, Kernel, Stream};
use crate::modules::Source;

pub(super) struct Msm {
    pub shape: Shape,
    sort: Sort,
    accumulate: Kernel,
    merge_heads: Kernel,
    fold_buckets: Kernel,
    collect_sums: Kernel,
}

impl Msm {
    pub(super) fn sources(group: GroupId) -> [Source; 3] {
        [SORT.of(group.curve()), ACCUMULATE.of(group), REDUCE.of(group)]
    }

    pub(super) fn new(cuda: &Cuda, shape: Shape) -> Result<Self> {
        let MsmLayout { name, windows, shares, .. } = &shape.layout;
        tracing::debug!(name, ?windows, batches = shares.len());
        let [sort, accumulate, reduce] =
            Self::sources(shape.layout.group).map(|source| cuda.module(&source));
        let reduce = reduce?;
        Ok(Self {
            sort: Sort::new(&sort?, cuda.gpu().card(), &shape)?,
            shape,
            accumulate: accumulate?.kernel("accumulate")?,
            merge_heads: reduce.kernel("merge_heads")?,
            fold_buckets: reduce.kernel("fold_buckets")?,
            collect_sums: reduce.kernel("collect_sums")?,
        })
    }

    /// Sorts the digits of batch number `turn`. The `arena` starts a session as zeros.
    pub(super) fn sort(
        &self,
        stream: &Stream,
        arena: &Buffer,
        turn: usize,
        table: Table,
        scalars: Address,
    ) -> Result<()> {
        let Shape { tiles, tile_starts, .. } = self.shape;
        let [sorted, count] = self.sorted_arrays(arena, turn);
        let arrays = [tiles.within(arena), tile_starts.within(arena), sorted, count];
        self.sort.launch(stream, table, scalars, arrays)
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
        let [sorted, count] = self.sorted_arrays(arena, turn);
        let (shortest, fresh) = (SHORTEST_SLICE as u32, u32::from(turn == 0));
        self.accumulate.launch(
            stream,
            grid_of_points(self.shape.slices(table.bases), self.shape.layout.group),
            &[&buckets, &heads, &head_buckets, &table.address, &sorted, &count, &shortest, &fresh],
        )
    }

    /// Adds the heads that [`accumulate`](Self::accumulate) left.
    pub(super) fn merge(&self, stream: &Stream, arena: &Buffer, table: Table) -> Result<()> {
        let [buckets, heads, head_buckets] = self.bucket_arrays(arena);
        let (slices, group) = (self.shape.slices(table.bases), self.shape.layout.group);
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

    /// Writes the points that [`Windows::total`](snarkjet_device::points::Windows::total) takes.
    pub(super) fn fold(&self, stream: &Stream, arena: &Buffer, out: Address) -> Result<()> {
        let MsmLayout { windows, group, .. } = self.shape.layout;
        let (buckets, log_buckets) = (self.shape.buckets.within(arena), windows.bits - 1);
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

    fn sorted_arrays(&self, arena: &Buffer, turn: usize) -> [Address; 2] {
        let Shape { sorted, entry_counts, .. } = self.shape;
        [sorted[turn % 2].within(arena), entry_counts.within(arena).offset(4 * turn)]
    }

    fn bucket_arrays(&self, arena: &Buffer) -> [Address; 3] {
        let Shape { buckets, heads, head_buckets, .. } = self.shape;
        [buckets, heads, head_buckets].map(|place| place.within(arena))
    }
}
