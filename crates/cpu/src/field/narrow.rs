//! Montgomery products for WebAssembly, which has neither a 128-bit product nor a carry flag.
//!
//! Digits of 29 bits leave room in a word for the sum of all the products of a column.

use super::Modulus;

const BITS: usize = 29;
const MASK: u64 = (1 << BITS) - 1;

/// Enough for 384 bits. A shorter number uses the first few.
pub(super) type Digits = [u64; 14];

const fn digit_count(words: usize) -> usize {
    64 * words / BITS + 1
}

/// The digits of `words * 2^shift`, where `shift` is less than a digit.
#[inline(always)]
pub(super) fn digits<const N: usize>(words: &[u64; N], shift: usize) -> Digits {
    let mut digits = Digits::default();
    digits[0] = (words[0] << shift) & MASK;
    for i in 1..digit_count(N) {
        let (word, bit) = ((BITS * i - shift) / 64, (BITS * i - shift) % 64);
        let above = if bit + BITS > 64 && word + 1 < N { words[word + 1] << (64 - bit) } else { 0 };
        digits[i] = (words[word] >> bit | above) & MASK;
    }
    digits
}

/// As [`Multiword::montgomery`](super::scalar::Multiword::montgomery), for `K` of 1 or 2.
#[inline(never)]
pub(super) fn montgomery<const N: usize, const K: usize>(
    a: &[[u64; N]; K],
    b: &[[u64; N]; K],
    modulus: &Modulus<N>,
) -> [u64; N] {
    let (count, p) = (digit_count(N), &modulus.digits);
    let (mut left, mut right) = ([Digits::default(); K], [Digits::default(); K]);
    for k in 0..K {
        // The rounds divide by a whole number of digits, which exceeds R. Shifting `b` makes up for
        // it.
        (left[k], right[k]) = (digits(&a[k], 0), digits(&b[k], BITS * count - 64 * N));
    }

    let mut sum = Digits::default();
    for i in 0..count {
        for k in 0..K {
            for j in 0..count {
                sum[j] += left[k][j] * right[k][i];
            }
        }
        let multiple = sum[0].wrapping_mul(modulus.minus_inverse) & MASK;
        sum[1] += (sum[0] + multiple * p[0]) >> BITS;
        for j in 1..count {
            sum[j - 1] = sum[j] + multiple * p[j];
        }
        sum[count - 1] = 0;
    }

    let (mut words, mut carry) = ([0; N], 0);
    for i in 0..count {
        let (digit, word, bit) = ((sum[i] + carry) & MASK, BITS * i / 64, BITS * i % 64);
        carry = (sum[i] + carry) >> BITS;
        words[word] |= digit << bit;
        if bit + BITS > 64 && word + 1 < N {
            words[word + 1] |= digit >> (64 - bit);
        }
    }
    words
}

#[cfg(all(test, feature = "curves"))]
mod tests {
    use num_bigint::BigUint;
    use snarkjet_algebra::CurveId;
    use snarkjet_algebra::montgomery::words_of;
    use snarkjet_device::conformance::Seeded;

    use super::*;
    use crate::field::Multiword;
    use crate::simd::Portable;

    fn compare<const N: usize>(p: &BigUint) {
        let (modulus, random) = (Modulus::<N>::new(p), &mut Seeded::new("narrow"));
        let ones = (BigUint::from(1u8) << (p.bits() - 1)) - 1u8;
        let mut values = vec![0u8.into(), 1u8.into(), p - 1u8, p >> 1, ones];
        values.extend((0..6).map(|_| random.residue(p).pow(2) % p));
        let reduced = |words| Portable.reduce(words, &modulus.words);
        for (x, y) in values.iter().flat_map(|x| values.iter().map(move |y| (x, y))) {
            let (a, loose) = (words_of(x), words_of(&(y + p)));
            let expected = Portable.montgomery([a], [loose], &modulus);
            assert_eq!(reduced(montgomery(&[a], &[loose], &modulus)), reduced(expected));
            if p.bits() + 2 <= 64 * N as u64 {
                let (a, b) = ([a, modulus.words], [loose; 2]);
                let expected = Portable.montgomery(a, b, &modulus);
                assert_eq!(reduced(montgomery(&a, &b, &modulus)), reduced(expected));
            }
        }
    }

    #[test]
    fn digits_give_the_products_that_words_give() {
        CurveId::ALL.iter().for_each(|curve| compare::<4>(curve.scalar_field().modulus()));
        compare::<4>(&CurveId::Bn254.base_modulus());
        compare::<6>(&CurveId::Bls12_381.base_modulus());
    }
}
