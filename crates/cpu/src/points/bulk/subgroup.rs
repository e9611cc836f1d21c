//! Tests of membership in the subgroup of order r.
//!
//! Each compares an endomorphism with multiples by the curve's 64-bit parameter `x`. Those for
//! BLS12-381 are Scott's (2021), and the one for BN254 is Dai, Lin, Zhao and Zhou's (2022).

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{Field, PrimeField};
use num_bigint::BigUint;
use snarkjet_algebra::{CurveId, Group, GroupId};
use snarkjet_layout::{Montgomery, PackedAffine, as_bytes, read_all};

use crate::points::adder::{Adder, Addition};

/// The magnitude of `x`, which is positive for BN254 and negative for BLS12-381.
fn parameter(curve: CurveId) -> u64 {
    match curve {
        CurveId::Bn254 => 0x44e9_92b4_4a69_09f1,
        CurveId::Bls12_381 => 0xd201_0000_0001_0000,
    }
}

/// The position of the first of `bytes` that is not a point of the subgroup.
pub(super) fn first_invalid<G: Group>(adder: &mut dyn Adder, bytes: &[u8]) -> Option<usize> {
    let size = G::ID.point_bytes();
    let in_range = read_all::<PackedAffine<G>>(bytes).map_while(|point| point.unpack()).count();
    let b = [Montgomery::pack(&G::COEFF_B)];
    let on_curve =
        adder.first_off_curve(&bytes[..in_range * size], as_bytes(&b)).unwrap_or(in_range);
    let residues = residues::<G>(adder, &bytes[..on_curve * size]);
    let outside = residues.chunks(size).position(|point| point.iter().any(|&byte| byte != 0));
    outside.or((on_curve * size < bytes.len()).then_some(on_curve))
}

/// For each point on the curve, a point that is infinity exactly if it is in the subgroup.
fn residues<G: Group>(adder: &mut dyn Adder, points: &[u8]) -> Vec<u8> {
    let mut batch = Batch::new(adder, points.len() / G::ID.point_bytes());
    let x = parameter(G::ID.curve());
    match G::ID {
        GroupId::G1(CurveId::Bn254) => Vec::new(),
        // Of the two cube roots of unity, the test needs the one whose eigenvalue is -x^2.
        GroupId::G1(CurveId::Bls12_381) => {
            let mut images = map::<G>(points, G::endomorphism_affine);
            if G::LAMBDA != -G::ScalarField::from(x).square() {
                images = map::<G>(&images, G::endomorphism_affine);
            }
            let once = batch.times(points, x);
            let mut sums = batch.times(&once, x);
            batch.add(&mut sums, &images, false);
            sums
        }
        // P + Q + psi(Q) + psi^2(Q - 2 psi(Q)), where Q = x P
        GroupId::G2(CurveId::Bn254) => {
            let (mut sums, psi) = (batch.times(points, x), Psi::<G>::new());
            let (mut inner, images) = (sums.clone(), map::<G>(&sums, |point| psi.apply(point)));
            (0..2).for_each(|_| batch.add(&mut inner, &images, true));
            for terms in [points, &images, &map::<G>(&inner, |point| psi.apply_twice(point))] {
                batch.add(&mut sums, terms, false);
            }
            sums
        }
        GroupId::G2(CurveId::Bls12_381) => {
            let (mut sums, psi) = (batch.times(points, x), Psi::<G>::new());
            batch.add(&mut sums, &map::<G>(points, |point| psi.apply(point)), false);
            sums
        }
    }
}

/// The images of points whose coordinates are in range.
fn map<G: Group>(points: &[u8], image: impl Fn(&Affine<G>) -> Affine<G>) -> Vec<u8> {
    let mut images = Vec::with_capacity(points.len());
    for point in read_all::<PackedAffine<G>>(points) {
        let image = image(&point.unpack().expect("its range was checked"));
        images.extend_from_slice(as_bytes(&[PackedAffine::pack(&image)]));
    }
    images
}

/// Takes every point of a batch through the same public steps.
struct Batch<'a> {
    adder: &'a mut dyn Adder,
    /// The batches `sums[i] += terms[i]` and `sums[i] -= terms[i]`.
    each: [Vec<Addition>; 2],
}

