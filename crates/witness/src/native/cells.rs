//! The field elements of a module's memory: one word each, with a second array for wide values.
//!
//! Any access that is not to a whole signal, constant or stack slot is declined, since what the
//! module would find there depends on how it encodes elements.

use std::ops::Range;

use super::Declined;
use super::arithmetic::Field;
use super::code::ELEMENT_BYTES;
use super::program::Program;
use crate::secret::wipe;
use crate::wide::Wide;

/// How many elements the stack may hold. In WebAssembly even untouched memory has its cost.
pub const STACK_CELLS: usize = if cfg!(target_family = "wasm") { 1 << 18 } else { 1 << 20 };

/// How many writes the open journals may hold together.
const LONGEST_JOURNAL: usize = 1 << 20;

// An even tag is twice a small value. The last two kinds hold a number from bit 2 on.
const WIDE: i64 = 1;
const UNSET: i64 = 3;
const NODE: i64 = 1 << 34 | 1;
const WIDE_CONSTANT: i64 = 1 << 35 | 1;

/// One of a module's constants as a tag, so that copying a table of them moves no wide value.
#[derive(Clone, Copy, Debug)]
pub struct Constant(i64);

impl Constant {
    #[inline]
    pub fn at(program: &Program, address: u32) -> Option<Self> {
        let offset = address.checked_sub(program.layout.constants)?;
        let index = offset.is_multiple_of(ELEMENT_BYTES).then_some(offset / ELEMENT_BYTES)?;
        Some(Self(match program.constants.get(index as usize)? {
            Value::Small(small) => small << 1,
            _ => WIDE_CONSTANT | i64::from(index) << 2,
        }))
    }
}

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Small(i64),
    /// An element that is not small.
    Wide(Wide),
    /// While tracing, the node for a value that depends on the inputs.
    Unknown(u32),
    /// What the module would hold here is not known.
    Unset,
}

impl Value {
    #[inline(always)]
    pub fn of(field: &Field, element: Wide) -> Self {
        field.narrow(&element).map_or(Self::Wide(element), Self::Small)
    }

    /// The element, if it is known.
    #[inline(always)]
    pub fn element(self, field: &Field) -> Option<Wide> {
        match self {
            Self::Small(small) => Some(field.widen(small)),
            Self::Wide(element) => Some(element),
            Self::Unknown(_) | Self::Unset => None,
        }
    }
}

/// The cells that a stretch of code has written, each with what it held before.
pub type Journal = Vec<(usize, Value)>;

/// Signals, constants and the stack, in the order of their addresses. Wiped when dropped.
pub struct Cells {
    /// Reaches as far as the stack has been used.
    tags: Vec<i64>,
    wide: Vec<Wide>,
    /// The addresses that cell 0 would have, below `boundary` and from it on.
    origins: [u32; 2],
    boundary: u32,
    /// The tag of a stack slot that has not been written.
    fresh: i64,
    read_only: Range<usize>,
    /// The start and length of the cells whose writes need a closer look.
    fence: (usize, usize),
    journal: Journal,
    open_journals: usize,
    /// The addresses of a lone call's result, which goes to the first cells.
    result: Range<u32>,
    first_constant: usize,
    first_stack_cell: usize,
    most_cells_used: usize,
}

impl Cells {
    /// The memory of a whole run. A trace takes no stack slot as known until it is written.
    pub fn for_run(program: &Program, is_trace: bool) -> Result<Self, Declined> {
        let layout = program.layout;
        let first_constant = ((layout.constants - layout.signals) / ELEMENT_BYTES) as usize + 1;
        let mut cells = Self::new(program, program.signal_count()..first_constant)?;
        cells.origins[0] = layout.signals;
        cells.fresh = if is_trace { UNSET } else { 0 };
        cells.set(0, Value::Small(1));
        Ok(cells)
    }

    /// The memory for lone calls of functions, with no signals, and results up to this size.
    pub fn for_calls(program: &Program, largest_result: usize) -> Result<Self, Declined> {
        Self::new(program, 0..largest_result)
    }

