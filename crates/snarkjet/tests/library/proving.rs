use snarkjet::*;
use snarkjet_algebra::CurveId;
use snarkjet_formats::InputFile;
use snarkjet_formats::container::Container;
use snarkjet_groth16::dev_setup;
use snarkjet_synthetic::{Synthetic, SyntheticShape};

/// The bytes of a zkey and of a wtns.
pub fn files(curve: CurveId, shape: SyntheticShape, log_domain: u32) -> (Vec<u8>, Vec<u8>) {
    let synthetic = Synthetic::new(curve, shape, log_domain);
    let (mut zkey, mut wtns) = (Vec::new(), Vec::new());
    let device = snarkjet_device::points::Reference;
    pollster::block_on(dev_setup(&synthetic.circuit, &device, &mut zkey)).unwrap();
    synthetic.witness.write(&mut wtns).unwrap();
    (zkey, wtns)
}

fn small() -> (Vec<u8>, Vec<u8>) {
    files(CurveId::Bn254, SyntheticShape::Dense, 4)
}

pub fn on_cpu() -> ProverOptions {
    ProverOptions::new().backend(Backend::Cpu)
}

fn prover(zkey: &[u8]) -> Result<Prover> {
    Prover::new(&ProvingKey::from_bytes(zkey)?, &on_cpu().one_shot(true))
}

pub fn section(zkey: &[u8], id: u32) -> std::ops::Range<usize> {
    let container =
        Container::parse(InputFile::new("", zkey.to_vec()), snarkjet_formats::Kind::Zkey);
    let extent = container.unwrap().extent(id).unwrap();
    extent.start..extent.start + extent.len
}

#[test]
fn proofs_verify_through_json_and_never_repeat() {
    for curve in CurveId::ALL {
        for (shape, log_domain) in [(SyntheticShape::Dense, 6), (SyntheticShape::Bits, 8)] {
            let (zkey, wtns) = files(curve, shape, log_domain);
            let key = ProvingKey::from_bytes(zkey).unwrap();
            assert_eq!(key.weakness(), Some(Weakness::Throwaway));
            assert_eq!(key.domain_size(), 1 << log_domain);
            let prover = Prover::new(&key, &on_cpu()).unwrap();
            let witness = Witness::from_bytes(wtns).unwrap();
            let (proof, signals) = prover.prove(&witness).unwrap();
            let (again, _, timings) = prover.prove_profiled(&witness).unwrap();
            assert_ne!(proof, again);
            assert!(timings.stages().count() > 0);

            let verifier = VerifyingKey::from_bytes(key.verifying_key().to_json()).unwrap();
            let signals = PublicSignals::from_bytes(signals.to_json()).unwrap();
            let proof = Proof::from_bytes(proof.to_json()).unwrap();
            assert_eq!(verifier.verify(&signals, &proof), Ok(()));
            let other = PublicSignals::from_decimals(["5"]).unwrap();
            assert_eq!(
                verifier.verify(&other, &proof).unwrap_err().kind(),
                RejectionKind::Equation
            );
        }
    }
}

#[test]
fn constant_work_gives_valid_proofs_from_many_threads() {
    for curve in CurveId::ALL {
        let (zkey, wtns) = files(curve, SyntheticShape::Bits, 6);
        let key = ProvingKey::from_bytes(zkey).unwrap();
        let prover = Prover::new(&key, &on_cpu().constant_work(true)).unwrap();
        for result in prover.prove_batch(&vec![Witness::from_bytes(wtns).unwrap(); 4]) {
            let (proof, signals) = result.unwrap();
            assert_eq!(key.verifying_key().verify(&signals, &proof), Ok(()));
        }
    }
}

#[test]
fn a_witness_that_does_not_fit_gives_no_proof() {
    let (zkey, wtns) = small();
    let prover = prover(&zkey).unwrap();
    let refusal = |wtns: Vec<u8>| prover.prove(&Witness::from_bytes(wtns)?).map(drop);
    for (offset, kind) in [(76, ErrorKind::Mismatch), (76 + 32 * 5, ErrorKind::SelfCheck)] {
        let mut wrong = wtns.clone();
        wrong[offset] ^= 1;
        let error = refusal(wrong).unwrap_err();
        assert_eq!((error.kind(), error.is_gpu_fault()), (kind, false));
    }
    let longer = refusal(files(CurveId::Bn254, SyntheticShape::Dense, 5).1).unwrap_err();
    assert!(longer.to_string().ends_with("16 wires expected, 32 given"), "{longer}");
    let foreign = refusal(files(CurveId::Bls12_381, SyntheticShape::Dense, 4).1).unwrap_err();
    assert!(foreign.to_string().ends_with("for BLS12-381, but the key is for BN254"));
    let too_large = Witness::from_values(Curve::Bn254, &[[0; 32], [255; 32]]).unwrap_err();
    assert!(too_large.to_string().contains("wire 1 is out of range"));
}

