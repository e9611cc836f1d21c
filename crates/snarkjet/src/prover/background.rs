//! Blocking work as a future that needs no particular runtime.

use std::future::poll_fn;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use std::{io, thread};

use snarkjet_device::lock;

struct State<T> {
    has_signalled: bool,
    outcome: Option<thread::Result<T>>,
    waker: Waker,
}

/// Runs `work` on a thread of its own. When that calls its argument, the future calls `signalled`.
pub(super) async fn run<T: Send + 'static>(
    work: impl FnOnce(&dyn Fn()) -> T + Send + 'static,
    mut signalled: impl FnMut(),
) -> io::Result<T> {
    let state = State { has_signalled: false, outcome: None, waker: Waker::noop().clone() };
    let state = Arc::new(Mutex::new(state));
    let theirs = Arc::clone(&state);
    thread::Builder::new().spawn(move || {
        let wake = || {
            let waker = lock(&theirs).waker.clone();
            waker.wake();
        };
        let signal = || {
            lock(&theirs).has_signalled = true;
            wake();
        };
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(&signal)));
        lock(&theirs).outcome = Some(outcome);
        wake();
    })?;
    let outcome = poll_fn(|context| {
        let mut state = lock(&state);
        state.waker.clone_from(context.waker());
        let (has_signalled, outcome) =
            (std::mem::take(&mut state.has_signalled), state.outcome.take());
        drop(state);
        if has_signalled {
            signalled();
        }
        outcome.map_or(Poll::Pending, Poll::Ready)
    });
    Ok(outcome.await.unwrap_or_else(|panic| panic::resume_unwind(panic)))
}
