//! Signals by name: `wtns show`, `wtns debug`, `wtns check`, and what a failure shows.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use snarkjet_testkit::{Circom, Folder};

use crate::support::{Snarkjet, with_circuits};

const SOURCE: &str = "pragma circom 2.1.0;
    template Square() { signal input x; signal output y; y <== x * x; }
    template T() {
        signal input x[2]; signal output grid[2][2]; signal output rest; component square[2];
        for (var i = 0; i < 2; i++) {
            square[i] = Square(); square[i].x <== x[i];
            for (var j = 0; j < 2; j++) grid[i][j] <== square[i].y * x[j];
        }
        rest <== x[0] - 3 * x[1] + 5;
        log(7);
    }
    component main = T();";

fn compiled(options: &str) -> Folder {
    let folder = Folder::new();
    folder.add(Circom::LATEST.compile("t", SOURCE, &format!("--r1cs --wasm --sym {options}")));
    folder.write("input.json", r#"{"x": [4, 2]}"#);
    folder
}

fn shown(folder: &Folder, names: &str) -> Value {
    let run = folder.snarkjet(format!("wtns show t.wasm input.json {names}").trim()).succeeds();
    serde_json::from_str(&run.stdout).unwrap()
}

#[test]
fn outputs_come_by_name_and_in_their_shapes_or_else_as_a_list() {
    let folder = compiled("");
    let (before, outputs) =
        (folder.snapshot(), json!({"grid": [["64", "32"], ["16", "8"]], "rest": "3"}));
    assert_eq!(shown(&folder, ""), outputs);
    assert_eq!(folder.snapshot(), before);

    std::fs::rename(folder.path("t.sym"), folder.path("names")).unwrap();
    assert_eq!(shown(&folder, "--sym names"), outputs);
    assert_eq!(shown(&folder, ""), json!(["64", "32", "16", "8", "3"]));
    folder.refuses("wtns show t.wasm input.json rest", &["t.wasm", "sym file"]);
}

#[test]
fn named_signals_are_shown_even_if_they_were_simplified_away() {
    let folder = compiled("");
    assert!(String::from_utf8(folder.read("t.sym")).unwrap().contains(",-1,0,main.square[1].x"));
    let square = json!([{"y": "16", "x": "4"}, {"y": "4", "x": "2"}]);
    assert_eq!(
        shown(&folder, "square main.grid[1] square[1].x"),
        json!({"square": square, "main.grid[1]": ["16", "8"], "square[1].x": "2"})
    );
    for absent in ["squ", "grid[2]"] {
        folder.refuses(&format!("wtns show t.wasm input.json rest {absent}"), &["t.sym", absent]);
    }
}

#[test]
fn another_prime_shows_its_wires() {
    let folder = compiled("-p goldilocks");
    assert_eq!(shown(&folder, "square[0]"), json!({"square[0]": {"y": "16", "x": null}}));
    folder.refuses("wtns show t.wasm input.json", &["t.wasm", "name those to show"]);
}

#[test]
fn another_circuits_names_are_refused() {
    let folder = compiled("");
    folder.add(Circom::case("invoice", "bn128"));
    for names in ["", " total"] {
        let line = format!("wtns show t.wasm input.json{names} --sym invoice.sym");
        folder.refuses(&line, &["invoice.sym", "not the sym file of t.wasm"]);
    }
}

#[test]
fn another_primes_module_refuses_them_too() {
    let folder = compiled("-p goldilocks");
    folder.add(Circom::case("invoice", "bn128"));
    let line = "wtns show t.wasm input.json total --sym invoice.sym";
    folder.refuses(line, &["invoice.sym", "not the sym file of t.wasm"]);
}

#[test]
fn a_sym_file_that_an_earlier_compilation_left_names_nothing_unless_it_is_given() {
    let folder = with_circuits(&["ballots"]);
    let sym = std::fs::File::options().write(true).open(folder.path("ballots.sym")).unwrap();
    sym.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    let show = "wtns show ballots.wasm ballots.json";
    folder.refuses(show, &["ballots.sym", "older than ballots.wasm"]);
    folder.snarkjet(&format!("{show} --sym ballots.sym")).succeeds();
    let line = "wtns calculate ballots.wasm ballots_third_wrong.json --values";
    assert!(!folder.refuses(line, &["9 == 10", "compile both again"]).stderr.contains("main."));
}

#[test]
fn the_sym_file_beside_circoms_folder_serves_debugging_and_is_no_output() {
    let folder = compiled("");
    std::fs::create_dir(folder.path("t_js")).unwrap();
    std::fs::rename(folder.path("t.wasm"), folder.path("t_js/t.wasm")).unwrap();
    let run = folder.snarkjet("wtns debug t_js/t.wasm input.json w -t").succeeds();
    assert!(run.stdout.contains("START: main.square[1]"));
    folder.refuses("wtns calculate t_js/t.wasm input.json t.sym", &["t.sym", "input"]);
}

#[test]
fn each_broken_constraint_is_named_and_its_values_stay_private_unless_asked_for() {
    let folder = compiled("");
    folder.snarkjet("wtns calculate t.wasm input.json w").succeeds();
    // Wires 1 and 5, which are `grid[0][0]` and `rest`, become 77 and 99.
    let mut wrong = folder.read("w");
    (wrong[76 + 32], wrong[76 + 5 * 32]) = (77, 99);
    folder.write("w", wrong);

    let stdout = |line| folder.snarkjet(line).exits(1).stdout;
    let named = stdout("wtns check t.r1cs w");
    assert!(named.contains(": (-main.square[0].y) * (main.x[0]) = -main.grid[0][0]\n"), "{named}");
    assert!(named.contains(": -main.rest + main.x[0] - 3*main.x[1] + 5 = 0\n"), "{named}");
    assert!(named.matches("main.grid").count() == 1 && !named.contains("77"), "{named}");
    let valued = stdout("wtns check t.r1cs w --values");
    assert!(valued.contains("main.grid[0][0] = 77\n") && valued.contains("main.rest = 99\n"));

    folder.write("other.sym", compiled("--O0").read("t.sym"));
    let other = folder.snarkjet("wtns check t.r1cs w other.sym").exits(1);
    assert!(!other.says(&["other.sym does not fit", "`-O`"]).stdout.contains("main."));
    folder.refuses("wtns check t.r1cs w absent.sym", &["absent.sym"]);

    folder.add(Circom::case("invoice", "bn128"));
    let stale = folder.snarkjet("wtns check t.r1cs w invoice.sym").exits(1);
    assert!(
        !stale.says(&["invoice.sym does not fit", "breaks constraint"]).stdout.contains("main.")
    );

    folder.snarkjet("r1cs print t.r1cs").succeeds().prints("main.grid[0][0]");
    for sym in ["other.sym", "invoice.sym"] {
        let run =
            folder.refuses(&format!("r1cs print t.r1cs {sym}"), &[sym, "does not fit t.r1cs"]);
        assert!(!run.stdout.contains("main."));
    }
}

#[test]
fn the_ballots_outputs_are_shown_and_the_wrong_one_is_found() {
    let folder = with_circuits(&["ballots"]);
    let shown = folder.snarkjet("wtns show ballots.wasm ballots.json").succeeds().stdout;
    assert_eq!(shown, "{\"cost\": [\"1\", \"4\", \"9\", \"16\"], \"spent\": \"30\"}\n");

    let found =
        "Ballot_0 line: 9\nError in template Ballots_1 line: 23\nIn component main.ballot[2]\n";
    let values = "This is false: 9 == 10\nIts inputs:\n  main.ballot[2].weight = 3\n  \
                  main.ballot[2].credits = 10\n";
    for command in ["calculate", "show", "debug"] {
        let line = format!("wtns {command} ballots.wasm ballots_third_wrong.json");
        assert!(folder.refuses(&line, &[]).stderr.ends_with(found), "{line}");
        let frank = folder.refuses(&format!("{line} --values"), &[]).stderr;
        assert!(frank.ends_with(&format!("{found}{values}")), "{frank}");
    }
}

#[test]
fn only_the_comparison_that_failed_and_the_components_own_inputs_are_shown() {
    let source = "pragma circom 2.1.0;
        function half(a) { assert(a >= 0); return a \\ 2; }
        template Alone() { signal output y; y <== 1; }
        template Inner() {
            signal input x[2]; signal output y; component alone = Alone();
            y <-- half(x[0]); assert(x[0] != 5 && x[0] != 6); var q = 100 \\ x[1];
        }
        template T() {
            signal input x[2]; signal input z[2]; component inner[2];
            for (var i = 0; i < 2; i++) inner[i] = Inner();
            inner[1].x[0] <== 8; inner[0].x <== x; inner[1].x[1] <== 9;
            x === z;
        }
        component main = T();";
    let folder = Folder::new();
    folder.add(Circom::LATEST.compile("t", source, "--wasm --sym"));
    let inner =
        |a, b| format!("Its inputs:\n  main.inner[0].x[0] = {a}\n  main.inner[0].x[1] = {b}\n");
    let main = "Its inputs:\n  main.x[0] = 1\n  main.x[1] = 2\n  main.z[0] = 1\n  main.z[1] = 7\n";
    for (x, ending) in [
        ([-3, 2], format!("main.inner[0]\nThis is false: -3 >= 0\n{}", inner(-3, 2))),
        ([6, 2], format!("main.inner[0]\n{}", inner(6, 2))),
        ([1, 0], format!("main.inner[0]\n{}", inner(1, 0))),
        ([1, 2], format!("main\nThis is false: 2 == 7\n{main}")),
    ] {
        folder.write("input.json", json!({"x": x, "z": [1, 7]}).to_string());
        let said = folder.refuses("wtns calculate t.wasm --values", &[]).stderr;
        assert!(said.ends_with(&format!("In component {ending}")), "{said}");
    }
}

#[test]
fn debugging_prints_the_events_that_are_asked_for_among_the_log() {
    let folder = compiled("");
    let printed = |flags: &str| {
        let run = folder.snarkjet(&format!("wtns debug t.wasm input.json w {flags}")).succeeds();
        run.is_quiet().stdout.replace("[INFO]  snarkJS: ", "")
    };
    assert_eq!(printed(""), "7\n");
    let (witness, square) =
        (folder.read("w"), |i| format!("START: main.square[{i}]\nFINISH: main.square[{i}]\n"));
    assert_eq!(
        printed("--trigger"),
        format!("START: main\n{}{}7\nFINISH: main\n", square(0), square(1))
    );

    let (sets, all) = (printed("--set"), printed("-g -s -t"));
    assert_eq!(sets.matches("SET ").count(), folder.text("t.sym").lines().count(), "{sets}");
    assert!(
        sets.starts_with("SET main.x[0] <-- 4\n") && sets.ends_with("SET main.rest <-- 3\n7\n")
    );
    let first = "GET main.x[0] --> 4\nSET main.square[0].x <-- 4\nSTART: main.square[0]\n\
                 GET main.square[0].x --> 4\nSET main.square[0].y <-- 16\nFINISH: main.square[0]\n";
    assert!(all.contains(first), "{all}");
    assert_eq!(folder.read("w"), witness);

    folder.add(Circom::case("invoice", "bn128"));
    folder.refuses("wtns debug t.wasm input.json w invoice.sym -s", &["t.wasm", "sym file"]);
    let other_prime = compiled("-p goldilocks").snarkjet("wtns debug t.wasm -s");
    other_prime.succeeds().says(&["reports no events"]);
}
