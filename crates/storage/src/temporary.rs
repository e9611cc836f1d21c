//! Files and folders that must not outlive the process, even if a signal ends it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

/// Removes what is at a path, if anything is.
type Remove = fn(&Path);

static LIVE: Mutex<Vec<(PathBuf, Remove)>> = Mutex::new(Vec::new());
/// Held for reading by work that must not be cut short.
static UNINTERRUPTED: RwLock<()> = RwLock::new(());

/// A path that is removed when this is dropped, or by [`wind_down`].
#[derive(Debug)]
pub struct Temporary(PathBuf);

impl Temporary {
    /// What `make` makes, at a fresh path that it returns.
    pub fn new(make: impl FnOnce() -> io::Result<PathBuf>, remove: Remove) -> io::Result<Self> {
        let mut live = live();
        let path = make()?;
        live.push((path.clone(), remove));
        Ok(Self(path))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut live = live();
        for (path, remove) in live.extract_if(.., |(path, _)| *path == self.0) {
            remove(&path);
        }
    }
}

/// Lets files that are being put in place get there, removes every [`Temporary`], and calls `end`.
///
/// `end` should end the process. Until it returns, no thread can publish or make a temporary.
pub fn wind_down(end: impl FnOnce()) {
    let _alone = UNINTERRUPTED.write();
    let mut live = live();
    live.drain(..).for_each(|(path, remove)| remove(&path));
    end();
}

/// Runs `work`, for which [`wind_down`] waits. It must not wait for another process, or nest.
pub(crate) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _guard = UNINTERRUPTED.read();
    work()
}

fn live() -> MutexGuard<'static, Vec<(PathBuf, Remove)>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}
