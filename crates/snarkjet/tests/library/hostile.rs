//! Keys that were made to read the witness out of a proof.

use ark_ec::short_weierstrass::Affine;
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::PrimeField;
use snarkjet::{ErrorKind, Prover, ProvingKey, Result, Witness};
use snarkjet_algebra::{Bls12_381, Bn254, Curve, CurveId, Group};
use snarkjet_formats::InputFile;
use snarkjet_formats::r1cs::R1cs;
use snarkjet_formats::zkey::{HEADER, Query};
use snarkjet_groth16::dev_setup;
use snarkjet_layout::{Packed, PackedAffine, as_bytes};
use snarkjet_synthetic::{Synthetic, SyntheticShape};

use crate::proving::{files, on_cpu, section};

/// An honest key and its witness.
struct Honest {
    zkey: Vec<u8>,
    witness: Witness,
}

impl Honest {
    fn new(curve: CurveId) -> Self {
        let (zkey, wtns) = files(curve, SyntheticShape::Dense, 4);
        Self { zkey, witness: Witness::from_bytes(wtns).unwrap() }
    }

    /// Proves with a key whose section has had an `edit`. A proof must be one of the honest key.
    fn prove(&self, id: u32, constant_work: bool, edit: impl Fn(&mut [u8])) -> Result<()> {
        let mut zkey = self.zkey.clone();
        edit(&mut zkey[section(&self.zkey, id)]);
        let options = on_cpu().constant_work(constant_work);
        let (proof, signals) =
            Prover::new(&ProvingKey::from_bytes(zkey)?, &options)?.prove(&self.witness)?;
        let honest = ProvingKey::from_bytes(self.zkey.clone()).unwrap();
        assert_eq!(honest.verifying_key().verify(&signals, &proof), Ok(()));
        Ok(())
    }

    #[track_caller]
    fn refuses(&self, id: u32, phrase: &str, edit: impl Fn(&mut [u8])) {
        for constant_work in [false, true] {
            let error = self.prove(id, constant_work, &edit).unwrap_err().to_string();
            assert!(error.contains(phrase), "section {id}: {error}");
        }
    }

    /// Adds `offset` to one base of a private wire, or of the quotient, in each of `queries`.
    fn refuses_shifts<G: Group>(&self, queries: &[Query], offset: Affine<G>, phrase: &str) {
        for &query in queries {
            self.refuses(query as u32, phrase, |points| shift(points, 5, offset));
        }
    }
}

fn shift<G: Group>(points: &mut [u8], index: usize, offset: Affine<G>) {
    let point = points.chunks_mut(G::ID.point_bytes()).nth(index).unwrap();
    let moved = PackedAffine::<G>::read(point).unpack().unwrap() + offset;
    point.copy_from_slice(as_bytes(&[PackedAffine::pack(&moved.into_affine())]));
}

/// A point of the curve whose order divides the cofactor. A pairing may not even notice it.
fn outside_subgroup<G: Group>() -> Affine<G> {
    let point = (1u64..).find_map(|x| Affine::<G>::get_point_from_x_unchecked(x.into(), true));
    let point = point.unwrap().mul_bigint(G::ScalarField::MODULUS).into_affine();
    assert!(!point.is_zero());
    point
}

fn header_points<C: Curve>() {
    let honest = Honest::new(C::ID);
    let g1 = <C::G1 as Group>::ID.point_bytes();
    let points = [("alpha", 1), ("beta", 1), ("beta", 2), ("gamma", 2), ("delta", 1), ("delta", 2)];
    let mut start = section(&honest.zkey, HEADER).len() - 9 * g1;
    for (name, degree) in points {
        let range = start..start + degree * g1;
        for phrase in [name, "is the point at infinity"] {
            honest.refuses(HEADER, phrase, |header| header[range.clone()].fill(0));
        }
        if degree == 2 || C::ID == CurveId::Bls12_381 {
            honest.refuses(HEADER, "subgroup", |header| match degree {
                1 => shift(&mut header[range.clone()], 0, outside_subgroup::<C::G1>()),
                _ => shift(&mut header[range.clone()], 0, outside_subgroup::<C::G2>()),
            });
        }
        start = range.end;
    }
}

