//! Stopping a witness that nobody waits for.

/// Stops the witnesses that were given it, from any thread. Clones are cheap, and share one state.
///
/// See [`Circuit::witness_cancellable`](crate::Circuit::witness_cancellable).
#[derive(Clone, Debug, Default)]
pub struct Cancellation(pub(super) snarkjet_witness::Cancellation);

impl Cancellation {
    /// One that has not been cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops each witness that has this handle, now or later. It does not wait for them.
    pub fn cancel(&self) {
        self.0.cancel();
    }

    /// Whether [`cancel`](Self::cancel) has been called on this handle or a clone.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
