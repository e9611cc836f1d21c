//! rayon's thread pool, on a system that may refuse to start it.

use rayon::ThreadPoolBuilder;

/// Makes sure that parallel work on this thread, wasmtime's compiler included, has a pool.
///
/// If no threads can start, this one becomes a pool of one, for good.
pub fn ensure() {
    if let Err(refusal) = snarkjet_device::threads::start_pool() {
        tracing::warn!("working on one thread: {refusal}");
        std::mem::forget(ThreadPoolBuilder::new().num_threads(1).use_current_thread().build());
    }
}
