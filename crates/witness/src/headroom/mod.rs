//! Whether the system has the memory for optional work, such as tracing.
//!
//! Rust aborts when an ordinary allocation is refused, and a container's limit kills without
//! refusing. So optional work claims its memory here first, and gives up while a margin is still
//! free.

mod cgroup;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crate::native::Declined;

/// What must stay free. glibc serves a block this large by `mmap`, so a probe leaves its heap
/// unchanged. In WebAssembly a probe grows the memory permanently.
const MARGIN: usize = if cfg!(target_family = "wasm") { 4 << 20 } else { 32 << 20 };
/// What each thread may have claimed and not yet allocated.
const MARGIN_PER_THREAD: usize = 1 << 20;
/// How much may be claimed between two probes.
const CREDIT: usize = MARGIN / 2;

/// The claims of one piece of work. After a refusal, all are refused.
#[derive(Default)]
pub struct Headroom {
    credit: AtomicUsize,
    was_refused: AtomicBool,
}

impl Headroom {
    /// Declines unless `bytes` can now be allocated with the margin to spare.
    pub fn claim(&self, bytes: usize) -> Result<(), Declined> {
        match self.credit.fetch_update(Relaxed, Relaxed, |credit| credit.checked_sub(bytes)) {
            Ok(_) if !self.was_refused() => Ok(()),
            _ => self.probe(bytes),
        }
    }

    /// The same without the credit, for use after allocations that were not claimed.
    pub fn probe(&self, bytes: usize) -> Result<(), Declined> {
        let margin = MARGIN + MARGIN_PER_THREAD * rayon::current_num_threads();
        let wanted = bytes.saturating_add(CREDIT + margin);
        if self.was_refused() || !cgroup::has_free(wanted as u64) || !can_allocate(wanted) {
            return Err(self.refuse());
        }
        self.credit.store(CREDIT, Relaxed);
        Ok(())
    }

    /// Records that the system refused an allocation.
    pub fn refuse(&self) -> Declined {
        self.was_refused.store(true, Relaxed);
        Declined
    }

    pub fn was_refused(&self) -> bool {
        self.was_refused.load(Relaxed)
    }
}

/// Allocates a block and frees it untouched, which costs no page.
fn can_allocate(bytes: usize) -> bool {
    let mut block = Vec::<u8>::new();
    let is_granted = block.try_reserve_exact(bytes).is_ok();
    std::hint::black_box(block);
    is_granted
}
