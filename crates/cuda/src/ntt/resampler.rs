//! A graph's [`Resampling`], by the library's passes.

use snarkjet_algebra::Field;
use snarkjet_device::Result;
use snarkjet_device::points::{Resampling, Weights};
use snarkjet_device::vectors::{Coset, Direction, Transform};

use super::launcher::{Launcher, Rows};
use super::sources::FOR_PROOFS;
use super::tables::{Route, Scale, Twiddles};
use super::tiles::TilePasses;
use crate::Cuda;
use crate::driver::{Address, Priority, Stream};

/// How much memory a [`Resampler`] spends on the powers of a shift, and its other tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tables {
    /// As much as two vectors.
    Full,
    /// As much as one vector, for one more multiplication on each element: about 5% more.
    Compact,
}

/// The kernels and tables of one [`Resampling`].
///
/// The inverse transform leaves coefficients in bit-reversed order and the forward one takes them
/// so. The last pass of one, the scaling and the first pass of the other are a single kernel.
pub struct Resampler {
    launcher: Launcher,
    passes: TilePasses,
    inverse: Twiddles,
    scale: Scale,
    forward: Twiddles,
}

impl Resampler {
    /// Loads the kernels, makes the tables and waits for them. `field` is a curve's scalars.
    pub fn new(cuda: &Cuda, field: Field, resampling: &Resampling, tables: Tables) -> Result<Self> {
        let stream = Stream::new(cuda.gpu(), Priority::default())?;
        let transform = Transform::new(vec![resampling.domain(field.clone())]);
        let (launcher, passes) = rayon::join(
            || Launcher::new(cuda, &stream, &transform),
            || TilePasses::new(cuda, &transform, FOR_PROOFS),
        );
        let (launcher, passes) = (launcher?, passes?);
        let extent = passes.extent(&transform);
        let inverse = Twiddles::new(&launcher, &stream, extent, Direction::Inverse, false)?;
        let forward = Twiddles::new(&launcher, &stream, extent, Direction::Forward, false)?;
        let scale = match &resampling.weights {
            Weights::Powers(shift) => {
                let split = if tables == Tables::Compact { resampling.log_size / 2 } else { 0 };
                let series = |domain: &Coset| [domain.size_inverse(), shift.clone()];
                Scale::new(&launcher, &stream, [resampling.log_size, split], series)?
            }
            Weights::Degrees => Scale::of(&launcher, &stream, &resampling.degrees(&field))?,
        };
        stream.synchronize()?;
        Ok(Self { launcher, passes, inverse, scale, forward })
    }

    /// Enqueues the resampling of the rows in `len` elements, in either form. `from` may be `address`.
    ///
    /// It only launches kernels, so it may run on several streams.
    pub fn enqueue(
        &self,
        stream: &Stream,
        [address, from]: [Address; 2],
        len: usize,
    ) -> Result<()> {
        let route =
            Route { down: Some(&self.inverse), scale: Some(&self.scale), up: Some(&self.forward) };
        self.passes.run(
            &self.launcher,
            stream,
            Rows { address, count: len / self.launcher.transform.size() },
            from,
            route,
        )
    }

    /// The device memory that it holds.
    pub fn device_bytes(&self) -> u64 {
        (self.inverse.bytes() + self.scale.bytes() + self.forward.bytes()) as u64
    }
}
