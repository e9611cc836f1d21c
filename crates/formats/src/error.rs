//! What can be wrong with a file.

use std::{fmt, io};

use crate::Kind;

/// A file cannot be used. The message names the file, the section if there is one, and the cause.
#[derive(Debug)]
pub struct FormatError {
    /// The file's name.
    pub file: String,
    /// The section at fault.
    pub section: Option<u32>,
    /// The cause.
    pub problem: Problem,
}

/// The cause of a [`FormatError`].
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// The system could not read it.
    #[error("cannot read the file: {0}")]
    Unreadable(io::Error),
    /// It is another kind of file.
    #[error("not {expected}{}", .found.map(|found| format!(": it is {found}")).unwrap_or_default())]
    WrongKind {
        /// What it should be.
        expected: Kind,
        /// What it is, if that can be told.
        found: Option<&'static str>,
    },
    /// It ends too soon.
    #[error(
        "the file is truncated: it has {actual} bytes and needs at least {needed}; \
         download, copy or make it again"
    )]
    Truncated {
        /// Where the part being read would end.
        needed: u64,
        /// The file's length.
        actual: u64,
    },
    /// It was mapped, and is no longer what it was.
    #[error(
        "the file was truncated or written over while in use, or its disk failed; to replace a \
         file that is in use, rename the new one into its place"
    )]
    Changed,
    /// It is sound, but of a version, curve or protocol that is not supported.
    #[error("{0}")]
    Unsupported(String),
    /// It breaks the rules of its format.
    #[error("{0}")]
    Malformed(String),
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.section {
            Some(section) => write!(f, "{}, section {section}: {}", self.file, self.problem),
            None => write!(f, "{}: {}", self.file, self.problem),
        }
    }
}

impl std::error::Error for FormatError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        if let Problem::Unreadable(cause) = &self.problem { Some(cause) } else { None }
    }
}

/// The result of reading a file.
pub type Result<T> = std::result::Result<T, FormatError>;
