//! `wtns calculate`: the inputs that it reads, and those that it refuses.

use std::fs;

use snarkjet_testkit::{Circom, Folder, Run};

use crate::support::{Snarkjet, r, with_circuits};

/// A folder with the circuit that `input` is named after, and the command that gives it `input`.
fn case(input: &str) -> (Folder, String) {
    let circuit = input.split('_').next().unwrap();
    let folder = with_circuits(&[circuit]);
    folder.write("out.wtns", "an older witness");
    (folder, format!("wtns calculate {circuit}.wasm {input}.json out.wtns"))
}

/// Checks the first output, and gives the run.
#[track_caller]
fn gives(input: &str, output: &str) -> Run {
    let (folder, command) = case(input);
    let run = folder.snarkjet(&command).succeeds();
    assert_eq!(folder.wires("out.wtns")[1], output);
    run
}

/// The same, and checks that snarkjs writes the same file for `snarkjs_input`.
#[track_caller]
fn gives_as_snarkjs(input: &str, snarkjs_input: &str, output: &str) -> Run {
    let (folder, command) = case(input);
    folder
        .snarkjs(&command.replace(&format!("{input}.json"), &format!("{snarkjs_input}.json")))
        .succeeds();
    let expected = folder.read("out.wtns");
    folder.write("out.wtns", "");
    folder.snarkjet(&command).succeeds();
    assert_eq!(folder.read("out.wtns"), expected);
    gives(input, output)
}

#[track_caller]
fn refuses(input: &str, phrases: &[&str]) {
    let (folder, command) = case(input);
    folder.refuses(&command, phrases).says(&[&format!("{input}.json: ")]);
}

#[test]
fn a_bare_integer_above_2_to_the_53_is_exact() {
    gives("invoice_bare_big", "9007199254740993").says(&[
        "warning: ",
        "`price`",
        "snarkjs would round",
    ]);
}

#[test]
fn a_value_above_r_is_reduced_with_a_warning() {
    gives_as_snarkjs("invoice_above_field", "invoice_above_field", "72")
        .says(&["warning: ", "`price`"]);
}

#[test]
fn negative_and_hexadecimal_values() {
    let total = (r() - 72u8).to_string();
    gives_as_snarkjs("invoice_negative_hex", "invoice_negative_hex", &total).is_quiet();
}

