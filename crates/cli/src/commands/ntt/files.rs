//! One transform, from a JSON array of whole numbers to another.

use std::io::{BufWriter, Write};

use num_bigint::BigUint;
use snarkjet::Backend;
use snarkjet::ntt::{Device, Element, Plan};
use snarkjet_algebra::Field;
use snarkjet_device::vectors::Direction;
use snarkjet_formats::json;
use snarkjet_layout::as_bytes;
use snarkjet_storage::Output;

use super::{FIELD, MODULUS, chosen_device, chosen_field, element, integer, with_element};
use crate::args::Args;
use crate::command::{Command, Group, Opt};
use crate::failure::{Failure, Outcome};
use crate::files;
use crate::options;

const ROOT: Opt = Opt::value(
    "root",
    "W",
    "A root of unity of order N (default: a power of the least non-residue)",
);
const SHIFT: Opt = Opt::value("shift", "G", "The first point, for a coset (default: 1)");

pub const FORWARD: Command = Command {
    name: "ntt forward",
    aliases: &[],
    group: Group::Transforms,
    summary: "Evaluate N coefficients at the points shift * root^k",
    arguments: "<input.json> <output.json>",
    options: &[FIELD, MODULUS, ROOT, SHIFT, options::BACKEND, options::DEVICE],
    run: |args| run(args, Direction::Forward),
};

pub const INVERSE: Command = Command {
    name: "ntt inverse",
    summary: "Recover the coefficients from the values that `ntt forward` gives",
    run: |args| run(args, Direction::Inverse),
    ..FORWARD
};

fn run(args: &Args, direction: Direction) -> Outcome {
    let field = chosen_field(args)?.ok_or_else(|| Failure::usage("give --field or --modulus"))?;
    with_element!(field, transform(args, &field, direction))
}

fn transform<T: Element>(args: &Args, field: &Field, direction: Direction) -> Outcome {
    let constant = |option: &Opt| match args.value::<BigUint>(option)? {
        Some(value) if value >= *field.modulus() => Err(Failure::error(format!(
            "the {} {value} is not below the modulus {}",
            option.name,
            field.modulus()
        ))),
        value => Ok(value.map(|value| element::<T>(field, &value))),
    };
    let (root, shift) = (constant(&ROOT)?, constant(&SHIFT)?);
    // Reading the file takes longer than the CPU's transform, so a card cannot pay back.
    let device = chosen_device(args, false)?;
    let input = args.path(0);
    let modulus = field.modulus();
    let row: Vec<T> = json::integers(&files::open(input)?, |value| match value < *modulus {
        true => Ok(element(field, &value)),
        false => Err(format!("is not below the modulus {modulus}")),
    })?;
    let mut output = Output::create(args.path(1))?;

    let on = |device: &Device, mut row: Vec<T>| {
        let mut builder = Plan::builder(element(field, field.modulus()), row.len()).device(device);
        if let Some(root) = root {
            builder = builder.root(root);
        }
        if let Some(shift) = shift {
            builder = builder.shift(shift);
        }
        let plan = builder.build().map_err(|cause| Failure::in_file(input, cause))?;
        match direction {
            Direction::Forward => plan.forward(&mut row)?,
            Direction::Inverse => plan.inverse(&mut row)?,
        }
        Ok::<_, Failure>(row)
    };
    // No proof vouches for a transform, so the CPU does.
    let on_gpu = (device.backend() != Backend::Cpu).then(|| on(&device, row.clone()));
    let row = on(&Device::cpu(), row)?;
    if on_gpu.transpose()?.is_some_and(|other| as_bytes(&other) != as_bytes(&row)) {
        return Err(Failure::error("the GPU's transform differs from the CPU's: run `selftest`"));
    }
    write(&mut output, &row)?;
    files::publish([output])
}

fn write<T: Element>(output: &mut Output, row: &[T]) -> std::io::Result<()> {
    let mut text = BufWriter::new(output);
    for (index, &value) in row.iter().enumerate() {
        write!(text, "{}\n \"{}\"", if index == 0 { '[' } else { ',' }, integer(value))?;
    }
    writeln!(text, "\n]")?;
    text.flush()
}
