//! NEON: words in vectors of 16 bytes. It has no 64-bit product, so those words stay scalar.

use std::arch::aarch64::*;

use bytemuck::{cast, pod_read_unaligned as read};

use super::{intrinsics, target};
use crate::field::Words;

target!(
    /// A token that proves NEON was detected.
    Neon, is_aarch64_feature_detected, "neon"
);

macro_rules! words {
    (
        $size:literal, $vector:ty, $zip:ident, $unzip:ident, $add:ident, $sub:ident, $min:ident,
        $less:ident, $and:ident, $mul:ident, $low_half:ident, $mul_first:ident, $mul_second:ident
    ) => {
        impl Words<$size> for Neon {
            const WIDTH: usize = 16 / $size;
            type Vector = $vector;

            #[inline(always)]
            fn store(self, a: $vector, bytes: &mut [u8]) {
                bytes.copy_from_slice(bytemuck::bytes_of(&a));
            }

            intrinsics! {
                fn repeat(bytes: &[u8]) -> $vector {
                    match bytes.len() {
                        2 => cast(vdupq_n_u16(read(bytes))),
                        4 => cast(vdupq_n_u32(read(bytes))),
                        8 => cast(vdupq_n_u64(read(bytes))),
                        _ => read(bytes),
                    }
                }
                fn zip(a: $vector, b: $vector) -> [$vector; 2] { cast($zip(a, b)) }
                fn unzip(a: $vector, b: $vector) -> [$vector; 2] { cast($unzip(a, b)) }
                fn add(a: $vector, b: $vector) -> $vector { $add(a, b) }
                fn sub(a: $vector, b: $vector) -> $vector { $sub(a, b) }
                fn min(a: $vector, b: $vector) -> $vector { $min(a, b) }
                fn sub_modulo(a: $vector, b: $vector, p: $vector) -> $vector {
                    $add($sub(a, b), $and($less(a, b), p))
                }
                fn mul_low(a: $vector, b: $vector) -> $vector { $mul(a, b) }
                fn mul_high(a: $vector, b: $vector) -> $vector {
                    $unzip(cast($mul_first($low_half(a), $low_half(b))), cast($mul_second(a, b))).1
                }
            }
        }
    };
}

words! {
    2, uint16x8_t, vzipq_u16, vuzpq_u16, vaddq_u16, vsubq_u16, vminq_u16,
    vcltq_u16, vandq_u16, vmulq_u16, vget_low_u16, vmull_u16, vmull_high_u16
}
words! {
    4, uint32x4_t, vzipq_u32, vuzpq_u32, vaddq_u32, vsubq_u32, vminq_u32,
    vcltq_u32, vandq_u32, vmulq_u32, vget_low_u32, vmull_u32, vmull_high_u32
}
