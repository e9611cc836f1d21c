//! Replacing one function of a module.
//!
//! Most of a module is circom's field library, and any change to that ends its recognition. A
//! mutation of one function, with the lengths around it mended, reaches the interpreter instead.

use std::ops::Range;

use wasmparser::{Parser, Payload};

const CODE_SECTION: u8 = 10;

/// A module, with its functions apart.
pub struct Splicer {
    before: Vec<u8>,
    pub bodies: Vec<Vec<u8>>,
    after: Vec<u8>,
}

impl Splicer {
    pub fn of(wasm: &[u8]) -> Self {
        let (mut bodies, mut code, mut last_end) = (Vec::new(), Range::default(), 0);
        for payload in Parser::new(0).parse_all(wasm).map(Result::unwrap) {
            if let Payload::CodeSectionEntry(body) = &payload {
                bodies.push(body.as_bytes().to_vec());
            } else if let Some((id, range)) = payload.as_section() {
                if id == CODE_SECTION {
                    code = last_end..range.end;
                }
                last_end = range.end;
            }
        }
        Self { before: wasm[..code.start].to_vec(), bodies, after: wasm[code.end..].to_vec() }
    }

    /// The module with `body` for the function that has `from_end` others after it.
    pub fn with(&self, from_end: u8, body: &[u8]) -> Vec<u8> {
        let mut code = leb128(self.bodies.len()).to_vec();
        for (later, own) in (0..self.bodies.len()).rev().zip(&self.bodies) {
            let body = if later == usize::from(from_end) { body } else { own };
            code.extend(leb128(body.len()));
            code.extend_from_slice(body);
        }
        [&self.before[..], &[CODE_SECTION], &leb128(code.len()), &code, &self.after].concat()
    }
}

/// A number in WebAssembly's encoding, padded to its full length.
pub fn leb128(number: usize) -> [u8; 5] {
    std::array::from_fn(|i| (number >> (7 * i)) as u8 & 0x7f | u8::from(i < 4) << 7)
}
