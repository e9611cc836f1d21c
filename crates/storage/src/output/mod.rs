//! Atomic output files: written to a temporary file, synced, then renamed into place.

mod destination;
pub(crate) mod draft;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use destination::Destination;
use draft::Draft;

use crate::temporary::uninterrupted;
use crate::{Bytes, Temporary};

/// A file in the making. Nothing happens at its path until it is published.
///
/// Writes are not buffered. Every error names the path and the cause.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    destination: Destination,
    draft: Draft,
    /// Whether the draft will have to reach the disk.
    durable: bool,
}

impl Output {
    /// Starts a file for `path`, and fails now if it could not be published there.
    ///
    /// A symbolic link is followed, and a file that is replaced keeps its permissions. A device, a
    /// pipe or `/dev/stdout` receives the whole content on publishing.
    pub fn create(path: &Path) -> io::Result<Self> {
        Self::with_mode(path, 0o666)
    }

    /// The same for secrets: a new file is for its owner alone.
    pub fn create_private(path: &Path) -> io::Result<Self> {
        Self::with_mode(path, 0o600)
    }

    fn with_mode(path: &Path, mode: u32) -> io::Result<Self> {
        let start = || {
            let mut destination = Destination::of(path)?;
            let draft = match &destination {
                Destination::Replace(target) => match Draft::replacing(target, mode) {
                    // A writable file in a folder that is not.
                    Err(error) if is_forbidden(&error) && target.exists() => {
                        destination = Destination::Overwrite(target.clone());
                        Draft::spool()?
                    }
                    draft => draft?,
                },
                _ => Draft::spool()?,
            };
            let durable = matches!(destination, Destination::Replace(_));
            Ok(Self { path: path.to_owned(), destination, draft, durable })
        };
        start().map_err(|error| named(path, error))
    }

    /// Starts a file beside `path` that is only to be [read back](Self::read_back).
    pub fn scratch(path: &Path) -> io::Result<Self> {
        Ok(Self { durable: false, ..Self::create(path)? })
    }

    /// Starts several files, and refuses two names for one file.
    pub fn create_all<const N: usize>(paths: [&Path; N]) -> io::Result<[Self; N]> {
        let mut outputs: Vec<Self> = Vec::with_capacity(N);
        for path in paths {
            let output = Self::create(path)?;
            let file = output.destination.file();
            if file.is_some() && outputs.iter().any(|other| other.destination.file() == file) {
                let cause = io::Error::new(ErrorKind::InvalidInput, "it is named for two outputs");
                return Err(named(path, cause));
            }
            outputs.push(output);
        }
        Ok(outputs.try_into().expect("one output for each path"))
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What has been written so far. Writing may go on after it, but must not change it.
    ///
    /// The bytes outlive this output.
    pub fn read_back(&mut self) -> io::Result<Bytes> {
        self.rewind()?;
        let bytes =
            Bytes::of_file(self.draft.file(), None).map_err(|error| named(&self.path, error))?;
        self.seek(SeekFrom::End(0))?;
        Ok(bytes)
    }

    /// Puts the file at its path.
    pub fn publish(self) -> io::Result<()> {
        Self::publish_all([self])
    }

    /// Puts every file at its path. If one fails, the files already replaced are put back.
    pub fn publish_all(outputs: impl IntoIterator<Item = Self>) -> io::Result<()> {
        let mut outputs: Vec<Self> = outputs.into_iter().collect();
        // What cannot be undone goes last.
        outputs.sort_by_key(|output| match output.destination {
            Destination::Replace(_) => 0,
            Destination::Overwrite(_) => 1,
            _ => 2,
        });
        for output in &mut outputs {
            if let Destination::Replace(_) = output.destination {
                output.draft.sync().map_err(|error| named(&output.path, error))?;
            }
        }

        let (several, mut replaced) = (outputs.len() > 1, Vec::new());
        let mut deliver = |output: &mut Self| {
            let previous = match &output.destination {
                Destination::Replace(target) if several => Some(Previous::keep(target)),
                _ => None,
            };
            output
                .deliver()
                .map(|()| replaced.extend(previous))
                .inspect_err(|_| replaced.drain(..).for_each(Previous::restore))
                .map_err(|error| named(&output.path, error))
        };
        // A signal waits for all the files, but not for a stream, whose reader may never come.
        let count = outputs.partition_point(|output| output.destination.file().is_some());
        let (files, streams) = outputs.split_at_mut(count);
        uninterrupted(|| files.iter_mut().try_for_each(&mut deliver))?;
        streams.iter_mut().try_for_each(deliver)?;
        drop(replaced);

        let mut files = Vec::from_iter(files.iter().filter_map(|file| file.destination.file()));
        files.dedup_by(|one, other| one.parent() == other.parent());
        files.into_iter().for_each(draft::sync_folder_of);
        Ok(())
    }

    fn deliver(&mut self) -> io::Result<()> {
        let draft = &mut self.draft;
        let mut sink: Box<dyn Write> = match &self.destination {
            Destination::Replace(target) => {
                return draft.rename(target).or_else(|error| match error.kind() {
                    // A bind-mounted file, as in containers, cannot be renamed over.
                    ErrorKind::ResourceBusy => draft.overwrite(target),
                    _ => Err(error),
                });
            }
            Destination::Overwrite(target) => return draft.overwrite(target),
            Destination::Stream(path) => Box::new(File::options().append(true).open(path)?),
            Destination::Stdout => Box::new(io::stdout().lock()),
            Destination::Stderr => Box::new(io::stderr().lock()),
        };
        draft.file().rewind()?;
        io::copy(&mut draft.file(), &mut sink)?;
        sink.flush()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut write = || {
            let written = self.draft.file().write(bytes)?;
            self.draft.write_behind(if self.durable { written } else { 0 }).map(|()| written)
        };
        write().map_err(|error| named(&self.path, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Output {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.draft.file().seek(position).map_err(|error| named(&self.path, error))
    }
}

/// What a path held before it was replaced.
enum Previous {
    Nothing(PathBuf),
    File(PathBuf, Temporary),
    /// The file system has no hard links.
    Lost,
}

impl Previous {
    fn keep(target: &Path) -> Self {
        match draft::name_beside(target, |name| fs::hard_link(target, name)) {
            Ok(link) => Self::File(target.to_owned(), link),
            Err(error) if error.kind() == ErrorKind::NotFound => Self::Nothing(target.to_owned()),
            Err(_) => Self::Lost,
        }
    }

    fn restore(self) {
        // The error that led here is the one to report.
        match self {
            Self::Nothing(target) => drop(fs::remove_file(target)),
            Self::File(target, link) => drop(fs::rename(link.path(), target)),
            Self::Lost => {}
        }
    }
}

fn is_forbidden(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
}

fn named(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}
