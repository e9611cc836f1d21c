//! A ceremony's operations on many points.

use snarkjet_algebra::{GroupId, with_group};
use snarkjet_device::bulk::{Bulk, GroupFft};
use snarkjet_device::{Pending, Result};
use snarkjet_layout::{PackedGlv, as_bytes, as_bytes_mut};

use super::grid_of_points;
use super::job::Job;
use super::sources::BULK;
use crate::Cuda;
use crate::driver::Buffer;

/// How many of a transform's points are on the card in affine form at once.
const CHUNK: usize = 1 << 20;

impl Bulk for Cuda {
    fn first_invalid<'a>(&'a self, group: GroupId, points: &'a [u8]) -> Pending<'a, Option<usize>> {
        Box::pin(async move {
            let job = Job::new(self, &BULK.of(group))?;
            let count = points.len() / group.point_bytes();
            let mut first = [u32::MAX];
            let (found, points) = (job.upload(as_bytes(&first))?, job.upload(points)?);
            let has_cofactor =
                with_group!(group, G => !<G as ark_ec::CurveConfig>::cofactor_is_one());
            job.launch(
                "find_invalid",
                grid_of_points(count, group),
                &[&found.address(), &points.address(), &(count as u32), &u32::from(has_cofactor)],
            )?;
            job.download(as_bytes_mut(&mut first), &found)?;
            Ok(Some(first[0] as usize).filter(|first| *first < count))
        })
    }

    fn scale<'a>(
        &'a self,
        group: GroupId,
        points: &'a mut [u8],
        scalars: &'a [PackedGlv],
    ) -> Pending<'a, ()> {
        Box::pin(async move { scale(&Job::new(self, &BULK.of(group))?, group, points, scalars) })
    }

    fn transform<'a>(
        &'a self,
        fft: &'a GroupFft,
        points: &'a mut [u8],
        stage_done: &'a (dyn Fn() + Sync),
    ) -> Pending<'a, ()> {
        Box::pin(async move { transform(self, fft, points, stage_done) })
    }

    fn sum_runs<'a>(
        &'a self,
        group: GroupId,
        points: &'a [u8],
        starts: &'a [u32],
        sums: &'a mut [u8],
    ) -> Pending<'a, ()> {
        Box::pin(async move {
            let (job, count) = (Job::new(self, &BULK.of(group))?, starts.len() - 1);
            assert_eq!(sums.len(), count * group.point_bytes());
            let (points, starts) = (job.upload(points)?, job.upload(as_bytes(starts))?);
            let results = Buffer::new(self.gpu(), sums.len())?;
            job.launch(
                "sum_runs",
                grid_of_points(count, group),
                &[&results.address(), &points.address(), &starts.address(), &(count as u32)],
            )?;
            job.download(sums, &results)
        })
    }
}

fn scale(job: &Job, group: GroupId, points: &mut [u8], scalars: &[PackedGlv]) -> Result<()> {
    let count = points.len() / group.point_bytes();
    assert!(scalars.len() == 1 || scalars.len() == count);
    let on_card = job.upload(points)?;
    job.with_secret(as_bytes(scalars), |secret| {
        let (grid, step) = (grid_of_points(count, group), u32::from(scalars.len() > 1));
        job.launch("scale", grid, &[&on_card.address(), &secret, &(count as u32), &step])
    })?;
    job.download(points, &on_card)
}

fn transform(cuda: &Cuda, fft: &GroupFft, points: &mut [u8], stage_done: &dyn Fn()) -> Result<()> {
    let (group, log_len) = (fft.group(), fft.log_len());
    let (job, size) = (Job::new(cuda, &BULK.of(group))?, group.point_bytes());
    assert_eq!(points.len(), size << log_len);
    let (working, twiddles) =
        (Buffer::new(cuda.gpu(), 2 * points.len())?, job.upload(as_bytes(fft.twiddles()))?);
    let affine = Buffer::new(cuda.gpu(), points.len().min(CHUNK * size))?;
    let count = affine.size() / size;
    let convert = |kernel, to: _, from: _| {
        job.launch(kernel, grid_of_points(count, group), &[&[to, from], &(count as u32)])
    };
    let part = |index: usize| working.address().offset(2 * index * affine.size());

    for (index, chunk) in points.chunks(affine.size()).enumerate() {
        job.write(&affine, chunk)?;
        convert("from_affine", part(index), affine.address())?;
    }
    for log_half in (0..log_len).rev() {
        let grid = grid_of_points(1 << (log_len - 1), group);
        job.launch(
            "butterflies",
            grid,
            &[&working.address(), &twiddles.address(), &log_len, &log_half],
        )?;
        job.wait()?;
        stage_done();
    }
    for (index, chunk) in points.chunks_mut(affine.size()).enumerate() {
        convert("to_affine", affine.address(), part(index))?;
        job.download(chunk, &affine)?;
    }
    scale(&job, group, &mut points[..size], &fft.twiddles()[1 << log_len >> 1..][..1])
}