#[test]
fn a_damaged_key_gives_an_error_or_a_right_proof() {
    let (zkey, wtns) = small();
    let witness = Witness::from_bytes(wtns).unwrap();
    let verifier = ProvingKey::from_bytes(zkey.clone()).unwrap().verifying_key().clone();
    let headers = (0..section(&zkey, 2).start + 84).chain(section(&zkey, 4).take(60));
    for offset in headers.chain((0..zkey.len()).step_by(97)) {
        let mut damaged = zkey.clone();
        damaged[offset] ^= 1 << (offset % 8);
        if let Ok((proof, signals)) = prover(&damaged).and_then(|prover| prover.prove(&witness)) {
            assert_eq!(verifier.verify(&signals, &proof), Ok(()), "byte {offset}");
        }
    }
    for len in (4..zkey.len()).step_by(13) {
        assert!(prover(&zkey[..len]).unwrap_err().to_string().contains("truncated"));
    }
}

#[test]
fn coefficients_may_come_in_any_order() {
    let (mut zkey, wtns) = small();
    let entries = section(&zkey, 4);
    zkey[entries][4..].as_chunks_mut::<44>().0.reverse();
    prover(&zkey).unwrap().prove(&Witness::from_bytes(wtns).unwrap()).unwrap();
}

#[test]
fn a_zkey_is_refused_unless_the_given_verifying_key_is_its_own() {
    let (zkey, wtns) = small();
    let key = ProvingKey::from_bytes(zkey).unwrap();
    let witness = Witness::from_bytes(wtns).unwrap();
    let with = |edit: fn(&mut serde_json::Value)| {
        let mut json = serde_json::from_str(&key.verifying_key().to_json()).unwrap();
        edit(&mut json);
        let given = VerifyingKey::from_bytes(json.to_string()).unwrap();
        let proved = Prover::new(&key, &on_cpu().verifying_key(given))?.prove(&witness);
        proved.map(drop)
    };
    with(|_| ()).unwrap();
    let fewer = with(|json| {
        json["IC"].as_array_mut().unwrap().pop();
        json["nPublic"] = 0.into();
    });
    assert!(fewer.unwrap_err().to_string().ends_with("one has 0 public signals, the other 1"));
    let stale = with(|json| json["vk_delta_2"] = json["vk_beta_2"].clone());
    assert_eq!(stale.unwrap_err().kind(), ErrorKind::Mismatch);
    let other_circuit = with(|json| json["IC"][0] = json["vk_alpha_1"].clone());
    assert_eq!(other_circuit.unwrap_err().kind(), ErrorKind::Mismatch);
}

#[test]
fn batches_give_each_item_its_own_result() {
    let (zkey, wtns) = small();
    let prover = prover(&zkey).unwrap();
    let mut witnesses = vec![Witness::from_bytes(wtns).unwrap(); 10];
    witnesses[3] = Witness::from_values(Curve::Bn254, &[]).unwrap();
    let mut results = prover.prove_batch(&witnesses);
    assert_eq!(results.remove(3).unwrap_err().kind(), ErrorKind::Mismatch);
    let mut claims: Vec<_> = results.into_iter().map(Result::unwrap).collect();
    let verdicts = |claims: &[(Proof, PublicSignals)]| {
        let all = prover.verifying_key().verify_batch(claims.iter().map(|(p, s)| (s, p)));
        let refused = all.into_iter().enumerate().filter_map(|(i, v)| Some((i, v.err()?.kind())));
        refused.collect::<Vec<_>>()
    };
    assert_eq!(verdicts(&claims), []);
    assert_eq!(verdicts(&[]), []);

    // Exchanging the C of two proofs leaves the unweighted product of their equations true.
    let [mut one, mut other]: [serde_json::Value; 2] =
        [1, 7].map(|index| serde_json::from_str(&claims[index].0.to_json()).unwrap());
    std::mem::swap(&mut one["pi_c"], &mut other["pi_c"]);
    claims[1].0 = Proof::from_bytes(one.to_string()).unwrap();
    claims[7].0 = Proof::from_bytes(other.to_string()).unwrap();
    claims[4].1 = PublicSignals::from_decimals(["1", "2"]).unwrap();
    use RejectionKind::*;
    assert_eq!(verdicts(&claims), [(1, Equation), (4, Signals), (7, Equation)]);
}

