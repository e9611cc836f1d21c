//! The matrices A and B, as a key lists them.

use std::io::{self, Write};

use ark_ff::{Field, One};
use rayon::prelude::*;
use snarkjet_algebra::Curve;
use snarkjet_layout::{Packed, PackedFr, PackedScalar, as_bytes};
use snarkjet_storage::Bytes;

use super::{COEFFICIENTS, Shape};
use crate::container::{ContainerWriter, u32_at};
use crate::r1cs::Constraints;

/// The size of one entry.
pub const COEFFICIENT_BYTES: usize = 12 + size_of::<PackedScalar>();

/// How many constraints one task encodes, and how many tasks' output is held at once.
const TASK_ROWS: usize = 1 << 10;
const TASKS_HELD: usize = 64;

/// The entries of section 4, in any order. Repeats add up.
#[derive(Clone, Debug)]
pub struct Coefficients(Bytes);

/// One entry, unchecked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coefficient {
    /// 0 for A and 1 for B.
    pub matrix: u32,
    /// The constraint.
    pub row: u32,
    /// The column.
    pub wire: u32,
    /// The coefficient times R squared; see [`Coefficient::decode`].
    pub value: [u64; 4],
}

impl Coefficients {
    pub(super) fn new(entries: Bytes) -> Self {
        Self(entries)
    }

    /// How many entries there are.
    pub fn count(&self) -> usize {
        self.0.len() / COEFFICIENT_BYTES
    }

    /// The entries at `range`.
    pub fn part(&self, range: std::ops::Range<usize>) -> Self {
        Self(self.0.slice(range.start * COEFFICIENT_BYTES..range.end * COEFFICIENT_BYTES))
    }

    /// The entries.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Coefficient> + Clone {
        self.0.as_chunks::<COEFFICIENT_BYTES>().0.iter().map(|entry| Coefficient {
            matrix: u32_at(entry, 0),
            row: u32_at(entry, 4),
            wire: u32_at(entry, 8),
            value: Packed::read(&entry[12..]),
        })
    }

    /// Hints that these entries will not be read soon.
    pub fn release(&self) {
        self.0.release();
    }
}

impl Coefficient {
    /// Whether the matrix, the row and the wire exist in a key of this `shape`.
    #[inline]
    pub fn fits(&self, shape: &Shape) -> bool {
        self.matrix < 2
            && (self.row as usize) < shape.domain()
            && (self.wire as usize) < shape.wires
    }

    /// The element that a stored `value` stands for, if it is in range.
    pub fn decode<C: Curve>(value: [u64; 4]) -> Option<C::Fr> {
        let times_r = PackedFr::<C>::read(as_bytes(&value)).unpack()?;
        PackedFr::<C>::read(as_bytes(&[PackedScalar::pack(&times_r)])).unpack()
    }
}

/// Writes section 4 as snarkjs does: each constraint's A and B, then a row for each public wire.
pub fn write_coefficients<C: Curve>(
    constraints: &Constraints,
    shape: &Shape,
    out: &mut ContainerWriter<impl Write>,
) -> io::Result<()> {
    let terms: usize = constraints.par_iter().map(|[a, b, _]| a.len() + b.len()).sum();
    let count = u32::try_from(terms + shape.public_signals + 1)
        .map_err(|_| io::Error::other("the circuit has more coefficients than a zkey can count"))?;
    out.begin(COEFFICIENTS, 4 + u64::from(count) * COEFFICIENT_BYTES as u64)?;
    out.write_all(&count.to_le_bytes())?;

    let r = C::Fr::from(2u8).pow([256]);
    let push = |entries: &mut Vec<u8>, position: [u32; 3], value: C::Fr| {
        entries.extend_from_slice(as_bytes(&position));
        entries.extend_from_slice(as_bytes(&[PackedFr::<C>::pack(&(value * r))]));
    };
    let rows = constraints.count();
    let task_starts: Vec<usize> = (0..rows).step_by(TASK_ROWS).collect();
    for starts in task_starts.chunks(TASKS_HELD) {
        let encode = |&start: &usize| {
            let mut entries = Vec::new();
            for row in start..rows.min(start + TASK_ROWS) {
                for (matrix, side) in (0..2).zip(constraints.get(row)) {
                    for (wire, value) in side {
                        let value = PackedScalar::read(value).unpack().expect("it is in range");
                        push(&mut entries, [matrix, row as u32, wire], value);
                    }
                }
            }
            entries
        };
        let encoded: Vec<Vec<u8>> = starts.par_iter().map(encode).collect();
        encoded.iter().try_for_each(|entries| out.write_all(entries))?;
        constraints.release(starts[0]..starts[0] + TASKS_HELD * TASK_ROWS);
    }

    let mut entries = Vec::new();
    for wire in 0..=shape.public_signals as u32 {
        push(&mut entries, [0, rows as u32 + wire, wire], C::Fr::one());
    }
    out.write_all(&entries)
}
