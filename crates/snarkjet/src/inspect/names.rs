//! The names that a sym file gives to a circuit's wires.

use std::ops::ControlFlow;

use snarkjet_formats::r1cs::R1cs;
use snarkjet_formats::sym;

use crate::files::Source;
use crate::{Error, ErrorKind, Result};

/// Gives `visit` each wire's names, and then fails if `sym` has other signals or wires than `circuit`.
pub(super) fn scan_names(
    circuit: &R1cs,
    [r1cs, sym]: [&Source; 2],
    mut visit: impl FnMut(u32, &str),
) -> Result<()> {
    // A wire's label is the number of its signal. Wire 0 is the constant 1.
    let mut unnamed = Vec::from_iter(circuit.labels()?.map(Some));
    let mut signals = 0;
    sym::scan(&sym.0, |symbol| {
        signals = signals.max(symbol.signal);
        if let Some(wire) = symbol.wire {
            if let Some(label) = unnamed.get_mut(wire as usize) {
                label.take_if(|label| *label == symbol.signal);
            }
            visit(wire, symbol.name);
        }
        ControlFlow::Continue(())
    })?;
    let expected = circuit.header().labels.saturating_sub(1);
    if signals != expected {
        return Err(mismatch(sym, r1cs, &format!("{expected} signals expected, {signals} given")));
    }
    if unnamed.iter().skip(1).any(Option::is_some) {
        let cause = "its signals have other wires, as at another level of `-O`";
        return Err(mismatch(sym, r1cs, cause));
    }
    Ok(())
}

pub(super) fn mismatch(file: &Source, r1cs: &Source, cause: &str) -> Error {
    let message = format!("{} does not fit {}: {cause}", file.name(), r1cs.name());
    Error::new(ErrorKind::Mismatch, message)
}
