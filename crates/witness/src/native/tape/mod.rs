//! A trace as a straight-line program.
//!
//! The program is cut into tasks that fit a core's cache. A task reads earlier tasks' exports from
//! two shared arrays, one of words and one of wide values, and appends its own. The tasks of one
//! level do not depend on each other, and run on all cores.

mod block;
mod call;
#[cfg(not(target_family = "wasm"))]
mod check;
mod lower;
mod schedule;

use std::sync::{Mutex, PoisonError};

use block::{Block, RegisterFile};
use call::{CallTask, Caller};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use snarkjet_algebra::wide::Wide;
use snarkjet_device::secret::wipe;

use super::Declined;
use super::arithmetic::Field;
use super::interpret::WIRES_PER_JOB;
use super::machine::Logged;
use super::program::Program;
use super::value::Value;
use crate::input::Entry;
use crate::limits::Budget;
use crate::secret::Secret;
use crate::wires::Wires;

/// A level with fewer operations than this is not worth another thread.
const LEAST_SHARED_WORK: usize = 1 << 12;

/// A position in the shared words or, with the top bit set, in the shared wide values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Slot(u32);

impl Slot {
    const WIDE: u32 = 1 << 31;

    fn new(is_small: bool, position: usize) -> Self {
        Self(position as u32 | if is_small { 0 } else { Self::WIDE })
    }

    fn position(self) -> usize {
        (self.0 & !Self::WIDE) as usize
    }
}

/// The values that earlier levels have exported.
#[derive(Clone, Copy)]
struct Shared<'a> {
    small: &'a [i64],
    wide: &'a [Wide],
}

impl Shared<'_> {
    #[inline(always)]
    fn element(self, field: &Field, slot: Slot) -> Wide {
        if slot.0 < Slot::WIDE {
            field.widen(self.small[slot.position()])
        } else {
            self.wide[slot.position()]
        }
    }

    fn value(self, field: &Field, slot: Slot) -> Value {
        Value::of(field, self.element(field, slot))
    }
}

/// Where one task's exports go.
struct Exports<'a> {
    small: &'a mut [i64],
    wide: &'a mut [Wide],
}

#[derive(Serialize, Deserialize)]
enum Task {
    Block(Block),
    Call(CallTask),
}

impl Task {
    /// How many words and how many wide values it exports.
    fn export_counts(&self) -> (usize, usize) {
        match self {
            Self::Block(block) => (block.small.exports.len(), block.wide.exports.len()),
            Self::Call(call) => (0, call.exports.len()),
        }
    }

    fn work(&self) -> usize {
        match self {
            Self::Block(block) => block.operations.len(),
            Self::Call(call) => 16 * call.arguments.len(),
        }
    }
}

/// A circuit's operations, for any input. It holds nothing that came from an input.
#[derive(Serialize, Deserialize)]
pub struct Tape {
    /// The start of the shared arrays: constants, and places for the inputs.
    first_small: Vec<i64>,
    first_wide: Vec<Wide>,
    /// Each input signal that is used, in order, with its place among the wide values.
    inputs: Vec<(u32, Slot)>,
    levels: Vec<Vec<Task>>,
    wires: Vec<Slot>,
    log: Vec<(Slot, Logged<Slot>)>,
    largest_result: usize,
    /// Wiped memory of earlier runs, since fresh pages would cost as much as the arithmetic.
    #[serde(skip)]
    spare_arrays: Pool<(Vec<i64>, Vec<Wide>)>,
    #[serde(skip)]
    spare_registers: Pool<RegisterFile>,
}

impl Tape {
    /// The wires. The `log()` lines go to `print` once every task has run.
    pub fn run(
        &self,
        program: &Program,
        inputs: &[Entry],
        print: &mut dyn FnMut(String),
        budget: &Budget,
    ) -> Result<Wires, Declined> {
        let (small, wide) = self.spare_arrays.take().map_or_else(|| self.new_arrays(), Ok)?;
        let (mut small, mut wide) = (Secret(small), Secret(wide));
        small.0[..self.first_small.len()].copy_from_slice(&self.first_small);
        wide.0[..self.first_wide.len()].copy_from_slice(&self.first_wide);
        for entry in inputs {
            for (signal, value) in
                program.input_signals(entry.hash()).ok_or(Declined)?.zip(&entry.values.0)
            {
                if let Ok(input) =
                    self.inputs.binary_search_by_key(&signal, |input| input.0 as usize)
                {
                    wide.0[self.inputs[input].1.position()] = *value;
                }
            }
        }

        let mut run = || {
            self.run_levels(program, Exports { small: &mut small.0, wide: &mut wide.0 }, budget)?;
            let outcome = self.collect(program, Shared { small: &small.0, wide: &wide.0 });
            wipe(&mut small.0, 0);
            wide.0.par_chunks_mut(WIRES_PER_JOB).for_each(|part| wipe(part, Wide::default()));
            self.spare_arrays.put((std::mem::take(&mut small.0), std::mem::take(&mut wide.0)));
            outcome
        };
        // Run from inside the pool, so that this thread works on each level instead of sleeping on
        // it.
        let (wires, lines) =
            if self.wires.len() > WIRES_PER_JOB { rayon::scope(|_| run()) } else { run() }?;
        lines.into_iter().for_each(print);
        Ok(wires)
    }

