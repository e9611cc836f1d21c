//! The verifier contracts, compiled by solc and run in an EVM: cases 44 and 45.

use num_bigint::BigUint;
use snarkjet_algebra::CurveId;
use snarkjet_testkit::{Folder, npm_package, repository};

use crate::support::{Snarkjet, with_keys};

/// A folder with `verifier.sol` and a proof, and the proof's calldata.
fn exported(name: &str, curve: &str) -> (Folder, String) {
    let folder = with_keys(name, curve);
    folder.snarkjet(&format!("g16f {name}.json {name}.wasm {name}.zkey")).succeeds();
    folder.snarkjet(&format!("zkey export solidityverifier {name}.zkey")).succeeds().is_quiet();
    let calldata = folder.snarkjet("zkey export soliditycalldata").succeeds().stdout;
    (folder, calldata)
}

/// The function's signature, each call's verdict and gas, and solc's warnings.
fn call(
    folder: &Folder,
    contract: &str,
    calls: &[String],
    flags: &str,
) -> (String, Vec<(bool, u64)>, String) {
    folder.write("calls.txt", calls.concat());
    let arguments = format!("{} {contract} calls.txt {flags}", npm_package("").display());
    let run = folder.node(&repository("crates/cli/tests/cli/evm.cjs"), &arguments).succeeds();
    let mut lines = run.stdout.lines();
    let signature = lines.next().unwrap().to_owned();
    let results = lines.map(|line| line.split_once(' ').unwrap());
    (
        signature,
        results.map(|(valid, gas)| (valid == "true", gas.parse().unwrap())).collect(),
        run.stderr,
    )
}

/// `calldata` with `addend` added to the word at `index`, counted from the end.
fn with_added(calldata: &str, index: usize, addend: &BigUint) -> String {
    let start = calldata.rmatch_indices("0x").nth(index).unwrap().0 + 2;
    let word = BigUint::parse_bytes(&calldata.as_bytes()[start..start + 64], 16).unwrap();
    format!("{}{:064x}{}", &calldata[..start], word + addend, &calldata[start + 64..])
}

/// Checks a good proof, a wrong signal, a signal plus r, and a point off its curve.
fn accepts_only_the_proof(folder: &Folder, calldata: &str, curve: CurveId) {
    let (one, r) = (BigUint::from(1u8), curve.scalar_field().modulus().clone());
    let changes = [(0, &BigUint::ZERO), (0, &one), (0, &r), (1, &r), (2, &one)];
    let calls = changes.map(|(index, addend)| with_added(calldata, index, addend));
    let (_, results, warnings) = call(folder, "verifier.sol", &calls, "");
    assert_eq!(warnings, "");
    assert_eq!(
        results.iter().map(|result| result.0).collect::<Vec<_>>(),
        [true, false, false, false, false]
    );
}

#[test]
fn the_contract_is_a_drop_in_for_snarkjss_at_no_more_gas() {
    let (folder, calldata) = exported("invoice", "bn128");
    assert_eq!(calldata, folder.snarkjs("zkey export soliditycalldata").succeeds().stdout);
    accepts_only_the_proof(&folder, &calldata, CurveId::Bn254);
    folder.snarkjs("zkey export solidityverifier invoice.zkey theirs.sol").succeeds();
    for flags in ["", "optimize"] {
        let [ours, theirs] = ["verifier.sol", "theirs.sol"]
            .map(|contract| call(&folder, contract, std::slice::from_ref(&calldata), flags));
        println!("gas {flags}: {:?}, snarkjs's {:?}", ours.1, theirs.1);
        assert_eq!(ours.0, theirs.0);
        assert!(ours.1[0].0 && theirs.1[0].0 && ours.1[0].1 <= theirs.1[0].1);
    }
}

#[test]
fn case_44_a_contract_with_no_public_signal() {
    let (folder, calldata) = exported("no_public", "bn128");
    let calls = [calldata.clone(), with_added(&calldata, 0, &1u8.into())];
    let (_, results, warnings) = call(&folder, "verifier.sol", &calls, "optimize");
    assert_eq!((results[0].0, results[1].0, warnings.as_str()), (true, false, ""));
}

#[test]
fn case_45_a_contract_for_bls12_381() {
    let (folder, calldata) = exported("invoice", "bls12381");
    accepts_only_the_proof(&folder, &calldata, CurveId::Bls12_381);
}
