//! Whether a tape from the cache can be run. Its checksum says only that it is as it was written.

use snarkjet_algebra::wide::{self, Wide};

use super::block::{Bank, Block, Opcode, Operation, REGISTERS};
use super::call::CallTask;
use super::{Slot, Tape, Task};
use crate::native::cells::STACK_CELLS;
use crate::native::code::ELEMENT_BYTES;
use crate::native::machine::Logged;
use crate::native::program::Program;

/// How much of each shared array has been filled.
#[derive(Clone, Copy)]
struct Filled {
    small: usize,
    wide: usize,
}

impl Filled {
    fn has(self, slot: Slot) -> bool {
        slot.position() < if slot.0 < Slot::WIDE { self.small } else { self.wide }
    }
}

impl Tape {
    /// Whether each position and constant is in range, so that running it on `program` cannot
    /// panic.
    pub fn fits(&self, program: &Program) -> bool {
        let is_element = |value: &Wide| wide::is_less(value, program.field.prime());
        let mut filled = Filled { small: self.first_small.len(), wide: self.first_wide.len() };
        let starts_well = self.first_wide.iter().all(is_element)
            && self.inputs.iter().all(|(_, slot)| slot.position() < filled.wide)
            && self.largest_result <= program.signal_count() + STACK_CELLS;
        for level in &self.levels {
            let earlier = filled;
            for task in level {
                let fits = match task {
                    Task::Block(block) => block_fits(block, earlier, is_element),
                    Task::Call(call) => call_fits(call, earlier, self.largest_result),
                };
                if !fits {
                    return false;
                }
                let (small, wide) = task.export_counts();
                filled = Filled { small: filled.small + small, wide: filled.wide + wide };
            }
        }
        let is_logged_well = |&(bit, item): &(Slot, Logged<Slot>)| {
            filled.has(bit) && item.try_map(|slot| filled.has(slot).then_some(())).is_some()
        };
        starts_well
            && self.wires.len() == program.wire_signals().len()
            && self.wires.iter().all(|&slot| filled.has(slot))
            && self.log.iter().all(is_logged_well)
    }
}

fn block_fits(block: &Block, earlier: Filled, is_element: impl Fn(&Wide) -> bool) -> bool {
    bank_fits(&block.small, earlier.small)
        && bank_fits(&block.wide, earlier.wide)
        && block.wide.constants.iter().all(|(_, value)| is_element(value))
        && inversions_fit(&block.operations)
}

fn bank_fits<T>(bank: &Bank<T>, filled: usize) -> bool {
    bank.len <= REGISTERS && bank.imports.iter().all(|&(_, position)| (position as usize) < filled)
}

/// Whether each run of inversions ends before the next starts, and within the block.
fn inversions_fit(operations: &[Operation]) -> bool {
    let mut end = 0;
    for (position, operation) in operations.iter().enumerate() {
        if let (Opcode::Invert, [_, count @ 1..=u16::MAX, _]) =
            (operation.opcode, operation.operands)
        {
            if position < end {
                return false;
            }
            end = position + usize::from(count);
        }
    }
    end <= operations.len()
}

fn call_fits(call: &CallTask, earlier: Filled, largest_result: usize) -> bool {
    let (start, len) = (call.site.result, call.site.result_len);
    len as usize <= largest_result
        && len.checked_mul(ELEMENT_BYTES).and_then(|bytes| bytes.checked_add(start)).is_some()
        && call.exports.iter().all(|&element| element < len)
        && call.arguments.iter().flatten().chain([&call.condition]).all(|&slot| earlier.has(slot))
}
