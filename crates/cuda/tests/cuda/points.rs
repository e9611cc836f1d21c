use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Barrier};

use ark_ec::short_weierstrass::SWCurveConfig;
use ark_ff::Field;
use pollster::block_on;
use snarkjet_algebra::{Bls12_381, Bn254, Curve, CurveId, GroupId, root_of_unity};
use snarkjet_device::bulk::{Bulk, GroupFft, Splitter};
use snarkjet_device::conformance::{self, Effort, assert_all};
use snarkjet_device::points::{Graph, LoadOptions, Points, Reference, Resampling, Weights};
use snarkjet_layout::{PackedAffine, PackedScalar, as_bytes, view};

use crate::emulated::{on_emulator, on_emulator_with};

type G1 = <Bn254 as Curve>::G1;
type Fr = <Bn254 as Curve>::Fr;

#[test]
fn bn254_conforms() {
    on_emulator(|cuda| assert_all(conformance::points(cuda, CurveId::Bn254, Effort::Quick)));
}

#[test]
fn bls12_381_conforms() {
    on_emulator(|cuda| assert_all(conformance::points(cuda, CurveId::Bls12_381, Effort::Quick)));
}

#[test]
fn bulk_operations_conform() {
    on_emulator(|cuda| {
        assert_all(
            CurveId::ALL
                .into_iter()
                .flat_map(|curve| conformance::bulk(cuda, curve, Effort::Quick)),
        );
    });
}

/// Infinity and short scalars keep the emulator's work small.
#[test]
fn work_on_many_points_spans_launches() {
    const COUNT: usize = 1 << 13;
    on_emulator_with(("SNARKJET_EMULATOR_MULTIPROCESSORS", "1"), |cuda| {
        let (group, size) = (GroupId::G1(CurveId::Bn254), size_of::<PackedAffine<G1>>());
        let small = |i: usize| [0, 1, 2, 3, 5][i % 5] * u64::from(i % 1000 < 9);
        let scalars = Vec::from_iter((0..COUNT).map(|i| PackedScalar::from(small(i))));
        let splitter = Splitter::<G1>::default();
        let factors = Vec::from_iter((0..COUNT).map(|i| splitter.split(&small(i + 1).into())));
        let starts = Vec::from_iter((0..=COUNT as u32).step_by(2));

        let [found, expected] = [cuda as &dyn Bulk, &Reference].map(|device| {
            let (mut points, mut sums) = (vec![0; COUNT * size], vec![0; COUNT / 2 * size]);
            block_on(device.generator_multiples(group, &scalars, &mut points)).unwrap();
            block_on(device.scale(group, &mut points, &factors)).unwrap();
            block_on(device.sum_runs(group, &points, &starts, &mut sums)).unwrap();
            [points, sums]
        });
        assert!(found == expected);

        let [mut points, _] = found;
        let constant = points[size..][..size].repeat(COUNT);
        assert_eq!(block_on(cuda.first_invalid(group, &points)).unwrap(), None);
        for index in [8000, 4000] {
            points[index * size] ^= 1;
            assert_eq!(block_on(cuda.first_invalid(group, &points)).unwrap(), Some(index));
        }

        // The mean of a constant is itself, and its other coefficients are infinity.
        let mean = Fr::from(COUNT as u64).inverse().unwrap();
        let fft = GroupFft::new::<G1>(13, root_of_unity::<Bn254>(13).unwrap(), mean);
        let mut points = constant.clone();
        block_on(cuda.transform(&fft, &mut points, &|| ())).unwrap();
        assert_eq!(points[..size], constant[..size]);
        assert!(points[size..].iter().all(|byte| *byte == 0));
    });
}

/// New bases that are chosen for speed must not cost a small key its place on the card.
#[test]
fn a_budget_of_a_few_mebibytes_has_no_headroom() {
    on_emulator(|cuda| {
        let headroom = |mebibytes: u64| {
            let options = LoadOptions { resident: true, memory: Some(mebibytes << 20) };
            cuda.headroom(&options).unwrap().unwrap().memory >> 20
        };
        assert_eq!([2, 32, 100].map(headroom), [0, 0, 68]);
    });
}

