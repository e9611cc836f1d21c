//! A device that is absent or lost gives a typed error, and never a panic or a result.

use pollster::block_on;
use snarkjet_algebra::{Bn254, Curve, CurveId, GroupId};
use snarkjet_device::DeviceError;
use snarkjet_device::points::{Graph, LoadOptions, Points, byte_multiples};
use snarkjet_device::vectors::Vectors;
use snarkjet_layout::PackedScalar;
use snarkjet_webgpu::{Adapter, Api, Options};

use crate::open;

fn graph() -> Graph {
    let bases = byte_multiples(GroupId::G1(CurveId::Bn254))[..4 * 64].to_vec();
    Graph::of_msm::<<Bn254 as Curve>::G1>(bases.into()).0
}

#[test]
fn all_that_uses_a_lost_device_says_so() {
    let (gpu, input) = (open(Options::default()), [PackedScalar::from(5); 4]);
    let program = gpu.load(graph(), &LoadOptions::default()).unwrap();
    let rows = gpu.upload(&[7; 64]).unwrap();
    let mut in_flight = block_on(program.start(&[&input])).unwrap();
    gpu.lose();

    let errors = [
        block_on(in_flight.output(0)).err(),
        block_on(program.start(&[&input])).err(),
        block_on(rows.download(&mut [0; 64])).err(),
        gpu.load(graph(), &LoadOptions::default()).err(),
        gpu.upload(&[7; 64]).err(),
        block_on(gpu.finish()).err(),
    ];
    assert!(errors.iter().all(|error| matches!(error, Some(DeviceError::Lost(_)))), "{errors:?}");
    block_on(open(Options::default()).finish()).expect("the adapter opens afresh");
}

#[test]
fn an_absent_adapter_is_explained() {
    let absence = |api, ordinal| match block_on(Adapter::at(api, ordinal)) {
        Err(DeviceError::Unavailable(text)) => text,
        other => panic!("{other:?}"),
    };
    assert!(absence(None, 99).starts_with("there is no adapter 99"));
    if !cfg!(target_vendor = "apple") {
        assert!(absence(Some(Api::Metal), 0).starts_with("Metal exists only on Apple's systems"));
    }
}
