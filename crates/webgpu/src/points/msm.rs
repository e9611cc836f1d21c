//! Launches the kernels of one MSM: for each batch sort, accumulate and merge, and then fold.

use snarkjet_algebra::GroupId;
use snarkjet_device::Result;
use snarkjet_device::points::SCALAR_BYTES;
use snarkjet_device::points::planner::{MsmLayout, SHORTEST_SLICE, StoredBatch};

use super::operations::span;
use super::shape::{Scratch, Shape};
use super::xyzz::precompute;
use super::{FULL_ADDITION, MIXED_ADDITION};
use crate::WebGpu;
use crate::gpu::{Buffer, Pages, Readback, Recorder, Span, Work};
use crate::shaders::{Kernel, Over, Shader};

/// How many heads one thread of `merge_heads` may add.
const FAN: usize = 8;

/// A batch on the device.
pub(super) struct Table {
    rows: Buffer,
    positions: Buffer,
    has_positions: bool,
    bases: usize,
}

impl Table {
    /// Uploads `stored`, which has no base at infinity, and precomputes its rows.
    pub(super) fn load(gpu: &WebGpu, stored: &StoredBatch) -> Result<Self> {
        let (batch, rows) = (&stored.batch, gpu.buffer(stored.table_bytes())?);
        gpu.fill(&rows, &batch.bases)?;
        batch.bases.release();
        let positions = gpu.buffer_of(batch.positions.as_deref().unwrap_or_default())?;
        let mut recorder = Recorder::new(gpu);
        precompute(&mut recorder, stored, &rows)?;
        recorder.submit()?;
        Ok(Self { rows, positions, has_positions: batch.positions.is_some(), bases: batch.len() })
    }
}

pub(super) struct Msm {
    pub shape: Shape,
}

impl Msm {
    pub(super) fn shaders(group: GroupId) -> [Shader; 7] {
        let (scalars, points) = (Over::scalars(group.curve()), Over::Group(group));
        [
            Kernel::Accumulate.over(points),
            Kernel::MergeHeads.over(points),
            Kernel::FoldBuckets.over(points),
            Kernel::CollectSums.over(points),
            Kernel::CountParts.over(scalars),
            Kernel::FillParts.over(scalars),
            Kernel::SortParts.over(Over::Integers),
        ]
    }

    pub(super) fn new(shape: Shape) -> Self {
        let MsmLayout { name, windows, shares, .. } = &shape.layout;
        tracing::debug!(name, ?windows, batches = shares.len());
        Self { shape }
    }

    /// Records and submits the whole MSM, up to the points that the host adds.
    pub(super) fn run(
        &self,
        recorder: &mut Recorder,
        scratch: &Scratch<Buffer>,
        tables: &[Table],
        vectors: &[Pages],
    ) -> Result<Readback> {
        let MsmLayout { name, shares, .. } = &self.shape.layout;
        recorder.clear(&scratch.buckets, self.shape.all_bucket_bytes());
        for share in shares {
            let table = &tables[share.batch];
            recorder.stage(format_args!("{name}: sort"));
            self.sort(recorder, scratch, table, span(vectors, share.scalars))?;
            recorder.stage(format_args!("{name}: accumulate"));
            self.accumulate(recorder, scratch, table)?;
            recorder.stage(format_args!("{name}: merge"));
            self.merge(recorder, scratch, table)?;
        }
        recorder.stage(format_args!("{name}: fold"));
        self.fold(recorder, scratch)?;
        recorder.read(&scratch.partial_sums, self.shape.layout.partial_sum_bytes())
    }

    fn sort(
        &self,
        recorder: &mut Recorder,
        scratch: &Scratch<Buffer>,
        table: &Table,
        scalars: Span,
    ) -> Result<()> {
        let Scratch { part_sizes, part_starts, offsets, parted, sorted, .. } = scratch;
        let Shape { layout: MsmLayout { group, windows, .. }, part_bits, .. } = self.shape;
        let (page, first_byte, _) = scalars.at(0);
        let first_scalar = first_byte / SCALAR_BYTES;
        let groups = self.shape.sort_groups(table.bases);
        let cut = [windows.bits, windows.count, windows.sets, part_bits].map(|word| word as usize);
        let job = [[groups, table.bases, first_scalar, table.has_positions.into()], cut].concat();
        let work = |kernel: Kernel, groups: usize| {
            let threads = groups * kernel.threads();
            Work { threads, products: self.shape.layout.entries(table.bases).div_ceil(threads) }
        };

        let buffers = [page, &table.positions, part_sizes, offsets, part_starts, parted, sorted];
        for (kernel, used) in [(Kernel::CountParts, 4), (Kernel::FillParts, 7)] {
            let shader = kernel.over(Over::scalars(group.curve()));
            recorder.launch(shader, &buffers[..used], &job, work(kernel, groups))?;
        }
        recorder.launch(
            Kernel::SortParts.over(Over::Integers),
            &[part_sizes, part_starts, parted, sorted],
            &[part_bits as usize, windows.buckets().div_ceil(1 << part_bits)],
            work(Kernel::SortParts, 1 << part_bits),
        )
    }

    fn accumulate(
        &self,
        recorder: &mut Recorder,
        scratch: &Scratch<Buffer>,
        table: &Table,
    ) -> Result<()> {
        let Scratch { buckets, heads, head_buckets, part_starts, sorted, .. } = scratch;
        let slices = self.shape.slices(table.bases);
        let additions = self.shape.layout.entries(table.bases).div_ceil(slices);
        recorder.launch(
            self.on_points(Kernel::Accumulate),
            &[buckets, heads, head_buckets, &table.rows, sorted, part_starts],
            &[slices, SHORTEST_SLICE, self.shape.parts()],
            Work { threads: slices, products: additions * MIXED_ADDITION },
        )
    }

    fn merge(
        &self,
        recorder: &mut Recorder,
        scratch: &Scratch<Buffer>,
        table: &Table,
    ) -> Result<()> {
        let slices = self.shape.slices(table.bases);
        let strides = std::iter::successors(Some(1), |stride| Some(stride * FAN));
        strides.take_while(|stride| *stride < slices).try_for_each(|stride| {
            recorder.launch(
                self.on_points(Kernel::MergeHeads),
                &[&scratch.buckets, &scratch.heads, &scratch.head_buckets],
                &[slices, stride, FAN],
                Work { threads: slices.div_ceil(stride), products: FULL_ADDITION },
            )
        })
    }

    fn fold(&self, recorder: &mut Recorder, scratch: &Scratch<Buffer>) -> Result<()> {
        let windows = self.shape.layout.windows;
        let (sets, log_buckets) = (windows.sets as usize, windows.bits as usize - 1);
        for log_half in (0..log_buckets).rev() {
            let additions = (sets * (log_buckets - log_half)) << log_half;
            recorder.launch(
                self.on_points(Kernel::FoldBuckets),
                &[&scratch.buckets],
                &[sets, log_buckets, log_half],
                Work { threads: additions, products: FULL_ADDITION },
            )?;
        }
        recorder.launch(
            self.on_points(Kernel::CollectSums),
            &[&scratch.partial_sums, &scratch.buckets],
            &[sets, log_buckets],
            Work { threads: windows.partial_sums(), products: 1 },
        )
    }

    fn on_points(&self, kernel: Kernel) -> Shader {
        kernel.over(Over::Group(self.shape.layout.group))
    }
}
