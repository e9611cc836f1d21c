//! Part of a table of bases, small enough for a GPU to sort at once.

use std::ops::Range;

use rayon::prelude::*;
use snarkjet_algebra::GroupId;
use snarkjet_storage::Bytes;

use super::Table;

/// Bases, and their positions in their table.
#[derive(Clone, Debug)]
pub struct Batch {
    /// The group of the bases.
    pub group: GroupId,
    /// Packed affine points.
    pub bases: Bytes,
    /// The place in the table from which positions are counted.
    pub first: usize,
    /// Each base's position, as little-endian `u32`s in rising order. By default, none is skipped.
    pub positions: Option<Bytes>,
    /// Whether no base is at infinity.
    pub all_finite: bool,
}

impl Batch {
    /// The bases of `table` at `range`.
    pub(super) fn of(table: &Table, range: Range<usize>) -> Self {
        let Table { group, ref bases } = *table;
        Self { group, bases: bases.clone(), first: 0, positions: None, all_finite: false }
            .part(range)
    }

    /// These bases without those at infinity, which are often half of a key's.
    pub(super) fn finite(self) -> Self {
        let size = self.group.point_bytes();
        let points = self.bases.par_chunks_exact(size).with_min_len(1 << 12);
        let finite = points.enumerate().filter(|(_, point)| point.iter().any(|byte| *byte != 0));
        let positions: Vec<_> = finite.map(|(position, _)| position as u32).collect();
        if positions.len() == self.len() {
            return Self { all_finite: true, ..self };
        }
        let mut bases = vec![0; positions.len() * size];
        bases.par_chunks_exact_mut(size).zip(&positions).for_each(|(to, &from)| {
            to.copy_from_slice(&self.bases[from as usize * size..][..size]);
        });
        let positions = snarkjet_layout::as_bytes(&positions).to_vec();
        Self { bases: bases.into(), positions: Some(positions.into()), all_finite: true, ..self }
    }

    /// How many bases there are.
    pub fn len(&self) -> usize {
        self.bases.len() / self.group.point_bytes()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.bases.is_empty()
    }

    /// The place in the table after the last base.
    pub fn end(&self) -> usize {
        let last = self.positions.as_ref().and_then(|positions| positions.last_chunk());
        self.first + last.map_or(self.len(), |last| u32::from_le_bytes(*last) as usize + 1)
    }

    /// The size of the positions.
    pub fn position_bytes(&self) -> usize {
        self.positions.as_ref().map_or(0, |positions| positions.len())
    }

    /// The fewest batches of nearly equal length that have at most `longest` bases each.
    pub(super) fn split(&self, longest: usize) -> impl Iterator<Item = Self> {
        let count = self.len().div_ceil(longest);
        (0..count).map(move |index| {
            let [start, end] = [index, index + 1]
                .map(|cut| (self.len() as u64 * cut as u64 / count as u64) as usize);
            self.part(start..end)
        })
    }

    /// The bases from `start` up to `end`.
    pub(super) fn part(&self, Range { start, end }: Range<usize>) -> Self {
        let size = self.group.point_bytes();
        let positions = self.positions.as_ref().map(|all| all.slice(4 * start..4 * end));
        Self {
            bases: self.bases.slice(start * size..end * size),
            first: self.first + if positions.is_some() { 0 } else { start },
            positions,
            ..*self
        }
    }
}
