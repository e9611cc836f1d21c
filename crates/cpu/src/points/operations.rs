//! A graph's operations on vectors, by the NTT library's kernels.

use std::ops::Deref;

use rayon::prelude::*;
use snarkjet_algebra::Field;
use snarkjet_device::points::{
    Expression, Graph, Operand, Operation, Resampling, SCALAR_BYTES, Slice, SparseMatrix, Weights,
};

use crate::Instructions;
use crate::field::{Lanes, Modulus, Radix64};
#[cfg(target_arch = "x86_64")]
use crate::instructions::Set;
use crate::memory::Buffer;
use crate::simd::Portable;
use crate::transform::{Arithmetic, Factors, TASK_BYTES, Table, Walk};

/// One vector of a session.
#[derive(Default)]
pub(super) enum Vector<'a> {
    /// No operation has needed it yet, or none will again.
    #[default]
    Unallocated,
    /// An input that nothing changes, in the caller's memory.
    Lent(&'a [u8]),
    Owned(Buffer),
}

impl Deref for Vector<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Unallocated => &[],
            Self::Lent(bytes) => bytes,
            Self::Owned(buffer) => buffer,
        }
    }
}

impl Vector<'_> {
    fn bytes_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Owned(buffer) => buffer,
            _ => unreachable!("what an operation writes is owned"),
        }
    }
}

/// The tables of one [`Resampling`].
struct Resampler {
    arithmetic: Arithmetic,
    interpolate: Table,
    /// The weights, divided by the length.
    factors: Table,
    evaluate: Table,
}

/// What a graph's operations are run with.
pub(super) struct Operations {
    instructions: Instructions,
    field: Field,
    arithmetic: Arithmetic,
    /// For each operation of each round, the tables that were made ahead.
    resamplers: Vec<Vec<Option<Resampler>>>,
}

impl Operations {
    /// A graph that is not `resident` makes its tables when it needs them, and frees them at once.
    pub fn new(instructions: Instructions, graph: &Graph, resident: bool) -> Self {
        let field = graph.curve.scalar_field();
        // Pointwise arithmetic takes any length, so it may have the widest vectors.
        let arithmetic = Arithmetic::new(instructions, &field, 16);
        let mut this = Self { instructions, field, arithmetic, resamplers: Vec::new() };
        let ahead = |operation: &Operation| match operation {
            Operation::Ntt { resampling, .. } if resident => Some(this.resampler(resampling)),
            _ => None,
        };
        let rounds = graph.rounds.iter();
        this.resamplers = rounds.map(|it| it.operations.iter().map(ahead).collect()).collect();
        this
    }

    /// Runs the operations of `round`, after which every vector is allocated.
    pub fn run(&self, graph: &Graph, round: usize, vectors: &mut [Vector]) {
        for (vector, len) in vectors.iter_mut().zip(&graph.vectors) {
            if let Vector::Unallocated = vector {
                *vector = Vector::Owned(Buffer::secret(len * SCALAR_BYTES));
            }
        }
        for (operation, ahead) in graph.rounds[round].operations.iter().zip(&self.resamplers[round])
        {
            match operation {
                Operation::Sparse { out, matrix, input } => {
                    let [to, from] =
                        vectors.get_disjoint_mut([out.vector, *input]).expect("they differ");
                    self.product(matrix, from, &mut to.bytes_mut()[out.bytes()]);
                }
                Operation::Ntt { vectors: indices, resampling } => {
                    let made = ahead.is_none().then(|| self.resampler(resampling));
                    let tables = ahead.as_ref().or(made.as_ref()).expect("made ahead or now");
                    let walk = Walk {
                        arithmetic: &tables.arithmetic,
                        split: Some(&tables.interpolate),
                        factors: Some(Factors::Each(&tables.factors)),
                        merge: Some(&tables.evaluate),
                        parallel: true,
                    };
                    let chosen =
                        vectors.par_iter_mut().enumerate().filter(|it| indices.contains(&it.0));
                    let row_bytes = SCALAR_BYTES << resampling.log_size;
                    let rows = chosen.flat_map(|it| it.1.bytes_mut().par_chunks_mut(row_bytes));
                    rows.for_each(|row| walk.run(row));
                }
                Operation::Map { out, expression } => self.map(vectors, *out, expression),
            }
        }
    }

