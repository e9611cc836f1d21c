//! The functions of a tape that the interpreter runs.

use serde::{Deserialize, Serialize};
use snarkjet_algebra::wide::{self, Wide};

use super::{Shared, Slot};
use crate::limits::Budget;
use crate::native::Declined;
use crate::native::cells::Cells;
use crate::native::code::ELEMENT_BYTES;
use crate::native::machine::{Logged, Machine, Mode, Stop};
use crate::native::program::Program;
use crate::native::trace::CallSite;
use crate::native::value::Value;
use crate::native::words::Words;

/// A tape may reach a call before the guard that excludes its arguments, so the call might not end.
const MOST_STEPS: u64 = 1 << 27;

#[derive(Serialize, Deserialize)]
pub struct CallTask {
    pub site: CallSite,
    pub condition: Slot,
    pub arguments: Vec<Option<Slot>>,
    /// The elements of the result that are used.
    pub exports: Vec<u32>,
}

/// A call that prints has no place in the tape's log.
struct Silent;

impl Mode for Silent {
    fn log(&mut self, _: Logged<Value>) -> Result<(), Stop> {
        Err(Stop::Declined)
    }
}

/// A machine for one call after another.
pub struct Caller<'a>(Machine<'a, Silent>);

impl<'a> Caller<'a> {
    pub fn new(
        program: &'a Program,
        largest_result: usize,
        budget: &'a Budget,
    ) -> Result<Self, Declined> {
        let cells = Cells::for_calls(program, largest_result)?;
        Ok(Self(Machine::new(program, cells, Words::for_calls(program), Silent, budget)))
    }

    pub(super) fn run(
        &mut self,
        call: &CallTask,
        shared: Shared<'_>,
        exports: &mut [Wide],
    ) -> Result<(), Declined> {
        let (machine, site) = (&mut self.0, call.site);
        let field = &machine.program.field;
        if shared.value(field, call.condition) == Value::Small(0) {
            exports.fill(wide::ZERO);
            return Ok(());
        }
        let result = site.result..site.result + site.result_len * ELEMENT_BYTES;
        let first =
            machine.cells.start_call(site.pages, site.frame, call.arguments.len(), result)?;
        for (cell, argument) in (first..).zip(&call.arguments) {
            machine
                .cells
                .set(cell, argument.map_or(Value::Unset, |slot| shared.value(field, slot)));
        }
        machine.words.stack_top = site.frame;
        machine.fuel.set(MOST_STEPS);
        if machine.call(site.function, [site.result, site.result_len])? != 0 {
            return Err(Declined);
        }
        for (export, &element) in exports.iter_mut().zip(&call.exports) {
            *export = machine.cells.get(element as usize).element(field).ok_or(Declined)?;
        }
        Ok(())
    }
}
