//! A scalar model of the IFMA instructions, so that their arithmetic is tested on any processor.

use std::array::from_fn;

use super::Target;
use crate::field::Ifma;

type Vector = [u64; 8];

const LIMB: u64 = (1 << 52) - 1;

#[derive(Clone, Copy, Debug)]
pub(crate) struct IfmaModel;

impl Target for IfmaModel {
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}

fn product(a: u64, b: u64) -> u128 {
    u128::from(a & LIMB) * u128::from(b & LIMB)
}

/// Defines methods by their value in lane `i`. Inlining them would only slow the build.
macro_rules! by_lane {
    ($i:ident; $(fn $name:ident($($argument:ident: $type:ty),*) $value:block)+) => {$(
        #[inline(never)]
        fn $name(self, $($argument: $type),*) -> Vector {
            from_fn(|$i| $value)
        }
    )+};
}

impl Ifma for IfmaModel {
    const WIDTH: usize = 8;
    type Vector = Vector;

    by_lane! { i;
        fn add(a: Vector, b: Vector) { a[i].wrapping_add(b[i]) }
        fn sub(a: Vector, b: Vector) { a[i].wrapping_sub(b[i]) }
        fn and(a: Vector, b: Vector) { a[i] & b[i] }
        fn or(a: Vector, b: Vector) { a[i] | b[i] }
        fn left(a: Vector, bits: usize) { a[i] << bits }
        fn right(a: Vector, bits: usize) { a[i] >> bits }
        fn carry(a: Vector) { (a[i] as i64 >> 52) as u64 }
        fn add_low(sum: Vector, a: Vector, b: Vector) {
            sum[i].wrapping_add(product(a[i], b[i]) as u64 & LIMB)
        }
        fn add_high(sum: Vector, a: Vector, b: Vector) {
            sum[i].wrapping_add((product(a[i], b[i]) >> 52) as u64)
        }
        fn select(mask: u32, a: Vector, b: Vector) { if mask >> i & 1 == 1 { a[i] } else { b[i] } }
    }

    fn splat(self, word: u64) -> Vector {
        [word; 8]
    }

    #[inline(never)]
    fn less(self, a: Vector, b: Vector) -> u32 {
        (0..8).map(|i| u32::from((a[i] as i64) < b[i] as i64) << i).sum()
    }

    #[inline(never)]
    fn zip(self, a: Vector, b: Vector) -> [Vector; 2] {
        from_fn(|half| from_fn(|i| [a, b][i % 2][4 * half + i / 2]))
    }

    #[inline(never)]
    fn unzip(self, a: Vector, b: Vector) -> [Vector; 2] {
        from_fn(|parity| from_fn(|i| [a, b][i / 4][2 * (i % 4) + parity]))
    }

    fn gather<'a>(self, source: impl Fn(usize) -> &'a [u8]) -> [Vector; 4] {
        from_fn(|word| from_fn(|i| bytemuck::pod_read_unaligned(&source(i)[8 * word..][..8])))
    }

    fn scatter(self, words: [Vector; 4], bytes: &mut [u8], offset: impl Fn(usize) -> usize) {
        for i in 0..8 {
            bytes[offset(i)..][..32]
                .copy_from_slice(bytemuck::bytes_of(&words.map(|word| word[i])));
        }
    }
}
