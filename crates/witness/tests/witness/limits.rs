//! Circuits that would never end, or never stop growing.

use std::time::Duration;

use serde_json::json;
use snarkjet_storage::Cache;
use snarkjet_testkit::Folder;
use snarkjet_witness::{Calculator, Limits, Notice, Tier, WitnessError};

use crate::support::{calculator, input, small};

const TIERS: [Tier; 3] = [Tier::Plain, Tier::Interpreted, Tier::Traced];

fn brief() -> Limits {
    Limits { time: Duration::from_millis(300), ..Limits::default() }
}

#[track_caller]
fn reaches(calculator: &Calculator, tier: Tier, x: u32, limit: &str) {
    match calculator.calculate_up_to(tier, &input(&json!({"x": [x, 0]})), &mut drop) {
        Err(WitnessError::Limit { cause, .. }) => assert!(cause.contains(limit), "{cause}"),
        other => panic!("{tier:?} gave {other:?}"),
    }
}

#[test]
fn a_loop_or_recursion_without_end_is_stopped_on_every_tier() {
    for functions in [
        "function f(n) { while (n != 0) { n = n + 1; } return n; }",
        "function f(n) { if (n == 0) { return n; } return f(n - 1) + f(n - 1); }",
    ] {
        let calculator = calculator(small(functions, "y <-- f(x[0]);")).with_limits(brief());
        assert_eq!(calculator.prepare(), Tier::Traced);
        for tier in TIERS {
            reaches(&calculator, tier, 60, "time limit of 300ms");
            let next = calculator.calculate_up_to(tier, &input(&json!({"x": [0, 0]})), &mut drop);
            assert_eq!(next.unwrap().1, tier);
        }
    }
}

#[test]
fn one_runs_deadline_does_not_stop_another_on_the_same_module() {
    let wasm = small("function f(n) { while (n != 0) { n = n + 1; } return n; }", "y <-- f(x[0]);");
    let calculator = calculator(wasm).with_limits(brief());
    std::thread::scope(|scope| {
        scope.spawn(|| reaches(&calculator, Tier::Plain, 1, "time limit"));
        std::thread::sleep(brief().time / 2);
        reaches(&calculator, Tier::Plain, 1, "time limit");
    });
}

#[test]
fn recursion_that_outgrows_the_memory_limit_is_stopped_on_every_tier() {
    let deep = "function f(n) { var a[5000]; a[n] = n; if (n == 0) { return 1; } return f(n - 1) + a[7]; }";
    let limited = |memory| {
        calculator(small(deep, "y <-- f(x[0]);"))
            .with_limits(Limits { memory, ..Limits::default() })
    };
    let (tiny, tight, roomy) = (limited(1 << 10), limited(32 << 20), limited(256 << 20));
    assert_eq!([&tiny, &tight].map(Calculator::prepare), [Tier::Plain, Tier::Traced]);
    for tier in TIERS {
        reaches(&tiny, tier, 0, "memory limit");
        reaches(&tight, tier, 500, "memory limit of 32 MiB");
        roomy.calculate_up_to(tier, &input(&json!({"x": [500, 0]})), &mut drop).unwrap();
    }
}

#[test]
fn tracing_that_runs_out_of_time_is_not_cached() {
    let body = "signal s[40000]; s[0] <== x[0]; for (var i = 1; i < 40000; i++) s[i] <== s[i - 1] * x[1]; y <== s[3];";
    let folder = Folder::new();
    let load = || calculator(small("", body)).with_cache(Cache::at(folder.path("")));
    let hurried = load().with_limits(Limits { time: Duration::ZERO, ..Limits::default() });
    assert_eq!([hurried.prepare(), load().prepare()], [Tier::Interpreted, Tier::Traced]);
}

#[test]
fn a_branch_that_writes_too_much_to_take_back_is_interpreted() {
    let body = "var n = 0; if (x[0] == 0) { for (var i = 0; i < 300000; i++) n += i; } y <-- n;";
    let tier = |body: &str| calculator(small("", body)).prepare();
    assert_eq!(
        [tier(&body.replace("300000", "3000")), tier(body)],
        [Tier::Traced, Tier::Interpreted]
    );
}

#[test]
fn a_log_without_end_is_cut_off() {
    let text = "a".repeat(200);
    let body = format!("var n = x[0]; while (n != 0) {{ log(\"{text}\"); n--; }} y <-- n;");
    let mut notices = Vec::new();
    let input = input(&json!({"x": [400_000, 0]}));
    calculator(small("", &body)).calculate(&input, &mut |notice| notices.push(notice)).unwrap();
    assert!((100_000..400_000).contains(&notices.len()));
    assert!(matches!(notices.last(), Some(Notice::Log(line)) if line.contains("left out")));
}

#[test]
fn a_long_name_cannot_multiply_an_inputs_size() {
    let json = json!({"n".repeat(600): {"a": 1, "b": 2}});
    let error = calculator(small("", "y <== x[0] * x[1];")).calculate(&input(&json), &mut drop);
    assert!(error.unwrap_err().to_string().contains("has over 512 bytes"));
}
