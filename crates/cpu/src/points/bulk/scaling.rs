//! Variable-base scalar multiplication of a batch of points, by GLV with signed fixed windows.
//!
//! Both halves of a scalar share their doublings. Unlike wNAF, fixed windows put every point's
//! additions at the same steps, so each step is one batch affine operation.

use snarkjet_algebra::{Group, GroupId, with_group};
use snarkjet_device::secret::wipe;
use snarkjet_layout::{Packed, PackedAffine, PackedGlv, as_bytes};

use crate::points::adder::{Adder, Addition};
use crate::points::digits::Window;

/// The width of a digit.
const WIDTH: u32 = 4;

/// Multiplies batches of points of one group.
pub(super) struct Scaler {
    adder: Box<dyn Adder>,
    group: GroupId,
    /// For each half, 1 times every point, then 2 times, and so on.
    tables: [Vec<u8>; 2],
    additions: Vec<Addition>,
}

impl Scaler {
    pub fn new(adder: &dyn Adder, group: GroupId) -> Self {
        let additions = Vec::with_capacity(adder.batch());
        Self { adder: adder.fork(), group, tables: Default::default(), additions }
    }

    pub fn adder(&mut self) -> &mut dyn Adder {
        &mut *self.adder
    }

    /// Multiplies point `i` by `scalar(i)`. Halves that are 0 throughout cost nothing.
    pub fn scale<'a>(&mut self, points: &mut [u8], scalar: &dyn Fn(usize) -> &'a PackedGlv) {
        let count = (points.len() / self.group.point_bytes()) as u32;
        let half = |i: u32, half: usize| {
            let scalar = scalar(i as usize);
            let magnitude: u128 = bytemuck::cast(if half == 0 { scalar.k1 } else { scalar.k2 });
            (magnitude, scalar.signs >> half & 1 == 1)
        };
        let largest = [0, 1].map(|h| (0..count).map(|i| half(i, h).0).max().unwrap_or(0));
        for (h, &largest) in largest.iter().enumerate().filter(|(_, largest)| **largest > 0) {
            self.fill_table(h, points, largest.min(1 << (WIDTH - 1)) as u32);
        }

        points.fill(0);
        let bits = u128::BITS - (largest[0] | largest[1]).leading_zeros();
        let windows = (bits + 1).div_ceil(WIDTH);
        for index in (0..windows).rev() {
            let window = Window { start: index * WIDTH, width: WIDTH };
            for h in 0..2 {
                self.additions.extend((0..count).filter_map(|i| {
                    let (magnitude, negative) = half(i, h);
                    let (digit, negate) =
                        window.digit_of(&[magnitude as u64, (magnitude >> 64) as u64]);
                    Some(Addition::of_base(
                        i,
                        digit.checked_sub(1)? * count + i,
                        negate != negative,
                    ))
                }));
                self.adder.add(points, &self.tables[h], &self.additions);
                self.wipe_digits();
            }
            self.adder.double(points, if index > 0 { WIDTH } else { 0 });
        }
    }

    /// Wipes the digits of a secret scalar.
    fn wipe_digits(&mut self) {
        wipe(&mut self.additions, Addition::default());
        self.additions.clear();
    }

    fn fill_table(&mut self, half: usize, points: &[u8], multiples: u32) {
        let (table, count) =
            (&mut self.tables[half], (points.len() / self.group.point_bytes()) as u32);
        table.clear();
        table.extend_from_slice(points);
        if half == 1 {
            with_group!(self.group, G => apply_endomorphism::<G>(table));
        }
        for multiple in 1..multiples {
            table.extend_from_within(table.len() - points.len()..);
            let step = |i| Addition::of_point(multiple * count + i, i, false);
            self.adder.add(table, &[], &(0..count).map(step).collect::<Vec<_>>());
        }
    }
}

/// Applies the GLV endomorphism, which multiplies by lambda. Out-of-range bytes stay as they are.
fn apply_endomorphism<G: Group>(points: &mut [u8]) {
    for bytes in points.chunks_exact_mut(G::ID.point_bytes()) {
        if let Some(point) = PackedAffine::<G>::read(bytes).unpack() {
            bytes.copy_from_slice(as_bytes(&[PackedAffine::pack(&G::endomorphism_affine(&point))]));
        }
    }
}
