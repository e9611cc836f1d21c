//! Running a step of a ceremony on the chosen hardware.

use std::fmt::Display;
use std::path::Path;

use snarkjet_algebra::CurveId;
use snarkjet_ceremony::{Engine, Error, Result};
use snarkjet_cpu::Cpu;
use snarkjet_formats::ptau::Ptau;
use snarkjet_formats::zkey::Zkey;
use snarkjet_formats::{InputFile, curve_by_name};
use snarkjet_storage::Output;

use crate::args::Args;
use crate::command::Opt;
use crate::failure::Failure;
use crate::hardware::{self, Hardware, Size};
use crate::options::FALLBACK;
use crate::progress::Bar;
use crate::{files, json, output};

pub const MEMORY: Opt =
    Opt::value("memory", "SIZE", "About the most host memory to use (default: 4G)");
pub const MAX_BEACON_EXPONENT: Opt = Opt::value(
    "max-beacon-exponent",
    "E",
    "Check beacons of up to 2^E hashes (default: 32, a few minutes)",
);

/// What one core spends on multiplying a point, for each byte of it. It decides only whether
/// opening a GPU pays.
pub const SECONDS_PER_BYTE: f64 = 4e-7;

/// The options of a step that computes, and then its own.
macro_rules! step_options {
    ($($own:expr),*) => {
        &[
            $($own,)*
            $crate::options::BACKEND,
            $crate::options::DEVICE,
            $crate::options::FALLBACK,
            $crate::commands::ceremony::step::MEMORY,
        ]
    };
}

pub(super) use step_options;

pub fn ptau(args: &Args, index: usize) -> std::result::Result<Ptau, Failure> {
    Ok(Ptau::parse(files::open(args.path(index))?)?)
}

pub fn zkey(args: &Args, index: usize) -> std::result::Result<Zkey, Failure> {
    Ok(Zkey::parse(files::open(args.path(index))?)?)
}

pub fn curve(args: &Args, index: usize) -> std::result::Result<CurveId, Failure> {
    let name = args.path(index).to_string_lossy();
    curve_by_name(&name).ok_or_else(|| {
        Failure::error(format!("Curve not supported: {name}; use bn128 or bls12381"))
    })
}

/// The seconds that one core takes to multiply every point of `file` once.
pub fn one_pass(file: &InputFile) -> f64 {
    file.bytes().len() as f64 * SECONDS_PER_BYTE
}

/// A step whose output can be written.
pub struct Step<'a> {
    args: &'a Args,
    path: &'a Path,
}

impl<'a> Step<'a> {
    /// Refuses a `path` that cannot be written, or that is one of the positionals at `kept`.
    pub fn writing(
        args: &'a Args,
        path: &'a Path,
        kept: &[usize],
    ) -> std::result::Result<Self, Failure> {
        let inputs: Vec<&Path> = kept.iter().map(|&index| args.path(index)).collect();
        files::outputs([path], &inputs)?;
        Ok(Self { args, path })
    }

    /// Publishes what `work` writes, which takes one core about `core_seconds`.
    pub fn run<T>(
        &self,
        core_seconds: f64,
        work: impl Fn(&Engine<'_>, &mut Output) -> Result<T>,
    ) -> std::result::Result<T, Failure> {
        let outcome = with_engine(self.args, self.path, core_seconds, &|engine| {
            let mut out = Output::create(self.path)?;
            let result = work(engine, &mut out)?;
            engine.progress.begin("Saving", 1);
            files::check_inputs()?;
            out.publish()?;
            Ok(result)
        })?;
        Ok(outcome?)
    }
}

/// Runs the check `work`, which writes nothing but scratch files, and takes one core about `core_seconds`.
pub fn checking<T>(
    args: &Args,
    core_seconds: f64,
    work: impl Fn(&Engine<'_>) -> Result<T>,
) -> std::result::Result<T, Failure> {
    let scratch = std::env::temp_dir().join("snarkjet-scratch");
    let outcome = with_engine(args, &scratch, core_seconds, &work)?;
    files::check_inputs()?;
    if let Err(error @ (Error::Invalid(_) | Error::Format(_))) = &outcome {
        json::report(json::invalid(error));
    }
    Ok(outcome?)
}

/// The outcome of the last attempt at `work`.
fn with_engine<T>(
    args: &Args,
    scratch: &Path,
    core_seconds: f64,
    work: &dyn Fn(&Engine<'_>) -> Result<T>,
) -> std::result::Result<Result<T>, Failure> {
    let cpu = Cpu::new(None)?;
    let on_cpu = Engine {
        memory: args.value(&MEMORY)?.map_or(Engine::MEMORY, |Size(bytes)| bytes),
        max_beacon_exponent: args
            .value(&MAX_BEACON_EXPONENT)?
            .unwrap_or(Engine::MAX_BEACON_EXPONENT),
        ..Engine::new(&cpu, scratch)
    };
    let attempt = |engine: Engine<'_>| work(&Engine { progress: &Bar::start(), ..engine });
    let hardware = Hardware::open(args, core_seconds)?;
    if !matches!(hardware, Hardware::Cpu(_)) {
        let retry =
            |error: &dyn Display| output::warn(format_args!("{error}; trying again on the CPU"));
        match attempt(Engine { device: hardware.points(), on_gpu: true, ..on_cpu }) {
            Err(Error::Device(fault)) if hardware::falls_back(args, &fault)? => retry(&fault),
            // One flipped bit would be enough to call a sound file invalid.
            Err(error @ (Error::SelfCheck(_) | Error::Invalid(_)))
                if args.flag_or(&FALLBACK, true) =>
            {
                retry(&error)
            }
            result => return Ok(result),
        }
    }
    Ok(attempt(on_cpu))
}
