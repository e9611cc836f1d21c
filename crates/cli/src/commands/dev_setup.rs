//! `groth16 dev-setup`.

use std::io::Write;

use snarkjet::Weakness;
use snarkjet_formats::InputFile;
use snarkjet_formats::r1cs::R1cs;

use crate::args::Args;
use crate::command::{Command, Group};
use crate::failure::Outcome;
use crate::hardware::Hardware;
use crate::{files, options, output};

pub const DEV_SETUP: Command = Command {
    name: "groth16 dev-setup",
    aliases: &[],
    group: Group::Keys,
    summary: "Make a throwaway key with no ceremony, unfit for production",
    arguments: "<circuit.r1cs> <out.zkey>",
    options: &[options::BACKEND, options::DEVICE],
    run,
};

/// What one core spends on a wire's five points.
const SECONDS_PER_WIRE: f64 = 25e-6;

fn run(args: &Args) -> Outcome {
    let circuit = R1cs::parse(InputFile::open(args.path(0))?)?;
    let [mut zkey] = files::outputs([args.path(1)], &[args.path(0)])?;
    write_key(args, &circuit, &mut zkey)?;
    zkey.publish()?;
    output::weakness(args.path(1), Some(Weakness::Throwaway));
    Ok(())
}

/// Writes a throwaway key, made on the device that `args` choose.
pub fn write_key(args: &Args, circuit: &R1cs, out: &mut dyn Write) -> Outcome {
    let hardware = Hardware::open(args, f64::from(circuit.header().wires) * SECONDS_PER_WIRE)?;
    Ok(pollster::block_on(snarkjet_groth16::dev_setup(circuit, hardware.points(), out))?)
}
