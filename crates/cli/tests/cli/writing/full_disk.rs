//! No room for an output.

use snarkjet_testkit::{Folder, Run};

use super::{OLD, could_not_write, each_writer, with_inputs, with_own_mounts, wrapped};

/// Runs its further arguments in a copy of this folder on a tmpfs at `$1`, which has only `$2`
/// pages free, and copies the files back.
const ON_A_SMALL_DISK: &str = r#"
    disk=$1 pages=$2
    shift 2
    mount -t tmpfs -o size=2m none "$disk"
    cp -a . "$disk"
    head -c $((pages * $(getconf PAGESIZE))) /dev/zero >"$disk/room"
    cat /dev/zero >"$disk/filler" 2>/dev/null || rm "$disk/room"
    (cd "$disk" && "$@") || code=$?
    rm "$disk/filler" ./*
    cp -a "$disk/." .
    exit "${code:-0}"
"#;

#[test]
fn a_limit_on_the_size_of_files_leaves_the_old_ones() {
    let mut random = fastrand::Rng::with_seed(9);
    each_writer(|writer| {
        // A proof's length varies by a few digits.
        let largest = writer.outputs.values().map(Vec::len).max().unwrap() * 9 / 10;
        for limit in [0, random.usize(..largest), largest] {
            let mut command = writer.over_old_files(&["prlimit", &format!("--fsize={limit}")]);
            let run = Run::of(&mut command).exits(1).says(&["error: ", "File too large"]);
            assert!(!writer.all_or_nothing(), "{run:#?}");
        }
    });
}

#[test]
fn a_full_disk_leaves_the_old_files() {
    let Some(shell) = with_own_mounts(ON_A_SMALL_DISK) else { return };
    let disk = Folder::new();
    let disk = disk.path("").into_os_string().into_string().unwrap();
    each_writer(|writer| {
        // One page takes a small file, the start of a larger one, or the first of two.
        for pages in ["0", "1"] {
            let run = Run::of(&mut writer.over_old_files(&[&shell[..], &[&disk, pages]].concat()));
            if !writer.all_or_nothing() {
                could_not_write(run, "No space left on device");
            } else {
                assert_eq!((pages, writer.outputs.len()), ("1", 1), "{run:#?}");
                run.succeeds();
            }
        }
    });
}

/// As a container has it. Such a file cannot be renamed over.
#[test]
fn a_file_that_is_mounted_by_itself_changes_only_if_there_is_room() {
    let script = r#"
        mkdir -p disk
        mount -t tmpfs -o size=128k none disk
        cp out disk/out
        mount --bind disk/out out
        "$@" || code=$?
        cp out seen
        exit "${code:-0}"
    "#;
    let Some(shell) = with_own_mounts(script) else { return };
    let folder = with_inputs();
    let start = |wrapper: &[&str], arguments: &str| {
        Run::of(&mut wrapped(&folder, wrapper, &format!("powersoftau new bn128 {arguments}")))
    };
    folder.write("out", OLD);
    could_not_write(start(&shell, "10 out"), "No space left on device");
    assert_eq!(folder.read("seen"), OLD);
    start(&[], "2 expected").succeeds();
    for old in [OLD.to_vec(), OLD.repeat(1000)] {
        folder.write("out", old);
        start(&shell, "2 out").succeeds();
        assert_eq!(folder.read("seen"), folder.read("expected"));
    }
}
