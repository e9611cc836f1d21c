//! Rows of a long multiplication on two carry chains, with MULX, ADCX and ADOX.

use std::arch::asm;

use super::{Portable, target};
use crate::field::Multiplier;

target!(
    /// The proof of ADX and BMI2.
    Adx, is_x86_feature_detected, "adx", "bmi2"
);

/// Adds the low halves of the products on the overflow flag, and the high ones on the carry flag.
macro_rules! row {
    ($a:ident, $b:ident, $top:ident, $($offset:literal: $word:ident $next:ident),+) => {
        asm!(
            "xor {low:e}, {low:e}",
            $(
                concat!("mulx {high}, {low}, [{a} + ", $offset, "]"),
                concat!("adox {", stringify!($word), "}, {low}"),
                concat!("adcx {", stringify!($next), "}, {high}"),
            )+
            "mov {low:e}, 0",
            "adox {top}, {low}",
            $($word = inout(reg) *$word,)+
            top = inout(reg) *$top,
            a = in(reg) $a.as_ptr(),
            in("rdx") $b,
            low = out(reg) _,
            high = out(reg) _,
            options(pure, readonly, nostack),
        )
    };
}

impl Multiplier for Adx {
    #[inline(always)]
    fn add_row<const N: usize>(self, sum: &mut [u64; N], top: &mut u64, a: &[u64; N], b: u64) {
        match sum.as_mut_slice() {
            // SAFETY: `self` proves the instructions, and `a` has the four words that are read.
            [t0, t1, t2, t3] => unsafe {
                row!(a, b, top, 0: t0 t1, 8: t1 t2, 16: t2 t3, 24: t3 top)
            },
            // SAFETY: the same, with six words.
            [t0, t1, t2, t3, t4, t5] => unsafe {
                row!(a, b, top, 0: t0 t1, 8: t1 t2, 16: t2 t3, 24: t3 t4, 32: t4 t5, 40: t5 top)
            },
            _ => Portable.add_row(sum, top, a, b),
        }
    }
}