#[test]
fn every_thread_of_a_pool_can_prove_at_once() {
    use rayon::prelude::*;
    let (zkey, wtns) = small();
    let (prover, witness) = (prover(&zkey).unwrap(), Witness::from_bytes(wtns).unwrap());
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let batch = |_| prover.prove_batch(&[witness.clone(), witness.clone()]);
        assert!(
            pool.install(|| (0..6).into_par_iter().flat_map(batch).all(|result| result.is_ok()))
        );
    }
}

#[test]
fn a_circuit_outlives_its_file() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/invoice");
    let mut wasm = std::fs::read(format!("{example}/circuit.wasm")).unwrap();
    // A nameless custom section of 2 MiB makes it large enough to be mapped.
    wasm.extend([0, 0x80, 0x80, 0x80, 1]);
    wasm.resize(wasm.len() + (2 << 20), 0);
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/rewritten.wasm");
    std::fs::write(path, wasm).unwrap();
    let circuit = Circuit::open(path).unwrap();
    std::fs::write(path, "").unwrap();

    let input = Input::open(format!("{example}/input.json")).unwrap();
    let witness = Witness::from_bytes(circuit.witness(&input).unwrap().to_bytes()).unwrap();
    let prover = prover(&std::fs::read(format!("{example}/circuit_final.zkey")).unwrap()).unwrap();
    let (proof, public) = prover.full_prove(&circuit, &input).unwrap();
    prover.verifying_key().verify(&public, &proof).unwrap();
    assert_eq!(public.to_json(), prover.prove(&witness).unwrap().1.to_json());
}

#[test]
fn an_async_proof_does_not_block_its_caller_and_can_change_threads() {
    /// Gives its bytes only to one who is let in.
    struct Gated(Vec<u8>, std::sync::Arc<std::sync::RwLock<()>>);

    impl AsRef<[u8]> for Gated {
        fn as_ref(&self) -> &[u8] {
            drop(self.1.read());
            &self.0
        }
    }
    let ((zkey, wtns), gate) = (small(), std::sync::Arc::default());
    let prover = prover(&zkey).unwrap();
    let witness = Witness::from_owner(Gated(wtns, std::sync::Arc::clone(&gate))).unwrap();
    let closed = gate.write();
    let mut proving = Box::pin(prover.prove_async(&witness));
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    assert!(proving.as_mut().poll(&mut context).is_pending());
    drop(closed);
    let proved = std::thread::scope(|scope| scope.spawn(|| pollster::block_on(proving)).join());
    let (proof, signals) = proved.unwrap().unwrap();
    assert_eq!(prover.verifying_key().verify(&signals, &proof), Ok(()));
}

#[test]
fn only_a_proof_about_as_long_as_opening_a_card_depends_on_its_witness() {
    let cpu = snarkjet_cpu::Cpu::new(None).unwrap();
    let keys = [4, 15, 16].map(|log_domain| {
        let circuit = Synthetic::new(CurveId::Bn254, SyntheticShape::Dense, log_domain).circuit;
        let mut zkey = Vec::new();
        pollster::block_on(dev_setup(&circuit, &cpu, &mut zkey)).unwrap();
        ProvingKey::from_bytes(zkey).unwrap()
    });
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let depends = |options: ProverOptions| {
        one_thread.install(|| keys.each_ref().map(|key| options.depends_on_witness(key)))
    };
    // Which size it is depends on the processor.
    let [small, first, second] = depends(ProverOptions::new().one_shot(true));
    assert!(!small && (first || second));
    let constant = ProverOptions::new().one_shot(true).constant_work(true);
    for options in [ProverOptions::new(), on_cpu().one_shot(true), constant] {
        assert_eq!(depends(options), [false; 3]);
    }
}
