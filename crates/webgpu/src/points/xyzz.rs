//! A buffer of points in XYZZ coordinates, which kernels work on between affine input and output.

use snarkjet_algebra::{Group, GroupId, with_group};
use snarkjet_device::Result;
use snarkjet_device::bulk::Splitter;
use snarkjet_device::points::planner::StoredBatch;
use snarkjet_layout::{PackedGlv, as_bytes};

use super::{FULL_ADDITION, MIXED_ADDITION, wide_point_bytes};
use crate::WebGpu;
use crate::gpu::{Buffer, Recorder, Work};
use crate::shaders::{Kernel, Over, Shader};

/// More points than this at once gain nothing.
const MOST_POINTS: usize = 1 << 19;
/// The products in a multiplication by a scalar of full size, and in an inversion.
const MULTIPLICATION: usize = 2200;
const INVERSION: usize = 400;

/// Which points a multiplication takes: `count` in all, in runs that start `block_length` apart.
///
/// The scalars go to the first point of each run, then to the second of each, and so on.
#[derive(Clone, Copy)]
pub(super) struct Selection {
    pub count: usize,
    pub first: usize,
    pub blocks: usize,
    pub block_length: usize,
}

impl Selection {
    /// The first `count` points, in order.
    pub(super) fn first(count: usize) -> Self {
        Self { count, first: 0, blocks: 1, block_length: 0 }
    }
}

/// One buffer of points.
pub(super) struct XyzzPoints {
    group: GroupId,
    points: Buffer,
}

impl XyzzPoints {
    /// The most points that one can hold: a power of two.
    pub(super) fn capacity(gpu: &WebGpu, group: GroupId) -> usize {
        MOST_POINTS.min(1 << (gpu.page_bytes() / wide_point_bytes(group)).max(2).ilog2())
    }

    pub(super) fn new(gpu: &WebGpu, group: GroupId, points: usize) -> Result<Self> {
        Ok(Self { group, points: gpu.buffer(points * wide_point_bytes(group))? })
    }

    /// One that holds the packed `affine` points.
    pub(super) fn upload(recorder: &mut Recorder, group: GroupId, affine: &[u8]) -> Result<Self> {
        let (gpu, count) = (recorder.gpu(), affine.len() / group.point_bytes());
        let (xyzz, affine) = (Self::new(gpu, group, count)?, gpu.buffer_of(affine)?);
        xyzz.lift(recorder, &affine, 0, count)?;
        recorder.submit().map(|()| xyzz)
    }

    /// Fills `out` with the first points, packed and affine.
    pub(super) async fn download(&self, recorder: &mut Recorder<'_>, out: &mut [u8]) -> Result<()> {
        let affine = recorder.gpu().buffer(out.len())?;
        self.normalize(recorder, &affine, 0, out.len() / self.group.point_bytes())?;
        recorder.read(&affine, out.len())?.copy_to(out).await
    }

    /// Multiplies each selected point by its own scalar, or all by the only one, which may be secret.
    pub(super) fn multiply(
        &self,
        recorder: &mut Recorder,
        Selection { count, first, blocks, block_length }: Selection,
        scalars: &[PackedGlv],
    ) -> Result<()> {
        let secret = recorder.gpu().buffer(size_of_val(scalars))?;
        recorder.write(&secret, as_bytes(scalars))?;
        let job = [count, first, blocks, block_length, usize::from(scalars.len() > 1)];
        let launched = self.launch(recorder, Kernel::Multiply, &[&secret], &job, MULTIPLICATION);
        recorder.clear(&secret, secret.size());
        launched.and(recorder.submit())
    }

    /// Replaces `count` pairs of points `gap` apart by their sums and differences.
    pub(super) fn butterflies(
        &self,
        recorder: &mut Recorder,
        count: usize,
        gap: usize,
    ) -> Result<()> {
        let unused = recorder.gpu().buffer(0)?;
        self.launch(recorder, Kernel::Butterflies, &[&unused], &[count, gap], 2 * FULL_ADDITION)?;
        recorder.submit()
    }

