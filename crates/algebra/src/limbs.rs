//! Explicit conversion between arkworks' fields and 32-bit Montgomery limbs.

use std::fmt::Debug;

use ark_ff::{BigInt, Field, Fp, Fp2, Fp2Config, MontBackend, MontConfig, PrimeField};

/// A field whose elements can be written as little-endian 32-bit limbs in Montgomery form.
///
/// Sealed, because the byte view of the packed types relies on `Limbs` being a nest of `u32`
/// arrays.
pub trait MontgomeryLimbs: Field + sealed::Sealed {
    /// The limbs of one element; an extension has c0, then c1.
    type Limbs: Copy + Eq + Debug + Send + Sync + 'static;

    /// The limbs of `self * R`.
    fn to_limbs(&self) -> Self::Limbs;

    /// The element with these limbs, or `None` if a component is not below the modulus.
    fn from_limbs(limbs: &Self::Limbs) -> Option<Self>;
}

mod sealed {
    pub trait Sealed {}
}

impl<T: MontConfig<N>, const N: usize> sealed::Sealed for Fp<MontBackend<T, N>, N> {}

impl<T: MontConfig<N>, const N: usize> MontgomeryLimbs for Fp<MontBackend<T, N>, N> {
    type Limbs = [[u32; 2]; N];

    #[inline]
    fn to_limbs(&self) -> Self::Limbs {
        self.0.0.map(|word| [word as u32, (word >> 32) as u32])
    }

    #[inline]
    fn from_limbs(limbs: &Self::Limbs) -> Option<Self> {
        let words = BigInt(limbs.map(|[low, high]| u64::from(low) | u64::from(high) << 32));
        (words < <Self as PrimeField>::MODULUS).then(|| Self::new_unchecked(words))
    }
}

impl<P: Fp2Config> sealed::Sealed for Fp2<P> {}

impl<P: Fp2Config<Fp: MontgomeryLimbs>> MontgomeryLimbs for Fp2<P> {
    type Limbs = [<P::Fp as MontgomeryLimbs>::Limbs; 2];

    #[inline]
    fn to_limbs(&self) -> Self::Limbs {
        [self.c0.to_limbs(), self.c1.to_limbs()]
    }

    #[inline]
    fn from_limbs([c0, c1]: &Self::Limbs) -> Option<Self> {
        Some(Self::new(P::Fp::from_limbs(c0)?, P::Fp::from_limbs(c1)?))
    }
}
