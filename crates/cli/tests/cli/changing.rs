//! An input that is cut while a command uses it, and who may read what a command writes.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::thread;

use snarkjet_testkit::{Folder, Run};

use crate::support::{BINARY, Snarkjet, good_run};

/// Makes a file long enough to be mapped.
pub fn lengthen(folder: &Folder, name: &str) {
    File::options().write(true).open(folder.path(name)).unwrap().set_len(2 << 20).unwrap();
}

#[test]
fn an_input_that_is_cut_while_in_use_is_an_error_that_names_it() {
    // Each command opens the first file, and then waits for the second.
    for (command, cut, second) in [
        ("groth16 prove invoice.zkey pipe out", "invoice.zkey", "invoice.wtns"),
        ("wtns check invoice.r1cs pipe", "invoice.r1cs", "invoice.wtns"),
        ("groth16 setup invoice.r1cs pipe out", "invoice.r1cs", "pot.ptau"),
        ("zkey verify invoice.r1cs pot.ptau pipe", "pot.ptau", "invoice.zkey"),
    ] {
        let folder = good_run();
        lengthen(&folder, cut);
        Run::of(&mut folder.command("mkfifo", "pipe")).succeeds();
        let run = thread::scope(|scope| {
            let run = scope.spawn(|| folder.snarkjet(command));
            let mut pipe = File::options().write(true).open(folder.path("pipe")).unwrap();
            folder.write(cut, "");
            pipe.write_all(&folder.read(second)).unwrap();
            drop(pipe);
            run.join().unwrap()
        });
        let run = run.exits(1).says(&[&format!("error: {cut}: the file was truncated or")]);
        assert_eq!((run.stderr.lines().count(), &*run.stdout), (1, ""), "{run:#?}");
        assert!(!folder.path("out").exists());
    }
}

#[test]
fn a_new_file_with_a_witnesss_values_is_for_its_owner_alone() {
    let folder = good_run();
    for (command, mode) in [
        ("wtns calculate invoice.wasm invoice.json new", 0o600),
        ("wtns debug invoice.wasm invoice.json new", 0o600),
        ("wtns export json invoice.wtns new", 0o600),
        ("groth16 prove invoice.zkey invoice.wtns new", 0o644),
    ] {
        let mut shell = folder.command("sh", "-c");
        shell.arg(format!(r#"umask 022 && exec "$0" {command}"#)).arg(BINARY);
        Run::of(shell.env("SNARKJET_CACHE", folder.path("cache"))).succeeds();
        let found = fs::metadata(folder.path("new")).unwrap().permissions().mode() & 0o777;
        assert_eq!(found, mode, "{command}");
        fs::remove_file(folder.path("new")).unwrap();
    }
}
