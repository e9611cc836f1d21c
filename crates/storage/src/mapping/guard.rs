//! Surviving a read of a mapped page that its file no longer has.
//!
//! The system answers such a read with SIGBUS. Our handler maps zeros over the rest of that mapping
//! and notes the fault, so the read goes on, and reading costs nothing until then. A SIGBUS at any
//! other address goes to the handler that was there before.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::{iter, mem, ptr};

/// The slots form a list that only grows, so the handler can walk it without a lock.
static FIRST: Slot = Slot::free();
static SYSTEM: OnceLock<System> = OnceLock::new();

/// What the handler needs, fetched beforehand so that it stays async-signal-safe.
struct System {
    previous: libc::sigaction,
    page_size: usize,
}

/// The addresses of one mapping. `end` is set last and cleared first, so a match is never stale.
struct Slot {
    is_taken: AtomicBool,
    start: AtomicUsize,
    end: AtomicUsize,
    has_faulted: AtomicBool,
    next: OnceLock<&'static Slot>,
}

impl Slot {
    const fn free() -> Self {
        Self {
            is_taken: AtomicBool::new(false),
            start: AtomicUsize::new(0),
            end: AtomicUsize::new(0),
            has_faulted: AtomicBool::new(false),
            next: OnceLock::new(),
        }
    }

    /// The end of its mapping, if that holds `address`.
    fn end_after(&self, address: usize) -> Option<usize> {
        let (end, start) = (self.end.load(SeqCst), self.start.load(SeqCst));
        // Another mapping may have taken the slot between the two reads.
        ((start..end).contains(&address) && self.end.load(SeqCst) == end).then_some(end)
    }
}

/// Keeps the pages of a mapping readable while it lives.
pub(super) struct Guard(&'static Slot);

impl Guard {
    /// # Safety
    ///
    /// `pages` is a whole read-only mapping that outlives the guard, and may be replaced by zeros.
    pub(super) unsafe fn new(pages: &[u8]) -> Self {
        install();
        let mut slot = &FIRST;
        while slot.is_taken.swap(true, SeqCst) {
            slot = slot.next.get_or_init(|| Box::leak(Box::new(Slot::free())));
        }
        slot.has_faulted.store(false, SeqCst);
        slot.start.store(pages.as_ptr().addr(), SeqCst);
        slot.end.store(pages.as_ptr_range().end.addr(), SeqCst);
        Self(slot)
    }

    /// Whether a read has met a page that the file could not give.
    pub(super) fn has_faulted(&self) -> bool {
        self.0.has_faulted.load(SeqCst)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.end.store(0, SeqCst);
        self.0.is_taken.store(false, SeqCst);
    }
}

fn install() {
    // SAFETY: all zeros is a valid `sigaction`, and `on_bus_error` is what `SA_SIGINFO` calls for.
    SYSTEM.get_or_init(|| unsafe {
        let [mut ours, mut previous]: [libc::sigaction; 2] = mem::zeroed();
        ours.sa_sigaction = on_bus_error as *const () as usize;
        ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGBUS, &ours, &mut previous);
        System { previous, page_size: libc::sysconf(libc::_SC_PAGESIZE) as usize }
    });
}

extern "C" fn on_bus_error(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // If `install` has not finished, returning retries the instruction, which faults again.
    let Some(System { previous, page_size }) = SYSTEM.get() else { return };
    // SAFETY: the system passes a valid `siginfo_t`.
    let address = unsafe { (*info).si_addr() }.addr();
    let mut slots = iter::successors(Some(&FIRST), |slot| slot.next.get().copied());
    if let Some((slot, end)) = slots.find_map(|slot| Some((slot, slot.end_after(address)?))) {
        slot.has_faulted.store(true, SeqCst);
        let start = address - address % page_size;
        let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
        let at = ptr::without_provenance_mut(start);
        // SAFETY: these pages are of a mapping that this thread is reading, so it is alive.
        if unsafe { libc::mmap(at, end - start, libc::PROT_READ, flags, -1, 0) } != libc::MAP_FAILED
        {
            return;
        }
    }
    // SAFETY: `previous` is what the system gave us, and its flags say which kind of function it
    // has.
    unsafe {
        match previous.sa_sigaction {
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::sigaction(signal, previous, ptr::null_mut());
                libc::raise(signal);
            }
            handler if previous.sa_flags & libc::SA_SIGINFO != 0 => {
                type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
                mem::transmute::<usize, Handler>(handler)(signal, info, context);
            }
            handler => mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
        }
    }
}
