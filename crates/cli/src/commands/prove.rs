//! `prove` and `fullprove` of each protocol.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use snarkjet::files::OutputFile;
use snarkjet::{
    Input, Proof, Protocol, Prover, ProverOptions, ProvingKey, PublicSignals, VerifyingKey,
    Witness, log_lines,
};

use super::witness;
use crate::args::Args;
use crate::command::{Command, Group};
use crate::failure::{Failure, Outcome};
use crate::opt::Opt;
use crate::{hardware, json, options, output};

const VKEY: Opt =
    Opt::value("vkey", "FILE", "Refuse the zkey unless this is its verification key").protecting();

/// The last two are only for `fullprove`.
const OPTIONS: &[Opt] = &[
    options::BACKEND,
    options::DEVICE,
    hardware::GPU_MEMORY,
    hardware::CONSTANT_WORK,
    VKEY,
    options::FALLBACK,
    options::STAGE_TIMINGS,
    options::JSON,
    options::VALUES,
    options::WITNESS_TIME,
];

pub const PROVE: Command = Command {
    name: "groth16 prove",
    aliases: &["g16p", "zpw", "zksnark proof", "proof"],
    group: Group::Proving,
    summary: "Make a Groth16 proof from a witness",
    arguments: "[circuit_final.zkey] [witness.wtns] [proof.json] [public.json]",
    outputs: &[2, 3],
    options: OPTIONS.split_at(OPTIONS.len() - 2).0,
    run: |args| prove(args, Protocol::Groth16, false),
};

pub const FULLPROVE: Command = Command {
    name: "groth16 fullprove",
    aliases: &["g16f", "g16i"],
    group: Group::Proving,
    summary: "Make a Groth16 proof from an input",
    arguments: "[input.json] [circuit.wasm] [circuit_final.zkey] [proof.json] [public.json]",
    outputs: &[3, 4],
    options: OPTIONS,
    run: |args| fullprove(args, Protocol::Groth16),
};

pub const PLONK_PROVE: Command = Command {
    name: "plonk prove",
    aliases: &["pkp"],
    summary: "Make a PLONK proof from a witness",
    arguments: "[circuit.zkey] [witness.wtns] [proof.json] [public.json]",
    run: |args| prove(args, Protocol::Plonk, false),
    ..PROVE
};

pub const PLONK_FULLPROVE: Command = Command {
    name: "plonk fullprove",
    aliases: &["pkf"],
    summary: "Make a PLONK proof from an input",
    arguments: "[input.json] [circuit.wasm] [circuit.zkey] [proof.json] [public.json]",
    run: |args| fullprove(args, Protocol::Plonk),
    ..FULLPROVE
};

pub const FFLONK_PROVE: Command = Command {
    name: "fflonk prove",
    aliases: &["ffp"],
    summary: "Make an FFLONK proof from a witness",
    arguments: "[circuit.zkey] [witness.wtns] [proof.json] [public.json]",
    run: |args| prove(args, Protocol::Fflonk, false),
    ..PROVE
};

pub const FFLONK_FULLPROVE: Command = Command {
    name: "fflonk fullprove",
    aliases: &["fff"],
    summary: "Make an FFLONK proof from an input",
    arguments: "[witness.json] [circuit.wasm] [circuit.zkey] [proof.json] [public.json]",
    run: |args| fullprove(args, Protocol::Fflonk),
    ..FULLPROVE
};

/// `groth16 prove` on its four `files`, with the JSON as rapidsnark writes it.
pub fn prove_compactly(files: Vec<OsString>) -> Outcome {
    prove(&Args::new(PROVE.arguments, files, Vec::new(), Vec::new()), Protocol::Groth16, true)
}

fn prove(args: &Args, protocol: Protocol, compact: bool) -> Outcome {
    let [zkey, wtns, proof, public] = args.paths();
    let job = Job { compact, ..Job::new(args, protocol, zkey)? };
    let (witness, reading) = timed(|| Witness::open(wtns));
    let (witness, outputs) = (witness?, job.outputs([proof, public], &[zkey, wtns])?);
    job.report("reading the witness", reading);
    job.finish_expecting(&witness, outputs)
}

fn fullprove(args: &Args, protocol: Protocol) -> Outcome {
    let [input, wasm, zkey, proof, public] = args.paths();
    let job = Job::new(args, protocol, zkey)?;
    let (values, circuit) = (Input::open(input)?, witness::open_circuit(args, wasm)?);
    let sym = snarkjet::Circuit::find_symbols(wasm);
    let inputs = Vec::from_iter([input, wasm, zkey].into_iter().chain(sym.as_deref()));
    let outputs = job.outputs([proof, public], &inputs)?;
    let calculate = || {
        let (witness, calculating) = timed(move || witness::calculate(&circuit, &values));
        // Said at once, since a GPU's first kernels may take a while yet.
        let witness = witness.map_err(|error| {
            json::report(serde_json::json!({"error": error.to_string()}));
            output::error(error);
            Failure::Rejected
        })?;
        job.report("calculating the witness", calculating);
        Ok::<_, Failure>(witness)
    };
    if job.options.depends_on_witness(&job.key) {
        let witness = calculate()?;
        return job.finish_expecting(&witness, outputs);
    }
    let (prover, witness) = thread::scope(|scope| {
        let loading = thread::Builder::new().spawn_scoped(scope, || job.load());
        let witness = calculate()?;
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
    fn new(args: &'a Args, protocol: Protocol, zkey: &Path) -> Result<Self, Failure> {
        let mut options = hardware::prover_options(args, &hardware::device(args)?)?.one_shot(true);
        let key = ProvingKey::open(zkey)?;
        key.check_protocol(protocol)?;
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

    /// Loads the key where it suits `witness`, and proves.
    fn finish_expecting(self, witness: &Witness, outputs: [OutputFile; 2]) -> Outcome {
        let job = Self { options: self.options.expecting(witness), ..self };
        job.finish(&job.load()?, witness, outputs)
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
        OutputFile::publish(outputs)?;
        if self.args.flag(&options::JSON) {
            let [proof, signals] = [proof.to_json(), public.to_json()]
                .map(|text| text.parse::<serde_json::Value>().expect("it is JSON"));
            json::report(serde_json::json!({"proof": proof, "public_signals": signals}));
        }
        output::infos(log_lines::proved(self.key.protocol()));
        Ok(())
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
