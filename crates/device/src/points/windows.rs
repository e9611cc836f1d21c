//! How a GPU's MSM cuts its scalars into digits, and what is left for the host to sum.

use ark_ec::CurveGroup;
use ark_ec::short_weierstrass::Projective;
use ark_ff::AdditiveGroup;
use snarkjet_algebra::{Group, GroupId, with_group};
use snarkjet_layout::{Montgomery, PackedAffine, as_bytes, read_all};
use zeroize::Zeroizing;

use crate::{DeviceError, Result};

/// Signed digits, and the buckets and precomputed bases that they use.
///
/// Window `w` sends row `w / sets` of the bases to bucket set `w % sets`. Row `j` holds the bases
/// times `2^(j * sets * bits)`, and bucket `i` of a set takes the digits `±(i + 1)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Windows {
    /// The width of a digit, at least 2.
    pub bits: u32,
    /// How many digits a scalar has, once those above `r / 2` are negated.
    pub count: u32,
    /// How many sets of buckets there are.
    pub sets: u32,
}

impl Windows {
    /// The most buckets of any choice.
    pub const MOST_BUCKETS: usize = 1 << 23;

    /// The cheapest cut for `points` finite bases, within `most_rows` and, if it can be, within
    /// `most_buckets`.
    pub fn choose(scalar_bits: u32, points: usize, most_rows: u32, most_buckets: usize) -> Self {
        let candidates = (2..=24).map(|bits| {
            let count = scalar_bits.div_ceil(bits);
            Self { bits, count, sets: count.div_ceil(most_rows) }
        });
        let excess =
            |windows: &Self| windows.buckets().saturating_sub(most_buckets.min(Self::MOST_BUCKETS));
        // A bucket costs two full additions, which with their traffic are about four mixed ones.
        let additions = |windows: &Self| {
            points as u64 * u64::from(windows.count) + 4 * windows.buckets() as u64
        };
        candidates.min_by_key(|w| (excess(w), additions(w))).expect("there are candidates")
    }

    /// How many multiples of each base are stored, itself included.
    pub fn rows(&self) -> u32 {
        self.count.div_ceil(self.sets)
    }

    /// How many buckets there are in all sets.
    pub fn buckets(&self) -> usize {
        (self.sets as usize) << (self.bits - 1)
    }

    /// How many points [`total`](Self::total) takes.
    pub fn partial_sums(&self) -> usize {
        (self.sets * self.bits) as usize
    }

    /// The MSM's result as a packed affine point, from packed points `x`, `y`, `zz`, `zzz`.
    ///
    /// For each set, `sums` has the sum of all its buckets, and then for each bit from the lowest
    /// the sum of the buckets whose number has it.
    pub fn total(&self, group: GroupId, sums: &[u8]) -> Result<Vec<u8>> {
        with_group!(group, G => self.combine::<G>(sums).ok_or(DeviceError::OffCurve))
    }

    fn combine<G: Group>(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let jacobian = |packed: [Montgomery<G::BaseField>; 4]| {
            let [x, y, zz, zzz] = packed.map(|coordinate| coordinate.unpack());
            Some(Projective::<G>::new_unchecked(x? * zz?, y? * zzz?, zz?))
        };
        let mut sums = Zeroizing::new(Vec::with_capacity(self.partial_sums()));
        for packed in read_all(bytes) {
            sums.push(jacobian(packed)?);
        }
        let mut total = Projective::<G>::ZERO;
        for set in sums.chunks_exact(self.bits as usize).rev() {
            total.double_in_place();
            for with_bit in set[1..].iter().rev() {
                total.double_in_place();
                total += with_bit;
            }
            total += set[0];
        }
        Some(as_bytes(&[PackedAffine::pack(&total.into_affine())]).to_vec())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_cover_the_scalar_and_keep_their_limits() {
        for points in [0, 1, 1000, 1 << 20, 1 << 26] {
            for (rows, buckets) in [(1, 1 << 10), (1, 1 << 30), (3, 1 << 16), (200, 1 << 30)] {
                let windows = Windows::choose(254, points, rows, buckets);
                assert!(windows.bits * windows.count >= 254);
                assert!(windows.rows() <= rows && windows.rows() * windows.sets >= windows.count);
                assert!(windows.buckets() <= buckets.min(Windows::MOST_BUCKETS));
            }
        }
    }

    #[test]
    fn precomputation_widens_the_windows() {
        let choose = |rows| Windows::choose(254, 1 << 21, rows, usize::MAX);
        assert_eq!(choose(u32::MAX), Windows { bits: 20, count: 13, sets: 1 });
        assert_eq!(choose(1), Windows { bits: 17, count: 15, sets: 15 });
    }
}
