//! How a key is loaded.

use crate::{Backend, VerifyingKey};

/// The choices for [`Prover::new`](crate::Prover::new).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ProverOptions {
    pub(super) backend: Backend,
    pub(super) device: Option<usize>,
    pub(super) gpu_memory: Option<u64>,
    pub(super) one_shot: bool,
    pub(super) constant_work: bool,
    pub(super) verifying_key: Option<VerifyingKey>,
    #[cfg(feature = "webgpu")]
    pub(super) portable: bool,
    #[cfg(feature = "webgpu")]
    pub(super) adapter: Option<snarkjet_webgpu::WebGpu>,
}

impl ProverOptions {
    /// The defaults: a key that stays loaded, on the first GPU if there is one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Where to compute.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Which GPU to use, from 0. With [`Backend::Auto`], naming one insists on it.
    pub fn device(self, ordinal: usize) -> Self {
        Self { device: Some(ordinal), ..self }
    }

    /// The most GPU memory to use, in bytes. By default, what is free, or on WebGPU what the key
    /// needs.
    pub fn gpu_memory(self, bytes: u64) -> Self {
        Self { gpu_memory: Some(bytes), ..self }
    }

    /// Whether only one proof is wanted.
    ///
    /// If so, nothing is prepared that does not pay back at once, and [`Backend::Auto`] keeps a
    /// small circuit on the CPU. If not, loading may take seconds and gigabytes.
    pub fn one_shot(self, one_shot: bool) -> Self {
        Self { one_shot, ..self }
    }

    /// Whether proving takes as long for one witness as for any other.
    ///
    /// By default, values that are 0, 1 or short are cheap, so a proof's time tells how many there
    /// are. With this, each proof costs what one of random values does, and the first twice that.
    /// It hides nothing from an observer of the memory's addresses or of power, and does not cover
    /// calculating the witness.
    pub fn constant_work(self, constant_work: bool) -> Self {
        Self { constant_work, ..self }
    }

    /// Refuses a zkey unless this is its verifying key: see
    /// [`ProvingKey::check_against`](crate::ProvingKey::check_against).
    pub fn verifying_key(self, key: VerifyingKey) -> Self {
        Self { verifying_key: Some(key), ..self }
    }
}

/// For snarkjet's own command line and bindings.
#[cfg(all(feature = "webgpu", feature = "__internal"))]
#[doc(hidden)]
impl ProverOptions {
    /// Whether WebGPU uses only what every browser has.
    pub fn portable(self, portable: bool) -> Self {
        Self { portable, ..self }
    }

    /// Opens the WebGPU adapter now, for every key to share. A browser cannot wait for it later.
    pub async fn with_adapter_open(self) -> crate::Result<Self> {
        let adapter = Some(self.backend.open_adapter(self.device, self.portable).await?);
        Ok(Self { adapter, ..self })
    }
}
