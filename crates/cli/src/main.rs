//! The snarkjet command line.

fn main() {}