    /// The memory that a run takes: the shared arrays, and the wires.
    pub fn bytes_per_run(&self) -> usize {
        let (small, wide) = self.array_lens();
        small * size_of::<i64>() + (wide + self.wires.len()) * size_of::<Wide>()
    }

    fn array_lens(&self) -> (usize, usize) {
        let counts = self.levels.iter().flatten().map(Task::export_counts);
        let first = (self.first_small.len(), self.first_wide.len());
        counts.fold(first, |sum, count| (sum.0 + count.0, sum.1 + count.1))
    }

    fn new_arrays(&self) -> Result<(Vec<i64>, Vec<Wide>), Declined> {
        let (small, wide) = self.array_lens();
        let arrays = bytemuck::try_zeroed_vec(small).ok().zip(bytemuck::try_zeroed_vec(wide).ok());
        arrays.ok_or(Declined)
    }

    fn run_levels(
        &self,
        program: &Program,
        arrays: Exports<'_>,
        budget: &Budget,
    ) -> Result<(), Declined> {
        let callers = Pool::default();
        let (mut small_len, mut wide_len) = (self.first_small.len(), self.first_wide.len());
        for level in &self.levels {
            if budget.must_stop() {
                return Err(Declined);
            }
            let (small, mut later_small) = arrays.small.split_at_mut(small_len);
            let (wide, mut later_wide) = arrays.wide.split_at_mut(wide_len);
            let shared = Shared { small, wide };
            let mut jobs = Vec::with_capacity(level.len());
            for task in level {
                let (small_count, wide_count) = task.export_counts();
                let small = later_small.split_off_mut(..small_count).ok_or(Declined)?;
                let wide = later_wide.split_off_mut(..wide_count).ok_or(Declined)?;
                jobs.push((task, Exports { small, wide }));
                (small_len, wide_len) = (small_len + small_count, wide_len + wide_count);
            }
            let run = |(task, exports): (&Task, Exports<'_>)| match task {
                Task::Block(block) => self.spare_registers.lend(RegisterFile::new, |registers| {
                    block.run(&program.field, registers, shared, exports)
                }),
                Task::Call(call) => {
                    let new = || Caller::new(program, self.largest_result, budget);
                    callers.lend(new, |caller| caller.run(call, shared, exports.wide))
                }
            };
            if level.len() > 1 && level.iter().map(Task::work).sum::<usize>() >= LEAST_SHARED_WORK {
                jobs.into_par_iter().with_max_len(1).try_for_each(run)?;
            } else {
                jobs.into_iter().try_for_each(run)?;
            }
        }
        Ok(())
    }

    fn collect(
        &self,
        program: &Program,
        shared: Shared<'_>,
    ) -> Result<(Wires, Vec<String>), Declined> {
        let (field, mut log, mut lines) = (&program.field, program.empty_log(), Vec::new());
        for (_, item) in
            self.log.iter().filter(|(bit, _)| shared.value(field, *bit) != Value::Small(0))
        {
            let item = item.try_map(|slot| Some(shared.value(field, slot))).ok_or(Declined)?;
            lines.extend(item.write(program, &mut log)?);
        }
        let mut wires = Wires::default();
        wires.0.try_reserve_exact(self.wires.len()).map_err(|_| Declined)?;
        let slots = self.wires.par_iter().with_min_len(WIRES_PER_JOB);
        slots.map(|&slot| shared.element(field, slot)).collect_into_vec(&mut wires.0);
        Ok((wires, lines))
    }
}

/// Things that are costly to make, for one thread at a time.
struct Pool<T>(Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Pool<T> {
    fn take(&self) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).pop()
    }

    fn put(&self, thing: T) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(thing);
    }

    fn lend(
        &self,
        new: impl FnOnce() -> Result<T, Declined>,
        work: impl FnOnce(&mut T) -> Result<(), Declined>,
    ) -> Result<(), Declined> {
        let mut thing = self.take().map_or_else(new, Ok)?;
        let result = work(&mut thing);
        self.put(thing);
        result
    }
}
