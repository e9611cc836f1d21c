//! A cache that is shared, absent, read-only, full or interrupted.

use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::{fs, thread};

use snarkjet_testkit::{Folder, Run};

use super::{strace, with_inputs, with_own_mounts, wrapped};
use crate::support::Snarkjet;

/// `wtns debug`, which compiles the module and caches the result.
fn compiling(folder: &Folder, wrapper: &[&str], cache: &Folder, out: &str) -> Command {
    let mut command = wrapped(folder, wrapper, &format!("wd invoice.wasm input.json {out}"));
    command.env("SNARKJET_CACHE", cache.path("")).env("XDG_CACHE_HOME", "");
    command
}

/// Checks that `command` gives the right witness in `out`, without a word.
#[track_caller]
fn works(folder: &Folder, command: &mut Command, out: &str) {
    Run::of(command).succeeds().is_quiet();
    folder.snarkjet(&format!("wtns check invoice.r1cs {out}")).succeeds();
    fs::remove_file(folder.path(out)).unwrap();
}

/// Each entry's identity, which changes if it is written again.
fn entries(cache: &Folder) -> Vec<u64> {
    let entries = fs::read_dir(cache.path("")).unwrap();
    entries.map(|entry| entry.unwrap().metadata().unwrap().ino()).collect()
}

#[test]
fn processes_that_start_together_leave_one_entry_that_serves_the_next() {
    let (folder, cache) = (&with_inputs(), &Folder::new());
    let run = |out| works(folder, &mut compiling(folder, &[], cache, out), out);
    thread::scope(|scope| _ = ["a", "b", "c"].map(|out| scope.spawn(move || run(out))));
    let first = entries(cache);
    assert_eq!(first.len(), 1);
    run("d");
    assert_eq!(entries(cache), first);
}

#[test]
fn a_cache_that_cannot_be_made_only_costs_time() {
    let (folder, cache) = (with_inputs(), Folder::new());
    let mut command = compiling(&folder, &[], &cache, "out");
    works(&folder, command.env("SNARKJET_CACHE", "input.json/cache"), "out");
    works(&folder, command.env_clear(), "out");
}

#[test]
fn a_read_only_or_full_cache_only_costs_time() {
    for options in ["ro", "size=4k"] {
        let script = format!(
            r#"mount -t tmpfs -o {options} none "$SNARKJET_CACHE"; "$@"; ls -A "$SNARKJET_CACHE" >&2"#
        );
        let Some(shell) = with_own_mounts(&script) else { return };
        let (folder, cache) = (with_inputs(), Folder::new());
        works(&folder, &mut compiling(&folder, &shell, &cache, "out"), "out");
    }
}

#[test]
fn ctrl_c_leaves_no_temporary_file_in_the_cache() {
    let Some(strace) = strace() else { return };
    let (folder, cache) = (with_inputs(), Folder::new());
    let faults = ["--inject=linkat:signal=INT:when=1", "--inject=/^rename:delay_enter=300ms"];
    let wrapper = [&["env", "--default-signal", &strace, "--trace=linkat,/^rename"], &faults[..]];
    Run::of(&mut compiling(&folder, &wrapper.concat(), &cache, "out")).says(&["--- SIGINT"]);
    let names = Vec::from_iter(cache.snapshot().into_keys());
    assert!(names.iter().all(|name| name.to_str().unwrap().ends_with(".cwasm")), "{names:?}");
}
