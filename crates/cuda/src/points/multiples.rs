//! Multiples of fixed points: a resident key's precomputed rows, and multiples of the generator.

use ark_ec::short_weierstrass::Projective;
use ark_ec::{AdditiveGroup, CurveGroup, PrimeGroup};
use rayon::prelude::*;
use snarkjet_algebra::{Group, GroupId, with_group};
use snarkjet_device::Result;
use snarkjet_layout::{PackedAffine, PackedScalar, as_bytes};

use super::grid_of_points;
use super::job::Job;
use super::msm::Table;
use super::shape::Shape;
use super::sources::MULTIPLES;
use crate::Cuda;
use crate::driver::{Buffer, Stream};

/// How many multiples of the generator are on the card at once.
const CHUNK: usize = 1 << 20;

/// Enqueues filling each row of `table` after the first.
pub(super) fn precompute(cuda: &Cuda, stream: &Stream, shape: &Shape, table: Table) -> Result<()> {
    let Shape { group, windows, .. } = *shape;
    let row = |index: u32| table.address.offset(index as usize * table.bases * group.point_bytes());
    let (count, doublings) = (table.bases as u32, windows.sets * windows.bits);
    (1..windows.rows()).try_for_each(|index| {
        let kernel = cuda.module(&MULTIPLES.of(group))?.kernel("double_points")?;
        let grid = grid_of_points(table.bases, group);
        kernel.launch(stream, grid, &[&row(index), &row(index - 1), &count, &doublings])
    })
}

pub(super) fn of_generator(
    cuda: &Cuda,
    group: GroupId,
    scalars: &[PackedScalar],
    products: &mut [u8],
) -> Result<()> {
    let (job, size) = (Job::new(cuda, &MULTIPLES.of(group))?, group.point_bytes());
    assert_eq!(products.len(), scalars.len() * size);
    let table = job.upload(&with_group!(group, G => byte_multiples::<G>()))?;
    let output = Buffer::new(cuda.gpu(), products.len().min(CHUNK * size))?;
    scalars.chunks(CHUNK).zip(products.chunks_mut(CHUNK * size)).try_for_each(
        |(scalars, products)| {
            job.with_secret(as_bytes(scalars), |secret| {
                let (grid, count) = (grid_of_points(scalars.len(), group), scalars.len() as u32);
                job.launch(
                    "fixed_base",
                    grid,
                    &[&output.address(), &secret, &table.address(), &count],
                )
            })?;
            job.download(products, &output)
        },
    )
}

/// The table of `fixed_base`: the generator times each non-zero value of each byte of a scalar.
fn byte_multiples<G: Group>() -> Vec<u8> {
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
