//! A key on one piece of hardware, and what its failures mean.

use snarkjet_algebra::with_curve;
use snarkjet_device::DeviceError;
use snarkjet_device::points::{LoadOptions, Watch};
use snarkjet_formats::zkey::Shape;
use snarkjet_formats::{InputFile, Protocol};
use snarkjet_groth16 as groth16;
use snarkjet_layout::PackedScalar;
use snarkjet_synthetic::proves_correctly;

use super::proof::{Proof, PublicSignals};
use super::protocols::{AnyProver, KeyData};
use crate::device::Hardware;
use crate::{Error, ErrorKind, ProverOptions, ProvingKey, Result, Witness};

pub(super) struct LoadedKey {
    prover: Box<dyn AnyProver>,
    pub(super) hardware: Hardware,
    pub(super) device_name: String,
    protocol: Protocol,
    pub(super) shape: Shape,
    key_name: String,
    /// The key's file, if proofs still read it.
    one_shot_file: Option<InputFile>,
}

impl LoadedKey {
    /// The key on its device, and the warning if that is the CPU in a GPU's place.
    pub(super) fn new(key: &ProvingKey, options: &ProverOptions) -> Result<(Self, Option<String>)> {
        let (file, shape) = (key.zkey.file(), key.zkey.shape());
        let job = options.job(key);
        file.guarding(|| {
            with_curve!(shape.curve, C => {
                options.device.load(job, || KeyData::<C>::of(&key.zkey), |data, hardware| {
                    tracing::debug!("loading {} on: {hardware}", file.name());
                    let prover = options.with_points(hardware, |points| {
                        data.load(key.verifying_key(), points, &options.limits())
                    });
                    let explain = |error| explain(error, file.name(), "the witness", hardware);
                    Ok(Self {
                        prover: prover.map_err(explain)?,
                        hardware: hardware.clone(),
                        device_name: hardware.to_string(),
                        protocol: key.protocol(),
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
        if Hardware::MAY_BE_GPU
            && matches!(error, groth16::Error::BadSum | groth16::Error::SelfCheck)
        {
            self.hardware.check(self.proves_correctly()).await?;
        }
        Err(match (&error, self.blame_edit(witness)) {
            (groth16::Error::SelfCheck, Some(cause)) => {
                let or_gpu = if self.hardware.is_gpu() { " or the GPU is faulty" } else { "" };
                let message = format!(
                    "the proof failed its self-check, so the witness does not fit this key: {cause}. \
                     If they do belong together, the key is damaged{or_gpu}, or the circuit does not \
                     assert its constraints; `zkey verify` and `wtns check` tell which"
                );
                Error::new(ErrorKind::SelfCheck, message)
            }
            _ => explain(error, &self.key_name, &witness.name, &self.hardware),
        })
    }

    /// Why a witness that a circuit has calculated does not fit, and what to do.
    fn blame_edit(&self, witness: &Witness) -> Option<String> {
        let (circuit, key) = (witness.circuit.as_ref()?, &self.key_name);
        let advice = new_key_advice(self.protocol);
        Some(format!(
            "{circuit} and {key} belong to different circuits, as after an edit. {advice}"
        ))
    }

    /// Tells a GPU that miscomputes from a wrong witness or key.
    async fn proves_correctly(&self) -> snarkjet_device::Result<bool> {
        let (device, cpu) = (self.hardware.points(), Hardware::cpu());
        let options = LoadOptions { resident: self.one_shot_file.is_none(), memory: None };
        let (protocol, curve) = (self.protocol, self.shape.curve);
        match proves_correctly(device, &options, cpu.points(), protocol, curve).await {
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
        let mut message = format!("{} does not fit {}: {cause}", witness.name, self.key_name);
        message.extend(self.blame_edit(witness).map(|cause| format!("; {cause}")));
        Err(Error::new(ErrorKind::Mismatch, message))
    }
}

/// What to do about a key whose circuit has changed.
pub(super) fn new_key_advice(protocol: Protocol) -> String {
    let protocol = protocol.name();
    format!(
        "Make a new key with `snarkjet {protocol} setup`, or for development with \
         `snarkjet {protocol} dev-setup`"
    )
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
