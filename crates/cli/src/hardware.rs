//! From the options that choose hardware to a device.

use std::str::FromStr;

use snarkjet::{Device, ProverOptions};

use crate::args::Args;
use crate::failure::Failure;
use crate::opt::Opt;
use crate::options::{BACKEND, DEVICE, FALLBACK, PORTABLE};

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
        let bytes = parse_size::Config::new().with_binary().parse_size(text).ok();
        bytes.filter(|&bytes| bytes > 0).map(Self).ok_or("give a size such as 512M or 1.5G")
    }
}

/// The device of `--backend`, `--device`, `--fallback` and `--portable`.
pub fn device(args: &Args) -> Result<Device, Failure> {
    let device = Device::new(args.value(&BACKEND)?.unwrap_or_default());
    let device = device.fallback(args.flag_or(&FALLBACK, true)).portable(args.flag(&PORTABLE));
    Ok(args.value(&DEVICE)?.into_iter().fold(device, Device::ordinal))
}

/// The library's options for `device`, `--gpu-memory` and `--constant-work`.
pub fn prover_options(args: &Args, device: &Device) -> Result<ProverOptions, Failure> {
    let options = ProverOptions::new().on(device).constant_work(args.flag(&CONSTANT_WORK));
    Ok(args.value(&GPU_MEMORY)?.into_iter().fold(options, |it, Size(bytes)| it.gpu_memory(bytes)))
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
