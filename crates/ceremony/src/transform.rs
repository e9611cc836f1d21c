//! FFTs over group elements, of any size within a memory budget.
//!
//! A transform that does not fit runs out of core: one decimation-in-frequency stage streams it
//! into two scratch files of half the size, which are transformed recursively and then interleaved.

use std::io::Write;

use ark_ff::{Field, One};
use pollster::block_on;
use rayon::prelude::*;
use snarkjet_algebra::{Group, GroupId};
use snarkjet_device::bulk::GroupFft;
use snarkjet_formats::Span;
use snarkjet_layout::PackedGlv;

use crate::{Engine, Result};

/// The units of progress that a transform reports.
pub(crate) fn work(group: GroupId, log_len: u32) -> u64 {
    u64::from(log_len) * stage_work(group, log_len)
}

fn stage_work(group: GroupId, log_len: u32) -> u64 {
    (2 * group.degree() as u64 - 1) << log_len
}

/// `(low_weight * points[j] + points[half + j]) * first * ratio^j` for each `j` below `half`.
pub(crate) struct Fold<F> {
    pub(crate) half: usize,
    pub(crate) low_weight: F,
    pub(crate) first: F,
    pub(crate) ratio: F,
}

impl<F: Field> Fold<F> {
    /// `low_weight * points[j] + points[half + j]`.
    pub(crate) fn plain(half: usize, low_weight: F) -> Self {
        Self { half, low_weight, first: F::ONE, ratio: F::ONE }
    }
}

impl Engine<'_> {
    /// Writes `factor * sum of root^(ij) * points[j]` for each `i` below `2^log_len`.
    ///
    /// The points are valid, and those that are missing count as infinity.
    pub(crate) fn transform<G: Group>(
        &self,
        points: &Span,
        log_len: u32,
        root: G::ScalarField,
        factor: G::ScalarField,
        out: &mut dyn Write,
    ) -> Result<()> {
        let (len, size) = (1usize << log_len, G::ID.point_bytes());
        let stage_done = || self.progress.advance(stage_work(G::ID, log_len));
        // The points, their mapping or a backend's copy, and one and a half twiddles for each.
        let needed = len as u64 * (2 * size + 3 * size_of::<PackedGlv>() / 2) as u64;
        if needed <= self.memory / 8 * 7 || log_len == 0 {
            self.advance(0)?;
            let mut values = vec![0; len * size];
            points.part(0..len).stream(self.chunk(), |start, part| {
                values[start * size..][..part.bytes().len()].copy_from_slice(part.bytes());
                Result::Ok(())
            })?;
            let fft = GroupFft::new::<G>(log_len, root, factor);
            block_on(self.device_for(len).transform(&fft, &mut values, &stage_done))?;
            let mut ordered = vec![0; len.min(self.chunk()) * size];
            for first in (0..len).step_by(self.chunk()) {
                fft.natural_order(&values, first, &mut ordered);
                out.write_all(&ordered)?;
            }
            return Ok(());
        }

        // The first stage, through scratch files, leaves two transforms of half the size.
        let (half, one) = (len / 2, G::ScalarField::one());
        let part = |fold: Fold<G::ScalarField>| {
            let folded = self.spool("scratch", G::ID, |out| self.fold::<G>(points, &fold, out))?;
            self.spool("scratch", G::ID, |out| {
                self.transform::<G>(&folded, log_len - 1, root.square(), factor, out)
            })
        };
        let even = part(Fold::plain(half, one))?;
        let odd = part(Fold { half, low_weight: -one, first: -one, ratio: root })?;
        stage_done();
        even.stream(self.chunk(), |start, even| {
            let odd = odd.part(start..start + even.count());
            out.write_all(&interleave(even.bytes(), odd.bytes(), size))?;
            odd.bytes().release();
            Ok(())
        })
    }

    /// Writes a `fold` of `points`. Those of the upper half that are missing count as infinity.
    pub(crate) fn fold<G: Group>(
        &self,
        points: &Span,
        fold: &Fold<G::ScalarField>,
        out: &mut dyn Write,
    ) -> Result<()> {
        points.part(0..fold.half).stream(self.chunk(), |start, low| {
            let count = low.count();
            let high = points.part(fold.half + start..fold.half + start + count);
            let mut sums = low.bytes().to_vec();
            self.scale_in_place::<G>(&mut sums, &fold.low_weight, &One::one())?;
            let pairs = interleave(&sums, high.bytes(), G::ID.point_bytes());
            high.bytes().release();
            let starts: Vec<u32> = (0..=count as u32).map(|run| 2 * run).collect();
            block_on(self.device_for(count).sum_runs(G::ID, &pairs, &starts, &mut sums))?;
            let first = fold.first * fold.ratio.pow([start as u64]);
            self.scale_in_place::<G>(&mut sums, &first, &fold.ratio)?;
            Ok(out.write_all(&sums)?)
        })
    }
}

/// A point of each in turn, with infinity once `odd` runs out.
fn interleave(even: &[u8], odd: &[u8], size: usize) -> Vec<u8> {
    let mut pairs = vec![0; 2 * even.len()];
    for (offset, points) in [(0, even), (size, odd)] {
        let each =
            pairs.par_chunks_mut(2 * size).zip(points.par_chunks(size)).with_min_len(1 << 12);
        each.for_each(|(pair, point)| pair[offset..][..size].copy_from_slice(point));
    }
    pairs
}
