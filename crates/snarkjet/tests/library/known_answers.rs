//! A card that computes wrongly gives no result, and the CPU takes over where it may.

use snarkjet::ntt::{self, Plan, primes};
use snarkjet::*;
use snarkjet_algebra::CurveId;
use snarkjet_synthetic::SyntheticShape;

use crate::emulated::on_emulator_with;
use crate::proving::files;

const STUCK: (&str, &str) = ("SNARKJET_EMULATOR_FAULT", "stuck");

fn on_card(fallback: bool) -> ProverOptions {
    ProverOptions::new().on(&Device::new(Backend::Cuda).fallback(fallback))
}

#[track_caller]
fn blames_the_card(error: &Error) {
    assert_eq!((error.kind(), error.is_gpu_fault()), (ErrorKind::Device, true));
    assert!(error.to_string().contains("wrong answer to a known problem"), "{error}");
}

#[test]
fn a_card_that_miscomputes_is_refused_before_its_first_sum_or_transform() {
    on_emulator_with(STUCK, |_| {
        let bases = |options| G1Bases::new(Curve::Bn254, vec![0; 64], &options);
        blames_the_card(&bases(on_card(false)).unwrap_err());
        assert_eq!(bases(on_card(true)).unwrap().backend(), Backend::Cpu);
        let plan = Plan::builder(primes::BABY_BEAR, 256).device(&ntt::Device::cuda(0).unwrap());
        blames_the_card(&plan.build().unwrap_err());
    });
}

#[test]
fn a_prover_moves_to_the_cpu_for_good_when_its_card_miscomputes() {
    on_emulator_with(STUCK, |_| {
        let (zkey, wtns) = files(CurveId::Bn254, SyntheticShape::Dense, 4);
        let (key, witness) =
            (ProvingKey::from_bytes(zkey).unwrap(), Witness::from_bytes(wtns).unwrap());
        let [alone, helped] =
            [false, true].map(|it| Prover::new(&key, &on_card(it).one_shot(true)).unwrap());
        blames_the_card(&alone.prove(&witness).unwrap_err());
        assert_eq!([alone.backend(), helped.backend()], [Backend::Cuda; 2]);

        let (proof, signals) = pollster::block_on(helped.prove_async(&witness)).unwrap();
        assert_eq!(key.verifying_key().verify(&signals, &proof), Ok(()));
        assert!(helped.take_warning().unwrap().contains("trying again on the CPU"));
        helped.prove(&witness).unwrap();
        let cramped = Prover::new(&key, &on_card(true).gpu_memory(1)).unwrap();
        assert!(cramped.take_warning().unwrap().contains("out of memory"));
        assert_eq!((helped.backend(), helped.take_warning()), (Backend::Cpu, None));
    });
}
