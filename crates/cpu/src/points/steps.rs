//! A plan's steps on vectors of scalars.

use num_bigint::BigUint;
use rayon::prelude::*;
use snarkjet_device::points::{Plan, SparseMatrix, Step};
use snarkjet_device::vectors::Operation;

use crate::Instructions;
use crate::field::{Lanes, Modulus, Radix64};
#[cfg(target_arch = "x86_64")]
use crate::instructions::Set;
use crate::memory::Buffer;
use crate::simd::Portable;
use crate::transform::{Arithmetic, Factors, TASK_BYTES, Table, Walk};

/// The size of a scalar.
const BYTES: usize = 32;

/// The tables of one [`Step::Extend`].
pub(super) struct Extension {
    interpolate: Table,
    /// The powers of the shift, divided by the length.
    factors: Table,
    evaluate: Table,
}

/// What a plan's steps are run with.
pub(super) struct Steps {
    instructions: Instructions,
    arithmetic: Arithmetic,
    /// For each step, the tables that were made ahead.
    extensions: Vec<Option<Extension>>,
}

impl Steps {
    /// A plan that is not `resident` makes its tables when it needs them, and frees them at once.
    pub fn new(instructions: Instructions, plan: &Plan, resident: bool) -> Self {
        let arithmetic = Arithmetic::new(instructions, &plan.curve.scalar_field(), plan.log_domain);
        let mut steps = Self { instructions, arithmetic, extensions: Vec::new() };
        let extension = |step: &Step| match step {
            Step::Extend { root, shift, .. } if resident && plan.log_domain > 0 => {
                Some(steps.extension(plan, root, shift))
            }
            _ => None,
        };
        steps.extensions = plan.steps.iter().map(extension).collect();
        steps
    }

    fn extension(&self, plan: &Plan, root: &BigUint, shift: &BigUint) -> Extension {
        let (field, log_size) = (plan.curve.scalar_field(), plan.log_domain);
        let twiddles =
            |root: &BigUint| Table::twiddles(&self.arithmetic, log_size, root, &1u8.into());
        let scale = field.inverse(&(1u64 << log_size).into());
        Extension {
            interpolate: twiddles(&field.inverse(root)),
            factors: Table::powers(&self.arithmetic, log_size, &scale, shift),
            evaluate: twiddles(root),
        }
    }

    /// Every vector of `plan` after its last step.
    pub fn run(&self, plan: &Plan, input: &[u8]) -> Vec<Buffer> {
        let kernels = &self.arithmetic.kernels;
        let mut vectors: Vec<_> = (0..plan.vectors).map(|_| Buffer::public(0)).collect();
        let take = |vector: &mut Buffer| std::mem::replace(vector, Buffer::public(0));
        let fresh = || Buffer::secret(BYTES << plan.log_domain);
        for (step, ahead) in plan.steps.iter().zip(&self.extensions) {
            match *step {
                Step::Product { out, ref matrix } => {
                    vectors[out] = fresh();
                    self.product(plan, matrix, input, &mut vectors[out]);
                }
                Step::Add { left, right } => {
                    let mut sum = take(&mut vectors[left]);
                    in_parts(&mut sum, &vectors, |part, of| {
                        kernels.pointwise(Operation::Add, part, of(right));
                    });
                    vectors[left] = sum;
                }
                Step::Multiply { out, left, right } => {
                    let mut product = fresh();
                    in_parts(&mut product, &vectors, |part, of| {
                        part.copy_from_slice(of(left));
                        kernels.pointwise(Operation::MultiplyMontgomery, part, of(right));
                    });
                    vectors[out] = product;
                }
                // A constant is the same on every coset.
                Step::Extend { .. } if plan.log_domain == 0 => {}
                Step::Extend { vectors: ref indices, ref root, ref shift } => {
                    let made = ahead.is_none().then(|| self.extension(plan, root, shift));
                    let tables = ahead.as_ref().or(made.as_ref()).expect("made ahead or now");
                    let walk = Walk {
                        arithmetic: &self.arithmetic,
                        split: Some(&tables.interpolate),
                        factors: Some(Factors::Each(&tables.factors)),
                        merge: Some(&tables.evaluate),
                        parallel: true,
                    };
                    let rows = vectors.par_iter_mut().enumerate();
                    rows.filter(|(i, _)| indices.contains(i)).for_each(|(_, row)| walk.run(row));
                }
                Step::MultiplySubtract { left, right, minus } => {
                    let mut result = take(&mut vectors[left]);
                    let one = plan.curve.scalar_field().bytes_of(&1u8.into());
                    in_parts(&mut result, &vectors, |part, of| {
                        kernels.pointwise(Operation::MultiplyMontgomery, part, of(right));
                        kernels.pointwise(Operation::Subtract, part, of(minus));
                        kernels.pointwise(Operation::MultiplyMontgomery, part, &one);
                    });
                    vectors[left] = result;
                }
            }
        }
        vectors
    }

    /// `out = matrix * input`. The sums come out in the input's standard form, and are converted.
    fn product(&self, plan: &Plan, matrix: &SparseMatrix, input: &[u8], out: &mut [u8]) {
        let field = plan.curve.scalar_field();
        let modulus = Modulus::<4>::new(field.modulus());
        out.par_chunks_mut(TASK_BYTES).enumerate().for_each(|(task, part)| {
            let first = task * TASK_BYTES / BYTES;
            match self.instructions.0 {
                #[cfg(target_arch = "x86_64")]
                Set::Avx2(adx, ..) | Set::Avx512(adx, ..) | Set::Ifma(adx, ..) => {
                    row_sums(Radix64::new(adx, modulus), matrix, first, input, part);
                }
                _ => row_sums(Radix64::new(Portable, modulus), matrix, first, input, part),
            }
            let r_squared = bytemuck::bytes_of(&modulus.r_squared);
            self.arithmetic.kernels.pointwise(Operation::MultiplyMontgomery, part, r_squared);
        });
    }
}

/// Calls `work` on each part of `out`, with a way to get the like part of any of `vectors`.
fn in_parts<'a>(
    out: &mut [u8],
    vectors: &'a [Buffer],
    work: impl Fn(&mut [u8], &dyn Fn(usize) -> &'a [u8]) + Sync,
) {
    out.par_chunks_mut(TASK_BYTES).enumerate().for_each(|(task, part)| {
        let len = part.len();
        work(part, &|index| &vectors[index][task * TASK_BYTES..][..len]);
    });
}

fn row_sums<F: Lanes<Pack = [u64; 4]>>(
    field: F,
    matrix: &SparseMatrix,
    first_row: usize,
    input: &[u8],
    out: &mut [u8],
) {
    let dictionary = matrix.dictionary();
    for (row, out) in out.chunks_exact_mut(BYTES).enumerate() {
        let mut sum = [0; 4];
        for &[column, position] in matrix.row(first_row + row) {
            let value = field.load(&input[column as usize * BYTES..]);
            sum = match position {
                SparseMatrix::ONE => field.add(sum, value),
                SparseMatrix::MINUS_ONE => field.sub(sum, value),
                _ => {
                    let coefficient = field.load(&dictionary[position as usize * BYTES..]);
                    field.add(sum, field.mul(coefficient, value))
                }
            };
        }
        field.store(sum, out);
    }
}
