//! Indices that come from an input, which circom does not check: every tier agrees with the module.

use serde_json::{Value, json};
use snarkjet_formats::InputFile;
use snarkjet_witness::Tier;

use crate::support::{Subject, Values, input, small, text};

const FUNCTIONS: &str = "
    function at(c, i) { return c[i]; }
    function put(c, i) { c[i] = 9; return c[0]; }
    function deep(n) { var a[5000]; a[n] = n; if (n == 0) { return 1; } return deep(n - 1) + a[7]; }
    function long(c, i) { var r[900]; for (var k = 0; k < 900; k++) { r[k] = c[0]; } r[0] = c[i]; return r; }
    bus Pair() { signal a; signal b[2]; }
    template Multiples(n) {
        signal input in; signal output out[n];
        for (var i = 0; i < n; i++) { out[i] <== in * (i + 2); }
    }
    template Pairs(n) {
        signal input in; output Pair() p[n];
        for (var i = 0; i < n; i++) { p[i].a <== in + i; p[i].b <== [in * in, 7]; }
    }";

/// Compares the tiers with each of `indices` as `x[0]`, and gives how many the module trapped on.
fn traps(subject: &mut Subject, indices: impl IntoIterator<Item = Value>) -> usize {
    let large = format!("1{}", "0".repeat(70));
    let errors =
        indices.into_iter().filter_map(|i| subject.compare(&json!({"x": [i, large]})).err());
    errors.filter(|error| error.contains("out of bounds")).count()
}

/// Indices of elements: those down to address 0 and past it, far ones, and ones that wrap around.
fn element_indices() -> Vec<Value> {
    let values = Values::new("bn128", 0);
    // Times 40, this one is 8 modulo 2^32, so that its multiples reach between elements.
    let eighth = 0xcccc_cccd_i64;
    let near = (-300..40).chain([1000, 20_000, 1 << 20, 1 << 26, (1 << 29) + 1, (1 << 32) + 1]);
    let between = (-60..20).map(|eighths| eighths * eighth);
    near.chain(between).map(|i: i64| json!(i)).chain(values.edges.iter().map(text)).collect()
}

/// The last index with a witness, for a circuit that reads upwards from its array.
fn last_in_memory(subject: &Subject, y: u8) -> i64 {
    let indices = Vec::from_iter(0..1 << 18);
    let fits = |i: &i64| {
        let input = input(&json!({"x": [i, y]}));
        subject.calculator.calculate_up_to(Tier::Plain, &input, &mut drop).is_ok()
    };
    indices.partition_point(fits) as i64 - 1
}

fn circuit(body: &str) -> InputFile {
    small(FUNCTIONS, body)
}

#[test]
fn reads_and_writes_of_variables_signals_and_buses_agree_at_any_index() {
    for (body, fastest) in [
        ("var t[2] = [5, x[1]]; y <-- t[x[0]];", Tier::Interpreted),
        ("var t[2] = [5, x[1]]; t[x[0]] = x[1]; y <-- t[0] + t[1];", Tier::Interpreted),
        ("var t[2][2] = [[5, 6], [x[1], 8]]; var u[2] = t[x[0]]; y <-- u[1];", Tier::Interpreted),
        ("y <-- x[x[0]];", Tier::Interpreted),
        (
            "Pair() q[2]; for (var i = 0; i < 2; i++) { q[i].a <== 1; q[i].b <== x; } y <-- q[x[0]].b[1];",
            Tier::Interpreted,
        ),
        ("var t[2] = [5, x[1]]; y <-- at(t, x[0]) + t[1];", Tier::Traced),
        ("var t[2] = [5, x[1]]; y <-- put(t, x[0]) + t[1];", Tier::Traced),
    ] {
        let mut subject = Subject::new(circuit(body), fastest);
        assert!(traps(&mut subject, element_indices()) > 0, "{body}");
        assert!(subject.accepted > subject.fallbacks, "{body}");
    }
}

#[test]
fn a_component_at_any_index_is_the_modules() {
    for body in [
        "component c[3]; for (var i = 0; i < 3; i++) { c[i] = Multiples(2); c[i].in <== x[1] + i; }
        log(x[1]); y <-- c[x[0]].out[1];",
        "component c[3]; for (var i = 0; i < 3; i++) { c[i] = Pairs(2 + i); c[i].in <== x[1]; }
        log(\"a message\"); y <-- c[x[0]].p[1].b[0];",
    ] {
        let mut subject = Subject::new(circuit(body), Tier::Interpreted);
        // These count words, from the library's scratch space to past the messages.
        let indices = (-400..200).chain((-1900..-400).step_by(7)).chain([1 << 20, (1 << 30) + 1]);
        assert!(traps(&mut subject, indices.map(|i| json!(i))) > 0, "{body}");
        assert!(subject.accepted > subject.fallbacks, "{body}");
    }
}

#[test]
fn the_memory_ends_where_the_modules_does_even_after_it_has_grown() {
    for (body, fastest) in [
        ("var t[2] = [5, x[1]]; var d = deep(x[1]); y <-- t[x[0]] * 0 + d;", Tier::Interpreted),
        ("var t[2] = [5, x[1]]; var d = deep(x[1]); y <-- put(t, x[0]) + d;", Tier::Traced),
        (
            "var d = 0; if (x[1] == 9) { d = deep(x[1]); } y <-- put([5, 6], x[0] + 2000) + d;",
            Tier::Traced,
        ),
    ] {
        let mut subject = Subject::new(circuit(body), fastest);
        let ends = [0, 9].map(|depth| last_in_memory(&subject, depth));
        assert!(0 < ends[0] && ends[0] < ends[1], "{ends:?}");
        for depth in [0, 9] {
            subject.compare(&json!({"x": [1, depth]})).unwrap();
        }
        subject.was_fast(2);
        for (depth, end) in [0, 9].into_iter().zip(ends) {
            subject.compare(&json!({"x": [end, depth]})).unwrap();
            let error = subject.compare(&json!({"x": [end + 1, depth]})).unwrap_err();
            assert!(error.contains("out of bounds"), "{error}");
        }
    }
}

#[test]
fn a_call_cannot_read_the_result_of_an_earlier_one() {
    let body = "var a[900] = long([x[1], 2], x[0] & 1); y <-- at([a[5], 3], x[0]);";
    let mut subject = Subject::new(circuit(body), Tier::Traced);
    assert!(traps(&mut subject, (-4000..0).step_by(23).map(|i| json!(i))) > 0);
}
