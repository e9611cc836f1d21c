//! Checking a device on a made-up circuit, whose key and witness are known to be sound.

use std::sync::Arc;

use snarkjet_algebra::{Curve, CurveId, with_curve};
use snarkjet_device::points::{LoadOptions, Points};
use snarkjet_device::secret::Secret;
use snarkjet_formats::InputFile;
use snarkjet_formats::wtns::Wtns;
use snarkjet_formats::zkey::Zkey;
use snarkjet_groth16::{Error, KeyData, Proof, Prover, Quotient, Verifier, dev_setup};

use crate::{Synthetic, SyntheticShape};

/// Enough rows for several blocks of each kernel, and few enough to take milliseconds.
const LOG_DOMAIN: u32 = 8;

/// Whether `device`, loaded with `options`, makes a valid proof. `oracle` makes the key.
pub async fn proves_correctly(
    device: &dyn Points,
    options: &LoadOptions,
    oracle: &dyn Points,
    curve: CurveId,
) -> Result<bool, Error> {
    let problem = Problem::new(oracle, curve, LOG_DOMAIN).await?;
    match with_curve!(curve, C => problem.prove::<C>(device, None, options).await.map(drop)) {
        Err(Error::BadSum | Error::SelfCheck) => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

/// Whether `device`, by `quotient`, gives the proof that `oracle` gives by the key's own bases, for a
/// made-up circuit of `2^log_domain` rows.
pub async fn proofs_agree(
    device: &dyn Points,
    quotient: Quotient<'_>,
    oracle: &dyn Points,
    curve: CurveId,
    log_domain: u32,
) -> Result<bool, Error> {
    let (problem, options) =
        (Problem::new(oracle, curve, log_domain).await?, LoadOptions::default());
    with_curve!(curve, C => {
        let proof = problem.prove::<C>(device, Some(quotient), &options).await?;
        Ok(proof == problem.prove(oracle, None, &options).await?)
    })
}

struct Problem {
    zkey: Zkey,
    witness: Wtns,
}

impl Problem {
    async fn new(oracle: &dyn Points, curve: CurveId, log_domain: u32) -> Result<Self, Error> {
        let Synthetic { circuit, witness } =
            Synthetic::new(curve, SyntheticShape::Dense, log_domain);
        let mut zkey = Vec::new();
        dev_setup(&circuit, oracle, &mut zkey).await?;
        Ok(Self { zkey: Zkey::parse(InputFile::new("the made-up key", zkey))?, witness })
    }

    /// The proof with fixed blinders. By default, it takes the quotient that a prover would.
    async fn prove<C: Curve>(
        &self,
        device: &dyn Points,
        quotient: Option<Quotient<'_>>,
        options: &LoadOptions,
    ) -> Result<Proof<C>, Error> {
        let verifier = Arc::new(Verifier::new(self.zkey.verification_key::<C>()?));
        let key = KeyData::of(&self.zkey)?;
        let quotient = quotient.map_or_else(|| key.quotient(device, options), Ok)?;
        let prover = Prover::load_with(key, quotient, verifier, device, options)?;
        let witness = self.witness.scalars().expect("a synthetic witness is for its curve");
        let blinders = [-3, -5].map(|fixed| Secret::new(C::Fr::from(fixed)));
        Ok(prover.prove_blinded(witness, blinders, &mut ()).await?.0)
    }
}

#[cfg(test)]
mod tests {
    use snarkjet_device::points::Reference;

    use super::*;

    #[test]
    fn both_quotients_give_the_same_proof() {
        for curve in CurveId::ALL {
            let agree =
                proofs_agree(&Reference, Quotient::OnDomain(&Reference), &Reference, curve, 5);
            assert!(pollster::block_on(agree).unwrap());
        }
    }
}
