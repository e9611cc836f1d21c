//! A file's bytes with its name, and telling one kind of file from another.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use snarkjet_storage::Bytes;

use crate::{FormatError, Problem};

/// Bytes to read, with the name that errors call them by.
#[derive(Clone, Debug)]
pub struct InputFile {
    name: Arc<str>,
    bytes: Bytes,
}

impl InputFile {
    /// Maps or reads the file at `path`.
    #[cfg(not(target_family = "wasm"))]
    pub fn open(path: &std::path::Path) -> crate::Result<Self> {
        let file = path.display().to_string();
        match Bytes::open(path) {
            Ok(bytes) => Ok(Self::new(&file, bytes)),
            Err(error) => {
                Err(FormatError { file, section: None, problem: Problem::Unreadable(error) })
            }
        }
    }

    /// Bytes that are already at hand.
    pub fn new(name: &str, bytes: impl Into<Bytes>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }

    /// What errors call this file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The content.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// Refuses a mapped file that has changed since it was opened.
    pub fn check_unchanged(&self) -> crate::Result<()> {
        if self.bytes.has_changed() { Err(self.error(Problem::Changed)) } else { Ok(()) }
    }

    /// Runs `read`, which reads this file, and fails if the file changed meanwhile. That error also
    /// replaces a panic, which values that changed after they were validated can cause.
    pub fn guarding<T, E: From<FormatError>>(
        &self,
        read: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        self.check_unchanged()?;
        let outcome = panic::catch_unwind(AssertUnwindSafe(read));
        self.check_unchanged()?;
        outcome.unwrap_or_else(|panic| panic::resume_unwind(panic))
    }

    /// An error about this file as a whole.
    pub fn error(&self, problem: Problem) -> FormatError {
        FormatError { file: self.name.to_string(), section: None, problem }
    }

    /// The error that this file breaks its format's rules.
    pub fn malformed(&self, cause: impl fmt::Display) -> FormatError {
        self.error(Problem::Malformed(cause.to_string()))
    }

    /// The error that this is not an `expected` file, which says what it is instead if it can.
    pub fn wrong_kind(&self, expected: Kind) -> FormatError {
        let found = recognise(&self.bytes).filter(|found| *found != expected.description());
        self.error(Problem::WrongKind { expected, found })
    }
}

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A constraint system.
    R1cs,
    /// A witness.
    Wtns,
    /// Powers of tau.
    Ptau,
    /// A proving key.
    Zkey,
    /// A witness generator.
    Wasm,
    /// Signal names.
    Sym,
    /// Any JSON.
    Json,
}

impl Kind {
    /// The kind that `bytes` announce by their first four.
    pub fn by_magic(bytes: &[u8]) -> Option<Self> {
        let kinds = [Self::R1cs, Self::Wtns, Self::Ptau, Self::Zkey, Self::Wasm];
        kinds.into_iter().find(|kind| bytes.starts_with(kind.magic()))
    }

    /// The bytes that such a file starts with: none for text.
    pub fn magic(self) -> &'static [u8] {
        match self {
            Self::R1cs => b"r1cs",
            Self::Wtns => b"wtns",
            Self::Ptau => b"ptau",
            Self::Zkey => b"zkey",
            Self::Wasm => b"\0asm",
            Self::Sym | Self::Json => b"",
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::R1cs => "an r1cs file",
            Self::Wtns => "a wtns file",
            Self::Ptau => "a ptau file",
            Self::Zkey => "a zkey file",
            Self::Wasm => "a WebAssembly module",
            Self::Sym => "a sym file",
            Self::Json => "JSON",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.description())
    }
}

/// What people pass by mistake, or get from a download that went wrong.
pub(crate) fn recognise(bytes: &[u8]) -> Option<&'static str> {
    const SIGNS: [(&[u8], &str); 12] = [
        (b"<?xml", "XML, perhaps the error page of a download"),
        (b"<", "HTML, perhaps the error page of a download"),
        (b"{", "JSON"),
        (b"[", "JSON"),
        (b"version https://git-lfs", "a Git LFS pointer; run `git lfs pull`"),
        (b"\x1f\x8b", "a gzip archive; unpack it first"),
        (b"PK\x03\x04", "a zip archive; unpack it first"),
        (b"\xfd7zXZ", "an xz archive; unpack it first"),
        (b"\x28\xb5\x2f\xfd", "a zstd archive; unpack it first"),
        (b"BZh", "a bzip2 archive; unpack it first"),
        (b"pragma circom", "circom source; compile it first"),
        (b"\x7fELF", "a program"),
    ];
    if let Some(kind) = Kind::by_magic(bytes) {
        return Some(kind.description());
    }
    if bytes.is_empty() {
        return Some("empty");
    }
    let start = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
    SIGNS.iter().find(|(sign, _)| start.starts_with(sign)).map(|(_, found)| *found)
}
