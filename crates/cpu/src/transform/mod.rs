//! The number theoretic transform (NTT), for the prover and for the library.
//!
//! It is Cooley-Tukey seen as a tree: each node splits a polynomial modulo `x^2n - w^2` into its
//! residues modulo `x^n - w` and `x^n + w`. A node has one twiddle, and the leaves come out in
//! bit-reversed order. Going back up uses Gentleman-Sande butterflies. The tree is walked depth
//! first, mostly in radix 4, so all but the top levels run in cache.
//!
//! The columns of a row-major matrix share one tree, whose blocks are runs of whole lines.

mod choice;
mod columns;
mod kernels;
mod loops;
mod reversal;
mod table;

use num_bigint::BigUint;
use rayon::prelude::*;
use snarkjet_algebra::Field;
use snarkjet_device::vectors::Operation;

pub(crate) use kernels::{Flow, Kernels};
use kernels::{NEXT_SLICES, Node, quarters};
pub(crate) use table::Table;

use crate::Instructions;

/// A block up to this size runs level by level, within the L1 cache.
const LEAF_BYTES: usize = 16 << 10;
/// A block from this size is beyond the L2 cache, so each trip through it takes four levels.
const DISTANT_BYTES: usize = 4 << 20;
/// The least work that is worth handing to another thread.
pub(crate) const TASK_BYTES: usize = 64 << 10;
/// What a task takes of each quarter.
const SLICE_BYTES: usize = TASK_BYTES / 4;

/// A field with the kernels that suit it.
pub(crate) struct Arithmetic {
    field: Field,
    pub kernels: Box<dyn Kernels>,
    /// Takes a Montgomery product to a standard one.
    r_squared: Vec<u8>,
}

impl Arithmetic {
    /// The fastest kernels whose vectors fit rows of `2^log_size` elements, at least two.
    pub fn new(instructions: Instructions, field: &Field, log_size: u32) -> Self {
        let kernels = choice::kernels(instructions, field);
        if kernels.least_bytes() > field.width().bytes() << log_size.max(1) {
            return Self::new(instructions.narrower(), field, log_size);
        }
        let [_, _, r_squared] = field.montgomery_constants();
        Self { field: field.clone(), kernels, r_squared: field.bytes_of(&r_squared) }
    }

    /// `left[i] = left[i] operation right[i]`. A `right` of one element is broadcast.
    pub fn pointwise(&self, operation: Operation, left: &mut [u8], right: &[u8]) {
        self.kernels.pointwise(operation, left, right);
        if operation == Operation::Multiply {
            self.multiply_by_r(left);
        }
    }

    /// Takes `elements` from standard form to Montgomery form.
    pub fn multiply_by_r(&self, elements: &mut [u8]) {
        self.kernels.pointwise(Operation::MultiplyMontgomery, elements, &self.r_squared);
    }

    pub fn element_bytes(&self) -> usize {
        self.field.width().bytes()
    }

    /// The element `value * R`.
    pub fn montgomery(&self, value: &BigUint) -> Vec<u8> {
        self.field.bytes_of(&self.field.to_montgomery(value))
    }
}

/// What multiplies the elements while they are in bit-reversed order.
#[derive(Clone, Copy)]
pub(crate) enum Factors<'a> {
    /// A table of one factor.
    Constant(&'a Table),
    /// A table with a factor for each position.
    Each(&'a Table),
}

/// One walk of a row's tree. Any of its three parts may be left out.
#[derive(Clone, Copy)]
pub(crate) struct Walk<'a> {
    pub arithmetic: &'a Arithmetic,
    /// The elements in a line: 1 for a row.
    pub columns: usize,
    /// Twiddles for the way down, from natural order to bit-reversed.
    pub split: Option<&'a Table>,
    pub factors: Option<Factors<'a>>,
    /// Twiddles for the way up, from bit-reversed order to natural.
    pub merge: Option<&'a Table>,
    /// Whether to use all threads of the current pool.
    pub parallel: bool,
}

