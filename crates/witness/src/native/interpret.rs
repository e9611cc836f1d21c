//! A whole run on the interpreter.

use rayon::prelude::*;

use super::Declined;
use super::cells::Cells;
use super::machine::{Logged, Machine, Mode, Stop};
use super::program::Program;
use super::value::Value;
use super::words::Words;
use crate::input::Entry;
use crate::limits::Budget;
use crate::log::Log;
use crate::wires::Wires;

/// Fewer wires than this are not worth another thread.
pub const WIRES_PER_JOB: usize = 1 << 14;

struct Logging<'a> {
    program: &'a Program,
    log: Log,
    print: &'a mut dyn FnMut(String),
}

impl Mode for Logging<'_> {
    fn log(&mut self, item: Logged<Value>) -> Result<(), Stop> {
        if let Some(line) = item.write(self.program, &mut self.log)? {
            (self.print)(line);
        }
        Ok(())
    }
}

/// The wires. Each `log()` line goes to `print` as soon as it is finished.
pub fn interpret(
    program: &Program,
    inputs: &[Entry],
    print: &mut dyn FnMut(String),
    budget: &Budget,
) -> Result<Wires, Declined> {
    let (field, signal_count) = (&program.field, program.signal_count());
    let mut cells = Cells::for_run(program, false)?;
    for entry in inputs {
        let signals = program.input_signals(entry.hash());
        for (signal, value) in signals.ok_or(Declined)?.zip(&entry.values.0) {
            cells.set(signal, Value::of(field, *value));
        }
    }
    let logging = Logging { program, log: program.empty_log(), print };
    let mut machine = Machine::new(program, cells, Words::for_run(program)?, logging, budget);
    machine.run_circuit()?;

    let (cells, signals) = (&machine.cells, program.wire_signals());
    let mut wires = Wires::zeroed(signals.len()).ok_or(Declined)?;
    let jobs = wires.0.par_chunks_mut(WIRES_PER_JOB).zip(signals.par_chunks(WIRES_PER_JOB));
    jobs.try_for_each(|(wires, signals)| {
        for (wire, signal) in wires.iter_mut().zip(signals) {
            let signal = Some(u32::from_le_bytes(*signal) as usize).filter(|&s| s < signal_count);
            *wire = cells.get(signal.ok_or(Declined)?).element(field).ok_or(Declined)?;
        }
        Ok::<_, Declined>(())
    })?;
    Ok(wires)
}
