//! `groth16 setup`.

use std::fs;

use snarkjet_algebra::CurveId;
use snarkjet_formats::container::ContainerWriter;
use snarkjet_formats::r1cs::Header;
use snarkjet_formats::{Kind, Prime};
use snarkjet_testkit::{Circom, Folder, fixture};

use super::{run_all, sections};
use crate::support::{Snarkjet, with_keys};

/// From 2^15 rows on, the circuit hash depends on whether the ptau fits exactly.
#[test]
fn setup_at_domain_2_15_matches_snarkjs_with_either_ptau() {
    let folder = Folder::new();
    // Setup does not verify Lagrange blocks, so real powers repeated can stand in for them.
    run_all(&folder, &["ptn bn128 7 p0", "ptb p0 p1 BEACON"]);
    let small = folder.read("p1");
    let section = |id: u32| {
        sections(&small)
            .iter()
            .find(|e| e.id == id)
            .map(|e| small[e.start..][..e.len].to_vec())
            .unwrap()
    };
    let mut file = ContainerWriter::new(Vec::new(), Kind::Ptau, 11).unwrap();
    file.section(1, &[&section(1)[..36], &[16, 0, 0, 0, 16, 0, 0, 0]].concat()).unwrap();
    for id in (2..=7).chain(12..=15) {
        let source = section(id % 10);
        let len = match id {
            6 | 7 => source.len(),
            _ => {
                (if id % 10 == 3 { 128 } else { 64 })
                    * ([(1 << 16), (2 << 16) - 1, (4 << 16) - 1]
                        [usize::from(id % 10 == 2) + usize::from(id > 10)])
            }
        };
        file.section(id, &source.into_iter().cycle().take(len).collect::<Vec<_>>()).unwrap();
    }
    folder.write("large.ptau", file.finish().unwrap());
    run_all(&folder, &["ptt large.ptau"]);

    let constraints = 1 << 14;
    let prime = Prime::scalars_of(CurveId::Bn254);
    let header = Header {
        prime,
        wires: 3,
        outputs: 1,
        public_inputs: 0,
        private_inputs: 1,
        labels: 3,
        constraints,
    };
    let side = [&[1, 0, 0, 0, 2, 0, 0, 0, 1][..], &[0; 31]].concat();
    let mut r1cs = Vec::new();
    header
        .write_file(
            &[side.repeat(3 * 40), vec![0; 12 * (constraints as usize - 40)]].concat(),
            &mut r1cs,
        )
        .unwrap();
    folder.write("c.r1cs", &r1cs);

    let keys = ["large.ptau", "large_15.ptau"].map(|ptau| {
        let theirs = fixture("setup-15", &[&r1cs, &folder.read(ptau)], |scratch| {
            let [r1cs, ptau] = ["c.r1cs", ptau].map(|name| folder.path(name).display().to_string());
            scratch.snarkjs(&format!("groth16 setup {r1cs} {ptau} k.zkey")).succeeds();
        });
        let run = folder.snarkjet(&format!("groth16 setup c.r1cs {ptau} k.zkey")).succeeds();
        assert!(folder.read("k.zkey") == fs::read(theirs.join("k.zkey")).unwrap(), "{ptau}");
        run.stdout
    });
    assert_ne!(keys[0], keys[1]);
}

#[test]
fn a_circuit_may_fill_the_ptau_but_not_exceed_it() {
    let folder = with_keys("invoice", "bn128");
    folder.add(Circom::case("chain254", "bn128")).add(Circom::case("chain255", "bn128"));
    run_all(
        &folder,
        &[
            "g16s chain254.r1cs pot.ptau k0",
            "zkc k0 k.zkey -e=a",
            "zkey verify chain254.r1cs pot.ptau k.zkey",
        ],
    );
    run_all(
        &folder,
        &["g16f chain.json chain254.wasm k.zkey", "zkev k.zkey verification_key.json"],
    );
    folder.snarkjs("groth16 verify").succeeds();
    folder.refuses("groth16 setup chain255.r1cs pot.ptau k.zkey", &["power 9 needed, 8 given"]);
}

#[test]
fn setup_matches_snarkjs_without_private_wires_public_signals_or_constraints() {
    for name in ["all_public", "no_public", "linear"] {
        let folder = with_keys(name, "bn128");
        run_all(
            &folder,
            &[&format!("g16s {name}.r1cs pot.ptau k0"), "zkc k0 k1 -e=a", "zkvi k0 pot.ptau k1"],
        );
        assert!(folder.read("k0") == folder.read(&format!("{name}_0.zkey")), "{name}");
    }
}

#[test]
fn a_ptau_that_is_unprepared_or_cut_is_refused() {
    let folder = with_keys("invoice", "bn128");
    folder.refuses(
        "groth16 setup invoice.r1cs p1.ptau k.zkey",
        &["p1.ptau", "powersoftau prepare phase2"],
    );
    let whole = folder.read("pot.ptau");
    for len in [whole.len() / 2, whole.len() - 1000] {
        folder.write("cut.ptau", &whole[..len]);
        folder.refuses("groth16 setup invoice.r1cs cut.ptau k.zkey", &["cut.ptau", "truncated"]);
    }
    folder.refuses("groth16 setup invoice.r1cs pot.ptau pot.ptau", &["input and as an output"]);
}

#[test]
fn a_ptau_whose_preparation_was_stopped_says_so() {
    let folder = with_keys("invoice", "bn128");
    let mut ptau = folder.read("pot.ptau");
    let start = sections(&ptau).iter().find(|section| section.id == 12).unwrap().start;
    ptau[start - 8..start].fill(0);
    for written in [0, 64, 1000] {
        folder.write("stopped.ptau", &ptau[..start + written]);
        let phrases = ["stopped.ptau", "`powersoftau prepare phase2` did not finish"];
        folder.refuses("groth16 setup invoice.r1cs stopped.ptau k.zkey", &phrases);
    }
}
