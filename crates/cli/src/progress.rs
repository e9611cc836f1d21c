//! Showing how far a long step has come, on stderr.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use snarkjet::Progress;

use crate::output;

/// A step that ends sooner shows nothing.
const QUIET: Duration = Duration::from_secs(1);
/// How often a log, where a bar cannot be redrawn, gets a line.
const BETWEEN_LINES: Duration = Duration::from_secs(30);

/// A bar with the time left, which is cleared when dropped.
pub struct Bar {
    bar: ProgressBar,
    start: Instant,
    on_terminal: bool,
    last_line: Mutex<Instant>,
}

impl Bar {
    pub fn start() -> Self {
        let style = ProgressStyle::with_template("{msg:28} [{wide_bar}] {percent:>3}%, {eta} left");
        let bar =
            ProgressBar::hidden().with_style(style.expect("it is valid").progress_chars("=> "));
        let start = Instant::now();
        Self { bar, start, on_terminal: io::stderr().is_terminal(), last_line: Mutex::new(start) }
    }
}

impl Progress for Bar {
    fn begin(&self, task: &'static str, total: u64) {
        self.bar
            .suspend(|| tracing::debug!("{:8.3} s  {task}", self.start.elapsed().as_secs_f64()));
        self.bar.reset();
        self.bar.set_length(total);
        self.bar.set_message(task);
    }

    fn advance(&self, units: u64) {
        self.bar.inc(units);
        if self.on_terminal {
            if self.bar.is_hidden() && self.start.elapsed() > QUIET {
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
                self.bar.tick();
            }
        } else if let Ok(mut last) = self.last_line.try_lock()
            && last.elapsed() > BETWEEN_LINES
        {
            *last = Instant::now();
            let percent =
                100.0 * self.bar.position() as f64 / self.bar.length().unwrap_or(1) as f64;
            let (task, left) = (self.bar.message(), HumanDuration(self.bar.eta()));
            output::note(format_args!("{task}: {percent:.0}%, {left} left"));
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
        tracing::debug!("{:8.3} s  Done", self.start.elapsed().as_secs_f64());
    }
}
