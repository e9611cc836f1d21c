//! Both phases beside snarkjs, and cases 19, 27 and 35 to 43.

use std::fs;
use std::process::Stdio;

use sha2::{Digest, Sha256};
use snarkjet_algebra::CurveId;
use snarkjet_formats::container::{Container, ContainerWriter, Extent};
use snarkjet_formats::r1cs::Header;
use snarkjet_formats::{InputFile, Kind, Prime, hex};
use snarkjet_testkit::{Circom, Folder, fixture, repository};

use crate::support::{Snarkjet, with_circuits, with_keys};

const BEACON: &str = "0102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f20 10";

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

pub fn sha256(folder: &Folder, name: &str) -> String {
    hex(&Sha256::digest(folder.read(name)))
}

pub fn run_all(folder: &Folder, commands: &[&str]) {
    commands
        .iter()
        .for_each(|command| _ = folder.snarkjet(&command.replace("BEACON", BEACON)).succeeds());
}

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
            let run = ours.snarkjet(&format!("{command} {memory}")).succeeds();
            assert_eq!(run.stdout, results(&printed), "{command}");
            ours.write(&format!("{index}.stdout"), printed);
        }
        for (name, digests) in VECTORS {
            assert!(sha256(&ours, name).starts_with(digests[column]), "{name} {memory}");
        }
        assert_eq!(ours.snapshot(), Folder::new().add(&theirs).snapshot(), "{memory}");
        run_all(
            &ours,
            &["ptv p2_02.ptau", "ptv converted.ptau", "zkvi g0.zkey p2.ptau imported.zkey"],
        );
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
fn case_27_a_ceremony_of_both_tools_verifies_under_both_on_bls12_381() {
    alternating_ceremony_verifies("bls12381");
    let folder = with_keys("invoice", "bn128");
    folder.add(Circom::case("invoice", "bls12381"));
    folder.refuses("groth16 setup invoice.r1cs pot.ptau k.zkey", &["BN254", "BLS12-381"]);
    folder.refuses("zkey verify invoice.r1cs pot.ptau invoice.zkey", &["BN254", "BLS12-381"]);
}

#[test]
fn responses_can_be_imported_without_their_points() {
    let folder = Folder::new();
    run_all(
        &folder,
        &["ptn bn128 2 p0", "ptec p0 c0", "ptcc bn128 c0 r1 -e=a", "ptir p0 r1 p1", "ptec p1 c1"],
    );
    run_all(
        &folder,
        &["ptcc bn128 c1 r2 -e=b", "ptir p0 r1 bare -nopoints", "ptir bare r2 p2", "ptv p2"],
    );
    folder.refuses("ptc bare out -e=x", &["-nopoints"]);
    folder.refuses("ptir p0 r2 out", &["answers another challenge"]);
    folder.refuses("ptir p0 c0 out", &["no response to p0"]);
    folder.refuses("ptcc bls12381 c0 out -e=x", &["the length of one on BN254"]);
    // Two powers exchanged are still points, but no longer a series.
    let mut response = folder.read("r1");
    response[64 + 32 * 3..][..64].rotate_left(32);
    folder.write("wrong", response);
    folder.refuses("ptir p0 wrong out", &["not a series"]);
    folder.snarkjet("ptir p0 wrong out -nocheck").succeeds();
}

fn sections(bytes: &[u8]) -> Vec<Extent> {
    let file = InputFile::new("", bytes.to_vec());
    Container::parse(file, Kind::by_magic(bytes).unwrap()).unwrap().extents().to_vec()
}

/// Checks that `command` refuses the file `tampered` after any change to one section of `name`.
fn refuses_tampering(folder: &Folder, name: &str, command: &str, in_g2: &[u32], no_points: &[u32]) {
    let good = folder.read(name);
    for Extent { id, start, len } in sections(&good) {
        let mut changes = Vec::new();
        for offset in [0, len / 3, len - 1] {
            changes.push(good.clone());
            changes.last_mut().unwrap()[start + offset] ^= 1;
        }
        // A point that is valid but wrong, at the end, where a check is most likely to stop short.
        if !no_points.contains(&id) {
            let size = if in_g2.contains(&id) { 128 } else { 64 };
            let mut points = sections(&good).into_iter().filter(|other| {
                in_g2.contains(&other.id) == (size == 128) && !no_points.contains(&other.id)
            });
            let other = points.find_map(|other| {
                let mut each = good[other.start..][..other.len].chunks(size);
                each.find(|point| **point != good[start + len - size..][..size])
            });
            changes.push(good.clone());
            changes.last_mut().unwrap()[start + len - size..][..size]
                .copy_from_slice(other.unwrap());
        }
        for (index, changed) in changes.into_iter().enumerate() {
            folder.write("tampered", changed);
            let run = folder.snarkjet(command);
            assert!(
                run.code == Some(1) && run.stdout.is_empty(),
                "section {id}, change {index}: {run:#?}"
            );
        }
    }
}

