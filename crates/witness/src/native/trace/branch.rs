//! If-conversion of branches that depend on an input.
//!
//! Both arms are traced, each under an undo log, and every cell that either wrote becomes a select
//! between their values. An arm that fails becomes a guard that it is not taken.

use std::collections::BTreeMap;

use super::graph::{ONE, ZERO};
use super::{Id, Tracing};
use crate::native::code::{Branch, Instruction, Registers};
use crate::native::machine::{Frame, Stop};
use crate::native::value::Value;

/// What a write takes in the copy of an arm's journal, and in its half-full B-tree.
const BYTES_PER_WRITE: usize = 3 * size_of::<(usize, Value)>();

/// The state at the end of one arm of a branch.
struct Arm {
    cells: BTreeMap<usize, Value>,
    registers: Registers,
}

/// Follows `branch`, which stands before `next`, and gives the position to go on from.
pub fn follow(
    machine: &mut Tracing<'_, '_>,
    frame: &mut Frame<'_>,
    next: usize,
    branch: Branch,
    condition: Id,
) -> Result<usize, Stop> {
    let start = |truth: bool| if truth == branch.when { branch.target as usize } else { next };
    let condition = machine.mode.trace.graph.truth(condition);
    let bit = |machine: &mut Tracing<'_, '_>, truth: bool| match truth {
        true => condition,
        false => machine.mode.trace.graph.select(condition, ZERO, ONE),
    };
    for truth in [true, false] {
        if fails_at_once(frame, start(!truth), branch, !truth) {
            let holds = bit(machine, truth);
            machine.mode.guard(holds);
            return Ok(start(truth));
        }
    }
    if machine.mode.is_in_function || !machine.can_nest() {
        return Err(Stop::Declined);
    }

    machine.fuel.burn()?;
    let mut arms = Vec::new();
    for truth in [true, false] {
        let [taken, other] = [truth, !truth].map(|truth| bit(machine, truth));
        match run_arm(machine, frame, start(truth)..branch.join as usize, taken) {
            Ok(arm) => arms.push(arm),
            Err(Stop::Failed) => machine.mode.guard(other),
            Err(stop) => return Err(stop),
        }
    }
    let (if_true, if_false) = arms.first().zip(arms.last()).ok_or(Stop::Failed)?;
    let only_false = if_false.cells.keys().filter(|cell| !if_true.cells.contains_key(cell));
    for &cell in if_true.cells.keys().chain(only_false) {
        machine.cells.prepare_write(cell)?;
        let (graph, before) = (&mut machine.mode.trace.graph, machine.cells.get(cell));
        let [a, b] =
            [if_true, if_false].map(|arm| graph.id(*arm.cells.get(&cell).unwrap_or(&before)));
        let chosen = a.zip(b).map(|(a, b)| graph.select(condition, a, b));
        machine.cells.set(cell, chosen.map_or(Value::Unset, |id| graph.value(id)));
        machine.mode.check_size()?;
    }
    // The registers that the two ways set differently are scratch, which circom sets before use.
    frame.registers = if_true.registers;
    Ok(branch.join as usize)
}

/// Whether the code at `position` reports an error, given the `truth` of what `branch` tested.
/// An assertion on whole arrays tests the same element again after its loop.
fn fails_at_once(frame: &Frame<'_>, position: usize, branch: Branch, truth: bool) -> bool {
    let address = |branch: &Branch| branch.condition.at(&frame.registers);
    let position = match frame.code.instructions.get(position) {
        Some(Instruction::Branch(again)) if address(again) == address(&branch) => {
            if again.when == truth { again.target as usize } else { position + 1 }
        }
        _ => position,
    };
    frame.code.instructions.get(position) == Some(&Instruction::Fail)
}

/// Traces `code` as if the bit `taken` were 1, then puts everything back.
fn run_arm(
    machine: &mut Tracing<'_, '_>,
    frame: &Frame<'_>,
    code: std::ops::Range<usize>,
    taken: Id,
) -> Result<Arm, Stop> {
    let (outer_condition, stack_top) = (machine.mode.condition, machine.words.stack_top);
    let (top, pages) = (machine.cells.stack_cell(stack_top)?, machine.cells.pages());
    let mark = machine.cells.open_journal();
    machine.mode.condition = machine.mode.trace.graph.select(outer_condition, taken, ZERO);
    machine.mode.open_arms += 1;

    let mut frame = Frame { code: frame.code, registers: frame.registers };
    let outcome = machine.run(&mut frame, code.start, code.end);

    machine.mode.open_arms -= 1;
    (machine.mode.condition, machine.words.stack_top) = (outer_condition, stack_top);
    machine.mode.headroom.claim((machine.cells.journal_len() - mark) * BYTES_PER_WRITE)?;
    let journal = machine.cells.close_journal(mark);
    let mut cells = BTreeMap::new();
    for (cell, before) in journal.into_iter().rev().filter(|(cell, _)| *cell < top) {
        cells.entry(cell).or_insert(machine.cells.get(cell));
        machine.cells.set(cell, before);
    }
    machine.forget_from(top)?;
    machine.cells.set_pages(pages);
    match outcome? {
        None => Ok(Arm { cells, registers: frame.registers }),
        Some(_) => Err(Stop::Declined),
    }
}
