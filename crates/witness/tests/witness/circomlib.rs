//! circomlib's circuits, and a published module.

use num_bigint::BigUint;
use serde_json::json;
use snarkjet_testkit::npm_package;
use snarkjet_witness::Tier;

use crate::support::{Subject, Values, module, text};

fn subject(name: &str) -> (Subject, Values) {
    let wasm = module(&format!("crates/witness/tests/witness/circuits/{name}.circom"), "bn128");
    (Subject::new(wasm, Tier::Traced), Values::new("bn128", 2))
}

#[test]
fn comparators() {
    let (mut subject, mut values) = subject("comparators");
    for _ in 0..20 {
        subject.compare(&json!({"x": values.elements(12)})).unwrap();
    }
    subject.was_fast(20);
}

#[test]
fn eddsa() {
    let order = "2736030358979909402780800718157159386076813972158567259200215660948447373041";
    let order: BigUint = order.parse().unwrap();
    let (mut subject, mut values) = subject("eddsa");
    for _ in 0..6 {
        let (secret, nonce) = (values.bits(250), values.element() % &order);
        let mut input = json!({"secret": text(&secret), "nonce": text(&nonce),
            "message": text(&values.element()), "S": 0, "enabled": 0});
        let challenge = subject.compare(&input).unwrap().remove(0);
        input["enabled"] = json!(1);
        assert!(subject.compare(&input).unwrap_err().contains("EdDSAMiMCVerifier"));
        input["S"] = text(&((nonce + challenge * secret * 8u8) % &order));
        subject.compare(&input).unwrap();
    }
    subject.was_fast(12);
}

#[test]
fn sparse_merkle_trees() {
    let (mut subject, mut values) = subject("smt");
    for _ in 0..20 {
        let _ = subject.compare(&json!({"key": values.elements(3), "value": values.elements(3)}));
    }
    subject.was_fast(8);
}

#[test]
fn pedersen() {
    let (mut subject, mut values) = subject("pedersen");
    for _ in 0..20 {
        subject.compare(&json!({"x": values.elements(1)})).unwrap();
    }
    subject.was_fast(20);
}

#[test]
fn semaphore() {
    let mut subject = Subject::open(&npm_package("@zk-kit/semaphore-artifacts/semaphore-4.wasm"));
    let mut values = Values::new("bn128", 3);
    for round in 0..20 {
        let _ =
            subject.compare(&json!({"secret": values.elements(1), "merkleProofLength": round % 5,
            "merkleProofIndex": round, "merkleProofSiblings": values.elements(4),
            "message": values.elements(1), "scope": values.elements(1)}));
    }
    subject.was_fast(5);
}
