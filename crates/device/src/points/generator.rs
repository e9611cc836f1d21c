//! The table from which a GPU sums multiples of a generator.

use ark_ec::short_weierstrass::Projective;
use ark_ec::{AdditiveGroup, CurveGroup, PrimeGroup};
use rayon::prelude::*;
use snarkjet_algebra::{Group, GroupId, with_group};
use snarkjet_layout::{PackedAffine, PackedScalar, as_bytes};

/// The generator times each value but 0 of each byte of a scalar, as packed affine points.
///
/// The point at `255 * j + d - 1` is `d * 256^j` times the generator.
pub fn byte_multiples(group: GroupId) -> Vec<u8> {
    with_group!(group, G => of_group::<G>())
}

fn of_group<G: Group>() -> Vec<u8> {
    let next_byte = |base: &Projective<G>| Some((0..8).fold(*base, |point, _| point.double()));
    let bases = std::iter::successors(Some(Projective::<G>::generator()), next_byte);
    let bases: Vec<_> = bases.take(size_of::<PackedScalar>()).collect();
    let multiples = bases.par_iter().flat_map_iter(|base| {
        let row: Vec<_> =
            std::iter::successors(Some(*base), |sum| Some(*sum + base)).take(255).collect();
        Projective::normalize_batch(&row).into_iter().map(|point| PackedAffine::pack(&point))
    });
    as_bytes(&multiples.collect::<Vec<_>>()).to_vec()
}