    /// The same for the first `count` points and those of `far`, which gets the differences.
    pub(super) fn butterflies_with(
        &self,
        recorder: &mut Recorder,
        count: usize,
        far: &Self,
    ) -> Result<()> {
        self.launch(recorder, Kernel::Butterflies, &[&far.points], &[count, 0], 2 * FULL_ADDITION)
    }

    /// Sets point `i` to the sum of the points of `table` that `list`, which may be secret, names
    /// from `starts[i]` up to `starts[i + 1]`.
    pub(super) fn sum_runs(
        &self,
        recorder: &mut Recorder,
        table: &Buffer,
        list: &[u32],
        starts: &[u32],
    ) -> Result<()> {
        let (gpu, count) = (recorder.gpu(), starts.len() - 1);
        let (on_device, bounds) =
            (gpu.buffer(size_of_val(list))?, gpu.buffer(size_of_val(starts))?);
        recorder.write(&on_device, as_bytes(list))?;
        let launched = recorder.write(&bounds, as_bytes(starts)).and_then(|()| {
            let (buffers, products) =
                ([table, &on_device, &bounds], list.len() / count * MIXED_ADDITION);
            self.launch(recorder, Kernel::SumRuns, &buffers, &[count], products + 1)
        });
        [&on_device, &bounds].into_iter().for_each(|secret| recorder.clear(secret, secret.size()));
        launched.and(recorder.submit())
    }

    fn lift(
        &self,
        recorder: &mut Recorder,
        affine: &Buffer,
        first: usize,
        count: usize,
    ) -> Result<()> {
        self.launch(recorder, Kernel::Lift, &[affine], &[count, first], 1)
    }

    fn normalize(
        &self,
        recorder: &mut Recorder,
        affine: &Buffer,
        first: usize,
        count: usize,
    ) -> Result<()> {
        self.launch(recorder, Kernel::Normalize, &[affine], &[count, first], INVERSION)
    }

    /// Every kernel here takes the points as its first buffer, and a thread for each of `job[0]`.
    fn launch(
        &self,
        recorder: &mut Recorder,
        kernel: Kernel,
        others: &[&Buffer],
        job: &[usize],
        products: usize,
    ) -> Result<()> {
        let (shader, buffers) =
            (kernel.over(Over::Group(self.group)), [&[&self.points], others].concat());
        recorder.launch(shader, &buffers, job, Work { threads: job[0], products })
    }
}

/// What [`precompute`] runs.
pub(super) fn precomputing_shaders(stored: &StoredBatch) -> impl Iterator<Item = Shader> {
    let kernels = [Kernel::Lift, Kernel::Multiply, Kernel::Normalize].into_iter();
    kernels.filter(|_| stored.windows.rows() > 1).map(|it| it.over(Over::Group(stored.batch.group)))
}

/// Fills each row of `table` after the first, which has the bases of `stored`.
pub(super) fn precompute(
    recorder: &mut Recorder,
    stored: &StoredBatch,
    table: &Buffer,
) -> Result<()> {
    fn power_of_two<G: Group>(exponent: u32) -> PackedGlv {
        Splitter::<G>::default().split(&(num_bigint::BigUint::from(1u8) << exponent).into())
    }
    let (group, bases, windows) = (stored.batch.group, stored.batch.len(), stored.windows);
    if windows.rows() == 1 {
        return Ok(());
    }
    let factor = with_group!(group, G => power_of_two::<G>(windows.sets * windows.bits));
    let capacity = XyzzPoints::capacity(recorder.gpu(), group).min(bases);
    let xyzz = XyzzPoints::new(recorder.gpu(), group, capacity)?;
    for first in (0..bases).step_by(capacity) {
        let count = capacity.min(bases - first);
        xyzz.lift(recorder, table, first, count)?;
        for row in 1..windows.rows() as usize {
            xyzz.multiply(recorder, Selection::first(count), &[factor])?;
            xyzz.normalize(recorder, table, row * bases + first, count)?;
        }
    }
    recorder.submit()
}
