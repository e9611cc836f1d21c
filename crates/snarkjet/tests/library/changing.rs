//! Files that change while the library has them mapped.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::PathBuf;

use snarkjet::*;
use snarkjet_algebra::CurveId;
use snarkjet_synthetic::SyntheticShape;
use tempfile::TempDir;

use crate::proving::{files, on_cpu};

/// A key and its witness, each long enough to be mapped.
fn mapped_files() -> (TempDir, [PathBuf; 2]) {
    let folder = TempDir::new().unwrap();
    let (zkey, wtns) = files(CurveId::Bn254, SyntheticShape::Dense, 5);
    let paths = [("key.zkey", zkey), ("witness.wtns", wtns)].map(|(name, mut content)| {
        content.resize(2 << 20, 0);
        fs::write(folder.path().join(name), content).unwrap();
        folder.path().join(name)
    });
    (folder, paths)
}

#[track_caller]
fn blames<T: std::fmt::Debug>(outcome: Result<T>, file: &str) {
    let error = outcome.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io, "{error}");
    assert!(error.to_string().contains(&format!("{file}: the file was truncated")), "{error}");
}

#[test]
fn a_key_that_is_cut_is_an_error_unless_it_is_already_resident() {
    let (_folder, [zkey, wtns]) = mapped_files();
    let (key, witness) = (ProvingKey::open(&zkey).unwrap(), Witness::open(wtns).unwrap());
    let [one_shot, resident] = [true, false].map(|it| Prover::new(&key, &on_cpu().one_shot(it)));
    File::create(zkey).unwrap();
    blames(one_shot.unwrap().prove(&witness), "key.zkey");
    blames(Prover::new(&key, &on_cpu()), "key.zkey");
    resident.unwrap().prove(&witness).unwrap();
}

#[test]
fn a_witness_that_is_cut_is_neither_proved_nor_copied() {
    let (folder, [zkey, wtns]) = mapped_files();
    let (prover, witness) = (Prover::open(zkey).unwrap(), Witness::open(&wtns).unwrap());
    let copy = folder.path().join("copy");
    witness.save(&copy).unwrap();
    assert_eq!(fs::metadata(&copy).unwrap().permissions().mode() & 0o077, 0);
    File::create(wtns).unwrap();
    assert!(witness.to_bytes().is_empty());
    blames(prover.prove(&witness), "witness.wtns");
    blames(witness.save(&copy), "witness.wtns");
    prover.prove(&Witness::open(copy).unwrap()).unwrap();
}

#[test]
fn the_signals_that_come_with_a_proof_are_those_that_it_was_checked_with() {
    let (_folder, [zkey, wtns]) = mapped_files();
    let (prover, witness) = (Prover::open(zkey).unwrap(), Witness::open(&wtns).unwrap());
    let (file, content) =
        (File::options().write(true).open(&wtns).unwrap(), fs::read(&wtns).unwrap());
    // With its name gone, nothing tells that the file changes.
    fs::remove_file(wtns).unwrap();
    let change_the_signal = || file.write_all_at(&[content[108] ^ 1], 108).unwrap();
    let proving = prover.prove_async_with(&witness, change_the_signal);
    let (proof, signals) = pollster::block_on(proving).unwrap();
    assert_eq!(prover.verifying_key().verify(&signals, &proof), Ok(()));
}
