//! A card that runs out of memory, is lost or flips a bit never causes a wrong file.

use snarkjet_testkit::{Folder, Run};

use crate::support::{Snarkjet, emulated, good_run};

const FAULTS: [&str; 3] = ["memory", "loss", "flip"];

/// Runs `command` on the emulator with `fault` at its first chance, at its second, and so on, ever
/// more thinly, until a run ends before it. Returns how many runs failed.
///
/// A run that succeeds must leave `out`, which `check` judges. Any other must change nothing.
fn sweep(folder: &Folder, fault: &str, command: &str, check: impl Fn()) -> usize {
    let mut failures = 0;
    for chance in std::iter::successors(Some(1), |chance| Some(chance + 1 + chance / 6)) {
        folder.write("out", "as it was");
        let before = folder.snapshot();
        let mut command = emulated(folder, &format!("{command} --backend cuda"));
        let run = Run::of(command.env("SNARKJET_EMULATOR_FAULT", format!("{fault} {chance}")));
        if !run.stderr.contains("emulator: injected") {
            run.succeeds();
            assert!(chance > 1, "{fault} had no chance");
            break;
        } else if run.code == Some(0) {
            check();
        } else {
            let run = run.exits(1).says(&["error: "]);
            assert!(["GPU", "device", "card"].iter().any(|w| run.stderr.contains(w)), "{run:#?}");
            assert_eq!(folder.snapshot(), before, "{run:#?}");
            failures += 1;
        }
    }
    failures
}

#[test]
fn a_proof_is_valid_or_withheld_and_the_cpu_takes_over() {
    let folder = good_run();
    let verify =
        || _ = folder.snarkjet("groth16 verify invoice.vk.json public.json out").succeeds();
    let prove = "groth16 prove invoice.zkey invoice.wtns out";
    for fault in FAULTS {
        assert_eq!(sweep(&folder, fault, prove, verify), 0, "{fault}");
        let alone = format!("{prove} --fallback=false --constant-work");
        assert!(sweep(&folder, fault, &alone, verify) > 0, "{fault}");
    }
}

#[test]
fn a_throwaway_key_works_or_is_withheld() {
    let folder = good_run();
    let prove = || _ = folder.snarkjet("groth16 prove out invoice.wtns --backend cpu").succeeds();
    for fault in FAULTS {
        let command = "groth16 dev-setup invoice.r1cs out --fallback=false";
        assert!(sweep(&folder, fault, command, prove) > 0, "{fault}");
    }
}

#[test]
fn a_transform_is_right_or_withheld() {
    let folder = Folder::new();
    folder.write("in.json", format!("{:?}", Vec::from_iter((0..64).map(|i| format!("{i}")))));
    folder.snarkjet("ntt forward in.json right.json --field babybear").succeeds();
    let same = || assert_eq!(folder.text("out"), folder.text("right.json"));
    for fault in FAULTS {
        assert!(sweep(&folder, fault, "ntt forward in.json out --field babybear", same) > 0);
    }
}

/// The ceremony's own tests put a fault in every call of every step.
#[test]
fn a_ceremony_goes_on_without_a_card_that_fails() {
    let folder = Folder::new();
    folder.snarkjet("powersoftau new bn128 10 new.ptau").succeeds();
    for fault in ["memory 1", "loss 3"] {
        let mut command =
            emulated(&folder, "powersoftau contribute new.ptau out -e=x --backend cuda");
        let run = Run::of(command.env("SNARKJET_EMULATOR_FAULT", fault));
        run.succeeds().says(&["emulator: injected", "trying again on the CPU"]);
        folder.snarkjet("powersoftau verify out --backend cpu").succeeds();
    }
}

#[test]
fn a_cards_verdict_that_a_file_is_invalid_is_confirmed_on_the_cpu() {
    let folder = Folder::new();
    folder.snarkjet("powersoftau new bn128 2 new.ptau").succeeds();
    folder.snarkjet("powersoftau contribute new.ptau good.ptau -e=x").succeeds();
    let mut ptau = folder.read("good.ptau");
    const TAU_G1: usize = 80;
    ptau[TAU_G1 + 4 * 64..][..2 * 64].rotate_left(64);
    folder.write("bad.ptau", ptau);
    for (option, retries) in [("", true), ("--fallback=false", false)] {
        let command = format!("powersoftau verify bad.ptau --backend cuda --json {option}");
        let run = Run::of(&mut emulated(&folder, &command)).exits(1);
        assert_eq!(run.stderr.contains("trying again on the CPU"), retries, "{run:#?}");
        let report: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
        assert_eq!(report["valid"], false);
    }
}
