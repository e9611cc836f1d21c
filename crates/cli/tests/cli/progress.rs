//! The progress of commands that only read and write files.

use std::fs::File;
use std::io::sink;
use std::sync::Mutex;

use snarkjet_algebra::CurveId;
use snarkjet_formats::json::export;
use snarkjet_formats::ptau::Ptau;
use snarkjet_formats::zkey::Zkey;
use snarkjet_formats::{InputFile, Progress};
use snarkjet_synthetic::{Synthetic, SyntheticShape};
use snarkjet_testkit::Run;

use crate::support::{Snarkjet, good_run, with_keys};

#[test]
fn each_long_command_announces_its_task() {
    let folder = good_run();
    for (arguments, task) in [
        ("powersoftau truncate pot.ptau", "Writing the smaller files"),
        ("powersoftau export json pot.ptau out.json", "Writing the points"),
        ("zkey export json invoice.zkey out.json", "Writing the coefficients"),
        ("r1cs export json invoice.r1cs out.json", "Writing the constraints"),
        ("wtns export json invoice.wtns out.json", "Writing the values"),
        ("wtns check invoice.r1cs invoice.wtns", "Checking the constraints"),
        ("r1cs print invoice.r1cs", "Printing the constraints"),
    ] {
        let saved = File::create(folder.path("stdout")).unwrap();
        Run::of(folder.snarkjet_command(arguments).arg("-v").stdout(saved))
            .succeeds()
            .says(&[task]);
    }
}

/// What is left of each task.
#[derive(Default)]
struct Left(Mutex<Vec<u64>>);

impl Progress for Left {
    fn begin(&self, _: &'static str, total: u64) {
        assert_ne!(total, 0);
        self.0.lock().unwrap().push(total);
    }

    fn advance(&self, units: u64) {
        *self.0.lock().unwrap().last_mut().unwrap() -= units;
    }
}

#[test]
fn each_task_advances_by_the_total_that_it_announced() {
    let (folder, left) = (with_keys("invoice", "bn128"), Left::default());
    let open = |name| InputFile::open(&folder.path(name)).unwrap();
    let Synthetic { circuit, witness } = Synthetic::new(CurveId::Bn254, SyntheticShape::Dense, 11);
    export::ptau(&Ptau::parse(open("pot.ptau")).unwrap(), &[], &mut sink(), &left).unwrap();
    export::zkey(&Zkey::parse(open("invoice.zkey")).unwrap(), &mut sink(), &left).unwrap();
    export::wtns(&witness, &mut sink(), &left).unwrap();
    assert_eq!(
        circuit.constraints().unwrap().first_broken(&witness, (&left, &Default::default())),
        None
    );
    assert_eq!(*left.0.lock().unwrap(), [0; 5]);
}
