//! The lines that snarkjs prints about hashes and contributions, which scripts read.

use std::fmt::Display;

use snarkjet::ceremony::{Digest, PowersHashes, Record};

use crate::output;

/// A title, then four lines of four words.
pub fn hash(title: impl Display, hash: &Digest) {
    let hex = hash.to_string();
    let words = Vec::from_iter((0..hex.len()).step_by(8).map(|start| &hex[start..start + 8]));
    let lines = Vec::from_iter(words.chunks(4).map(|line| line.join(" ")));
    output::info(format_args!("{title}\n\t\t{}", lines.join("\n\t\t")));
}

/// What a new record of phase 1 is known by.
pub fn contribution(hashes: &PowersHashes, with_next_challenge: bool) {
    hash("Contribution Response Hash imported: ", &hashes.response);
    if with_next_challenge {
        hash("Next Challenge Hash: ", &hashes.next_challenge);
    }
}

pub fn beacon(record: &Record) {
    if let Some(beacon) = &record.beacon {
        output::info(format_args!("Beacon generator: {}", beacon.hex()));
        output::info(format_args!("Beacon iterations Exp: {}", beacon.exponent()));
    }
}

pub fn rule(dashes: usize) {
    output::info("-".repeat(dashes));
}
