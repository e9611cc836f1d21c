//! Checking a device on a sum whose value the host knows.

use ark_ec::short_weierstrass::Projective;
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::Field;
use snarkjet_algebra::Group;
use snarkjet_layout::{PackedAffine, PackedScalar, as_bytes};

use super::{Graph, LoadOptions, Points};
use crate::{DeviceError, Result};

/// Enough terms for buckets that hold several points.
const TERMS: u64 = 1 << 10;

/// Whether `device`, loaded with `options`, finds the sum of `ratio^k` times `k G`, for `k` from 1.
pub async fn sums_correctly<G: Group>(device: &dyn Points, options: &LoadOptions) -> Result<bool> {
    let ratio = G::ScalarField::from(7u8).pow([100]);
    let scalars = std::iter::successors(Some(ratio), |power| Some(*power * ratio));
    let scalars = Vec::from_iter(scalars.take(TERMS as usize));
    let log: G::ScalarField =
        (1..=TERMS).zip(&scalars).map(|(k, s)| G::ScalarField::from(k) * s).sum();
    let multiples =
        std::iter::successors(Some(G::GENERATOR.into_group()), |it| Some(*it + G::GENERATOR));
    let bases = Projective::normalize_batch(&Vec::from_iter(multiples.take(scalars.len())));
    let bases = as_bytes(&Vec::from_iter(bases.iter().map(PackedAffine::pack))).to_vec();

    let (graph, msm) = Graph::of_msm::<G>(bases.into());
    let program = device.load(graph, options)?;
    let input = Vec::from_iter(scalars.iter().map(PackedScalar::pack));
    let mut session = program.start(&[&input]).await?;
    match session.msm(msm).await {
        Err(DeviceError::OffCurve) => Ok(false),
        found => Ok(found? == (G::GENERATOR * log).into_affine()),
    }
}
