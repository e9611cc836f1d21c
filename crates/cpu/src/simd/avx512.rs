//! AVX-512: words in vectors of 64 bytes.

use std::arch::x86_64::*;

use bytemuck::pod_read_unaligned as read;

use super::ifma::Avx512Ifma;
use super::{Target, intrinsics, target};
use crate::field::Words;

target!(
    /// A token that proves AVX-512 (F, BW, DQ and VL) was detected.
    Avx512, is_x86_feature_detected, "avx512f", "avx512bw", "avx512dq", "avx512vl"
);

/// Permutation indices for lanes of `size` bytes: result `half` (0 or 1) of a zip or of an unzip.
const fn indices(size: usize, zip: bool, half: usize) -> __m512i {
    let (mut bytes, lanes, mut lane) = ([0u8; 64], 64 / size, 0);
    while lane < lanes {
        let zipped = lane % 2 * lanes + half * lanes / 2 + lane / 2;
        bytes[lane * size] = if zip { zipped } else { 2 * lane + half } as u8;
        lane += 1;
    }
    // SAFETY: both types are 64 bytes of plain integers.
    unsafe { std::mem::transmute(bytes) }
}

/// The methods that differ between word sizes only in the names of their intrinsics.
macro_rules! common {
    ($size:literal, $pick:ident, $add:ident, $sub:ident, $min:ident, $less:ident, $add_if:ident, $mul:ident) => {
        const WIDTH: usize = 64 / $size;
        type Vector = __m512i;

        #[inline(always)]
        fn repeat(self, bytes: &[u8]) -> __m512i {
            // SAFETY: `self` proves the instructions, and the last arm reads a slice of exactly 64
            // bytes.
            unsafe {
                match bytes.len() {
                    2 => _mm512_set1_epi16(read(bytes)),
                    4 => _mm512_set1_epi32(read(bytes)),
                    8 => _mm512_set1_epi64(read(bytes)),
                    16 => _mm512_broadcast_i32x4(read(bytes)),
                    32 => _mm512_broadcast_i64x4(read(bytes)),
                    _ => _mm512_loadu_si512(bytes[..64].as_ptr().cast()),
                }
            }
        }

        #[inline(always)]
        fn store(self, a: __m512i, bytes: &mut [u8]) {
            // SAFETY: `self` proves the instruction, which writes a slice of exactly 64 bytes.
            unsafe { _mm512_storeu_si512(bytes[..64].as_mut_ptr().cast(), a) }
        }

        intrinsics! {
            fn zip(a: __m512i, b: __m512i) -> [__m512i; 2] {
                let halves = const { [indices($size, true, 0), indices($size, true, 1)] };
                [$pick(a, halves[0], b), $pick(a, halves[1], b)]
            }
            fn unzip(a: __m512i, b: __m512i) -> [__m512i; 2] {
                let halves = const { [indices($size, false, 0), indices($size, false, 1)] };
                [$pick(a, halves[0], b), $pick(a, halves[1], b)]
            }
            fn add(a: __m512i, b: __m512i) -> __m512i { $add(a, b) }
            fn sub(a: __m512i, b: __m512i) -> __m512i { $sub(a, b) }
            fn min(a: __m512i, b: __m512i) -> __m512i { $min(a, b) }
            fn sub_modulo(a: __m512i, b: __m512i, p: __m512i) -> __m512i {
                let difference = $sub(a, b);
                $add_if(difference, $less(a, b), difference, p)
            }
            fn mul_low(a: __m512i, b: __m512i) -> __m512i { $mul(a, b) }
        }
    };
}

impl Words<2> for Avx512 {
    common! {
        2, _mm512_permutex2var_epi16, _mm512_add_epi16, _mm512_sub_epi16, _mm512_min_epu16,
        _mm512_cmplt_epu16_mask, _mm512_mask_add_epi16, _mm512_mullo_epi16
    }

    intrinsics! {
        fn mul_high(a: __m512i, b: __m512i) -> __m512i { _mm512_mulhi_epu16(a, b) }
    }
}

/// Swaps the 32-bit halves of each 64 bits.
const SWAP: i32 = 0b10_11_00_01;

impl Words<4> for Avx512 {
    common! {
        4, _mm512_permutex2var_epi32, _mm512_add_epi32, _mm512_sub_epi32, _mm512_min_epu32,
        _mm512_cmplt_epu32_mask, _mm512_mask_add_epi32, _mm512_mullo_epi32
    }

    intrinsics! {
        fn mul_high(a: __m512i, b: __m512i) -> __m512i {
            let odd = product(_mm512_shuffle_epi32::<SWAP>(a), _mm512_shuffle_epi32::<SWAP>(b));
            _mm512_mask_shuffle_epi32::<SWAP>(odd, 0x5555, product(a, b))
        }
    }
}

