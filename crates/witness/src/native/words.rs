//! The 32-bit words of a module's memory: the stack's top, the components, and their tables.
//!
//! Any other address is declined. The module keeps its library's scratch space, its signals and its
//! message buffer there, and the machine does not mirror their bytes.

use std::ops::Range;

use super::Declined;
use super::program::Program;

/// Where a module keeps the address of its stack's top.
pub const STACK_TOP: u32 = 0;

pub struct Words {
    pub stack_top: u32,
    /// The address of the first of `components`.
    start: u32,
    components: Vec<u32>,
    /// Which inputs have been set. `init` clears it, and only `setInputSignal` reads it.
    input_state: Range<u32>,
}

impl Words {
    /// Only the stack's top, which is enough for circom's functions.
    pub fn for_calls(program: &Program) -> Self {
        Self {
            stack_top: program.layout.stack,
            start: 0,
            components: Vec::new(),
            input_state: 0..0,
        }
    }

    /// The words of a whole run. Declines if the system lacks the memory.
    pub fn for_run(program: &Program) -> Result<Self, Declined> {
        let layout = program.layout;
        let (start, end) = (layout.signals_end as usize, layout.message_buffer as usize);
        let mut components = bytemuck::try_zeroed_vec((end - start) / 4).map_err(|()| Declined)?;
        let memory: &mut [u8] = bytemuck::cast_slice_mut(&mut components);
        for (address, bytes) in &program.data {
            let address = *address as usize;
            let shared = address.max(start)..(address + bytes.len()).min(start + memory.len());
            if !shared.is_empty() {
                memory[shared.start - start..shared.end - start]
                    .copy_from_slice(&bytes[shared.start - address..shared.end - address]);
            }
        }
        let input_state = layout.input_state..layout.wires;
        Ok(Self { stack_top: layout.stack, start: layout.signals_end, components, input_state })
    }

    #[inline(always)]
    pub fn load(&mut self, address: u32) -> Result<u32, Declined> {
        self.at(address).copied().ok_or(Declined)
    }

    #[inline(always)]
    pub fn store(&mut self, address: u32, value: u32) -> Result<(), Declined> {
        if let Some(word) = self.at(address) {
            *word = value;
        } else if !self.input_state.contains(&address) {
            return Err(Declined);
        }
        Ok(())
    }

    #[inline(always)]
    fn at(&mut self, address: u32) -> Option<&mut u32> {
        if address == STACK_TOP {
            return Some(&mut self.stack_top);
        }
        // The rotation takes a misaligned address beyond every word.
        self.components.get_mut(address.wrapping_sub(self.start).rotate_right(2) as usize)
    }
}
