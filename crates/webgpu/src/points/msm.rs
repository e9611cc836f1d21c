//! Launches the kernels of one sum: for each batch sort, accumulate and merge, and then fold.

use snarkjet_algebra::GroupId;
use snarkjet_device::Result;
use snarkjet_device::points::{Batch, Scalars, Source};
use snarkjet_layout::PackedScalar;

use super::shape::{SHORTEST_SLICE, Scratch, Shape};
use super::workbench::precompute;
use super::{FULL_ADDITION, MIXED_ADDITION};
use crate::WebGpu;
use crate::gpu::{Buffer, Pages, Readback, Recorder, Work};
use crate::shaders::{Kernel, Over, Shader};

/// How many heads one thread of `merge_heads` may add.
const FAN: usize = 8;

/// A batch on the device.
struct Table {
    rows: Buffer,
    positions: Buffer,
    has_positions: bool,
    bases: usize,
    scalars: Scalars,
}

pub(super) struct Msm {
    name: &'static str,
    pub shape: Shape,
    tables: Vec<Table>,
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

    /// Uploads `batches`, which have no base at infinity, and precomputes their rows.
    pub(super) fn load(
        gpu: &WebGpu,
        name: &'static str,
        shape: Shape,
        batches: Vec<Batch>,
    ) -> Result<Self> {
        tracing::debug!(name, windows = ?shape.windows, batches = batches.len());
        let mut recorder = Recorder::new(gpu);
        let upload = |batch: Batch| {
            let rows = gpu.buffer(shape.table_bytes(&batch))?;
            gpu.fill(&rows, &batch.bases)?;
            batch.bases.release();
            let positions = gpu.buffer_of(batch.positions.as_deref().unwrap_or_default())?;
            precompute(&mut recorder, &shape, &rows, batch.len())?;
            recorder.submit()?;
            let has_positions = batch.positions.is_some();
            Ok(Table { rows, positions, has_positions, bases: batch.len(), scalars: batch.scalars })
        };
        let tables = batches.into_iter().map(upload).collect::<Result<_>>()?;
        Ok(Self { name, shape, tables })
    }

    /// Whether it must wait for the plan's steps.
    pub(super) fn needs_steps(&self) -> bool {
        self.tables.iter().any(|table| table.scalars.source != Source::Input)
    }

    /// Records and submits the whole sum, up to the points that the host adds.
    pub(super) fn run<'a>(
        &self,
        recorder: &mut Recorder,
        scratch: &Scratch<Buffer>,
        source: impl Fn(Source) -> &'a Pages,
    ) -> Result<Readback> {
        let name = self.name;
        recorder.clear(&scratch.buckets, self.shape.bucket_bytes());
        for table in &self.tables {
            recorder.stage(format_args!("{name}: sort"));
            self.sort(recorder, scratch, table, source(table.scalars.source))?;
            recorder.stage(format_args!("{name}: accumulate"));
            self.accumulate(recorder, scratch, table)?;
            recorder.stage(format_args!("{name}: merge"));
            self.merge(recorder, scratch, table)?;
        }
        recorder.stage(format_args!("{name}: fold"));
        self.fold(recorder, scratch)?;
        recorder.read(&scratch.partial_sums, self.shape.partial_sum_bytes())
    }

    fn sort(
        &self,
        recorder: &mut Recorder,
        scratch: &Scratch<Buffer>,
        table: &Table,
        scalars: &Pages,
    ) -> Result<()> {
        let Scratch { part_sizes, part_starts, offsets, parted, sorted, .. } = scratch;
        let Shape { group, windows, part_bits, .. } = self.shape;
        let page = scalars.holding(table.scalars.start * size_of::<PackedScalar>());
        let first_scalar = table.scalars.start - page.start / size_of::<PackedScalar>();
        let groups = self.shape.sort_groups(table.bases);
        let cut = [windows.bits, windows.count, windows.sets, part_bits].map(|word| word as usize);
        let job = [[groups, table.bases, first_scalar, table.has_positions.into()], cut].concat();
        let work = |kernel: Kernel, groups: usize| {
            let threads = groups * kernel.threads();
            Work { threads, products: self.shape.entries(table.bases).div_ceil(threads) }
        };

        let buffers =
            [page.buffer, &table.positions, part_sizes, offsets, part_starts, parted, sorted];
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
        let additions = self.shape.entries(table.bases).div_ceil(slices);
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
        let windows = self.shape.windows;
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
        kernel.over(Over::Group(self.shape.group))
    }
}
