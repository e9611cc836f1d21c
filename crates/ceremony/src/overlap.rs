//! Running jobs side by side, so that the host's work overlaps a device's.

use snarkjet_device::threads;

use crate::Result;

/// Runs `main` here and `aside` on another thread.
pub(crate) fn both<A, B: Send>(
    main: impl FnOnce() -> Result<A>,
    aside: impl FnOnce() -> Result<B> + Send,
) -> Result<(A, B)> {
    let (result, other) = threads::both(main, aside);
    Ok((result?, other?))
}

/// Runs `work` on each of `items`, with a thread for each. The results keep their order.
pub(crate) fn each<I: Sync, T: Send>(
    items: &[I],
    work: impl Fn(&I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    threads::each(items, work).into_iter().collect()
}
