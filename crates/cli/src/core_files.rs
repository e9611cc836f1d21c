//! Keeps witnesses, blinders and a ceremony's secrets out of core files.
#![allow(unsafe_code)]

/// Forbids this process, and those that it starts, to dump core. Neither call can be refused.
pub fn forbid() {
    // SAFETY: the call only reads the limit that it is given.
    #[cfg(unix)]
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 })
    };
    // Linux ignores that limit when cores go to a program, as they do under systemd.
    // SAFETY: the call takes only numbers.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong)
    };
}
