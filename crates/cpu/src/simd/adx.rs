//! Multiword arithmetic with MULX, ADCX and ADOX, whose assembly the curves' own fields share.

use snarkjet_algebra::adx;
pub(crate) use snarkjet_algebra::adx::Adx;

use super::Target;
use crate::field::{Modulus, Multiword};

impl Target for Adx {
    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}

impl Multiword for Adx {
    #[inline(always)]
    fn add<const N: usize>(self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        adx::add(a, b)
    }

    #[inline(always)]
    fn sub<const N: usize>(self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        adx::sub(a, b)
    }

    #[inline(always)]
    fn sub_modulo<const N: usize>(self, a: [u64; N], b: [u64; N], p: &[u64; N]) -> [u64; N] {
        adx::sub_modulo(a, b, p)
    }

    #[inline(always)]
    fn reduce<const N: usize>(self, a: [u64; N], p: &[u64; N]) -> [u64; N] {
        adx::reduce(a, p)
    }

    #[inline(always)]
    fn montgomery<const N: usize, const K: usize>(
        self,
        a: [[u64; N]; K],
        b: [[u64; N]; K],
        modulus: &Modulus<N>,
    ) -> [u64; N] {
        self.sum_of_products(&a, &b, modulus)
    }
}
