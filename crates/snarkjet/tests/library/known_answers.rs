//! A card that computes wrongly gives no result that nothing else would check.

use snarkjet::ntt::{Device, Plan, primes};
use snarkjet::{Backend, Curve, ErrorKind, G1Bases, ProverOptions};

use crate::emulated::on_emulator_with;

#[test]
fn a_card_that_miscomputes_is_refused_before_its_first_sum_or_transform() {
    on_emulator_with(("SNARKJET_EMULATOR_FAULT", "stuck"), |_| {
        let bases = |options| G1Bases::new(Curve::Bn254, vec![0; 64], &options);
        let plan = Plan::builder(primes::BABY_BEAR, 256).device(&Device::cuda(0).unwrap()).build();
        for error in
            [bases(ProverOptions::new().backend(Backend::Cuda)).unwrap_err(), plan.unwrap_err()]
        {
            assert_eq!(error.kind(), ErrorKind::Device);
            assert!(error.to_string().contains("wrong answer to a known problem"), "{error}");
        }
        assert_eq!(bases(ProverOptions::new()).unwrap().backend(), Backend::Cpu);
    });
}
