//! `ntt forward`, `ntt inverse` and `ntt bench`, and the field that they share.

mod bench;
mod files;

use snarkjet::ntt::Field;

pub use bench::BENCH;
pub use files::{FORWARD, INVERSE};

use crate::args::Args;
use crate::failure::Failure;
use crate::opt::Opt;

const FIELD: Opt =
    Opt::value("field", "NAME", "koalabear, babybear, mldsa, goldilocks, bn254 or bls12-381");
const MODULUS: Opt = Opt::value("modulus", "P", "Any prime of at most 64 bits, instead of --field");

/// The field that the options name, if they do.
fn chosen_field(args: &Args) -> Result<Option<Field>, Failure> {
    match (args.value::<String>(&FIELD)?, args.value(&MODULUS)?) {
        (None, modulus) => Ok(modulus.map(Field::modulo).transpose()?),
        (Some(_), Some(_)) => Err(Failure::usage("give --field or --modulus, not both")),
        (Some(name), None) => (Field::named(&name).map(Some))
            .ok_or_else(|| Failure::usage(format!("--field is {}, not `{name}`", FIELD.help))),
    }
}
