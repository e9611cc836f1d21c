use std::sync::LazyLock;

use snarkjet_algebra::CurveId;
use snarkjet_device::conformance::{self, Effort, assert_all};
use snarkjet_webgpu::{Multiplier, Options, WebGpu};

use crate::open;

pub static WIDE: LazyLock<WebGpu> = LazyLock::new(|| {
    let gpu = open(Options::default());
    assert_eq!(gpu.multiplier(), Multiplier::Wide, "{} has no 64-bit integers", gpu.adapter());
    gpu
});

static PORTABLE: LazyLock<WebGpu> =
    LazyLock::new(|| open(Options { portable: true, ..Options::default() }));

fn timed<'a>(checks: Vec<conformance::Check<'a>>) {
    assert_all(checks.into_iter().map(|check| {
        conformance::Check::new(check.name().to_owned(), move || {
            let t = std::time::Instant::now();
            let v = check.run();
            eprintln!("{:?} {} {v:?}", t.elapsed(), check.name());
            v
        })
    }));
}

#[test]
fn points_on_bn254_with_wide_products() {
    timed(conformance::points(&*WIDE, CurveId::Bn254, Effort::Quick));
}

#[test]
fn points_on_bn254_with_portable_products() {
    timed(conformance::points(&*PORTABLE, CurveId::Bn254, Effort::Quick));
}

#[test]
fn points_on_bls12_381_with_wide_products() {
    timed(conformance::points(&*WIDE, CurveId::Bls12_381, Effort::Quick));
}

#[test]
fn points_on_bls12_381_with_portable_products() {
    timed(conformance::points(&*PORTABLE, CurveId::Bls12_381, Effort::Quick));
}

#[test]
fn bulk_on_bn254_with_wide_products() {
    timed(conformance::bulk(&*WIDE, CurveId::Bn254, Effort::Quick));
}

#[test]
fn bulk_on_bls12_381_with_wide_products() {
    timed(conformance::bulk(&*WIDE, CurveId::Bls12_381, Effort::Quick));
}

#[test]
fn vectors_with_wide_products() {
    timed(conformance::vectors(&*WIDE, Effort::Quick));
}

#[test]
fn vectors_with_portable_products() {
    timed(conformance::vectors(&*PORTABLE, Effort::Quick));
}
