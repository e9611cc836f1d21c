//! One element at a time, in 64-bit words.

use std::hint::select_unpredictable;

use super::{Butterflies, Lanes, Modulus};
use crate::simd::{Portable, Target};

/// The one step of a long multiplication that instructions can speed up.
pub(crate) trait Multiplier: Target {
    /// Adds `a * b` to the `N + 1` words of `sum` and `top`, which must hold the result.
    fn add_row<const N: usize>(self, sum: &mut [u64; N], top: &mut u64, a: &[u64; N], b: u64);
}

impl Multiplier for Portable {
    #[inline(always)]
    fn add_row<const N: usize>(self, sum: &mut [u64; N], top: &mut u64, a: &[u64; N], b: u64) {
        let mut carry = 0;
        for i in 0..N {
            (sum[i], carry) = a[i].carrying_mul_add(b, carry, sum[i]);
        }
        *top = top.wrapping_add(carry);
    }
}

/// `a + b`, or with `SUBTRACT` `a - b`, and whether it wrapped.
#[inline(always)]
fn chain<const N: usize, const SUBTRACT: bool>(a: [u64; N], b: [u64; N]) -> ([u64; N], bool) {
    let (mut result, mut carry) = ([0; N], false);
    for i in 0..N {
        // The compiler keeps the carry in its flag only when given the intrinsics.
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::x86_64::{_addcarry_u64, _subborrow_u64};
            let step = if SUBTRACT { _subborrow_u64 } else { _addcarry_u64 };
            carry = step(carry.into(), a[i], b[i], &mut result[i]) != 0;
        }
        #[cfg(not(target_arch = "x86_64"))]
        {
            let step = if SUBTRACT { u64::borrowing_sub } else { u64::carrying_add };
            (result[i], carry) = step(a[i], b[i], carry);
        }
    }
    (result, carry)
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
    multiplier: M,
    modulus: Modulus<N>,
}

impl<M: Multiplier, const N: usize> Radix64<M, N> {
    pub fn new(multiplier: M, modulus: Modulus<N>) -> Self {
        Self { multiplier, modulus }
    }

    /// Takes a value below `2p` to one below `p`.
    #[inline(always)]
    fn reduce(&self, a: [u64; N]) -> [u64; N] {
        let (less, borrowed) = chain::<N, true>(a, self.modulus.words);
        choose(borrowed, a, less)
    }

    /// `sum of a[k] * b[k] / R`, plus less than `p`. The `a` and `p` must sum to less than `R`.
    #[inline(always)]
    fn montgomery<const K: usize>(&self, a: [[u64; N]; K], b: [[u64; N]; K]) -> [u64; N] {
        let mut sum = [0; N];
        for i in 0..N {
            let mut top = 0;
            for k in 0..K {
                self.multiplier.add_row(&mut sum, &mut top, &a[k], b[k][i]);
            }
            let multiple = sum[0].wrapping_mul(self.modulus.minus_inverse);
            self.multiplier.add_row(&mut sum, &mut top, &self.modulus.words, multiple);
            for j in 1..N {
                sum[j - 1] = sum[j];
            }
            sum[N - 1] = top;
        }
        sum
    }
}

impl<M: Multiplier, const N: usize> Lanes for Radix64<M, N> {
    const WIDTH: usize = 1;
    const BYTES: usize = 8 * N;
    type Pack = [u64; N];

    #[inline(always)]
    fn enter<R>(&self, work: impl FnOnce() -> R) -> R {
        self.multiplier.enter(work)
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
        self.reduce(chain::<N, false>(a, b).0)
    }

    #[inline(always)]
    fn sub(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        let (difference, borrowed) = chain::<N, true>(a, b);
        chain::<N, false>(difference, choose(borrowed, self.modulus.words, [0; N])).0
    }

    #[inline(always)]
    fn mul(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        self.reduce(self.montgomery([a], [b]))
    }
}

impl<M: Multiplier, const N: usize> Butterflies for Radix64<M, N> {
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
    fn twist(&self, a: [u64; N], w: [u64; N]) -> [u64; N] {
        self.mul(w, a)
    }

    #[inline(always)]
    fn merge(&self, x: [u64; N], y: [u64; N], w: [u64; N]) -> [[u64; N]; 2] {
        let loose = chain::<N, false>(chain::<N, true>(x, y).0, self.modulus.words).0;
        [self.add(x, y), self.twist(loose, w)]
    }
}

#[cfg(feature = "curves")]
impl<M: Multiplier, const N: usize> super::Coordinates for Radix64<M, N> {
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
        chain::<N, true>(self.modulus.words, a).0
    }

    #[inline(always)]
    fn sub_loose(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        chain::<N, false>(a, self.complement(b)).0
    }

    #[inline(always)]
    fn mul_loose(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        self.montgomery([a], [b])
    }

    #[inline(always)]
    fn dot(&self, a: [[u64; N]; 2], b: [[u64; N]; 2]) -> [u64; N] {
        self.reduce(self.montgomery(a, b))
    }

    fn invert_first(&self, a: [u64; N]) -> [u64; N] {
        self.modulus.invert(&a)
    }
}
