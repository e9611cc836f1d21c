//! Keys for which proofs can be forged: easy to develop with, and kept from production.

use serde_json::Value;
use snarkjet_testkit::Folder;

use crate::ceremony::run_all;
use crate::support::{Snarkjet, good_run};

/// Each forgeable key of [`with_forgeable_keys`], its ptau, and the reason that is given.
pub const FORGEABLE: [(&str, &str, &str); 4] = [
    ("invoice_0.zkey", "pot.ptau", "it has no contribution"),
    ("beacon.zkey", "pot.ptau", "it has only beacons"),
    ("public.zkey", "public.ptau", "its powers of tau have no secret contribution"),
    ("throwaway.zkey", "pot.ptau", "NOT FIT FOR PRODUCTION"),
];

pub fn with_forgeable_keys() -> Folder {
    let folder = good_run();
    run_all(
        &folder,
        &[
            "zkey beacon invoice_0.zkey beacon.zkey BEACON",
            "groth16 dev-setup invoice.r1cs throwaway.zkey",
            "powersoftau prepare phase2 p0.ptau public.ptau",
        ],
    );
    for command in ["g16s invoice.r1cs public.ptau public.zkey", "zkc public.zkey public.zkey -e=a"]
    {
        folder.snarkjet(command).succeeds().says(&["warning: public.zkey", FORGEABLE[2].2]);
    }
    folder
}

#[test]
fn proving_verifying_and_exporting_work_and_warn_once() {
    let folder = with_forgeable_keys();
    for (key, _, reason) in FORGEABLE {
        for command in [
            format!("zkey export verificationkey {key} verification_key.json"),
            format!("groth16 fullprove invoice.json invoice.wasm {key}"),
            format!("groth16 prove {key} invoice.wtns --vkey verification_key.json"),
            "groth16 verify".to_owned(),
        ] {
            let run = folder.snarkjet(&command).succeeds().says(&["warning: ", reason]);
            assert_eq!(run.stderr.lines().count(), 1, "{run:#?}");
        }
        folder.snarkjs("groth16 verify").succeeds();
    }
}

#[test]
fn a_verification_key_from_snarkjs_still_shows_what_its_points_can() {
    let folder = with_forgeable_keys();
    for (key, _, reason) in [FORGEABLE[2], FORGEABLE[3]] {
        folder.snarkjs(&format!("zkey export verificationkey {key} theirs.json")).succeeds();
        run_all(&folder, &[&format!("zkev {key} ours.json"), &format!("g16p {key} invoice.wtns")]);
        assert_eq!(folder.text("ours.json"), folder.text("theirs.json"));
        folder.snarkjet("groth16 verify theirs.json").succeeds().says(&[reason]);
    }
}

#[test]
fn zkey_verify_refuses_a_key_that_fits_but_can_be_forged() {
    let folder = with_forgeable_keys();
    run_all(
        &folder,
        &[
            "powersoftau beacon p0.ptau beacon.ptau BEACON",
            "powersoftau prepare phase2 beacon.ptau beacon.ptau",
            "groth16 setup invoice.r1cs beacon.ptau late.zkey",
            "zkey contribute late.zkey late.zkey -e=a",
        ],
    );
    let of_beacons = ("late.zkey", "beacon.ptau", FORGEABLE[2].2);
    for (key, ptau, reason) in FORGEABLE[..3].iter().chain([&of_beacons]) {
        let verify = format!("zkey verify invoice.r1cs {ptau} {key}");
        let run = folder.refuses(&verify, &[key, "fits the circuit", reason, "`zkey contribute`"]);
        assert!(!run.stdout.contains("ZKey Ok!"));
        let run = folder.snarkjet(&format!("{verify} --json")).exits(1);
        assert_eq!(serde_json::from_str::<Value>(&run.stdout).unwrap()["valid"], false);
        let run = folder.snarkjet(&format!("{verify} --allow-forgeable-key"));
        run.succeeds().prints("ZKey Ok!").says(&[reason]);
    }
    folder.refuses("zkey verify init invoice_0.zkey pot.ptau beacon.zkey", &["only beacons"]);
    folder.refuses("zkey verify invoice.r1cs pot.ptau throwaway.zkey", &["could forge proofs"]);
    let run = folder.snarkjet("zkey verify invoice.r1cs pot.ptau throwaway.zkey --json");
    run.exits(1).prints(r#""forgeable":"throwaway""#);
    run_all(&folder, &["zkey contribute beacon.zkey sound.zkey -e=a"]);
    folder.snarkjet("zkey verify invoice.r1cs pot.ptau sound.zkey").succeeds().is_quiet();
}

#[test]
fn the_server_refuses_such_a_key_beyond_loopback() {
    let source = with_forgeable_keys();
    for (key, _, reason) in FORGEABLE {
        let folder = Folder::new();
        folder.write("a.zkey", source.read(key));
        // No machine has this address, which is set aside for examples.
        let serve = "serve . --backend cpu --no-auth --listen 192.0.2.1:0";
        folder.refuses(serve, &["a.zkey", reason, "--allow-forgeable-key"]);
        folder.refuses(&format!("{serve} --allow-forgeable-key"), &[reason, "cannot listen on"]);
    }
}
