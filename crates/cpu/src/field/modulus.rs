//! A prime of several words, with its Montgomery constants.

use num_bigint::BigUint;

/// An odd prime below `R / 2`, where `R = 2^(64 N)`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub(crate) struct Modulus<const N: usize> {
    /// The prime.
    pub words: [u64; N],
    /// `-1 / p` modulo 2^64.
    pub minus_inverse: u64,
    /// `R^2` modulo `p`.
    #[cfg(feature = "curves")]
    pub r_squared: [u64; N],
    /// The prime again, as WebAssembly multiplies by it.
    #[cfg(any(target_family = "wasm", test))]
    pub digits: super::narrow::Digits,
}

impl<const N: usize> Modulus<N> {
    pub fn new(prime: &BigUint) -> Self {
        assert!(prime.bits() < 64 * N as u64);
        let words = words_of(prime);
        Self {
            words,
            minus_inverse: word_inverse(words[0]).wrapping_neg(),
            #[cfg(feature = "curves")]
            r_squared: words_of(&((BigUint::from(1u8) << (128 * N)) % prime)),
            #[cfg(any(target_family = "wasm", test))]
            digits: super::narrow::digits(&words, 0),
        }
    }
}

/// `1 / odd` modulo 2^64. Each step of Newton's method doubles the correct bits, from three.
pub(super) fn word_inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |x, _| x.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(x))))
}

pub(super) fn words_of<const N: usize>(value: &BigUint) -> [u64; N] {
    let mut digits = value.iter_u64_digits();
    std::array::from_fn(|_| digits.next().unwrap_or(0))
}

/// The bits of `words`, which are `from` bits wide, from bit `start` on.
#[cfg(any(feature = "curves", target_arch = "x86_64", test))]
pub(super) fn bits_at(words: &[u64], from: usize, start: usize) -> u64 {
    let word = |index: usize| words.get(start / from + index).map_or(0, |&word| u128::from(word));
    ((word(0) | word(1) << from | word(2) << from << from) >> (start % from)) as u64
}
