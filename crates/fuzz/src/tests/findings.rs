//! Inputs that once panicked, hung or asked for undue memory.

use super::Bench;

#[test]
fn a_count_of_constraints_cannot_size_a_key() {
    let bench = Bench::patient();
    let circuit = crate::companions::file(bench.seeds_of("r1cs")[0]);
    let mut header = snarkjet_formats::r1cs::R1cs::parse(circuit).unwrap().header().clone();
    header.constraints = 1 << 27;
    let mut bytes = Vec::new();
    header.write_file(&[0; 120], &mut bytes).unwrap();
    assert!(bench.run("r1cs", &bytes).unwrap_err().contains("cannot hold 134217728 constraints"));
}

#[test]
fn an_index_in_a_sym_file_takes_no_longer_for_those_after_it() {
    let line = format!("1,1,0,main.a{}", "[0]".repeat(340_000));
    assert_eq!(Bench::patient().run("sym", line.as_bytes()), Ok(()));
}

#[test]
fn a_deep_stack_of_operands_is_not_searched_without_end() {
    const DEPTH: usize = 200_000;
    // One local; `i32.const 0` again and again; as many `local.set 0`; `end`.
    let body = [&b"\x01\x01\x7f"[..], &b"\x41\0".repeat(DEPTH), &b"\x21\0".repeat(DEPTH), b"\x0b"];
    let main = [&[0][..], &body.concat()].concat();
    assert!(Bench::patient().run("function", &main).unwrap_err().contains("WebAssembly engine"));
}

#[test]
fn a_number_that_is_read_in_hex_can_be_written_and_read_again() {
    let bench = Bench::patient();
    let run = |digits| bench.run("public", format!(r#"["0x{}"]"#, "f".repeat(digits)).as_bytes());
    assert_eq!(run(800), Ok(()));
    assert!(run(900).unwrap_err().contains("out of range"));
}
