//! What a walk asks of one field's inner loops.

use snarkjet_device::vectors::Operation;

use super::SLICE_BYTES;
use super::table::Table;

/// Which way the butterflies of a tree go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    /// Cooley-Tukey, from the root to the leaves: natural order in, bit-reversed out.
    Split,
    /// Gentleman-Sande, from the leaves to the root: bit-reversed order in, natural out.
    Merge,
}

/// A block's place in a transform: its twiddle is `table[index]`, and its halves are the nodes
/// `2 * index` and `2 * index + 1`.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub table: &'a Table,
    pub index: usize,
    /// Whether the block is the whole row.
    pub is_root: bool,
}

impl Node<'_> {
    /// The node of one of its block's quarters.
    pub fn quarter(self, position: usize) -> Self {
        Self { index: 4 * self.index + position, is_root: false, ..self }
    }
}

/// How many bytes ahead a sweep of words prefetches, in its even parts and in its odd ones.
pub(crate) type Ahead = [usize; 2];
/// To where the next task or leaf works.
pub(super) const NEXT_SLICES: Ahead = [SLICE_BYTES; 2];

/// One field's loops, on whole elements of any alignment.
pub(crate) trait Kernels: Send + Sync {
    /// The bytes in a pack.
    fn pack_bytes(&self) -> usize;
    /// The fewest bytes that [`subtree`](Self::subtree) takes.
    fn least_bytes(&self) -> usize;
    /// How many elements a table keeps for each twiddle.
    fn planes(&self) -> usize;

    /// One level of butterflies (radix 2), on corresponding slices of a block's halves.
    fn halves(&self, flow: Flow, node: Node, parts: [&mut [u8]; 2]);
    /// Two levels of butterflies (radix 4), on corresponding slices of a block's quarters.
    fn quarters(&self, flow: Flow, node: Node, parts: [&mut [u8]; 4], ahead: Ahead);
    /// All levels of a block of `2 * 4^k` packs.
    fn subtree(&self, flow: Flow, node: Node, block: &mut [u8]);
    /// Whether lines of this size are worth giving to [`columns`](Self::columns).
    fn takes_lines(&self, line_bytes: usize) -> bool;
    /// All levels of each column of `4^k` lines, with the lanes across the columns.
    fn columns(&self, flow: Flow, node: Node, block: &mut [u8], line_bytes: usize);

    /// Bit-reverses a square tile, or swaps and bit-reverses two whose rows alternate in `runs`:
    /// see [`super::reversal`].
    fn swap_tiles(&self, runs: &mut [&mut [u8]]);

    /// Turns factors in Montgomery form, in the first plane, into twiddles.
    fn encode(&self, first: &mut [u8], second: &mut [u8]);
    /// Multiplies whole packs by twiddles: one each, or one for all.
    fn mul_twiddle(&self, elements: &mut [u8], twiddles: [&[u8]; 2]);
    /// `left[i] = left[i] operation right[i]`. A `right` of one element is broadcast. Both
    /// multiplications are Montgomery's.
    fn pointwise(&self, operation: Operation, left: &mut [u8], right: &[u8]);
}

/// The four quarters of `block`.
#[inline(always)]
pub(super) fn quarters(block: &mut [u8]) -> [&mut [u8]; 4] {
    let quarter = block.len() / 4;
    let (low, high) = block.split_at_mut(2 * quarter);
    let ((first, second), (third, fourth)) =
        (low.split_at_mut(quarter), high.split_at_mut(quarter));
    [first, second, third, &mut fourth[..quarter]]
}
