//! The constraints that a witness breaks, in words.

use std::collections::{BTreeSet, HashMap};

use num_bigint::BigUint;
use snarkjet_formats::json::export::by_wire;
use snarkjet_formats::r1cs::{Combination, R1cs};
use snarkjet_formats::wtns::Wtns;

use super::Inspector;
use super::constraints::misfit;
use super::names::{mismatch, scan_names};
use crate::Result;
use crate::ceremony::{parsed, refuse_cancelled};
use crate::files::{Source, reading};

impl Inspector<'_> {
    /// Gives `line` each constraint that the witness breaks, with the names of the sym file. If
    /// `with_values`, a line follows for each of its signals, which may well be private.
    pub fn describe_broken(
        &self,
        r1cs: &Source,
        wtns: &Source,
        sym: &Source,
        with_values: bool,
        mut line: impl FnMut(&str),
    ) -> Result<()> {
        let (circuit, witness) = (parsed(r1cs, R1cs::parse)?, parsed(wtns, Wtns::parse)?);
        reading(&[r1cs, wtns], || {
            if let Some(cause) = misfit(&circuit, &witness) {
                return Err(mismatch(wtns, r1cs, &cause));
            }
            let (constraints, header) = (circuit.constraints()?, circuit.header());
            let broken = constraints.all_broken(&witness, (self.progress, &self.cancellation));
            refuse_cancelled(&self.cancellation)?;

            // Wire 0 is the constant 1.
            let wires_of = |row| -> BTreeSet<u32> {
                let wires = constraints.get(row).into_iter().flatten().map(|(wire, _)| wire);
                wires.filter(|&wire| wire != 0).collect()
            };
            let wires = BTreeSet::from_iter(broken.iter().flat_map(|&row| wires_of(row)));
            let mut names = HashMap::new();
            scan_names(&circuit, [r1cs, sym], |wire, name| {
                if wires.contains(&wire) {
                    names.entry(wire).or_insert_with(|| name.escape_debug().to_string());
                }
            })?;

            let prime = header.prime.value();
            for &row in &broken {
                refuse_cancelled(&self.cancellation)?;
                let [a, b, c] = constraints.get(row).map(|side| sum(side, &names, &prime));
                line(&match (a.as_str(), b.as_str()) {
                    ("0", _) | (_, "0") => format!("constraint {row}: {c} = 0"),
                    _ => format!("constraint {row}: ({a}) * ({b}) = {c}"),
                });
                for wire in wires_of(row).into_iter().filter(|_| with_values) {
                    let value = witness.values().nth(wire as usize).expect("the witness fits");
                    let (sign, size) = signed(BigUint::from_bytes_le(value), &prime);
                    line(&format!("  {} = {}{size}", names[&wire], sign.trim_matches('+')));
                }
            }
            Ok(())
        })
    }
}

/// A linear combination, such as `-main.a + 3*main.b - 1`.
fn sum(side: Combination<'_>, names: &HashMap<u32, String>, prime: &BigUint) -> String {
    let mut terms = by_wire(side, prime);
    let constant = terms.remove_entry(&0);
    let mut text = String::new();
    for (wire, coefficient) in terms.into_iter().chain(constant) {
        let (sign, size) = signed(coefficient, prime);
        text += &match text.is_empty() {
            true => sign.trim_matches('+').to_owned(),
            false => format!(" {sign} "),
        };
        text += &match names.get(&wire) {
            None => size.to_string(),
            Some(name) if size == 1u8.into() => name.clone(),
            Some(name) => format!("{size}*{name}"),
        };
    }
    if text.is_empty() { "0".to_owned() } else { text }
}

/// The sign and the size of the integer nearest to 0 that `element` stands for.
fn signed(element: BigUint, prime: &BigUint) -> (&'static str, BigUint) {
    let negated = prime - &element;
    if negated < element { ("-", negated) } else { ("+", element) }
}
