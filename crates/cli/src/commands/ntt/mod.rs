//! `ntt forward`, `ntt inverse` and `ntt bench`, and the field that they share.

mod bench;
mod files;

use num_bigint::BigUint;
use snarkjet::Backend;
use snarkjet::ntt::{Device, Element};
use snarkjet_algebra::{CurveId, Field, Prime, Width};
use snarkjet_formats::curve_by_name;
use snarkjet_layout::as_bytes;

pub use bench::BENCH;
pub use files::{FORWARD, INVERSE};

use crate::args::Args;
use crate::command::Opt;
use crate::failure::Failure;
use crate::options;

const FIELD: Opt =
    Opt::value("field", "NAME", "koalabear, babybear, mldsa, goldilocks, bn254 or bls12-381");
const MODULUS: Opt = Opt::value("modulus", "P", "Any prime of at most 64 bits, instead of --field");

/// Calls `function::<T>` for the element type `T` of `field`.
macro_rules! with_element {
    ($field:expr, $function:ident $arguments:tt) => {
        match $field.width() {
            snarkjet_algebra::Width::U16 => $function::<u16> $arguments,
            snarkjet_algebra::Width::U32 => $function::<u32> $arguments,
            snarkjet_algebra::Width::U64 => $function::<u64> $arguments,
            snarkjet_algebra::Width::U256 => $function::<snarkjet::ntt::U256> $arguments,
        }
    };
}
use with_element;

/// The field that the options name, in the narrowest word that holds it.
fn chosen_field(args: &Args) -> Result<Option<Field>, Failure> {
    match (args.value::<String>(&FIELD)?, args.value::<BigUint>(&MODULUS)?) {
        (None, None) => Ok(None),
        (Some(_), Some(_)) => Err(Failure::usage("give --field or --modulus, not both")),
        (Some(name), None) => {
            let named =
                Prime::ALL.into_iter().find(|prime| prime.name().eq_ignore_ascii_case(&name));
            let of_curve = || curve_by_name(&name).map(CurveId::scalar_field);
            let unknown = || Failure::usage(format!("--field is {}, not `{name}`", FIELD.help));
            Ok(Some(named.map(Prime::field).or_else(of_curve).ok_or_else(unknown)?))
        }
        (None, Some(modulus)) => {
            let width = match modulus.bits() {
                ..=16 => Width::U16,
                17..=32 => Width::U32,
                33..=64 => Width::U64,
                _ => Width::U256,
            };
            Ok(Some(Field::new(modulus, width)?))
        }
    }
}

/// The device that the options name. `auto` takes a card only if one is `wanted` or numbered.
fn chosen_device(args: &Args, wanted: bool) -> Result<Device, Failure> {
    let ordinal = args.value(&options::DEVICE)?;
    let card = || Device::cuda(ordinal.unwrap_or(0));
    match args.value(&options::BACKEND)?.unwrap_or_default() {
        Backend::Cpu => Ok(Device::cpu()),
        Backend::Cuda => Ok(card()?),
        Backend::WebGpu => Ok(Device::webgpu(ordinal.unwrap_or(0))?),
        Backend::Metal => Ok(Device::metal(ordinal.unwrap_or(0))?),
        Backend::Auto if ordinal.is_some() => Ok(card()?),
        Backend::Auto if wanted => Ok(card().unwrap_or_else(|_| Device::cpu())),
        Backend::Auto => Ok(Device::cpu()),
        other => Err(Failure::usage(format!("transforms do not run on {other}"))),
    }
}

/// `value` fits the field's width.
fn element<T: Element>(field: &Field, value: &BigUint) -> T {
    T::read(&field.bytes_of(value))
}

fn integer<T: Element>(element: T) -> BigUint {
    BigUint::from_bytes_le(as_bytes(&[element]))
}
