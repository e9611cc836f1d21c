//! A shared, read-only view of bytes, wherever they are kept.

use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

/// What keeps the bytes alive.
pub(crate) trait Source: Send + Sync {
    fn bytes(&self) -> &[u8];

    /// Gives the memory of `range` back, if it can be read again later.
    fn release(&self, _range: Range<usize>) {}

    fn is_mapped(&self) -> bool {
        false
    }

    fn has_changed(&self) -> bool {
        false
    }
}

struct Owned<T>(T);

impl<T: AsRef<[u8]> + Send + Sync> Source for Owned<T> {
    fn bytes(&self) -> &[u8] {
        self.0.as_ref()
    }
}

/// Part of a mapped file or of a buffer. Cloning and slicing copy nothing.
#[derive(Clone)]
pub struct Bytes {
    source: Arc<dyn Source>,
    range: Range<usize>,
}

impl Bytes {
    pub(crate) fn new(source: impl Source + 'static) -> Self {
        let range = 0..source.bytes().len();
        Self { source: Arc::new(source), range }
    }

    /// The bytes of `owner`, which is dropped with the last view of them.
    pub fn from_owner(owner: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self::new(Owned(owner))
    }

    /// The part at `range`.
    ///
    /// # Panics
    ///
    /// If `range` is not within these bytes.
    pub fn slice(&self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len());
        Self {
            source: Arc::clone(&self.source),
            range: self.range.start + range.start..self.range.start + range.end,
        }
    }

    /// These bytes in parts that are small enough to hold, for releasing one after another.
    pub fn pieces(&self) -> impl Iterator<Item = Self> {
        const PIECE: usize = 16 << 20;
        (0..self.len()).step_by(PIECE).map(|start| self.slice(start..self.len().min(start + PIECE)))
    }

    /// Whether these bytes are read from their file as they are needed.
    pub fn is_mapped(&self) -> bool {
        self.source.is_mapped()
    }

    /// Whether their file has been cut or written over since it was mapped, so that what was read
    /// from it cannot be trusted.
    pub fn has_changed(&self) -> bool {
        self.source.has_changed()
    }

    /// Hints that these bytes will not be read soon, so a mapping can stop holding them in memory.
    pub fn release(&self) {
        self.source.release(self.range.clone());
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self::from_owner(bytes)
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.source.bytes()[self.range.clone()]
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Bytes({})", self.len())
    }
}
