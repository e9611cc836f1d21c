//! `groth16 dev-setup`.

use snarkjet::Weakness;

use super::ceremony::step;
use crate::args::Args;
use crate::command::{Command, Group};
use crate::failure::Outcome;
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

fn run(args: &Args) -> Outcome {
    let [r1cs, out] = args.paths();
    step::run(args, |it| it.dev_setup(&files::open(r1cs)?, out))?;
    output::weakness(out, Some(Weakness::Throwaway));
    Ok(())
}
