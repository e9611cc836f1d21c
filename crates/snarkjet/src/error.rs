//! The library's one error type.

use std::panic::AssertUnwindSafe;
use std::{fmt, io};

use snarkjet_device::DeviceError;

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why something could not be done. Its text names the file or signal and the cause, and never
/// holds a private value. Where the operating system refused, its `io::Error` is the `source()`.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    on_gpu: bool,
    source: Option<AssertUnwindSafe<Cause>>,
    #[cfg(feature = "prover")]
    weakness: Option<crate::Weakness>,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file cannot be read or written, or changed while in use, or a thread cannot start.
    Io,
    /// A file is cut short, damaged, or of another kind or version.
    Format,
    /// An argument or a circuit's input is not acceptable.
    Input,
    /// The circuit stopped on this input: an assertion failed, or it divided by zero.
    Assertion,
    /// A witness reached the time or memory limit of its circuit, or a beacon that of its check.
    Limit,
    /// The work was stopped through its `Cancellation`.
    Cancelled,
    /// Two sound files do not belong together, such as a witness and another circuit's key.
    Mismatch,
    /// The proof did not verify and was withheld: the witness is wrong, the key is stale or
    /// damaged, or the hardware is faulty.
    SelfCheck,
    /// A file of a ceremony fails its verification.
    Invalid,
    /// Proofs can be forged for the key, so it must not reach production.
    Forgeable,
    /// The backend that was asked for is not installed.
    Unavailable,
    /// The work does not fit the device's memory.
    OutOfMemory,
    /// The device reported a fault.
    Device,
}

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self {
            kind,
            message: message.to_string(),
            on_gpu: matches!(kind, ErrorKind::OutOfMemory | ErrorKind::Device),
            source: None,
            #[cfg(feature = "prover")]
            weakness: None,
        }
    }

    fn caused_by(self, cause: impl Into<Cause>) -> Self {
        Self { source: Some(AssertUnwindSafe(cause.into())), ..self }
    }

    /// The error's class.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether a GPU may be to blame, so that the same work could succeed on the CPU.
    pub fn is_gpu_fault(&self) -> bool {
        self.on_gpu
    }
}

#[cfg(feature = "prover")]
impl Error {
    pub(crate) fn forgeable(weakness: crate::Weakness, message: String) -> Self {
        Self { weakness: Some(weakness), ..Self::new(ErrorKind::Forgeable, message) }
    }

    /// Records whether a GPU may have caused the result that failed a check.
    pub(crate) fn blaming_gpu(self, on_gpu: bool) -> Self {
        Self { on_gpu, ..self }
    }

    /// What is wrong with the key, if the kind is [`ErrorKind::Forgeable`].
    pub fn weakness(&self) -> Option<crate::Weakness> {
        self.weakness
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.as_ref().map(|cause| &*cause.0 as _)
    }
}

#[doc(hidden)]
impl From<DeviceError> for Error {
    fn from(error: DeviceError) -> Self {
        let kind = match error {
            DeviceError::Unavailable(_) => ErrorKind::Unavailable,
            DeviceError::OutOfMemory(_) => ErrorKind::OutOfMemory,
            DeviceError::Randomness(_) => ErrorKind::Io,
            _ => ErrorKind::Device,
        };
        Self::new(kind, error)
    }
}

#[cfg(feature = "prover")]
#[doc(hidden)]
impl From<snarkjet_formats::FormatError> for Error {
    fn from(error: snarkjet_formats::FormatError) -> Self {
        use snarkjet_formats::Problem;
        let message = error.to_string();
        match error.problem {
            Problem::Unreadable(cause) => Self::new(ErrorKind::Io, message).caused_by(cause),
            Problem::Changed => Self::new(ErrorKind::Io, message),
            _ => Self::new(ErrorKind::Format, message),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        // A writer that reads a file as it goes wraps that file's error.
        #[cfg(feature = "prover")]
        let error = match error.downcast::<snarkjet_formats::FormatError>() {
            Ok(inner) => return inner.into(),
            Err(error) => error,
        };
        Self::new(ErrorKind::Io, &error).caused_by(error)
    }
}
