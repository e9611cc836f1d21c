//! Arithmetic modulo a prime of one word, which may use every bit of it.
//!
//! General products are Montgomery's. Given spare bits, twiddles use Shoup's multiplication by a
//! precomputed quotient, and butterflies reduce lazily (Harvey, 2014).

use snarkjet_algebra::montgomery::word_inverse;

use super::{Butterflies, Lanes};
use crate::simd::Target;

/// The instructions that this arithmetic is made of, on unsigned lanes of `BYTES` bytes.
pub(crate) trait Words<const BYTES: usize>: Target {
    /// The lanes in a vector.
    const WIDTH: usize;
    type Vector: Copy + Send + Sync;

    /// As [`Lanes::repeat`], which for a whole vector is a load.
    fn repeat(self, bytes: &[u8]) -> Self::Vector;
    /// Overwrites `bytes`, which is as long as a vector.
    fn store(self, a: Self::Vector, bytes: &mut [u8]);
    /// As [`Lanes::zip`].
    fn zip(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];
    /// As [`Lanes::unzip`].
    fn unzip(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];

    /// `a + b`, wrapping.
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `a - b`, wrapping.
    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn min(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `a - b`, plus `p` where `a < b`.
    fn sub_modulo(self, a: Self::Vector, b: Self::Vector, p: Self::Vector) -> Self::Vector;
    /// The low word of `a * b`.
    fn mul_low(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// The high word of `a * b`.
    fn mul_high(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// Prepares the factor `b` for [`montgomery`](Self::montgomery), given `1 / p` modulo `R`.
    #[inline(always)]
    fn prepare(self, b: Self::Vector, inverse: Self::Vector) -> [Self::Vector; 2] {
        [b, self.mul_low(b, inverse)]
    }

    /// Two values below `p` whose difference is `a * b / R` modulo `p`.
    #[inline(always)]
    fn montgomery(
        self,
        a: Self::Vector,
        [b, quotient]: [Self::Vector; 2],
        p: Self::Vector,
    ) -> [Self::Vector; 2] {
        // The low words of the two products cancel.
        [self.mul_high(a, b), self.mul_high(self.mul_low(a, quotient), p)]
    }

    /// Shoup's product: `a * w` modulo `p`, below `2p`, given `quotient = w * R / p` rounded down.
    #[inline(always)]
    fn shoup(self, a: Self::Vector, w: [Self::Vector; 2], p: Self::Vector) -> Self::Vector {
        let [w, quotient] = w;
        self.sub(self.mul_low(a, w), self.mul_low(self.mul_high(a, quotient), p))
    }

    /// The same where `4p` fits a word, which leaves room for a cheaper, rougher quotient.
    #[inline(always)]
    fn shoup_approximate(
        self,
        a: Self::Vector,
        w: [Self::Vector; 2],
        p: Self::Vector,
    ) -> Self::Vector {
        self.shoup(a, w, p)
    }
}

/// Arithmetic modulo a prime that leaves the top `SPARE` bits of its word clear.
///
/// With none, twiddles multiply by Montgomery's method. With one they use Shoup's, which is
/// cheaper, and `split` returns values below `2p`. With two, `split` returns values below `4p` and
/// `merge` below `2p`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Word<S, const BYTES: usize, const SPARE: u32> {
    simd: S,
    prime: u64,
    /// `1 / p` modulo `R`.
    inverse: u64,
}

impl<S: Words<BYTES>, const BYTES: usize, const SPARE: u32> Word<S, BYTES, SPARE> {
    pub fn new(simd: S, prime: u64) -> Self {
        assert!(prime.ilog2() + SPARE < 8 * BYTES as u32);
        Self { simd, prime, inverse: word_inverse(prime) }
    }

    #[inline(always)]
    fn splat(&self, word: u64) -> S::Vector {
        self.simd.repeat(&word.to_le_bytes()[..BYTES])
    }

    /// Subtracts `times` the prime, unless that borrows.
    #[inline(always)]
    fn fold(&self, a: S::Vector, times: u64) -> S::Vector {
        self.simd.min(a, self.simd.sub(a, self.splat(times * self.prime)))
    }

    /// `a - b`, plus `times` the prime.
    #[inline(always)]
    fn difference(&self, a: S::Vector, b: S::Vector, times: u64) -> S::Vector {
        self.simd.sub(self.simd.add(a, self.splat(times * self.prime)), b)
    }

    #[inline(always)]
    fn prepare(&self, b: S::Vector) -> [S::Vector; 2] {
        self.simd.prepare(b, self.splat(self.inverse))
    }

    /// `a * b / R`, for a prepared `b`.
    #[inline(always)]
    fn montgomery(&self, a: S::Vector, b: [S::Vector; 2]) -> S::Vector {
        let [minuend, subtrahend] = self.simd.montgomery(a, b, self.splat(self.prime));
        self.sub(minuend, subtrahend)
    }
}

impl<S: Words<BYTES>, const BYTES: usize, const SPARE: u32> Lanes for Word<S, BYTES, SPARE> {
    const WIDTH: usize = S::WIDTH;
    const BYTES: usize = BYTES;
    type Pack = S::Vector;

    #[inline(always)]
    fn enter<R>(&self, work: impl FnOnce() -> R) -> R {
        self.simd.enter(work)
    }

    #[inline(always)]
    fn load(&self, bytes: &[u8]) -> S::Vector {
        self.simd.repeat(&bytes[..BYTES * S::WIDTH])
    }

    #[inline(always)]
    fn store(&self, pack: S::Vector, bytes: &mut [u8]) {
        self.simd.store(pack, &mut bytes[..BYTES * S::WIDTH]);
    }

    #[inline(always)]
    fn repeat(&self, bytes: &[u8]) -> S::Vector {
        self.simd.repeat(bytes)
    }

    #[inline(always)]
    fn zip(&self, a: S::Vector, b: S::Vector) -> [S::Vector; 2] {
        self.simd.zip(a, b)
    }

    #[inline(always)]
    fn unzip(&self, a: S::Vector, b: S::Vector) -> [S::Vector; 2] {
        self.simd.unzip(a, b)
    }

    #[inline(always)]
    fn add(&self, a: S::Vector, b: S::Vector) -> S::Vector {
        match SPARE {
            0 => self.sub(a, self.simd.sub(self.splat(self.prime), b)),
            _ => self.fold(self.simd.add(a, b), 1),
        }
    }

    #[inline(always)]
    fn sub(&self, a: S::Vector, b: S::Vector) -> S::Vector {
        let (s, p) = (self.simd, self.splat(self.prime));
        match SPARE {
            0 => s.sub_modulo(a, b, p),
            _ => s.min(s.sub(a, b), s.add(s.sub(a, b), p)),
        }
    }

    #[inline(always)]
    fn mul(&self, a: S::Vector, b: S::Vector) -> S::Vector {
        self.montgomery(a, self.prepare(b))
    }
}

impl<S: Words<BYTES>, const BYTES: usize, const SPARE: u32> Butterflies for Word<S, BYTES, SPARE> {
    const PLANES: usize = 2;
    const WIDE: bool = false;
    type Twiddle = [S::Vector; 2];

    #[inline(always)]
    fn encode(&self, factors: S::Vector) -> [S::Vector; 2] {
        let s = self.simd;
        if SPARE == 0 {
            return self.prepare(factors);
        }
        // `factors` is `w * R mod p`, so `w * R = quotient * p + factors`. The low word of that
        // equation gives Shoup's quotient. The high word gives `w`, with a carry of 1 since
        // `factors` is not 0.
        let quotient = s.mul_low(factors, self.splat(self.inverse.wrapping_neg()));
        [s.add(s.mul_high(quotient, self.splat(self.prime)), self.splat(1)), quotient]
    }

    #[inline(always)]
    fn twiddle(&self, planes: [&[u8]; 2]) -> [S::Vector; 2] {
        [self.simd.repeat(planes[0]), self.simd.repeat(planes[1])]
    }

    #[inline(always)]
    fn mul_twiddle(&self, a: S::Vector, w: [S::Vector; 2]) -> S::Vector {
        match SPARE {
            0 => self.montgomery(a, w),
            _ => self.fold(self.simd.shoup(a, w, self.splat(self.prime)), 1),
        }
    }

    #[inline(always)]
    fn split(&self, x: S::Vector, y: S::Vector, w: [S::Vector; 2]) -> [S::Vector; 2] {
        let (x, product) = match SPARE {
            0 => {
                let product = self.mul_twiddle(y, w);
                return [self.add(x, product), self.sub(x, product)];
            }
            1 => (self.fold(x, 1), self.mul_twiddle(y, w)),
            _ => (self.fold(x, 2), self.simd.shoup_approximate(y, w, self.splat(self.prime))),
        };
        [self.simd.add(x, product), self.difference(x, product, SPARE.into())]
    }

    #[inline(always)]
    fn merge(&self, x: S::Vector, y: S::Vector, w: [S::Vector; 2]) -> [S::Vector; 2] {
        match SPARE {
            0 => [self.add(x, y), self.mul_twiddle(self.sub(x, y), w)],
            1 => [self.add(x, y), self.mul_twiddle(self.difference(x, y, 1), w)],
            _ => [
                self.fold(self.simd.add(x, y), 2),
                self.simd.shoup_approximate(self.difference(x, y, 2), w, self.splat(self.prime)),
            ],
        }
    }

    #[inline(always)]
    fn canonical(&self, a: S::Vector) -> S::Vector {
        match SPARE {
            0 => a,
            1 => self.fold(a, 1),
            _ => self.fold(self.fold(a, 2), 1),
        }
    }
}
