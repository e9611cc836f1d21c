//! The check that two backends make one proof from one key, witness and pair of blinders.

use std::sync::Arc;

use snarkjet_algebra::{Curve, CurveId, with_curve};
use snarkjet_device::points::{LoadOptions, Points};
use snarkjet_device::secret::Secret;
use snarkjet_formats::InputFile;
use snarkjet_formats::zkey::Zkey;

use crate::{Error, ProofPlan, Prover, Synthetic, SyntheticShape, Verifier, dev_setup};

/// Whether `device` and `oracle` give the same proof of a made-up circuit of `2^log_domain` rows.
pub async fn proofs_agree(
    device: &dyn Points,
    oracle: &dyn Points,
    curve: CurveId,
    log_domain: u32,
) -> Result<bool, Error> {
    let Synthetic { circuit, witness } = Synthetic::new(curve, SyntheticShape::Dense, log_domain);
    let witness = witness.scalars().expect("a synthetic witness is for its curve");
    let mut zkey = Vec::new();
    dev_setup(&circuit, oracle, &mut zkey).await?;
    let zkey = Zkey::parse(InputFile::new("the made-up key", zkey))?;

    with_curve!(curve, C => {
        let verifier = Arc::new(Verifier::new(zkey.verification_key::<C>()?));
        let mut proofs = Vec::new();
        for device in [device, oracle] {
            let (plan, verifier) = (ProofPlan::<C>::of(&zkey)?, Arc::clone(&verifier));
            let prover = Prover::load(plan, verifier, device, &LoadOptions::default())?;
            let blinders = [-3, -5].map(|fixed| Secret::new(<C as Curve>::Fr::from(fixed)));
            proofs.push(prover.prove_blinded(witness, blinders, &mut ()).await?);
        }
        Ok(proofs[0] == proofs[1])
    })
}
