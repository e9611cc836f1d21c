//! Montgomery multiplication in radix 2^52 for AVX-512 IFMA: vector `i` holds limb `i` of eight
//! elements.
//!
//! Reducing by `L` limbs divides by `2^(52 L)`, which is more than `R`. So one factor is first
//! shifted up by the difference, and results agree bit for bit with those of 64-bit words.

use super::modulus::bits_at;
use super::{Butterflies, Lanes, Modulus};
use crate::simd::Target;

const BITS: usize = 52;
const MASK: u64 = (1 << BITS) - 1;
/// The most words or limbs in an element.
const MOST: usize = 8;

/// The instructions that this arithmetic is made of, on lanes of 64 bits.
pub(crate) trait Ifma: Target {
    /// The lanes in a vector.
    const WIDTH: usize;
    type Vector: Copy + Send + Sync;

    fn splat(self, word: u64) -> Self::Vector;
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn and(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn or(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `a << bits`.
    fn left(self, a: Self::Vector, bits: usize) -> Self::Vector;
    /// `a >> bits`, unsigned.
    fn right(self, a: Self::Vector, bits: usize) -> Self::Vector;
    /// `a >> 52`, signed.
    fn carry(self, a: Self::Vector) -> Self::Vector;
    /// Adds the low 52 bits of the product of the low 52 bits of `a` and of `b`.
    fn add_low(self, sum: Self::Vector, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Adds the high 52 bits of the same product.
    fn add_high(self, sum: Self::Vector, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// The mask of the lanes in which `a < b`, signed.
    fn less(self, a: Self::Vector, b: Self::Vector) -> u32;
    /// `a` in the lanes of `mask`, and `b` in the others.
    fn select(self, mask: u32, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// As [`Lanes::zip`].
    fn zip(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];
    /// As [`Lanes::unzip`].
    fn unzip(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];
    /// The first four words of `source(lane)`, in each lane.
    fn gather<'a>(self, source: impl Fn(usize) -> &'a [u8]) -> [Self::Vector; 4];
    /// Stores each lane's four words at `bytes[offset(lane)..]`.
    fn scatter(self, words: [Self::Vector; 4], bytes: &mut [u8], offset: impl Fn(usize) -> usize);
}

/// Montgomery arithmetic on `N` words, held as `L` limbs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Radix52<S, const N: usize, const L: usize> {
    simd: S,
    modulus: Modulus<N>,
    prime: [u64; L],
}

type Limbs<S, const L: usize> = [<S as Ifma>::Vector; L];

/// An array of `L` limbs from an expression in the index.
macro_rules! limbs {
    ($simd:expr, $i:ident => $value:expr) => {{
        let mut limbs = [$simd.splat(0); L];
        for $i in 0..L {
            limbs[$i] = $value;
        }
        limbs
    }};
}

impl<S: Ifma, const N: usize, const L: usize> Radix52<S, N, L> {
    /// How many more bits the limbs have than the words.
    const EXCESS: usize = BITS * L - 64 * N;

    pub fn new(simd: S, modulus: Modulus<N>) -> Self {
        let prime = std::array::from_fn(|i| bits_at(&modulus.words, 64, BITS * i) & MASK);
        Self { simd, modulus, prime }
    }

    #[inline(always)]
    fn prime(&self, i: usize) -> S::Vector {
        self.simd.splat(self.prime[i])
    }

    /// Cuts words into limbs.
    #[inline(always)]
    fn cut(&self, words: [S::Vector; MOST]) -> Limbs<S, L> {
        let s = self.simd;
        limbs!(s, i => {
            let (word, shift) = (BITS * i / 64, BITS * i % 64);
            let mut limb = s.right(words[word], shift);
            if shift > 64 - BITS && word + 1 < N {
                limb = s.or(limb, s.left(words[word + 1], 64 - shift));
            }
            s.and(limb, s.splat(MASK))
        })
    }

    #[inline(always)]
    fn gather_limbs<'a>(&self, source: impl Fn(usize) -> &'a [u8]) -> Limbs<S, L> {
        let mut words = [self.simd.splat(0); MOST];
        words[..4].copy_from_slice(&self.simd.gather(&source));
        if N > 4 {
            words[N - 4..N].copy_from_slice(&self.simd.gather(|lane| &source(lane)[8 * (N - 4)..]));
        }
        self.cut(words)
    }

    #[inline(always)]
    fn scatter_limbs(&self, a: Limbs<S, L>, bytes: &mut [u8], offset: impl Fn(usize) -> usize) {
        let s = self.simd;
        let mut w = [s.splat(0); MOST];
        for i in 0..L {
            let (word, shift) = (BITS * i / 64, BITS * i % 64);
            w[word] = s.or(w[word], s.left(a[i], shift));
            if shift > 64 - BITS {
                w[word + 1] = s.right(a[i], 64 - shift);
            }
        }
        s.scatter([w[0], w[1], w[2], w[3]], bytes, &offset);
        if N > 4 {
            let last = [w[N - 4], w[N - 3], w[N - 2], w[N - 1]];
            s.scatter(last, bytes, |lane| offset(lane) + 8 * (N - 4));
        }
    }

    #[inline(always)]
    fn broadcast(&self, element: [u64; N]) -> Limbs<S, L> {
        let mut words = [self.simd.splat(0); MOST];
        for i in 0..N {
            words[i] = self.simd.splat(element[i]);
        }
        self.cut(words)
    }

    /// Propagates carries. Limbs may be negative, but the value may not.
    #[inline(always)]
    fn normalize(&self, mut a: Limbs<S, L>) -> Limbs<S, L> {
        let s = self.simd;
        for i in 1..L {
            a[i] = s.add(a[i], s.carry(a[i - 1]));
            a[i - 1] = s.and(a[i - 1], s.splat(MASK));
        }
        a
    }

    /// Reduces a value in `[-p, p)`, whose carries need not be propagated.
    #[inline(always)]
    fn lift(&self, a: Limbs<S, L>) -> Limbs<S, L> {
        let s = self.simd;
        let mut top = a[0];
        for i in 1..L {
            top = s.add(a[i], s.carry(top));
        }
        let negative = s.less(top, s.splat(0));
        self.normalize(limbs!(s, i => s.select(negative, s.add(a[i], self.prime(i)), a[i])))
    }

    /// Reduces a value in `[0, 2p)`, whose carries need not be propagated.
    #[inline(always)]
    fn reduce(&self, a: Limbs<S, L>) -> Limbs<S, L> {
        self.lift(limbs!(self.simd, i => self.simd.sub(a[i], self.prime(i))))
    }

    #[inline(always)]
    fn difference(&self, a: Limbs<S, L>, b: Limbs<S, L>) -> Limbs<S, L> {
        let s = self.simd;
        self.normalize(limbs!(s, i => s.sub(s.add(a[i], self.prime(i)), b[i])))
    }

    /// `a * 2^EXCESS`, only for use as a factor: bits above the 52 that IFMA reads are not cleared.
    #[inline(always)]
    fn raise(&self, a: Limbs<S, L>) -> Limbs<S, L> {
        let s = self.simd;
        limbs!(s, i => match i {
            0 => s.left(a[0], Self::EXCESS),
            _ => s.or(s.left(a[i], Self::EXCESS), s.right(a[i - 1], BITS - Self::EXCESS)),
        })
    }

    /// The Montgomery reduction of `sum of a[k] * b[k]` by `2^(52 L)`, without the final
    /// subtraction and with carries not propagated.
    #[inline(always)]
    fn montgomery<const K: usize>(&self, a: [Limbs<S, L>; K], b: [Limbs<S, L>; K]) -> Limbs<S, L> {
        if const { L > 5 } { self.call_rounds(&a, &b) } else { self.rounds(&a, &b) }
    }

    /// Long products gain nothing from inlining, and take long to compile.
    #[inline(never)]
    fn call_rounds<const K: usize>(
        &self,
        a: &[Limbs<S, L>; K],
        b: &[Limbs<S, L>; K],
    ) -> Limbs<S, L> {
        self.simd.enter(
            #[inline(always)]
            || self.rounds(a, b),
        )
    }

    #[inline(always)]
    fn rounds<const K: usize>(&self, a: &[Limbs<S, L>; K], b: &[Limbs<S, L>; K]) -> Limbs<S, L> {
        let s = self.simd;
        let zero = s.splat(0);
        let mut sum = [zero; L];
        for i in 0..L {
            for k in 0..K {
                sum = limbs!(s, j => s.add_low(sum[j], a[k][j], b[k][i]));
            }
            let multiple = s.add_low(zero, sum[0], s.splat(self.modulus.minus_inverse));
            // Adding `multiple * p` clears the lowest limb, so its carry is that limb over 2^52,
            // rounded up.
            sum[1] = s.add(sum[1], s.carry(s.add(sum[0], s.splat(MASK))));
            sum = limbs!(s, j => {
                let mut limb = if j + 1 < L { sum[j + 1] } else { zero };
                for k in 0..K {
                    limb = s.add_high(limb, a[k][j], b[k][i]);
                }
                limb = s.add_high(limb, multiple, self.prime(j));
                if j + 1 < L { s.add_low(limb, multiple, self.prime(j + 1)) } else { limb }
            });
        }
        sum
    }
}

impl<S: Ifma, const N: usize, const L: usize> Lanes for Radix52<S, N, L> {
    const WIDTH: usize = S::WIDTH;
    const BYTES: usize = 8 * N;
    type Pack = Limbs<S, L>;

    #[inline(always)]
    fn enter<R>(&self, work: impl FnOnce() -> R) -> R {
        self.simd.enter(work)
    }

    #[inline(always)]
    fn load(&self, bytes: &[u8]) -> Self::Pack {
        let bytes = &bytes[..8 * N * S::WIDTH];
        self.gather_limbs(|lane| &bytes[8 * N * lane..])
    }

    #[inline(always)]
    fn store(&self, pack: Self::Pack, bytes: &mut [u8]) {
        self.scatter_limbs(pack, &mut bytes[..8 * N * S::WIDTH], |lane| 8 * N * lane);
    }

    #[inline(always)]
    fn repeat(&self, bytes: &[u8]) -> Self::Pack {
        match bytes.len() / (8 * N) {
            1 => self.broadcast(bytemuck::pod_read_unaligned(bytes)),
            count => self.gather_limbs(|lane| &bytes[8 * N * (lane & (count - 1))..]),
        }
    }

    #[inline(always)]
    fn zip(&self, mut a: Self::Pack, mut b: Self::Pack) -> [Self::Pack; 2] {
        for i in 0..L {
            [a[i], b[i]] = self.simd.zip(a[i], b[i]);
        }
        [a, b]
    }

    #[inline(always)]
    fn unzip(&self, mut a: Self::Pack, mut b: Self::Pack) -> [Self::Pack; 2] {
        for i in 0..L {
            [a[i], b[i]] = self.simd.unzip(a[i], b[i]);
        }
        [a, b]
    }

    #[inline(always)]
    fn add(&self, a: Self::Pack, b: Self::Pack) -> Self::Pack {
        self.reduce(limbs!(self.simd, i => self.simd.add(a[i], b[i])))
    }

    #[inline(always)]
    fn sub(&self, a: Self::Pack, b: Self::Pack) -> Self::Pack {
        self.lift(limbs!(self.simd, i => self.simd.sub(a[i], b[i])))
    }

    #[inline(always)]
    fn mul(&self, a: Self::Pack, b: Self::Pack) -> Self::Pack {
        self.mul_twiddle(a, self.raise(b))
    }
}

impl<S: Ifma, const N: usize, const L: usize> Butterflies for Radix52<S, N, L> {
    const PLANES: usize = 1;
    const WIDE: bool = true;
    type Twiddle = Self::Pack;

    #[inline(always)]
    fn encode(&self, factors: Self::Pack) -> [Self::Pack; 2] {
        [factors; 2]
    }

    #[inline(always)]
    fn twiddle(&self, planes: [&[u8]; 2]) -> Self::Pack {
        self.raise(self.repeat(planes[0]))
    }

    #[inline(always)]
    fn mul_twiddle(&self, a: Self::Pack, w: Self::Pack) -> Self::Pack {
        self.reduce(self.montgomery([a], [w]))
    }

    #[inline(always)]
    fn merge(&self, x: Self::Pack, y: Self::Pack, w: Self::Pack) -> [Self::Pack; 2] {
        [self.add(x, y), self.mul_twiddle(self.difference(x, y), w)]
    }
}

#[cfg(feature = "curves")]
impl<S: Ifma, const N: usize, const L: usize> super::Coordinates for Radix52<S, N, L> {
    #[inline(always)]
    fn gather<'a>(&self, source: impl Fn(usize) -> &'a [u8]) -> Self::Pack {
        self.gather_limbs(source)
    }

    #[inline(always)]
    fn scatter(&self, pack: Self::Pack, bytes: &mut [u8], offset: impl Fn(usize) -> usize) {
        self.scatter_limbs(pack, bytes, offset);
    }

    #[inline(always)]
    fn zero(&self) -> Self::Pack {
        [self.simd.splat(0); L]
    }

    #[inline(always)]
    fn equal(&self, a: Self::Pack, b: Self::Pack) -> u32 {
        let s = self.simd;
        let mut differing = s.splat(0);
        for i in 0..L {
            differing = s.or(differing, s.sub(a[i], b[i]));
        }
        s.less(s.and(differing, s.splat(MASK)), s.splat(1))
    }

    #[inline(always)]
    fn select(&self, mask: u32, a: Self::Pack, b: Self::Pack) -> Self::Pack {
        limbs!(self.simd, i => self.simd.select(mask, a[i], b[i]))
    }

    #[inline(always)]
    fn complement(&self, a: Self::Pack) -> Self::Pack {
        self.difference(self.zero(), a)
    }

    #[inline(always)]
    fn sub_loose(&self, a: Self::Pack, b: Self::Pack) -> Self::Pack {
        self.difference(a, b)
    }

    #[inline(always)]
    fn mul_loose(&self, a: Self::Pack, b: Self::Pack) -> Self::Pack {
        self.normalize(self.montgomery([a], [self.raise(b)]))
    }

    #[inline(always)]
    fn dot(&self, a: [Self::Pack; 2], b: [Self::Pack; 2]) -> Self::Pack {
        self.reduce(self.montgomery(a, [self.raise(b[0]), self.raise(b[1])]))
    }

    #[inline(always)]
    fn invert_first(&self, a: Self::Pack) -> Self::Pack {
        let mut elements = [[0; N]; 8];
        self.store(a, bytemuck::cast_slice_mut(&mut elements));
        self.broadcast(self.modulus.invert(&elements[0]))
    }
}
