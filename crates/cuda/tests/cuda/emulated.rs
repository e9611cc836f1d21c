//! Runs a test on the emulated card.

use std::process::Command;

use snarkjet_cuda::Cuda;

/// Gives `test` the emulated card. The driver is chosen when a process starts, so the calling test
/// is run again in a child.
pub fn on_emulator(test: impl FnOnce(&Cuda)) {
    on_emulator_with(("SNARKJET_EMULATOR_SHARED_KIB", "64"), test);
}

/// The same with one of the emulator's variables set.
pub fn on_emulator_with((variable, value): (&str, &str), test: impl FnOnce(&Cuda)) {
    if std::env::var_os("SNARKJET_EMULATOR").is_some() {
        return test(&Cuda::open(0).unwrap());
    }
    let thread = std::thread::current();
    let output = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../cuda/emulator/run"))
        .arg(concat!(env!("CARGO_TARGET_TMPDIR"), "/emulator"))
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", thread.name().unwrap(), "--nocapture"])
        .env(variable, value)
        .output()
        .expect("the emulator needs bash and g++, on x86-64 Linux");
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(printed.contains("test result: ok. 1 passed"), "{}\n{printed}", output.status);
}
