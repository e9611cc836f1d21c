//! Batch affine addition, with one inversion for all slopes (Montgomery's trick).
//!
//! A forward pass multiplies the denominators together, and a backward pass recovers each inverse
//! and finishes its sum. It is complete: points may be equal, opposite or infinite.

use super::Addition;
use super::formulas::{Element, Formulas, Pending, WIDEST, each};
use crate::field::Coordinates;
use crate::simd::{L1, prefetch};

impl<F: Coordinates, const D: usize> Formulas<F, D> {
    #[inline(always)]
    pub fn add(
        &self,
        points: &mut [u8],
        bases: &[u8],
        additions: &[Addition],
        pending: &mut [Pending<F, D>],
    ) {
        let f = &self.0;
        // Spare lanes of the last pack repeat an addition, and store the same result again.
        let whole = (pending.len() - 1) * F::WIDTH;
        let mut last = [additions[whole]; WIDEST];
        last[..additions.len() - whole].copy_from_slice(&additions[whole..]);
        let pack = |index: usize| match index * F::WIDTH {
            start if start < whole => &additions[start..][..F::WIDTH],
            _ => &last[..F::WIDTH],
        };

        let mut product = self.nonzero();
        for (index, pending) in pending.iter_mut().enumerate() {
            for ahead in pack(index + 16usize.div_ceil(F::WIDTH)) {
                for line in (0..Self::POINT).step_by(64) {
                    prefetch::<L1>(points, ahead.target as usize * Self::POINT + line);
                    let source = if ahead.own { &*points } else { bases };
                    prefetch::<L1>(source, ahead.source as usize * Self::POINT + line);
                }
            }
            let started = self.start(points, bases, pack(index), product);
            product = f.mul_loose(product, started.run);
            *pending = started;
        }

        let mut inverse = self.invert(product);
        for (index, pending) in pending.iter().enumerate().rev() {
            let run_inverse = f.mul_loose(inverse, pending.before);
            inverse = f.mul_loose(inverse, pending.run);
            let (sum, pack) = (self.finish(pending, run_inverse), pack(index));
            for i in 0..2 * D {
                let offset = |lane: usize| pack[lane].target as usize * Self::POINT + i * F::BYTES;
                f.scatter(sum[i / D][i % D], points, offset);
            }
        }
    }

    #[inline(always)]
    fn start(
        &self,
        points: &[u8],
        bases: &[u8],
        pack: &[Addition],
        before: F::Pack,
    ) -> Pending<F, D> {
        let f = &self.0;
        let (mut targets, mut sources, mut negate) = ([points; WIDEST], [points; WIDEST], 0);
        for lane in 0..F::WIDTH {
            let Addition { target, source, own, .. } = pack[lane];
            let holder = std::hint::select_unpredictable(own, points, bases);
            targets[lane] = &points[target as usize * Self::POINT..][..Self::POINT];
            sources[lane] = &holder[source as usize * Self::POINT..][..Self::POINT];
            negate |= u32::from(pack[lane].negate) << lane;
        }
        let [mut x, mut y] = self.gather(&targets);
        let [other_x, other_y] = self.gather(&sources);
        let signed_y = each!(f, i => f.select(negate, f.complement(other_y[i]), other_y[i]));
        let mut rise = each!(f, i => f.sub_loose(signed_y[i], y[i]));
        let mut run = each!(f, i => match D {
            1 => f.sub_loose(other_x[i], x[i]),
            _ => f.sub(other_x[i], x[i]),
        });

        // No point of these curves has order 2, so only infinity has y = 0.
        let zero = [f.zero(); D];
        let (infinite, other_infinite) = (self.equal(y, zero), self.equal(other_y, zero));
        let same_x = self.equal(x, other_x);
        let mut done = same_x | infinite | other_infinite;
        if done != 0 {
            let signed_y = each!(f, i => f.add(signed_y[i], f.zero()));
            let finite = !(infinite | other_infinite);
            let doubled = same_x & finite & self.equal(y, signed_y);
            done &= !doubled;
            if doubled != 0 {
                let square = self.square(x);
                rise = self.select(doubled, self.sum(self.sum(square, square), square), rise);
                run = self.select(doubled, self.sum(y, y), run);
            }
            run = self.select(done, [self.nonzero(); D], run);
            x = self.select(done & finite, zero, self.select(infinite, other_x, x));
            y = self.select(done & finite, zero, self.select(infinite, signed_y, y));
        }

        if D == 2 {
            let (run, conjugate) = ([run[0], run[D - 1]], [run[0], f.complement(run[D - 1])]);
            let (real, imaginary) = (rise[0], rise[D - 1]);
            rise[0] = f.dot(run, [real, imaginary]);
            rise[D - 1] = f.dot(conjugate, [imaginary, real]);
            return Pending { x, y, other_x, rise, run: f.dot(run, run), before, done };
        }
        Pending { x, y, other_x, rise, run: run[0], before, done }
    }

    #[inline(always)]
    fn finish(&self, pending: &Pending<F, D>, run_inverse: F::Pack) -> [Element<F, D>; 2] {
        let f = &self.0;
        let slope = each!(f, i => match D {
            1 => f.mul_loose(pending.rise[i], run_inverse),
            _ => f.mul(pending.rise[i], run_inverse),
        });
        let square = self.square(slope);
        let x = each!(f, i => f.sub(square[i], f.add(pending.x[i], pending.other_x[i])));
        let fall = self.product(slope, each!(f, i => f.sub_loose(pending.x[i], x[i])));
        let y = each!(f, i => f.sub(fall[i], pending.y[i]));
        match pending.done {
            0 => [x, y],
            done => [self.select(done, pending.x, x), self.select(done, pending.y, y)],
        }
    }
}
