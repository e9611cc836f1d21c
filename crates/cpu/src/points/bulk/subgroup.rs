//! Tests of membership in the subgroup of order r.
//!
//! Each compares an endomorphism with multiples by the curve's 64-bit parameter `x`. Those for
//! BLS12-381 are Scott's (2021), and the one for BN254 is Dai, Lin, Zhao and Zhou's (2022).

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{Field, PrimeField};
use num_bigint::BigUint;
use snarkjet_algebra::{CurveId, Group, GroupId};
use snarkjet_layout::{PackedAffine, PackedGlv, as_bytes, read_all};

use super::scaling::Scaler;
use crate::points::adder::Addition;

/// The magnitude of `x`, which is positive for BN254 and negative for BLS12-381.
fn parameter(curve: CurveId) -> u128 {
    match curve {
        CurveId::Bn254 => 0x44e9_92b4_4a69_09f1,
        CurveId::Bls12_381 => 0xd201_0000_0001_0000,
    }
}

/// The position of the first of `bytes` that is not a point of the subgroup.
pub(super) fn first_invalid<G: Group>(scaler: &mut Scaler, bytes: &[u8]) -> Option<usize> {
    let points: Vec<Affine<G>> = read_all::<PackedAffine<G>>(bytes)
        .map_while(|packed| packed.unpack().filter(Affine::is_on_curve))
        .collect();
    let on_curve = &bytes[..points.len() * G::ID.point_bytes()];
    let off_curve = (on_curve.len() < bytes.len()).then_some(points.len());

    let x = parameter(G::ID.curve());
    let factor = match G::ID {
        GroupId::G1(CurveId::Bn254) => return off_curve,
        GroupId::G1(CurveId::Bls12_381) => x * x,
        GroupId::G2(_) => x,
    };
    let mut multiples = on_curve.to_vec();
    let scalar = PackedGlv { k1: bytemuck::cast(factor), ..Default::default() };
    scaler.scale(&mut multiples, &|_| &scalar);

    let packed = |points: &[Affine<G>]| {
        as_bytes(&Vec::from_iter(points.iter().map(PackedAffine::pack))).to_vec()
    };
    let images = |points: &[Affine<G>], map: &dyn Fn(&Affine<G>) -> Affine<G>| {
        Vec::from_iter(points.iter().map(map))
    };
    let size = G::ID.point_bytes();
    let mut add = |sums: &mut [u8], terms: &[u8], negate| {
        let each = (0..points.len() as u32).map(|i| Addition::of_base(i, i, negate));
        scaler.adder().add(sums, terms, &each.collect::<Vec<_>>());
    };
    // What is added to the multiples leaves infinity for members alone.
    match G::ID {
        // (x + 1) P + psi(x P) + psi^2(x P) - psi^3(2x P)
        GroupId::G2(CurveId::Bn254) => {
            let unpacked = read_all::<PackedAffine<G>>(&multiples).map(|point| point.unpack());
            let mut terms: Vec<_> = unpacked.map(Option::unwrap_or_default).collect();
            add(&mut multiples, on_curve, false);
            let psi = Psi::<G>::new();
            for (times, negate) in [(1, false), (1, false), (2, true)] {
                terms = images(&terms, &|point| psi.apply(point));
                let terms = packed(&terms);
                (0..times).for_each(|_| add(&mut multiples, &terms, negate));
            }
        }
        GroupId::G2(CurveId::Bls12_381) => {
            let psi = Psi::<G>::new();
            add(&mut multiples, &packed(&images(&points, &|point| psi.apply(point))), false);
        }
        // Of the two cube roots of unity, the test needs the one whose eigenvalue is -x^2.
        GroupId::G1(_) => {
            let mut terms = images(&points, &G::endomorphism_affine);
            if G::LAMBDA != -G::ScalarField::from(factor) {
                terms = images(&terms, &G::endomorphism_affine);
            }
            add(&mut multiples, &packed(&terms), false);
        }
    }
    multiples.chunks(size).position(|sum| sum.iter().any(|&byte| byte != 0)).or(off_curve)
}

/// Frobenius's map, carried over to the twist that G2 lies on.
struct Psi<G: Group>([G::BaseField; 2]);

impl<G: Group> Psi<G> {
    fn new() -> Self {
        let untwisted_b = match G::ID.curve() {
            CurveId::Bn254 => 3u8,
            CurveId::Bls12_381 => 4,
        };
        let twist = G::BaseField::from(untwisted_b) / G::COEFF_B;
        let order: BigUint = <G::BaseField as Field>::BasePrimeField::MODULUS.into() - 1u8;
        let sixth = twist.pow((order / 6u8).to_u64_digits());
        Self([sixth.square(), sixth.square() * sixth])
    }

    fn apply(&self, point: &Affine<G>) -> Affine<G> {
        point.xy().map_or(*point, |(x, y)| {
            Affine::new_unchecked(x.frobenius_map(1) * self.0[0], y.frobenius_map(1) * self.0[1])
        })
    }
}
