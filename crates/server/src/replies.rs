//! The JSON of the answers. The OpenAPI document takes its schemas, and their words, from here.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Circuits {
    pub circuits: Vec<Circuit>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Circuit {
    pub name: String,
    #[schemars(extend("enum" = ["bn128", "bls12381"]))]
    pub curve: &'static str,
    pub wires: usize,
    pub public_signals: usize,
    /// Whether it has a module, and so takes an input as well as a witness.
    pub takes_input: bool,
    /// The devices that hold its key.
    pub loaded_on: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Proved {
    pub proof: Proof,
    pub public_signals: Vec<String>,
    /// What was odd about the input, if anything was.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// snarkjs's proof.json.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Proof {
    pi_a: Vec<String>,
    pi_b: Vec<Vec<String>>,
    pi_c: Vec<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    protocol: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    curve: String,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Verdict {
    pub valid: bool,
    /// Why the proof is not valid.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Refusal {
    pub error: Cause,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Cause {
    /// Match on this, since messages may change.
    #[schemars(extend("examples" = ["bad_input", "assertion", "witness_limit", "self_check"]))]
    pub code: &'static str,
    pub message: String,
}
