//! AVX2: words in vectors of 32 bytes.

use std::arch::x86_64::*;

use bytemuck::pod_read_unaligned as read;

use super::{intrinsics, target};
use crate::field::Words;

target!(
    /// A token that proves AVX2 was detected.
    Avx2, is_x86_feature_detected, "avx2"
);

/// Swaps the 32-bit halves of each 64 bits.
const SWAP: i32 = 0b10_11_00_01;
/// Takes four items to the even ones, then the odd ones.
const EVEN_FIRST: i32 = 0b11_01_10_00;

/// The methods that differ between word sizes only in the names of their intrinsics.
///
/// `$sort` moves the even words of each 16 bytes to their first eight.
macro_rules! common {
    ($size:literal, $add:ident, $sub:ident, $zip_low:ident, $zip_high:ident, $sort:path) => {
        const WIDTH: usize = 32 / $size;
        type Vector = __m256i;

        #[inline(always)]
        fn store(self, a: __m256i, bytes: &mut [u8]) {
            bytes.copy_from_slice(bytemuck::bytes_of(&a));
        }

        intrinsics! {
            fn repeat(bytes: &[u8]) -> __m256i {
                match bytes.len() {
                    2 => _mm256_set1_epi16(read(bytes)),
                    4 => _mm256_set1_epi32(read(bytes)),
                    8 => _mm256_set1_epi64x(read(bytes)),
                    16 => _mm256_broadcastsi128_si256(read(bytes)),
                    _ => read(bytes),
                }
            }
            fn zip(a: __m256i, b: __m256i) -> [__m256i; 2] { halves($zip_low(a, b), $zip_high(a, b)) }
            fn unzip(a: __m256i, b: __m256i) -> [__m256i; 2] {
                let [low, high] = halves($sort(a), $sort(b));
                [_mm256_unpacklo_epi64(low, high), _mm256_unpackhi_epi64(low, high)]
            }
            fn add(a: __m256i, b: __m256i) -> __m256i { $add(a, b) }
            fn sub(a: __m256i, b: __m256i) -> __m256i { $sub(a, b) }
        }
    };
}

/// The methods of the word sizes that have an unsigned minimum and a low product.
macro_rules! short_words {
    ($add:ident, $sub:ident, $min:ident, $equal:ident, $mul:ident) => {
        intrinsics! {
            fn min(a: __m256i, b: __m256i) -> __m256i { $min(a, b) }
            fn sub_modulo(a: __m256i, b: __m256i, p: __m256i) -> __m256i {
                $add($sub(a, b), _mm256_andnot_si256($equal($min(a, b), b), p))
            }
            fn mul_low(a: __m256i, b: __m256i) -> __m256i { $mul(a, b) }
        }
    };
}

/// The low halves of `a` and `b`, then their high halves.
#[inline]
#[target_feature(enable = "avx2")]
fn halves(a: __m256i, b: __m256i) -> [__m256i; 2] {
    [_mm256_permute2x128_si256::<0x20>(a, b), _mm256_permute2x128_si256::<0x31>(a, b)]
}

#[inline]
#[target_feature(enable = "avx2")]
fn sort_16_bit_words(a: __m256i) -> __m256i {
    const ORDER: [u8; 16] = [0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15];
    _mm256_shuffle_epi8(a, bytemuck::cast([ORDER; 2]))
}

/// All ones in the 64-bit lanes where `a < b`, unsigned.
#[inline]
#[target_feature(enable = "avx2")]
fn less(a: __m256i, b: __m256i) -> __m256i {
    let sign = _mm256_set1_epi64x(i64::MIN);
    _mm256_cmpgt_epi64(_mm256_xor_si256(b, sign), _mm256_xor_si256(a, sign))
}

impl Words<2> for Avx2 {
    common! {
        2, _mm256_add_epi16, _mm256_sub_epi16, _mm256_unpacklo_epi16, _mm256_unpackhi_epi16,
        sort_16_bit_words
    }
    short_words! {
        _mm256_add_epi16, _mm256_sub_epi16, _mm256_min_epu16, _mm256_cmpeq_epi16, _mm256_mullo_epi16
    }

    intrinsics! {
        fn mul_high(a: __m256i, b: __m256i) -> __m256i { _mm256_mulhi_epu16(a, b) }
    }
}

impl Words<4> for Avx2 {
    common! {
        4, _mm256_add_epi32, _mm256_sub_epi32, _mm256_unpacklo_epi32, _mm256_unpackhi_epi32,
        _mm256_shuffle_epi32::<EVEN_FIRST>
    }
    short_words! {
        _mm256_add_epi32, _mm256_sub_epi32, _mm256_min_epu32, _mm256_cmpeq_epi32, _mm256_mullo_epi32
    }

    intrinsics! {
        fn mul_high(a: __m256i, b: __m256i) -> __m256i {
            let odd = _mm256_mul_epu32(_mm256_shuffle_epi32::<SWAP>(a), _mm256_shuffle_epi32::<SWAP>(b));
            _mm256_blend_epi32::<0x55>(odd, _mm256_shuffle_epi32::<SWAP>(_mm256_mul_epu32(a, b)))
        }
    }
}

impl Words<8> for Avx2 {
    common! {
        8, _mm256_add_epi64, _mm256_sub_epi64, _mm256_unpacklo_epi64, _mm256_unpackhi_epi64,
        std::convert::identity
    }

    intrinsics! {
        fn min(a: __m256i, b: __m256i) -> __m256i { _mm256_blendv_epi8(b, a, less(a, b)) }
        fn sub_modulo(a: __m256i, b: __m256i, p: __m256i) -> __m256i {
            _mm256_add_epi64(_mm256_sub_epi64(a, b), _mm256_and_si256(less(a, b), p))
        }
        fn mul_low(a: __m256i, b: __m256i) -> __m256i {
            let (mul, swap) = (_mm256_mul_epu32, _mm256_shuffle_epi32::<SWAP>);
            let cross = _mm256_add_epi64(mul(swap(a), b), mul(a, swap(b)));
            _mm256_add_epi64(mul(a, b), _mm256_slli_epi64::<32>(cross))
        }
        fn mul_high(a: __m256i, b: __m256i) -> __m256i {
            let (mul, swap) = (_mm256_mul_epu32, _mm256_shuffle_epi32::<SWAP>);
            let (add, high) = (_mm256_add_epi64, _mm256_srli_epi64::<32>);
            let first = add(mul(swap(a), b), high(mul(a, b)));
            let second = add(mul(a, swap(b)), _mm256_blend_epi32::<0x55>(_mm256_setzero_si256(), first));
            add(add(mul(swap(a), swap(b)), high(first)), high(second))
        }
    }
}
