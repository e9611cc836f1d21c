//! Everything that a kernel must know about a curve.

use snarkjet_algebra::{Curve, CurveId, Group, with_curve};

use super::syntax::Member::{Struct, Word, Words};
use super::{Arithmetic, Constants, Language, Multiplier};
use crate::{
    Montgomery, Packed, PackedAffine, PackedFq, PackedFq2, PackedFr, PackedG1Affine,
    PackedG2Affine, PackedGlv, PackedScalar, as_bytes, read_all,
};

/// The C++ namespace of a curve, within `snarkjet`.
pub fn namespace(curve: CurveId) -> &'static str {
    match curve {
        CurveId::Bn254 => "bn254",
        CurveId::Bls12_381 => "bls12_381",
    }
}

/// The packed types of `curve`, and the constants of `Fr`, `Fq`, `G1` and `G2`.
pub fn declarations(language: Language, curve: CurveId) -> String {
    file(language, curve, &[])
}

/// The [`declarations`], and the arithmetic of `Fr`, `Fq` and `Fq2`, for users' WGSL or MSL.
///
/// The WGSL is standard, and the MSL has 64-bit products.
pub fn header(language: Language, curve: CurveId) -> String {
    let multiplier =
        if language == Language::Msl { Multiplier::Wide } else { Multiplier::Portable };
    let fr = Arithmetic::new(language, multiplier, "Fr", curve.scalar_field().modulus().clone());
    let fq = Arithmetic::new(language, multiplier, "Fq", curve.base_modulus());
    let functions = [fr.functions(), fr.conversions(), fq.functions(), fq.quadratic_extension()];
    file(language, curve, &functions)
}

fn file(language: Language, curve: CurveId, functions: &[String]) -> String {
    let body = with_curve!(curve, C => [types::<C>(language), constants::<C>(language)].concat());
    let body = [&body, functions].concat().join("\n");
    let title = format!(
        "// {curve}, written by snarkjet. Limbs are little-endian. PackedScalar and PackedGlv are in\n\
         // standard form and the other types in Montgomery form. Infinity is all zeros.\n"
    );
    let name = namespace(curve);
    let in_namespace = format!("namespace snarkjet {{\nnamespace {name} {{\n\n{body}\n}}\n}}\n");
    match language {
        Language::Cuda => format!("{title}\n{in_namespace}"),
        Language::Wgsl => format!("{title}\n{body}"),
        Language::Msl => format!("{title}\n#include <metal_stdlib>\n\n{in_namespace}"),
    }
}

fn types<C: Curve>(language: Language) -> Vec<String> {
    let limbs = |name, size: usize| language.structure(name, size, &[("limbs", Words(size / 4))]);
    let pair = |name, size, [first, second]: [&str; 2], inner| {
        language.structure(name, size, &[(first, Struct(inner)), (second, Struct(inner))])
    };
    let glv = [("k1", Words(4)), ("k2", Words(4)), ("signs", Word)];
    vec![
        limbs("PackedScalar", size_of::<PackedScalar>()),
        language.structure("PackedGlv", size_of::<PackedGlv>(), &glv),
        limbs("PackedFr", size_of::<PackedFr<C>>()),
        limbs("PackedFq", size_of::<PackedFq<C>>()),
        pair("PackedFq2", size_of::<PackedFq2<C>>(), ["c0", "c1"], "PackedFq"),
        pair("PackedG1Affine", size_of::<PackedG1Affine<C>>(), ["x", "y"], "PackedFq"),
        pair("PackedG2Affine", size_of::<PackedG2Affine<C>>(), ["x", "y"], "PackedFq2"),
    ]
}

fn constants<C: Curve>(language: Language) -> Vec<String> {
    let all = [
        Constants::of_field("Fr", C::ID.scalar_field().modulus(), size_of::<PackedFr<C>>() / 4),
        Constants::of_field("Fq", &C::ID.base_modulus(), size_of::<PackedFq<C>>() / 4),
        of_group::<C::G1>("G1"),
        of_group::<C::G2>("G2"),
    ];
    all.iter().map(|constants| language.constants(constants)).collect()
}

/// `b` of `y^2 = x^3 + b`, the generator, and `beta` of the endomorphism `(beta * x, y)`.
fn of_group<G: Group>(name: &'static str) -> Constants {
    fn limbs(value: impl Packed) -> Vec<u32> {
        read_all(as_bytes(&[value])).collect()
    }
    Constants {
        name,
        words: vec![("degree", G::ID.degree() as u32)],
        arrays: vec![
            ("b", limbs(Montgomery::pack(&G::COEFF_B))),
            ("beta", limbs(Montgomery::pack(&G::ENDO_COEFFS[0]))),
            ("generator", limbs(PackedAffine::pack(&G::GENERATOR))),
        ],
    }
}
