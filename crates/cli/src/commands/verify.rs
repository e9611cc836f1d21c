//! `groth16 verify` and `zkey export verificationkey`.

use std::io::Write;

use snarkjet::{Proof, ProvingKey, PublicSignals, RejectionKind, VerifyingKey};

use crate::args::Args;
use crate::command::{Command, Group};
use crate::failure::{Failure, Outcome};
use crate::{files, json, options, output};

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
    let key = VerifyingKey::open(args.path(0))?;
    let (public, proof) = (PublicSignals::open(args.path(1))?, Proof::open(args.path(2))?);
    let Err(rejection) = key.verify(&public, &proof) else {
        output::info("OK!");
        json::report(json::valid());
        return Ok(());
    };
    let (verdict, culprit) = match rejection.kind() {
        RejectionKind::Signals => ("Public inputs are not valid.", 1),
        RejectionKind::Points => ("Proof commitments are not valid.", 2),
        _ => ("Invalid proof", 2),
    };
    output::rejection(verdict);
    json::report(json::invalid(&rejection));
    Err(Failure::in_file(args.path(culprit), rejection))
}

fn export_key(args: &Args) -> Outcome {
    output::info("EXPORT VERIFICATION KEY STARTED");
    let key = ProvingKey::open(args.path(0))?;
    output::info("> Detected protocol: groth16");
    let [mut json] = files::outputs([args.path(1)], &[args.path(0)])?;
    json.write_all(key.verifying_key().to_json().as_bytes())?;
    json.publish()?;
    output::info("EXPORT VERIFICATION KEY FINISHED");
    Ok(())
}
