//! Maps Plonky3's elements to the words that hold them, with no copy.
//!
//! A transform is linear, so it serves the Montgomery form of the 31-bit fields as it is.
#![allow(unsafe_code)]

use std::ops::SubAssign;

use p3_baby_bear::BabyBear;
use p3_field::{PrimeField64, TwoAdicField};
use p3_goldilocks::Goldilocks;
use p3_koala_bear::KoalaBear;
use rayon::prelude::*;
use snarkjet::ntt::{Element, primes};

/// The words that one thread reduces at a time.
const REDUCED_AT_ONCE: usize = 1 << 14;

/// [`BabyBear`], [`KoalaBear`] or [`Goldilocks`].
pub trait Field: TwoAdicField + Words {}

/// What the adapter needs of a field. It cannot be named outside.
pub trait Words: Sized {
    #[doc(hidden)]
    type Word: Element + Ord + SubAssign;
    #[doc(hidden)]
    const PRIME: Self::Word;
    /// Whether Plonky3 may leave a word above the prime.
    #[doc(hidden)]
    const IS_LAZY: bool;

    #[doc(hidden)]
    fn standard(self) -> Self::Word;

    /// The caller writes only words that are below the prime.
    #[doc(hidden)]
    fn words(values: &mut [Self]) -> &mut [Self::Word];

    /// The words are below the prime.
    #[doc(hidden)]
    fn from_words(words: Vec<Self::Word>) -> Vec<Self>;

    /// Brings every word below the prime.
    #[doc(hidden)]
    fn reduce(values: &mut [Self]) {
        if !Self::IS_LAZY {
            return;
        }
        Self::words(values).par_chunks_mut(REDUCED_AT_ONCE).for_each(|words| {
            // Such words are rare, and a search with no early exit is vectorised.
            if words.iter().fold(false, |found, &it| found | (it >= Self::PRIME)) {
                words.iter_mut().filter(|it| **it >= Self::PRIME).for_each(|it| *it -= Self::PRIME);
            }
        });
    }
}

macro_rules! fields {
    ($($field:ty: $word:ty = $prime:expr, is_lazy: $is_lazy:literal;)+) => {$(
        impl Field for $field {}

        impl Words for $field {
            type Word = $word;
            const PRIME: $word = $prime;
            const IS_LAZY: bool = $is_lazy;

            fn standard(self) -> $word {
                self.as_canonical_u64() as $word
            }

            fn words(values: &mut [Self]) -> &mut [$word] {
                const { assert!(size_of::<Self>() == size_of::<$word>()) };
                // SAFETY: Plonky3 declares the element a `repr(transparent)` wrapper of this word.
                unsafe { std::slice::from_raw_parts_mut(values.as_mut_ptr().cast(), values.len()) }
            }

            fn from_words(words: Vec<$word>) -> Vec<Self> {
                // SAFETY: as above. The vector's memory is reused.
                words.into_iter().map(|it| unsafe { std::mem::transmute::<$word, Self>(it) }).collect()
            }
        }
    )+};
}

fields! {
    BabyBear: u32 = primes::BABY_BEAR, is_lazy: false;
    KoalaBear: u32 = primes::KOALA_BEAR, is_lazy: false;
    Goldilocks: u64 = primes::GOLDILOCKS, is_lazy: true;
}
