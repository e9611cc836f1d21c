//! The schedule and the twiddles of a radix-2 FFT over points, with Gentleman-Sande butterflies.

use ark_ff::{Field, One};
use rayon::prelude::*;
use snarkjet_algebra::{Group, GroupId};
use snarkjet_layout::{Packed, PackedGlv};

use super::Splitter;
use crate::vectors::bit_reverse;

/// `factor * sum of root^(ij) * points[j]` for each `i`, by decimation in frequency.
///
/// With `n` points, a backend runs one stage for each `half = n/2, n/4, .. 1`:
///
/// ```text
/// for block in 0..n / (2 * half), for j in 0..half:
///     low = 2 * half * block + j, high = low + half
///     (points[low], points[high]) = (points[low] + points[high],
///         (points[low] - points[high]) * twiddles[twiddle_index(half, block, j)])
/// ```
///
/// and then `points[0] *= twiddles[n / 2]`, which leaves the results in bit-reversed order.
///
/// Block 0 of each stage has twiddles of its own, with the factor in them. So the factor costs one
/// more multiplication a stage, instead of one for each point.
#[derive(Debug)]
pub struct GroupFft {
    group: GroupId,
    log_len: u32,
    twiddles: Vec<PackedGlv>,
}

impl GroupFft {
    /// The transform of `2^log_len` points, for a `root` of that order.
    pub fn new<G: Group>(log_len: u32, root: G::ScalarField, factor: G::ScalarField) -> Self {
        let (len, splitter) = (1usize << log_len, Splitter::<G>::default());
        let mut twiddles = vec![PackedGlv::ZERO; len / 2 + len];
        let (plain, scaled) = twiddles.split_at_mut(len / 2);
        splitter.fill_powers(G::ScalarField::one(), root, plain);
        scaled[0] = splitter.split(&factor);
        for half in (0..log_len).map(|log_half| 1 << log_half) {
            let step = root.pow([(len / 2 / half) as u64]);
            splitter.fill_powers(factor, step, &mut scaled[half..2 * half]);
        }
        Self { group: G::ID, log_len, twiddles }
    }

    /// The group of the points.
    pub fn group(&self) -> GroupId {
        self.group
    }

    /// There are `2^log_len` points, and as many stages as this.
    pub fn log_len(&self) -> u32 {
        self.log_len
    }

    /// The twiddles, as GLV halves.
    pub fn twiddles(&self) -> &[PackedGlv] {
        &self.twiddles
    }

    /// Where a butterfly's twiddle is. Position 0 holds 1, which needs no multiplication.
    #[inline]
    pub fn twiddle_index(&self, half: usize, block: usize, j: usize) -> usize {
        let half_len = 1 << self.log_len >> 1;
        if block == 0 { half_len + half + j } else { j * (half_len / half) }
    }

    /// Copies the results from position `first` on, in natural order, from a backend's `points`.
    pub fn natural_order(&self, points: &[u8], first: usize, results: &mut [u8]) {
        let size = self.group.point_bytes();
        results.par_chunks_mut(size).with_min_len(1 << 12).enumerate().for_each(
            |(index, result)| {
                let reversed = bit_reverse(first + index, self.log_len);
                result.copy_from_slice(&points[reversed * size..][..size]);
            },
        );
    }
}