impl<'a> Batch<'a> {
    fn new(adder: &'a mut dyn Adder, count: usize) -> Self {
        let each = |negate| (0..count as u32).map(|i| Addition::of_base(i, i, negate)).collect();
        Self { adder, each: [false, true].map(each) }
    }

    fn add(&mut self, sums: &mut [u8], terms: &[u8], negate: bool) {
        self.adder.add(sums, terms, &self.each[usize::from(negate)]);
    }

    /// `factor` times each point, by wNAF of the width that takes the fewest additions.
    fn times(&mut self, points: &[u8], factor: u64) -> Vec<u8> {
        let forms = (2..=4).map(|width| (1 << (width - 2), wnaf(factor, width)));
        let (multiples, digits) = forms
            .min_by_key(|(multiples, digits)| multiples + digits.len())
            .expect("there are three");
        let mut odd_multiples = vec![points.to_vec()];
        if multiples > 1 {
            let mut twice = points.to_vec();
            self.adder.double(&mut twice, 1);
            for index in 1..multiples {
                odd_multiples.push(odd_multiples[index - 1].clone());
                self.add(&mut odd_multiples[index], &twice, false);
            }
        }
        let multiple = |digit: i128| &odd_multiples[digit.unsigned_abs() as usize / 2];
        let (&(mut above, top), lower) = digits.split_last().expect("the factor is not 0");
        let mut sums = multiple(top).clone();
        for &(position, digit) in lower.iter().rev() {
            self.adder.double(&mut sums, above - position);
            self.add(&mut sums, multiple(digit), digit < 0);
            above = position;
        }
        self.adder.double(&mut sums, above);
        sums
    }
}

/// The wNAF of `number`, as the (position, digit) of each nonzero digit, lowest first. The last
/// digit is positive.
fn wnaf(number: u64, width: u32) -> Vec<(u32, i128)> {
    let (mut rest, mut digits) = (i128::from(number), Vec::new());
    while rest != 0 {
        let (position, unused) = (rest.trailing_zeros(), i128::BITS - width);
        let digit = rest >> position << unused >> unused;
        digits.push((position, digit));
        rest -= digit << position;
    }
    digits
}

/// The endomorphism psi of G2: untwist, Frobenius, twist.
struct Psi<G: Group> {
    /// What multiplies the conjugates of x and y.
    factors: [G::BaseField; 2],
    /// What multiplies x when the map is applied twice, which negates y.
    twice: <G::BaseField as Field>::BasePrimeField,
}

impl<G: Group> Psi<G> {
    fn new() -> Self {
        let untwisted_b = match G::ID.curve() {
            CurveId::Bn254 => 3u8,
            CurveId::Bls12_381 => 4,
        };
        let twist = G::BaseField::from(untwisted_b) / G::COEFF_B;
        let order: BigUint = <G::BaseField as Field>::BasePrimeField::MODULUS.into() - 1u8;
        let sixth = twist.pow((order / 6u8).to_u64_digits());
        let third = sixth.square();
        let twice = (third * third.frobenius_map(1)).to_base_prime_field_elements().next();
        Self {
            factors: [third, third * sixth],
            twice: twice.expect("a norm is its first component"),
        }
    }

    fn apply(&self, point: &Affine<G>) -> Affine<G> {
        let [of_x, of_y] = self.factors;
        point.xy().map_or(*point, |(x, y)| {
            Affine::new_unchecked(x.frobenius_map(1) * of_x, y.frobenius_map(1) * of_y)
        })
    }

    fn apply_twice(&self, point: &Affine<G>) -> Affine<G> {
        let image = |(x, y): (G::BaseField, G::BaseField)| {
            Affine::new_unchecked(x.mul_by_base_prime_field(&self.twice), -y)
        };
        point.xy().map_or(*point, image)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_digits_add_up_to_their_number() {
        for number in (1..300).chain([u64::MAX, 1 << 63]).chain(CurveId::ALL.map(parameter)) {
            for width in 2..=4 {
                let digits = wnaf(number, width);
                let sum: i128 = digits.iter().map(|(position, digit)| digit << position).sum();
                assert_eq!(sum, i128::from(number));
                assert!(digits.iter().all(|(_, d)| d % 2 != 0 && d.abs() < 1 << (width - 1)));
                assert!(digits[digits.len() - 1].1 > 0);
            }
        }
    }
}
