//! The [`Vectors`](snarkjet_device::vectors::Vectors) half of the seam.

use std::sync::OnceLock;

use num_bigint::BigUint;
use rayon::prelude::*;
use snarkjet_device::Result;
use snarkjet_device::vectors::{
    Coset, Direction, HostKernels, HostVectors, Mode, Operation, Order, Transform,
};

use crate::Cpu;
use crate::transform::{Arithmetic, Factors, TASK_BYTES, Table, Walk};

impl HostVectors for Cpu {
    fn kernels(&self, transform: &Transform) -> Result<Box<dyn HostKernels>> {
        Ok(self.batch(transform))
    }
}

impl Cpu {
    pub(crate) fn batch(&self, transform: &Transform) -> Box<dyn HostKernels> {
        let rows = transform.cosets().iter().map(|coset| Row::new(self, coset)).collect();
        let (matrix_bytes, columns) = (transform.matrix_bytes(), transform.columns());
        Box::new(Batch { cpu: self.clone(), matrix_bytes, columns, rows })
    }
}

/// A transform of any number of rows or matrices.
struct Batch {
    cpu: Cpu,
    matrix_bytes: usize,
    columns: usize,
    /// Row `r` is of kind `r % rows.len()`.
    rows: Vec<Row>,
}

/// What the rows on one coset share.
struct Row {
    coset: Coset,
    arithmetic: Arithmetic,
    /// By direction, then by whether the coefficients are in bit-reversed order.
    tables: [[OnceLock<Tables>; 2]; 2],
}

struct Tables {
    twiddles: Table,
    /// One factor, or one for each coefficient.
    factors: Option<(Table, bool)>,
}

/// Whether the tree is walked with bit-reversed coefficients. Otherwise the values are reversed,
/// and one side may need a permutation.
fn reverses_coefficients(mode: Mode) -> bool {
    let sides = match mode.direction {
        Direction::Forward => (mode.input, mode.output),
        Direction::Inverse => (mode.output, mode.input),
    };
    sides == (Order::BitReversed, Order::Natural)
}

impl Row {
    fn new(cpu: &Cpu, coset: &Coset) -> Self {
        let arithmetic = Arithmetic::new(cpu.instructions, coset.field(), coset.log_size());
        Self { coset: coset.clone(), arithmetic, tables: Default::default() }
    }

    fn slot(&self, mode: Mode) -> &OnceLock<Tables> {
        let inverse = mode.direction == Direction::Inverse;
        &self.tables[usize::from(inverse)][usize::from(reverses_coefficients(mode))]
    }

    /// A coset shift can be folded into the twiddles only if the coefficients are in natural order.
    fn make_tables(&self, mode: Mode) -> Tables {
        let (coset, field, one) = (&self.coset, self.coset.field(), BigUint::from(1u8));
        let (root, shift, scale) = match mode.direction {
            Direction::Forward => (coset.root().clone(), coset.shift().clone(), one.clone()),
            Direction::Inverse => {
                (field.inverse(coset.root()), field.inverse(coset.shift()), coset.size_inverse())
            }
        };
        let each = reverses_coefficients(mode) && !coset.is_cyclic();
        let (held, log_factors) = if each { (&one, coset.log_size()) } else { (&shift, 0) };
        let factors = || (Table::powers(&self.arithmetic, log_factors, &scale, &shift), each);
        Tables {
            twiddles: Table::twiddles(&self.arithmetic, coset.log_size(), &root, held),
            factors: (each || scale != one).then(factors),
        }
    }

    fn transform(&self, mode: Mode, row: &mut [u8], columns: usize, parallel: bool) {
        let Tables { twiddles, factors } = self.slot(mode).get().expect("the tables were made");
        let splits = (mode.direction == Direction::Forward) != reverses_coefficients(mode);
        let walk = Walk {
            arithmetic: &self.arithmetic,
            columns,
            split: splits.then_some(twiddles),
            factors: factors.as_ref().map(|(table, each)| match each {
                true => Factors::Each(table),
                false => Factors::Constant(table),
            }),
            merge: (!splits).then_some(twiddles),
            parallel,
        };
        let wanted = if splits { Order::Natural } else { Order::BitReversed };
        if mode.input != wanted {
            self.arithmetic.reverse(row, columns, parallel);
        }
        walk.run(row);
        if mode.output == wanted {
            self.arithmetic.reverse(row, columns, parallel);
        }
    }
}