    fn resampler(&self, resampling: &Resampling) -> Resampler {
        let (Resampling { log_size, root, weights }, field) = (resampling, &self.field);
        let arithmetic = Arithmetic::new(self.instructions, field, *log_size);
        let twiddles = |root| Table::twiddles(&arithmetic, *log_size, &root, &1u8.into());
        let over_len = field.inverse(&(1u64 << log_size).into());
        Resampler {
            interpolate: twiddles(field.inverse(root)),
            factors: match weights {
                Weights::Powers(shift) => Table::powers(&arithmetic, *log_size, &over_len, shift),
                Weights::Degrees => Table::of(&arithmetic, &resampling.degrees(field)),
            },
            evaluate: twiddles(root.clone()),
            arithmetic,
        }
    }

    /// Takes one part of `out` through all the steps, while it is in the cache.
    fn map(&self, vectors: &mut [Vector], out: Slice, expression: &Expression) {
        let mut written = std::mem::take(&mut vectors[out.vector]);
        let (before, rest) = written.bytes_mut().split_at_mut(out.bytes().start);
        let (target, after) = rest.split_at_mut(out.bytes().len());
        let read = |slice: Slice| match slice.vector == out.vector {
            false => &vectors[slice.vector][slice.bytes()],
            true if slice.start < out.end() => &before[slice.bytes()],
            true => &after[Slice { start: slice.start - out.end(), ..slice }.bytes()],
        };
        let one = self.field.bytes_of(&1u8.into());
        target.par_chunks_mut(TASK_BYTES).enumerate().for_each(|(task, part)| {
            let range = task * TASK_BYTES..task * TASK_BYTES + part.len();
            if !expression.first.is_same(out) {
                part.copy_from_slice(&read(expression.first)[range.clone()]);
            }
            for &(operation, operand) in &expression.steps {
                let right = match operand {
                    Operand::One => &one,
                    Operand::Slice(single) if single.len == 1 => read(single),
                    Operand::Slice(slice) => &read(slice)[range.clone()],
                };
                self.arithmetic.pointwise(operation, part, right);
            }
        });
        vectors[out.vector] = written;
    }

    /// `out = matrix * input`. The sums come out in the input's standard form, and are converted.
    fn product(&self, matrix: &SparseMatrix, input: &[u8], out: &mut [u8]) {
        let modulus = Modulus::<4>::new(self.field.modulus());
        out.par_chunks_mut(TASK_BYTES).enumerate().for_each(|(task, part)| {
            let first = task * TASK_BYTES / SCALAR_BYTES;
            match self.instructions.0 {
                #[cfg(target_arch = "x86_64")]
                Set::Avx2(adx, ..) | Set::Avx512(adx, ..) | Set::Ifma(adx, ..) => {
                    row_sums(Radix64::new(adx, modulus), matrix, first, input, part);
                }
                _ => row_sums(Radix64::new(Portable, modulus), matrix, first, input, part),
            }
            self.arithmetic.multiply_by_r(part);
        });
    }
}

fn row_sums<F: Lanes<Pack = [u64; 4]>>(
    field: F,
    matrix: &SparseMatrix,
    first_row: usize,
    input: &[u8],
    out: &mut [u8],
) {
    let dictionary = matrix.dictionary();
    for (row, out) in out.chunks_exact_mut(SCALAR_BYTES).enumerate() {
        let mut sum = [0; 4];
        for &[column, position] in matrix.row(first_row + row) {
            let value = field.load(&input[column as usize * SCALAR_BYTES..]);
            sum = match position {
                SparseMatrix::ONE => field.add(sum, value),
                SparseMatrix::MINUS_ONE => field.sub(sum, value),
                _ => {
                    let coefficient = field.load(&dictionary[position as usize * SCALAR_BYTES..]);
                    field.add(sum, field.mul(coefficient, value))
                }
            };
        }
        field.store(sum, out);
    }
}
