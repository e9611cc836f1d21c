//! The program that `circom --c` builds, in place of a module.

use std::fs;

use snarkjet_testkit::{Circom, Folder, Run, fixture, repository, tool};

use crate::support::{Snarkjet, with_circuits, with_keys};

/// Puts the program `name` and its data in `folder`. The field library is compiled only once.
pub fn add_program(folder: &Folder, name: &str) {
    let sources = |name: &str| {
        let source = repository(&format!("tests/cases/circuits/{name}.circom"));
        Circom::LATEST.compile_file(&source, "--c --no_asm").join(format!("{name}_cpp"))
    };
    let prefix = tool("cpp");
    let compile = |build: &Folder, arguments: &str| {
        let mut command = build.command("g++", &format!("-std=c++11 -w -I. {arguments}"));
        Run::of(
            command
                .arg("-I")
                .arg(prefix.join("include"))
                .env("LIBRARY_PATH", prefix.join("lib"))
                .env("LD_RUN_PATH", prefix.join("lib")),
        )
        .succeeds();
    };
    let runtime = fixture("cpp-runtime", &[], |build| {
        compile(build.add(sources("invoice")), "-c main.cpp calcwit.cpp fr.cpp");
    });
    let source = fs::read(sources(name).join(format!("{name}.cpp"))).unwrap();
    let program = fixture(&format!("cpp-{name}"), &[&source], |build| {
        compile(
            build.add(runtime).add(sources(name)),
            &format!("-o {name} {name}.cpp main.o calcwit.o fr.o -lgmp"),
        );
    });
    for file in [name.to_owned(), format!("{name}.dat")] {
        fs::copy(program.join(&file), folder.path(&file)).unwrap();
    }
}

/// Runs with a temporary folder of its own, and checks that nothing is left there.
fn leaving_nothing(folder: &Folder, arguments: &str) -> Run {
    let temporary = Folder::new();
    let run = Run::of(folder.snarkjet_command(arguments).env("TMPDIR", temporary.path("")));
    assert_eq!(fs::read_dir(temporary.path("")).unwrap().count(), 0);
    run
}

#[test]
fn it_gives_the_modules_witness_and_a_proof() {
    let folder = with_keys("invoice", "bn128");
    add_program(&folder, "invoice");
    for input in ["invoice", "invoice_negative_hex", "invoice_bare_big", "invoice_above_field"] {
        folder.snarkjet(&format!("wc invoice.wasm {input}.json expected.wtns")).succeeds();
        leaving_nothing(&folder, &format!("wc invoice {input}.json")).succeeds();
        assert_eq!(folder.read("witness.wtns"), folder.read("expected.wtns"), "{input}");
    }
    leaving_nothing(&folder, "groth16 fullprove invoice.json invoice invoice.zkey").succeeds();
    folder.snarkjet("groth16 verify invoice.vk.json").succeeds();
    folder.refuses("wc invoice invoice_missing.json", &["Not all inputs have been set"]);
    folder.refuses("wc invoice invoice_long_array.json", &["fee", "Too many values"]);
}

#[test]
fn its_failed_assertion_is_reported() {
    let folder = with_circuits(&[]);
    add_program(&folder, "nibble");
    let phrases = ["nibble_too_big.json: Assert Failed.", "Nibble line 13"];
    leaving_nothing(&folder, "wc nibble nibble_too_big.json").exits(1).says(&phrases);
    assert!(!folder.path("witness.wtns").exists());
}

#[test]
fn its_sym_file_refuses_an_array_of_another_shape() {
    let folder = with_circuits(&["grid"]);
    add_program(&folder, "grid");
    folder.snarkjet("wc grid grid.json").succeeds();
    folder.refuses("wc grid grid_transposed.json", &["`cell`", "[2][3]", "[3][2]"]);
}

#[test]
fn a_program_runs_only_if_it_is_named_as_what_it_is() {
    let folder = with_circuits(&[]);
    add_program(&folder, "invoice");
    for (from, to) in [
        ("invoice", "circuit.wasm"),
        ("invoice.dat", "circuit.wasm.dat"),
        ("invoice", "alone"),
        ("invoice.json", "input.json"),
    ] {
        fs::copy(folder.path(from), folder.path(to)).unwrap();
    }
    folder.refuses("wc", &["circuit.wasm: not a WebAssembly module: it is a program"]);
    folder.refuses("wc circuit.wasm", &["it is a program"]);
    folder.refuses("wc alone", &["alone.dat is missing"]);
}
