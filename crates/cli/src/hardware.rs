//! From the options that choose hardware to a device.

use std::str::FromStr;

use snarkjet::{Backend, ProverOptions};
use snarkjet_cpu::Cpu;
use snarkjet_cuda::Cuda;
use snarkjet_device::DeviceError;
use snarkjet_device::bulk::Bulk;
use snarkjet_webgpu::WebGpu;

use crate::args::Args;
use crate::command::Opt;
use crate::failure::Failure;
use crate::options::{BACKEND, DEVICE, FALLBACK};
use crate::output;

pub const GPU_MEMORY: Opt = Opt::value(
    "gpu-memory",
    "SIZE",
    "The most GPU memory to use, such as 2G (default: what is free)",
);

pub const CONSTANT_WORK: Opt =
    Opt::flag("constant-work", "Take as long to prove one witness as any other, at a cost")
        .protecting();

/// A number of bytes, written with K, M, G or T for powers of 1024.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub u64);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_ascii_uppercase();
        let number = text.trim_end_matches(char::is_alphabetic);
        let unit = text[number.len()..].trim_end_matches("IB").trim_end_matches('B');
        let power = ["", "K", "M", "G", "T"].iter().position(|known| *known == unit);
        match (number.trim().parse::<f64>(), power) {
            (Ok(number), Some(power)) if number > 0.0 => {
                Ok(Self((number * 1024f64.powi(power as i32)) as u64))
            }
            _ => Err("give a size such as 512M or 1.5G"),
        }
    }
}

/// The library's options for `--backend`, `--device`, `--gpu-memory` and `--constant-work`.
pub fn prover_options(args: &Args) -> Result<ProverOptions, Failure> {
    let mut options = ProverOptions::new().backend(args.value(&BACKEND)?.unwrap_or_default());
    if let Some(ordinal) = args.value(&DEVICE)? {
        options = options.device(ordinal);
    }
    if let Some(Size(bytes)) = args.value(&GPU_MEMORY)? {
        options = options.gpu_memory(bytes);
    }
    Ok(options.constant_work(args.flag(&CONSTANT_WORK)))
}

/// Whether work that met a GPU's `fault` starts again on the CPU. A named backend may not be absent.
pub fn falls_back(args: &Args, fault: &DeviceError) -> Result<bool, Failure> {
    let named = args.value::<Backend>(&BACKEND)?.unwrap_or_default() != Backend::Auto;
    Ok(args.flag_or(&FALLBACK, true) && !(named && matches!(fault, DeviceError::Unavailable(_))))
}

/// A device for the commands that make keys.
pub enum Hardware {
    Cpu(Cpu),
    Cuda(Cuda),
    WebGpu(WebGpu),
}

impl Hardware {
    /// The device of `--backend` and `--device`, for work that takes one core `core_seconds`.
    pub fn open(args: &Args, core_seconds: f64) -> Result<Self, Failure> {
        /// About what opening a GPU and loading its kernels takes.
        const GPU_START_SECONDS: f64 = 0.6;
        let (backend, ordinal) = (args.value(&BACKEND)?.unwrap_or_default(), args.value(&DEVICE)?);
        let cpu = Cpu::new(None)?;
        match (backend, ordinal) {
            (Backend::Cpu, _) => {}
            (Backend::Auto, None) if core_seconds < GPU_START_SECONDS * cpu.threads() as f64 => {}
            (Backend::Auto, None) => match Self::gpu(backend, None) {
                Ok(gpu) => return Ok(gpu),
                Err(DeviceError::Unavailable(cause)) => tracing::debug!("using the CPU: {cause}"),
                Err(cause) => output::warn(format!("using the CPU: {cause}")),
            },
            _ => return Ok(Self::gpu(backend, ordinal)?),
        }
        Ok(Self::Cpu(cpu))
    }

    /// The GPU of `backend`. `Auto` tries CUDA, and then a WebGPU adapter that should beat the CPU.
    fn gpu(backend: Backend, ordinal: Option<usize>) -> Result<Self, DeviceError> {
        let adapter = || pollster::block_on(backend.open_adapter(ordinal, false)).map(Self::WebGpu);
        if matches!(backend, Backend::WebGpu | Backend::Metal) {
            return adapter();
        }
        match Cuda::open(ordinal.unwrap_or(0)) {
            Err(absence @ DeviceError::Unavailable(_)) if backend == Backend::Auto => adapter()
                .map_err(|error| match error {
                    DeviceError::Unavailable(why) => {
                        DeviceError::Unavailable(format!("{absence}; and {why}"))
                    }
                    fault => fault,
                }),
            cuda => cuda.map(Self::Cuda),
        }
    }

    pub fn points(&self) -> &dyn Bulk {
        match self {
            Self::Cpu(cpu) => cpu,
            Self::Cuda(cuda) => cuda,
            Self::WebGpu(gpu) => gpu,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_in_their_usual_spellings() {
        for text in ["1.5G", "1536m", "1536 MiB", "1.5GB", "1610612736"] {
            assert_eq!(text.parse(), Ok(Size(3 << 29)), "{text}");
        }
        for text in ["", "G", "-1G", "0", "2X", "inf"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }
}
