//! Running jobs side by side, so that the host's work overlaps a device's.

use std::thread::{self, ScopedJoinHandle};

use crate::Result;

/// Runs `main` here and `aside` on another thread.
pub(crate) fn both<A, B: Send>(
    main: impl FnOnce() -> Result<A>,
    aside: impl FnOnce() -> Result<B> + Send,
) -> Result<(A, B)> {
    thread::scope(|scope| {
        let thread = scope.spawn(aside);
        let (result, other) = (main(), join(thread));
        Ok((result?, other?))
    })
}

/// Runs `work` on each of `items`, with a thread for each. The results keep their order.
pub(crate) fn each<I: Sync, T: Send>(
    items: &[I],
    work: impl Fn(&I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    thread::scope(|scope| {
        let threads = Vec::from_iter(items.iter().map(|item| scope.spawn(|| work(item))));
        threads.into_iter().map(join).collect()
    })
}

fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
