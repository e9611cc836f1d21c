//! The modules that work on one curve or group.

use snarkjet_algebra::CurveId;
use snarkjet_layout::emit::{Language, declarations, namespace};

use crate::modules::Source;

pub(crate) fn all() -> Vec<Source> {
    CurveId::ALL.into_iter().map(|curve| of_curve(curve, "scalars")).collect()
}

/// `kernels/<file>.cu`, with the curve's declarations in scope.
pub(super) fn of_curve(curve: CurveId, file: &str) -> Source {
    let name = namespace(curve);
    let prelude =
        format!("{}using namespace snarkjet::{name};", declarations(Language::Cuda, curve));
    Source::new(format!("{file}-{name}"), &prelude, &format!("{file}.cu"))
}
