//! The steps that read files, check them or export them.

use serde::Deserialize;
use serde_json::{Value, json};
use snarkjet::inspect::{CircuitInfo, Inspector, Verdict};
use snarkjet::{CircuitOptions, Input, Proof, PublicSignals, Result, VerifyingKey, log_lines};

use crate::job::{Job, forgeable_key_notice, witness_notice};
use crate::{Failure, Outcome};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Step {
    Verify { key: String, signals: String, proof: String },
    Calldata { proof: String, signals: String },
    VerificationKey,
    InputText,
    CircuitInfo,
    CheckWitness,
    DebugWitness { input: String },
    ExportCircuit,
    ExportWitness,
    ExportKey,
    ExportPowers,
}

impl Step {
    pub fn run(self, mut job: Job<'_>) -> Result<Outcome, Failure> {
        let result = self.result(&mut job)?;
        Ok(job.finish(result))
    }

    fn result(self, job: &mut Job<'_>) -> Result<Value> {
        let notify = job.listener.notify;
        Ok(match self {
            Self::Verify { key, signals, proof } => {
                let key = VerifyingKey::from_bytes(key)?;
                if !job.allow_forgeable_key {
                    key.refuse_if_forgeable()?;
                }
                forgeable_key_notice(&key).into_iter().for_each(notify);
                // A proof that cannot be read does not hold.
                let (level, line) = match key.verify_json(signals.as_bytes(), proof.as_bytes()) {
                    Ok(Ok(())) => ("info", "OK!".to_owned()),
                    Ok(Err(rejection)) => ("error", log_lines::rejection(rejection.kind()).into()),
                    Err(unreadable) => ("error", unreadable.to_string()),
                };
                job.listener.log(level, [line]);
                (level == "info").into()
            }
            Self::Calldata { proof, signals } => {
                let signals = PublicSignals::from_bytes(signals)?;
                Proof::from_bytes(proof)?.to_solidity_calldata(&signals)?.into()
            }
            Self::VerificationKey => {
                let key = job.file().key()?.verifying_key().clone();
                forgeable_key_notice(&key).into_iter().for_each(notify);
                job.listener.log("info", log_lines::KEY_EXPORT);
                let weakness = key.weakness().map(|weakness| weakness.to_string());
                json!({"key": key.to_json(), "weakness": weakness})
            }
            Self::InputText => job.file().input()?.text()?.as_str().into(),
            Self::CircuitInfo => {
                let info = CircuitInfo::of(&job.file().source("the r1cs")?)?;
                job.listener.log("info", log_lines::circuit(&info));
                json!({
                    "n8": info.element_bytes,
                    "prime": info.prime,
                    "nVars": info.wires,
                    "nOutputs": info.outputs,
                    "nPubInputs": info.public_inputs,
                    "nPrvInputs": info.private_inputs,
                    "nLabels": info.labels,
                    "nConstraints": info.constraints,
                    "useCustomGates": info.has_custom_gates,
                })
            }
            Self::CheckWitness => {
                let [r1cs, wtns] = job.sources(["the r1cs", "the witness"])?;
                let inspector =
                    Inspector::new().progress(&job.listener).cancellation(job.cancellation);
                let verdict = inspector.check_witness(&r1cs, &wtns)?;
                match (&verdict, verdict.reason(r1cs.name())) {
                    (_, None) => job.listener.log("info", log_lines::CORRECT_WITNESS),
                    (&Verdict::Broken { constraint }, _) => {
                        job.listener.log("warn", log_lines::broken_witness(constraint));
                    }
                    (_, Some(reason)) => {
                        drop(job.listener.refuse(format!("{}: {reason}", wtns.name())))
                    }
                }
                (verdict == Verdict::Correct).into()
            }
            Self::DebugWitness { input } => {
                let (wasm, [sym]) = (job.file(), job.sources(["the sym file"])?);
                let circuit =
                    wasm.circuit(&CircuitOptions::new().fast_paths(false).symbols(&sym)?)?;
                let notice = |notice| witness_notice(notice).into_iter().for_each(notify);
                let witness = circuit.witness_cancellable(
                    &Input::from_json(input),
                    job.cancellation,
                    notice,
                )?;
                job.outputs.set(witness.to_bytes());
                Value::Null
            }
            Self::ExportCircuit | Self::ExportWitness | Self::ExportKey | Self::ExportPowers => {
                let file = job.file();
                let inspector =
                    Inspector::new().progress(&job.listener).cancellation(job.cancellation);
                let out = job.outputs.only();
                match self {
                    Self::ExportCircuit => inspector.export_circuit(&file.source("the r1cs")?, out),
                    Self::ExportWitness => {
                        inspector.export_witness(&file.source("the witness")?, out)
                    }
                    Self::ExportKey => inspector.export_key(&file.source("the proving key")?, out),
                    _ => inspector.export_powers(&file.source("the powers of tau")?, out),
                }?
                .into()
            }
        })
    }
}
