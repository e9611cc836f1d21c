//! The benchmark circuits: the smallest of each kind, and on request the others.

use std::path::PathBuf;

use num_bigint::BigUint;
use serde_json::{Value, json};
use snarkjet_formats::InputFile;
use snarkjet_testkit::repository;
use snarkjet_witness::Tier;

use crate::support::{Subject, Values, module, text};

fn subject(name: &str) -> Subject {
    Subject::new(module(&format!("benchmarks/circuits/{name}.circom"), "bn128"), Tier::Traced)
}

fn on_edge_seeds(mut subject: Subject) {
    let mut values = Values::new("bn128", 4);
    let random = [values.bits(253), values.bits(100)];
    for seed in values.edges[..6].iter().chain(&values.edges[21..24]).chain(&random) {
        subject.compare(&json!({"seed": text(seed)})).unwrap();
    }
    subject.was_fast(11);
}

#[test]
fn poseidon() {
    on_edge_seeds(subject("poseidon14"));
}

#[test]
fn sha256() {
    on_edge_seeds(subject("sha16"));
}

#[test]
#[ignore = "it takes minutes, and CIRCUITS must name a folder that benchmarks/circuits/build.sh made"]
fn larger_circuits() {
    let folder = PathBuf::from(std::env::var_os("CIRCUITS").unwrap());
    for name in ["poseidon16", "poseidon18", "sha18", "poseidon20", "sha20", "poseidon22"] {
        let wasm = InputFile::open(&folder.join(name).join("circuit.wasm")).unwrap();
        on_edge_seeds(Subject::new(wasm, Tier::Traced));
    }
}

/// A modulus made of Mersenne primes has a known private key, and runs of equal bits that take
/// the long division through its corrections.
#[test]
fn rsa() {
    const BITS: usize = 121;
    let one = || BigUint::from(1u8);
    let limbs = |n: &BigUint| -> Value {
        (0..17).map(|i| text(&((n >> (BITS * i)) % (one() << BITS)))).collect()
    };
    let number = |limbs: &Value| {
        let limbs = limbs.as_array().unwrap().iter().rev();
        limbs.fold(BigUint::ZERO, |n, limb| {
            (n << BITS) + limb.as_str().unwrap().parse::<BigUint>().unwrap()
        })
    };
    let (mut subject, mut values) = (subject("rsa18"), Values::new("bn128", 5));
    let given = std::fs::read(repository("benchmarks/circuits/rsa18.input.json")).unwrap();
    let mut given: Value = serde_json::from_slice(&given).unwrap();
    subject.compare(&given).unwrap();

    let exponent = BigUint::from(65537u32);
    let padding =
        number(&given["signature"]).modpow(&exponent, &number(&given["modulus"])) >> 256 << 256;
    let primes =
        [1279, 607, 127, 31].map(|bits| (one() << bits) - 1u8).into_iter().chain([13u8.into()]);
    let (modulus, totient) =
        primes.fold((one(), one()), |(n, t), p: BigUint| (n * &p, t * (p - 1u8)));
    for digest in [BigUint::ZERO, values.bits(256)] {
        let padded: BigUint = &padding + &digest;
        let signature = padded.modpow(&exponent.modinv(&totient).unwrap(), &modulus);
        let input = json!({"message": limbs(&digest), "signature": limbs(&signature), "modulus": limbs(&modulus)});
        subject.compare(&input).unwrap();
    }
    subject.was_fast(3);

    given["signature"][3] = json!("1");
    assert!(subject.compare(&given).unwrap_err().contains("Assert Failed"));
}
