//! `groth16 dev-setup`.

use std::io::Write;

use pollster::block_on;
use snarkjet::{Backend, Weakness};
use snarkjet_algebra::GroupId;
use snarkjet_cpu::Cpu;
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
    let (mut device, cpu) = (hardware.points(), Cpu::new(None)?);
    let insists =
        args.value(&options::BACKEND)?.is_some_and(|named: Backend| named != Backend::Auto);
    if !insists && !matches!(hardware, Hardware::Cpu(_)) {
        // A GPU may open and yet lack a compiler. That must show before anything is written.
        let group = GroupId::G1(circuit.groth16_curve()?);
        let mut product = vec![0; group.point_bytes()];
        if let Err(cause) = block_on(device.generator_multiples(group, &[1.into()], &mut product)) {
            output::warn(format_args!("using the CPU: {cause}"));
            device = &cpu;
        }
    }
    Ok(block_on(snarkjet_groth16::dev_setup(circuit, device, out))?)
}
