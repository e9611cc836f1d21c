//! `groth16 prove` and `groth16 fullprove`.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use snarkjet::files::OutputFile;
use snarkjet::{
    Input, Proof, Prover, ProverOptions, ProvingKey, PublicSignals, VerifyingKey, Witness,
};

use super::witness;
use crate::args::Args;
use crate::command::{Command, Group};
use crate::failure::{Failure, Outcome};
use crate::opt::Opt;
use crate::{hardware, options, output};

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
    prove_from_wtns(args, false)
}

/// `groth16 prove` on its four `files`, with the JSON as rapidsnark writes it.
pub fn prove_compactly(files: Vec<OsString>) -> Outcome {
    prove_from_wtns(&Args::new(PROVE.arguments, files, Vec::new(), Vec::new()), true)
}

fn prove_from_wtns(args: &Args, compact: bool) -> Outcome {
    let [zkey, wtns, proof, public] = args.paths();
    let job = Job { compact, ..Job::new(args, zkey)? };
    let (witness, reading) = timed(|| Witness::open(wtns));
    let (witness, outputs) = (witness?, job.outputs([proof, public], &[zkey, wtns])?);
    job.report("reading the witness", reading);
    job.finish(&job.load()?, &witness, outputs)
}

fn fullprove(args: &Args) -> Outcome {
    let [input, wasm, zkey, proof, public] = args.paths();
    let job = Job::new(args, zkey)?;
    let (values, circuit) = (Input::open(input)?, witness::open_circuit(args, wasm)?);
    let outputs = job.outputs([proof, public], &[input, wasm, zkey])?;
    let (prover, witness) = thread::scope(|scope| {
        let loading = thread::Builder::new().spawn_scoped(scope, || job.load());
        let (witness, calculating) = timed(move || witness::calculate(&circuit, &values));
        // Said at once, since a GPU's first kernels may take a while yet.
        let witness = witness.map_err(output::error).map_err(|()| Failure::Rejected)?;
        job.report("calculating the witness", calculating);
        let prover =
            loading.map_or_else(|_| job.load(), |it| it.join().expect("it does not panic"));
        Ok::<_, Failure>((prover?, witness))
    })?;
    job.finish(&prover, &witness, outputs)
}

/// One proof with one key.
struct Job<'a> {
    args: &'a Args,
    key: ProvingKey,
    options: ProverOptions,
    compact: bool,
}

impl<'a> Job<'a> {
    fn new(args: &'a Args, zkey: &Path) -> Result<Self, Failure> {
        let mut options = hardware::prover_options(args, &hardware::device(args)?)?.one_shot(true);
        let key = ProvingKey::open(zkey)?;
        if let Some(path) = args.file(&VKEY) {
            options = options.verifying_key(VerifyingKey::open(path)?);
        }
        Ok(Self { args, key, options, compact: false })
    }

    /// Starts the proof and the public signals.
    fn outputs(&self, paths: [&Path; 2], inputs: &[&Path]) -> snarkjet::Result<[OutputFile; 2]> {
        OutputFile::create(
            paths,
            &Vec::from_iter(inputs.iter().copied().chain(self.args.file(&VKEY))),
        )
    }

    fn load(&self) -> snarkjet::Result<Prover> {
        let (prover, loading) = timed(|| Prover::new(&self.key, &self.options));
        self.report("loading the key", loading);
        prover
    }

    fn finish(&self, prover: &Prover, witness: &Witness, mut outputs: [OutputFile; 2]) -> Outcome {
        let (proof, public) = self.prove(prover, witness)?;
        let texts = match self.compact {
            true => [proof.to_compact_json(), public.to_compact_json()],
            false => [proof.to_json(), public.to_json()],
        };
        for (output, json) in outputs.iter_mut().zip(texts) {
            output.write_all(json.as_bytes())?;
        }
        Ok(OutputFile::publish(outputs)?)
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
