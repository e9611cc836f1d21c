//! Checking a device on a made-up circuit, whose key and witness are known to be sound.

use std::sync::Arc;

use snarkjet_algebra::{Curve, CurveId, with_curve};
use snarkjet_device::points::{LoadOptions, Points};
use snarkjet_device::secret::Secret;
use snarkjet_formats::InputFile;
use snarkjet_formats::wtns::Wtns;
use snarkjet_formats::zkey::Zkey;

use crate::{Error, Proof, ProofPlan, Prover, Synthetic, SyntheticShape, Verifier, dev_setup};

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
    match with_curve!(curve, C => problem.prove::<C>(device, options).await.map(drop)) {
        Err(Error::BadSum | Error::SelfCheck) => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

/// Whether `device` and `oracle` give the same proof of a made-up circuit of `2^log_domain` rows.
pub async fn proofs_agree(
    device: &dyn Points,
    oracle: &dyn Points,
    curve: CurveId,
    log_domain: u32,
) -> Result<bool, Error> {
    let (problem, options) =
        (Problem::new(oracle, curve, log_domain).await?, LoadOptions::default());
    with_curve!(curve, C => {
        Ok(problem.prove::<C>(device, &options).await? == problem.prove(oracle, &options).await?)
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

    /// The proof with fixed blinders.
    async fn prove<C: Curve>(
        &self,
        device: &dyn Points,
        options: &LoadOptions,
    ) -> Result<Proof<C>, Error> {
        let verifier = Arc::new(Verifier::new(self.zkey.verification_key::<C>()?));
        let prover = Prover::load(ProofPlan::of(&self.zkey)?, verifier, device, options)?;
        let witness = self.witness.scalars().expect("a synthetic witness is for its curve");
        let blinders = [-3, -5].map(|fixed| Secret::new(C::Fr::from(fixed)));
        Ok(prover.prove_blinded(witness, blinders, &mut ()).await?.0)
    }
}