/// The 64-bit products of the low 32 bits of each 64.
///
/// This is assembly because, with the intrinsic, the compiler recognises a 64-bit high product and
/// turns it into scalar code.
#[inline]
#[target_feature(enable = "avx512f")]
fn product(a: __m512i, b: __m512i) -> __m512i {
    let product;
    // SAFETY: the instruction is enabled, and touches only these registers.
    unsafe {
        std::arch::asm!(
            "vpmuludq {}, {}, {}",
            lateout(zmm_reg) product,
            in(zmm_reg) a,
            in(zmm_reg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    product
}

macro_rules! long_words {
    () => {
        common! {
            8, _mm512_permutex2var_epi64, _mm512_add_epi64, _mm512_sub_epi64, _mm512_min_epu64,
            _mm512_cmplt_epu64_mask, _mm512_mask_add_epi64, _mm512_mullo_epi64
        }

        intrinsics! {
            fn mul_high(a: __m512i, b: __m512i) -> __m512i {
                let (add, high) = (_mm512_add_epi64, _mm512_srli_epi64::<32>);
                let [a_high, b_high] = [_mm512_shuffle_epi32::<SWAP>(a), _mm512_shuffle_epi32::<SWAP>(b)];
                let first = add(product(a_high, b), high(product(a, b)));
                let second = add(product(a, b_high), _mm512_maskz_mov_epi32(0x5555, first));
                add(add(product(a_high, b_high), high(first)), high(second))
            }
        }
    };
}

impl Words<8> for Avx512 {
    long_words!();

    intrinsics! {
        // Without the carries out of its low word, the quotient is at most 2 too small.
        fn shoup_approximate(a: __m512i, w: [__m512i; 2], p: __m512i) -> __m512i {
            let (add, high) = (_mm512_add_epi64, _mm512_srli_epi64::<32>);
            let [a_high, q_high] = [_mm512_shuffle_epi32::<SWAP>(a), _mm512_shuffle_epi32::<SWAP>(w[1])];
            let middle = add(high(product(a_high, w[1])), high(product(a, q_high)));
            let multiple = _mm512_mullo_epi64(add(product(a_high, q_high), middle), p);
            let rest = _mm512_sub_epi64(_mm512_mullo_epi64(a, w[0]), multiple);
            _mm512_min_epu64(rest, _mm512_sub_epi64(rest, add(p, p)))
        }
    }
}

/// AVX-512 for the one prime `2^64 - 2^32 + 1`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Goldilocks(pub Avx512);

impl Goldilocks {
    pub const PRIME: u64 = 0xffff_ffff_0000_0001;

    intrinsics! {
        // Two values below the prime whose difference is `a / 2^32`, as `1 / 2^32` is `1 - 2^32`.
        fn over_2_to_the_32(a: __m512i) -> [__m512i; 2] {
            [_mm512_srli_epi64::<32>(a), product(a, _mm512_set1_epi32(-1))]
        }
        // Half `i` of `a` times the low half of `b[i]`, and then times its high half.
        fn products_by_halves(a: __m512i, b: [__m512i; 2]) -> [[__m512i; 2]; 2] {
            let swap = _mm512_shuffle_epi32::<SWAP>;
            let high = swap(a);
            [[product(a, b[0]), product(high, b[1])], [product(a, swap(b[0])), product(high, swap(b[1]))]]
        }
    }
}

impl Target for Goldilocks {
    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        self.0.enter(work)
    }
}

impl Words<8> for Goldilocks {
    long_words!();

    // With `f = 2^32` and `a = a0 + a1 f`, the product `a b / f^2` is `(a0 (b / f) + a1 b) / f`.
    #[inline(always)]
    fn prepare(self, b: __m512i, _inverse: __m512i) -> [__m512i; 2] {
        let p = self.repeat(&Self::PRIME.to_le_bytes());
        let [high, low] = self.over_2_to_the_32(b);
        [self.sub_modulo(high, low, p), self.sub(p, b)]
    }

    #[inline(always)]
    fn montgomery(self, a: __m512i, b: [__m512i; 2], p: __m512i) -> [__m512i; 2] {
        let [low, high] = self.products_by_halves(a, b);
        let [carried, subtrahend] = self.over_2_to_the_32(self.sub_modulo(low[0], low[1], p));
        // The sum is at most `(f - 1)^2 + f - 1`, which is `p - 1`.
        [self.sub_modulo(self.add(high[0], carried), high[1], p), subtrahend]
    }
}

/// For primes below 2^50, whose butterflies stay within 52 bits.
impl Words<8> for Avx512Ifma {
    long_words!();

    intrinsics! {
        fn shoup(a: __m512i, w: [__m512i; 2], p: __m512i) -> __m512i {
            let zero = _mm512_setzero_si512();
            let multiple = _mm512_madd52hi_epu64(zero, a, _mm512_srli_epi64::<12>(w[1]));
            let product = _mm512_madd52lo_epu64(zero, a, w[0]);
            let rest = _mm512_madd52lo_epu64(product, multiple, _mm512_sub_epi64(zero, p));
            _mm512_and_si512(rest, _mm512_set1_epi64((1 << 52) - 1))
        }
    }
}
