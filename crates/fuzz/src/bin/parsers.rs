//! The fuzz target. `FUZZ_TARGET` names the harness, and `FUZZ_SEEDS` the folder of seeds.
//!
//! One program serves them all, since each more would be as slow to link.
#![no_main]

use std::env;
use std::sync::LazyLock;

use snarkjet_fuzz::{Companions, Target};

static CHOSEN: LazyLock<(&Target, Companions)> = LazyLock::new(|| {
    let [target, seeds] = ["FUZZ_TARGET", "FUZZ_SEEDS"].map(|name| env::var(name).expect(name));
    (Target::named(&target), Companions::load(seeds.as_ref()))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (target, companions) = &*CHOSEN;
    let _ = target.run(companions, bytes);
});
