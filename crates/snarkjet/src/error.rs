//! The library's one error type.

use std::{fmt, io};

use snarkjet_device::DeviceError;

/// Why something could not be done. Its text names the file or signal and the cause, and never
/// holds a private value.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    on_gpu: bool,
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
    /// A witness reached the time or memory limit of its circuit.
    Limit,
    /// A witness was stopped through its `Cancellation`.
    Cancelled,
    /// Two sound files do not belong together, such as a witness and another circuit's key.
    Mismatch,
    /// The proof did not verify and was withheld: the witness is wrong, the key is stale or
    /// damaged, or the hardware is faulty.
    SelfCheck,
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
        let on_gpu = matches!(kind, ErrorKind::OutOfMemory | ErrorKind::Device);
        Self { kind, message: message.to_string(), on_gpu }
    }

    /// Records whether a GPU computed the result that failed a check.
    #[cfg(feature = "prover")]
    pub(crate) fn computed_on_gpu(self, on_gpu: bool) -> Self {
        Self { on_gpu, ..self }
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
        let unreadable = matches!(error.problem, Problem::Unreadable(_) | Problem::Changed);
        Self::new(if unreadable { ErrorKind::Io } else { ErrorKind::Format }, error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(ErrorKind::Io, error)
    }
}
