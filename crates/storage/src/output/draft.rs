//! The temporary file that holds an output until it is whole.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::thread::{self, JoinHandle};

use tempfile::TempPath;

/// How many bytes are written before the disk is asked to start on them.
const WRITE_BEHIND: usize = 32 << 20;

#[derive(Debug)]
pub(super) struct Draft {
    file: File,
    /// On Linux a draft has no name until it is whole, so even a killed process leaves nothing.
    name: Option<TempPath>,
    unsynced: usize,
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl Draft {
    fn new(file: File, name: Option<TempPath>) -> Self {
        Self { file, name, unsynced: 0, syncing: None }
    }

    /// A draft that can be renamed to `target`, with the permissions that `target` should have.
    pub(super) fn beside(target: &Path) -> io::Result<Self> {
        let draft = match nameless::create(folder_of(target)) {
            Some(file) => Self::new(file, None),
            None => {
                let mut file = None;
                let name = name_beside(target, |name| {
                    file = Some(File::create_new(name)?);
                    Ok(())
                })?;
                Self::new(file.expect("the name was made by creating it"), Some(name))
            }
        };
        if let Ok(existing) = fs::metadata(target) {
            // Some file systems have no permissions to set.
            let _ = draft.file.set_permissions(existing.permissions());
        }
        Ok(draft)
    }

    /// A private draft that can only be copied from.
    pub(super) fn spool() -> io::Result<Self> {
        Ok(Self::new(tempfile::tempfile()?, None))
    }

    pub(super) fn file(&self) -> &File {
        &self.file
    }

    /// Lets the disk catch up with `written` more bytes, so that [`sync`](Self::sync) waits for few.
    pub(super) fn write_behind(&mut self, written: usize) -> io::Result<()> {
        self.unsynced += written;
        if self.unsynced >= WRITE_BEHIND
            && self.syncing.as_ref().is_none_or(JoinHandle::is_finished)
        {
            self.finish_syncing()?;
            let file = self.file.try_clone()?;
            self.syncing = thread::Builder::new().spawn(move || sync(&file)).ok();
            self.unsynced = 0;
        }
        Ok(())
    }

    /// Waits until the content is on the disk, where the file system can tell.
    pub(super) fn sync(&mut self) -> io::Result<()> {
        self.finish_syncing().and_then(|()| sync(&self.file))
    }

    /// The system reports a failed write only once, so the thread's error must not be lost.
    fn finish_syncing(&mut self) -> io::Result<()> {
        self.syncing.take().map_or(Ok(()), |thread| thread.join().expect("syncing does not panic"))
    }

    pub(super) fn rename(&mut self, target: &Path) -> io::Result<()> {
        let name = match self.name.take() {
            Some(name) => name,
            None => name_beside(target, |name| {
                nameless::link(&self.file, name).or_else(|error| match error.kind() {
                    io::ErrorKind::AlreadyExists => Err(error),
                    _ => self.copy_to(name),
                })
            })?,
        };
        name.persist(target).map_err(|error| error.error)
    }

    /// For file systems that make nameless files but cannot link them.
    fn copy_to(&self, name: &Path) -> io::Result<()> {
        let mut copy = File::create_new(name)?;
        let _ = copy.set_permissions(self.file.metadata()?.permissions());
        io::Seek::rewind(&mut &self.file)?;
        let copied = io::copy(&mut &self.file, &mut copy).and_then(|_| copy.sync_data());
        copied.inspect_err(|_| drop(fs::remove_file(name)))
    }
}

fn sync(file: &File) -> io::Result<()> {
    file.sync_data().or_else(|error| match error.kind() {
        io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput => Ok(()),
        _ => Err(error),
    })
}

/// A fresh hidden name in `target`'s folder, at which `make` has put a file.
pub(super) fn name_beside(
    target: &Path,
    make: impl FnMut(&Path) -> io::Result<()>,
) -> io::Result<TempPath> {
    let made = tempfile::Builder::new().prefix(".snarkjet-").make_in(folder_of(target), make)?;
    Ok(made.into_temp_path())
}

fn folder_of(target: &Path) -> &Path {
    target.parent().expect("a destination is a name in a folder")
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    pub(super) fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok().map(File::from)
    }

    pub(super) fn link(file: &File, name: &Path) -> io::Result<()> {
        let descriptor = format!("/proc/self/fd/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    pub(super) fn create(_folder: &Path) -> Option<File> {
        None
    }

    pub(super) fn link(_file: &File, _name: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
