//! Many affine additions under one inversion: the only point formula of this backend.

// Vector code must stay out of closures.
#![allow(clippy::needless_range_loop)]

use snarkjet_algebra::{CurveId, GroupId};

use crate::Instructions;
use crate::field::{Coordinates, with_wide_lanes};
use crate::memory::wipe;
use crate::simd::prefetch;

/// `points[target] += ±source`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Addition {
    pub target: u32,
    pub source: u32,
    /// Whether the source is one of the points, and not of the bases.
    pub own: bool,
    pub negate: bool,
}

impl Addition {
    /// `points[target] += ±bases[source]`.
    #[inline]
    pub fn of_base(target: u32, source: u32, negate: bool) -> Self {
        Self { target, source, own: false, negate }
    }

    /// `points[target] += ±points[source]`.
    #[inline]
    pub fn of_point(target: u32, source: u32, negate: bool) -> Self {
        Self { target, source, own: true, negate }
    }
}

/// Adds packed affine points of one group: any points, equal, opposite or infinite.
pub(super) trait Adder: Send + Sync {
    /// How many additions make the inversion cheap, while their state still fits a cache.
    fn batch(&self) -> usize;

    /// Makes all `additions` at once: each sees the points as they were. Their targets differ.
    fn add(&mut self, points: &mut [u8], bases: &[u8], additions: &[Addition]);

    /// Another adder of this group, for another thread.
    fn fork(&self) -> Box<dyn Adder>;
}

/// The fastest adder of `group`.
pub(super) fn adder(instructions: Instructions, group: GroupId) -> Box<dyn Adder> {
    fn boxed<F: Coordinates>(field: F, group: GroupId) -> Box<dyn Adder> {
        match group {
            GroupId::G1(_) => Box::new(Batch::<F, 1> { field, pending: Vec::new() }),
            GroupId::G2(_) => Box::new(Batch::<F, 2> { field, pending: Vec::new() }),
        }
    }
    let prime = group.curve().base_modulus();
    match group.curve() {
        CurveId::Bn254 => with_wide_lanes!(instructions, &prime, 4, 5, f => boxed(f, group)),
        CurveId::Bls12_381 => with_wide_lanes!(instructions, &prime, 6, 8, f => boxed(f, group)),
    }
}

/// The most lanes in a pack.
const WIDEST: usize = 8;

/// A coordinate in each lane: `D` is 1 for Fq, and 2 for `Fq2 = Fq[u] / (u^2 + 1)`.
type Element<F, const D: usize> = [<F as crate::field::Lanes>::Pack; D];

/// An array of `D` components from an expression in the index.
macro_rules! each {
    ($field:expr, $i:ident => $value:expr) => {{
        let mut components = [$field.zero(); D];
        for $i in 0..D {
            components[$i] = $value;
        }
        components
    }};
}

/// A pack of additions that waits for the inversion. Its slope is `rise / run`.
#[derive(Clone, Copy)]
struct Pending<F: Coordinates, const D: usize> {
    x: Element<F, D>,
    y: Element<F, D>,
    other_x: Element<F, D>,
    rise: Element<F, D>,
    /// In Fq even for G2, where the fraction is widened by the conjugate.
    run: F::Pack,
    /// The product of the runs of all earlier packs.
    before: F::Pack,
    /// The lanes whose result is `(x, y)` already.
    done: u32,
}

struct Batch<F: Coordinates, const D: usize> {
    field: F,
    pending: Vec<Pending<F, D>>,
}

impl<F: Coordinates, const D: usize> Adder for Batch<F, D> {
    fn batch(&self) -> usize {
        (if F::WIDTH == 1 { 512 } else { 1024 }) / D
    }

    fn add(&mut self, points: &mut [u8], bases: &[u8], additions: &[Addition]) {
        if additions.is_empty() {
            return;
        }
        let (formulas, pending) = (Formulas::<F, D>(self.field), &mut self.pending);
        let packs = additions.len().div_ceil(F::WIDTH);
        self.field.enter(
            #[inline(always)]
            || {
                if pending.len() < packs {
                    wipe(pending, formulas.blank());
                    pending.resize(packs, formulas.blank());
                }
                formulas.add(points, bases, additions, &mut pending[..packs]);
            },
        );
    }

