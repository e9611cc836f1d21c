//! Running the binary on the files of `tests/cases`.

use std::process::Command;

use num_bigint::BigUint;
use serde_json::Value;
use snarkjet_algebra::CurveId;
use snarkjet_formats::InputFile;
use snarkjet_formats::wtns::Wtns;
use snarkjet_testkit::{Circom, Folder, Run, case_keys, repository, tool};

pub const BINARY: &str = env!("CARGO_BIN_EXE_snarkjet");

/// A folder with every input of the cases, and these circuits compiled.
pub fn with_circuits(names: &[&str]) -> Folder {
    let folder = Folder::new();
    folder.add(repository("tests/cases/inputs"));
    names.iter().for_each(|name| _ = folder.add(Circom::case(name, "bn128")));
    folder
}

/// A folder with every input of the cases, and one circuit with snarkjs's keys.
pub fn with_keys(name: &str, curve: &str) -> Folder {
    let folder = with_circuits(&[]);
    folder.add(case_keys(name, curve));
    folder
}

/// The invoice's keys with `invoice.wtns`, `proof.json` and `public.json`.
pub fn good_run() -> Folder {
    let folder = with_keys("invoice", "bn128");
    folder.snarkjet("wtns calculate invoice.wasm invoice.json invoice.wtns").succeeds();
    folder.snarkjet("groth16 prove invoice.zkey invoice.wtns").succeeds();
    folder
}

/// A command that runs its further arguments with the emulator's card, compiler and cache.
pub fn emulator(folder: &Folder) -> Command {
    let mut command = folder.command(repository("crates/cuda/emulator/run"), "");
    command.arg(concat!(env!("CARGO_TARGET_TMPDIR"), "/emulator"));
    command
}

/// The binary with the words of `arguments`, on the emulator's card.
pub fn emulated(folder: &Folder, arguments: &str) -> Command {
    let mut command = emulator(folder);
    command.arg(BINARY).args(arguments.split_whitespace());
    command
}

/// `command` with Mesa's lavapipe as its only GPU.
pub fn lavapipe(mut command: Command) -> Command {
    let manifest = format!("share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH);
    command.env("VK_DRIVER_FILES", tool("lavapipe").join(manifest)).env("CUDA_VISIBLE_DEVICES", "");
    command
}

/// The name of every command, from the help.
pub fn commands() -> Vec<String> {
    let help = Folder::new().snarkjet("--help").succeeds().stdout;
    let lines = help.lines().take_while(|line| !line.starts_with("Options"));
    lines.filter_map(|line| line.strip_prefix("  ")?.split("  ").next()).map(String::from).collect()
}

/// Whether `line` runs the command `name`, under that name.
pub fn runs(line: &str, name: &str) -> bool {
    format!("{line} ").starts_with(&format!("{name} "))
}

pub fn r() -> BigUint {
    CurveId::Bn254.scalar_field().modulus().clone()
}

pub trait Snarkjet {
    /// The binary with the words of `arguments`, and a cache that only tests use.
    fn snarkjet_command(&self, arguments: &str) -> Command;

    fn snarkjet(&self, arguments: &str) -> Run {
        Run::of(&mut self.snarkjet_command(arguments))
    }

    /// Checks for exit code 1, an error with these phrases, and no change to any file.
    fn refuses(&self, arguments: &str, phrases: &[&str]) -> Run;

    fn json(&self, name: &str) -> Value;

    /// A witness's values in decimal.
    fn wires(&self, name: &str) -> Vec<String>;
}

impl Snarkjet for Folder {
    fn snarkjet_command(&self, arguments: &str) -> Command {
        let mut command = self.command(BINARY, arguments);
        command.env("SNARKJET_CACHE", repository(".tools/fixtures/cache"));
        command
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, phrases: &[&str]) -> Run {
        let before = self.snapshot();
        let run = self.snarkjet(arguments).exits(1).says(&["error: "]).says(phrases);
        assert_eq!(self.snapshot(), before, "{run:#?}");
        run
    }

    #[track_caller]
    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    #[track_caller]
    fn wires(&self, name: &str) -> Vec<String> {
        let witness = Wtns::parse(InputFile::new(name, self.read(name))).unwrap();
        witness.values().map(|value| BigUint::from_bytes_le(value).to_string()).collect()
    }
}

/// Says that this test cannot run here, past the harness, which would hide `eprintln!`.
///
/// In CI that is a failure.
pub fn report_not_run(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "this test cannot run, as {reason}");
    let line = format!("NOT RUN: {}, as {reason}\n", std::thread::current().name().unwrap_or("?"));
    std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).unwrap();
}
