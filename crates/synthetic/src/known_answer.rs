//! Checking a device on a made-up circuit, whose key and witness are known to be sound.

use std::pin::Pin;
use std::sync::Arc;

use snarkjet_algebra::{Curve, CurveId, with_curve};
use snarkjet_cpu::Cpu;
use snarkjet_device::points::{LoadOptions, Points};
use snarkjet_device::secret::Secret;
use snarkjet_formats::json::AnyProof;
use snarkjet_formats::wtns::Wtns;
use snarkjet_formats::zkey::AnyZkey;
use snarkjet_formats::{InputFile, Protocol};
use snarkjet_groth16::{self as groth16, Error, Quotient};
use snarkjet_plonk::setup::{Setup, Tau};
use snarkjet_plonk::{self as plonk, WireBasis};

use crate::{Synthetic, SyntheticShape};

/// Enough rows for several blocks of each kernel, and few enough to take milliseconds.
const LOG_DOMAIN: u32 = 8;

/// A protocol, with the choice that its prover would otherwise make by itself.
#[derive(Clone, Copy)]
pub(crate) enum Method<'a> {
    /// Groth16.
    Groth16(Quotient<'a>),
    /// PLONK.
    Plonk(WireBasis<'a>),
    /// FFLONK.
    Fflonk,
}

/// Whether `device`, loaded with `options`, makes a valid proof. `oracle` makes the key.
pub async fn proves_correctly(
    device: &dyn Points,
    options: &LoadOptions,
    oracle: &dyn Points,
    protocol: Protocol,
    curve: CurveId,
) -> Result<bool, Error> {
    let problem = Problem::new(oracle, protocol, curve, LOG_DOMAIN).await?;
    // Awaited within the macro, a curve that is not built would stay in the future's code.
    let proving: Pin<Box<dyn Future<Output = _>>> =
        with_curve!(curve, C => Box::pin(problem.prove::<C>(device, None, options)));
    match proving.await {
        Err(Error::BadSum | Error::SelfCheck) => Ok(false),
        outcome => outcome.map(|_| true),
    }
}

/// Whether `device`, by `method`, gives the proof that `oracle` gives by the key's own bases, for a
/// made-up circuit of `2^log_domain` rows.
pub(crate) async fn proofs_agree(
    device: &dyn Points,
    method: Method<'_>,
    oracle: &dyn Points,
    curve: CurveId,
    log_domain: u32,
) -> Result<bool, Error> {
    let protocol = match method {
        Method::Groth16(_) => Protocol::Groth16,
        Method::Plonk(_) => Protocol::Plonk,
        Method::Fflonk => Protocol::Fflonk,
    };
    let (problem, options) =
        (Problem::new(oracle, protocol, curve, log_domain).await?, LoadOptions::default());
    with_curve!(curve, C => {
        let proof = problem.prove::<C>(device, Some(method), &options).await?;
        Ok(proof == problem.prove::<C>(oracle, None, &options).await?)
    })
}

struct Problem {
    zkey: AnyZkey,
    witness: Wtns,
}

impl Problem {
    async fn new(
        oracle: &dyn Points,
        protocol: Protocol,
        curve: CurveId,
        log_domain: u32,
    ) -> Result<Self, Error> {
        let Synthetic { circuit, witness } =
            Synthetic::for_protocol(protocol, curve, SyntheticShape::Dense, log_domain);
        let mut zkey = Vec::new();
        if protocol == Protocol::Groth16 {
            groth16::dev_setup(&circuit, oracle, &mut zkey).await?;
        } else {
            let cpu = Cpu::new(None)?;
            let made =
                Setup::new(oracle, &cpu).write(protocol, &circuit, Tau::Throwaway, &mut zkey);
            made.map_err(std::io::Error::other)?;
        }
        Ok(Self { zkey: AnyZkey::parse(InputFile::new("the made-up key", zkey))?, witness })
    }

    /// The proof with fixed blinders. By default, it takes the method that a prover would.
    async fn prove<C: Curve>(
        &self,
        device: &dyn Points,
        method: Option<Method<'_>>,
        options: &LoadOptions,
    ) -> Result<AnyProof, Error> {
        let witness = self.witness.scalars().expect("a synthetic witness is for its curve");
        let blinder = |index: usize| -C::Fr::from(3 + 2 * index as u64);
        match &self.zkey {
            AnyZkey::Groth16(zkey) => {
                let verifier = Arc::new(groth16::Verifier::new(zkey.verification_key::<C>()?));
                let key = groth16::KeyData::of(zkey)?;
                let quotient = match method {
                    Some(Method::Groth16(quotient)) => quotient,
                    _ => key.quotient(device, options)?,
                };
                let prover = groth16::Prover::load_with(key, quotient, verifier, device, options)?;
                let blinders = [0, 1].map(|index| Secret::new(blinder(index)));
                let (proof, _) = prover.prove_blinded(witness, blinders, &mut ()).await?;
                Ok(AnyProof::Groth16(proof.to_file()))
            }
            AnyZkey::Plonk(zkey) => {
                let verifier = Arc::new(plonk::Verifier::new(zkey.verification_key::<C>()?));
                let key = plonk::KeyData::of(zkey)?;
                let prover = match method {
                    Some(Method::Plonk(basis)) => {
                        plonk::Prover::load_with(key, basis, verifier, device, options)
                    }
                    _ => plonk::Prover::load(key, verifier, device, options),
                }?;
                let blinders = Vec::from_iter((0..prover.blinders()).map(blinder));
                Ok(AnyProof::Plonk(prover.prove_blinded(witness, &blinders, &mut ()).await?.0))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use snarkjet_device::points::Reference;

    use super::*;

    #[test]
    fn every_method_gives_the_same_proof() {
        let cpu = Cpu::new(None).unwrap();
        let methods = [
            Method::Groth16(Quotient::OnDomain(&Reference)),
            Method::Plonk(WireBasis::Lagrange(&Reference)),
            Method::Fflonk,
        ];
        for curve in CurveId::ALL {
            for method in methods {
                assert!(
                    pollster::block_on(proofs_agree(&Reference, method, &cpu, curve, 4)).unwrap()
                );
            }
        }
    }
}
