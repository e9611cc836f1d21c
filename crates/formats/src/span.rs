//! A run of packed points that knows where it comes from.

use std::ops::Range;
use std::sync::Arc;

use ark_ec::short_weierstrass::Affine;
use rayon::prelude::*;
use snarkjet_algebra::{Group, GroupId, with_group};
use snarkjet_layout::{Packed, PackedAffine};
use snarkjet_storage::Bytes;

use crate::{FormatError, PointFault, Problem, Result, unpack_point};

/// Unchecked points of one group. Cloning and slicing copy nothing.
#[derive(Clone, Debug)]
pub struct Span {
    file: Arc<str>,
    section: Option<u32>,
    /// The position of the first point in its section.
    first: usize,
    group: GroupId,
    bytes: Bytes,
}

impl Span {
    /// The points in `bytes`, which errors place in this `file` and `section`.
    pub fn new(file: &str, section: Option<u32>, group: GroupId, bytes: Bytes) -> Self {
        assert!(bytes.len().is_multiple_of(group.point_bytes()));
        Self { file: file.into(), section, first: 0, group, bytes }
    }

    /// The group.
    pub fn group(&self) -> GroupId {
        self.group
    }

    /// How many points there are.
    pub fn count(&self) -> usize {
        self.bytes.len() / self.group.point_bytes()
    }

    /// The packed points.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// Those of the points at `range` that exist.
    pub fn part(&self, range: Range<usize>) -> Self {
        let [start, end] = [range.start, range.end].map(|index| index.min(self.count()));
        let size = self.group.point_bytes();
        Self {
            first: self.first + start,
            bytes: self.bytes.slice(start * size..end * size),
            ..self.clone()
        }
    }

    /// Runs `work` on the position and the points of each part of `len` points, then releases it.
    pub fn stream<E>(
        &self,
        len: usize,
        mut work: impl FnMut(usize, &Self) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        (0..self.count()).step_by(len).try_for_each(|start| {
            let part = self.part(start..start + len);
            work(start, &part).map(|()| part.bytes.release())
        })
    }

    /// The point at `index`, unchecked.
    #[inline]
    pub fn packed<G: Group>(&self, index: usize) -> PackedAffine<G> {
        debug_assert_eq!(G::ID, self.group);
        PackedAffine::read(self.bytes_at(index))
    }

    /// The point at `index`, fully checked.
    pub fn get<G: Group>(&self, index: usize) -> Result<Affine<G>> {
        assert_eq!(G::ID, self.group);
        unpack_point(self.bytes_at(index)).map_err(|fault| self.error(index, fault))
    }

    /// Checks that each point is in range and on its curve, which is quick, but not its subgroup.
    pub fn check_on_curve(&self) -> Result<()> {
        let indices = (0..self.count()).into_par_iter().with_min_len(1 << 10);
        let first = with_group!(self.group, G => indices.find_first(|&index| {
            !self.packed::<G>(index).unpack().is_some_and(|point| point.is_on_curve())
        }));
        first.map_or(Ok(()), |index| self.check(index))
    }

    /// Fully checks the point at `index`.
    pub fn check(&self, index: usize) -> Result<()> {
        with_group!(self.group, G => self.get::<G>(index).map(drop))
    }

    /// The error that the point at `index` has a `fault`.
    pub fn error(&self, index: usize, fault: PointFault) -> FormatError {
        let cause = format!("point {} {fault}; the file is damaged", self.first + index);
        FormatError {
            file: self.file.to_string(),
            section: self.section,
            problem: Problem::Malformed(cause),
        }
    }

    #[inline]
    fn bytes_at(&self, index: usize) -> &[u8] {
        let size = self.group.point_bytes();
        &self.bytes[index * size..][..size]
    }
}
