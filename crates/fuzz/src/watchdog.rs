//! Ends a run that hangs. It goes by processor time, since on a busy machine the clock means little.
#![allow(unsafe_code)]

use std::io::{self, Write};
use std::sync::{Mutex, Once};
use std::time::Duration;
use std::{process, thread};

const MOST_SECONDS: libc::time_t = 20;

/// The target that is running, and the second at which it began.
static RUNNING: Mutex<Option<(&str, libc::time_t)>> = Mutex::new(None);

/// Aborts the process, which makes libFuzzer save the input, unless it is dropped in time.
pub struct Watchdog;

impl Watchdog {
    pub fn start(target: &'static str) -> Self {
        static THREAD: Once = Once::new();
        THREAD.call_once(|| drop(thread::spawn(watch)));
        *RUNNING.lock().unwrap() = Some((target, processor_seconds()));
        Self
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        *RUNNING.lock().unwrap() = None;
    }
}

fn watch() {
    loop {
        thread::sleep(Duration::from_secs(1));
        if let Some((target, start)) = *RUNNING.lock().unwrap()
            && processor_seconds() - start > MOST_SECONDS
        {
            let _ = writeln!(io::stderr(), "the target `{target}` hangs");
            process::abort();
        }
    }
}

fn processor_seconds() -> libc::time_t {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes only to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &raw mut time) };
    time.tv_sec
}
