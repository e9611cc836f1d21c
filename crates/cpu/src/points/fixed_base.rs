//! Fixed-base scalar multiplication of a group's generator, by signed windows.
//!
//! Each window has its own table of multiples, so a product takes one batch affine addition for
//! each window and no doublings.

use ark_ec::short_weierstrass::Projective;
use ark_ec::{AdditiveGroup, CurveGroup};
use rayon::prelude::*;
use snarkjet_algebra::{Group, GroupId, with_group};
use snarkjet_device::secret::wipe;
use snarkjet_layout::{PackedAffine, PackedScalar, as_bytes};

use super::adder::{Adder, Addition, adder};
use super::digits::Window;
use crate::Instructions;
use crate::memory::Buffer;

/// A window's table then takes up to 1.5 MB.
const WIDEST_WINDOW: u32 = 14;

/// Writes each scalar times the generator to `products`.
pub(super) fn generator_multiples(
    instructions: Instructions,
    group: GroupId,
    scalars: &[PackedScalar],
    products: &mut [u8],
) {
    let (size, bits) = (group.point_bytes(), group.curve().scalar_bits());
    assert_eq!(products.len(), scalars.len() * size);
    let width = (scalars.len().max(1).ilog2().saturating_sub(1)).clamp(4, WIDEST_WINDOW);
    let windows: Vec<_> = Window::cover(bits, (bits + 1).div_ceil(width)).collect();

    let adder = adder(instructions, group);
    let firsts = with_group!(group, G => window_bases::<G>(&windows));
    let tables: Vec<_> = (windows.par_iter().zip(firsts.par_chunks(size)))
        .map(|(window, first)| multiples(&mut *adder.fork(), first, 1 << (window.width - 1)))
        .collect();

    let batch = adder.batch();
    let tasks = scalars.par_chunks(batch).zip(products.par_chunks_mut(batch * size));
    tasks.for_each_init(
        || adder.fork(),
        |adder, (scalars, products)| {
            products.fill(0);
            let mut additions = Vec::with_capacity(scalars.len());
            for (window, table) in windows.iter().zip(&tables) {
                additions.clear();
                additions.extend(scalars.iter().zip(0..).filter_map(|(scalar, target)| {
                    let (digit, negate) = window.digit_of(&scalar.words());
                    Some(Addition::of_base(target, digit.checked_sub(1)?, negate))
                }));
                adder.add(products, table, &additions);
                wipe(&mut additions, Addition::default());
            }
        },
    );
}

/// The generator times 2 to each window's start, packed.
fn window_bases<G: Group>(windows: &[Window]) -> Vec<u8> {
    let mut base = Projective::from(G::GENERATOR);
    let next = |window: &Window| {
        let this = base;
        for _ in 0..window.width {
            base.double_in_place();
        }
        this
    };
    let bases: Vec<_> = windows.iter().map(next).collect();
    let packed: Vec<_> =
        Projective::normalize_batch(&bases).iter().map(PackedAffine::pack).collect();
    as_bytes(&packed).to_vec()
}

/// 1 to `count` times `point`, by doubling the part of the table that is done.
fn multiples(adder: &mut dyn Adder, point: &[u8], count: u32) -> Buffer {
    let size = point.len();
    let mut table = Buffer::public(count as usize * size);
    table[..size].copy_from_slice(point);
    for done in (0..count.ilog2()).map(|doubling| 1 << doubling) {
        table.copy_within(..done as usize * size, done as usize * size);
        let step = |target| Addition::of_point(target, done - 1, false);
        let additions: Vec<_> = (done..2 * done).map(step).collect();
        for batch in additions.chunks(adder.batch()) {
            adder.add(&mut table, &[], batch);
        }
    }
    table
}
