//! Tests of membership in the subgroup of order r.
//!
//! Each compares an endomorphism with multiples by the curve's 64-bit parameter `x`. Those for
//! BLS12-381 are Scott's (2021), and the one for BN254 is Dai, Lin, Zhao and Zhou's (2022).

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ff::{AdditiveGroup, Field, PrimeField};
use num_bigint::BigUint;
use snarkjet_algebra::{CurveId, Group, GroupId};
use snarkjet_layout::{PackedAffine, PackedGlv, read_all};

use super::scaling::Scaler;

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

    let psi = (G::ID.degree() == 2).then(Psi::<G>::new);
    let is_member = |point: &Affine<G>, multiple: Affine<G>| match (&psi, G::ID.curve()) {
        // (x + 1) P + psi(x P) + psi^2(x P) = psi^3(2x P)
        (Some(psi), CurveId::Bn254) => {
            let first = psi.apply(&multiple);
            let second = psi.apply(&first);
            *point + multiple + first + second == Projective::from(psi.apply(&second)).double()
        }
        (Some(psi), CurveId::Bls12_381) => psi.apply(point) == -multiple,
        // Of the two cube roots of unity, the test needs the one whose eigenvalue is -x^2.
        (None, _) => {
            let image = G::endomorphism_affine(point);
            let right = G::LAMBDA == -G::ScalarField::from(factor);
            -multiple == if right { image } else { G::endomorphism_affine(&image) }
        }
    };
    let mut pairs = points.iter().zip(read_all::<PackedAffine<G>>(&multiples));
    pairs
        .position(|(point, multiple)| !multiple.unpack().is_some_and(|m| is_member(point, m)))
        .or(off_curve)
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
