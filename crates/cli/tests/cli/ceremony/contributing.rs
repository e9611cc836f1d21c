//! Contributions, beacons and responses.

use std::fs;
use std::process::Stdio;

use snarkjet_testkit::{Folder, repository};

use super::run_all;
use crate::support::{Snarkjet, with_keys};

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
    folder.refuses("ptc bare out -e=x", &["no points", "import that response whole"]);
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

#[test]
fn contributions_survive_odd_arguments_and_verify_under_each_name() {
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
