//! The seam's own checks, with each multiplier.

use std::sync::LazyLock;

use snarkjet_algebra::{Bls12_381, CurveId, root_of_unity};
use snarkjet_device::conformance::{self, Effort, assert_all};
use snarkjet_device::points::{Graph, LoadOptions, Points, Resampling, Weights};
use snarkjet_webgpu::{Multiplier, Options, WebGpu};

use crate::open;

static WIDE: LazyLock<WebGpu> = LazyLock::new(|| {
    let gpu = open(Options::default());
    assert_eq!(gpu.multiplier(), Multiplier::Wide, "{} has no 64-bit integers", gpu.adapter());
    gpu
});

static PORTABLE: LazyLock<WebGpu> =
    LazyLock::new(|| open(Options { portable: true, ..Options::default() }));

#[test]
fn points_with_wide_products() {
    assert_all(
        CurveId::ALL.into_iter().flat_map(|c| conformance::points(&*WIDE, c, Effort::Quick)),
    );
}

#[test]
fn points_with_portable_products() {
    assert_all(
        CurveId::ALL.into_iter().flat_map(|c| conformance::points(&*PORTABLE, c, Effort::Quick)),
    );
}

#[test]
fn a_ceremonys_operations_with_wide_products() {
    assert_all(CurveId::ALL.into_iter().flat_map(|c| conformance::bulk(&*WIDE, c, Effort::Quick)));
}

#[test]
fn a_ceremonys_operations_with_portable_products() {
    assert_all(
        CurveId::ALL.into_iter().flat_map(|c| conformance::bulk(&*PORTABLE, c, Effort::Quick)),
    );
}

#[test]
fn vectors_with_wide_products() {
    assert_all(conformance::vectors(&*WIDE, Effort::Quick));
}

/// How a transform is split does not depend on the multiplier, and those checks are the slowest.
#[test]
fn vectors_with_portable_products() {
    let checks = conformance::vectors(&*PORTABLE, Effort::Quick).into_iter();
    assert_all(checks.filter(|check| !check.name().ends_with("each split")));
}

#[test]
fn a_domain_beyond_its_transforms_is_refused() {
    let mut graph = Graph::new(CurveId::Bls12_381);
    let (vector, weights) = (graph.vector(1 << 29), Weights::Degrees);
    let root = root_of_unity::<Bls12_381>(29).unwrap().into();
    graph.ntt(&[vector], Resampling { log_size: 29, root, weights });
    let refusal = WIDE.load(graph, &LoadOptions::default()).err();
    assert!(refusal.unwrap().to_string().contains("2^28 rows at most"));
}

/// The checks above hold a timed session to its stages only on an adapter with a clock.
#[test]
fn the_adapter_has_a_clock() {
    assert!(WIDE.has_clock() && PORTABLE.has_clock());
}
