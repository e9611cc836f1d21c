//! Scalars, matrices, and points whose discrete logarithms are known.

use std::convert::Infallible;

use ark_ec::CurveGroup;
use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ff::{BigInt, PrimeField};
use snarkjet_algebra::{Curve, Group};
use snarkjet_layout::{PackedAffine, PackedScalar, as_bytes};
use snarkjet_storage::Bytes;

use super::Seeded;
use crate::points::SparseMatrix;

/// A curve's scalar field.
pub(crate) trait Scalar: PrimeField<BigInt = BigInt<4>> {}

impl<F: PrimeField<BigInt = BigInt<4>>> Scalar for F {}

impl Seeded {
    pub(super) fn scalar<F: Scalar>(&mut self) -> F {
        loop {
            let mut words = std::array::from_fn(|_| self.next_u64());
            words[3] >>= 256 - F::MODULUS_BIT_SIZE;
            if let Some(scalar) = F::from_bigint(BigInt(words)) {
                return scalar;
            }
        }
    }

    /// Scalars of full size.
    pub(super) fn dense<F: Scalar>(&mut self, count: usize) -> Vec<F> {
        (0..count).map(|_| self.scalar()).collect()
    }

    /// Bits, and one scalar of full size in 50.
    pub(super) fn bits<F: Scalar>(&mut self, count: usize) -> Vec<F> {
        let mut scalar = || match self.below(50) {
            0 => self.scalar(),
            other => F::from(other % 2 == 0),
        };
        (0..count).map(|_| scalar()).collect()
    }

    /// Scalars of every size and both signs.
    pub(super) fn mixed<F: Scalar>(&mut self, count: usize) -> Vec<F> {
        let mut scalar = || {
            let wide = u128::from(self.next_u64()) << 64 | u128::from(self.next_u64());
            let magnitude = match self.below(4) {
                0 => self.scalar(),
                1 => F::from(wide % 3),
                _ => F::from(wide >> self.below(128)),
            };
            if self.below(4) == 0 { -magnitude } else { magnitude }
        };
        (0..count).map(|_| scalar()).collect()
    }

    /// A matrix with empty, short and long rows, repeated columns, and coefficients 0, 1 and -1.
    /// Only every `step`th row may have terms.
    pub(super) fn matrix<C: Curve>(
        &mut self,
        rows: usize,
        columns: usize,
        step: usize,
    ) -> SparseMatrix {
        let mut coefficients: Vec<C::Fr> = [1, 1, -1, -1, 0, 2].map(C::Fr::from).into();
        coefficients.extend(self.dense::<C::Fr>(6));
        let longest = self.below(rows) / step * step;
        let mut entries = Vec::new();
        for row in (0..rows).step_by(step) {
            let terms = match self.below(64) {
                _ if row == longest => 2 * columns.min(3000) + 1,
                _ if row > rows - rows / 8 => 0,
                0 => 30 + self.below(40),
                other => other % 4,
            };
            for _ in 0..terms {
                let coefficient = self.below(coefficients.len());
                entries.push((row as u32, self.below(columns) as u32, coefficient));
            }
        }
        let decode = |key: usize| Ok::<_, Infallible>(coefficients[key]);
        let Ok(matrix) =
            SparseMatrix::from_entries::<C, _, _>(rows, columns, entries.into_iter(), decode);
        matrix
    }
}

/// The values next to 0, r/2, r and every `step`th power of two, with both signs.
pub(super) fn edge_scalars<F: Scalar>(step: usize) -> Vec<F> {
    let half = F::from(F::MODULUS_MINUS_ONE_DIV_TWO);
    let top = u64::from(F::MODULUS_BIT_SIZE) - 1;
    let exponents = (1..top).step_by(step).chain([32, 64, 128, top - 1, top]);
    let centres = exponents.map(|exponent| F::from(2u8).pow([exponent])).chain([F::ONE, half]);
    let mut scalars: Vec<F> = centres.flat_map(|x| [x - F::ONE, x, x + F::ONE, -x]).collect();
    // Every window of this width holds the digit at which a signed recoding starts to carry.
    for width in 2..=24 {
        let digits = (width - 1..top).step_by(width as usize);
        let halves: F = digits.map(|exponent| F::from(2u8).pow([exponent])).sum();
        scalars.extend([halves, halves - F::ONE]);
    }
    scalars
}

pub(super) fn pack_all<F: Scalar>(scalars: &[F]) -> Vec<PackedScalar> {
    scalars.iter().map(PackedScalar::pack).collect()
}

/// Points, each with the multiple of the generator that it is.
pub(super) struct Known<G: Group> {
    pub points: Vec<Affine<G>>,
    pub logs: Vec<G::ScalarField>,
}

impl<G: Group> Known<G> {
    /// Distinct points, at one addition each.
    pub fn random(random: &mut Seeded, count: usize) -> Self {
        let log: G::ScalarField = random.scalar();
        let mut walk: Vec<(Projective<G>, _)> = vec![(G::GENERATOR * log, log)];
        while walk.len() < count {
            let (last, other) = (walk[walk.len() - 1], walk[random.below(walk.len())]);
            walk.push((last.0 + last.0 + other.0, last.1 + last.1 + other.1));
        }
        let (points, logs): (Vec<_>, _) = walk.into_iter().take(count).unzip();
        Self { points: Projective::normalize_batch(&points), logs }
    }

    /// `count` points, each chosen by an index and a sign: 1, -1, or 0 for infinity.
    pub fn pick(&self, count: usize, mut choose: impl FnMut(usize) -> (usize, i8)) -> Self {
        let picked = (0..count).map(|position| match choose(position) {
            (_, 0) => (Affine::identity(), 0.into()),
            (index, 1) => (self.points[index], self.logs[index]),
            (index, _) => (-self.points[index], -self.logs[index]),
        });
        let (points, logs) = picked.unzip();
        Self { points, logs }
    }

    /// Distinct points, of which about one in three is infinity, as in a key.
    pub fn sparse(random: &mut Seeded, count: usize) -> Self {
        Self::random(random, count).pick(count, |index| (index, i8::from(random.below(3) != 0)))
    }

    /// The packed points, `offset` bytes into their buffer.
    pub fn bases(&self, offset: usize) -> Bytes {
        let packed: Vec<_> = self.points.iter().map(PackedAffine::pack).collect();
        let bytes = [&vec![0xa5; offset], as_bytes(&packed)].concat();
        let len = bytes.len();
        Bytes::from(bytes).slice(offset..len)
    }
}
