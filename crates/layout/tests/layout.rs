//! What the emitters write compiles, and means what the Rust types mean.
#![cfg(feature = "curves")]

use std::process::Command;

use ark_ec::short_weierstrass::Affine;
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{AdditiveGroup, Field, PrimeField};
use num_bigint::BigUint;
use snarkjet_algebra::{Curve, CurveId, Group, GroupId, MontgomeryLimbs, with_curve, with_group};
use snarkjet_layout::emit::{Language, declarations, header, namespace};
use snarkjet_layout::*;

/// Runs `main` after a curve's declarations as C++, and returns the words that it prints.
fn run_as_cpp(language: Language, curve: CurveId, main: &str) -> Vec<u32> {
    let emit = if language == Language::Msl { header } else { declarations };
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (folder.path().join("main.cpp"), folder.path().join("main"));
    let text = format!(
        "#include <stdio.h>\n#define __host__\n#define __device__\n{}\n\
         using namespace snarkjet::{};\n\
         void put(unsigned word) {{ printf(\"%u \", word); }}\nint main() {{ {main} }}",
        emit(language, curve),
        namespace(curve),
    );
    std::fs::write(&source, text).unwrap();
    let shim = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/shim");
    let flags = ["-std=c++14", "-Wall", "-Werror", "-I", shim, "-o"];
    let compiled = Command::new("g++").args(flags).args([&program, &source]).status();
    assert!(compiled.expect("this test needs g++").success());
    let printed = String::from_utf8(Command::new(program).output().unwrap().stdout).unwrap();
    printed.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

/// `words` holds -1/q, then q, R and R^2, then the generator of G2.
fn check_constants<C: Curve>(words: &[u32]) {
    let limbs = C::ID.base_bytes() / 4;
    let number = |index: usize| BigUint::from_slice(&words[1 + index * limbs..][..limbs]);
    let r = C::Fq::from(2).pow([32 * limbs as u64]);
    assert_eq!(words[0].wrapping_mul(words[1]), u32::MAX);
    assert_eq!(number(0), C::Fq::MODULUS.into());
    assert_eq!((number(1), number(2)), (r.into(), r.square().into()));
    let generator = PackedG2Affine::<C>::read(as_bytes(&words[1 + 3 * limbs..]));
    assert_eq!(generator.unpack(), Some(Affine::generator()));
    if C::ID == CurveId::Bn254 {
        assert_eq!(words[0], 3_834_012_553);
    }
}

#[test]
fn cuda_declarations_compile_and_hold_the_curves_constants() {
    let main = "using Q = FqConstants; put(Q::NEG_INVERSE);
        unsigned (*arrays[])(int) = {Q::modulus, Q::r, Q::r_squared};
        for (auto limb : arrays)
            for (unsigned i = 0; i < Q::LIMBS; i++) put(limb(i));
        for (unsigned i = 0; i < sizeof(PackedG2Affine) / 4; i++) put(G2Constants::generator(i));";
    for curve in CurveId::ALL {
        with_curve!(curve, C => check_constants::<C>(&run_as_cpp(Language::Cuda, curve, main)));
    }
}

#[test]
fn msl_declarations_compile_and_hold_the_curves_constants() {
    let main = "put(FQ_NEG_INVERSE);
        for (uint limb : FQ_MODULUS) put(limb);
        for (uint limb : FQ_R) put(limb);
        for (uint limb : FQ_R_SQUARED) put(limb);
        for (uint limb : G2_GENERATOR) put(limb);";
    for curve in CurveId::ALL {
        with_curve!(curve, C => check_constants::<C>(&run_as_cpp(Language::Msl, curve, main)));
    }
}

/// Elements whose packed limbs are at the extremes, and then scattered ones.
fn edge_values<F: MontgomeryLimbs>() -> Vec<F> {
    let (r, p) = (
        8 * size_of::<F::Limbs>() / F::extension_degree() as usize,
        F::BasePrimeField::MODULUS_BIT_SIZE,
    );
    let two = F::BasePrimeField::from(2u8);
    let (unit, ones) = (
        two.pow([r as u64]).inverse().unwrap(),
        two.pow([u64::from(p) - 1]) - F::BasePrimeField::ONE,
    );
    let mut base = vec![0u8.into(), unit, -unit, ones * unit, -unit / two, unit / two];
    base.extend(std::iter::successors(Some(unit), |x| Some(x.square() + two)).skip(1).take(6));
    let element = |[first, step]: [usize; 2]| {
        let components = base.iter().cycle().skip(first).step_by(step);
        F::from_base_prime_field_elems(components.take(F::extension_degree() as usize).copied())
    };
    (0..base.len()).flat_map(|first| [[first, 1], [first, base.len()]]).flat_map(element).collect()
}

/// Compares the MSL functions that start with `prefix` with arkworks, on every pair of edge values.
fn check_msl_arithmetic<F: MontgomeryLimbs>(curve: CurveId, packed: &str, prefix: &str) {
    let values = edge_values::<F>();
    let words = |values: &[F]| -> Vec<u32> {
        read_all(as_bytes(&values.iter().map(Montgomery::pack).collect::<Vec<_>>())).collect()
    };
    let listed: Vec<_> = words(&values).iter().map(|word| format!("{word}u")).collect();
    let main = format!(
        "uint words[] = {{{}}};
         {packed} values[{}];
         __builtin_memcpy(values, words, sizeof words);
         for (auto a : values)
             for (auto b : values) {{
                 {packed} results[] = {{{prefix}_add(a, b), {prefix}_sub(a, b), {prefix}_mul(a, b),
                                       {prefix}_is_zero(b) ? a : {prefix}_neg(a)}};
                 __builtin_memcpy(words, results, sizeof results);
                 for (uint i = 0; i < sizeof results / 4; i++) put(words[i]);
             }}",
        listed.join(", "),
        values.len(),
    );
    let pairs = values.iter().flat_map(|a| values.iter().map(move |b| (*a, *b)));
    let results = pairs.flat_map(|(a, b)| [a + b, a - b, a * b, if b.is_zero() { a } else { -a }]);
    let expected = words(&results.collect::<Vec<_>>());
    assert!(run_as_cpp(Language::Msl, curve, &main) == expected, "{packed} of {curve}");
}

#[test]
fn msl_arithmetic_agrees_with_arkworks() {
    for curve in CurveId::ALL {
        with_curve!(curve, C => {
            check_msl_arithmetic::<<C as Curve>::Fr>(curve, "PackedFr", "fr");
            check_msl_arithmetic::<<C as Curve>::Fq>(curve, "PackedFq", "fq");
            check_msl_arithmetic::<<C as Curve>::Fq2>(curve, "PackedFq2", "fq2");
        });
        let main = "PackedFr seven = fr_from_scalar(PackedScalar{{7}});
            PackedScalar square = fr_to_scalar(fr_mul(seven, seven));
            for (uint limb : square.limbs) put(limb);";
        assert_eq!(run_as_cpp(Language::Msl, curve, main), PackedScalar::from(49).limbs);
    }
}

#[test]
fn wgsl_declarations_validate_and_have_the_hosts_sizes() {
    for curve in CurveId::ALL {
        let module = naga::front::wgsl::parse_str(&header(Language::Wgsl, curve)).unwrap();
        let checks = naga::valid::ValidationFlags::all();
        naga::valid::Validator::new(checks, Default::default()).validate(&module).unwrap();
        let size = |name| {
            let found = module.types.iter().find(|(_, kind)| kind.name.as_deref() == Some(name));
            found.unwrap().1.inner.size(module.to_ctx()) as usize
        };
        let fq = curve.base_bytes();
        assert_eq!(["PackedScalar", "PackedGlv", "PackedFr"].map(size), [32, 36, 32]);
        assert_eq!(["PackedFq", "PackedFq2"].map(size), [fq, 2 * fq]);
        assert_eq!(["PackedG1Affine", "PackedG2Affine"].map(size), [2 * fq, 4 * fq]);

        let words = |name| {
            let found = module.constants.iter().find(|(_, c)| c.name.as_deref() == Some(name));
            let init = found.unwrap().1.init;
            let parts = match &module.global_expressions[init] {
                naga::Expression::Compose { components, .. } => components.clone(),
                _ => vec![init],
            };
            parts.into_iter().map(|part| match module.global_expressions[part] {
                naga::Expression::Literal(naga::Literal::U32(word)) => word,
                _ => panic!("a constant holds something other than words"),
            })
        };
        let names = ["FQ_NEG_INVERSE", "FQ_MODULUS", "FQ_R", "FQ_R_SQUARED", "G2_GENERATOR"];
        let words: Vec<_> = names.into_iter().flat_map(words).collect();
        with_curve!(curve, C => check_constants::<C>(&words));
    }
}

fn repack<G: Group>() {
    assert_eq!(
        as_bytes(&[PackedAffine::<G>::pack(&Affine::identity())]),
        vec![0; G::ID.point_bytes()]
    );
    let too_large = PackedAffine::<G>::read(&vec![0xff; G::ID.point_bytes()]);
    assert_eq!(too_large.unpack(), None);

    let one = G::ScalarField::ONE;
    let half = one.double().inverse().unwrap();
    let edges = [G::ScalarField::ZERO, one, -one, half, -half, G::LAMBDA, -G::LAMBDA];
    let scattered = std::iter::successors(Some(half), |k| Some(k.square() + one)).take(50);
    for scalar in edges.into_iter().chain(scattered) {
        assert_eq!(PackedScalar::pack(&scalar).unpack(), Some(scalar));
        let point = (G::GENERATOR * scalar).into_affine();
        let unaligned = [&[0], as_bytes(&[PackedAffine::pack(&point)])].concat();
        assert_eq!(PackedAffine::<G>::read(&unaligned[1..]).unpack(), Some(point));
    }
}

#[test]
fn repacking_loses_nothing() {
    for group in CurveId::ALL.into_iter().flat_map(|c| [GroupId::G1(c), GroupId::G2(c)]) {
        with_group!(group, G => repack::<G>());
    }
}