impl Batch {
    /// Calls `work` on the parts of `bytes`, with their offsets and whether to use more threads.
    ///
    /// Small jobs stay on the calling thread: waking another would take longer.
    fn in_parts(
        &self,
        bytes: &mut [u8],
        part: usize,
        work: impl Fn(usize, &mut [u8], bool) + Sync,
    ) {
        let threads = self.cpu.threads();
        let each = |first: usize, bytes: &mut [u8], parallel| {
            for (index, bytes) in bytes.chunks_mut(part).enumerate() {
                work(first + index * part, bytes, parallel);
            }
        };
        let most_alone = match self.rows[0].arithmetic.element_bytes() {
            ..=4 => 8 * TASK_BYTES,
            8 => 4 * TASK_BYTES,
            _ => TASK_BYTES,
        };
        if threads == 1 || bytes.len() <= most_alone {
            return each(0, bytes, false);
        }
        let task = TASK_BYTES.next_multiple_of(part);
        let parallel = bytes.len() / task < 8 * threads && part > TASK_BYTES;
        self.cpu.install(|| {
            let tasks = bytes.par_chunks_mut(task).enumerate();
            tasks.for_each(|(index, bytes)| each(index * task, bytes, parallel));
        });
    }

    fn row_at(&self, offset: usize) -> &Row {
        &self.rows[offset / self.matrix_bytes % self.rows.len()]
    }
}

impl HostKernels for Batch {
    fn transform(&self, mode: Mode, rows: &mut [u8]) {
        // Racing callers may both make the tables. A lock could deadlock under work stealing.
        for row in self.rows.iter().filter(|row| row.slot(mode).get().is_none()) {
            let _ = row.slot(mode).set(self.cpu.install(|| row.make_tables(mode)));
        }
        self.in_parts(rows, self.matrix_bytes, |offset, row, parallel| {
            self.row_at(offset).transform(mode, row, self.columns, parallel);
        });
    }

    fn pointwise(&self, operation: Operation, left: &mut [u8], right: &[u8]) {
        assert_eq!(left.len(), right.len());
        let uniform = if self.rows.len() == 1 { usize::MAX } else { self.matrix_bytes };
        self.in_parts(left, uniform.min(TASK_BYTES / 4), |offset, left, _| {
            let right = &right[offset..][..left.len()];
            self.row_at(offset).arithmetic.pointwise(operation, left, right);
        });
    }

    fn multiply_pairs(&self, product: Operation, left: &mut [u8], right: &[u8], points: &[u8]) {
        assert_eq!((left.len(), self.columns), (right.len(), 2));
        self.in_parts(left, self.matrix_bytes.min(TASK_BYTES), |offset, left, _| {
            let (right, points) = (&right[offset..], &points[offset % self.matrix_bytes..]);
            self.rows[0].arithmetic.multiply_pairs(product, left, right, points);
        });
    }
}

#[cfg(test)]
mod tests {
    use snarkjet_algebra::Prime;
    use snarkjet_device::conformance::{Effort, assert_all, vectors};

    use super::*;
    use crate::Instructions;

    #[test]
    fn every_set_of_instructions_conforms() {
        for instructions in Instructions::available() {
            println!("{instructions}");
            let cpu = Cpu::new(None).unwrap().with_instructions(instructions);
            // The CPU has no passes, so it ignores splits.
            let checks = vectors(&cpu, Effort::Quick).into_iter();
            assert_all(checks.filter(|check| !check.name().ends_with("split")));
        }
    }

    #[test]
    fn lines_that_are_not_whole_packs_give_the_portable_result() {
        let shapes = (1..=9).flat_map(|log_size| [17, 65, 1025, 4097].map(|it| (log_size, it)));
        for (log_size, columns) in shapes {
            for field in [Prime::KoalaBear.field(), Prime::Goldilocks.field()] {
                let coset = Coset::cyclic(field.clone(), 1 << log_size, None).unwrap();
                let transform = Transform::new(vec![coset]).with_columns(columns).unwrap();
                // Every element is below the prime.
                let byte = |i: usize| (i.wrapping_mul(0x9e37_79b1) >> 20) as u8 & 0x3f;
                let input = Vec::from_iter((0..transform.matrix_bytes()).map(byte));
                let mut results = Instructions::available().into_iter().map(|instructions| {
                    let cpu = Cpu::new(None).unwrap().with_instructions(instructions);
                    let (batch, mut matrix) = (cpu.batch(&transform), input.clone());
                    for mode in Mode::all().step_by(5) {
                        batch.transform(mode, &mut matrix);
                    }
                    matrix
                });
                let portable = results.next().unwrap();
                assert!(results.all(|it| it == portable), "2^{log_size} by {columns}");
            }
        }
    }

    #[test]
    fn large_transforms_conform_on_one_thread_and_on_several() {
        for (threads, field) in [(1, "goldilocks"), (3, "koalabear")] {
            let cpu = Cpu::new(threads.try_into().ok()).unwrap();
            let checks = vectors(&cpu, Effort::Thorough).into_iter();
            let wanted = format!("{field}: large");
            assert_all(checks.filter(|check| check.name().to_lowercase().starts_with(&wanted)));
        }
    }
}