#[test]
fn a_domain_beyond_its_transforms_is_refused() {
    on_emulator(|cuda| {
        let mut graph = Graph::new(CurveId::Bls12_381);
        let (vector, weights) = (graph.vector(1 << 29), Weights::Degrees);
        let root = root_of_unity::<Bls12_381>(29).unwrap().into();
        graph.ntt(&[vector], Resampling { log_size: 29, root, weights });
        let refusal = cuda.load(graph, &LoadOptions::default()).err();
        assert!(refusal.unwrap().to_string().contains("2^28 rows at most"));
    });
}

/// Such a job could be a proof that waits for the memory of the session beneath it on the stack.
#[test]
fn a_thread_of_the_pool_takes_up_no_other_job_while_it_streams_bases() {
    const POINTS: usize = 1 << 18;
    on_emulator(|cuda| {
        let (graph, _) = Graph::of_msm::<G1>(vec![0; 64 * POINTS].into());
        // Room for batches that are worth copying on several threads, but not for all the bases.
        let program = cuda.load(graph, &LoadOptions { resident: false, memory: Some(28 << 20) });
        let (program, input) = (program.unwrap(), vec![PackedScalar::default(); POINTS]);

        // With the other thread held, one that waits for a helper takes its own oldest job first.
        #[expect(deprecated)]
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).breadth_first().build().unwrap();
        let (taken, held) = (Arc::new(AtomicBool::new(false)), Barrier::new(2));
        let outcomes = pool.broadcast(|thread| {
            held.wait();
            let outcome = (thread.index() == 0).then(|| {
                let flag = Arc::clone(&taken);
                rayon::spawn(move || flag.store(true, Ordering::SeqCst));
                block_on(program.start(&[&input])).map(|_| taken.load(Ordering::SeqCst)).ok()
            });
            held.wait();
            outcome.flatten()
        });
        assert_eq!(outcomes[0], Some(false));
    });
}

/// The sum of `scalars` times the generator, by an MSM that has it as every base.
fn sum_of_multiples(device: &dyn Points, scalars: &[Fr]) {
    let generator = as_bytes(&[PackedAffine::<G1>::pack(&G1::GENERATOR)]).to_vec();
    let packed = Vec::from_iter(scalars.iter().map(PackedScalar::pack));
    let found = block_on(device.msm::<G1>(&packed, generator.repeat(scalars.len()).into()));
    assert_eq!(found.unwrap(), G1::GENERATOR * scalars.iter().sum::<Fr>());
}

/// So many short values are packed on their way. The slot of 32 MiB is filled twice.
#[test]
fn a_packed_input_arrives_whole() {
    let edges = [1, (1 << 31) - 1, 1 << 31, 1 << 32, 1 << 64, -1i128].map(Fr::from);
    let mut scalars = vec![Fr::from(0); (1 << 20) + 5];
    for (index, scalar) in scalars.iter_mut().rev().enumerate().step_by(1021) {
        *scalar = edges[index % edges.len()] * Fr::from(1 + index as u64 / 500_000);
    }
    // A piece with no short value in it.
    scalars[4000..8300].fill(Fr::from(1u64 << 40));
    on_emulator(|cuda| sum_of_multiples(cuda, &scalars));
}

/// Whether any of the emulated card's memory, or any pinned memory, holds `bytes`.
#[allow(unsafe_code)]
fn card_holds(bytes: &[u8]) -> bool {
    // SAFETY: the emulator is loaded already, and its function has this signature.
    unsafe {
        let emulator = libloading::Library::new("libcuda.so").unwrap();
        let holds = emulator.get::<extern "C" fn(*const u8, usize) -> bool>(b"emulator_holds");
        holds.unwrap()(bytes.as_ptr(), bytes.len())
    }
}

