//! One element at a time, in 64-bit words.

use std::hint::select_unpredictable;

use super::{Butterflies, Lanes, Modulus};
use crate::simd::{Portable, Target};

/// Integers of `N` words. The provided methods are the portable ones.
pub(crate) trait Multiword: Target {
    /// `a + b`, wrapping.
    #[inline(always)]
    fn add<const N: usize>(self, mut a: [u64; N], b: [u64; N]) -> [u64; N] {
        let mut carry = false;
        for i in 0..N {
            (a[i], carry) = a[i].carrying_add(b[i], carry);
        }
        a
    }

    /// `a - b`, wrapping.
    #[inline(always)]
    fn sub<const N: usize>(self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        borrowing_sub(a, b).0
    }

    /// `a - b`, plus `p` if `a < b`.
    #[inline]
    fn sub_modulo<const N: usize>(self, a: [u64; N], b: [u64; N], p: &[u64; N]) -> [u64; N] {
        let (difference, borrowed) = borrowing_sub(a, b);
        self.add(difference, choose(borrowed, *p, [0; N]))
    }

    /// `a - p`, unless `a < p`.
    #[inline]
    fn reduce<const N: usize>(self, a: [u64; N], p: &[u64; N]) -> [u64; N] {
        let (difference, borrowed) = borrowing_sub(a, *p);
        choose(borrowed, a, difference)
    }

    /// As [`sum_of_products`](snarkjet_algebra::montgomery::Reduction::sum_of_products).
    #[inline]
    fn montgomery<const N: usize, const K: usize>(
        self,
        a: [[u64; N]; K],
        b: [[u64; N]; K],
        modulus: &Modulus<N>,
    ) -> [u64; N] {
        modulus.sum_of_products(&a, &b)
    }
}

impl Multiword for Portable {
    #[cfg(target_family = "wasm")]
    #[inline(always)]
    fn montgomery<const N: usize, const K: usize>(
        self,
        a: [[u64; N]; K],
        b: [[u64; N]; K],
        modulus: &Modulus<N>,
    ) -> [u64; N] {
        super::narrow::montgomery(&a, &b, modulus)
    }
}

#[inline(always)]
fn borrowing_sub<const N: usize>(mut a: [u64; N], b: [u64; N]) -> ([u64; N], bool) {
    let mut borrow = false;
    for i in 0..N {
        (a[i], borrow) = a[i].borrowing_sub(b[i], borrow);
    }
    (a, borrow)
}

#[inline(always)]
fn choose<const N: usize>(condition: bool, mut a: [u64; N], b: [u64; N]) -> [u64; N] {
    for i in 0..N {
        a[i] = select_unpredictable(condition, a[i], b[i]);
    }
    a
}

/// Montgomery arithmetic on `N` words.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Radix64<M, const N: usize> {
    words: M,
    modulus: Modulus<N>,
}

impl<M: Multiword, const N: usize> Radix64<M, N> {
    pub fn new(words: M, modulus: Modulus<N>) -> Self {
        Self { words, modulus }
    }

    /// Takes a value below `2p` to one below `p`.
    #[inline(always)]
    fn reduce(&self, a: [u64; N]) -> [u64; N] {
        self.words.reduce(a, &self.modulus.words)
    }

    /// `a - b + p`.
    #[inline(always)]
    fn difference(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        self.words.add(self.words.sub(a, b), self.modulus.words)
    }
}

impl<M: Multiword, const N: usize> Lanes for Radix64<M, N> {
    const WIDTH: usize = 1;
    const BYTES: usize = 8 * N;
    type Pack = [u64; N];

    #[inline(always)]
    fn enter<R>(&self, work: impl FnOnce() -> R) -> R {
        self.words.enter(work)
    }

    #[inline(always)]
    fn load(&self, bytes: &[u8]) -> [u64; N] {
        bytemuck::pod_read_unaligned(&bytes[..8 * N])
    }

    #[inline(always)]
    fn store(&self, pack: [u64; N], bytes: &mut [u8]) {
        bytes[..8 * N].copy_from_slice(bytemuck::bytes_of(&pack));
    }

    #[inline(always)]
    fn repeat(&self, bytes: &[u8]) -> [u64; N] {
        self.load(bytes)
    }

    #[inline(always)]
    fn zip(&self, a: [u64; N], b: [u64; N]) -> [[u64; N]; 2] {
        [a, b]
    }

    #[inline(always)]
    fn unzip(&self, a: [u64; N], b: [u64; N]) -> [[u64; N]; 2] {
        [a, b]
    }

    #[inline(always)]
    fn add(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        self.reduce(self.words.add(a, b))
    }

    #[inline(always)]
    fn sub(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        self.words.sub_modulo(a, b, &self.modulus.words)
    }

    #[inline(always)]
    fn mul(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        self.reduce(self.words.montgomery([a], [b], &self.modulus))
    }
}

impl<M: Multiword, const N: usize> Butterflies for Radix64<M, N> {
    const PLANES: usize = 1;
    const WIDE: bool = true;
    type Twiddle = [u64; N];

    #[inline(always)]
    fn encode(&self, factors: [u64; N]) -> [[u64; N]; 2] {
        [factors; 2]
    }

    #[inline(always)]
    fn twiddle(&self, planes: [&[u8]; 2]) -> [u64; N] {
        self.load(planes[0])
    }

    #[inline(always)]
    fn mul_twiddle(&self, a: [u64; N], w: [u64; N]) -> [u64; N] {
        self.mul(w, a)
    }

    #[inline(always)]
    fn merge(&self, x: [u64; N], y: [u64; N], w: [u64; N]) -> [[u64; N]; 2] {
        [self.add(x, y), self.mul_twiddle(self.difference(x, y), w)]
    }
}

#[cfg(feature = "curves")]
impl<M: Multiword, const N: usize> super::Coordinates for Radix64<M, N> {
    #[inline(always)]
    fn gather<'a>(&self, source: impl Fn(usize) -> &'a [u8]) -> [u64; N] {
        self.load(source(0))
    }

    #[inline(always)]
    fn scatter(&self, pack: [u64; N], bytes: &mut [u8], offset: impl Fn(usize) -> usize) {
        self.store(pack, &mut bytes[offset(0)..]);
    }

    #[inline(always)]
    fn zero(&self) -> [u64; N] {
        [0; N]
    }

    #[inline(always)]
    fn equal(&self, a: [u64; N], b: [u64; N]) -> u32 {
        u32::from(a[0] == b[0] && (1..N).all(|i| a[i] == b[i]))
    }

    #[inline(always)]
    fn select(&self, mask: u32, a: [u64; N], b: [u64; N]) -> [u64; N] {
        choose(mask & 1 == 1, a, b)
    }

    #[inline(always)]
    fn complement(&self, a: [u64; N]) -> [u64; N] {
        self.words.sub(self.modulus.words, a)
    }

    #[inline(always)]
    fn sub_loose(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        self.difference(a, b)
    }

    #[inline(always)]
    fn mul_loose(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        self.words.montgomery([a], [b], &self.modulus)
    }

    #[inline(always)]
    fn dot(&self, a: [[u64; N]; 2], b: [[u64; N]; 2]) -> [u64; N] {
        self.reduce(self.words.montgomery(a, b, &self.modulus))
    }

    fn invert_first(&self, a: [u64; N]) -> [u64; N] {
        self.modulus.invert(&a)
    }
}
