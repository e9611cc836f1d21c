//! The scalar fallback for every SIMD instruction set: vectors of one lane.

use std::hint::select_unpredictable;

use super::Target;
use crate::field::Words;

/// The instructions that every processor has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

impl Target for Portable {
    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}

macro_rules! words {
    ($($bytes:literal: $word:ty),+) => {$(
        impl Words<$bytes> for Portable {
            const WIDTH: usize = 1;
            type Vector = $word;

            #[inline(always)]
            fn repeat(self, bytes: &[u8]) -> $word {
                bytemuck::pod_read_unaligned(bytes)
            }

            #[inline(always)]
            fn store(self, a: $word, bytes: &mut [u8]) {
                bytes.copy_from_slice(&a.to_le_bytes());
            }

            #[inline(always)]
            fn zip(self, a: $word, b: $word) -> [$word; 2] {
                [a, b]
            }

            #[inline(always)]
            fn unzip(self, a: $word, b: $word) -> [$word; 2] {
                [a, b]
            }

            #[inline(always)]
            fn add(self, a: $word, b: $word) -> $word {
                a.wrapping_add(b)
            }

            #[inline(always)]
            fn sub(self, a: $word, b: $word) -> $word {
                a.wrapping_sub(b)
            }

            #[inline(always)]
            fn min(self, a: $word, b: $word) -> $word {
                select_unpredictable(a < b, a, b)
            }

            #[inline(always)]
            fn sub_modulo(self, a: $word, b: $word, p: $word) -> $word {
                a.wrapping_sub(b).wrapping_add(select_unpredictable(a < b, p, 0))
            }

            #[inline(always)]
            fn mul_low(self, a: $word, b: $word) -> $word {
                a.wrapping_mul(b)
            }

            #[inline(always)]
            fn mul_high(self, a: $word, b: $word) -> $word {
                a.carrying_mul(b, 0).1
            }
        }
    )+};
}

words!(2: u16, 4: u32, 8: u64);
