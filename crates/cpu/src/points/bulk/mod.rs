//! A ceremony's operations. Each takes a batch of points through the same steps in lockstep, so
//! that every doubling and addition is batch affine.

mod scaling;
mod subgroup;

use std::future::ready;

use rayon::prelude::*;
use snarkjet_algebra::{GroupId, with_group};
use snarkjet_device::Pending;
use snarkjet_device::bulk::{Bulk, GroupFft, LONGEST_RUN};
use snarkjet_layout::PackedGlv;

use super::adder::{Adder, Addition, adder};
use crate::Cpu;
use scaling::Scaler;

/// How many of `count` points to take at a time, so that each thread has some.
fn batch_size(adder: &dyn Adder, count: usize) -> usize {
    count.div_ceil(rayon::current_num_threads()).clamp(16, adder.batch())
}

impl Bulk for Cpu {
    fn first_invalid<'a>(&'a self, group: GroupId, points: &'a [u8]) -> Pending<'a, Option<usize>> {
        let (adder, size) = (adder(self.instructions, group), group.point_bytes());
        let first = self.install(|| {
            let batch = batch_size(&*adder, points.len() / size);
            points.par_chunks(batch * size).enumerate().find_map_first(|(index, points)| {
                let first =
                    with_group!(group, G => subgroup::first_invalid::<G>(&mut *adder.fork(), points));
                Some(index * batch + first?)
            })
        });
        Box::pin(ready(Ok(first)))
    }

    fn scale<'a>(
        &'a self,
        group: GroupId,
        points: &'a mut [u8],
        scalars: &'a [PackedGlv],
    ) -> Pending<'a, ()> {
        let (adder, size) = (adder(self.instructions, group), group.point_bytes());
        assert!(scalars.len() == 1 || scalars.len() * size == points.len());
        self.install(|| {
            let batch = batch_size(&*adder, points.len() / size);
            points.par_chunks_mut(batch * size).enumerate().for_each_init(
                || Scaler::new(&*adder, group),
                |scaler, (index, points)| {
                    let step = usize::from(scalars.len() > 1);
                    scaler.scale(points, &|i| &scalars[step * (index * batch + i)]);
                },
            );
        });
        Box::pin(ready(Ok(())))
    }

    fn transform<'a>(
        &'a self,
        fft: &'a GroupFft,
        points: &'a mut [u8],
        stage_done: &'a (dyn Fn() + Sync),
    ) -> Pending<'a, ()> {
        let (group, len) = (fft.group(), 1usize << fft.log_len());
        let (adder, size) = (adder(self.instructions, group), group.point_bytes());
        assert_eq!(points.len(), len * size);
        self.install(|| {
            let batch = 1 << batch_size(&*adder, len / 2).ilog2();
            for half in (0..fft.log_len()).rev().map(|log_half| 1 << log_half) {
                let run = half.min(batch);
                let mut runs = Vec::with_capacity(len / 2 / run);
                for (block, points) in points.chunks_mut(2 * half * size).enumerate() {
                    let (low, high) = points.split_at_mut(half * size);
                    let parts = low.chunks_mut(run * size).zip(high.chunks_mut(run * size));
                    let firsts = (0..).step_by(run);
                    runs.extend(parts.zip(firsts).map(|((low, high), j)| Run {
                        low,
                        high,
                        block,
                        j,
                    }));
                }
                runs.par_chunks_mut(batch / run).for_each_init(
                    || Scaler::new(&*adder, group),
                    |scaler, runs| butterflies(scaler, fft, half, runs),
                );
                stage_done();
            }
            Scaler::new(&*adder, group).scale(&mut points[..size], &|_| &fft.twiddles()[len / 2]);
        });
        Box::pin(ready(Ok(())))
    }

    fn sum_runs<'a>(
        &'a self,
        group: GroupId,
        points: &'a [u8],
        starts: &'a [u32],
        sums: &'a mut [u8],
    ) -> Pending<'a, ()> {
        let (adder, size) = (adder(self.instructions, group), group.point_bytes());
        assert_eq!(sums.len(), (starts.len() - 1) * size);
        let add_runs = |adder: &mut dyn Adder, starts: &[u32], sums: &mut [u8]| {
            for (sum, &start) in sums.chunks_mut(size).zip(starts) {
                sum.copy_from_slice(&points[start as usize * size..][..size]);
            }
            for position in 1..LONGEST_RUN as u32 {
                let runs = starts.windows(2).zip(0..(sums.len() / size) as u32);
                let additions: Vec<_> = (runs.filter(|(run, _)| position < run[1] - run[0]))
                    .map(|(run, target)| Addition::of_base(target, run[0] + position, false))
                    .collect();
                adder.add(sums, points, &additions);
            }
        };
        self.install(|| {
            let batch = batch_size(&*adder, starts.len() - 1);
            sums.par_chunks_mut(batch * size).enumerate().for_each_init(
                || adder.fork(),
                |adder, (index, sums)| add_runs(&mut **adder, &starts[index * batch..], sums),
            );
        });
        Box::pin(ready(Ok(())))
    }
}

/// Neighbouring butterflies of one block, from its butterfly `j` on.
struct Run<'a> {
    low: &'a mut [u8],
    high: &'a mut [u8],
    block: usize,
    j: usize,
}

fn butterflies(scaler: &mut Scaler, fft: &GroupFft, half: usize, runs: &mut [Run]) {
    let size = fft.group().point_bytes();
    let (mut lows, mut highs, mut twiddles) = (Vec::new(), Vec::new(), Vec::new());
    for run in &*runs {
        lows.extend_from_slice(run.low);
        highs.extend_from_slice(run.high);
        let positions = run.j..run.j + run.low.len() / size;
        twiddles.extend(positions.map(|j| fft.twiddle_index(half, run.block, j)));
    }
    let mut differences = lows.clone();
    for (points, negate) in [(&mut lows, false), (&mut differences, true)] {
        let each = (0..twiddles.len() as u32).map(|i| Addition::of_base(i, i, negate));
        scaler.adder().add(points, &highs, &each.collect::<Vec<_>>());
    }
    scaler.scale(&mut differences, &|i| &fft.twiddles()[twiddles[i]]);

    let run_bytes = runs[0].low.len();
    let results = lows.chunks(run_bytes).zip(differences.chunks(run_bytes));
    for (run, (low, high)) in runs.iter_mut().zip(results) {
        run.low.copy_from_slice(low);
        run.high.copy_from_slice(high);
    }
}
