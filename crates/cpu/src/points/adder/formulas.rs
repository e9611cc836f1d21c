//! The arithmetic in Fq and Fq2 that the formulas share, on packs of coordinates.

use crate::field::Coordinates;

/// The most lanes in a pack.
pub(super) const WIDEST: usize = 8;

/// A coordinate in each lane: `D` is 1 for Fq, and 2 for `Fq2 = Fq[u] / (u^2 + 1)`.
pub(super) type Element<F, const D: usize> = [<F as crate::field::Lanes>::Pack; D];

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

pub(super) use each;

/// A pack of additions that waits for the inversion. Its slope is `rise / run`.
#[derive(Clone, Copy)]
pub(super) struct Pending<F: Coordinates, const D: usize> {
    pub x: Element<F, D>,
    pub y: Element<F, D>,
    pub other_x: Element<F, D>,
    pub rise: Element<F, D>,
    /// In Fq even for G2, where `rise` and `run` are both multiplied by the conjugate of `run`.
    pub run: F::Pack,
    /// The product of the runs of all earlier packs.
    pub before: F::Pack,
    /// The lanes whose result is `(x, y)` already.
    pub done: u32,
}

pub(super) struct Formulas<F, const D: usize>(pub F);

impl<F: Coordinates, const D: usize> Formulas<F, D> {
    pub const POINT: usize = 2 * D * F::BYTES;

    #[inline(always)]
    pub fn blank(&self) -> Pending<F, D> {
        let (run, zero) = (self.0.zero(), [self.0.zero(); D]);
        Pending { x: zero, y: zero, other_x: zero, rise: zero, run, before: run, done: 0 }
    }

    /// Inverts every lane with one inversion, through a tree of products across the lanes.
    #[inline(always)]
    pub fn invert(&self, mut product: F::Pack) -> F::Pack {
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

    /// An arbitrary nonzero element, in place of 1 where it cancels out of a batch inversion.
    #[inline(always)]
    pub fn nonzero(&self) -> F::Pack {
        self.0.repeat(&[1; 48][..F::BYTES])
    }

    /// Pack `index` of `points`. Spare lanes of the last pack repeat the last point.
    #[inline(always)]
    pub fn load(&self, points: &[u8], index: usize) -> [Element<F, D>; 2] {
        let mut lanes = [points; WIDEST];
        for lane in 0..F::WIDTH {
            lanes[lane] = &points[Self::offset(points.len(), index, lane)..][..Self::POINT];
        }
        self.gather(&lanes)
    }

    /// Where a lane of pack `index` lies among `len` bytes of points.
    #[inline(always)]
    pub fn offset(len: usize, index: usize, lane: usize) -> usize {
        ((index * F::WIDTH + lane) * Self::POINT).min(len - Self::POINT)
    }

    #[inline(always)]
    pub fn gather(&self, points: &[&[u8]; WIDEST]) -> [Element<F, D>; 2] {
        let mut point = [[self.0.zero(); D]; 2];
        for i in 0..2 * D {
            point[i / D][i % D] = self.0.gather(|lane| &points[lane][i * F::BYTES..]);
        }
        point
    }

    #[inline(always)]
    pub fn equal(&self, a: Element<F, D>, b: Element<F, D>) -> u32 {
        self.0.equal(a[0], b[0]) & self.0.equal(a[D - 1], b[D - 1])
    }

    #[inline(always)]
    pub fn select(&self, mask: u32, a: Element<F, D>, b: Element<F, D>) -> Element<F, D> {
        each!(self.0, i => self.0.select(mask, a[i], b[i]))
    }

    #[inline(always)]
    pub fn sum(&self, a: Element<F, D>, b: Element<F, D>) -> Element<F, D> {
        each!(self.0, i => self.0.add(a[i], b[i]))
    }

    /// `a * b`, where `b` may be loose, and `a` too in Fq.
    #[inline(always)]
    pub fn product(&self, a: Element<F, D>, mut b: Element<F, D>) -> Element<F, D> {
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
    pub fn square(&self, mut a: Element<F, D>) -> Element<F, D> {
        let (f, real, imaginary) = (&self.0, a[0], a[D - 1]);
        if D == 1 {
            return [f.mul(real, real); D];
        }
        a[0] = f.mul(f.add(real, imaginary), f.sub_loose(real, imaginary));
        a[D - 1] = f.mul(f.add(real, real), imaginary);
        a
    }
}
