//! Where work runs: choosing a backend, opening it, and moving to the CPU when a GPU fails.

#[cfg(all(feature = "prover", not(target_family = "wasm")))]
mod gpu;
mod hardware;
mod job;
#[cfg(feature = "webgpu")]
mod webgpu;

use std::fmt::Display;

#[cfg(all(feature = "prover", not(target_family = "wasm")))]
pub use gpu::Gpu;
pub(crate) use hardware::Hardware;
pub(crate) use job::Job;
#[cfg(feature = "prover")]
pub(crate) use job::Sums;
use snarkjet_device::{DeviceError, threads};

use crate::{Backend, Result};

/// Where provers, MSMs, transforms and the steps of a ceremony run. Cloning copies nothing.
///
/// By default each job takes whatever should finish it first, and opens a GPU only if that pays.
/// If a GPU fails, the job is done again on the CPU, with a `tracing` warning.
///
/// ```no_run
/// # async fn example() -> snarkjet::Result<()> {
/// use snarkjet::{Backend, Device};
///
/// let second_card = Device::new(Backend::Cuda).ordinal(1).fallback(false).open().await?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Device {
    pub(crate) backend: Backend,
    pub(crate) ordinal: Option<usize>,
    #[cfg_attr(not(feature = "prover"), expect(dead_code, reason = "transforms do not fall back"))]
    fallback: bool,
    #[cfg_attr(not(feature = "webgpu"), expect(dead_code, reason = "only WebGPU has the choice"))]
    portable: bool,
    opened: Option<Hardware>,
}

impl Default for Device {
    fn default() -> Self {
        Self::new(Backend::Auto)
    }
}

impl Device {
    /// A device of `backend`. Nothing is opened yet.
    pub fn new(backend: Backend) -> Self {
        Self { backend, ordinal: None, fallback: true, portable: false, opened: None }
    }

    /// Which GPU to use, from 0. With [`Backend::Auto`], naming one insists on it.
    pub fn ordinal(self, ordinal: usize) -> Self {
        Self { ordinal: Some(ordinal), opened: None, ..self }
    }

    /// Whether a job on which the GPU fails is done again on the CPU, as it is by default.
    ///
    /// Even without, [`Backend::Auto`] passes over a GPU that cannot be opened or cannot hold a key.
    pub fn fallback(self, fallback: bool) -> Self {
        Self { fallback, ..self }
    }

    /// Whether WebGPU uses only what every browser has: 32-bit products and the default limits.
    pub fn portable(self, portable: bool) -> Self {
        Self { portable, opened: None, ..self }
    }

    /// Opens the device now, and keeps it open for every job that is given it or a clone.
    ///
    /// [`Backend::Auto`] takes a GPU if one can be used. In a browser, only this reaches WebGPU.
    pub async fn open(self) -> Result<Self> {
        Ok(Self { opened: Some(self.choose(Job::LARGE).await?), ..self })
    }

    #[cfg(feature = "prover")]
    pub(crate) fn with_backend(self, backend: Backend) -> Self {
        Self { backend, opened: None, ..self }
    }

    /// Whether a backend or a GPU was named, so that its absence is an error.
    pub(crate) fn insists(&self) -> bool {
        self.backend != Backend::Auto || self.ordinal.is_some()
    }

    /// The hardware for `job`.
    pub(crate) fn hardware(&self, job: Job) -> Result<Hardware> {
        if cfg!(target_family = "wasm") && self.opened.is_none() {
            // A browser cannot block on an adapter.
            let cause = "in WebAssembly, a GPU must first be opened with `Device::open`";
            return match self.backend == Backend::Cpu || !self.insists() {
                true => Ok(Hardware::cpu()),
                false => Err(DeviceError::Unavailable(cause.to_owned()).into()),
            };
        }
        pollster::block_on(self.choose(job))
    }

    pub(crate) fn may_open_gpu(&self, job: Job) -> bool {
        self.opened.is_none() && self.backend != Backend::Cpu && (self.insists() || job.repays_cuda)
    }

    async fn choose(&self, job: Job) -> Result<Hardware> {
        threads::start_pool()?;
        if !self.may_open_gpu(job) {
            return Ok(self.opened.clone().unwrap_or_else(Hardware::cpu));
        }
        match self.open_gpu(job).await {
            Ok(gpu) => return Ok(gpu),
            Err(failure) if self.insists() => return Err(failure.into()),
            Err(DeviceError::Unavailable(cause)) => tracing::debug!("using the CPU: {cause}"),
            Err(failure) => tracing::warn!("using the CPU, as the GPU cannot be used: {failure}"),
        }
        Ok(Hardware::cpu())
    }

