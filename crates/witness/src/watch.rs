//! Running code that cannot poll its budget: a compiled module, or another process.
//!
//! It gets a thread of its own. The caller's thread passes on its notices, and interrupts it.

use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use crate::error::Fault;
use crate::limits::Budget;
use crate::notice::{Notice, Reporter};

const POLL: Duration = Duration::from_millis(10);

/// Runs `work`, and calls `interrupt` repeatedly from when `budget` must stop until `work` returns.
pub fn watch<T: Send>(
    budget: &Budget,
    reporter: &mut Reporter<'_>,
    interrupt: impl FnMut(),
    work: impl FnOnce(Sender<Notice>) -> Result<T, Fault> + Send,
) -> Result<T, Fault> {
    let (sender, notices) = mpsc::channel();
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, || work(sender));
        let worker = worker.map_err(no_thread)?;
        let mut watcher = Watcher { budget, notices, interrupt };
        while let Some(notice) = watcher.next() {
            reporter.report(notice);
        }
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

pub fn no_thread(error: std::io::Error) -> Fault {
    Fault::System(format!("cannot start a thread for the witness: {error}"))
}

struct Watcher<'a, F: FnMut()> {
    budget: &'a Budget,
    notices: mpsc::Receiver<Notice>,
    interrupt: F,
}

impl<F: FnMut()> Watcher<'_, F> {
    /// The next notice, or `None` once the work has ended. Cancellation drops the backlog.
    fn next(&mut self) -> Option<Notice> {
        loop {
            if self.budget.must_stop() {
                (self.interrupt)();
            }
            match self.notices.recv_timeout(POLL) {
                Ok(notice) if !self.budget.is_cancelled() => return Some(notice),
                Err(mpsc::RecvTimeoutError::Disconnected) => return None,
                _ => {}
            }
        }
    }
}

impl<F: FnMut()> Drop for Watcher<'_, F> {
    /// If the caller's `notify` panics, the work must end before the scope can.
    fn drop(&mut self) {
        if thread::panicking() {
            self.budget.abandon();
            self.next();
        }
    }
}
