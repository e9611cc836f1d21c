//! `groth16 verify`.

use num_bigint::BigUint;
use serde_json::{Value, json};
use snarkjet_algebra::CurveId;
use snarkjet_testkit::Folder;

use crate::support::{Snarkjet, good_run, r};

const VERIFY: &str = "groth16 verify invoice.vk.json public.json proof.json";
const BAD_SIGNALS: &str = "[ERROR] snarkJS: Public inputs are not valid.\n";
const BAD_POINTS: &str = "[ERROR] snarkJS: Proof commitments are not valid.\n";

/// Runs `check` with one edit to a file, then puts the file back.
fn edited(folder: &Folder, name: &str, edit: impl FnOnce(&mut Value), check: impl FnOnce()) {
    let (original, mut json) = (folder.read(name), folder.json(name));
    edit(&mut json);
    folder.write(name, json.to_string());
    check();
    folder.write(name, original);
}

#[track_caller]
fn rejects(folder: &Folder, name: &str, edit: impl FnOnce(&mut Value), verdict: &str, cause: &str) {
    edited(folder, name, edit, || assert_eq!(folder.refuses(VERIFY, &[cause]).stdout, verdict));
}

fn add(value: &mut Value, addend: &BigUint) {
    *value = json!((value.as_str().unwrap().parse::<BigUint>().unwrap() + addend).to_string());
}

#[test]
fn a_public_list_of_the_wrong_length_is_rejected() {
    let folder = good_run();
    folder.snarkjet("g16f invoice_zero_price.json invoice.wasm invoice.zkey").succeeds();
    assert_eq!(folder.json("public.json"), json!(["12", "0"]));
    for (signals, given) in [(json!(["12"]), 1), (json!(["12", "0", "0"]), 3), (json!([]), 0)] {
        let cause = format!("2 public signals expected, {given} given");
        rejects(&folder, "public.json", |public| *public = signals, BAD_SIGNALS, &cause);
    }
}

#[test]
fn a_public_signal_above_r_is_rejected() {
    let folder = good_run();
    for signal in 0..2 {
        let edit = |public: &mut Value| add(&mut public[signal], &r());
        rejects(&folder, "public.json", edit, BAD_SIGNALS, "out of range");
    }
}

#[test]
fn any_coordinate_above_q_is_rejected() {
    let folder = good_run();
    for path in [
        "/pi_a/0",
        "/pi_a/1",
        "/pi_b/0/0",
        "/pi_b/0/1",
        "/pi_b/1/0",
        "/pi_b/1/1",
        "/pi_c/0",
        "/pi_c/1",
    ] {
        let edit = |proof: &mut Value| {
            add(proof.pointer_mut(path).unwrap(), &CurveId::Bn254.base_modulus())
        };
        rejects(&folder, "proof.json", edit, BAD_POINTS, "out of range");
    }
}

#[test]
fn other_spellings_of_the_same_values_verify() {
    let folder = good_run();
    let accepts =
        || assert_eq!(folder.snarkjet(VERIFY).succeeds().stdout, "[INFO]  snarkJS: OK!\n");
    edited(&folder, "public.json", |public| *public = json!(["0x48", "0xc"]), accepts);
    edited(&folder, "public.json", |public| *public = json!([72, 12]), accepts);
    edited(
        &folder,
        "proof.json",
        |proof| _ = proof.as_object_mut().unwrap().remove("curve"),
        accepts,
    );
    edited(&folder, "invoice.vk.json", |key| key["curve"] = json!("bn254"), accepts);
}

#[test]
fn b_in_the_order_of_calldata_is_rejected_with_a_hint() {
    let swap = |proof: &mut Value| {
        (0..2).for_each(|i| proof["pi_b"][i].as_array_mut().unwrap().swap(0, 1))
    };
    rejects(&good_run(), "proof.json", swap, BAD_POINTS, "swapped");
}

#[test]
fn a_sound_proof_of_something_else_is_invalid() {
    let folder = good_run();
    let verdict = "[ERROR] snarkJS: Invalid proof\n";
    rejects(&folder, "public.json", |public| public[0] = json!("73"), verdict, "proof.json");
    rejects(
        &folder,
        "proof.json",
        |proof| proof["pi_c"] = proof["pi_a"].clone(),
        verdict,
        "proof.json",
    );
}

#[test]
fn files_in_the_wrong_order_are_named() {
    let folder = good_run();
    folder.refuses("verify invoice.vk.json proof.json public.json", &["proof.json"]);
    folder.refuses("verify invoice.zkey", &["invoice.zkey: not JSON: it is a zkey file"]);
}

#[test]
fn websnarks_verification_key_is_read_as_bn254() {
    let folder = good_run();
    let as_websnarks = |key: &mut Value| {
        let members = key.as_object_mut().unwrap();
        let alpha = members.remove("vk_alpha_1").unwrap();
        members.remove("curve");
        members.extend([("vk_alfa_1".into(), alpha), ("protocol".into(), "groth".into())]);
    };
    edited(&folder, "invoice.vk.json", as_websnarks, || _ = folder.snarkjet(VERIFY).succeeds());
}
