//! snarkjs's bytes and lines, and ceremonies in which the two tools take turns.

use std::fs;

use snarkjet_testkit::{Circom, Folder, fixture};

use super::{BEACON, run_all, sha256};
use crate::support::{Snarkjet, with_circuits, with_keys};

const FORGEABLE: &str = "--allow-forgeable-key";

/// Every command whose output depends on its input alone. `response` comes from snarkjs.
const DETERMINISTIC: [&str; 20] = [
    "powersoftau new CURVE 4 p0.ptau",
    "powersoftau beacon p0.ptau p1.ptau BEACON -n=vec",
    "powersoftau prepare phase2 p1.ptau p2.ptau",
    "powersoftau export challenge p1.ptau challenge",
    "powersoftau import response p1.ptau response imported.ptau -n=Zoë",
    "powersoftau import response p1.ptau response bare.ptau -nopoints",
    "powersoftau convert p2.ptau converted.ptau",
    "powersoftau truncate p2.ptau",
    "powersoftau verify imported.ptau",
    "groth16 setup vector.r1cs p2.ptau g0.zkey",
    "groth16 setup vector.r1cs p2_03.ptau exact.zkey",
    "zkey beacon g0.zkey g1.zkey BEACON -n=vec",
    "zkey export verificationkey g1.zkey g1.json",
    "zkey export bellman g1.zkey g1.mpcparams",
    "zkey import bellman g0.zkey g1.mpcparams imported.zkey -n=bellman",
    "zkey export json g1.zkey key.json",
    "zkv vector.r1cs p2.ptau g1.zkey",
    "r1cs export json vector.r1cs",
    "r1cs info vector.r1cs",
    "r1cs print vector.r1cs",
];

/// Files of those commands, with the start of their SHA-256 on BN254 and on BLS12-381.
const VECTORS: [(&str, [&str; 2]); 8] = [
    ("p0.ptau", ["fac83bc401ef0bdafff9c5d6eb2b62c6", "738c537764da5562c845bc6d36d7efdb"]),
    ("p1.ptau", ["3059c2a3b225214c7bab2638b225a790", "86f93ef97e39e20795205954fbbd5f45"]),
    ("p2.ptau", ["c2d4a58a0a970d8df106af5e3c422cf2", "75e37f40fee66965c868afddb846f5b8"]),
    ("challenge", ["6e40857ad64d7fa5ac363ac1c451fbd1", "271f45799409655d5f355944cfdf4e10"]),
    ("g0.zkey", ["9115f4783bb0a211d0a652cbf6de3d53", "229c8a4eb128cc0292940d2a4a98b5af"]),
    ("g1.zkey", ["0ee9a1973eac7397fd38e6675f001844", "cb70b2f66dddf0af2f7183c5fae01f86"]),
    ("g1.json", ["bff40d722348a66559c6a87d6da46f73", "2748f772bfeb1dfafdabee79b7bb92b1"]),
    ("g1.mpcparams", ["0cae4769258b295374bd6baaf7c6d26d", "89401b874955dac585d2bf48d885a60b"]),
];

/// What snarkjs printed, without its colours, warnings and progress.
fn results(stdout: &str) -> String {
    let mut parts = stdout.split('\x1b');
    let first = parts.next().unwrap().to_owned();
    let plain = parts.fold(first, |text, part| text + part.split_once('m').unwrap().1);
    let noise = ["[WARN]", "   snarkjs ", "snarkJS: Reading ", ": Loading "];
    let is_result = |line: &&str| !noise.iter().any(|noise| line.contains(noise));
    plain.lines().filter(is_result).map(|line| format!("{line}\n")).collect()
}

