//! Exports to JSON and to Solidity.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use snarkjet_algebra::with_curve;
use snarkjet_ceremony::phase1::response_hashes;
use snarkjet_formats::json::{Proof, PublicSignals, export};
use snarkjet_formats::ptau::Ptau;
use snarkjet_formats::r1cs::R1cs;
use snarkjet_formats::solidity::{self, BadCall, Chains, LARGEST_CONTRACT};
use snarkjet_formats::wtns::Wtns;
use snarkjet_formats::zkey::Zkey;
use snarkjet_formats::{InputFile, Progress};
use snarkjet_storage::Output;

use crate::args::Args;
use crate::command::{Command, Group};
use crate::failure::{Failure, Outcome};
use crate::progress::Bar;
use crate::{files, options, output};

pub const R1CS: Command = Command {
    name: "r1cs export json",
    aliases: &["rej"],
    group: Group::Inspection,
    summary: "Write a circuit as JSON",
    arguments: "[circuit.r1cs] [circuit.json]",
    options: &[],
    run: |args| {
        let (circuit, default) = (R1cs::parse(input(args)?)?, args.path(0).with_extension("json"));
        write(args, args.given(1).unwrap_or(&default), |out, bar| export::r1cs(&circuit, out, bar))
    },
};

pub const WTNS: Command = Command {
    name: "wtns export json",
    aliases: &["wej"],
    group: Group::Inspection,
    summary: "Write a witness as JSON",
    arguments: "[witness.wtns] [witness.json]",
    options: &[],
    run: |args| {
        let witness = Wtns::parse(input(args)?)?;
        let out = files::private_output(args.path(1), &[args.path(0)])?;
        write_to(out, |out, bar| export::wtns(&witness, out, bar))
    },
};

pub const ZKEY: Command = Command {
    name: "zkey export json",
    aliases: &["zkej"],
    group: Group::Inspection,
    summary: "Write a whole key as JSON",
    arguments: "[circuit_final.zkey] [circuit_final.zkey.json]",
    options: &[],
    run: |args| {
        let key = Zkey::parse(input(args)?)?;
        write(args, args.path(1), |out, bar| export::zkey(&key, out, bar))
    },
};

pub const PTAU: Command = Command {
    name: "powersoftau export json",
    aliases: &["ptej"],
    group: Group::Inspection,
    summary: "Write powers of tau as JSON",
    arguments: "<in.ptau> <out.json>",
    options: &[],
    run: |args| {
        let ptau = Ptau::parse(input(args)?)?;
        let hashes = response_hashes(&ptau)?;
        write(args, args.path(1), |out, bar| export::ptau(&ptau, &hashes, out, bar))
    },
};

pub const CONTRACT: Command = Command {
    name: "zkey export solidityverifier",
    aliases: &["zkesv", "generateverifier"],
    group: Group::Keys,
    summary: "Write a Solidity contract that verifies this key's proofs",
    arguments: "[circuit_final.zkey] [verifier.sol]",
    options: &[options::ALLOW_FORGEABLE_KEY],
    run: contract,
};

pub const CALLDATA: Command = Command {
    name: "zkey export soliditycalldata",
    aliases: &["zkesc", "generatecall"],
    group: Group::Keys,
    summary: "Print a proof as the arguments of the Solidity verifier",
    arguments: "[public.json] [proof.json]",
    options: &[],
    run: calldata,
};

fn input(args: &Args) -> Result<InputFile, Failure> {
    Ok(files::open(args.path(0))?)
}

fn write(
    args: &Args,
    path: &Path,
    content: impl FnOnce(&mut dyn Write, &Bar) -> io::Result<()>,
) -> Outcome {
    let [out] = files::outputs([path], &[args.path(0)])?;
    write_to(out, content)
}

fn write_to(out: Output, content: impl FnOnce(&mut dyn Write, &Bar) -> io::Result<()>) -> Outcome {
    let mut buffered = BufWriter::with_capacity(1 << 20, out);
    let bar = Bar::start();
    content(&mut buffered, &bar)?;
    bar.begin("Saving", 1);
    files::publish([buffered.into_inner().map_err(io::Error::from)?])
}

fn contract(args: &Args) -> Outcome {
    let zkey = Zkey::parse(input(args)?)?;
    let is_allowed = args.flag(&options::ALLOW_FORGEABLE_KEY);
    let chains = if is_allowed { Chains::All } else { Chains::Development };
    let (text, size, weakness) = with_curve!(zkey.shape().curve, C => {
        let key = zkey.verification_key::<C>()?;
        (solidity::contract(&key, chains), solidity::contract_size(&key), key.weakness())
    });
    output::info("EXPORT VERIFICATION KEY STARTED");
    output::info("> Detected protocol: groth16");
    write(args, args.path(1), |out, _| out.write_all(text.as_bytes()))?;
    output::info("EXPORT VERIFICATION KEY FINISHED");
    output::weakness(args.path(0), weakness);
    if weakness.is_some() && !is_allowed {
        output::note("The contract deploys only on the development chains 31337 and 1337.");
    }
    if size > LARGEST_CONTRACT {
        output::warn(format_args!(
            "with {} public signals the contract has about {size} bytes of code, and Ethereum \
             deploys at most {LARGEST_CONTRACT}; make a hash of the signals public instead",
            zkey.shape().public_signals
        ));
    }
    Ok(())
}

fn calldata(args: &Args) -> Outcome {
    let signals = PublicSignals::parse(&input(args)?)?;
    let proof = Proof::parse(&files::open(args.path(1))?)?;
    output::line(solidity::calldata(&proof, &signals).map_err(|bad| {
        Failure::in_file(args.path(usize::from(matches!(bad, BadCall::Point(..)))), bad)
    })?);
    Ok(())
}
