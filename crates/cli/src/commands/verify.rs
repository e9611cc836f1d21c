//! `groth16 verify` and `zkey export verificationkey`.

use std::io::Write;

use snarkjet::files::OutputFile;
use snarkjet::{Proof, ProvingKey, PublicSignals, RejectionKind, VerifyingKey, log_lines};

use crate::args::Args;
use crate::command::{Command, Group};
use crate::failure::{Failure, Outcome};
use crate::{json, options, output};

pub const VERIFY: Command = Command {
    name: "groth16 verify",
    aliases: &["g16v", "verify"],
    group: Group::Proving,
    summary: "Check a proof",
    arguments: "[verification_key.json] [public.json] [proof.json]",
    options: &[options::JSON],
    run: verify,
};

pub const EXPORT_KEY: Command = Command {
    name: "zkey export verificationkey",
    aliases: &["zkev"],
    group: Group::Keys,
    summary: "Write the key that verifiers need",
    arguments: "[circuit_final.zkey] [circuit_vk.json]",
    options: &[],
    run: export_key,
};

fn verify(args: &Args) -> Outcome {
    let [key, public, proof] = args.paths();
    let key = VerifyingKey::open(key)?;
    let Err(rejection) = key.verify(&PublicSignals::open(public)?, &Proof::open(proof)?) else {
        output::info("OK!");
        json::report(json::valid());
        return Ok(());
    };
    let culprit = if rejection.kind() == RejectionKind::Signals { public } else { proof };
    output::rejection(log_lines::rejection(rejection.kind()));
    json::report(json::invalid(&rejection));
    Err(Failure::in_file(culprit, rejection))
}

fn export_key(args: &Args) -> Outcome {
    let [zkey, out] = args.paths();
    let key = ProvingKey::open(zkey)?;
    let [mut json] = OutputFile::create([out], &[zkey])?;
    json.write_all(key.verifying_key().to_json().as_bytes())?;
    OutputFile::publish([json])?;
    output::infos(log_lines::KEY_EXPORT);
    Ok(())
}
