//! `groth16 prove` and `groth16 fullprove`.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use snarkjet::{
    Backend, Input, Proof, Prover, ProverOptions, ProvingKey, PublicSignals, VerifyingKey, Witness,
};
use snarkjet_device::threads;
use snarkjet_storage::Output;

use super::witness;
use crate::args::Args;
use crate::command::{Command, Group, Opt};
use crate::failure::{Failure, Outcome};
use crate::{files, hardware, options, output};

const VKEY: Opt =
    Opt::value("vkey", "FILE", "Refuse the zkey unless this is its verification key").protecting();

/// The last is only for `fullprove`.
const OPTIONS: &[Opt] = &[
    options::BACKEND,
    options::DEVICE,
    hardware::GPU_MEMORY,
    hardware::CONSTANT_WORK,
    VKEY,
    options::FALLBACK,
    options::STAGE_TIMINGS,
    options::WITNESS_TIME,
];

pub const PROVE: Command = Command {
    name: "groth16 prove",
    aliases: &["g16p", "zpw", "zksnark proof", "proof"],
    group: Group::Proving,
    summary: "Make a proof from a witness",
    arguments: "[circuit_final.zkey] [witness.wtns] [proof.json] [public.json]",
    options: OPTIONS.split_at(OPTIONS.len() - 1).0,
    run: prove,
};

pub const FULLPROVE: Command = Command {
    name: "groth16 fullprove",
    aliases: &["g16f", "g16i"],
    group: Group::Proving,
    summary: "Make a proof from an input",
    arguments: "[input.json] [circuit.wasm] [circuit_final.zkey] [proof.json] [public.json]",
    options: OPTIONS,
    run: fullprove,
};

fn prove(args: &Args) -> Outcome {
    prove_from_wtns(Job::new(args, 0)?)
}

/// `groth16 prove` on its four `files`, with the JSON as rapidsnark writes it.
pub fn prove_compactly(files: Vec<OsString>) -> Outcome {
    let args = Args::new(&PROVE, files, Vec::new(), Vec::new());
    prove_from_wtns(Job { compact: true, ..Job::new(&args, 0)? })
}

fn prove_from_wtns(job: Job<'_>) -> Outcome {
    let (witness, reading) = timed(|| Witness::open(job.args.path(1)));
    let witness = witness?;
    let outputs = job.outputs(2)?;
    job.report("reading the witness", reading);
    job.finish(job.load(), &witness, outputs)
}

fn fullprove(args: &Args) -> Outcome {
    let job = Job::new(args, 2)?;
    let (input, circuit) = (Input::open(args.path(0))?, witness::open_circuit(args, 1)?);
    let outputs = job.outputs(3)?;
    let calculate = || {
        let (witness, calculating) = timed(move || witness::calculate(&circuit, &input));
        // Said at once, since a GPU's first kernels may take a while yet.
        let witness = witness.map_err(output::error).map_err(|()| Failure::Rejected)?;
        job.report("calculating the witness", calculating);
        Ok::<_, Failure>(witness)
    };
    let (witness, prover) = threads::both(calculate, || job.load());
    job.finish(prover, &witness?, outputs)
}

/// One proof with one key.
struct Job<'a> {
    args: &'a Args,
    key: ProvingKey,
    options: ProverOptions,
    compact: bool,
}

impl<'a> Job<'a> {
    /// Opens the key at positional `key_index`.
    fn new(args: &'a Args, key_index: usize) -> Result<Self, Failure> {
        let mut options = hardware::prover_options(args)?.one_shot(true);
        let key = ProvingKey::open(args.path(key_index))?;
        if let Some(path) = args.file(&VKEY) {
            options = options.verifying_key(VerifyingKey::open(path)?);
        }
        Ok(Self { args, key, options, compact: false })
    }

    /// Starts the proof and the public signals, which are the positionals from `first` on.
    fn outputs(&self, first: usize) -> Result<[Output; 2], Failure> {
        let positionals = (0..first).map(|index| self.args.path(index));
        let inputs: Vec<&Path> = positionals.chain(self.args.file(&VKEY)).collect();
        files::outputs([self.args.path(first), self.args.path(first + 1)], &inputs)
    }

    fn load(&self) -> snarkjet::Result<Prover> {
        let (prover, loading) = timed(|| Prover::new(&self.key, &self.options));
        self.report("loading the key", loading);
        prover
    }

    fn finish(
        &self,
        prover: snarkjet::Result<Prover>,
        witness: &Witness,
        mut outputs: [Output; 2],
    ) -> Outcome {
        let (proof, public) = match prover.and_then(|prover| self.prove(&prover, witness)) {
            Err(error) if error.is_gpu_fault() && self.args.flag_or(&options::FALLBACK, true) => {
                output::warn(format_args!(
                    "retrying on the CPU, as the GPU gave no proof: {error}"
                ));
                let on_cpu = self.options.clone().backend(Backend::Cpu);
                self.prove(&Prover::new(&self.key, &on_cpu)?, witness)?
            }
            result => result?,
        };
        let texts = match self.compact {
            true => [proof.to_compact_json(), public.to_compact_json()],
            false => [proof.to_json(), public.to_json()],
        };
        for (output, json) in outputs.iter_mut().zip(texts) {
            output.write_all(json.as_bytes())?;
        }
        Ok(Output::publish_all(outputs)?)
    }

    fn prove(
        &self,
        prover: &Prover,
        witness: &Witness,
    ) -> snarkjet::Result<(Proof, PublicSignals)> {
        if !self.args.flag(&options::STAGE_TIMINGS) {
            return prover.prove(witness);
        }
        let (proof, public, timings) = prover.prove_profiled(witness)?;
        output::note(format_args!("{timings}\non: {}", prover.device_name()));
        Ok((proof, public))
    }

    fn report(&self, stage: &str, time: Duration) {
        if self.args.flag(&options::STAGE_TIMINGS) {
            output::note(format_args!("{stage:<28}{:>10.2} ms", time.as_secs_f64() * 1e3));
        }
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}
