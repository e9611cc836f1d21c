//! Plonky3's [`TwoAdicSubgroupDft`] on snarkjet's transforms, for BabyBear, KoalaBear and Goldilocks.
//!
//! It gives the same values as Plonky3's own, so a prover changes one type:
//!
//! ```
//! use p3_baby_bear::BabyBear;
//! use p3_dft::{Radix2DitParallel, TwoAdicSubgroupDft};
//!
//! type Dft = snarkjet_plonky3::Dft<BabyBear>;
//!
//! let column = BabyBear::new_array([1, 2, 3, 4]).to_vec();
//! assert_eq!(Dft::default().lde(column.clone(), 1), Radix2DitParallel::default().lde(column, 1));
//! ```

mod memory;
mod plans;
mod words;

use std::sync::Arc;

use p3_dft::{Layout, TwoAdicSubgroupDft};
use p3_matrix::Matrix;
use p3_matrix::bitrev::{BitReversedMatrixView, BitReversibleMatrix};
use p3_matrix::dense::{RowMajorMatrix, RowMajorMatrixViewMut};
use plans::{Plans, Shape};
use snarkjet::Backend;
pub use snarkjet::ntt::Device;
use snarkjet::ntt::Order;
pub use words::Field;

type Reversed<F> = BitReversedMatrixView<RowMajorMatrix<F>>;

/// Transforms the columns of Plonky3's matrices where they lie. Clones share their twiddles.
///
/// # Panics
///
/// The trait has no errors, so its methods panic if a height is not a power of two that the field
/// allows, or is over 2^28, if a shift is 0, if a matrix has over 2^31 elements, or if a GPU fails.
#[derive(Clone, Debug)]
pub struct Dft<F: Field> {
    plans: Arc<Plans<F>>,
}

/// On the threads of rayon's current pool.
impl<F: Field> Default for Dft<F> {
    fn default() -> Self {
        Self::on(&Device::cpu())
    }
}

impl<F: Field> Dft<F> {
    /// On `device`. A GPU is sent each matrix, and sends the result back.
    pub fn on(device: &Device) -> Self {
        Self { plans: Arc::new(Plans::on(device)) }
    }

    /// Takes reduced coefficients to values on the coset of `shift`, in bit-reversed order.
    fn forward(&self, values: &mut [F], width: usize, shift: F) {
        if values.len() > width {
            let shape =
                Shape { height: values.len() / width, width, shift, order: Order::BitReversed };
            or_panic(self.plans.get(shape).forward(F::words(values)));
        }
    }

    /// The same on a coset that is `2^added_bits` times as large.
    fn extend(&self, mut matrix: RowMajorMatrix<F>, added_bits: usize, shift: F) -> Reversed<F> {
        // In bit-reversed order, the larger coset is a run of cosets of the given size.
        let (len, width) = (matrix.values.len(), matrix.width);
        let generator = F::two_adic_generator(matrix.height().ilog2() as usize + added_bits);
        let shifts =
            RowMajorMatrix::new_col(generator.shifted_powers(shift).collect_n(1 << added_bits));
        let shifts = shifts.bit_reverse_rows().to_row_major_matrix().values;
        memory::repeat(&mut matrix.values, shifts.len() - 1);
        for (coset, shift) in matrix.values.chunks_mut(len).zip(shifts) {
            self.forward(coset, width, shift);
        }
        matrix.bit_reverse_rows()
    }
}

impl<F: Field> TwoAdicSubgroupDft<F> for Dft<F> {
    type Evaluations = Reversed<F>;

    fn dft_batch(&self, matrix: RowMajorMatrix<F>) -> Self::Evaluations {
        self.coset_dft_batch(matrix, F::ONE)
    }

    fn coset_dft_batch(&self, mut matrix: RowMajorMatrix<F>, shift: F) -> Self::Evaluations {
        F::reduce(&mut matrix.values);
        self.forward(&mut matrix.values, matrix.width, shift);
        matrix.bit_reverse_rows()
    }

    fn idft_batch(&self, matrix: RowMajorMatrix<F>) -> RowMajorMatrix<F> {
        self.coset_idft_batch(matrix, F::ONE)
    }

    fn coset_idft_batch(&self, mut matrix: RowMajorMatrix<F>, shift: F) -> RowMajorMatrix<F> {
        let shape =
            Shape { height: matrix.height(), width: matrix.width, shift, order: Order::Natural };
        if shape.height > 1 {
            F::reduce(&mut matrix.values);
            or_panic(self.plans.get(shape).inverse(F::words(&mut matrix.values)));
        }
        matrix
    }

    fn coset_lde_batch(
        &self,
        mut matrix: RowMajorMatrix<F>,
        added_bits: usize,
        shift: F,
    ) -> Self::Evaluations {
        let (height, width) = (matrix.height(), matrix.width);
        if height < 2 || self.plans.device().backend() == Backend::Cpu {
            return self.extend(self.idft_batch(matrix), added_bits, shift);
        }
        // The coefficients stay on the GPU.
        let given = Shape { height, width, shift: F::ONE, order: Order::Natural };
        let larger =
            Shape { height: height << added_bits, width, shift, order: Order::BitReversed };
        let [given, larger] = [given, larger].map(|shape| self.plans.get(shape));
        F::reduce(&mut matrix.values);
        let extended = or_panic(given.extend(&*F::words(&mut matrix.values), &larger));
        RowMajorMatrix::new(F::from_words(extended), width).bit_reverse_rows()
    }

    fn coset_lde_batch_with_transform<T>(
        &self,
        matrix: RowMajorMatrix<F>,
        added_bits: usize,
        shift: F,
        transform: T,
    ) -> Self::Evaluations
    where
        T: FnOnce(&mut RowMajorMatrixViewMut<'_, F>, Layout),
    {
        let mut matrix = self.idft_batch(matrix);
        transform(&mut matrix.as_view_mut(), Layout::Natural);
        F::reduce(&mut matrix.values);
        self.extend(matrix, added_bits, shift)
    }
}

fn or_panic<T>(result: snarkjet::Result<T>) -> T {
    result.unwrap_or_else(|error| panic!("snarkjet cannot transform this matrix: {error}"))
}
