//! A cheaper way to a prover's quotient, for a plan that will run many times.
//!
//! The plan sums `(a b - c)(shift root^j) H[j]`, where `c` equals `a b` on the domain. That is a
//! linear function of `q = (a b - c) / (x^n - 1)`, and with `D = x d/dx`, l'Hopital's rule gives q on
//! the domain itself: `n q = a Db + b Da - Dc`. So there are bases U and V for which the sum is
//!
//! ```text
//! sum of (a Db + b Da)(root^i) U[i] + (a b)(root^i) V[i]
//! ```
//!
//! This takes four transforms in place of six. Linear constraints and padding, where `a = b = 0`,
//! drop out, and V costs little where the products are bits.

use ark_ff::{Field, One};
use num_bigint::BigUint;
use rayon::prelude::*;
use snarkjet_algebra::{Group, with_group};
use snarkjet_layout::{Packed, PackedGlv};

use super::{Pair, Plan, Scalars, Source, SparseMatrix, Step, Term};
use crate::Result;
use crate::bulk::{Bulk, GroupFft, Splitter};

const FIRST_VECTOR: Scalars = Scalars { source: Source::Vector(0), start: 0 };

/// What a backend must do after the two steps that [`shorten`](Self::shorten) leaves in a plan.
///
/// From `a` and `b` in vectors 0 and 1, with 2 and 3 to spare, it writes `a Db + b Da` to vector 0
/// and `a b` to vector 1, in standard form. One pair takes its scalars from both, end to end.
#[derive(Debug)]
pub struct ProductRule {
    /// Element `i` of a vector is a polynomial's value at `root^i`.
    pub root: BigUint,
}

impl ProductRule {
    /// Rewrites a prover's `plan` if that should make it faster, by three transforms of its bases.
    pub fn shorten(plan: &mut Plan, device: &dyn Bulk) -> Result<Option<Self>> {
        let [
            Step::Product { out: 0, matrix: a },
            Step::Product { out: 1, matrix: b },
            Step::Multiply { out: 2, left: 0, right: 1 },
            Step::Extend { vectors, root, shift },
            Step::MultiplySubtract { left: 0, right: 1, minus: 2 },
        ] = &plan.steps[..]
        else {
            return Ok(None);
        };
        let pairs = (plan.sums.iter_mut())
            .flat_map(|sum| std::iter::repeat(sum.group).zip(&mut sum.pairs))
            .filter(|(_, pair)| pair.scalars.source != Source::Input);
        let Ok([(group, pair)]) = <[_; 1]>::try_from(pairs.collect::<Vec<_>>()) else {
            return Ok(None);
        };
        let whole = pair.bases.len() == group.point_bytes() << plan.log_domain;
        if !(whole && pair.scalars == FIRST_VECTOR && *vectors == [0, 1, 2] && pays(a, b)) {
            return Ok(None);
        }

        let mut bases = with_group!(group, G => {
            new_bases::<G>(pair, plan.log_domain, root.clone().into(), shift.clone().into(), device)
        })?;
        let size = group.point_bytes();
        let (u, v) = bases.split_at_mut(size << plan.log_domain);
        let rows = u.par_chunks_mut(size).zip(v.par_chunks_mut(size)).enumerate();
        rows.for_each(|(row, (u, v))| match [a, b].map(|matrix| matrix.row(row).is_empty()) {
            [true, true] => [u, v].into_iter().for_each(|base| base.fill(0)),
            [false, false] => {}
            _ => v.fill(0),
        });
        pair.bases.release();
        pair.bases = bases.into();
        let rule = Self { root: root.clone() };
        plan.steps.truncate(2);
        plan.vectors = 4;
        Ok(Some(rule))
    }
}

