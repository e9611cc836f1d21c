//! A key on one piece of hardware, and what its failures mean.

use std::pin::Pin;

use snarkjet_algebra::{self as algebra, with_curve};
use snarkjet_device::DeviceError;
use snarkjet_device::points::LoadOptions;
use snarkjet_formats::zkey::Shape;
use snarkjet_formats::{InputFile, json};
use snarkjet_groth16::{self as groth16, KeyData, Watch};
use snarkjet_layout::PackedScalar;

use super::proof::{Proof, PublicSignals};
use crate::device::{Hardware, Job};
use crate::{Error, ErrorKind, ProverOptions, ProvingKey, Result, Witness};

pub(super) struct LoadedKey {
    prover: Box<dyn OnCurve>,
    pub(super) hardware: Hardware,
    pub(super) device_name: String,
    pub(super) shape: Shape,
    key_name: String,
    /// The key's file, if proofs still read it.
    one_shot_file: Option<InputFile>,
}

impl LoadedKey {
    /// The key on its device, and the warning if that is the CPU in a GPU's place.
    pub(super) fn new(key: &ProvingKey, options: &ProverOptions) -> Result<(Self, Option<String>)> {
        let (file, shape) = (key.zkey.file(), key.zkey.shape());
        let job = Job::sums(shape.wires + shape.domain(), options.one_shot);
        file.guarding(|| {
            with_curve!(shape.curve, C => {
                let describe = || Ok(KeyData::<C>::of(&key.zkey)?);
                options.device.load(job, describe, |data, hardware| {
                    tracing::debug!("loading {} on: {hardware}", file.name());
                    let verifier = key.verifying_key().verifier::<C>();
                    let prover = options.with_points(hardware, |points| {
                        groth16::Prover::load(data, verifier, points, &options.limits())
                    });
                    let explain = |error| explain(error, file.name(), "the witness", hardware);
                    Ok(Self {
                        prover: Box::new(prover.map_err(explain)?),
                        hardware: hardware.clone(),
                        device_name: hardware.to_string(),
                        shape,
                        key_name: file.name().to_owned(),
                        one_shot_file: options.one_shot.then(|| file.clone()),
                    })
                })
            })
        })
    }

    pub(super) fn device_bytes(&self) -> u64 {
        self.prover.device_bytes()
    }

    pub(super) async fn prove(
        &self,
        witness: &Witness,
        watch: &mut dyn Watch,
    ) -> Result<(Proof, PublicSignals)> {
        witness.check_unchanged()?;
        let proved = self.prover.prove(self.values_of(witness)?, watch).await;
        witness.check_unchanged()?;
        let error = match proved {
            Ok(proved) => return Ok(proved),
            Err(error) => error,
        };
        self.one_shot_file.iter().try_for_each(InputFile::check_unchanged)?;
        if matches!(error, groth16::Error::BadSum | groth16::Error::SelfCheck) {
            self.hardware.check(self.proves_correctly()).await?;
        }
        Err(explain(error, &self.key_name, &witness.name, &self.hardware))
    }

    /// Tells a GPU that miscomputes from a wrong witness or key.
    async fn proves_correctly(&self) -> snarkjet_device::Result<bool> {
        let (device, cpu) = (self.hardware.points(), Hardware::cpu());
        let options = LoadOptions { resident: self.one_shot_file.is_none(), memory: None };
        match snarkjet_synthetic::proves_correctly(device, &options, cpu.points(), self.shape.curve)
            .await
        {
            Err(groth16::Error::Device(fault @ (DeviceError::Fault(_) | DeviceError::Lost(_)))) => {
                Err(fault)
            }
            // With no room for the problem, nothing is known against the device.
            verdict => Ok(verdict.unwrap_or(true)),
        }
    }

    fn values_of<'a>(&self, witness: &'a Witness) -> Result<&'a [PackedScalar]> {
        let Shape { curve, wires, .. } = self.shape;
        let (prime, given) = (witness.wtns.prime(), witness.wires());
        let cause = match witness.wtns.scalars() {
            _ if prime.curve() != Some(curve) => {
                format!("the witness is for {prime}, but the key is for {curve}")
            }
            _ if given != wires => {
                format!("Invalid witness length: {wires} wires expected, {given} given")
            }
            Some(values) if values[0] == PackedScalar::from(1) => return Ok(values),
            _ => "its first value is not 1".to_owned(),
        };
        let message = format!("{} does not fit {}: {cause}", witness.name, self.key_name);
        Err(Error::new(ErrorKind::Mismatch, message))
    }
}

pub(crate) fn explain(error: groth16::Error, key: &str, witness: &str, on: &Hardware) -> Error {
    let or_gpu = if on.is_gpu() { ", or the GPU is faulty" } else { "" };
    match error {
        groth16::Error::Format(error) => error.into(),
        groth16::Error::Device(error) => error.into(),
        groth16::Error::Io(error) => error.into(),
        // No witness can cause this.
        groth16::Error::BadSum => {
            let message = format!("{key} is damaged{or_gpu}: {error}");
            Error::new(ErrorKind::SelfCheck, message).blaming_gpu(on.is_gpu())
        }
        groth16::Error::SelfCheck => Error::new(
            ErrorKind::SelfCheck,
            format!(
                "the proof failed its self-check, so the witness does not fit this key: {witness} \
                 breaks a constraint, or {key} is damaged or was made for another version of the \
                 circuit{or_gpu}; `wtns check` and `zkey verify` tell which"
            ),
        ),
    }
}

type Proving<'a> =
    Pin<Box<dyn Future<Output = Result<(Proof, PublicSignals), groth16::Error>> + 'a>>;

/// A prover with its curve hidden.
trait OnCurve: Send + Sync {
    fn prove<'a>(&'a self, witness: &'a [PackedScalar], watch: &'a mut dyn Watch) -> Proving<'a>;

    fn device_bytes(&self) -> u64;
}

impl<C: algebra::Curve> OnCurve for groth16::Prover<C> {
    fn prove<'a>(&'a self, witness: &'a [PackedScalar], watch: &'a mut dyn Watch) -> Proving<'a> {
        Box::pin(async move {
            let (proof, signals) = Self::prove(self, witness, watch).await?;
            let signals = json::PublicSignals(signals.into_iter().map(Into::into).collect());
            Ok((Proof(proof.to_file()), PublicSignals(signals)))
        })
    }

    fn device_bytes(&self) -> u64 {
        Self::device_bytes(self)
    }
}
