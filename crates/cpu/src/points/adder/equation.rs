//! The curve's equation, tested on a pack of points at a time.

use super::formulas::{Formulas, each};
use crate::field::Coordinates;

impl<F: Coordinates, const D: usize> Formulas<F, D> {
    /// The position of the first of `points` that is neither infinity nor on `y^2 = x^3 + b`.
    #[inline(always)]
    pub fn first_off_curve(&self, points: &[u8], b: &[u8]) -> Option<usize> {
        let (f, zero) = (&self.0, [self.0.zero(); D]);
        let b = each!(f, i => f.repeat(&b[i * F::BYTES..][..F::BYTES]));
        for index in 0..points.len().div_ceil(F::WIDTH * Self::POINT) {
            let [x, y] = self.load(points, index);
            let on_curve = self.equal(self.square(y), self.sum(self.product(self.square(x), x), b));
            let lane = (on_curve | self.equal(x, zero) & self.equal(y, zero)).trailing_ones();
            if (lane as usize) < F::WIDTH {
                return Some(index * F::WIDTH + lane as usize);
            }
        }
        None
    }
}
