//! Checks a GPU's fixed-base multiplications by a random linear combination.
//!
//! Unlike a proof, these results have no pairing equation that would expose a faulty device.

use ark_ff::{AdditiveGroup, Field};
use rayon::prelude::*;
use snarkjet_algebra::{Group, GroupId, with_group};
use snarkjet_device::points::Points;
use snarkjet_device::{DeviceError, random};
use snarkjet_layout::{Packed, PackedScalar};

use crate::Error;
use crate::multiple::times;

/// How many weights follow from one exponentiation.
const GRAIN: usize = 1 << 12;

/// Checks that `products` are `scalars` times the generator. `device` sums them with the powers of
/// a fresh scalar as weights, and the host works out from the scalars what that must give.
pub(crate) async fn audit_multiples(
    device: &dyn Points,
    group: GroupId,
    scalars: &[PackedScalar],
    products: &[u8],
) -> Result<(), Error> {
    with_group!(group, G => audit::<G>(device, scalars, products).await)
}

async fn audit<G: Group>(
    device: &dyn Points,
    scalars: &[PackedScalar],
    products: &[u8],
) -> Result<(), Error> {
    let ratio = *random::secret::<G::ScalarField>()?;
    let mut weights = vec![PackedScalar::ZERO; scalars.len()];
    let parts = weights.par_chunks_mut(GRAIN).zip(scalars.par_chunks(GRAIN)).enumerate();
    let logs = parts.map(|(part, (weights, scalars))| {
        let (mut power, mut log) = (ratio.pow([(part * GRAIN + 1) as u64]), G::ScalarField::ZERO);
        for (weight, scalar) in weights.iter_mut().zip(scalars) {
            *weight = PackedScalar::pack(&power);
            log += power * scalar.unpack::<G::ScalarField>().expect("it is below r");
            power *= ratio;
        }
        log
    });
    let expected = times(G::GENERATOR, &logs.sum());

    match device.msm::<G>(&weights, products.to_vec().into()).await {
        Ok(found) if found == expected => Ok(()),
        Ok(_) | Err(DeviceError::OffCurve) => {
            Err(DeviceError::Fault("its multiples of the generator are wrong".to_owned()).into())
        }
        Err(other) => Err(other.into()),
    }
}

#[cfg(test)]
mod tests {
    use pollster::block_on;
    use snarkjet_algebra::CurveId;
    use snarkjet_device::points::Reference;

    use super::*;

    #[test]
    fn swapped_blank_and_damaged_products_are_caught() {
        let (group, scalars) = (GroupId::G2(CurveId::Bn254), [5, 0, 7].map(PackedScalar::from));
        let audit =
            |products: &[u8]| block_on(audit_multiples(&Reference, group, &scalars, products));
        let mut products = vec![0; 3 * group.point_bytes()];
        assert!(audit(&products).is_err());
        block_on(Reference.generator_multiples(group, &scalars, &mut products)).unwrap();
        audit(&products).unwrap();
        let (first, rest) = products.split_at(group.point_bytes());
        assert!(audit(&[rest, first].concat()).is_err());
        products[0] ^= 1;
        assert!(audit(&products).is_err());
    }
}
