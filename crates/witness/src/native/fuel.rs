//! What keeps the interpreter from running for ever.

use super::Declined;
use crate::limits::Budget;

/// How many jumps and calls pass between two looks at the clock.
const RATION: u64 = 1 << 12;

/// A count of jumps and calls, which also runs out at a deadline.
pub struct Fuel<'a> {
    ration: u64,
    reserve: u64,
    budget: &'a Budget,
}

impl<'a> Fuel<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { ration: RATION, reserve: u64::MAX, budget }
    }

    /// Allows about this many more.
    pub fn set(&mut self, count: u64) {
        self.reserve = count;
    }

    #[inline(always)]
    pub fn burn(&mut self) -> Result<(), Declined> {
        match self.ration.checked_sub(1) {
            Some(left) => self.ration = left,
            None => self.refill()?,
        }
        Ok(())
    }

    #[cold]
    fn refill(&mut self) -> Result<(), Declined> {
        let reserve = self.reserve.checked_sub(RATION).filter(|_| !self.budget.is_overdue());
        (self.reserve, self.ration) = (reserve.ok_or(Declined)?, RATION);
        Ok(())
    }
}
