//! The lines that snarkjs prints about hashes and contributions, which scripts read.

use std::fmt::Display;

use snarkjet_ceremony::phase1::Hashes;
use snarkjet_formats::{Digest, Provenance, hex};

use crate::output;

/// A title, then four lines of four words.
pub fn hash(title: impl Display, hash: &Digest) {
    let line = |bytes: &[u8]| bytes.chunks(4).map(hex).collect::<Vec<_>>().join(" ");
    let lines: Vec<String> = hash.chunks(16).map(line).collect();
    output::info(format_args!("{title}\n\t\t{}", lines.join("\n\t\t")));
}

/// What a new record of phase 1 is known by.
pub fn contribution(hashes: &Hashes, with_next_challenge: bool) {
    hash("Contribution Response Hash imported: ", &hashes.response);
    if with_next_challenge {
        hash("Next Challenge Hash: ", &hashes.next_challenge);
    }
}

pub fn beacon(provenance: &Provenance) {
    if let Some(beacon) = &provenance.beacon {
        output::info(format_args!("Beacon generator: {}", beacon.hex()));
        output::info(format_args!("Beacon iterations Exp: {}", beacon.exponent));
    }
}

pub fn rule(dashes: usize) {
    output::info("-".repeat(dashes));
}