#[test]
fn header_points_at_infinity_or_outside_their_subgroup_are_refused() {
    header_points::<Bn254>();
    header_points::<Bls12_381>();
}

#[test]
fn zeroed_sections_give_no_proof() {
    for honest in CurveId::ALL.map(Honest::new) {
        for query in [Query::Ic, Query::A, Query::B2, Query::L, Query::H] {
            honest.refuses(query as u32, "self-check", |points| points.fill(0));
        }
        // This one is never read.
        honest.prove(Query::B1 as u32, false, |points| points.fill(0)).unwrap();
    }
}

fn shifted_bases<C: Curve>() {
    let honest = Honest::new(C::ID);
    let in_g1 = [Query::A, Query::L, Query::H];
    honest.refuses_shifts(&in_g1, Affine::<C::G1>::generator(), "self-check");
    honest.refuses_shifts(&[Query::B2], Affine::<C::G2>::generator(), "self-check");
    honest.refuses_shifts(&[Query::B2], outside_subgroup::<C::G2>(), "not a point of its group");
    if C::ID == CurveId::Bls12_381 {
        honest.refuses_shifts(&in_g1, outside_subgroup::<C::G1>(), "not a point of its group");
    }
}

#[test]
fn a_base_that_is_shifted_or_outside_its_subgroup_gives_no_proof() {
    shifted_bases::<Bn254>();
    shifted_bases::<Bls12_381>();
}

/// Where a wire is a multiple of 3 the mark vanishes, and only success or failure can tell.
#[test]
fn a_mark_of_order_three_never_reaches_a_proof() {
    let honest = Honest::new(CurveId::Bls12_381);
    let mark = Affine::<<Bls12_381 as Curve>::G1>::new_unchecked(0.into(), 2.into());
    assert!(mark.is_on_curve() && mark.mul_bigint([3]).into_affine().is_zero());
    for query in [Query::A, Query::L] {
        let prove = |index| honest.prove(query as u32, false, |points| shift(points, index, mark));
        let refusals: Vec<_> = (2..12).filter_map(|index| prove(index).err()).collect();
        assert!(!refusals.is_empty());
        assert!(
            refusals.iter().all(|error| error.to_string().contains("not a point of its group"))
        );
    }
}

#[test]
fn a_key_that_declares_more_public_signals_is_caught_by_its_sizes_or_the_verifiers_key() {
    let honest = Honest::new(CurveId::Bn254);
    const PUBLIC_COUNT: usize = 2 * 36 + 4;
    let error = honest.prove(HEADER, false, |header| header[PUBLIC_COUNT] = 3).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Format);

    // A whole new key, for the same constraints with two more of their wires public.
    let circuit = Synthetic::new(CurveId::Bn254, SyntheticShape::Dense, 4).circuit;
    let (mut r1cs, mut zkey) = (circuit.file().bytes().to_vec(), Vec::new());
    // The header comes last, and ends with this count and 16 more bytes.
    *r1cs.iter_mut().nth_back(19).unwrap() = 3;
    let greedy = R1cs::parse(InputFile::new("greedy", r1cs)).unwrap();
    pollster::block_on(dev_setup(&greedy, &snarkjet_device::points::Reference, &mut zkey)).unwrap();
    let key = ProvingKey::from_bytes(zkey).unwrap();
    let verifiers = ProvingKey::from_bytes(honest.zkey).unwrap().verifying_key().clone();
    let error = Prover::new(&key, &on_cpu().verifying_key(verifiers)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
    // Nothing else can tell, as docs/reference/security.md warns.
    assert_eq!(key.verifying_key().public_signals(), 3);
}