fn deterministic_commands_match(curve: &str, column: usize) {
    let commands =
        DETERMINISTIC.map(|command| command.replace("CURVE", curve).replace("BEACON", BEACON));
    let circuit = Circom::case("vector", curve);
    let theirs = fixture(&format!("ceremony-{curve}"), &[commands.concat().as_bytes()], |folder| {
        folder.add(&circuit);
        for (index, command) in commands.iter().enumerate() {
            folder.write(&format!("{index}.stdout"), folder.snarkjs(command).succeeds().stdout);
            if command.contains("export challenge") {
                folder.snarkjs(&format!("ptcc {curve} challenge response -e=text")).succeeds();
            }
        }
    });
    // With next to no memory, everything is streamed in pieces and transforms go through files.
    for memory in ["", "--memory=1K"] {
        let ours = Folder::new();
        ours.add(&circuit).write("response", fs::read(theirs.join("response")).unwrap());
        for (index, command) in commands.iter().enumerate() {
            let printed = fs::read_to_string(theirs.join(format!("{index}.stdout"))).unwrap();
            let run = ours.snarkjet(&format!("{command} {memory} {FORGEABLE}")).succeeds();
            assert_eq!(run.stdout, results(&printed), "{command}");
            ours.write(&format!("{index}.stdout"), printed);
        }
        // Beacons alone leave a key forgeable, which only our verification key says.
        let (key, mark) = (ours.text("g1.json"), ",\n \"forgeable\": \"only-beacons\"");
        assert!(key.contains(mark));
        ours.write("g1.json", key.replace(mark, ""));
        for (name, digests) in VECTORS {
            assert!(sha256(&ours, name).starts_with(digests[column]), "{name} {memory}");
        }
        assert_eq!(ours.snapshot(), Folder::new().add(&theirs).snapshot(), "{memory}");
        let imported = format!("zkvi g0.zkey p2.ptau imported.zkey {FORGEABLE}");
        run_all(&ours, &["ptv p2_02.ptau", "ptv converted.ptau", &imported]);
    }
}

#[test]
fn deterministic_commands_give_snarkjss_bytes_and_lines_on_bn254() {
    deterministic_commands_match("bn128", 0);
}

#[test]
fn deterministic_commands_give_snarkjss_bytes_and_lines_on_bls12_381() {
    deterministic_commands_match("bls12381", 1);
}

#[test]
fn power_8_and_its_truncation_match_their_vectors() {
    let folder = Folder::new();
    run_all(
        &folder,
        &["ptn bn128 8 q0", "ptb q0 q1 BEACON -n=vec", "pt2 q1 q2.ptau", "ptt q2.ptau"],
    );
    assert!(sha256(&folder, "q2.ptau").starts_with("e8d170d9e82aa72f0d706f395338d2a9"));
    assert!(sha256(&folder, "q2_04.ptau").starts_with("95f6e9ad72023363de2445c9fba87ffd"));
    // Preparing a truncated file keeps the power of its ceremony, so that it still verifies.
    run_all(&folder, &["pt2 q2_04.ptau again.ptau", "ptv again.ptau"]);
    folder.refuses("ptc q2_04.ptau more.ptau -e=x", &["truncated to power 4"]);
}

fn alternating_ceremony_verifies(curve: &str) {
    let folder = with_circuits(&[]);
    folder.add(Circom::case("invoice", curve));
    let steps = [
        (true, "ptn CURVE 3 p0"),
        (true, "ptc p0 p1 -e=one -n=first"),
        (false, "ptc p1 p2 -e=two"),
        (true, "ptec p2 c2"),
        (true, "ptcc CURVE c2 r3 -e=three"),
        (false, "ptir p2 r3 p3"),
        (true, "pt2 p3 pot"),
        (true, "g16s invoice.r1cs pot k0"),
        (true, "zkc k0 k1 -e=one"),
        (false, "zkc k1 k2 -e=two"),
        (true, "zkeb k2 m2"),
        (true, "zkbc CURVE m2 m3 -e=three"),
        (false, "zkib k2 m3 k3"),
        (true, "zkev k3 vk.json"),
        (true, "g16f invoice.json invoice.wasm k3 proof.json public.json"),
    ];
    for (ours, command) in steps {
        let command = command.replace("CURVE", curve);
        if ours { folder.snarkjet(&command) } else { folder.snarkjs(&command) }.succeeds();
    }
    for command in ["ptv pot", "zkv invoice.r1cs pot k3", "g16v vk.json public.json proof.json"] {
        assert_eq!(
            folder.snarkjet(command).succeeds().is_quiet().stdout,
            results(&folder.snarkjs(command).succeeds().stdout)
        );
    }
    assert_eq!(folder.json("public.json"), serde_json::json!(["72", "12"]));
}

#[test]
fn a_ceremony_of_both_tools_verifies_under_both_on_bn254() {
    alternating_ceremony_verifies("bn128");
}

#[test]
fn a_ceremony_of_both_tools_verifies_under_both_on_bls12_381() {
    alternating_ceremony_verifies("bls12381");
    let folder = with_keys("invoice", "bn128");
    folder.add(Circom::case("invoice", "bls12381"));
    folder.refuses("groth16 setup invoice.r1cs pot.ptau k.zkey", &["BN254", "BLS12-381"]);
    folder.refuses("zkey verify invoice.r1cs pot.ptau invoice.zkey", &["BN254", "BLS12-381"]);
}
