//! The trusted setup and the inspections, in memory.

use std::error::Error as _;

use snarkjet::ceremony::{Beacon, Ceremony, Contributor};
use snarkjet::files::Source;
use snarkjet::inspect::{CircuitInfo, Inspector, Verdict};
use snarkjet::*;

fn example(name: &str) -> String {
    format!("{}/../../examples/invoice/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn made<T>(step: impl FnOnce(&mut Vec<u8>) -> Result<T>) -> Vec<u8> {
    let mut bytes = Vec::new();
    step(&mut bytes).unwrap();
    bytes
}

fn source(bytes: &[u8]) -> Source {
    Source::from_bytes("a file", bytes.to_vec())
}

fn powers(ceremony: &Ceremony<'_>) -> Source {
    let new = source(&made(|out| ceremony.new_powers(Curve::Bn254, 3, out)));
    source(&made(|out| ceremony.contribute_to_powers(&new, &Contributor::new("Alice"), out)))
}

#[test]
fn a_whole_ceremony_runs_in_memory_and_its_key_proves() {
    // With next to no memory, transforms go through scratch space.
    let (ceremony, r1cs) =
        (Ceremony::new().memory(1024), Source::open(example("circuit.r1cs")).unwrap());
    let ptau = source(&made(|out| ceremony.prepare_powers(&powers(&ceremony), out)));
    assert!(ceremony.verify_powers(&ptau).unwrap().is_prepared);
    let first = source(&made(|out| ceremony.setup(&r1cs, &ptau, out)));
    let beacon = Contributor::with_beacon("", &Beacon::new("0a", 10).unwrap());
    let public = source(&made(|out| ceremony.contribute_to_key(&first, &beacon, out)));
    let refusal = ceremony.verify_key(&r1cs, &ptau, &public).unwrap_err();
    assert_eq!(
        (refusal.kind(), refusal.weakness()),
        (ErrorKind::Forgeable, Some(Weakness::OnlyBeacons))
    );

    let zkey = made(|out| ceremony.contribute_to_key(&public, &Contributor::new("Bob"), out));
    let verified = ceremony.verify_key(&r1cs, &ptau, &source(&zkey)).unwrap();
    assert_eq!(Vec::from_iter(verified.contributions.iter().map(|it| &it.name)), ["", "Bob"]);
    let input = Input::open(example("input.json")).unwrap();
    let witness = Circuit::open(example("circuit.wasm")).unwrap().witness(&input).unwrap();
    assert_eq!(CircuitInfo::of(&r1cs).unwrap().wires, witness.wires() as u64);
    let verdict = Inspector::new().check_witness(&r1cs, &source(&witness.to_bytes()));
    assert_eq!(verdict.unwrap(), Verdict::Correct);
    Prover::new(&ProvingKey::from_bytes(zkey).unwrap(), &ProverOptions::new())
        .unwrap()
        .prove(&witness)
        .unwrap();
}

#[test]
fn work_that_is_cancelled_ends_early_and_leaves_its_output_alone() {
    struct Impatient(Cancellation);

    impl Progress for Impatient {
        fn begin(&self, _task: &'static str, _total: u64) {
            self.0.cancel();
        }
    }
    let (ptau, mut out) = (powers(&Ceremony::new()), b"as it was".to_vec());
    let [first, second] = [(); 2].map(|()| Impatient(Cancellation::new()));
    let endless = Contributor::with_beacon("", &Beacon::new("0a", 63).unwrap());
    let ceremony = Ceremony::new().progress(&first).cancellation(&first.0);
    let inspector = Inspector::new().progress(&second).cancellation(&second.0);
    for error in [
        ceremony.contribute_to_powers(&ptau, &endless, &mut out).unwrap_err(),
        inspector.export_powers(&ptau, &mut out).unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::Cancelled);
    }
    assert_eq!(out, b"as it was");
}

#[test]
fn the_systems_refusal_is_an_errors_source() {
    let error = Source::open("absent").unwrap_err();
    let cause = error.source().unwrap().downcast_ref::<std::io::Error>().unwrap();
    assert_eq!(cause.kind(), std::io::ErrorKind::NotFound);
}