#[test]
fn verification_refuses_any_section_that_was_tampered_with() {
    let folder = with_circuits(&["invoice"]);
    run_all(
        &folder,
        &[
            "ptn bn128 4 p0",
            "ptc p0 p1 -e=a",
            "ptb p1 p2 BEACON",
            "pt2 p2 pot.ptau",
            "ptt pot.ptau",
        ],
    );
    run_all(&folder, &["g16s invoice.r1cs pot.ptau k0", "zkc k0 k1 -e=a", "zkb k1 k2 BEACON"]);
    refuses_tampering(&folder, "pot.ptau", "ptv tampered", &[3, 6, 13], &[1, 7]);
    // No hash covers the points of a truncated file, so the equations alone must notice.
    refuses_tampering(&folder, "pot_03.ptau", "ptv tampered", &[3, 6, 13], &[1, 7]);
    refuses_tampering(&folder, "k2", "zkv invoice.r1cs pot.ptau tampered", &[7], &[1, 2, 4, 10]);
    folder.refuses("ptv p2 --max-beacon-exponent=9", &["2^10 hashes"]);
    folder.refuses("ptv p0", &["no contribution"]);
}

#[test]
fn no_secret_touches_a_point_outside_the_subgroup() {
    let folder = Folder::new();
    run_all(&folder, &["ptn bls12381 2 p0"]);
    // (0, 2) is on the curve y^2 = x^3 + 4, and has order 3.
    let q = CurveId::Bls12_381.base_modulus();
    let mut point =
        [vec![0; 48], ((num_bigint::BigUint::from(2u8) << 384u32) % q).to_bytes_le()].concat();
    point.resize(96, 0);
    let mut ptau = folder.read("p0");
    let start = sections(&ptau)[1].start;
    ptau[start + 5 * 96..][..96].copy_from_slice(&point);
    folder.write("p0", ptau);
    for command in ["ptc p0 p1 -e=a", "pt2 p0 p1"] {
        folder.refuses(command, &["section 2: point 5 is not in the prime-order subgroup"]);
    }
}

/// From 2^15 rows on, the circuit hash depends on whether the ptau fits exactly.
#[test]
fn setup_at_domain_2_15_matches_snarkjs_with_either_ptau() {
    let folder = Folder::new();
    // Setup does not verify Lagrange blocks, so real powers repeated can stand in for them.
    run_all(&folder, &["ptn bn128 7 p0", "ptb p0 p1 BEACON"]);
    let small = folder.read("p1");
    let section = |id: u32| {
        sections(&small)
            .iter()
            .find(|e| e.id == id)
            .map(|e| small[e.start..][..e.len].to_vec())
            .unwrap()
    };
    let mut file = ContainerWriter::new(Vec::new(), Kind::Ptau, 11).unwrap();
    file.section(1, &[&section(1)[..36], &[16, 0, 0, 0, 16, 0, 0, 0]].concat()).unwrap();
    for id in (2..=7).chain(12..=15) {
        let source = section(id % 10);
        let len = match id {
            6 | 7 => source.len(),
            _ => {
                (if id % 10 == 3 { 128 } else { 64 })
                    * ([(1 << 16), (2 << 16) - 1, (4 << 16) - 1]
                        [usize::from(id % 10 == 2) + usize::from(id > 10)])
            }
        };
        file.section(id, &source.into_iter().cycle().take(len).collect::<Vec<_>>()).unwrap();
    }
    folder.write("large.ptau", file.finish().unwrap());
    run_all(&folder, &["ptt large.ptau"]);

    let constraints = 1 << 14;
    let prime = Prime::scalars_of(CurveId::Bn254);
    let header = Header {
        prime,
        wires: 3,
        outputs: 1,
        public_inputs: 0,
        private_inputs: 1,
        labels: 3,
        constraints,
    };
    let side = [&[1, 0, 0, 0, 2, 0, 0, 0, 1][..], &[0; 31]].concat();
    let mut r1cs = Vec::new();
    header
        .write_file(
            &[side.repeat(3 * 40), vec![0; 12 * (constraints as usize - 40)]].concat(),
            &mut r1cs,
        )
        .unwrap();
    folder.write("c.r1cs", &r1cs);

    let keys = ["large.ptau", "large_15.ptau"].map(|ptau| {
        let theirs = fixture("setup-15", &[&r1cs, &folder.read(ptau)], |scratch| {
            let [r1cs, ptau] = ["c.r1cs", ptau].map(|name| folder.path(name).display().to_string());
            scratch.snarkjs(&format!("groth16 setup {r1cs} {ptau} k.zkey")).succeeds();
        });
        let run = folder.snarkjet(&format!("groth16 setup c.r1cs {ptau} k.zkey")).succeeds();
        assert!(folder.read("k.zkey") == fs::read(theirs.join("k.zkey")).unwrap(), "{ptau}");
        run.stdout
    });
    assert_ne!(keys[0], keys[1]);
}

