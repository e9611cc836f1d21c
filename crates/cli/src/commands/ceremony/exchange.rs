//! Contributing through the files of other software: challenges, responses and Bellman's parameters.

use snarkjet_ceremony::phase1::{self, Import};
use snarkjet_ceremony::phase2;

use super::contributor::{self, ENTROPY, NAME};
use super::report;
use super::step::{self, Step, one_pass, step_options};
use crate::args::Args;
use crate::command::{Command, Group, Opt};
use crate::failure::Outcome;
use crate::files;

const NO_POINTS: Opt =
    Opt::bare("nopoints", "Keep only the record; just another import can follow");
const NO_CHECK: Opt = Opt::bare("nocheck", "Do not verify the response");

pub const EXPORT_CHALLENGE: Command = Command {
    name: "powersoftau export challenge",
    aliases: &["ptec"],
    group: Group::Ceremony,
    summary: "Write the challenge for the next contributor",
    arguments: "<in.ptau> [challenge]",
    options: step_options!(),
    run: export_challenge,
};

pub const RESPOND: Command = Command {
    name: "powersoftau challenge contribute",
    aliases: &["ptcc"],
    group: Group::Ceremony,
    summary: "Answer a challenge with fresh secrets",
    arguments: "<curve> <challenge> [challenge.response]",
    options: step_options!(ENTROPY),
    run: respond,
};

pub const IMPORT_RESPONSE: Command = Command {
    name: "powersoftau import response",
    aliases: &["ptir"],
    group: Group::Ceremony,
    summary: "Verify a response, and add it as a contribution",
    arguments: "<in.ptau> <response> <out.ptau>",
    options: step_options!(NAME, NO_POINTS, NO_CHECK),
    run: import_response,
};

pub const EXPORT_BELLMAN: Command = Command {
    name: "zkey export bellman",
    aliases: &["zkeb"],
    group: Group::Keys,
    summary: "Write a key as Bellman's MPCParameters",
    arguments: "<in.zkey> [circuit.mpcparams]",
    options: step_options!(),
    run: export_bellman,
};

pub const CONTRIBUTE_BELLMAN: Command = Command {
    name: "zkey bellman contribute",
    aliases: &["zkbc"],
    group: Group::Keys,
    summary: "Add a contribution to Bellman's MPCParameters",
    arguments: "<curve> <in.mpcparams> <out.mpcparams>",
    options: step_options!(ENTROPY),
    run: contribute_bellman,
};

pub const IMPORT_BELLMAN: Command = Command {
    name: "zkey import bellman",
    aliases: &["zkib"],
    group: Group::Keys,
    summary: "Add the new contributions of Bellman's MPCParameters to a key",
    arguments: "<in.zkey> <in.mpcparams> <out.zkey>",
    options: step_options!(NAME),
    run: import_bellman,
};

fn export_challenge(args: &Args) -> Outcome {
    let (ptau, step) = (step::ptau(args, 0)?, Step::writing(args, args.path(1), &[0])?);
    let hashes = step.run(0.0, |engine, out| phase1::export_challenge(engine, &ptau, out))?;
    report::hash("Last Response Hash: ", &hashes.response);
    report::hash("New Challenge Hash: ", &hashes.next_challenge);
    Ok(())
}

fn respond(args: &Args) -> Outcome {
    let (curve, challenge) = (step::curve(args, 0)?, files::open(args.path(1))?);
    let default = args.path(1).with_extension("response");
    let step = Step::writing(args, args.given(2).unwrap_or(&default), &[1])?;
    let contributor = contributor::with_entropy(args)?;
    let hashes = step.run(one_pass(&challenge), |engine, out| {
        phase1::respond(engine, curve, &challenge, &contributor, out)
    })?;
    report::hash("Claimed Previous Response Hash: ", &hashes.previous_response);
    report::hash("Current Challenge Hash: ", &hashes.challenge);
    report::hash("Contribution Response Hash: ", &hashes.response);
    Ok(())
}

fn import_response(args: &Args) -> Outcome {
    let (ptau, response) = (step::ptau(args, 0)?, files::open(args.path(1))?);
    let name = &contributor::name(args)?;
    let import =
        Import { name, with_points: !args.flag(&NO_POINTS), verified: !args.flag(&NO_CHECK) };
    let work = if import.with_points && import.verified { one_pass(&response) } else { 0.0 };
    let step = Step::writing(args, args.path(2), &[1])?;
    let hashes = step
        .run(work, |engine, out| phase1::import_response(engine, &ptau, &response, import, out))?;
    report::contribution(&hashes, import.with_points);
    Ok(())
}

fn export_bellman(args: &Args) -> Outcome {
    let (key, step) = (step::zkey(args, 0)?, Step::writing(args, args.path(1), &[0])?);
    step.run(one_pass(key.file()), |engine, out| phase2::export_bellman(engine, &key, out))
}

fn contribute_bellman(args: &Args) -> Outcome {
    let (curve, file) = (step::curve(args, 0)?, files::open(args.path(1))?);
    let (step, contributor) =
        (Step::writing(args, args.path(2), &[])?, contributor::with_entropy(args)?);
    let hashes = step.run(one_pass(&file) / 3.0, |engine, out| {
        phase2::contribute_bellman(engine, curve, &file, &contributor, out)
    })?;
    report::hash("Contribution Hash: ", &hashes.contribution);
    Ok(())
}

fn import_bellman(args: &Args) -> Outcome {
    let (key, file, name) =
        (step::zkey(args, 0)?, files::open(args.path(1))?, contributor::name(args)?);
    let step = Step::writing(args, args.path(2), &[1])?;
    step.run(one_pass(&file), |engine, out| phase2::import_bellman(engine, &key, &file, &name, out))
}
