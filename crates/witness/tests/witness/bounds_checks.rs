//! Modules from `--sanity_check 3`, whose bounds checks write each result over its operand.

use serde_json::json;
use snarkjet_formats::InputFile;
use snarkjet_testkit::Circom;
use snarkjet_witness::Tier;

use crate::random::BINARY;
use crate::support::{CURVES, Subject, Values};

fn checked(functions: &str, body: &str, curve: &str, fastest: Tier) -> Subject {
    let source = format!(
        "pragma circom 2.2.0; {functions}
        template T() {{ signal input x[3]; signal output y; {body} }} component main = T();"
    );
    let folder =
        Circom::LATEST.compile("t", &source, &format!("--wasm -p {curve} --sanity_check 3"));
    Subject::new(InputFile::open(&folder.join("t.wasm")).unwrap(), fastest)
}

#[test]
fn a_circuit_with_bounds_checks_is_served_by_the_fast_tiers() {
    let functions = "function pick(t, a, b) {
        var n = 3;
        return t[(0 - (a & 255)) & 3] + t[((a & 1) << 1) + 1] * t[(a & 15) >> 2] + t[(a | 1) % (n + 1)] + t[b];
    }";
    let body = "var t[4] = [x[0], x[1], 7, 8]; var sum = 0;
        for (var i = 0; i < 2; i++) { sum += t[2 * i + 1]; }
        y <-- pick(t, x[0], x[2]) + sum;";
    for curve in CURVES {
        let (mut subject, mut values) =
            (checked(functions, body, curve, Tier::Traced), Values::new(curve, 0));
        for index in 0..40 {
            let x = values.elements(2);
            subject.compare(&json!({"x": [x[0], x[1], index % 4]})).unwrap();
        }
        subject.was_fast(40);
        let error = subject.compare(&json!({"x": [0, 0, 4]})).unwrap_err();
        assert!(error.contains("Out of bounds array access") && error.contains("pick"), "{error}");
    }
}

#[test]
fn every_operator_that_overwrites_an_operand_agrees_with_the_module() {
    // The check computes each operand in parentheses in the result's cell. The array has one element,
    // so the check passes just if that leaves the result as it should be.
    let overlaps = |operator: &str| {
        [
            ("(a + 0)", "b"),
            ("a", "(b + 0)"),
            ("(a * 1)", "b"),
            ("a", "(b * 1)"),
            ("(b + 0)", "(b * 1)"),
        ]
        .map(|(a, b)| format!("{a} {operator} {b}"))
    };
    let unary = ["-", "!", "~"].map(|operator| format!("{operator}(a + 0)"));
    let expressions = Vec::from_iter(BINARY.into_iter().flat_map(overlaps).chain(unary));
    let case = |(n, expression): (usize, &String)| {
        format!("if (x[2] == {n}) {{ right = {expression}; t[0] = t[({expression}) != right]; }}")
    };
    let cases: String = expressions.iter().enumerate().map(case).collect();
    let body =
        format!("var a = x[0]; var b = x[1]; var t[1] = [5]; var right = 0; {cases} y <-- right;");
    let (mut subject, mut values) =
        (checked("", &body, "bn128", Tier::Interpreted), Values::new("bn128", 0));
    for n in 0..expressions.len() {
        for _ in 0..20 {
            let x = values.elements(2);
            let _ = subject.compare(&json!({"x": [x[0], x[1], n]}));
        }
    }
    assert!(
        subject.fallbacks * 10 < subject.accepted,
        "{} of {}",
        subject.fallbacks,
        subject.accepted
    );
}
