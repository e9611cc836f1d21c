//! The checks that make bytes a point of a group.

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use snarkjet_algebra::{Curve, Group};
use snarkjet_layout::{Packed, PackedAffine, as_bytes};

/// A point of G1. As an alias, it keeps `derive` from putting bounds on `C::G1`.
pub type G1Affine<C> = Affine<<C as Curve>::G1>;
/// A point of G2.
pub type G2Affine<C> = Affine<<C as Curve>::G2>;

/// Why coordinates are not a point of their group. The text follows the point's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PointFault {
    /// A coordinate is not below q.
    #[error("has a coordinate that is out of range")]
    OutOfRange,
    /// The coordinates do not satisfy the curve's equation.
    #[error("is not on the curve")]
    OffCurve,
    /// The point's order is not r.
    #[error("is not in the prime-order subgroup")]
    OutsideSubgroup,
}

/// `point`, if it is on its curve and in its subgroup.
pub fn check_point<G: Group>(point: Affine<G>) -> Result<Affine<G>, PointFault> {
    if point.is_zero() {
        Ok(point)
    } else if !point.is_on_curve() {
        Err(PointFault::OffCurve)
    } else if !point.is_in_correct_subgroup_assuming_on_curve() {
        Err(PointFault::OutsideSubgroup)
    } else {
        Ok(point)
    }
}

/// Appends `point` in packed form.
pub(crate) fn push_point<G: Group>(bytes: &mut Vec<u8>, point: &Affine<G>) {
    bytes.extend_from_slice(as_bytes(&[PackedAffine::pack(point)]));
}

/// The point that `bytes` hold in packed form, fully checked.
pub fn unpack_point<G: Group>(bytes: &[u8]) -> Result<Affine<G>, PointFault> {
    check_point(PackedAffine::<G>::read(bytes).unpack().ok_or(PointFault::OutOfRange)?)
}
