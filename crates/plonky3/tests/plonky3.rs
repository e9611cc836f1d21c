//! The adapter beside Plonky3's own transforms, and inside its STARK.

use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_baby_bear::BabyBear;
use p3_challenger::{HashChallenger, SerializingChallenger32};
use p3_commit::ExtensionMmcs;
use p3_dft::{Layout, Radix2Dit, TwoAdicSubgroupDft};
use p3_field::PrimeCharacteristicRing;
use p3_field::extension::BinomialExtensionField;
use p3_fri::{FriParameters, TwoAdicFriPcs};
use p3_goldilocks::Goldilocks;
use p3_keccak::Keccak256Hash;
use p3_koala_bear::KoalaBear;
use p3_matrix::Matrix;
use p3_matrix::dense::{RowMajorMatrix, RowMajorMatrixViewMut};
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{CompressionFunctionFromHasher, SerializingHasher};
use p3_uni_stark::{StarkConfig, prove, verify};
use snarkjet_plonky3::{Device, Dft, Field};

/// What every method that the adapter writes makes of `matrix`.
fn results<F: Field>(dft: &impl TwoAdicSubgroupDft<F>, matrix: &RowMajorMatrix<F>) -> Vec<Vec<F>> {
    let (copy, shift) = (|| matrix.clone(), F::GENERATOR);
    let edit = |coefficients: &mut RowMajorMatrixViewMut<F>, layout| {
        assert_eq!(layout, Layout::Natural);
        coefficients.row_mut(coefficients.height() / 2).fill(F::NEG_ONE + F::TWO);
    };
    let values =
        [dft.dft_batch(copy()), dft.coset_dft_batch(copy(), shift), dft.lde_batch(copy(), 0)];
    let extended = [1, 3].map(|added_bits| dft.coset_lde_batch(copy(), added_bits, shift));
    let edited = dft.coset_lde_batch_with_transform(copy(), 2, shift, edit);
    let matrices =
        values.into_iter().chain(extended).chain([edited]).map(Matrix::to_row_major_matrix);
    let coefficients = [dft.idft_batch(copy()), dft.coset_idft_batch(copy(), shift)];
    matrices.chain(coefficients).map(|it| it.values).collect()
}

fn agrees<F: Field>(device: &Device, edge: F) {
    let (ours, theirs) = (Dft::<F>::on(device), Radix2Dit::default());
    for (height, width) in [(1, 3), (2, 1), (8, 40), (256, 3), (1024, 37)] {
        let value = |i: u64| if i % 5 == 1 { edge } else { F::from_u64(i + 2).exp_u64(77) };
        let matrix = RowMajorMatrix::new((0..height * width).map(value).collect(), width as usize);
        assert!(results(&ours, &matrix) == results(&theirs, &matrix), "{height} x {width}");
    }
}

#[test]
fn each_field_has_the_values_of_plonky3() {
    agrees(&Device::cpu(), BabyBear::NEG_ONE);
    agrees(&Device::cpu(), KoalaBear::NEG_ONE);
    // Plonky3 may leave this field's words above the prime.
    agrees(&Device::cpu(), Goldilocks::new(u64::MAX));
}

#[test]
fn so_does_a_gpu() {
    agrees(&Device::webgpu(0).unwrap(), BabyBear::NEG_ONE);
}

#[test]
#[should_panic(expected = "the size 3 is not a power of two")]
fn a_wrong_height_is_named() {
    Dft::default().dft(vec![BabyBear::ONE; 3]);
}

const WIDTH: usize = 21;

/// Each column goes from `x` to `x^2` plus its right neighbour. The first one's end is public.
struct Squares;

impl<F> BaseAir<F> for Squares {
    fn width(&self) -> usize {
        WIDTH
    }

    fn num_public_values(&self) -> usize {
        1
    }
}

impl<B: AirBuilder> Air<B> for Squares {
    fn eval(&self, builder: &mut B) {
        let (main, end) = (builder.main(), builder.public_values()[0]);
        let (row, next) = (main.current_slice(), main.next_slice());
        for i in 0..WIDTH {
            builder.when_transition().assert_eq(row[i] * row[i] + row[(i + 1) % WIDTH], next[i]);
        }
        builder.when_last_row().assert_eq(row[0], end);
    }
}

type Val = KoalaBear;
type Challenge = BinomialExtensionField<Val, 4>;
type Compress = CompressionFunctionFromHasher<Keccak256Hash, 2, 32>;
type Mmcs = MerkleTreeMmcs<Val, u8, SerializingHasher<Keccak256Hash>, Compress, 2, 32>;
type Pcs<D> = TwoAdicFriPcs<Val, D, Mmcs, ExtensionMmcs<Val, Challenge, Mmcs>>;
type Challenger = SerializingChallenger32<Val, HashChallenger<u8, Keccak256Hash, 32>>;

fn config<D: TwoAdicSubgroupDft<Val>>() -> StarkConfig<Pcs<D>, Challenge, Challenger> {
    let mmcs = Mmcs::new(SerializingHasher::new(Keccak256Hash), Compress::new(Keccak256Hash), 0);
    let fri = FriParameters::new_testing(ExtensionMmcs::new(mmcs.clone()), 2);
    StarkConfig::new(
        Pcs::new(D::default(), mmcs, fri),
        Challenger::from_hasher(vec![], Keccak256Hash),
    )
}

#[test]
fn a_stark_proof_made_with_it_verifies_without_it() {
    let mut values = Vec::from_iter((0..WIDTH).map(Val::from_usize));
    for i in 0..1023 * WIDTH {
        values.push(values[i].square() + values[i / WIDTH * WIDTH + (i + 1) % WIDTH]);
    }
    let end = values[1023 * WIDTH];
    let proof = prove(&config::<Dft<Val>>(), &Squares, RowMajorMatrix::new(values, WIDTH), &[end]);

    let proof = postcard::from_bytes(&postcard::to_allocvec(&proof.unwrap()).unwrap()).unwrap();
    let theirs = config::<Radix2Dit<Val>>();
    verify(&theirs, &Squares, &proof, &[end]).unwrap();
    assert!(verify(&theirs, &Squares, &proof, &[end + Val::ONE]).is_err());
}
