//! A sum's bases, cut into batches that fit a device.

use std::ops::Range;

use rayon::prelude::*;
use snarkjet_algebra::GroupId;
use snarkjet_storage::Bytes;

use super::{Pair, Scalars};

/// Bases and where their scalars are.
#[derive(Clone, Debug)]
pub struct Batch {
    /// Packed affine points.
    pub bases: Bytes,
    /// Where positions are counted from.
    pub scalars: Scalars,
    /// Each base's scalar, as little-endian `u32` positions in rising order, or else its own.
    pub positions: Option<Bytes>,
    /// Whether no base is at infinity.
    pub all_finite: bool,
    point_bytes: usize,
}

impl Batch {
    /// The bases of `pair` as they are.
    pub fn whole(pair: &Pair, group: GroupId) -> Self {
        let (bases, point_bytes) = (pair.bases.clone(), group.point_bytes());
        Self { bases, scalars: pair.scalars, positions: None, all_finite: false, point_bytes }
    }

    /// The bases of `pair` without those at infinity, which are often half of a key's.
    pub fn finite(pair: &Pair, group: GroupId) -> Self {
        let whole = Self { all_finite: true, ..Self::whole(pair, group) };
        let points = || pair.bases.par_chunks_exact(whole.point_bytes).with_min_len(1 << 12);
        let is_finite = |point: &[u8]| point.iter().any(|byte| *byte != 0);
        let finite = points().enumerate().filter(|(_, point)| is_finite(point));
        let positions: Vec<_> = finite.map(|(position, _)| position as u32).collect();
        if positions.len() == whole.len() {
            return whole;
        }
        let mut bases = vec![0; positions.len() * whole.point_bytes];
        bases.par_chunks_exact_mut(whole.point_bytes).zip(&positions).for_each(|(to, &from)| {
            to.copy_from_slice(&pair.bases[from as usize * to.len()..][..to.len()]);
        });
        let positions = snarkjet_layout::as_bytes(&positions).to_vec();
        Self { bases: bases.into(), positions: Some(positions.into()), ..whole }
    }

    /// How many bases there are.
    pub fn len(&self) -> usize {
        self.bases.len() / self.point_bytes
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.bases.is_empty()
    }

    /// How many scalars of the source must be ready, counted from its start.
    pub fn scalars_end(&self) -> usize {
        let last = self.positions.as_ref().and_then(|positions| positions.last_chunk());
        self.scalars.start + last.map_or(self.len(), |last| u32::from_le_bytes(*last) as usize + 1)
    }

    /// The fewest batches of nearly equal length that have at most `longest` bases each.
    pub fn split(&self, longest: usize) -> impl Iterator<Item = Self> {
        let count = self.len().div_ceil(longest);
        (0..count).map(move |index| {
            let [start, end] = [index, index + 1]
                .map(|cut| (self.len() as u64 * cut as u64 / count as u64) as usize);
            self.part(start..end)
        })
    }

    /// The bases from `start` up to `end`.
    pub fn part(&self, Range { start, end }: Range<usize>) -> Self {
        let positions = self.positions.as_ref().map(|all| all.slice(4 * start..4 * end));
        Self {
            bases: self.bases.slice(start * self.point_bytes..end * self.point_bytes),
            scalars: self.scalars.skip(if positions.is_some() { 0 } else { start }),
            positions,
            ..*self
        }
    }
}
