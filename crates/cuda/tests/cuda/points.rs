use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Barrier};

use snarkjet_algebra::{Bls12_381, Bn254, Curve, CurveId, root_of_unity};
use snarkjet_device::conformance::{self, Effort, assert_all};
use snarkjet_device::points::{Graph, LoadOptions, Points, Resampling, Weights};
use snarkjet_layout::PackedScalar;

use crate::emulated::on_emulator;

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
        let (graph, _) = Graph::of_msm::<<Bn254 as Curve>::G1>(vec![0; 64 * POINTS].into());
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
                pollster::block_on(program.start(&[&input]))
                    .map(|_| taken.load(Ordering::SeqCst))
                    .ok()
            });
            held.wait();
            outcome.flatten()
        });
        assert_eq!(outcomes[0], Some(false));
    });
}
