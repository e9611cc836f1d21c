//! The program that `circom --c` builds, in place of a module.

use std::fs;
use std::path::PathBuf;

use snarkjet_testkit::{Circom, Folder, Run, fixture, repository, tool};

use crate::support::{Snarkjet, with_circuits, with_keys};

fn sources(name: &str) -> PathBuf {
    let source = repository(&format!("tests/cases/circuits/{name}.circom"));
    Circom::LATEST.compile_file(&source, "--c --no_asm").join(format!("{name}_cpp"))
}

fn compile(build: &Folder, arguments: &str) {
    let prefix = tool("cpp");
    let mut command = build.command("g++", &format!("-std=c++11 -w -I. {arguments}"));
    command.arg("-I").arg(prefix.join("include"));
    command.env("LIBRARY_PATH", prefix.join("lib")).env("LD_RUN_PATH", prefix.join("lib"));
    Run::of(&mut command).succeeds();
}

/// The objects that every program shares.
fn runtime() -> PathBuf {
    fixture("cpp-runtime", &[], |build| {
        compile(build.add(sources("invoice")), "-c main.cpp calcwit.cpp fr.cpp");
    })
}

/// Puts the program `name` and its data in `folder`. The field library is compiled only once.
pub fn add_program(folder: &Folder, name: &str) {
    let source = fs::read(sources(name).join(format!("{name}.cpp"))).unwrap();
    let program = fixture(&format!("cpp-{name}"), &[&source], |build| {
        compile(
            build.add(runtime()).add(sources(name)),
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
fn one_from_an_old_compiler_reads_the_same_values() {
    let folder = with_circuits(&["invoice"]);
    let source = folder.text("invoice.circom").replace("circom 2.2.0", "circom 2.0.0");
    let old_sources = Circom("2.0.8").compile("invoice", &source, "--c").join("invoice_cpp");
    let program = fixture("cpp-old-invoice", &[source.as_bytes()], |build| {
        // Its field library needs an assembler. The newer one stands in, reading base 10 as it does.
        let decimal =
            "inline void Fr_str2element(PFrElement e, char const *s) { Fr_str2element(e, s, 10); }";
        let header = build.add(runtime()).text("fr.hpp");
        build.add(old_sources).write("fr.hpp", format!("#pragma once\n{header}\n{decimal}\n"));
        compile(build, "-o invoice invoice.cpp main.cpp calcwit.cpp fr.o -lgmp -lpthread");
    });
    for file in ["invoice", "invoice.dat"] {
        fs::copy(program.join(file), folder.path(file)).unwrap();
    }
    for input in ["invoice", "invoice_negative_hex"] {
        folder.snarkjet(&format!("wc invoice.wasm {input}.json expected.wtns")).succeeds();
        folder.snarkjet(&format!("wc invoice {input}.json")).succeeds();
        assert_eq!(folder.wires("witness.wtns")[..3], folder.wires("expected.wtns")[..3]);
    }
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
