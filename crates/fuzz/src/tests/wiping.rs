//! No freed memory holds a private value, as text or as a number.

use std::io::{Write, sink};
use std::os::fd::AsRawFd;
use std::sync::Arc;

use snarkjet_formats::InputFile;
use snarkjet_formats::json::export;
use snarkjet_formats::wtns::Wtns;
use snarkjet_storage::Bytes;
use snarkjet_witness::plain::Wasmtime;
use snarkjet_witness::{Calculator, Tier};

use super::Bench;
use crate::heap::residue::left_by;

/// A value that fits a word, and one that does not.
const SMALL: i64 = 0x1bad_c0de_5ec2_e751;
const WIDE: &str = "0x2468ace13579bdf02468ace13579bdf0fedc0ffee0ddba11";

/// The digits of each, its lowest word, and the small one as the interpreter keeps it.
const TRACES: &[&[u8]] = &[
    b"1994462271300101969",
    WIDE.as_bytes(),
    &SMALL.to_le_bytes(),
    &0xfedc_0ffe_e0dd_ba11_u64.to_le_bytes(),
    &(SMALL << 1).to_le_bytes(),
];

fn input(three_bits: &str) -> String {
    assert_eq!(SMALL.to_string().as_bytes(), TRACES[0]);
    let grid = format!(r#"[["{WIDE}", {three_bits}, "{SMALL}"], [{SMALL}, "{WIDE}", 6]]"#);
    format!(r#"{{"pair": {{"x": "{WIDE}", "y": {SMALL}}}, "grid": {grid}}}"#)
}

#[test]
fn a_value_that_is_not_wiped_is_found() {
    let _bench = Bench::patient();
    assert_eq!(left_by(TRACES, || drop(std::hint::black_box(vec![SMALL]))), 1);
}

#[test]
fn no_tier_leaves_a_value_behind_or_shows_one() {
    let bench = Bench::patient();
    let wasm = bench.companions.wasm.clone();
    let calculator = Calculator::new(wasm, Arc::new(Wasmtime::new(None))).unwrap();
    assert_eq!(calculator.prepare(), Tier::Traced);
    // One witness, then a failed assertion, a fraction, and too many values.
    for (three_bits, is_sound) in [("5", true), ("8", false), ("0.5", false), ("1, 2", false)] {
        let text = input(three_bits);
        let units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
        let inputs = [text.clone().into_bytes(), units.flat_map(u16::to_le_bytes).collect()];
        let inputs = inputs.map(|bytes| InputFile::new("input.json", bytes));
        for tier in [Tier::Plain, Tier::Interpreted, Tier::Traced] {
            // What is shown is freed too, so a value in it would be found.
            let run = |input| {
                let outcome = calculator.calculate_up_to(tier, input, &mut drop);
                assert_eq!(outcome.is_ok(), is_sound, "{outcome:?}");
                drop(format!("{input:?} {outcome:?}"));
                outcome.iter().for_each(|(witness, _)| witness.write(sink()).unwrap());
            };
            let left = left_by(TRACES, || inputs.iter().for_each(run));
            assert_eq!(left, 0, "{tier:?} with {three_bits}");
        }
    }
}

#[test]
fn a_witness_that_is_piped_realigned_and_exported_leaves_nothing() {
    let bench = Bench::patient();
    let input = InputFile::new("input.json", input("5").into_bytes());
    // One byte ahead of the file puts its values out of line, so that they are copied.
    let mut bytes = vec![0];
    bench.companions.traced.calculate(&input, &mut drop).unwrap().write(&mut bytes).unwrap();
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(&bytes).unwrap();
    drop(writer);
    let read = || {
        let piped = Bytes::open(format!("/dev/fd/{}", reader.as_raw_fd()).as_ref()).unwrap();
        assert_eq!(*piped, *bytes);
        let witness = Wtns::parse(InputFile::new("piped", piped.slice(1..piped.len()))).unwrap();
        export::wtns(&witness, &mut sink(), &()).unwrap();
    };
    assert_eq!(left_by(TRACES, read), 0);
}