#[test]
fn an_empty_or_blank_string_is_refused() {
    refuses("invoice_empty_string", &["`qty` is an empty string"]);
    let (folder, command) = case("invoice");
    folder.write("invoice.json", r#"{"price": 12, "qty": 5, "fee": [3, "  "]}"#);
    folder.refuses(&command, &["`fee` (value 2 of 2) is an empty string"]);
}

#[test]
fn a_fraction_and_null_are_refused() {
    refuses("invoice_fraction", &["`qty` is a fraction"]);
    refuses("invoice_null", &["`qty` is null"]);
}

#[test]
fn a_missing_input_is_named_if_there_is_a_sym_file() {
    refuses("invoice_missing", &["one value is missing: `qty`", "Not all inputs have been set"]);

    let (folder, command) = case("invoice_missing");
    fs::create_dir(folder.path("invoice_js")).unwrap();
    fs::rename(folder.path("invoice.wasm"), folder.path("invoice_js/invoice.wasm")).unwrap();
    let command = command.replace("invoice.wasm", "invoice_js/invoice.wasm");
    folder.refuses(&command, &["`qty`"]);
    folder.write("invoice.sym", b"\xff not a sym file");
    folder.refuses(&command, &["one value is missing ("]);
}

#[test]
fn a_misspelt_input_is_named() {
    refuses("invoice_misspelt", &["the circuit has no input `qtty`", "`qty`", "Too many values"]);
}

#[test]
fn an_array_is_too_long() {
    refuses("invoice_long_array", &["`fee` takes 2 values, got 3"]);
}

#[test]
fn a_key_given_twice_is_refused_unless_its_values_are_equal() {
    refuses("invoice_duplicate_key", &["`qty` is given twice, with different values"]);
    let (folder, command) = case("invoice");
    folder.write("invoice.json", r#"{"qty": 5, "price": 12, "qty": "5", "fee": [3, 4]}"#);
    folder.snarkjet(&command).succeeds().is_quiet();
    assert_eq!(folder.wires("out.wtns")[1], "72");
}

#[test]
fn an_array_is_nested_or_flat() {
    for input in ["grid", "grid_flat"] {
        gives_as_snarkjs(input, "grid", "12").is_quiet();
    }
}

#[test]
fn an_array_of_another_shape_is_refused_if_there_is_a_sym_file() {
    refuses("grid_transposed", &["`cell`", "[2][3]", "[3][2]"]);
    let (folder, command) = case("grid_transposed");
    fs::remove_file(folder.path("grid.sym")).unwrap();
    folder.snarkjet(&command).succeeds().is_quiet();
    assert_eq!(folder.wires("out.wtns")[1], "10");
}

#[test]
fn a_bus_is_nested_flat_or_dotted() {
    for input in ["bus_object", "bus_flat", "bus_dotted"] {
        gives_as_snarkjs(input, "bus_flat", "42").is_quiet();
    }
    let (folder, command) = case("bus_flat");
    folder.write("bus_flat.json", r#"{"base": [2, 3], "base.w": 2}"#);
    folder.refuses(&command, &["`base.w` is given twice"]);
}

#[test]
fn a_failing_constraint_is_traced() {
    let trace =
        "Assert Failed. Error in template Nibble_0 line: 13\nError in template Byte_1 line: 21";
    refuses("nibble_too_big", &[trace]);
}

#[test]
fn loops_on_inputs_rare_operators_and_log() {
    assert_eq!(gives_as_snarkjs("hints", "hints", "6").is_quiet().stdout, "gcd 6\n");
    let (folder, command) = case("hints");
    folder.snarkjet(&command).succeeds();
    assert_eq!(folder.wires("out.wtns")[2], "4");
}

#[test]
fn an_integer_division_by_zero_is_refused() {
    refuses("hints_zero_divisor", &["division by zero"]);
}

#[test]
fn an_index_beyond_the_modules_memory_is_refused() {
    let folder = with_circuits(&["far_index"]);
    for input in ["far_index_read.json", "far_index_write.json"] {
        folder.refuses(&format!("wc far_index.wasm {input}"), &[input, "out of bounds"]);
    }
}

#[test]
fn wrong_and_damaged_files_are_named() {
    let (folder, _) = case("invoice");
    folder.write("cut.wasm", &folder.read("invoice.wasm")[..9000]);
    folder.write("empty.wasm", b"\0asm\x01\0\0\0");
    folder.write("cut.json", r#"{"price": "12", "qty"#);
    for (arguments, phrase) in [
        ("invoice.json invoice.wasm", "invoice.json: not a WebAssembly module: it is JSON"),
        ("invoice.circom invoice.json", "compile it first"),
        ("invoice.wasm invoice.r1cs", "invoice.r1cs: not JSON: it is an r1cs file"),
        ("invoice.wasm cut.json", "cut.json: not valid JSON"),
        ("invoice.wasm absent.json", "absent.json: cannot read"),
        ("cut.wasm invoice.json", "cut.wasm: the module is truncated or damaged"),
        ("empty.wasm invoice.json", "empty.wasm: not a module from circom 2"),
        ("invoice.wasm invoice.json invoice.json", "both as an input and as an output"),
        ("invoice.wasm invoice.json absent/out.wtns", "absent/out.wtns"),
    ] {
        folder.refuses(&format!("wtns calculate {arguments}"), &[phrase]);
    }
}

#[test]
fn a_module_from_circom_1_is_refused_with_what_to_do() {
    // As circom 0.5 does, it imports its memory and exports these functions.
    let sections: [(u8, &[u8]); 5] = [
        (1, b"\x01\x60\0\0"),
        (2, b"\x01\x03env\x06memory\x02\0\x01"),
        (3, b"\x01\0"),
        (7, b"\x03\x04init\0\0\x08getNVars\0\0\x11getSignalOffset32\0\0"),
        (10, b"\x01\x02\0\x0b"),
    ];
    let sections = sections.map(|(id, content)| [&[id, content.len() as u8], content].concat());
    let (folder, command) = case("invoice");
    folder.write("invoice.wasm", [b"\0asm\x01\0\0\0", &sections.concat()[..]].concat());
    let phrases = ["invoice.wasm: it is from circom 1", "snarkjs wtns calculate", "circom 2"];
    folder.refuses(&command, &phrases);
}

#[test]
fn other_primes_old_compilers_and_their_logs_match_snarkjs() {
    let source = |log: &str| {
        format!(
            "pragma circom 2.0.0;
            template T() {{ signal input x[2]; signal output y; y <== x[0] * x[1] - 9; {log} }}
            component main = T();"
        )
    };
    let words = r#"log("y is", y, "é", -1); log(); log(x[0]);"#;
    for (version, prime, log) in [
        ("2.0.3", "", "log(y);"),
        ("2.0.6", "", "log(y);"),
        ("2.0.8", "", words),
        ("2.2.3", "", words),
        ("2.2.3", "-p goldilocks", words),
        ("2.2.3", "-p secq256r1", words),
    ] {
        let folder = Folder::new();
        folder.add(Circom(version).compile("t", &source(log), &format!("--wasm {prime}")));
        folder.write("input.json", r#"{"x": [2, "-3"]}"#);
        let theirs = folder.snarkjs("wc t.wasm input.json theirs.wtns").succeeds();
        let ours = folder.snarkjet("wc t.wasm").succeeds();
        assert_eq!(ours.stdout, theirs.stdout, "{version} {prime}");
        assert_eq!(folder.read("witness.wtns"), folder.read("theirs.wtns"), "{version} {prime}");
        for input in [r#"{"x": [2]}"#, r#"{"x": [2, 3, 4]}"#, r#"{"z": 1}"#, "{}"] {
            folder.write("input.json", input);
            folder.refuses("wc t.wasm", &["input.json: "]);
        }
    }
}

#[test]
fn wtns_debug_gives_the_same_witness_and_needs_a_sym_file() {
    let (folder, command) = case("hints");
    folder.snarkjet(&command).succeeds();
    folder.snarkjet("wd hints.wasm hints.json -g -s -t").succeeds().is_quiet().prints("gcd 6");
    assert_eq!(folder.read("witness.wtns"), folder.read("out.wtns"));
    folder.refuses("wd hints.wasm hints.json out.wtns absent.sym", &["absent.sym"]);
}
