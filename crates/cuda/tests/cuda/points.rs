use snarkjet_algebra::CurveId;
use snarkjet_device::conformance::{self, Effort, assert_all};
use snarkjet_device::points::{LoadOptions, Plan, Points};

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
        let refusal =
            cuda.load(Plan::new(CurveId::Bls12_381, 1, 29), &LoadOptions::default()).err();
        assert!(refusal.unwrap().to_string().contains("2^28 rows at most"));
    });
}