#[test]
fn cases_19_and_35_a_circuit_fills_the_ptau_or_exceeds_it() {
    let folder = with_keys("invoice", "bn128");
    folder.add(Circom::case("chain254", "bn128")).add(Circom::case("chain255", "bn128"));
    run_all(
        &folder,
        &[
            "g16s chain254.r1cs pot.ptau k0",
            "zkc k0 k.zkey -e=a",
            "zkey verify chain254.r1cs pot.ptau k.zkey",
        ],
    );
    run_all(
        &folder,
        &["g16f chain.json chain254.wasm k.zkey", "zkev k.zkey verification_key.json"],
    );
    folder.snarkjs("groth16 verify").succeeds();
    folder.refuses("groth16 setup chain255.r1cs pot.ptau k.zkey", &["power 9 needed, 8 given"]);
}

#[test]
fn setup_matches_snarkjs_without_private_wires_public_signals_or_constraints() {
    for name in ["all_public", "no_public", "linear"] {
        let folder = with_keys(name, "bn128");
        run_all(
            &folder,
            &[&format!("g16s {name}.r1cs pot.ptau k0"), "zkc k0 k1 -e=a", "zkvi k0 pot.ptau k1"],
        );
        assert!(folder.read("k0") == folder.read(&format!("{name}_0.zkey")), "{name}");
    }
}

#[test]
fn cases_36_to_38_a_ptau_that_is_unprepared_cut_or_without_a_contribution() {
    let folder = with_keys("invoice", "bn128");
    folder.refuses(
        "groth16 setup invoice.r1cs p1.ptau k.zkey",
        &["p1.ptau", "powersoftau prepare phase2"],
    );
    let whole = folder.read("pot.ptau");
    for len in [whole.len() / 2, whole.len() - 1000] {
        folder.write("cut.ptau", &whole[..len]);
        folder.refuses("groth16 setup invoice.r1cs cut.ptau k.zkey", &["cut.ptau", "truncated"]);
    }
    folder.refuses("groth16 setup invoice.r1cs pot.ptau pot.ptau", &["input and as an output"]);
    folder.snarkjet("powersoftau prepare phase2 p0.ptau weak.ptau").succeeds();
    for command in
        ["groth16 setup invoice.r1cs weak.ptau k.zkey", "zkey verify invoice.r1cs weak.ptau k.zkey"]
    {
        folder.snarkjet(command).succeeds().says(&["anyone can forge proofs for this key"]);
    }
}

#[test]
fn case_39_a_key_without_a_contribution_works_and_warns() {
    let folder = with_keys("invoice", "bn128");
    for command in [
        "zkey verify invoice.r1cs pot.ptau invoice_0.zkey",
        "zkey export solidityverifier invoice_0.zkey",
    ] {
        folder.snarkjet(command).succeeds().says(&["anyone can forge proofs for this key"]);
    }
    assert!(folder.text("verifier.sol").contains("// WARNING: anyone can forge"));
}

#[test]
fn cases_40_to_43_contributing_and_verifying() {
    let folder = with_keys("invoice", "bn128");
    let before = folder.read("p1.ptau");
    run_all(
        &folder,
        &["powersoftau contribute p1.ptau p1.ptau -e=a", "powersoftau verify p1.ptau"],
    );
    assert_ne!(folder.read("p1.ptau"), before);

    folder
        .snarkjet("zkey contribute invoice_0.zkey k.zkey")
        .succeeds()
        .says(&["system randomness alone"]);
    let mut piped =
        folder.snarkjet_command("zkey contribute invoice_0.zkey piped.zkey -n=\x1b[2Jx");
    piped.stdin(Stdio::from(fs::File::open(repository("tests/cases/inputs/chain.json")).unwrap()));
    snarkjet_testkit::Run::of(&mut piped).succeeds().is_quiet();
    folder.snarkjet("zkvi invoice_0.zkey pot.ptau piped.zkey").succeeds().prints(r"#1 \u{1b}[2Jx:");

    folder.refuses("zkey beacon invoice.zkey k.zkey 12zz 10", &["hex"]);
    folder.refuses("zkey beacon invoice.zkey k.zkey 0a0b 5", &["10 to 63"]);
    for origin in ["r1cs invoice.r1cs", "init invoice_0.zkey"] {
        folder
            .snarkjet(&format!("zkey verify {origin} pot.ptau invoice.zkey"))
            .succeeds()
            .prints("ZKey Ok!");
    }
}
