//! Fuel metering, which keeps the interpreter from running for ever.

use super::Declined;
use crate::limits::Budget;

/// How many steps pass between two looks at the clock.
const STEPS_PER_CHECK: u64 = 1 << 12;

const CELLS_PER_STEP: usize = 1 << 8;

/// A count of steps, which also runs out at a deadline or on cancellation. A step is a jump, a
/// call, an operation on wide values, or a pass over some cells.
pub struct Fuel<'a> {
    ration: u64,
    reserve: u64,
    budget: &'a Budget,
}

impl<'a> Fuel<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { ration: STEPS_PER_CHECK, reserve: u64::MAX, budget }
    }

    /// Allows about this many more.
    pub fn set(&mut self, count: u64) {
        self.reserve = count;
    }

    #[inline(always)]
    pub fn burn(&mut self) -> Result<(), Declined> {
        self.burn_many(1)
    }

    /// Pays for a pass over `count` cells.
    #[inline(always)]
    pub fn burn_for_cells(&mut self, count: usize) -> Result<(), Declined> {
        self.burn_many((count / CELLS_PER_STEP) as u64)
    }

    #[inline(always)]
    fn burn_many(&mut self, steps: u64) -> Result<(), Declined> {
        match self.ration.checked_sub(steps) {
            Some(left) => self.ration = left,
            None => self.refill()?,
        }
        Ok(())
    }

    #[cold]
    fn refill(&mut self) -> Result<(), Declined> {
        let reserve =
            self.reserve.checked_sub(STEPS_PER_CHECK).filter(|_| !self.budget.must_stop());
        (self.reserve, self.ration) = (reserve.ok_or(Declined)?, STEPS_PER_CHECK);
        Ok(())
    }
}
