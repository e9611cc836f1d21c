//! Working memory that is aligned for vectors and wiped after use.

use std::ops::{Deref, DerefMut};

use snarkjet_device::secret::wipe;

const CACHE_LINE: usize = 64;

/// Bytes that start on a cache line.
pub(crate) struct Buffer {
    bytes: Vec<u8>,
    start: usize,
    secret: bool,
}

impl Buffer {
    /// Zeros, for data that is public.
    pub fn public(len: usize) -> Self {
        let mut bytes = vec![0; len + CACHE_LINE];
        let start = bytes.as_ptr().addr().wrapping_neg() % CACHE_LINE;
        bytes.truncate(start + len);
        Self { bytes, start, secret: false }
    }

    /// Zeros, for data that is wiped when dropped.
    #[cfg(feature = "curves")]
    pub fn secret(len: usize) -> Self {
        let mut buffer = Self::public(len);
        buffer.secret = true;
        buffer
    }
}

impl Deref for Buffer {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[self.start..]
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[self.start..]
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.secret {
            wipe(&mut self.bytes, 0);
        }
    }
}
