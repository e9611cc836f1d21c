use snarkjet_algebra::CurveId;
use snarkjet_device::conformance::{self, Effort, assert_all};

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
