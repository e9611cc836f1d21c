//! Files as [`Bytes`].
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use memmap2::Mmap;
use zeroize::Zeroizing;

use crate::bytes::{Bytes, Source};

/// Smaller files are read: that is as fast, and they may then change without harm.
const SMALLEST_MAPPED: u64 = 1 << 20;

impl Source for Mmap {
    fn bytes(&self) -> &[u8] {
        self
    }

    #[cfg(unix)]
    fn release(&self, range: std::ops::Range<usize>) {
        let advice = memmap2::UncheckedAdvice::DontNeed;
        // SAFETY: the mapping is read-only and backed by a file, so dropped pages come back the same.
        let _ = unsafe { self.unchecked_advise_range(advice, range.start, range.len()) };
    }
}

impl Bytes {
    /// Maps a large regular file, and reads anything else. The file must not change meanwhile.
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::of_file(&File::open(path)?)
    }

    /// The content of `file`, whose position is at its start.
    pub(crate) fn of_file(file: &File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        if metadata.is_file() && metadata.len() >= SMALLEST_MAPPED {
            // SAFETY: nothing can stop another process from rewriting the file. Our own outputs
            // replace files by renaming, which leaves a mapping as it was, or else by a copy once
            // the work is over.
            if let Ok(mapping) = unsafe { Mmap::map(file) } {
                return Ok(Self::new(mapping));
            }
        }
        Ok(Self::from_owner(read_secret(file, metadata.len())?))
    }
}

/// The rest of a `file` of about `size` bytes. It may be a witness, so a buffer is never left to
/// grow by itself, which would leave a copy.
fn read_secret(file: &File, size: u64) -> io::Result<Zeroizing<Vec<u8>>> {
    let mut bytes = Zeroizing::new(Vec::new());
    let mut room = usize::try_from(size).unwrap_or(usize::MAX).saturating_add(4096);
    loop {
        let mut larger = Zeroizing::new(Vec::new());
        larger.try_reserve_exact(room)?;
        larger.extend_from_slice(&bytes);
        bytes = larger;
        file.take((room - bytes.len()) as u64).read_to_end(&mut bytes)?;
        if bytes.len() < room {
            return Ok(bytes);
        }
        room *= 2;
    }
}
