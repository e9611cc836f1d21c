//! Scalar recoding for Pippenger's method: classes by bit length, and signed Booth digits.
//!
//! A scalar k is stored as a sign and the magnitude `min(k, r - k)`, so small negative values are
//! short too. Each class gets its own window width.

use bytemuck::pod_read_unaligned;
use snarkjet_device::secret::wipe;

/// The largest bit length in each class. A witness's zero-or-one values fall in the first.
pub(super) const CLASSES: [u32; 5] = [8, 32, 64, 128, 256];

/// A run of bits of a magnitude, read as a signed digit of up to `2^(width - 1)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Window {
    pub start: u32,
    pub width: u32,
}

impl Window {
    /// `count` windows of nearly equal width for magnitudes of `bits` bits, and a last carry.
    pub fn cover(bits: u32, count: u32) -> impl Iterator<Item = Self> + Clone {
        let start = move |index: u32| index * (bits + 1) / count;
        (0..count).map(move |i| Self { start: start(i), width: start(i + 1) - start(i) })
    }

    /// The two words that [`digit`](Self::digit) reads. The second may not exist, and is then 0.
    pub fn words(self) -> [usize; 2] {
        let first = self.start.saturating_sub(1) as usize / 64;
        [first, first + 1]
    }

    /// As [`digit`](Self::digit), from all words of a magnitude.
    #[inline]
    pub fn digit_of(self, words: &[u64]) -> (u32, bool) {
        let [low, high] = self.words().map(|index| words.get(index).copied().unwrap_or(0));
        self.digit(low, high)
    }

    /// The digit's magnitude, and whether it is negative.
    ///
    /// In Booth recoding a window's top bit counts as negative and is added to the next window, so
    /// each digit can be computed independently.
    #[inline(always)]
    pub fn digit(self, low: u64, high: u64) -> (u32, bool) {
        let both = u128::from(high) << 64 | u128::from(low);
        let bits = if self.start == 0 { both << 1 } else { both >> ((self.start - 1) % 64) };
        let unused = 31 - self.width;
        let digit = (((bits as i32) << unused >> unused) + 1) >> 1;
        (digit.unsigned_abs(), digit < 0)
    }
}

/// The terms of one class from part of an MSM.
#[derive(Default)]
pub(super) struct Terms {
    /// Each term's base, and whether the scalar is minus the magnitude.
    pub bases: Vec<(u32, bool)>,
    /// The first word of every magnitude, then the second, and so on.
    words: Vec<u64>,
    /// The bit length of the largest magnitude.
    pub bits: u32,
}

impl Terms {
    /// Word `index` of every magnitude, unless they are all too short to have one.
    pub fn word(&self, index: usize) -> Option<&[u64]> {
        self.words.get(index * self.bases.len()..(index + 1) * self.bases.len())
    }

    /// Sorts the terms from `first` on into classes. Those with 0 or infinity are dropped.
    pub fn classify(scalars: &[u8], bases: &[u8], first: usize, order: [u64; 4]) -> [Self; 5] {
        let point_bytes = bases.len() / (scalars.len() / 32);
        let mut classes: [Self; 5] = Default::default();
        let mut counts = [0; 5];
        // A sentinel rather than an `Option`: wiping with `None` might leave the payload in memory.
        const DROPPED: u8 = u8::MAX;
        let mut class_of = vec![DROPPED; scalars.len() / 32];
        let terms = scalars.chunks_exact(32).zip(bases.chunks_exact(point_bytes));
        for ((scalar, base), class_of) in terms.zip(&mut class_of) {
            let bits = bit_length(magnitude(scalar, order).0);
            if bits > 0 && base.as_chunks().0.iter().any(|word| *word != [0; 8]) {
                let class = CLASSES.iter().filter(|&&most| most < bits).count();
                classes[class].bits = classes[class].bits.max(bits);
                counts[class] += 1;
                *class_of = class as u8;
            }
        }

        for (terms, count) in classes.iter_mut().zip(counts) {
            terms.bases.reserve_exact(count);
            terms.words = vec![0; count * terms.bits.div_ceil(64) as usize];
        }
        for (index, (scalar, class)) in scalars.chunks_exact(32).zip(&class_of).enumerate() {
            if *class == DROPPED {
                continue;
            }
            let class = usize::from(*class);
            let (terms, (words, negative)) = (&mut classes[class], magnitude(scalar, order));
            let places = terms.words[terms.bases.len()..].iter_mut().step_by(counts[class]);
            places.zip(words).for_each(|(place, word)| *place = word);
            terms.bases.push(((first + index) as u32, negative));
        }
        wipe(&mut class_of, DROPPED);
        classes
    }
}

impl Drop for Terms {
    fn drop(&mut self) {
        wipe(&mut self.bases, (0, false));
        wipe(&mut self.words, 0);
    }
}

/// The lesser of a scalar and its negative, and whether that is the negative.
#[inline(always)]
fn magnitude(scalar: &[u8], order: [u64; 4]) -> ([u64; 4], bool) {
    let words: [u64; 4] = pod_read_unaligned(scalar);
    let (mut negated, mut borrow) = ([0; 4], false);
    for i in 0..4 {
        (negated[i], borrow) = order[i].borrowing_sub(words[i], borrow);
    }
    // Comparing top words is enough: either choice is correct, and near r / 2 both are equally
    // long.
    let negative = negated[3] < words[3];
    (std::hint::select_unpredictable(negative, negated, words), negative)
}

#[inline(always)]
fn bit_length(words: [u64; 4]) -> u32 {
    let length = |i: usize| if words[i] == 0 { 0 } else { 64 * i as u32 + words[i].ilog2() + 1 };
    length(0).max(length(1)).max(length(2)).max(length(3))
}
