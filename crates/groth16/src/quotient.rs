//! The quotient's share of C, in either of two ways.
//!
//! A key asks for the sum of `(a b - c)(shift root^j) H[j]`, where `c` equals `a b` on the domain.
//! That is a linear function of `q = (a b - c) / (x^n - 1)`, and with `D = x d/dx`, l'Hopital's rule
//! gives q on the domain itself: `n q = a Db + b Da - Dc`. So there are bases U and V for which the
//! sum is
//!
//! ```text
//! sum of (a Db + b Da)(root^i) U[i] + (a b)(root^i) V[i]
//! ```
//!
//! This takes four transforms in place of six. Linear constraints and padding, where `a = b = 0`,
//! drop out, and V costs little where the products are bits.

use ark_ff::{Field, One};
use rayon::prelude::*;
use snarkjet_algebra::{Curve, Group, coset_shift, root_of_unity};
use snarkjet_device::Result;
use snarkjet_device::bulk::{Bulk, GroupFft, Splitter};
use snarkjet_device::points::{
    Graph, LoadOptions, Points, Resampling, Slice, SparseMatrix, Term, Weights,
};
use snarkjet_layout::{Packed, PackedGlv};
use snarkjet_storage::Bytes;

/// The largest domain whose bases take only seconds to transform.
const MOST_ROWS: usize = 1 << 22;
/// The memory beside the matrices, in bytes for each wire and row, that has room for a few
/// multiples of U and V.
const AMPLE: u64 = 768;

/// How the H scalars are computed.
#[derive(Clone, Copy)]
pub enum Quotient<'a> {
    /// On a coset, for the key's own bases.
    OnCoset,
    /// On the domain, for bases that this device derives by three transforms of the key's.
    OnDomain(&'a dyn Bulk),
}

impl<'a> Quotient<'a> {
    /// The one that should make proofs faster. New bases pay back only for a resident key.
    pub(crate) fn choose(
        [a, b]: &[SparseMatrix; 2],
        device: &'a dyn Points,
        options: &LoadOptions,
    ) -> Result<Self> {
        let bytes = |it: &SparseMatrix| (size_of_val(it.terms()) + it.dictionary().len()) as u64;
        if options.resident
            && (2..=MOST_ROWS).contains(&a.rows())
            && let Some(headroom) = device.headroom(options)?
            && headroom.memory >= bytes(a) + bytes(b) + AMPLE * (a.rows() + a.columns()) as u64
            && pays(a, b)
        {
            return Ok(Self::OnDomain(headroom.device));
        }
        Ok(Self::OnCoset)
    }

    /// Adds the operations on the witness `z` to `graph`, and gives the scalars with their bases.
    pub(crate) fn add<C: Curve>(
        self,
        graph: &mut Graph,
        z: Slice,
        [matrix_a, matrix_b]: [SparseMatrix; 2],
        h_points: Bytes,
    ) -> Result<(Slice, Bytes)> {
        let (rows, log_size) = (matrix_a.rows(), matrix_a.rows().ilog2());
        let root = root_of_unity::<C>(log_size).expect("the header's domain exists");
        let shift = coset_shift::<C>(log_size);
        let resampling = |weights| Resampling { log_size, root: root.into(), weights };
        match self {
            Self::OnCoset => {
                let [a, b, c] = [(); 3].map(|()| graph.vector(rows));
                let (a, b) = (graph.sparse(a, matrix_a, z), graph.sparse(b, matrix_b, z));
                let c = graph.map(c, a * b);
                // A constant is the same on every coset.
                if rows > 1 {
                    graph.ntt(&[a, b, c], resampling(Weights::Powers(shift.into())));
                }
                // The H points already divide by the vanishing polynomial.
                Ok((graph.map(a, (a * b - c).to_standard()), h_points))
            }
            Self::OnDomain(device) => {
                let mut bases = new_bases::<C::G1>(&h_points, log_size, root, shift, device)?;
                h_points.release();
                drop_empty_rows(&mut bases, [&matrix_a, &matrix_b]);

                let [values, derivatives] = [(); 2].map(|()| graph.vector(2 * rows));
                let [a, b] = values.halves();
                let (a, b) = (graph.sparse(a, matrix_a, z), graph.sparse(b, matrix_b, z));
                let [da, db] = graph.map(derivatives, values).halves();
                graph.ntt(&[derivatives], resampling(Weights::Degrees));
                let a_db = graph.map(db, db * a);
                let for_u = graph.map(da, (da * b + a_db).to_standard());
                let for_v = graph.map(db, (a * b).to_standard());
                Ok((for_u.join(for_v), bases.into()))
            }
        }
    }
}