#[test]
fn a_packed_input_and_a_recorded_session_leave_nothing_behind() {
    const POINTS: usize = 40_000;
    let secrets = [0x5ec2_e7ed, 0x5ec2_e7ed_0ddb_a115].map(PackedScalar::from);
    on_emulator(|cuda| {
        let (graph, msm) = Graph::of_msm::<G1>(vec![0; 64 * POINTS].into());
        let program = cuda.load(graph, &LoadOptions { resident: true, memory: None }).unwrap();
        let input = Vec::from_iter((0..POINTS).map(|index| secrets[usize::from(index % 3 == 0)]));
        let [short, long] = [4, 8].map(|len| as_bytes(&secrets[len / 8..])[..len].to_vec());
        let sum = block_on(block_on(program.start(&[&input])).unwrap().msm(msm));
        assert_eq!(sum.unwrap(), G1::GENERATOR * Fr::from(0));
        assert!(!card_holds(&short) && !card_holds(&long));

        let mut pinned = program.allocate_input(1).unwrap();
        pinned[0] = secrets[1].words();
        assert!(card_holds(&long));
    });
}

/// With 80 multiprocessors, one bucket has over 64^2 heads, which take three levels to merge.
#[test]
fn a_bucket_that_spans_many_blocks_is_merged() {
    let scalars =
        Vec::from_iter((0..90_000).map(|i| Fr::from([1, 1, 1, 1, 1, 2, 3 + i % 97][i % 7] as u64)));
    on_emulator_with(("SNARKJET_EMULATOR_MULTIPROCESSORS", "80"), |cuda| {
        sum_of_multiples(cuda, &scalars)
    });
}

/// Crowded sessions cut longer slices, in a recording of their own.
#[test]
fn sessions_agree_whether_or_not_the_card_is_crowded() {
    on_emulator(|cuda| {
        let generator = as_bytes(&[PackedAffine::<G1>::pack(&G1::GENERATOR)]).to_vec();
        let (graph, msm) = Graph::of_msm::<G1>(generator.repeat(50).into());
        let program = cuda.load(graph, &LoadOptions { resident: true, memory: None }).unwrap();
        let (mut power, mut open) = (Fr::from(7), Vec::new());
        for at_once in [1, 4, 4, 1] {
            for _ in 0..at_once {
                let scalars = [(); 50].map(|()| *power.square_in_place());
                let session =
                    block_on(program.start(&[&scalars.map(|it| PackedScalar::pack(&it))]));
                open.push((session.unwrap(), G1::GENERATOR * scalars.iter().sum::<Fr>()));
            }
            for (mut session, expected) in open.drain(..) {
                assert_eq!(block_on(session.msm(msm)).unwrap(), expected);
            }
        }
    });
}

/// Long values are not packed, and so the start of a long input is added while the rest is uploaded.
#[test]
fn a_lead_and_the_rest_of_its_batch_make_the_whole() {
    const POINTS: usize = 140_000;
    let is_finite = |index: usize| index.is_multiple_of(499) || index.abs_diff(POINTS / 6) < 3;
    let log = |index: usize| Fr::from(if is_finite(index) { 1 + index as u64 } else { 0 });
    let base = |index| {
        if is_finite(index) { (G1::GENERATOR * log(index)).into() } else { Default::default() }
    };
    let bases = Vec::from_iter((0..POINTS).map(|index| PackedAffine::<G1>::pack(&base(index))));
    let scalars = Vec::from_iter((0..POINTS).map(|index| Fr::from((3 + index as u128).pow(7))));
    let expected = G1::GENERATOR * (0..POINTS).map(|index| log(index) * scalars[index]).sum::<Fr>();
    let scalars = Vec::from_iter(scalars.iter().map(PackedScalar::pack));
    on_emulator(|cuda| {
        for resident in [false, true] {
            let (graph, msm) = Graph::of_msm::<G1>(as_bytes(&bases).to_vec().into());
            let program = cuda.load(graph, &LoadOptions { resident, memory: None }).unwrap();
            let mut input = program.allocate_input(POINTS).unwrap();
            input.iter_mut().zip(&scalars).for_each(|(to, from)| *to = from.words());
            for input in [&scalars, view(as_bytes(&input)).unwrap()] {
                let mut session = block_on(program.start(&[input])).unwrap();
                assert_eq!(block_on(session.msm(msm)).unwrap(), expected);
            }
        }
    });
}
