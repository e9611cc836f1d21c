//! Repeated batch affine doubling, with one inversion for each pass (Montgomery's trick).
//!
//! The points stay in their SIMD form from the first pass to the last.

use super::formulas::{Element, Formulas, Pending, each};
use crate::field::Coordinates;

impl<F: Coordinates, const D: usize> Formulas<F, D> {
    #[inline(always)]
    pub fn double(&self, points: &mut [u8], times: u32, pending: &mut [Pending<F, D>]) {
        let (f, packs, len) = (&self.0, pending.len(), points.len());
        let mut product = self.nonzero();
        for (index, pending) in pending.iter_mut().enumerate() {
            product = self.hold(pending, self.load(points, index), product);
        }
        // Each pass is the backward sweep of one batch inversion and the forward sweep of the next,
        // so passes alternate in direction.
        for pass in 0..times {
            // The slope's factor of 3 / 2 goes in here, once for the whole batch.
            let reduced = f.add(product, f.zero());
            let half = f.add(self.invert(f.add(reduced, reduced)), f.zero());
            let mut inverse = f.add(f.add(half, half), half);
            product = self.nonzero();
            for step in 0..packs {
                let index = if pass % 2 == 0 { packs - 1 - step } else { step };
                let pending = &mut pending[index];
                let point = self.doubled(pending, f.mul_loose(inverse, pending.before));
                inverse = f.mul_loose(inverse, pending.run);
                if pass + 1 < times {
                    product = self.hold(pending, point, product);
                    continue;
                }
                for i in 0..2 * D {
                    let offset = |lane| Self::offset(len, index, lane) + i * F::BYTES;
                    f.scatter(point[i / D][i % D], points, offset);
                }
            }
        }
    }

    /// Keeps a point for the next pass. Returns `before` times its slope's denominator, `run`: y,
    /// or the norm of y in Fq2.
    #[inline(always)]
    fn hold(
        &self,
        pending: &mut Pending<F, D>,
        [x, y]: [Element<F, D>; 2],
        before: F::Pack,
    ) -> F::Pack {
        let f = &self.0;
        let run = if D == 1 { y[0] } else { f.dot([y[0], y[D - 1]], [y[0], y[D - 1]]) };
        // Only infinity has y = 0. Its slope is 0 whatever the run is, so it stays (0, 0).
        let run = f.select(f.equal(run, f.zero()), self.nonzero(), run);
        (pending.x, pending.y, pending.run, pending.before) = (x, y, run, before);
        f.mul_loose(before, run)
    }

    /// Twice a point that is held, given `3 / (2 run)`.
    #[inline(always)]
    fn doubled(&self, pending: &Pending<F, D>, factor: F::Pack) -> [Element<F, D>; 2] {
        let (f, x, y) = (&self.0, pending.x, pending.y);
        let over_y = each!(f, i => match (D, i) {
            (1, _) => factor,
            (_, 0) => f.mul_loose(y[i], factor),
            _ => f.mul_loose(f.complement(y[i]), factor),
        });
        let slope = self.product(self.square(x), over_y);
        let square = self.square(slope);
        let new_x = each!(f, i => f.sub(square[i], f.add(x[i], x[i])));
        let fall = self.product(slope, each!(f, i => f.sub_loose(x[i], new_x[i])));
        [new_x, each!(f, i => f.sub(fall[i], y[i]))]
    }
}
