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
    pub(crate) fn of_file(mut file: &File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        if metadata.is_file() && metadata.len() >= SMALLEST_MAPPED {
            // SAFETY: nothing can stop another process from rewriting the file. Our own outputs
            // replace files by renaming, which leaves a mapping as it was.
            if let Ok(mapping) = unsafe { Mmap::map(file) } {
                return Ok(Self::new(mapping));
            }
        }
        // The file may be a witness.
        let mut bytes = Zeroizing::new(Vec::new());
        file.read_to_end(&mut bytes)?;
        Ok(Self::from_owner(bytes))
    }
}
