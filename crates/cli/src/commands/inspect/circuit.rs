//! `r1cs info`, `r1cs print` and `wtns check`.

use std::collections::HashMap;

use serde_json::json;
use snarkjet_algebra::CurveId;
use snarkjet_formats::Progress;
use snarkjet_formats::json::export::by_wire;
use snarkjet_formats::r1cs::R1cs;
use snarkjet_formats::sym::Sym;
use snarkjet_formats::wtns::Wtns;

use crate::args::Args;
use crate::command::{Command, Group};
use crate::failure::{Failure, Outcome};
use crate::files;
use crate::progress::Bar;
use crate::{json, options, output};

pub const INFO: Command = Command {
    name: "r1cs info",
    aliases: &["ri", "info"],
    group: Group::Inspection,
    summary: "Show a circuit's curve and sizes",
    arguments: "[circuit.r1cs]",
    options: &[options::JSON],
    run: info,
};

pub const PRINT: Command = Command {
    name: "r1cs print",
    aliases: &["rp", "print"],
    group: Group::Inspection,
    summary: "Show every constraint, with its signals' names",
    arguments: "[circuit.r1cs] [circuit.sym]",
    options: &[],
    run: print,
};

pub const CHECK: Command = Command {
    name: "wtns check",
    aliases: &["wchk"],
    group: Group::Inspection,
    summary: "Check a witness against every constraint",
    arguments: "[circuit.r1cs] [witness.wtns]",
    options: &[options::JSON],
    run: check,
};

fn info(args: &Args) -> Outcome {
    let circuit = R1cs::parse(files::open(args.path(0))?)?;
    let header = circuit.header();
    output::info(match header.prime.curve() {
        Some(CurveId::Bn254) => "Curve: bn-128".to_owned(),
        Some(CurveId::Bls12_381) => "Curve: bls12-381".to_owned(),
        None => format!("Unknown Curve. Prime: {}", header.prime.value()),
    });
    let counts: [(&str, u64); 6] = [
        ("Wires", header.wires.into()),
        ("Constraints", header.constraints.into()),
        ("Private Inputs", header.private_inputs.into()),
        ("Public Inputs", header.public_inputs.into()),
        ("Labels", header.labels),
        ("Outputs", header.outputs.into()),
    ];
    counts.iter().for_each(|(name, count)| output::info(format_args!("# of {name}: {count}")));
    json::report(json!({
        "curve": header.prime.curve().map(|curve| curve.to_string()),
        "prime": header.prime.value().to_string(),
        "wires": header.wires,
        "constraints": header.constraints,
        "private_inputs": header.private_inputs,
        "public_inputs": header.public_inputs,
        "labels": header.labels,
        "outputs": header.outputs,
    }));
    Ok(())
}

fn print(args: &Args) -> Outcome {
    let circuit = R1cs::parse(files::open(args.path(0))?)?;
    let default = args.path(0).with_extension("sym");
    let sym = Sym::parse(&files::open(args.given(1).unwrap_or(&default))?)?;
    let mut names: HashMap<u32, Vec<&str>> = HashMap::from([(0, vec!["1"])]);
    for symbol in sym.symbols() {
        if let Some(wire) = symbol.wire {
            names.entry(wire).or_default().push(symbol.name);
        }
    }
    let prime = circuit.header().prime.value();
    let (constraints, bar) = (circuit.constraints()?, Bar::start());
    // On a terminal, or through a pager or filter, the lines would run into the bar.
    let is_saved = std::fs::metadata("/dev/stdout").is_ok_and(|stdout| stdout.is_file());
    let progress: &dyn Progress = if is_saved { &bar } else { &() };
    for sides in progress.follow("Printing the constraints", constraints.iter()) {
        let [a, b, c] = sides.map(|side| {
            let terms = by_wire(side, &prime).into_iter().map(|(wire, coefficient)| {
                let name =
                    names.get(&wire).map_or_else(|| format!("wire[{wire}]"), |all| all.join("|"));
                if coefficient == 1u8.into() { name } else { format!("{coefficient}{name}") }
            });
            terms.collect::<Vec<_>>().join(" +")
        });
        output::info(format_args!("[ {a} ] * [ {b} ] - [ {c} ] = 0"));
    }
    Ok(files::check_inputs()?)
}

fn check(args: &Args) -> Outcome {
    let circuit = R1cs::parse(files::open(args.path(0))?)?;
    let witness = Wtns::parse(files::open(args.path(1))?)?;
    let (header, name) = (circuit.header(), circuit.file().name());
    let unfit = |cause: String| {
        let reason = format!("it does not fit {name}: {cause}");
        json::report(json::invalid(&reason));
        Err(Failure::in_file(args.path(1), reason))
    };
    if *witness.prime() != header.prime {
        return unfit(format!(
            "the witness is for {}, but the circuit is for {}",
            witness.prime(),
            header.prime
        ));
    } else if witness.wires() != header.wires as usize {
        return unfit(format!("{} wires expected, {} given", header.wires, witness.wires()));
    } else if witness
        .values()
        .next()
        .is_none_or(|one| one[0] != 1 || one[1..].iter().any(|&byte| byte != 0))
    {
        return unfit("its first value is not 1".to_owned());
    }
    let broken = circuit.constraints()?.first_broken(&witness, &Bar::start());
    files::check_inputs()?;
    let Some(row) = broken else {
        if !circuit.custom_gate_uses()?.is_empty() {
            let reason = format!(
                "its ordinary constraints hold, but the custom gates of {name} cannot be checked: \
                 an r1cs does not say what they require"
            );
            json::report(json::invalid(&reason));
            return Err(Failure::in_file(args.path(1), reason));
        }
        output::info("WITNESS IS CORRECT");
        output::info("WITNESS CHECKING FINISHED SUCCESSFULLY");
        json::report(json::valid());
        return Ok(());
    };
    output::objection(format_args!("··· aborting checking process at constraint {row}"));
    output::objection("WITNESS IS NOT CORRECT");
    output::objection("WITNESS CHECKING FINISHED UNSUCCESSFULLY");
    let reason = format!("it breaks constraint {row} of {name}, counting from 0");
    json::report(json!({"valid": false, "reason": reason, "constraint": row}));
    Err(Failure::in_file(args.path(1), reason))
}
