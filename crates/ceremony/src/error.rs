//! Why a step of a ceremony fails.

use std::io;

use snarkjet_device::DeviceError;
use snarkjet_formats::FormatError;

/// Each message names the file, the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file cannot be used.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// An output cannot be written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The device is absent, full or faulty.
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// The files are sound, but do not suit this step or each other.
    #[error("{0}")]
    Refused(String),
    /// A beacon would take longer to check than the engine allows.
    #[error(
        "{file} has a beacon of 2^{exponent} hashes, which take about {hours:.1} hours to check"
    )]
    #[expect(missing_docs, reason = "the message shows what each is")]
    SlowBeacon { file: String, exponent: u8, hours: f64 },
    /// The step was asked to stop.
    #[error("the step was cancelled")]
    Cancelled,
    /// A file fails verification.
    #[error("{0}")]
    Invalid(String),
    /// What the device computed fails its check, and was not published.
    #[error(
        "the GPU's result failed its check ({0}): the input is not valid, or the GPU is faulty"
    )]
    SelfCheck(String),
}

/// The result of a step.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Reclassifies a failed verification of a device's own result as [`Self::SelfCheck`].
    pub(crate) fn in_self_check(self) -> Self {
        match self {
            Self::Format(_) | Self::Invalid(_) => Self::SelfCheck(self.to_string()),
            other => other,
        }
    }
}

/// Returns [`Error::Invalid`] with a formatted message unless a condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}

/// Returns [`Error::Refused`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::Error::Refused(format!($($message)+)))
    };
}

pub(crate) use {refuse, require};
