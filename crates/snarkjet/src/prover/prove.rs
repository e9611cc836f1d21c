//! Proving.

use std::fmt;
use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use snarkjet_algebra::{self as algebra, with_curve};
use snarkjet_device::DeviceError;
use snarkjet_device::points::{LoadOptions, Points};
use snarkjet_formats::zkey::Shape;
use snarkjet_formats::{InputFile, json};
use snarkjet_groth16::{self as groth16, ProofPlan, Watch};
use snarkjet_layout::PackedScalar;

use super::device::Device;
use super::proof::{Proof, PublicSignals};
use super::timings::Stopwatch;
use crate::{
    Backend, Error, ErrorKind, ProverOptions, ProvingKey, Result, Timings, VerifyingKey, Witness,
};

/// Enough proofs in flight to keep a GPU busy while the host blinds and checks others.
const IN_FLIGHT_ON_GPU: usize = 4;
/// One proof's serial start and end overlap with another's parallel middle.
const IN_FLIGHT_ON_CPU: usize = 2;

/// A proving key loaded on a device. Any number of threads may prove with it at once, and cloning
/// copies nothing.
#[derive(Clone)]
pub struct Prover {
    loaded: Arc<dyn OnCurve>,
    points: Arc<dyn Points>,
    key_name: Arc<str>,
    /// The key's file, if proofs still read it.
    one_shot_file: Option<InputFile>,
    shape: Shape,
    verifying_key: VerifyingKey,
    backend: Backend,
    device_name: Arc<str>,
}

