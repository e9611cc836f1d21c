//! Where a result is written while it is made.

use std::io::{self, Write};
use std::path::Path;

use crate::Bytes;

/// A file in the making, or memory.
#[derive(Debug)]
pub enum Sink {
    /// It is yet to be published, unless it is scratch.
    #[cfg(not(target_family = "wasm"))]
    File(crate::Output),
    /// What has been written.
    Memory(Vec<u8>),
}

impl Sink {
    /// Space that is only to be read back: a nameless file `beside` a path, or else memory.
    pub fn scratch(beside: Option<&Path>) -> io::Result<Self> {
        match beside {
            #[cfg(not(target_family = "wasm"))]
            Some(path) => crate::Output::scratch(path).map(Self::File),
            _ => Ok(Self::Memory(Vec::new())),
        }
    }

    /// The last `len` bytes that were written, or all if there are fewer. They outlive this sink.
    pub fn tail(&mut self, len: usize) -> io::Result<Bytes> {
        Ok(match self {
            #[cfg(not(target_family = "wasm"))]
            Self::File(file) => {
                let bytes = file.read_back()?;
                bytes.slice(bytes.len().saturating_sub(len)..bytes.len())
            }
            Self::Memory(bytes) => bytes[bytes.len().saturating_sub(len)..].to_vec().into(),
        })
    }

    /// All that was written.
    pub fn into_bytes(self) -> io::Result<Bytes> {
        match self {
            #[cfg(not(target_family = "wasm"))]
            Self::File(mut file) => file.read_back(),
            Self::Memory(bytes) => Ok(bytes.into()),
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            #[cfg(not(target_family = "wasm"))]
            Self::File(file) => file.write(bytes),
            Self::Memory(written) => {
                written.try_reserve(bytes.len())?;
                written.write(bytes)
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
