//! `--json`: one object on stdout, in place of the lines for people.

use std::fmt::Display;
use std::sync::Mutex;

use serde_json::{Value, json};

use crate::failure::{Failure, Outcome};
use crate::output;

static FACTS: Mutex<Option<Value>> = Mutex::new(None);

/// Gives the object that the command prints if `--json` is on.
pub fn report(facts: Value) {
    *FACTS.lock().expect("storing does not panic") = Some(facts);
}

/// The verdict of a check that passes.
pub fn valid() -> Value {
    json!({"valid": true})
}

/// The verdict of a check that says no.
pub fn invalid(reason: impl Display) -> Value {
    json!({"valid": false, "reason": reason.to_string()})
}

/// Runs `command`, and prints nothing on stdout but its facts, or else its error.
pub fn printing_only_facts(command: impl FnOnce() -> Outcome) -> Outcome {
    let outcome = output::muted(command);
    match (FACTS.lock().expect("storing does not panic").take(), &outcome) {
        (Some(facts), _) => output::line(facts),
        (None, Err(Failure::Error(message))) => output::line(json!({"error": message})),
        _ => {}
    }
    outcome
}