    /// Declines if the system lacks the memory.
    fn new(program: &Program, gap: Range<usize>) -> Result<Self, Declined> {
        let boundary = program.layout.constants;
        let origin = boundary.wrapping_sub((gap.end as u32).wrapping_mul(ELEMENT_BYTES));
        let first_stack_cell = gap.end + program.constants.len();
        let addressable = ((u32::MAX - program.layout.stack) / ELEMENT_BYTES) as usize;
        // Nothing is moved later, which would leave a copy. Untouched memory costs nothing.
        let capacity = first_stack_cell + STACK_CELLS.min(addressable);
        let mut tags = Vec::new();
        tags.try_reserve_exact(capacity).map_err(|_| Declined)?;
        let mut cells = Self {
            tags,
            wide: bytemuck::try_zeroed_vec(capacity).map_err(|()| Declined)?,
            origins: [origin; 2],
            boundary,
            fresh: UNSET,
            read_only: gap.start..first_stack_cell,
            fence: (gap.start, first_stack_cell - gap.start),
            journal: Journal::new(),
            open_journals: 0,
            result: 0..0,
            first_constant: gap.end,
            first_stack_cell,
            most_cells_used: 0,
        };
        cells.tags.resize(first_stack_cell, 0);
        cells.tags[gap.clone()].fill(UNSET);
        (gap.end..).zip(&program.constants).for_each(|(cell, &value)| cells.set(cell, value));
        Ok(cells)
    }

    /// Starts a lone call with its frame at `frame`, and gives that cell. All below is unset.
    pub fn start_call(
        &mut self,
        frame: u32,
        arguments: usize,
        result: Range<u32>,
    ) -> Result<usize, Declined> {
        self.forget_from(self.first_stack_cell);
        let cell = Some(self.cell_at(frame)).filter(|&cell| cell >= self.first_stack_cell);
        let cell = cell.ok_or(Declined)?;
        self.reach(cell.saturating_add(arguments))?;
        self.tags[..result.len() / ELEMENT_BYTES as usize].fill(UNSET);
        (self.read_only, self.fence, self.result) = (0..cell, (0, cell), result);
        Ok(cell)
    }

    /// Makes the stack fresh again from `cell` on.
    pub fn forget_from(&mut self, cell: usize) {
        self.most_cells_used = self.most_cells_used.max(self.tags.len());
        self.tags.truncate(cell.max(self.first_stack_cell));
    }

    /// One more than the highest cell in use.
    pub fn end(&self) -> usize {
        self.tags.len()
    }

    /// Starts recording writes, within any journal that is open, and gives a mark for closing it.
    pub fn open_journal(&mut self) -> usize {
        self.open_journals += 1;
        self.fence = (0, usize::MAX);
        self.journal.len()
    }

    /// The writes since the innermost journal was opened at `mark`.
    pub fn close_journal(&mut self, mark: usize) -> Journal {
        self.open_journals -= 1;
        if self.open_journals == 0 {
            self.fence = (self.read_only.start, self.read_only.len());
        }
        self.journal.split_off(mark)
    }

    /// Divides by 40 so that a remainder gives a number beyond every cell.
    #[inline(always)]
    fn cell_at(&self, address: u32) -> usize {
        const ONE_FIFTH: u32 = 0xcccc_cccd;
        let origin = self.origins[usize::from(address >= self.boundary)];
        address.wrapping_sub(origin).wrapping_mul(ONE_FIFTH).rotate_right(3) as usize
    }

    /// The cell at `address`.
    #[inline(always)]
    pub fn readable(&mut self, address: u32) -> Result<usize, Declined> {
        let cell = self.cell_at(address);
        if cell >= self.tags.len() {
            self.reach(cell)?;
        }
        Ok(cell)
    }

    /// The cell at `address`, which is about to be written.
    #[inline(always)]
    pub fn writable(&mut self, address: u32) -> Result<usize, Declined> {
        let cell = self.cell_at(address);
        if cell < self.tags.len() && cell.wrapping_sub(self.fence.0) >= self.fence.1 {
            Ok(cell)
        } else {
            self.writable_with_care(address)
        }
    }

    #[cold]
    fn writable_with_care(&mut self, address: u32) -> Result<usize, Declined> {
        if self.result.contains(&address) {
            return Ok(((address - self.result.start) / ELEMENT_BYTES) as usize);
        }
        let cell = self.cell_at(address);
        self.prepare_write(cell).map(|()| cell)
    }

    /// Checks that `cell` may be written, and records what it holds if a journal is kept.
    pub fn prepare_write(&mut self, cell: usize) -> Result<(), Declined> {
        if self.read_only.contains(&cell) {
            return Err(Declined);
        }
        if cell >= self.tags.len() {
            self.reach(cell)?;
        }
        if self.open_journals > 0 {
            if self.journal.len() == LONGEST_JOURNAL {
                return Err(Declined);
            }
            self.journal.push((cell, self.get(cell)));
        }
        Ok(())
    }

