//! Each side reads what the other writes.

use snarkjet_testkit::{Folder, npm_package, repository};

use crate::support::{Snarkjet, with_keys};

/// Proves `input.json` with `circuit.wasm` and `circuit_final.zkey`, both ways.
fn exchange(folder: &Folder) {
    let without_colours = |text: &str| {
        let parts = text.split('\x1b').enumerate();
        parts
            .map(|(i, part)| if i == 0 { part } else { part.split_once('m').unwrap().1 })
            .collect::<String>()
    };
    let both = |command: &str, outputs: &[&str]| {
        let theirs = folder.snarkjs(command).succeeds();
        let expected: Vec<_> = outputs.iter().map(|name| folder.read(name)).collect();
        outputs.iter().for_each(|name| folder.write(name, ""));
        assert_eq!(folder.snarkjet(command).succeeds().stdout, without_colours(&theirs.stdout));
        assert!(outputs.iter().map(|name| folder.read(name)).eq(expected), "{command}");
    };
    both("zkey export verificationkey", &["circuit_vk.json"]);
    both("wtns calculate", &["witness.wtns"]);

    folder.snarkjs("groth16 prove").succeeds();
    let layout = |name: &str| folder.text(name).replace(|c: char| c.is_ascii_digit(), "");
    let (proof, public) = (layout("proof.json"), folder.read("public.json"));
    folder.snarkjet("groth16 verify circuit_vk.json").succeeds();

    folder.snarkjet("groth16 prove").succeeds();
    assert_eq!((layout("proof.json"), folder.read("public.json")), (proof, public));
    both("groth16 verify circuit_vk.json", &[]);

    let first = folder.read("proof.json");
    folder.snarkjet("groth16 fullprove").succeeds();
    assert_ne!(folder.read("proof.json"), first, "each proof is blinded afresh");
    folder.snarkjet("groth16 verify circuit_vk.json").succeeds();
}

fn invoice_on(curve: &str) {
    let folder = with_keys("invoice", curve);
    for (from, to) in
        [("json", "input.json"), ("wasm", "circuit.wasm"), ("zkey", "circuit_final.zkey")]
    {
        folder.write(to, folder.read(&format!("invoice.{from}")));
    }
    exchange(&folder);
}

#[test]
fn on_bn254() {
    invoice_on("bn128");
}

#[test]
fn on_bls12_381() {
    invoice_on("bls12381");
}

#[test]
fn with_the_key_of_semaphores_ceremony() {
    let (folder, package) = (Folder::new(), npm_package("@zk-kit/semaphore-artifacts"));
    for (from, to) in
        [("json", "published.json"), ("wasm", "circuit.wasm"), ("zkey", "circuit_final.zkey")]
    {
        folder.write(to, std::fs::read(package.join(format!("semaphore-4.{from}"))).unwrap());
    }
    let input = r#"{"secret": "123456789", "merkleProofLength": 3, "merkleProofIndex": 5,
        "merkleProofSiblings": [11, 22, 33, 0], "message": 42, "scope": 7}"#;
    folder.write("input.json", input);
    exchange(&folder);
    let command = "groth16 fullprove --vkey published.json";
    folder.snarkjet(command).succeeds().is_quiet();
}

#[test]
fn the_readmes_example_proves() {
    let folder = Folder::new();
    folder.add(repository("examples/invoice"));
    folder.snarkjet("groth16 fullprove").succeeds().is_quiet();
    folder.snarkjs("groth16 verify").succeeds().prints("OK!");
}
