//! Modules from circom 1, which have another interface and are not run.

use wasmparser::{Parser, Payload};

/// What circom 1 exports and circom 2 does not.
const EXPORTS: [&str; 2] = ["getSignalOffset32", "getNVars"];

pub const REFUSAL: &str = "it is from circom 1 (npm's `circom` 0.5), whose modules snarkjet does not \
    run. Calculate the witness with `snarkjs wtns calculate` and give that to `groth16 prove`, or \
    compile the circuit with circom 2, which needs a new key";

/// Whether `wasm` exports what a module from circom 1 does.
pub fn is_circom1(wasm: &[u8]) -> bool {
    let mut payloads = Parser::new(0).parse_all(wasm).map_while(Result::ok);
    let exports = payloads.find_map(|payload| match payload {
        Payload::ExportSection(exports) => Some(exports),
        _ => None,
    });
    let names = Vec::from_iter(
        exports.into_iter().flatten().map_while(Result::ok).map(|export| export.name),
    );
    EXPORTS.iter().all(|name| names.contains(name))
}
