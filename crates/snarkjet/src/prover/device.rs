//! Choosing and opening a device.

use snarkjet_device::points::{LoadOptions, Points};

use crate::{Backend, Error, ErrorKind, ProverOptions, Result};

/// How many scalars, summed over a proof's wires and domain, one core gets through while a
/// process would be opening a GPU and sending it the key.
const SCALARS_PER_CORE_IN_GPU_START: usize = 48 << 10;

pub(super) struct Device {
    pub(super) points: Box<dyn Points>,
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
        let on_cpu = |description| load(description, Self::cpu()?, &limits);
        let small = scalars < SCALARS_PER_CORE_IN_GPU_START * rayon::current_num_threads();
        let insists = match (options.backend, options.device) {
            (Backend::Cpu, _) => return on_cpu(describe()?),
            (Backend::Auto, None) if options.one_shot && small => return on_cpu(describe()?),
            (Backend::Auto, None) => false,
            _ => true,
        };

        let (gpu, description) = Self::open_gpu_during(options.device.unwrap_or(0), &describe);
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

    fn cpu() -> Result<Self> {
        let cpu = snarkjet_cpu::Cpu::new(None)?;
        let name = format!("CPU, {} threads, {}", cpu.threads(), cpu.instructions());
        Ok(Self { points: Box::new(cpu), backend: Backend::Cpu, name })
    }

    #[cfg(not(target_family = "wasm"))]
    fn open_gpu_during<T>(ordinal: usize, work: impl FnOnce() -> T) -> (Result<Self>, T) {
        let open = || {
            let cuda = snarkjet_cuda::Cuda::open(ordinal).map_err(Error::from)?;
            let name = cuda.gpu().card().name.clone();
            Ok(Self { points: Box::new(cuda), backend: Backend::Cuda, name })
        };
        std::thread::scope(|scope| {
            let opening = scope.spawn(open);
            let done = work();
            (opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), done)
        })
    }

    #[cfg(target_family = "wasm")]
    fn open_gpu_during<T>(_ordinal: usize, work: impl FnOnce() -> T) -> (Result<Self>, T) {
        (Err(Error::new(ErrorKind::Unavailable, "WebAssembly has no CUDA")), work())
    }
}
