//! Threads for a process that may not be allowed any more of them.

use std::error::Error;
use std::sync::{Mutex, OnceLock};
use std::thread::{self, ScopedJoinHandle};
use std::{io, panic};

use rayon::ThreadPoolBuilder;

use crate::lock;

/// Makes sure of a rayon pool for this thread. Left to itself, rayon panics if it cannot start one.
pub fn start_pool() -> io::Result<()> {
    static FAILURE: OnceLock<Option<String>> = OnceLock::new();
    if cfg!(target_family = "wasm") || rayon::current_thread_index().is_some() {
        return Ok(());
    }
    // An error with no source says that the pool is there already.
    let start = || Some(ThreadPoolBuilder::new().build_global().err()?.source()?.to_string());
    FAILURE.get_or_init(start).as_ref().map_or(Ok(()), |cause| {
        let advice = "raise the limit on processes or memory, or lower RAYON_NUM_THREADS";
        Err(io::Error::other(format!("cannot start the threads: {cause}; {advice}")))
    })
}

/// Runs `main` here and `aside` on a thread of its own, or afterwards if none can start.
pub fn both<A, B: Send>(main: impl FnOnce() -> A, aside: impl FnOnce() -> B + Send) -> (A, B) {
    let aside = Mutex::new(Some(aside));
    let run = || {
        let aside = lock(&aside).take();
        aside.expect("only one thread runs it")()
    };
    thread::scope(|scope| {
        let thread = thread::Builder::new().spawn_scoped(scope, run);
        (main(), thread.map_or_else(|_| run(), join))
    })
}

/// Runs `work` on each item with a thread of its own, or here if none can start. The results keep
/// their order.
pub fn each<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let work = &work;
    thread::scope(|scope| {
        let start = |item| (item, thread::Builder::new().spawn_scoped(scope, move || work(item)));
        let threads = Vec::from_iter(items.iter().map(start));
        threads.into_iter().map(|(item, thread)| thread.map_or_else(|_| work(item), join)).collect()
    })
}

fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
}
