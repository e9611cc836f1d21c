//! Stopping a witness, and hearing from it meanwhile.

use std::panic::{self, AssertUnwindSafe};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;
use snarkjet_formats::InputFile;
use snarkjet_testkit::Circom;
use snarkjet_witness::{Calculator, Cancellation, Notice, Tier, WitnessError};

use crate::support::{calculator, input, module, small};

/// A circuit that loops unless `x[0]` is 0, once for each tier that can come first.
fn endless(body: &str) -> [Calculator; 3] {
    let spin = "function spin(n) { while (n != 0) { n = n * 1; } return n; }";
    let source = format!(
        "pragma circom 2.2.0; {spin}
        template T() {{ signal input x[2]; signal output y; {body} }} component main = T();"
    );
    let folder = Circom::LATEST.compile("t", &source, "--wasm -p goldilocks");
    let plain = calculator(InputFile::open(&folder.join("t.wasm")).unwrap());
    let traced = calculator(small(spin, body));
    assert_eq!([&plain, &traced].map(Calculator::prepare), [Tier::Plain, Tier::Traced]);
    [plain, calculator(small(spin, body)), traced]
}

#[test]
fn a_witness_that_loops_stops_soon_after_it_is_cancelled_on_every_tier() {
    for calculator in endless("y <-- spin(x[0]);") {
        let cancellation = Cancellation::default();
        let run = |x: u8| {
            calculator.calculate_cancellable(
                &input(&json!({"x": [x, 0]})),
                &cancellation,
                &mut drop,
            )
        };
        thread::scope(|scope| {
            let looping = scope.spawn(|| run(1));
            thread::sleep(Duration::from_millis(100));
            let cancelled = Instant::now();
            cancellation.cancel();
            assert!(matches!(looping.join().unwrap(), Err(WitnessError::Cancelled { .. })));
            assert!(cancelled.elapsed() < Duration::from_secs(2));
        });
        assert!(matches!(run(0), Err(WitnessError::Cancelled { .. })));
        calculator.calculate(&input(&json!({"x": [0, 0]})), &mut drop).unwrap();
    }
}

#[test]
fn warnings_and_lines_arrive_while_the_witness_still_runs() {
    let [plain, interpreted, _] = endless(r#"log("before", x[0]); y <-- spin(x[0]);"#);
    let looping_in_a_call = calculator(module("tests/cases/circuits/collatz.circom", "bn128"));
    assert_eq!(looping_in_a_call.prepare(), Tier::Traced);
    let above = format!("1{}", "0".repeat(80));
    for (calculator, json, warnings, first_line) in [
        (plain, json!({"x": [1, above]}), 1, "before 1"),
        (interpreted, json!({"x": [1, above]}), 1, "before 1"),
        (looping_in_a_call, json!({"x": 0}), 0, "at 0"),
    ] {
        let (cancellation, mut notices) = (Cancellation::default(), Vec::new());
        let outcome =
            calculator.calculate_cancellable(&input(&json), &cancellation, &mut |notice| {
                if matches!(notice, Notice::Log(_)) {
                    cancellation.cancel();
                }
                notices.push(notice);
            });
        assert!(matches!(outcome, Err(WitnessError::Cancelled { .. })), "{outcome:?}");
        assert_eq!(notices[warnings], Notice::Log(first_line.to_owned()));
    }
}

#[test]
fn a_panic_in_the_callback_ends_the_module_too() {
    let [plain, ..] = endless(r#"log("before", x[0]); y <-- spin(x[0]);"#);
    let run = || plain.calculate(&input(&json!({"x": [1, 0]})), &mut |_| panic!("on purpose"));
    assert!(panic::catch_unwind(AssertUnwindSafe(run)).is_err());
}
