//! `selftest`, `devices` and `kernels`. The card here is the emulator's.

use serde_json::Value;
use snarkjet_cuda::driver::Architecture;
use snarkjet_cuda::modules::{self, Loader};
use snarkjet_storage::Cache;
use snarkjet_testkit::{Folder, Run};

use crate::support::{BINARY, Snarkjet, emulated, emulator};

#[test]
fn selftest_runs_the_checks_that_are_named_and_never_passes_on_none() {
    let (folder, selftest) = (Folder::new(), "selftest --backend cpu --quick --only");
    let run = folder.snarkjet(&format!("{selftest} lengths")).succeeds();
    let passed = Vec::from_iter(run.stdout.lines().filter(|line| line.starts_with("  ok ")));
    assert!(passed.iter().all(|line| line.contains("lengths")), "{run:#?}");
    let summary = format!("\n{} checks passed and 0 failed", passed.len());
    run.prints(&summary);
    folder.refuses(&format!("{selftest} nonsense"), &["no check has `nonsense`"]);
}

#[test]
fn devices_lists_the_cpu_and_the_card() {
    let folder = Folder::new();
    let devices = |options| Run::of(&mut emulated(&folder, options)).succeeds();
    devices("devices --threads 3").prints("3 threads").prints("Emulated card, sm_990");
    let facts: Value = serde_json::from_str(&devices("devices --json").stdout).unwrap();
    let rows = &facts["devices"];
    assert_eq!(rows[0]["backend"], "cpu");
    assert_eq!(rows[1]["name"], "Emulated card");
    assert_eq!(rows[1]["usable"], true);
}

#[test]
fn the_folder_that_kernels_fills_serves_a_machine_with_no_compiler() {
    let folder = Folder::new();
    // The emulator's own cache is the folder, so that the tests compile each module once in all.
    let cache = Run::of(emulator(&folder).args(["printenv", "SNARKJET_CACHE"])).succeeds().stdout;
    let (cache, sources) = (cache.trim_end(), modules::all());
    let run = Run::of(emulated(&folder, "kernels --arch sm_990").arg(cache));
    run.succeeds().prints(&format!("{} modules for sm_990", sources.len()));
    let loader = Loader::new(Some(Cache::at(cache)), None);
    assert!(sources.iter().all(|source| loader.has(source, Architecture(990))));

    folder.write("in.json", r#"["1", "2"]"#);
    let without_compiler = |cache: &str| {
        let mut command = emulator(&folder);
        command.args(["env", "SNARKJET_NVRTC=/absent", &format!("SNARKJET_CACHE={cache}"), BINARY]);
        Run::of(command.args("ntt forward in.json out.json --modulus 17 --backend cuda".split(' ')))
    };
    without_compiler(folder.path("empty").to_str().unwrap()).exits(1).says(&["cannot load NVRTC"]);
    without_compiler(cache).succeeds();
    assert_eq!(folder.json("out.json"), serde_json::json!(["3", "16"]));
}
