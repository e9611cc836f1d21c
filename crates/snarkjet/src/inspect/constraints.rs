//! A circuit's constraints: in words, and against a witness.

use std::collections::HashMap;

use snarkjet_formats::json::export::by_wire;
use snarkjet_formats::r1cs::R1cs;
use snarkjet_formats::wtns::Wtns;

use super::Inspector;
use super::names::scan_names;
use crate::Result;
use crate::ceremony::{parsed, refuse_cancelled};
use crate::files::{Source, reading};

/// Whether a witness satisfies its circuit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub enum Verdict {
    /// Every constraint holds.
    Correct,
    /// It is no witness for this circuit at all.
    Unfit {
        /// Why, in words.
        cause: String,
    },
    /// A constraint does not hold.
    Broken {
        /// The first such, counting from 0.
        constraint: usize,
    },
    /// The ordinary constraints hold, but an r1cs does not say what its custom gates require.
    UncheckedCustomGates,
}

impl Verdict {
    /// Why the witness is refused, in words that call the circuit `name`, unless it is correct.
    pub fn reason(&self, name: &str) -> Option<String> {
        Some(match self {
            Self::Correct => return None,
            Self::Unfit { cause } => format!("it does not fit {name}: {cause}"),
            Self::Broken { constraint } => {
                format!("it breaks constraint {constraint} of {name}, counting from 0")
            }
            Self::UncheckedCustomGates => format!(
                "its ordinary constraints hold, but the custom gates of {name} cannot be checked: \
                 an r1cs does not say what they require"
            ),
        })
    }
}

impl Inspector<'_> {
    /// Checks a witness against every constraint, over any prime.
    pub fn check_witness(&self, r1cs: &Source, wtns: &Source) -> Result<Verdict> {
        let (circuit, witness) = (parsed(r1cs, R1cs::parse)?, parsed(wtns, Wtns::parse)?);
        reading(&[r1cs, wtns], || {
            if let Some(cause) = misfit(&circuit, &witness) {
                return Ok(Verdict::Unfit { cause });
            }
            let broken =
                circuit.constraints()?.first_broken(&witness, (self.progress, &self.cancellation));
            refuse_cancelled(&self.cancellation)?;
            Ok(match broken {
                Some(constraint) => Verdict::Broken { constraint },
                None if circuit.custom_gate_uses()?.is_empty() => Verdict::Correct,
                None => Verdict::UncheckedCustomGates,
            })
        })
    }

    /// Gives `line` each constraint as snarkjs prints it, with the names of the sym file,
    /// whose signals and wires must match the circuit's.
    pub fn describe_constraints(
        &self,
        r1cs: &Source,
        sym: &Source,
        mut line: impl FnMut(&str),
    ) -> Result<()> {
        let circuit = parsed(r1cs, R1cs::parse)?;
        reading(&[r1cs, sym], || {
            let prime = circuit.header().prime.value();
            let mut names = HashMap::from([(0, "1".to_owned())]);
            scan_names(&circuit, [r1cs, sym], |wire, name| {
                let all = names.entry(wire).and_modify(|all| all.push('|'));
                all.or_default().push_str(name);
            })?;
            let constraints = circuit.constraints()?;
            for sides in self.progress.follow("Printing the constraints", constraints.iter()) {
                refuse_cancelled(&self.cancellation)?;
                let [a, b, c] = sides.map(|side| {
                    let terms = by_wire(side, &prime).into_iter().map(|(wire, coefficient)| {
                        let name =
                            names.get(&wire).map_or_else(|| format!("wire[{wire}]"), String::clone);
                        if coefficient == 1u8.into() {
                            name
                        } else {
                            format!("{coefficient}{name}")
                        }
                    });
                    terms.collect::<Vec<_>>().join(" +")
                });
                line(&format!("[ {a} ] * [ {b} ] - [ {c} ] = 0"));
            }
            Ok(())
        })
    }
}

pub(super) fn misfit(circuit: &R1cs, witness: &Wtns) -> Option<String> {
    let (header, prime) = (circuit.header(), witness.prime());
    let is_one = |value: &[u8]| value[0] == 1 && value[1..].iter().all(|&byte| byte == 0);
    if *prime != header.prime {
        Some(format!("the witness is for {prime}, but the circuit is for {}", header.prime))
    } else if witness.wires() != header.wires as usize {
        Some(format!("{} wires expected, {} given", header.wires, witness.wires()))
    } else {
        (!witness.values().next().is_some_and(is_one))
            .then(|| "its first value is not 1".to_owned())
    }
}
