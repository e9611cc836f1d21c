//! How much time and memory one witness may take.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::Cancellation;
use crate::error::Fault;

/// The limits of each calculation, on every tier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Wall-clock time. WebAssembly hosts have no clock, and ignore it.
    pub time: Duration,
    /// In bytes of the module's own memory. The native tiers need about as much as it declares.
    pub memory: u64,
}

impl Default for Limits {
    /// Ten minutes, and all that a module can address.
    fn default() -> Self {
        Self { time: Duration::from_secs(600), memory: 4 << 30 }
    }
}

/// The limits of one calculation that has begun. Clones share it.
#[derive(Clone, Debug)]
pub struct Budget {
    limits: Limits,
    deadline: Option<Instant>,
    cancellation: Cancellation,
    /// Set when the thread that waits for the calculation unwinds.
    abandonment: Cancellation,
    memory_refused: Arc<AtomicBool>,
}

impl Budget {
    pub(crate) fn start(limits: Limits, cancellation: &Cancellation) -> Self {
        let now = (!cfg!(target_family = "wasm")).then(Instant::now);
        let deadline = now.and_then(|now| now.checked_add(limits.time));
        Self {
            limits,
            deadline,
            cancellation: cancellation.clone(),
            abandonment: Cancellation::default(),
            memory_refused: Arc::default(),
        }
    }

    /// Stops the clock for `work`, which depends on no input.
    pub(crate) fn with_clock_paused<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let left = self.time_left();
        let result = work();
        self.deadline = left.and_then(|left| Instant::now().checked_add(left));
        result
    }

    /// The time to the deadline, if there is one.
    fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    fn is_overdue(&self) -> bool {
        self.time_left() == Some(Duration::ZERO)
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled() || self.abandonment.is_cancelled()
    }

    /// Cancels this calculation, and no other that shares its caller's [`Cancellation`].
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn abandon(&self) {
        self.abandonment.cancel();
    }

    /// Whether the calculation is overdue or cancelled.
    pub(crate) fn must_stop(&self) -> bool {
        self.is_cancelled() || self.is_overdue()
    }

    /// Whether a memory may have this size. A refusal is remembered.
    #[inline]
    pub(crate) fn grants(&self, bytes: u64) -> bool {
        let fits = bytes <= self.limits.memory;
        if !fits {
            self.memory_refused.store(true, Ordering::Relaxed);
        }
        fits
    }

    /// Fails if it was cancelled or reached a limit, which then explains whatever else went wrong.
    pub(crate) fn check(&self) -> Result<(), Fault> {
        let Limits { time, memory } = self.limits;
        if self.is_cancelled() {
            Err(Fault::Cancelled)
        } else if self.memory_refused.load(Ordering::Relaxed) {
            let mebibytes = memory as f64 / f64::from(1 << 20);
            Err(Fault::Limit(format!(
                "the witness needs more than its memory limit of {mebibytes} MiB"
            )))
        } else if self.is_overdue() {
            Err(Fault::Limit(format!("the witness took longer than its time limit of {time:?}")))
        } else {
            Ok(())
        }
    }
}
