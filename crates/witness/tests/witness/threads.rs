//! A system that starts no thread.

use std::env;
use std::process::Command;
use std::sync::Arc;

use serde_json::json;
use snarkjet_formats::InputFile;
use snarkjet_testkit::{Folder, Run};
use snarkjet_witness::plain::Wasmtime;
use snarkjet_witness::{Calculator, Tier, WitnessError};

use crate::support::{input, small};

/// Tells the test's second process where its circuit is.
const CIRCUIT: &str = "CIRCUIT_WITHOUT_THREADS";

#[test]
fn without_threads_the_fast_tiers_work_and_the_plain_one_is_an_error() {
    let Some(path) = env::var_os(CIRCUIT) else {
        let body = "signal s[40000]; s[0] <== x[0]; for (var i = 1; i < 40000; i++) s[i] <== s[i - 1] * x[1]; y <== s[3];";
        let folder = Folder::new();
        folder.write("t.wasm", &**small("", body).bytes());
        let mut again = Command::new(env::current_exe().unwrap());
        again.args(["threads::", "--test-threads=1"]).env(CIRCUIT, folder.path("t.wasm"));
        // No thread can have a stack that is larger than the address space.
        Run::of(again.env("RUST_MIN_STACK", (1u64 << 60).to_string()))
            .succeeds()
            .prints("1 passed");
        return;
    };
    assert!(std::thread::Builder::new().spawn(|| ()).is_err());
    let wasm = InputFile::open(path.as_ref()).unwrap();
    let calculator = Calculator::new(wasm, Arc::new(Wasmtime::new(None))).unwrap();
    let run = |tier| calculator.calculate_up_to(tier, &input(&json!({"x": [3, 2]})), &mut drop);
    let error = run(Tier::Plain).unwrap_err();
    assert!(
        matches!(&error, WitnessError::System { cause, .. } if cause.contains("thread")),
        "{error}"
    );
    assert_eq!(calculator.prepare(), Tier::Traced);
    for tier in [Tier::Interpreted, Tier::Traced] {
        let (witness, used) = run(tier).unwrap();
        assert_eq!((witness.values().nth(1).unwrap()[0], used), (24, tier));
    }
}
