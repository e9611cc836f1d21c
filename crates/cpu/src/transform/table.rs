//! Tables of twiddles, in the order in which the nodes of a transform read them.

use num_bigint::BigUint;
use rayon::prelude::*;
use snarkjet_device::vectors::Operation;

use super::{Arithmetic, TASK_BYTES};
use crate::memory::Buffer;

/// Factors, as one field's kernels want them.
pub(crate) struct Table {
    planes: [Buffer; 2],
    /// The node of a whole row.
    pub root: usize,
}

impl Table {
    /// The twiddles that take coefficients to values at `shift * root^k`.
    ///
    /// Node `2^l + b` splits block `b` of level `l`. Without a shift its twiddle depends on `b`
    /// alone, so the levels share half a table, in which the root is node 0.
    pub fn twiddles(
        arithmetic: &Arithmetic,
        log_size: u32,
        root: &BigUint,
        shift: &BigUint,
    ) -> Self {
        let (one, bytes) = (BigUint::from(1u8), arithmetic.element_bytes());
        let half = bytes << (log_size - 1);
        if *shift == one {
            return Self::powers(arithmetic, log_size - 1, &one, root);
        }
        let mut factors = arithmetic.table_of(2 * half);
        let (levels, last) = factors[..2 * half].split_at_mut(half);
        arithmetic.fill_powers(last, shift, root);
        // A node's twiddle is the square of its first child's.
        let (mut levels, mut children): (_, &[u8]) = (levels, last);
        while levels.len() > bytes {
            let (upper, level) = levels.split_at_mut(levels.len() / 2);
            let tasks = level.par_chunks_mut(TASK_BYTES).zip(children.par_chunks(2 * TASK_BYTES));
            tasks.for_each(|(nodes, children)| {
                for (node, pair) in nodes.chunks_mut(bytes).zip(children.chunks(2 * bytes)) {
                    node.copy_from_slice(&pair[..bytes]);
                }
                let copy = nodes.to_vec();
                arithmetic.kernels.pointwise(Operation::MultiplyMontgomery, nodes, &copy);
            });
            (levels, children) = (upper, level);
        }
        Self::encode(arithmetic, factors, 1)
    }

    /// `first * ratio^i` at the bit-reversed position of each `i` below `2^log_size`.
    pub fn powers(
        arithmetic: &Arithmetic,
        log_size: u32,
        first: &BigUint,
        ratio: &BigUint,
    ) -> Self {
        let bytes = arithmetic.element_bytes() << log_size;
        let mut factors = arithmetic.table_of(bytes);
        arithmetic.fill_powers(&mut factors[..bytes], first, ratio);
        Self::encode(arithmetic, factors, 0)
    }

    /// The table of `factors`, which are in Montgomery form.
    #[cfg(feature = "curves")]
    pub fn of(arithmetic: &Arithmetic, factors: &[u8]) -> Self {
        let mut table = arithmetic.table_of(factors.len());
        table[..factors.len()].copy_from_slice(factors);
        Self::encode(arithmetic, table, 0)
    }

    fn encode(arithmetic: &Arithmetic, mut first: Buffer, root: usize) -> Self {
        let kernels = &arithmetic.kernels;
        let mut second = Buffer::public(first.len() * (kernels.planes() - 1));
        if kernels.planes() == 2 {
            let tasks = first.par_chunks_mut(TASK_BYTES).zip(second.par_chunks_mut(TASK_BYTES));
            tasks.for_each(|(first, second)| kernels.encode(first, second));
        }
        Self { planes: [first, second], root }
    }

    /// The bytes of both planes. A table with one plane has it twice.
    #[inline]
    pub fn planes(&self) -> [&[u8]; 2] {
        [&self.planes[0], &self.planes[usize::from(!self.planes[1].is_empty())]]
    }
}

impl Arithmetic {
    /// Room for `bytes` of factors, rounded up to whole packs.
    fn table_of(&self, bytes: usize) -> Buffer {
        Buffer::public(bytes.next_multiple_of(self.kernels.pack_bytes()))
    }

    /// Fills `factors` as for [`Table::powers`], in Montgomery form, by doubling what is done.
    fn fill_powers(&self, factors: &mut [u8], first: &BigUint, ratio: &BigUint) {
        let bytes = self.element_bytes();
        factors[..bytes].copy_from_slice(&self.montgomery(first));
        let square = |power: &BigUint| Some(power * power % self.field.modulus());
        let doublings = (factors.len() / bytes).ilog2() as usize;
        let steps: Vec<_> =
            std::iter::successors(Some(ratio.clone()), square).take(doublings).collect();
        for (doubling, step) in steps.iter().rev().enumerate() {
            let (done, rest) = factors.split_at_mut(bytes << doubling);
            let step = self.montgomery(step);
            let tasks =
                rest[..done.len()].par_chunks_mut(TASK_BYTES).zip(done.par_chunks(TASK_BYTES));
            tasks.for_each(|(next, done)| {
                next.copy_from_slice(done);
                self.kernels.pointwise(Operation::MultiplyMontgomery, next, &step);
            });
        }
    }
}
