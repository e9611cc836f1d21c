//! The prover's step from a polynomial's values on a subgroup to its values on a coset.

use snarkjet_algebra::Width;
use snarkjet_device::Result;
use snarkjet_device::vectors::{Coset, Direction, Transform};

use super::launcher::{Launcher, Route, Rows};
use super::sources::U256_SMALL;
use super::tables::{Scale, Twiddles};
use crate::Cuda;
use crate::driver::{Address, Priority, Stream};

/// How much memory an [`Extension`] spends on tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tables {
    /// As much as two vectors.
    Full,
    /// As much as one vector, for one more multiplication on each element: about 5% more.
    Compact,
}

/// Replaces values at `root^i` by values at `shift * root^i`, in natural order on both sides.
///
/// The inverse transform leaves coefficients in bit-reversed order and the forward one takes them
/// so. The last pass of one, the scaling and the first pass of the other are a single kernel.
pub struct Extension {
    launcher: Launcher,
    inverse: Twiddles,
    scale: Scale,
    forward: Twiddles,
}

impl Extension {
    /// Loads the kernels and makes the tables for `coset`, and waits for them.
    ///
    /// # Panics
    ///
    /// If the coset's field is not a curve's scalar field.
    pub fn new(cuda: &Cuda, coset: Coset, tables: Tables) -> Result<Self> {
        let split = if tables == Tables::Compact { coset.log_size() / 2 } else { 0 };
        let series = |coset: &Coset| [coset.size_inverse(), coset.shift().clone()];
        Self::scaling(cuda, coset, |launcher, stream| Scale::new(launcher, stream, split, series))
    }

    /// The same passes, made to replace the values of `f` by those of `x f'` at the same points.
    pub fn derivative(cuda: &Cuda, domain: Coset) -> Result<Self> {
        Self::scaling(cuda, domain, Scale::by_degree)
    }

    fn scaling(
        cuda: &Cuda,
        coset: Coset,
        scale: impl FnOnce(&Launcher, &Stream) -> Result<Scale>,
    ) -> Result<Self> {
        assert_eq!(coset.field().width(), Width::U256);
        let stream = Stream::new(cuda.gpu(), Priority::default())?;
        // A few short vectors in large tiles would leave most of the card idle.
        let launcher = Launcher::new(cuda, &stream, Transform::new(vec![coset]), Some(U256_SMALL))?;
        let inverse = Twiddles::new(&launcher, &stream, Direction::Inverse, false)?;
        let forward = Twiddles::new(&launcher, &stream, Direction::Forward, false)?;
        let scale = scale(&launcher, &stream)?;
        stream.synchronize()?;
        Ok(Self { launcher, inverse, scale, forward })
    }

    /// Enqueues the extension of `count` adjacent vectors, in place and in either form.
    ///
    /// It only launches kernels, so it may run on several streams.
    pub fn enqueue(&self, stream: &Stream, vectors: Address, count: usize) -> Result<()> {
        let route =
            Route { down: Some(&self.inverse), scale: Some(&self.scale), up: Some(&self.forward) };
        self.launcher.run(stream, Rows { address: vectors, count }, route)
    }

    /// The device memory that it holds.
    pub fn device_bytes(&self) -> u64 {
        (self.inverse.bytes() + self.scale.bytes() + self.forward.bytes()) as u64
    }
}
