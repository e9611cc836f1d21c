//! A curve's scalar field, with elements in standard form.
//!
//! Witness code mixes products with bit operations and ends in standard form, so that staying in it
//! is cheaper than converting back and forth: a product takes one factor in Montgomery form.

use ark_ff::{BigInt, Field as _, PrimeField};
#[cfg(target_arch = "x86_64")]
use snarkjet_algebra::adx::{self, Adx};
use snarkjet_algebra::montgomery::{Reduction, words_of};
use snarkjet_algebra::wide::{self, Wide};
use snarkjet_algebra::{Curve, CurveId, with_curve};

use super::SMALL_LIMIT;

/// The integers modulo a prime below 2^255.
#[derive(Clone, Debug)]
pub struct Field {
    curve: CurveId,
    modulus: Reduction<4>,
    half: Wide,
    r_squared: Wide,
    #[cfg(target_arch = "x86_64")]
    assembly: Option<Adx>,
}

impl Field {
    pub fn new(curve: CurveId) -> Self {
        let field = curve.scalar_field();
        let (modulus, [_, _, r_squared]) =
            (Reduction::new(field.modulus()), field.montgomery_constants());
        Self {
            curve,
            modulus,
            half: wide::shr(&modulus.words, 1),
            r_squared: words_of(&r_squared),
            #[cfg(target_arch = "x86_64")]
            assembly: Adx::detect(),
        }
    }

    pub fn curve(&self) -> CurveId {
        self.curve
    }

    pub fn prime(&self) -> &Wide {
        &self.modulus.words
    }

    /// The length of the prime.
    pub fn bits(&self) -> u32 {
        256 - self.modulus.words[3].leading_zeros()
    }

    /// The element for a signed word.
    #[inline(always)]
    pub fn widen(&self, small: i64) -> Wide {
        let sign = (small >> 63) as u64;
        wide::add(&[small as u64, sign, sign, sign], &self.modulus.words.map(|word| word & sign))
    }

    /// The signed word for an element, if it is small.
    #[inline(always)]
    pub fn narrow(&self, a: &Wide) -> Option<i64> {
        if a[3] == 0 {
            (a[1] | a[2] == 0 && a[0] < SMALL_LIMIT as u64).then_some(a[0] as i64)
        } else if a[3] == self.modulus.words[3] {
            let [low, rest @ ..] = wide::sub(&self.modulus.words, a).0;
            (rest == [0; 3] && low <= SMALL_LIMIT as u64).then_some(low.wrapping_neg() as i64)
        } else {
            None
        }
    }

    /// The low word of an element taken as signed, which is how a module makes an index.
    #[inline(always)]
    pub fn low_word(&self, a: &Wide) -> i64 {
        a[0].wrapping_sub(if self.is_negative(a) { self.modulus.words[0] } else { 0 }) as i64
    }

    #[inline(always)]
    pub fn is_less(&self, a: &Wide, b: &Wide) -> bool {
        let (a_is_negative, b_is_negative) = (self.is_negative(a), self.is_negative(b));
        if a_is_negative == b_is_negative { wide::is_less(a, b) } else { a_is_negative }
    }

    /// Cuts an integer to the prime's length, then reduces it.
    #[inline]
    pub fn truncate(&self, mut a: Wide) -> Wide {
        a[3] &= u64::MAX >> self.modulus.words[3].leading_zeros();
        self.reduce_once(a)
    }

    #[inline(always)]
    pub fn add(&self, a: &Wide, b: &Wide) -> Wide {
        #[cfg(target_arch = "x86_64")]
        return adx::reduce(adx::add(*a, *b), &self.modulus.words);
        #[cfg(not(target_arch = "x86_64"))]
        self.reduce_once(wide::add(a, b))
    }

    #[inline(always)]
    pub fn sub(&self, a: &Wide, b: &Wide) -> Wide {
        let (difference, borrow) = wide::sub(a, b);
        let mask = u64::from(borrow).wrapping_neg();
        wide::add(&difference, &self.modulus.words.map(|word| word & mask))
    }

    #[inline]
    pub fn mul(&self, a: &Wide, b: &Wide) -> Wide {
        if wide::bits(a) + wide::bits(b) < self.bits() {
            wide::mul(a, b)
        } else {
            self.mul_montgomery(&self.to_montgomery(a), b)
        }
    }

    /// `a * 2^256`.
    #[inline(always)]
    pub fn to_montgomery(&self, a: &Wide) -> Wide {
        self.mul_montgomery(a, &self.r_squared)
    }

    /// `a * b / 2^256`.
    #[inline(always)]
    pub fn mul_montgomery(&self, a: &Wide, b: &Wide) -> Wide {
        #[cfg(target_arch = "x86_64")]
        if let Some(adx) = self.assembly {
            let [a, b] = [a, b].map(std::array::from_ref);
            return adx::reduce(adx.sum_of_products(a, b, &self.modulus), &self.modulus.words);
        }
        self.mul_portably(a, b)
    }

    #[inline(always)]
    pub(super) fn mul_portably(&self, a: &Wide, b: &Wide) -> Wide {
        self.reduce_once(self.modulus.sum_of_products(&[*a], &[*b]))
    }

    pub fn pow(&self, base: &Wide, exponent: &Wide) -> Wide {
        let base = self.to_montgomery(base);
        let mut power = self.to_montgomery(&wide::ONE);
        for bit in (0..wide::bits(exponent) as usize).rev() {
            power = self.mul_montgomery(&power, &power);
            if exponent[bit / 64] >> (bit % 64) & 1 == 1 {
                power = self.mul_montgomery(&power, &base);
            }
        }
        self.mul_montgomery(&power, &wide::ONE)
    }

    /// `1 / a`, or 0 for 0.
    pub fn invert(&self, a: &Wide) -> Wide {
        if matches!(self.narrow(a), Some(-1..=1)) {
            return *a;
        }
        with_curve!(self.curve, C => {
            let element = <C as Curve>::Fr::from_bigint(BigInt(*a));
            element.and_then(|element| element.inverse()).unwrap_or_default().into_bigint().0
        })
    }

    #[inline(always)]
    fn is_negative(&self, a: &Wide) -> bool {
        wide::is_less(&self.half, a)
    }

    /// Reduces a value below twice the prime, with no branch to mispredict.
    #[inline(always)]
    fn reduce_once(&self, a: Wide) -> Wide {
        let (smaller, borrow) = wide::sub(&a, &self.modulus.words);
        std::array::from_fn(|i| std::hint::select_unpredictable(borrow, a[i], smaller[i]))
    }
}