/// Whether the rows are expected to give U and V fewer large scalars than H has, allowing a tenth
/// more for the two transforms that are saved.
///
/// A key does not say what its products are. Where a quarter of them force a wire to be a bit, the
/// others are taken to work on those bits.
fn pays(a: &SparseMatrix, b: &SparseMatrix) -> bool {
    let count = |test: fn(&[Term], &[Term]) -> bool| {
        (0..a.rows()).into_par_iter().filter(|&row| test(a.row(row), b.row(row))).count()
    };
    let for_u = count(|a, b| !a.is_empty() || !b.is_empty());
    let products = count(|a, b| !a.is_empty() && !b.is_empty());
    let on_bits = 4 * count(|a, b| forces_bit(a, b) || forces_bit(b, a)) >= products;
    for_u + if on_bits { 0 } else { products } <= a.rows() + a.rows() / 10
}

/// Whether the factors look like `x` and `x - 1`. Column 0 holds the constant.
fn forces_bit(one: &[Term], other: &[Term]) -> bool {
    matches!((one, other), ([[x, _]], [[0, _], [y, _]] | [[y, _], [0, _]]) if x == y)
}

/// U, then V. With `T[k] = (shift^n - 1) shift^k / n * sum of root^(jk) H[j]`, they are the inverse
/// transforms of `T[k]` and of `-k T[k]`.
fn new_bases<G: Group>(
    h: &Pair,
    log_len: u32,
    root: G::ScalarField,
    shift: G::ScalarField,
    device: &dyn Bulk,
) -> Result<Vec<u8>> {
    let (len, splitter) = (1usize << log_len, Splitter::<G>::default());
    let invert = |value: G::ScalarField| value.inverse().expect("it is not 0");
    let over_len = invert((len as u64).into());
    let transform = |fft: &GroupFft, mut points: Vec<u8>, results: &mut [u8]| {
        pollster::block_on(device.transform(fft, &mut points, &|| ()))
            .map(|()| fft.natural_order(&points, 0, results))
    };

    let (mut t, mut factors) = (vec![0; h.bases.len()], vec![PackedGlv::ZERO; len]);
    transform(&GroupFft::new::<G>(log_len, root, One::one()), h.bases.to_vec(), &mut t)?;
    let vanishing = shift.pow([len as u64]) - G::ScalarField::one();
    splitter.fill_powers(vanishing * over_len, shift, &mut factors);
    pollster::block_on(device.scale(G::ID, &mut t, &factors))?;

    let (inverse, mut bases) =
        (GroupFft::new::<G>(log_len, invert(root), over_len), vec![0; 2 * t.len()]);
    let (u, v) = bases.split_at_mut(t.len());
    transform(&inverse, t.clone(), u)?;
    let minus = |k: usize| splitter.split(&-G::ScalarField::from(k as u64));
    factors.par_iter_mut().enumerate().for_each(|(k, factor)| *factor = minus(k));
    pollster::block_on(device.scale(G::ID, &mut t, &factors))?;
    transform(&inverse, t, v)?;
    Ok(bases)
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use snarkjet_algebra::Bn254;

    use super::*;

    /// The columns of a row's two factors.
    type Row = [&'static [u32]; 2];
    const LINEAR: Row = [&[], &[]];
    const PRODUCT: Row = [&[1], &[2]];
    const BIT: Row = [&[0, 1], &[1]];

    fn pays_for(rows: &[Row]) -> bool {
        let [a, b] = [0, 1].map(|side| {
            let entries = (0..)
                .zip(rows)
                .flat_map(|(index, row)| row[side].iter().map(move |&column| (index, column, ())));
            let one = |()| Ok::<_, Infallible>(One::one());
            SparseMatrix::from_entries::<Bn254, _, _>(rows.len(), 3, entries, one).unwrap()
        });
        pays(&a, &b)
    }

    #[test]
    fn it_pays_with_linear_rows_or_bits() {
        assert!(pays_for(&[PRODUCT, PRODUCT, LINEAR, LINEAR]));
        assert!(pays_for(&[PRODUCT, PRODUCT, PRODUCT, BIT]));
        assert!(!pays_for(&[PRODUCT, PRODUCT, PRODUCT, LINEAR]));
    }
}
