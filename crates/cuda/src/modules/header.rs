//! One file with a curve's types and arithmetic, for users' own kernels.

use snarkjet_algebra::CurveId;
use snarkjet_layout::emit::{Language, declarations, namespace};

use super::Source;

/// The curve's declarations, and its `Fr`, `Fq` and `Fq2`. Those of both curves may be included.
///
/// The file needs no other, but yields to the headers of `include/` where they are on the path.
pub fn header(curve: CurveId) -> String {
    let (name, declarations) = (namespace(curve), declarations(Language::Cuda, curve));
    let fields = Source::new("header", "", "snarkjet/quadratic.cuh");
    format!(
        "#pragma once\n{declarations}\n\
         #if __has_include(<snarkjet/quadratic.cuh>)\n#include <snarkjet/quadratic.cuh>\n\
         #elif !defined(SNARKJET_FIELDS)\n#define SNARKJET_FIELDS{}#endif\n\n\
         namespace snarkjet {{\nnamespace {name} {{\n\n\
         // These have the layouts of PackedFr, PackedFq and PackedFq2, aligned to 16 bytes.\n\
         using Fr = Montgomery<FrConstants>;\n\
         using Fq = Montgomery<FqConstants>;\n\
         using Fq2 = Quadratic<Fq>;\n\n}}\n}}\n",
        fields.text()
    )
}
