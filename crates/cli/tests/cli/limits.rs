//! What is too large or claims to be, given to a process with little memory and time.

use std::fs::File;
use std::io::Read;
use std::process::Stdio;

use snarkjet_formats::container::Container;
use snarkjet_formats::{InputFile, Kind};
use snarkjet_testkit::{Circom, Folder, Run};

use crate::executable::add_program;
use crate::support::{BINARY, Snarkjet, good_run};

/// Runs with so much writable memory, 5 s of processor time, and the folder's own cache.
///
/// A limit on the address space would also count what wasmtime only reserves.
fn capped(folder: &Folder, mebibytes: usize, arguments: &str) -> Run {
    let script = format!(r#"ulimit -d {} && ulimit -t 5 && exec "$0" "$@""#, mebibytes << 10);
    let mut shell = folder.command("sh", "-c");
    shell.arg(script).arg(BINARY).args(arguments.split(' ')).env("RAYON_NUM_THREADS", "2");
    Run::of(shell.env("SNARKJET_CACHE", folder.path("cache")))
}

/// Checks for this refusal within 1 GiB.
#[track_caller]
fn refuses_cheaply(folder: &Folder, arguments: &str, cause: &str) {
    capped(folder, 1024, arguments).exits(1).says(&["error: ", cause]);
}

/// Writes `name` again as `edited`, with `word` at `offset` from the start of a section.
fn edit(folder: &Folder, name: &str, (section, offset): (u32, isize), word: u32) {
    let mut bytes = folder.read(name);
    let file = InputFile::new(name, bytes.clone());
    let container = Container::parse(file, Kind::by_magic(&bytes).unwrap()).unwrap();
    let at = container.extent(section).unwrap().start.strict_add_signed(offset);
    bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
    folder.write("edited", bytes);
}

#[test]
fn no_count_in_a_circuit_a_witness_or_a_key_is_believed() {
    let folder = good_run();
    let (setup, prove) = ("groth16 dev-setup edited out", "groth16 prove edited invoice.wtns");
    for (name, place, word, arguments, cause) in [
        ("invoice.wtns", (1, -16), u32::MAX, "file info edited", "truncated"),
        ("invoice.wtns", (2, -4), u32::MAX, "file info edited", "truncated"),
        ("invoice.wtns", (1, 36), u32::MAX, "g16p invoice.zkey edited", "the header calls for"),
        ("invoice.r1cs", (1, 36), u32::MAX, setup, "the header calls for"),
        ("invoice.r1cs", (1, 60), 1 << 27, setup, "cannot hold 134217728 constraints"),
        ("invoice.r1cs", (2, 0), u32::MAX, setup, "truncated"),
        ("invoice.zkey", (2, 72), u32::MAX, prove, "the header calls for"),
        ("invoice.zkey", (2, 80), 1 << 28, prove, "the header calls for"),
        ("invoice.zkey", (4, 0), u32::MAX, prove, "do not hold 4294967295 coefficients"),
        ("invoice.zkey", (10, 64), u32::MAX, "zkey contribute edited out -e=x", "truncated"),
    ] {
        edit(&folder, name, place, word);
        refuses_cheaply(&folder, arguments, cause);
    }

    folder.snarkjet("zkey export bellman invoice.zkey parameters").succeeds();
    let mut parameters = folder.read("parameters");
    parameters[3 * (64 + 128)..][..4].fill(0xff);
    folder.write("edited", parameters);
    refuses_cheaply(&folder, "zkey bellman contribute bn128 edited out -e=x", "truncated");

    let mut parameters = folder.read("parameters");
    let delta_g1 = &mut parameters[2 * (64 + 128)..][..64];
    delta_g1.fill(0);
    delta_g1[0] = 0x40;
    folder.write("edited", parameters);
    refuses_cheaply(&folder, "zkey import bellman invoice.zkey edited out", "point at infinity");
}

#[test]
fn no_power_count_or_beacon_in_a_ceremony_is_believed() {
    let folder = Folder::new();
    folder.snarkjet("powersoftau new bn128 1 new").succeeds();
    folder.snarkjet("powersoftau beacon new ptau 0a0b 10").succeeds();
    edit(&folder, "ptau", (7, 0), u32::MAX);
    refuses_cheaply(&folder, "powersoftau verify edited", "truncated");

    edit(&folder, "new", (1, 36), 28);
    edit(&folder, "edited", (1, 40), 28);
    folder.write("short", [0; 999]);
    for (step, cause) in [
        ("verify edited", "the header calls for"),
        ("contribute edited out -e=x", "the header calls for"),
        ("prepare phase2 edited out", "the header calls for"),
        ("export challenge edited out", "the header calls for"),
        ("import response edited short out", "it has 999 bytes"),
        ("challenge contribute bn128 short out -e=x", "none has 999 bytes"),
    ] {
        refuses_cheaply(&folder, &format!("powersoftau {step}"), cause);
    }

    // The record ends with the exponent, a tag, a length, and the beacon's two bytes.
    let mut ptau = folder.read("ptau");
    *ptau.iter_mut().nth_back(4).unwrap() = 33;
    folder.write("edited", ptau);
    refuses_cheaply(&folder, "powersoftau verify edited", "a beacon of 2^33 hashes");
}

#[test]
fn json_beyond_each_limit_is_refused() {
    let folder = good_run();
    let (calculate, verify) = ("wc invoice.wasm big.json", "g16v invoice.vk.json big.json");
    let nested = |open: &str, close: &str| open.repeat(100_000) + "1" + &close.repeat(100_000);
    for (json, arguments, cause) in [
        (format!(r#"{{"qty": {}}}"#, nested("[", "]")), calculate, "over 64 levels"),
        (nested(r#"{"a":"#, "}"), calculate, "over 64 levels"),
        (format!(r#"{{"{}": 1}}"#, "n".repeat(513)), calculate, "over 512 bytes"),
        (r#"{"qty": 1e309}"#.to_owned(), calculate, "out of any range"),
        (format!(r#"{{"qty": [{}1]}}"#, "1,".repeat(999_999)), calculate, "got 1000000"),
        (nested("[", "]"), verify, "element [0] is out of range"),
        (format!("[{}]", "9".repeat(1001)), verify, "element [0] is out of range"),
    ] {
        folder.write("big.json", json);
        refuses_cheaply(&folder, arguments, cause);
    }

    File::create(folder.path("big.json")).unwrap().set_len((2 << 30) + 1).unwrap();
    for arguments in [calculate, verify, "ntt forward big.json out --field bn254"] {
        refuses_cheaply(&folder, arguments, "at most 2 GiB");
    }
}

#[test]
fn a_module_that_declares_more_memory_than_there_is_gets_an_error() {
    let folder = good_run();
    let mut wasm = folder.read("invoice.wasm");
    // The section of memories: its number, its length, one memory, no maximum, a count of pages.
    let at = wasm.windows(4).position(|start| start == b"\x05\x03\x01\0").unwrap();
    wasm.splice(at..at + 5, *b"\x05\x05\x01\0\xff\xff\x03");
    folder.write("greedy.wasm", wasm);
    folder.write("input.json", folder.read("invoice.json"));
    // The fast tiers use only what the circuit does.
    folder.snarkjet("wtns calculate greedy.wasm").succeeds();
    let debug = "wtns debug greedy.wasm input.json out invoice.sym";
    refuses_cheaply(&folder, debug, "greedy.wasm: cannot start the module");
}

#[test]
fn a_loop_that_logs_is_heard_at_once_and_its_time_can_be_shortened() {
    let folder = good_run();
    folder.add(Circom::case("collatz", "bn128"));
    add_program(&folder, "collatz");
    folder.write("input.json", r#"{"x": 0}"#);
    for command in [
        "wtns calculate collatz.wasm",
        "wtns calculate collatz",
        "wtns debug collatz.wasm",
        "groth16 fullprove input.json collatz.wasm invoice.zkey",
    ] {
        let hurried = format!("{command} --witness-time 0.2");
        folder.refuses(&hurried, &["input.json: ", "time limit of 200ms"]).prints("at 0\nat 0\n");
        folder.snarkjet(&format!("{command} --witness-time 0")).exits(99);

        let mut patient = folder.snarkjet_command(command);
        let patient = patient.env("TMPDIR", folder.path("")).stdout(Stdio::piped());
        let (mut child, mut first) = (patient.spawn().unwrap(), [0; 5]);
        child.stdout.take().unwrap().read_exact(&mut first).unwrap();
        assert_eq!((&first, child.try_wait().unwrap()), (b"at 0\n", None));
        child.kill().unwrap();
        child.wait().unwrap();
    }
}

#[test]
fn a_trace_that_does_not_fit_the_memory_is_left_for_a_run_that_has_more() {
    // Few signals, and two million operations.
    let source = "pragma circom 2.2.0; template T() {
        signal input x; signal s[40000]; s[0] <== x;
        for (var i = 1; i < 40000; i++) { s[i] <-- (s[i - 1] ** 65535 + i) ** 8191; }
    } component main = T();";
    let folder = Folder::new();
    folder.add(Circom::LATEST.compile("t", source, "--wasm --O0"));
    folder.write("input.json", r#"{"x": 3}"#);
    folder.snarkjet("wtns calculate t.wasm input.json expected.wtns").succeeds();
    let is_traced = |mebibytes| {
        let run = capped(&folder, mebibytes, "wtns calculate t.wasm --verbose").succeeds();
        assert_eq!(folder.read("witness.wtns"), folder.read("expected.wtns"));
        run.stderr.contains("the tier Traced")
    };
    // The third run gives up before tracing, while tracing, and while compiling the trace.
    for mebibytes in [24, 100, 200] {
        let _ = std::fs::remove_dir_all(folder.path("cache"));
        assert!((0..4).all(|_| !is_traced(mebibytes)), "{mebibytes}");
    }
    assert!((0..10).any(|_| is_traced(2048)));
    assert!(!is_traced(24), "nor is a cached tape loaded without room");
    assert!(is_traced(2048));
}
