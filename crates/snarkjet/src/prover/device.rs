//! Choosing and opening a device.

use std::sync::Arc;

use snarkjet_device::points::{ConstantWork, LoadOptions, Points};
use snarkjet_device::threads;

use crate::{Backend, Error, ErrorKind, ProverOptions, Result};

/// How many scalars, summed over a proof's wires and domain, one core gets through while a
/// process would be opening a GPU and sending it the key.
const SCALARS_PER_CORE_IN_GPU_START: usize = 48 << 10;
/// The same for a WebGPU adapter, whose shaders must be translated too.
const SCALARS_PER_CORE_IN_ADAPTER_START: usize = 128 << 10;
/// The same during the hundred launches of one proof on an adapter that is ready.
const SCALARS_PER_CORE_IN_ADAPTER_PROOF: usize = 4 << 10;

#[cfg(not(feature = "webgpu"))]
pub(super) const NO_WEBGPU: &str = "snarkjet was built without its feature `webgpu`";

pub(super) struct Device {
    pub(super) points: Arc<dyn Points>,
    pub(super) backend: Backend,
    pub(super) name: String,
}

impl Device {
    /// Runs `load` on the device that `options` choose for a job of this many `scalars`.
    ///
    /// `describe` makes what is to be loaded while a GPU is being opened, which takes longer.
    pub(super) fn choose<P, T>(
        options: &ProverOptions,
        scalars: usize,
        describe: impl Fn() -> Result<P>,
        load: impl Fn(P, Self, &LoadOptions) -> Result<T>,
    ) -> Result<T> {
        let limits = LoadOptions { resident: !options.one_shot, memory: options.gpu_memory };
        let load = |description, device: Self, limits: &LoadOptions| match options.constant_work {
            true => load(description, device.with_constant_work(), limits),
            false => load(description, device, limits),
        };
        let on_cpu = |description| load(description, Self::cpu()?, &limits);
        let per_core = scalars / rayon::current_num_threads();
        let small = per_core < SCALARS_PER_CORE_IN_GPU_START;
        let insists = match (options.backend, options.device) {
            (Backend::Cpu, _) => return on_cpu(describe()?),
            (Backend::Auto, None) if options.one_shot && small => return on_cpu(describe()?),
            (Backend::Auto, None) => false,
            _ => true,
        };

        let (description, gpu) = threads::both(&describe, || Self::gpu(options, per_core));
        let description = description?;
        let (failure, description) = match gpu {
            Ok(gpu) => match load(description, gpu, &limits) {
                Ok(loaded) => return Ok(loaded),
                Err(failure) => (failure, None),
            },
            Err(failure) => (failure, Some(description)),
        };
        let absent = failure.kind() == ErrorKind::Unavailable;
        if insists || !(absent || failure.is_gpu_fault()) {
            return Err(failure);
        } else if absent && description.is_some() {
            tracing::debug!("using the CPU: {failure}");
        } else {
            tracing::warn!("using the CPU, as the GPU cannot be used: {failure}");
        }
        on_cpu(description.map_or_else(describe, Ok)?)
    }

    fn with_constant_work(self) -> Self {
        Self { points: Arc::new(ConstantWork(self.points)), ..self }
    }

    fn cpu() -> Result<Self> {
        let cpu = snarkjet_cpu::Cpu::new(None)?;
        let name = format!("CPU, {} threads, {}", cpu.threads(), cpu.instructions());
        Ok(Self { points: Arc::new(cpu), backend: Backend::Cpu, name })
    }

    /// The GPU of the named backend. `Auto` tries CUDA, and then WebGPU if the job repays it.
    fn gpu(options: &ProverOptions, scalars_per_core: usize) -> Result<Self> {
        let least = match options.device {
            Some(_) => 0,
            None if options.one_shot => SCALARS_PER_CORE_IN_ADAPTER_START,
            None => SCALARS_PER_CORE_IN_ADAPTER_PROOF,
        };
        let is_absent = |error: &Error| error.kind() == ErrorKind::Unavailable;
        let repays = scalars_per_core >= least;
        if matches!(options.backend, Backend::WebGpu | Backend::Metal) {
            return Self::adapter(options);
        }
        match Self::cuda(options.device.unwrap_or(0)) {
            Err(no_cuda) if options.backend == Backend::Auto && is_absent(&no_cuda) && repays => {
                Self::adapter(options).map_err(|error| match is_absent(&error) {
                    true => Error::new(ErrorKind::Unavailable, format!("{no_cuda}; and {error}")),
                    false => error,
                })
            }
            cuda => cuda,
        }
    }

    #[cfg(not(target_family = "wasm"))]
    fn cuda(ordinal: usize) -> Result<Self> {
        let cuda = snarkjet_cuda::Cuda::open(ordinal)?;
        let name = cuda.gpu().card().name.clone();
        Ok(Self { points: Arc::new(cuda), backend: Backend::Cuda, name })
    }

    #[cfg(target_family = "wasm")]
    fn cuda(_ordinal: usize) -> Result<Self> {
        Err(Error::new(ErrorKind::Unavailable, "WebAssembly has no CUDA"))
    }

    #[cfg(feature = "webgpu")]
    fn adapter(options: &ProverOptions) -> Result<Self> {
        let gpu = match &options.adapter {
            Some(open) => open.clone(),
            None if cfg!(target_family = "wasm") => {
                let cause = "in a browser, only the npm package reaches WebGPU";
                return Err(Error::new(ErrorKind::Unavailable, cause));
            }
            None => pollster::block_on(options.backend.adapter(options.device, options.portable))?,
        };
        let (backend, name) = (Backend::of_adapter(&gpu), gpu.adapter().to_string());
        Ok(Self { points: Arc::new(gpu), backend, name })
    }

    #[cfg(not(feature = "webgpu"))]
    fn adapter(_options: &ProverOptions) -> Result<Self> {
        Err(Error::new(ErrorKind::Unavailable, NO_WEBGPU))
    }
}
