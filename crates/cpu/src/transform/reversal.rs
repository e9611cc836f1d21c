//! The bit-reversal permutation, in place and cache-blocked.
//!
//! An index is `[high, middle, low]`, with as many high bits as low ones. The elements with one
//! middle make a square tile, which trades places with the tile of the reversed middle.

// Vector code must stay out of closures.
#![allow(clippy::needless_range_loop)]

use rayon::prelude::*;
use snarkjet_device::vectors::bit_reverse;

use super::Arithmetic;
use crate::field::Butterflies;

/// The length of a tile's rows, if the transform is large enough.
const RUN_BYTES: usize = 512;
/// The most lanes in a pack.
const WIDEST: usize = 32;

impl Arithmetic {
    /// Moves each element of `row` to its bit-reversed position.
    pub fn reverse(&self, row: &mut [u8], parallel: bool) {
        let log_size = (row.len() / self.element_bytes()).ilog2();
        let log_side = (RUN_BYTES / self.element_bytes()).ilog2().min(log_size / 2);
        let log_tiles = log_size - 2 * log_side;

        // Groups the rows of each tile with those of its partner, under the smaller of their
        // indices.
        let mut pairs: Vec<Vec<&mut [u8]>> = Vec::new();
        pairs.resize_with(1 << log_tiles, Vec::new);
        for (index, run) in row.chunks_mut(self.element_bytes() << log_side).enumerate() {
            let middle = index % (1 << log_tiles);
            let runs = &mut pairs[middle.min(bit_reverse(middle, log_tiles))];
            if runs.is_empty() {
                runs.reserve_exact(2 << log_side);
            }
            runs.push(run);
        }
        pairs.retain(|runs| !runs.is_empty());
        let swap_tiles = |runs: &mut Vec<&mut [u8]>| self.kernels.swap_tiles(runs);
        if parallel {
            pairs.par_iter_mut().for_each(swap_tiles)
        } else {
            pairs.iter_mut().for_each(swap_tiles)
        }
    }
}

/// As [`Kernels::swap_tiles`](super::Kernels::swap_tiles).
#[inline(always)]
pub(super) fn swap_tiles<B: Butterflies>(lanes: &B, runs: &mut [&mut [u8]]) {
    let side = runs[0].len() / B::BYTES;
    let tiles = runs.len() / side;
    let packed = B::WIDTH > 1 && !B::WIDE && side >= B::WIDTH;
    // Squares of one pack by one pack are transposed in registers.
    let squares = if packed { side / B::WIDTH } else { side };
    let reversed = |index: usize| bit_reverse(index, squares.ilog2());
    for row in 0..squares {
        for column in 0..squares {
            let [here, there] =
                [(row * tiles, column), (reversed(column) * tiles + tiles - 1, reversed(row))];
            if tiles == 1 && there < here {
                continue;
            }
            // The constant keeps this code out of the build where it cannot run.
            if const { B::WIDTH > 1 && !B::WIDE } && packed {
                let step = squares * tiles;
                let squares =
                    [transposed(lanes, runs, here, step), transposed(lanes, runs, there, step)];
                for i in 0..B::WIDTH {
                    let offset = bit_reverse(i, B::WIDTH.ilog2()) * step;
                    lanes.store(
                        squares[0][i],
                        &mut runs[there.0 + offset][there.1 * B::WIDTH * B::BYTES..],
                    );
                    lanes.store(
                        squares[1][i],
                        &mut runs[here.0 + offset][here.1 * B::WIDTH * B::BYTES..],
                    );
                }
            } else {
                let mut held = [0; 32];
                let held = &mut held[..B::BYTES];
                held.copy_from_slice(&runs[here.0][here.1 * B::BYTES..][..B::BYTES]);
                held.swap_with_slice(&mut runs[there.0][there.1 * B::BYTES..][..B::BYTES]);
                runs[here.0][here.1 * B::BYTES..][..B::BYTES].copy_from_slice(held);
            }
        }
    }
}

/// The columns of the square at `(run, pack)`, whose rows are `step` runs apart and are taken in
/// bit-reversed order.
#[inline(always)]
fn transposed<B: Butterflies>(
    lanes: &B,
    runs: &[&mut [u8]],
    (run, pack): (usize, usize),
    step: usize,
) -> [B::Pack; WIDEST] {
    let (bits, start) = (B::WIDTH.ilog2(), pack * B::WIDTH * B::BYTES);
    let mut square = [lanes.load(&runs[run][start..]); WIDEST];
    for i in 1..B::WIDTH {
        square[i] = lanes.load(&runs[run + bit_reverse(i, bits) * step][start..]);
    }
    for _ in 0..bits {
        let before = square;
        for i in 0..B::WIDTH / 2 {
            [square[2 * i], square[2 * i + 1]] = lanes.zip(before[i], before[i + B::WIDTH / 2]);
        }
    }
    square
}
