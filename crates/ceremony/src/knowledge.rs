//! Proofs of knowledge of a contributor's secret, and the same-ratio pairing check (Bowe, Gabizon
//! and Miers, 2017).
//!
//! The proof for a secret x is (s, xs) in G1 and xh in G2, where s is random and h is derived from
//! a hash of the transcript, s and xs. It holds if (s, xs) and (h, xh) have the same ratio.

use ark_ec::AffineRepr;
use ark_ec::pairing::Pairing;
use ark_ec::short_weierstrass::Affine;
use ark_ff::Zero;
use snarkjet_algebra::{Curve, Group};
use snarkjet_formats::Digest;
use snarkjet_formats::encoding::uncompressed;
use snarkjet_formats::ptau::Knowledge;

use crate::blake2b::Blake2b;
use crate::draw::SeededRng;

/// Whether both pairs are (P, xP) for one x, with no point at infinity.
pub(crate) fn same_ratio<C: Curve>(in_g1: [Affine<C::G1>; 2], in_g2: [Affine<C::G2>; 2]) -> bool {
    !in_g1.iter().any(AffineRepr::is_zero)
        && !in_g2.iter().any(AffineRepr::is_zero)
        && C::Engine::multi_pairing([in_g1[0], -in_g1[1]], [in_g2[1], in_g2[0]]).is_zero()
}

/// `scalar * point`, by doubling and adding, which leaves no copy of the scalar on the heap.
pub(crate) fn times<G: Group>(point: Affine<G>, scalar: G::ScalarField) -> Affine<G> {
    (point * scalar).into()
}

/// A proof of knowledge of `secret`, bound to the transcript that `history` has hashed.
pub(crate) fn prove<C: Curve>(
    draw: &mut SeededRng,
    secret: &C::Fr,
    history: &Blake2b,
) -> Knowledge<C> {
    let s = draw.point::<C::G1>();
    let mut knowledge = Knowledge { s, s_x: times(s, *secret), h_x: Affine::identity() };
    knowledge.h_x = times(in_g2(&knowledge, history)[0], *secret);
    knowledge
}

/// The hash from which the point h is drawn.
pub(crate) fn binding<C: Curve>(knowledge: &Knowledge<C>, history: &Blake2b) -> Digest {
    let mut hasher = history.clone();
    [knowledge.s, knowledge.s_x].iter().for_each(|point| hasher.update(&uncompressed(point)));
    hasher.finish()
}

/// The points h and xh.
pub(crate) fn in_g2<C: Curve>(knowledge: &Knowledge<C>, history: &Blake2b) -> [Affine<C::G2>; 2] {
    [SeededRng::new(&binding(knowledge, history)).point(), knowledge.h_x]
}
