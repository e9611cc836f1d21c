//! Field elements and points in Montgomery form, and repacking to and from arkworks.

use std::fmt;

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{BigInt, PrimeField};
use snarkjet_algebra::{Bls12_381, Bn254, Curve, Group, MontgomeryLimbs};

use crate::{Packed, PackedGlv, PackedScalar};

/// An element of `F` times R, where R is 2 to the number of bits in the limbs of one component.
///
/// It is not a [`PackedScalar`], and does not convert to one:
///
/// ```compile_fail,E0277
/// use snarkjet_layout::{Packed, PackedFr, PackedScalar};
/// let scalar: PackedScalar = PackedFr::<snarkjet_algebra::Bn254>::ZERO.into();
/// ```
///
/// Nor the other way:
///
/// ```compile_fail,E0277
/// use snarkjet_layout::{Packed, PackedFr, PackedScalar};
/// let element: PackedFr<snarkjet_algebra::Bn254> = PackedScalar::ZERO.into();
/// ```
///
/// The way across is a field element:
///
/// ```
/// use snarkjet_layout::{Packed, PackedFr, PackedScalar};
/// let element = PackedFr::<snarkjet_algebra::Bn254>::pack(&PackedScalar::from(7).unpack().unwrap());
/// assert_eq!(PackedScalar::pack(&element.unpack().unwrap()), PackedScalar::from(7));
/// ```
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Montgomery<F: MontgomeryLimbs>(F::Limbs);

/// An element of the scalar field, as field kernels take it.
pub type PackedFr<C> = Montgomery<<C as Curve>::Fr>;
/// A coordinate of G1.
pub type PackedFq<C> = Montgomery<<C as Curve>::Fq>;
/// A coordinate of G2: c0, then c1.
pub type PackedFq2<C> = Montgomery<<C as Curve>::Fq2>;

impl<F: MontgomeryLimbs> Montgomery<F> {
    /// Repacks an arkworks element.
    #[inline]
    pub fn pack(element: &F) -> Self {
        Self(element.to_limbs())
    }

    /// The arkworks element, or `None` if the limbs are not below the modulus.
    #[inline]
    pub fn unpack(&self) -> Option<F> {
        F::from_limbs(&self.0)
    }
}

/// An affine point as a zkey or a ptau holds it. Infinity is all zeros, which is on no curve.
#[repr(C)]
pub struct PackedAffine<G: Group> {
    /// The first coordinate.
    pub x: Montgomery<G::BaseField>,
    /// The second coordinate.
    pub y: Montgomery<G::BaseField>,
}

/// A point of G1.
pub type PackedG1Affine<C> = PackedAffine<<C as Curve>::G1>;
/// A point of G2.
pub type PackedG2Affine<C> = PackedAffine<<C as Curve>::G2>;

impl<G: Group> PackedAffine<G> {
    /// Repacks an arkworks point.
    #[inline]
    pub fn pack(point: &Affine<G>) -> Self {
        point
            .xy()
            .map_or(Self::ZERO, |(x, y)| Self { x: Montgomery::pack(&x), y: Montgomery::pack(&y) })
    }

    /// The arkworks point, or `None` if a coordinate is not below the modulus.
    ///
    /// The point may lie off its curve or outside its subgroup.
    #[inline]
    pub fn unpack(&self) -> Option<Affine<G>> {
        if self.is_infinity() {
            return Some(Affine::identity());
        }
        Some(Affine::new_unchecked(self.x.unpack()?, self.y.unpack()?))
    }

    /// Whether this is the point at infinity.
    #[inline]
    pub fn is_infinity(&self) -> bool {
        *self == Self::ZERO
    }
}

// Deriving these would demand them of `G` too.
impl<G: Group> Clone for PackedAffine<G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G: Group> Copy for PackedAffine<G> {}

impl<G: Group> PartialEq for PackedAffine<G> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.x == other.x && self.y == other.y
    }
}

impl<G: Group> Eq for PackedAffine<G> {}

impl<G: Group> fmt::Debug for PackedAffine<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.x, self.y).fmt(f)
    }
}

impl PackedScalar {
    /// The standard form of an arkworks element.
    #[inline]
    pub fn pack<F: PrimeField<BigInt = BigInt<4>>>(element: &F) -> Self {
        Self::from_words(element.into_bigint().0)
    }

    /// The arkworks element, or `None` if this is not below the modulus.
    #[inline]
    pub fn unpack<F: PrimeField<BigInt = BigInt<4>>>(&self) -> Option<F> {
        F::from_bigint(BigInt(self.words()))
    }
}

impl PackedGlv {
    /// The scalar that was split for `G`.
    pub fn unpack<G: Group>(&self) -> G::ScalarField {
        let half = |limbs: [u32; 4], sign: u32| {
            let magnitude = limbs.iter().rfold(0, |high, &limb| high << 32 | u128::from(limb));
            let magnitude = G::ScalarField::from(magnitude);
            if self.signs & sign == 0 { magnitude } else { -magnitude }
        };
        half(self.k1, 1) + G::LAMBDA * half(self.k2, 2)
    }
}

const fn assert_sizes<C: Curve>(fq: usize) {
    assert!(size_of::<PackedFr<C>>() == 32);
    assert!(size_of::<PackedFq<C>>() == fq);
    assert!(size_of::<PackedFq2<C>>() == 2 * fq);
    assert!(size_of::<PackedG1Affine<C>>() == 2 * fq);
    assert!(size_of::<PackedG2Affine<C>>() == 4 * fq);
}

const _: () = assert_sizes::<Bn254>(32);
const _: () = assert_sizes::<Bls12_381>(48);
