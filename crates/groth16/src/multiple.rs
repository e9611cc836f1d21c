//! Scalar multiplication of one point, by a scalar that may be secret.
//!
//! GLV (Gallant, Lambert and Vanstone, 2001) splits the scalar into two halves, whose width-4 wNAF
//! digits share one chain of doublings. It is not constant-time.

use ark_ec::CurveGroup;
use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ff::AdditiveGroup;
use snarkjet_algebra::Group;
use snarkjet_device::bulk::Splitter;

/// The most digits of a GLV half, which is below 2^127.
const DIGITS: usize = 128;

/// `scalar * point`, for a point of the subgroup, by interleaved wNAF over both GLV halves.
///
/// It puts nothing of the scalar on the heap. Its time depends on the scalar.
pub(crate) fn times<G: Group>(point: Affine<G>, scalar: &G::ScalarField) -> Affine<G> {
    let split = Splitter::<G>::default().split(scalar);
    let digits = [wnaf(split.k1), wnaf(split.k2)];
    let (mut odd_multiples, twice) = ([Projective::from(point); 4], point + point);
    for i in 1..odd_multiples.len() {
        odd_multiples[i] = odd_multiples[i - 1] + twice;
    }
    let tables = [odd_multiples, odd_multiples.map(|multiple| G::endomorphism(&multiple))];

    let mut sum = Projective::<G>::ZERO;
    for position in (0..DIGITS).rev() {
        sum.double_in_place();
        for (half, (digits, table)) in digits.iter().zip(&tables).enumerate() {
            let (digit, negated) = (digits[position], split.signs >> half & 1 == 1);
            if digit != 0 {
                let term = table[usize::from(digit.unsigned_abs() / 2)];
                sum += if negated == (digit < 0) { term } else { -term };
            }
        }
    }
    sum.into_affine()
}

/// The width-4 non-adjacent form, lowest digit first.
fn wnaf(limbs: [u32; 4]) -> [i8; DIGITS] {
    let mut rest = limbs.iter().rfold(0, |high, &limb| high << 32 | u128::from(limb));
    std::array::from_fn(|_| {
        let digit = if rest % 2 == 1 { (rest as i8) << 4 >> 4 } else { 0 };
        rest = rest.wrapping_add_signed((-digit).into()) / 2;
        digit
    })
}

#[cfg(test)]
mod tests {
    use ark_ff::Field;
    use snarkjet_algebra::{CurveId, GroupId, with_group};

    use super::*;

    fn compare<G: Group>() {
        let large = (1..40).map(|i| G::ScalarField::from(7u8).pow([100 * i]));
        for scalar in large.chain([0, 1, -1, 8].map(G::ScalarField::from)).chain([G::LAMBDA]) {
            assert_eq!(times(G::GENERATOR, &scalar), G::GENERATOR * scalar);
            assert_eq!(times(Affine::<G>::identity(), &scalar), Affine::identity());
        }
    }

    #[test]
    fn windowed_multiples_are_the_plain_ones() {
        for group in CurveId::ALL.into_iter().flat_map(|c| [GroupId::G1(c), GroupId::G2(c)]) {
            with_group!(group, G => compare::<G>());
        }
    }
}