impl Prover {
    /// Loads the zkey at `path` with the default options.
    #[cfg(not(target_family = "wasm"))]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self> {
        Self::new(&ProvingKey::open(path)?, &ProverOptions::new())
    }

    /// Loads `key` on the device that `options` choose.
    pub fn new(key: &ProvingKey, options: &ProverOptions) -> Result<Self> {
        let (key_name, shape) = (key.zkey.file().name(), key.zkey.shape());
        options.verifying_key.iter().try_for_each(|expected| key.check_against(expected))?;
        let verifying_key = key.verifying_key();
        verifying_key.warn_if_forgeable();
        let file = key.zkey.file();
        file.guarding(|| {
            with_curve!(shape.curve, C => Device::choose(
                options,
                shape.wires + shape.domain(),
                || Ok(ProofPlan::<C>::of(&key.zkey)?),
                |plan, device, limits| {
                    tracing::debug!("loading {key_name} on: {}", device.name);
                    let verifier = verifying_key.verifier::<C>();
                    let loaded = groth16::Prover::load(plan, verifier, &*device.points, limits)
                        .map_err(|error| explain(error, key_name, "the witness", device.backend))?;
                    Ok(Self {
                        loaded: Arc::new(loaded),
                        points: device.points,
                        key_name: key_name.into(),
                        one_shot_file: options.one_shot.then(|| file.clone()),
                        shape,
                        verifying_key: verifying_key.clone(),
                        backend: device.backend,
                        device_name: device.name.into(),
                    })
                },
            ))
        })
    }

    /// Makes a proof, with fresh randomness, and verifies it.
    ///
    /// A proof that does not verify could reveal the witness, so it is never returned. A GPU that
    /// made one must then solve a known problem, or the error is an [`ErrorKind::Device`]. After an
    /// error that [`is_gpu_fault`](Error::is_gpu_fault), a prover on the CPU may succeed.
    pub fn prove(&self, witness: &Witness) -> Result<(Proof, PublicSignals)> {
        pollster::block_on(self.prove_watched(witness, &mut ()))
    }

    /// As [`prove`](Self::prove), for snarkjet's own npm package, which in a browser cannot block.
    ///
    /// It calls `checking` when only the self-check is left.
    #[cfg(feature = "__internal")]
    #[doc(hidden)]
    pub async fn prove_without_blocking(
        &self,
        witness: &Witness,
        checking: impl FnMut(),
    ) -> Result<(Proof, PublicSignals)> {
        struct Herald<F>(F);

        impl<F: FnMut()> Watch for Herald<F> {
            fn ended(&mut self, phase: groth16::Phase) {
                if phase == groth16::Phase::Proving {
                    self.0();
                }
            }
        }
        self.prove_watched(witness, &mut Herald(checking)).await
    }

    /// As [`prove`](Self::prove), timing the proving and the self-check at no cost.
    pub fn prove_timed(&self, witness: &Witness) -> Result<(Proof, PublicSignals, Timings)> {
        self.prove_with(witness, Stopwatch::start(false))
    }

    /// As [`prove_timed`](Self::prove_timed), with the backend's stages, which may slow it down.
    pub fn prove_profiled(&self, witness: &Witness) -> Result<(Proof, PublicSignals, Timings)> {
        self.prove_with(witness, Stopwatch::start(true))
    }

    /// Proves every witness, with several proofs in flight. The results are in the same order.
    pub fn prove_batch(&self, witnesses: &[Witness]) -> Vec<Result<(Proof, PublicSignals)>> {
        let results: Vec<OnceLock<_>> = witnesses.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for index in indices.take_while(|&index| index < witnesses.len()) {
                results[index].get_or_init(|| self.prove(&witnesses[index]));
            }
        };
        // Threads of our own would leave a caller's thread pool, or wait on it while blocking it.
        let in_flight = match self.backend {
            _ if cfg!(target_family = "wasm") || rayon::current_thread_index().is_some() => 1,
            Backend::Cpu => IN_FLIGHT_ON_CPU,
            _ => IN_FLIGHT_ON_GPU,
        };
        std::thread::scope(|scope| {
            for _ in 1..in_flight.min(witnesses.len()) {
                // Without this thread, the others do its share.
                let _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        results.into_iter().map(|result| result.into_inner().expect("each was proved")).collect()
    }

    /// The key that proofs are checked against.
    pub fn verifying_key(&self) -> &VerifyingKey {
        &self.verifying_key
    }

    /// Where the key is: never [`Backend::Auto`].
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// The device in words, such as `NVIDIA H100 80GB HBM3`.
    pub fn device_name(&self) -> &str {
        &self.device_name
    }

    /// The GPU memory that this prover holds now, in bytes.
    pub fn gpu_memory(&self) -> u64 {
        self.loaded.device_bytes()
    }

    fn prove_with(
        &self,
        witness: &Witness,
        mut stopwatch: Stopwatch,
    ) -> Result<(Proof, PublicSignals, Timings)> {
        let (proof, signals) = pollster::block_on(self.prove_watched(witness, &mut stopwatch))?;
        Ok((proof, signals, stopwatch.timings))
    }

    async fn prove_watched(
        &self,
        witness: &Witness,
        watch: &mut dyn Watch,
    ) -> Result<(Proof, PublicSignals)> {
        witness.check_unchanged()?;
        let proved = self.loaded.prove(self.values_of(witness)?, watch).await;
        witness.check_unchanged()?;
        let error = match proved {
            Ok(proved) => return Ok(proved),
            Err(error) => error,
        };
        self.one_shot_file.iter().try_for_each(InputFile::check_unchanged)?;
        let is_wrong = matches!(error, groth16::Error::BadSum | groth16::Error::SelfCheck);
        if is_wrong && self.backend != Backend::Cpu {
            self.check_device().await?;
        }
        Err(explain(error, &self.key_name, &witness.name, self.backend))
    }

    /// Tells a GPU that miscomputes from a wrong witness or key.
    async fn check_device(&self) -> Result<()> {
        let cpu = snarkjet_cpu::Cpu::new(None)?;
        let options = LoadOptions { resident: self.one_shot_file.is_none(), memory: None };
        match groth16::proves_correctly(&*self.points, &options, &cpu, self.shape.curve).await {
            Ok(false) => Err(DeviceError::wrong_answer(&self.device_name).into()),
            Err(groth16::Error::Device(fault @ (DeviceError::Fault(_) | DeviceError::Lost(_)))) => {
                Err(fault.into())
            }
            // With no room for the problem, nothing is known against the device.
            Ok(true) | Err(_) => Ok(()),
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

impl fmt::Debug for Prover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Prover").field(&self.shape).field(&self.device_name).finish()
    }
}

fn explain(error: groth16::Error, key: &str, witness: &str, backend: Backend) -> Error {
    let on_gpu = backend != Backend::Cpu;
    let or_gpu = if on_gpu { ", or the GPU is faulty" } else { "" };
    let message = match error {
        groth16::Error::Format(error) => return error.into(),
        groth16::Error::Device(error) => return error.into(),
        groth16::Error::Io(error) => return error.into(),
        groth16::Error::BadSum => format!("{key} is damaged{or_gpu}: {error}"),
        groth16::Error::SelfCheck => format!(
            "the proof failed its self-check, so the witness does not fit this key: {witness} \
             breaks a constraint, or {key} is damaged or was made for another version of the \
             circuit{or_gpu}; `wtns check` and `zkey verify` tell which"
        ),
    };
    Error::new(ErrorKind::SelfCheck, message).computed_on_gpu(on_gpu)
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
