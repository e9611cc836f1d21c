//! `groth16 dev-setup`.

use std::io::Write;

use pollster::block_on;
use snarkjet::Weakness;
use snarkjet_cpu::Cpu;
use snarkjet_device::points::Points;
use snarkjet_formats::Progress;
use snarkjet_formats::r1cs::R1cs;
use snarkjet_formats::zkey::{Query, Shape};
use snarkjet_groth16::{DevSetup, Error};

use crate::args::Args;
use crate::command::{Command, Group};
use crate::failure::{Failure, Outcome};
use crate::hardware::{self, Hardware};
use crate::progress::Bar;
use crate::{files, options, output};

pub const DEV_SETUP: Command = Command {
    name: "groth16 dev-setup",
    aliases: &[],
    group: Group::Keys,
    summary: "Make a throwaway key with no ceremony, unfit for production",
    arguments: "<circuit.r1cs> <out.zkey>",
    options: &[options::BACKEND, options::DEVICE, options::FALLBACK],
    run,
};

/// What one core spends on a wire's five points.
const SECONDS_PER_WIRE: f64 = 25e-6;

fn run(args: &Args) -> Outcome {
    let circuit = R1cs::parse(files::open(args.path(0))?)?;
    let start = || {
        let [zkey] = files::outputs([args.path(1)], &[args.path(0)])?;
        Ok(zkey)
    };
    files::publish([write_key(args, &circuit, true, start)?])?;
    output::weakness(args.path(1), Some(Weakness::Throwaway));
    Ok(())
}

/// Writes a throwaway key to what `start` gives, on the device that `args` choose.
///
/// A key that will be `kept` has a GPU's work checked. Any other is checked by its proofs.
pub fn write_key<W: Write>(
    args: &Args,
    circuit: &R1cs,
    kept: bool,
    start: impl Fn() -> Result<W, Failure>,
) -> Result<W, Failure> {
    let shape = Shape::of(circuit)?;
    let attempt = |device: &dyn Points, audited, mut out: W| {
        let (bar, sections) = (Bar::start(), Query::ALL.map(|query| query.points_in(&shape)));
        let total: usize = sections.iter().map(|(group, count)| count * group.point_bytes()).sum();
        bar.begin("Making the key", total as u64);
        let setup = DevSetup { device, audited, progress: &|bytes| bar.advance(bytes as u64) };
        block_on(setup.write(circuit, &mut out)).map(|()| out)
    };
    let (out, cpu) = (start()?, Cpu::new(None)?);
    let hardware = Hardware::open(args, shape.wires as f64 * SECONDS_PER_WIRE)?;
    let on_gpu = !matches!(hardware, Hardware::Cpu(_));
    match attempt(hardware.points(), kept && on_gpu, out) {
        Err(Error::Device(fault)) if on_gpu && hardware::falls_back(args, &fault)? => {
            output::warn(format_args!("{fault}; trying again on the CPU"));
            Ok(attempt(&cpu, false, start()?)?)
        }
        result => Ok(result?),
    }
}