    fn fork(&self) -> Box<dyn Adder> {
        Box::new(Self { field: self.field, pending: Vec::new() })
    }
}

impl<F: Coordinates, const D: usize> Drop for Batch<F, D> {
    fn drop(&mut self) {
        let formulas = Formulas::<F, D>(self.field);
        self.field.enter(
            #[inline(always)]
            || wipe(&mut self.pending, formulas.blank()),
        );
    }
}

struct Formulas<F, const D: usize>(F);

impl<F: Coordinates, const D: usize> Formulas<F, D> {
    const POINT: usize = 2 * D * F::BYTES;

    #[inline(always)]
    fn blank(&self) -> Pending<F, D> {
        let (run, zero) = (self.0.zero(), [self.0.zero(); D]);
        Pending { x: zero, y: zero, other_x: zero, rise: zero, run, before: run, done: 0 }
    }

    #[inline(always)]
    fn add(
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

        // Any start but 0 serves, since it cancels.
        let mut product = f.repeat(&[1; 48][..F::BYTES]);
        for (index, pending) in pending.iter_mut().enumerate() {
            for ahead in pack(index + 16usize.div_ceil(F::WIDTH)) {
                for line in (0..Self::POINT).step_by(64) {
                    prefetch(points, ahead.target as usize * Self::POINT + line);
                    let source = if ahead.own { &*points } else { bases };
                    prefetch(source, ahead.source as usize * Self::POINT + line);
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

    /// Inverts every lane with one inversion, through a tree of products across the lanes.
    #[inline(always)]
    fn invert(&self, mut product: F::Pack) -> F::Pack {
        let f = &self.0;
        let mut factors = [[product; 2]; WIDEST.ilog2() as usize];
        let factors = &mut factors[..F::WIDTH.ilog2() as usize];
        for pair in factors.iter_mut() {
            *pair = f.unzip(product, product);
            product = f.mul_loose(pair[0], pair[1]);
        }
        let mut inverse = f.invert_first(product);
        for &[even, odd] in factors.iter().rev() {
            inverse = f.mul_loose(f.zip(inverse, inverse)[0], f.zip(odd, even)[0]);
        }
        inverse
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
            run = self.select(done, [f.repeat(&[1; 48][..F::BYTES]); D], run);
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

    #[inline(always)]
    fn gather(&self, points: &[&[u8]; WIDEST]) -> [Element<F, D>; 2] {
        let mut point = [[self.0.zero(); D]; 2];
        for i in 0..2 * D {
            point[i / D][i % D] = self.0.gather(|lane| &points[lane][i * F::BYTES..]);
        }
        point
    }

    #[inline(always)]
    fn equal(&self, a: Element<F, D>, b: Element<F, D>) -> u32 {
        self.0.equal(a[0], b[0]) & self.0.equal(a[D - 1], b[D - 1])
    }

    #[inline(always)]
    fn select(&self, mask: u32, a: Element<F, D>, b: Element<F, D>) -> Element<F, D> {
        each!(self.0, i => self.0.select(mask, a[i], b[i]))
    }

    #[inline(always)]
    fn sum(&self, a: Element<F, D>, b: Element<F, D>) -> Element<F, D> {
        each!(self.0, i => self.0.add(a[i], b[i]))
    }

    /// `a * b`, where `b` may be loose, and `a` too in Fq.
    #[inline(always)]
    fn product(&self, a: Element<F, D>, mut b: Element<F, D>) -> Element<F, D> {
        let (f, real, imaginary) = (&self.0, b[0], b[D - 1]);
        if D == 1 {
            return [f.mul(a[0], real); D];
        }
        b[0] = f.dot([a[0], f.complement(a[D - 1])], [real, imaginary]);
        b[D - 1] = f.dot([a[0], a[D - 1]], [imaginary, real]);
        b
    }

    /// `a^2`, where `a` may be loose in Fq.
    #[inline(always)]
    fn square(&self, mut a: Element<F, D>) -> Element<F, D> {
        let (f, real, imaginary) = (&self.0, a[0], a[D - 1]);
        if D == 1 {
            return [f.mul(real, real); D];
        }
        a[0] = f.mul(f.add(real, imaginary), f.sub_loose(real, imaginary));
        a[D - 1] = f.mul(f.add(real, real), imaginary);
        a
    }
}
