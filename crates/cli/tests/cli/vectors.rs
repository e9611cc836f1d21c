//! Known answers for the witness and the unblinded proof of `vector.circom`.

use std::sync::{Arc, OnceLock};

use pollster::block_on;
use snarkjet_algebra::{Bn254, Curve, GroupId};
use snarkjet_cpu::Cpu;
use snarkjet_device::points::{Graph, LoadOptions, Points, Program};
use snarkjet_device::{Pending, Result};
use snarkjet_formats::wtns::Wtns;
use snarkjet_formats::zkey::Zkey;
use snarkjet_formats::{G1Affine, InputFile, unpack_point};
use snarkjet_groth16::{KeyData, Prover, Verifier};
use snarkjet_layout::PackedScalar;
use snarkjet_testkit::{Circom, Folder};

use crate::ceremony::{run_all, sha256};

fn with_witness(curve: &str) -> Folder {
    let folder = Folder::new();
    folder.add(Circom::case("vector", curve));
    folder.write("input.json", r#"{"a": "3", "b": "11", "c": ["5", "7"]}"#);
    run_all(&folder, &["wtns calculate vector.wasm"]);
    folder
}

#[test]
fn witnesses_have_their_known_hashes() {
    for (curve, digest) in [
        ("bn128", "a2ec20e796ea06243679e13259372b27163d50ddd21444e32ea7fd43aa6dcaaf"),
        ("bls12381", "055305d8c3ba5dfa4a158eca43989cf7e29057fd6ba3bbdd1a8ef30c1b865ab5"),
    ] {
        assert_eq!(sha256(&with_witness(curve), "witness.wtns"), digest);
    }
}

/// The CPU, which keeps the program that it loads. A prover itself shows only blinded points.
struct Keeper(Cpu, OnceLock<Arc<dyn Program>>);

impl Points for Keeper {
    fn needs_audit(&self) -> bool {
        false
    }

    fn load(&self, graph: Graph, options: &LoadOptions) -> Result<Arc<dyn Program>> {
        let program = self.0.load(graph, options)?;
        Ok(Arc::clone(self.1.get_or_init(|| program)))
    }

    fn generator_multiples<'a>(
        &'a self,
        group: GroupId,
        scalars: &'a [PackedScalar],
        products: &'a mut [u8],
    ) -> Pending<'a, ()> {
        self.0.generator_multiples(group, scalars, products)
    }
}

#[test]
fn the_unblinded_proof_has_its_known_points() {
    let folder = with_witness("bn128");
    run_all(&folder, &["ptn bn128 4 p0", "ptb p0 p1 BEACON", "pt2 p1 p2"]);
    run_all(&folder, &["g16s vector.r1cs p2 g0", "zkb g0 g1 BEACON"]);
    let open = |name| InputFile::open(&folder.path(name)).unwrap();
    let (zkey, witness) =
        (Zkey::parse(open("g1")).unwrap(), Wtns::parse(open("witness.wtns")).unwrap());
    let key = zkey.verification_key::<Bn254>().unwrap();
    let (alpha, verifier) = (key.alpha_g1, Arc::new(Verifier::new(key)));
    let device = Keeper(Cpu::new(None).unwrap(), OnceLock::new());
    Prover::load(KeyData::of(&zkey).unwrap(), verifier, &device, &LoadOptions::default()).unwrap();

    let mut session =
        block_on(device.1.get().unwrap().start(&[witness.scalars().unwrap()])).unwrap();
    let [a, _, c] = [0, 1, 2].map(|index| block_on(session.output(index)).unwrap());
    let [a, c] = [a, c].map(|sum| unpack_point::<<Bn254 as Curve>::G1>(&sum).unwrap());
    assert_eq!(
        [G1Affine::<Bn254>::from(a + alpha).x.to_string(), c.x.to_string()],
        [
            "2501038256621214322891279979920171549113461647875781719615305418580549740510",
            "14459853446390029772780596898603790566737352303892299327690716979834737386664",
        ]
    );
}
