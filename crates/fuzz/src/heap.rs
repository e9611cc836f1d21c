//! The system's allocator, watched: for how much is in use, and for secrets in what is freed.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

#[global_allocator]
static HEAP: Watched = Watched;

static IN_USE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

/// What `work` gives, and the most bytes that the process asked to hold for it at once.
pub fn peak_of<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let before = IN_USE.load(Relaxed);
    PEAK.store(before, Relaxed);
    (work(), PEAK.load(Relaxed).saturating_sub(before))
}

/// Resizing is left to the trait's default, which frees the old block where it can be seen.
struct Watched;

impl Watched {
    /// A request that the system refuses still counts towards the peak.
    fn count(block: *mut u8, layout: Layout) -> *mut u8 {
        let before = IN_USE.fetch_add(if block.is_null() { 0 } else { layout.size() }, Relaxed);
        PEAK.fetch_max(before + layout.size(), Relaxed);
        block
    }
}

// SAFETY: each block comes from the system's allocator and goes back to it.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller vouches for the layout.
        unsafe {
            // What an earlier owner left in a block must not be blamed on the next.
            #[cfg(test)]
            if residue::is_watched() {
                return self.alloc_zeroed(layout);
            }
            Self::count(System.alloc(layout), layout)
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller vouches for the layout.
        Self::count(unsafe { System.alloc_zeroed(layout) }, layout)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller vouches that this is a live block with this layout.
        unsafe {
            #[cfg(test)]
            residue::search(block, layout.size());
            System.dealloc(block, layout);
        }
    }
}

#[cfg(test)]
pub mod residue {
    use std::sync::RwLock;

    use super::{AtomicUsize, Relaxed};

    static SECRETS: RwLock<&[&[u8]]> = RwLock::new(&[]);
    static FOUND: AtomicUsize = AtomicUsize::new(0);

    /// How many blocks that hold one of `secrets` are freed during `work`.
    pub fn left_by(secrets: &'static [&[u8]], work: impl FnOnce()) -> usize {
        *SECRETS.write().unwrap() = secrets;
        work();
        *SECRETS.write().unwrap() = &[];
        FOUND.swap(0, Relaxed)
    }

    pub(super) fn is_watched() -> bool {
        !SECRETS.read().unwrap().is_empty()
    }

    /// # Safety
    ///
    /// `block` has `len` bytes.
    pub(super) unsafe fn search(block: *const u8, len: usize) {
        // SAFETY: both ranges are readable. Unlike a slice, C may look at uninitialised bytes.
        let holds = |secret: &&[u8]| unsafe {
            !libc::memmem(block.cast(), len, secret.as_ptr().cast(), secret.len()).is_null()
        };
        FOUND.fetch_add(SECRETS.read().unwrap().iter().any(holds).into(), Relaxed);
    }
}
