//! The circuits of `tests/cases`, on their own inputs and on edge values of the same shape.

use serde_json::Value;
use snarkjet_testkit::{Circom, repository};

use crate::support::{CURVES, Subject, Values, text};

fn vary(json: &Value, values: &mut Values) -> Value {
    match json {
        Value::Array(elements) => elements.iter().map(|element| vary(element, values)).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, v)| (key.clone(), vary(v, values))).collect()
        }
        _ if values.below(4) == 0 => json.clone(),
        _ => text(&values.element()),
    }
}

#[test]
fn every_case_agrees_on_both_curves() {
    for (circuit, input) in [
        ("all_public", "size"),
        ("bus", "bus_object"),
        ("chain254", "chain"),
        ("chain255", "chain"),
        ("grid", "grid"),
        ("hints", "hints"),
        ("invoice", "invoice"),
        ("invoice_edited", "invoice"),
        ("linear", "size"),
        ("nibble", "nibble_too_big"),
        ("no_public", "no_public"),
    ] {
        let json = std::fs::read(repository(&format!("tests/cases/inputs/{input}.json"))).unwrap();
        let json = serde_json::from_slice(&json).unwrap();
        for curve in CURVES {
            let mut subject =
                Subject::open(&Circom::case(circuit, curve).join(format!("{circuit}.wasm")));
            let mut values = Values::new(curve, 1);
            for _ in 0..100 {
                let _ = subject.compare(&vary(&json, &mut values));
            }
            subject.was_fast(2);
        }
    }
}
