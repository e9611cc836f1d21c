//! How a key is loaded.

use snarkjet_device::points::{ConstantWork, LoadOptions, Points};
use snarkjet_formats::Protocol;

use crate::device::{Hardware, Job, Sums};
use crate::{Backend, Device, ProvingKey, VerifyingKey, Witness};

/// The choices for [`Prover::new`](crate::Prover::new).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ProverOptions {
    pub(super) device: Device,
    pub(super) gpu_memory: Option<u64>,
    pub(super) one_shot: bool,
    density: Option<f64>,
    pub(super) constant_work: bool,
    pub(super) verifying_key: Option<VerifyingKey>,
}

impl ProverOptions {
    /// The defaults: a key that stays loaded, on the first GPU if there is one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Where to compute, and what happens if a GPU fails. It replaces any backend or GPU named so far.
    pub fn on(self, device: &Device) -> Self {
        Self { device: device.clone(), ..self }
    }

    /// The device's backend.
    pub fn backend(self, backend: Backend) -> Self {
        Self { device: self.device.with_backend(backend), ..self }
    }

    /// Which GPU to use, from 0. With [`Backend::Auto`], naming one insists on it.
    pub fn device(self, ordinal: usize) -> Self {
        Self { device: self.device.ordinal(ordinal), ..self }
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

    /// Tells [`Backend::Auto`] of a witness like those to come, since a CPU is twice as
    /// fast on bits as on random values. Only the mean length of its values is kept.
    pub fn expecting(self, witness: &Witness) -> Self {
        Self { density: witness.density(), ..self }
    }

    /// Whether [`expecting`](Self::expecting) decides if a CUDA card is opened for `key`. If not, the
    /// key may as well load while the witness is calculated.
    pub fn depends_on_witness(&self, key: &ProvingKey) -> bool {
        let [bits, dense] =
            [0.0, 1.0].map(|it| Self { density: Some(it), ..self.clone() }.job(key));
        self.device.may_open_gpu(bits) != self.device.may_open_gpu(dense)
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

    /// The size of a proof with `key`, for the choice of a backend.
    pub(super) fn job(&self, key: &ProvingKey) -> Job {
        let shape = key.zkey.shape();
        let (rows, wires) = match key.protocol() {
            Protocol::Groth16 => (shape.domain(), shape.wires),
            Protocol::Plonk => (9 * shape.domain(), 0),
            Protocol::Fflonk => (26 * shape.domain(), 0),
        };
        let density = if self.constant_work { 1.0 } else { self.density.unwrap_or(0.5) };
        Job::sums(Sums { rows, wires, density }, self.one_shot)
    }

    pub(super) fn limits(&self) -> LoadOptions {
        LoadOptions { resident: !self.one_shot, memory: self.gpu_memory }
    }

    /// Calls `load` with the points of `hardware`, in the mode that these options choose.
    pub(super) fn with_points<T>(
        &self,
        hardware: &Hardware,
        load: impl FnOnce(&dyn Points) -> T,
    ) -> T {
        let points: &dyn Points = hardware.points();
        if self.constant_work { load(&ConstantWork(points)) } else { load(points) }
    }
}