    /// `Auto` tries CUDA, and then WebGPU if the job repays it.
    async fn open_gpu(&self, job: Job) -> snarkjet_device::Result<Hardware> {
        if matches!(self.backend, Backend::WebGpu | Backend::Metal) {
            return Hardware::adapter(self).await;
        }
        let ordinal = self.ordinal.unwrap_or(0);
        let card = Hardware::card(ordinal).and_then(|card| {
            if self.backend == Backend::Auto && job.is_pinned {
                card.check_kernels().inspect_err(|why| warn_of_unusable_card(&card, why))?;
            }
            Ok(card)
        });
        match card {
            Err(DeviceError::Unavailable(no_card)) if self.tries_adapter(job) => {
                Hardware::adapter(self).await.map_err(|error| match error {
                    DeviceError::Unavailable(why) => {
                        DeviceError::Unavailable(format!("{no_card}; and {why}"))
                    }
                    fault => fault,
                })
            }
            card => card,
        }
    }

    fn tries_adapter(&self, job: Job) -> bool {
        self.backend == Backend::Auto && (self.insists() || job.repays_adapter)
    }
}

fn warn_of_unusable_card(card: &dyn Display, why: &dyn Display) {
    tracing::warn!("passing over CUDA on {card}: {why}");
}

#[cfg(feature = "prover")]
impl Device {
    pub(crate) fn falls_back(&self) -> bool {
        self.fallback
    }

    /// Runs `work` on the hardware for `job`, and again on the CPU if a GPU is to blame for a failure.
    #[cfg(feature = "ceremony")]
    pub(crate) fn run<T>(
        &self,
        job: Job,
        mut work: impl FnMut(&Hardware) -> Result<T>,
    ) -> Result<T> {
        self.recover(job, self.hardware(job), self.fallback, &mut work).map(|(done, _)| done)
    }

    /// The same for loading what `describe` makes, which it does while a GPU is being opened.
    ///
    /// It also gives the warning, if the CPU has taken over.
    pub(crate) fn load<P, T>(
        &self,
        job: Job,
        describe: impl Fn() -> Result<P>,
        load: impl Fn(P, &Hardware) -> Result<T>,
    ) -> Result<(T, Option<String>)> {
        let (description, hardware) = match self.may_open_gpu(job) {
            true => threads::both(&describe, || self.hardware(job)),
            false => (describe(), self.hardware(job)),
        };
        let mut description = Some(description?);
        self.recover(job, hardware, self.fallback || !self.insists(), &mut |hardware| {
            load(description.take().map_or_else(&describe, Ok)?, hardware)
        })
    }

    fn recover<T>(
        &self,
        job: Job,
        hardware: Result<Hardware>,
        may_retry: bool,
        work: &mut dyn FnMut(&Hardware) -> Result<T>,
    ) -> Result<(T, Option<String>)> {
        let failure = match hardware {
            Ok(cpu @ Hardware::Cpu(_)) => return Ok((work(&cpu)?, None)),
            hardware => match hardware.and_then(|gpu| self.run_on_gpu(job, gpu, work)) {
                Ok(done) => return Ok((done, None)),
                Err(failure) => failure,
            },
        };
        let is_unusable = failure.kind() == crate::ErrorKind::Unavailable && !self.insists();
        if !(is_unusable || (may_retry && failure.is_gpu_fault())) {
            return Err(failure);
        }
        let warning = Self::warn_of_retry(&failure);
        Ok((work(&Hardware::cpu())?, Some(warning)))
    }

    /// If `gpu` turns out to be a card whose kernels cannot be loaded, `Auto` goes on to WebGPU.
    fn run_on_gpu<T>(
        &self,
        job: Job,
        gpu: Hardware,
        work: &mut dyn FnMut(&Hardware) -> Result<T>,
    ) -> Result<T> {
        let may_go_on = gpu.backend() == Backend::Cuda && self.tries_adapter(job);
        match work(&gpu) {
            Err(why) if may_go_on && why.kind() == crate::ErrorKind::Unavailable => {
                let Ok(adapter) = pollster::block_on(Hardware::adapter(self)) else {
                    return Err(why);
                };
                warn_of_unusable_card(&gpu, &why);
                // The adapter may be the same card, whose memory the context holds.
                drop(gpu);
                work(&adapter)
            }
            outcome => outcome,
        }
    }

    /// Emits the warning that the CPU takes over, and gives its text.
    pub(crate) fn warn_of_retry(failure: &crate::Error) -> String {
        let warning = format!("trying again on the CPU, as the GPU gave no result: {failure}");
        tracing::warn!("{warning}");
        warning
    }
}