    #[cold]
    fn reach(&mut self, cell: usize) -> Result<(), Declined> {
        if cell >= self.wide.len() {
            return Err(Declined);
        }
        self.tags.resize(cell + 1, self.fresh);
        Ok(())
    }

    #[inline(always)]
    pub fn small(&self, cell: usize) -> Option<i64> {
        let tag = self.tags[cell];
        (tag & 1 == 0).then_some(tag >> 1)
    }

    #[inline(always)]
    pub fn get(&self, cell: usize) -> Value {
        match self.tags[cell] {
            tag if tag & 1 == 0 => Value::Small(tag >> 1),
            WIDE => Value::Wide(self.wide[cell]),
            UNSET => Value::Unset,
            tag @ WIDE_CONSTANT.. => {
                Value::Wide(self.wide[self.first_constant + (tag >> 2) as u32 as usize])
            }
            tag => Value::Unknown((tag >> 2) as u32),
        }
    }

    #[inline(always)]
    pub fn set(&mut self, cell: usize, value: Value) {
        self.tags[cell] = match value {
            Value::Small(small) => small << 1,
            Value::Wide(element) => {
                self.wide[cell] = element;
                WIDE
            }
            Value::Unset => UNSET,
            Value::Unknown(node) => NODE | i64::from(node) << 2,
        };
    }

    #[inline(always)]
    pub fn copy(&mut self, to: usize, from: usize) {
        let tag = self.tags[from];
        self.tags[to] = tag;
        if tag == WIDE {
            self.wide[to] = self.wide[from];
        }
    }

    /// Copies an array, from its first element on.
    pub fn copy_many(&mut self, to: u32, from: u32, count: u32) -> Result<(), Declined> {
        if let Some(to) = self.writable_run(to, count)
            && let Some(from) = self.run_at(from, count)
            && (from.end <= to.start || to.end <= from.start)
        {
            if to.start < self.read_only.start {
                // Only wide signals are wiped, so the others must get no stale value.
                to.zip(from).for_each(|(to, from)| self.copy(to, from));
                return Ok(());
            }
            self.tags.copy_within(from.clone(), to.start);
            // Arrays are often much longer than their wide part.
            let last = self.tags[from.clone()].iter().rposition(|&tag| tag == WIDE);
            self.wide.copy_within(from.start..from.start + last.map_or(0, |i| i + 1), to.start);
            return Ok(());
        }
        (0..count).map(|i| i.wrapping_mul(ELEMENT_BYTES)).try_for_each(|offset| {
            let from = self.readable(from.wrapping_add(offset))?;
            let to = self.writable(to.wrapping_add(offset))?;
            self.copy(to, from);
            Ok(())
        })
    }

    /// Writes `constants` to the array at `address`.
    #[inline]
    pub fn fill(&mut self, mut address: u32, constants: &[Constant]) -> Result<(), Declined> {
        if constants.len() > 4
            && let Some(run) = self.writable_run(address, constants.len() as u32)
        {
            self.tags[run].iter_mut().zip(constants).for_each(|(tag, constant)| *tag = constant.0);
            return Ok(());
        }
        for constant in constants {
            let cell = self.writable(address)?;
            self.tags[cell] = constant.0;
            address = address.wrapping_add(ELEMENT_BYTES);
        }
        Ok(())
    }

    /// The cells of `count` elements in a row, if they lie in one region.
    #[inline]
    fn run_at(&mut self, address: u32, count: u32) -> Option<Range<usize>> {
        let last_address =
            address.checked_add(count.checked_sub(1)?.checked_mul(ELEMENT_BYTES)?)?;
        let (first, last) = (self.cell_at(address), self.readable(last_address).ok()?);
        (last.checked_sub(first)? + 1 == count as usize).then_some(first..last + 1)
    }

    /// The same, if they can be written without a closer look.
    fn writable_run(&mut self, address: u32, count: u32) -> Option<Range<usize>> {
        let (start, len) = self.fence;
        self.run_at(address, count).filter(|run| run.end <= start || run.start >= start + len)
    }
}

impl Drop for Cells {
    fn drop(&mut self) {
        // Most signals of most circuits are never wide, and their pages are best left untouched.
        let signals = self.tags[..self.read_only.start].chunks(128).zip(self.wide.chunks_mut(128));
        signals.filter(|(tags, _)| tags.contains(&WIDE)).for_each(|(_, wide)| wipe(wide));
        let used = self.most_cells_used.max(self.tags.len());
        wipe(&mut self.wide[self.read_only.start..used]);
        self.tags.resize(used, 0);
        wipe(&mut self.tags);
    }
}
