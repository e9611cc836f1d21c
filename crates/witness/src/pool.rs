//! rayon's thread pool, on a system that may refuse to start it.

use std::error::Error;
use std::panic;
use std::sync::LazyLock;

use rayon::ThreadPoolBuilder;

/// Makes sure that parallel work on this thread, wasmtime's compiler included, has a pool.
///
/// rayon starts its global pool at the first use, and panics from then on if it could not. In that
/// case this thread becomes a pool of one, for good.
pub fn ensure() {
    static HAS_GLOBAL_POOL: LazyLock<bool> = LazyLock::new(|| {
        match ThreadPoolBuilder::new().build_global() {
            Ok(()) => true,
            Err(refusal) if refusal.source().is_some() => {
                tracing::warn!("working on one thread, as no more can be started: {refusal}");
                false
            }
            // Someone else has tried, and rayon has no other way to tell how that went.
            Err(_) => panic::catch_unwind(rayon::current_num_threads).is_ok(),
        }
    });
    // WebAssembly's host starts the pool, and rayon does without one there.
    if !cfg!(target_family = "wasm") && rayon::current_thread_index().is_none() && !*HAS_GLOBAL_POOL
    {
        std::mem::forget(ThreadPoolBuilder::new().num_threads(1).use_current_thread().build());
    }
}
