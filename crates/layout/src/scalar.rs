//! Scalars in standard form, as MSMs take them.

use zeroize::DefaultIsZeroes;

/// An integer below r in standard form, least significant limb first: one value of a wtns.
///
/// Nothing converts between this and Montgomery form except through a field element.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PackedScalar {
    /// The limbs.
    pub limbs: [u32; 8],
}

impl DefaultIsZeroes for PackedScalar {}

impl PackedScalar {
    /// The scalar with these 64-bit words, least significant first.
    #[inline]
    pub fn from_words(words: [u64; 4]) -> Self {
        let limbs = std::array::from_fn(|i| (words[i / 2] >> (32 * (i % 2))) as u32);
        Self { limbs }
    }

    /// The 64-bit words, least significant first.
    #[inline]
    pub fn words(&self) -> [u64; 4] {
        std::array::from_fn(|i| {
            u64::from(self.limbs[2 * i]) | u64::from(self.limbs[2 * i + 1]) << 32
        })
    }
}

impl From<u64> for PackedScalar {
    fn from(value: u64) -> Self {
        Self::from_words([value, 0, 0, 0])
    }
}

/// The GLV decomposition `k = ±k1 ± lambda * k2` of a scalar, for one group's endomorphism.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PackedGlv {
    /// The magnitude of the half that multiplies the point itself.
    pub k1: [u32; 4],
    /// The magnitude of the half that multiplies the point's image.
    pub k2: [u32; 4],
    /// Bit 0 is set if `k1` is negative, and bit 1 if `k2` is.
    pub signs: u32,
}

impl DefaultIsZeroes for PackedGlv {}

const _: () = assert!(size_of::<PackedScalar>() == 32 && size_of::<PackedGlv>() == 36);
