//! What can go wrong on a device.

/// A device is absent, full or faulty.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DeviceError {
    /// The device or its software is missing. The text says what to install.
    #[error("{0}")]
    Unavailable(String),
    /// The job does not fit the device's memory.
    #[error("the device is out of memory: {0}")]
    OutOfMemory(String),
    /// The driver reported an error.
    #[error("the device failed: {0}")]
    Fault(String),
    /// The driver has reset or removed the device, with all that it held.
    #[error("the device was lost: {0}")]
    Lost(String),
    /// A sum is not a point of its curve: a base is damaged, or the device computed wrongly.
    #[error("a sum is not a point of its curve")]
    OffCurve,
    /// The operating system gave no random bytes.
    #[error("the operating system gave no random bytes: {0}")]
    Randomness(String),
}

impl DeviceError {
    /// The fault of a `device` that fails a known-answer check.
    pub fn wrong_answer(device: &dyn std::fmt::Display) -> Self {
        Self::Fault(format!("{device} gives a wrong answer to a known problem"))
    }

    /// The refusal of a key that takes `least` bytes however it is laid out.
    pub fn over_budget(least: u64, budget: u64) -> Self {
        let (least, budget) = (least.div_ceil(1 << 20), budget >> 20);
        Self::OutOfMemory(format!("this key needs at least {least} MiB, and may use {budget} MiB"))
    }
}

/// The result of an operation on a device.
pub type Result<T> = std::result::Result<T, DeviceError>;