/// Sends to infinity the bases in U and V whose scalars are 0 for every witness.
fn drop_empty_rows(bases: &mut [u8], matrices: [&SparseMatrix; 2]) {
    let (u, v) = bases.split_at_mut(bases.len() / 2);
    let size = u.len() / matrices[0].rows();
    let rows = u.par_chunks_mut(size).zip(v.par_chunks_mut(size)).enumerate();
    rows.for_each(|(row, (u, v))| match matrices.map(|matrix| matrix.row(row).is_empty()) {
        [true, true] => [u, v].into_iter().for_each(|base| base.fill(0)),
        [false, false] => {}
        _ => v.fill(0),
    });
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
    h: &[u8],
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

    let (mut t, mut factors) = (vec![0; h.len()], vec![PackedGlv::ZERO; len]);
    transform(&GroupFft::new::<G>(log_len, root, One::one()), h.to_vec(), &mut t)?;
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
    use std::sync::Arc;

    use snarkjet_algebra::{Bn254, GroupId};
    use snarkjet_device::Pending;
    use snarkjet_device::points::{Headroom, Program, Reference};
    use snarkjet_layout::PackedScalar;

    use super::*;

    /// The columns of a row's two factors.
    type Row = [&'static [u32]; 2];
    const LINEAR: Row = [&[], &[]];
    const PRODUCT: Row = [&[1], &[2]];
    const BIT: Row = [&[0, 1], &[1]];

    /// The reference, which says that it transforms points quickly in this much memory.
    struct Roomy(u64);

    impl Points for Roomy {
        fn load(&self, graph: Graph, options: &LoadOptions) -> Result<Arc<dyn Program>> {
            Reference.load(graph, options)
        }

        fn headroom(&self, _: &LoadOptions) -> Result<Option<Headroom<'_>>> {
            Ok(Some(Headroom { device: &Reference, memory: self.0 }))
        }

        fn generator_multiples<'a>(
            &'a self,
            group: GroupId,
            scalars: &'a [PackedScalar],
            products: &'a mut [u8],
        ) -> Pending<'a, ()> {
            Reference.generator_multiples(group, scalars, products)
        }
    }

    fn is_on_domain(rows: &[Row], device: &dyn Points, resident: bool) -> bool {
        let matrices = [0, 1].map(|side| {
            let entries = (0..)
                .zip(rows)
                .flat_map(|(index, row)| row[side].iter().map(move |&column| (index, column, ())));
            let one = |()| Ok::<_, Infallible>(One::one());
            SparseMatrix::from_entries::<Bn254, _, _>(rows.len(), 3, entries, one).unwrap()
        });
        let chosen = Quotient::choose(&matrices, device, &LoadOptions { resident, memory: None });
        matches!(chosen.unwrap(), Quotient::OnDomain(_))
    }

    #[test]
    fn new_bases_are_chosen_for_linear_rows_or_bits() {
        let chosen = |rows| is_on_domain(rows, &Roomy(1 << 20), true);
        assert!(chosen(&[PRODUCT, PRODUCT, LINEAR, LINEAR]));
        assert!(chosen(&[PRODUCT, PRODUCT, PRODUCT, BIT]));
        assert!(!chosen(&[PRODUCT, PRODUCT, PRODUCT, LINEAR]));
    }

    #[test]
    fn new_bases_need_a_resident_key_and_headroom() {
        assert!(!is_on_domain(&[BIT; 4], &Roomy(1 << 20), false));
        assert!(!is_on_domain(&[BIT; 4], &Roomy(1 << 10), true));
        let long: [Row; 4] = [[&[1; 1000], &[]]; 4];
        assert_eq!(
            [1 << 14, 1 << 16].map(|it| is_on_domain(&long, &Roomy(it), true)),
            [false, true]
        );
        assert!(!is_on_domain(&[BIT; 4], &Reference, true));
    }
}