impl Walk<'_> {
    /// Walks one row or matrix.
    pub fn run(&self, row: &mut [u8]) {
        self.visit(row, 0, 0);
    }

    /// Works on the block at `position` among those of level `depth`.
    fn visit(&self, block: &mut [u8], depth: u32, position: usize) {
        let kernels = &*self.arithmetic.kernels;
        let node =
            |table| Node { table, index: (table.root << depth) + position, is_root: depth == 0 };
        let (split, merge) = (self.split.map(node), self.merge.map(node));

        // A leaf's columns are 4^k times the shortest that the kernels take.
        let log_length = (block.len() / self.columns / self.least_column_bytes()).ilog2();
        let levels = match log_length % 2 {
            0 if block.len() <= LEAF_BYTES || log_length == 0 => {
                return self.leaf([split, merge], block, position);
            }
            1 if block.len() <= 2 * LEAF_BYTES || log_length == 1 => 1,
            _ if block.len() >= DISTANT_BYTES && log_length >= 4 => 4,
            _ => 2,
        };
        let serial = !self.parallel || block.len() <= TASK_BYTES;
        let butterflies = |flow: Flow, node: Option<Node>, block: &mut [u8]| match (node, levels) {
            (None, _) => {}
            (Some(node), 1) => {
                let (low, high) = block.split_at_mut(block.len() / 2);
                kernels.halves(flow, node, [low, high]);
            }
            (Some(node), 4) => self.four_levels(flow, node, block),
            (Some(node), _) if serial => {
                kernels.quarters(flow, node, quarters(block), NEXT_SLICES);
            }
            (Some(node), _) => {
                let [a, b, c, d] = quarters(block).map(|part| part.par_chunks_mut(SLICE_BYTES));
                let tasks = a.zip(b).zip(c.zip(d));
                tasks.for_each(|((a, b), (c, d))| {
                    kernels.quarters(flow, node, [a, b, c, d], NEXT_SLICES)
                });
            }
        };

        butterflies(Flow::Split, split, block);
        let child = |(i, part)| self.visit(part, depth + levels, (position << levels) + i);
        let child_bytes = block.len() >> levels;
        if serial {
            block.chunks_mut(child_bytes).enumerate().for_each(child);
        } else {
            block.par_chunks_mut(child_bytes).enumerate().for_each(child);
        }
        butterflies(Flow::Merge, merge, block);
    }

    fn line_bytes(&self) -> usize {
        self.columns * self.arithmetic.element_bytes()
    }

    /// Whether a leaf's lanes go across its columns. If not, each column is copied to a row.
    fn goes_by_lines(&self) -> bool {
        self.arithmetic.kernels.takes_lines(self.line_bytes())
            && !matches!(self.factors, Some(Factors::Each(_)))
    }

    /// That of a leaf. Any block is then whole packs, whatever its lines' length.
    fn least_column_bytes(&self) -> usize {
        let kernels = &self.arithmetic.kernels;
        if !self.goes_by_lines() {
            return kernels.least_bytes();
        }
        let log_lanes = (kernels.pack_bytes() / self.arithmetic.element_bytes()).ilog2();
        self.arithmetic.element_bytes() << log_lanes.next_multiple_of(2)
    }

    /// Radix 16, as two rounds of radix 4 on slices of the sixteenths that fit the L2 cache together.
    fn four_levels(&self, flow: Flow, node: Node, block: &mut [u8]) {
        let kernels = &*self.arithmetic.kernels;
        let count = (block.len() / 16).div_ceil(SLICE_BYTES);
        let mut slices =
            quarters(block).map(|it| quarters(it).map(|it| it.chunks_mut(SLICE_BYTES)));
        let next = || {
            slices.each_mut().map(|it| it.each_mut().map(|it| it.next().expect("they are alike")))
        };
        let mut tasks = Vec::from_iter(std::iter::repeat_with(next).take(count));
        let run = |task: &mut [[&mut [u8]; 4]; 4]| {
            for is_outer in [flow == Flow::Split, flow == Flow::Merge] {
                for i in 0..4 {
                    let (node, parts) = match is_outer {
                        true => (node, task.each_mut().map(|it| &mut *it[i])),
                        false => (node.quarter(i), task[i].each_mut().map(|it| &mut **it)),
                    };
                    // Each round fetches half of the next task, as memory cannot keep up with one.
                    let mut ahead = [0; 2];
                    ahead[(i + usize::from(is_outer)) % 2] = SLICE_BYTES;
                    kernels.quarters(flow, node, parts, ahead);
                }
            }
        };
        if self.parallel {
            tasks.par_iter_mut().for_each(run)
        } else {
            tasks.iter_mut().for_each(run)
        }
    }

    fn leaf(&self, [split, merge]: [Option<Node>; 2], block: &mut [u8], position: usize) {
        let kernels = &*self.arithmetic.kernels;
        let run = |block: &mut [u8], levels: &dyn Fn(Flow, Node, &mut [u8])| {
            split.into_iter().for_each(|node| levels(Flow::Split, node, block));
            self.multiply(block, position);
            merge.into_iter().for_each(|node| levels(Flow::Merge, node, block));
        };
        let row = |row: &mut [u8]| run(row, &|flow, node, row| kernels.subtree(flow, node, row));
        if self.columns == 1 {
            row(block);
        } else if self.goes_by_lines() {
            run(block, &|flow, node, block| kernels.columns(flow, node, block, self.line_bytes()));
        } else {
            self.arithmetic.each_column(block, self.columns, row);
        }
    }

    fn multiply(&self, block: &mut [u8], position: usize) {
        let (table, range) = match self.factors {
            None => return,
            Some(Factors::Constant(table)) => (table, 0..self.arithmetic.element_bytes()),
            Some(Factors::Each(table)) => {
                (table, position * block.len()..(position + 1) * block.len())
            }
        };
        self.arithmetic
            .kernels
            .mul_twiddle(block, table.planes().map(|plane| &plane[range.clone()]));
    }
}
