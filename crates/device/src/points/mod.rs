//! The half of the seam that works on curve points.

mod batches;
mod constant_work;
mod generator;
mod known_answer;
mod matrix;
mod plan;
mod quotient;
pub(crate) mod reference;
mod windows;

use std::ops::DerefMut;
use std::sync::Arc;
use std::time::Duration;

use ark_ec::short_weierstrass::Affine;
use snarkjet_algebra::{Group, GroupId};
use snarkjet_layout::{Packed, PackedAffine, PackedScalar};
use zeroize::Zeroizing;

pub use batches::Batch;
pub use constant_work::ConstantWork;
pub use generator::byte_multiples;
pub use known_answer::sums_correctly;
pub use matrix::{SparseMatrix, Term};
pub use plan::{Bases, Pair, Plan, Scalars, Source, Step, Sum, SumOf, Vector};
pub use quotient::ProductRule;
pub use reference::Reference;
pub use windows::Windows;

use crate::{DeviceError, Pending, Result};

/// A backend's operations on points.
pub trait Points: Send + Sync {
    /// Makes `plan` ready to run any number of times.
    fn load(&self, plan: Plan, options: &LoadOptions) -> Result<Arc<dyn Program>>;

    /// Whether results that no proof or pairing vouches for must be checked, as a GPU's must.
    fn needs_audit(&self) -> bool {
        true
    }

    /// Writes each scalar times the group's generator to `products`, as packed affine points.
    fn generator_multiples<'a>(
        &'a self,
        group: GroupId,
        scalars: &'a [PackedScalar],
        products: &'a mut [u8],
    ) -> Pending<'a, ()>;
}

impl dyn Points + '_ {
    /// The sum of each of `bases` times its scalar, with nothing prepared.
    pub async fn msm<G: Group>(&self, scalars: &[PackedScalar], bases: Bases) -> Result<Affine<G>> {
        let mut plan = Plan::new(G::ID.curve(), scalars.len(), 0);
        let sum = plan.sum::<G>("MSM", [(plan.input(), bases)]);
        let program = self.load(plan, &LoadOptions::default())?;
        program.start(scalars, false)?.sum(sum).await
    }
}

/// How much a backend may spend on loading a plan.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// Whether the plan will run many times.
    ///
    /// If so, a backend may spend seconds and gigabytes, and keeps nothing of the plan's bytes,
    /// whose file may change. If not, it prepares nothing that does not pay back at once.
    pub resident: bool,
    /// The most device memory to use, in bytes. By default, what is free.
    pub memory: Option<u64>,
}

/// Scalars on the host, least significant word first.
pub type HostScalars = Box<dyn DerefMut<Target = [[u64; 4]]> + Send + Sync>;

/// A loaded [`Plan`]. Any number of threads may run it at once.
pub trait Program: Send + Sync {
    /// Starts a run on `input`, which has the plan's input length and values below r.
    ///
    /// With `timed`, the run records its [`Stage`]s, and may be slower for it.
    fn start<'a>(&'a self, input: &'a [PackedScalar], timed: bool) -> Result<Box<dyn Run + 'a>>;

    /// `len` zero scalars, in the host memory from which an input reaches the device soonest.
    fn allocate_input(&self, len: usize) -> Result<HostScalars> {
        Ok(Box::new(vec![[0; 4]; len]))
    }

    /// The device memory that this program holds, in bytes; 0 on the CPU.
    fn device_bytes(&self) -> u64;
}

/// One run of a [`Program`]. Dropping it wipes what it derived from the input.
pub trait Run {
    /// Waits for the plan's sum at `index`, as a packed affine point. Earlier sums come first.
    fn packed_sum(&mut self, index: usize) -> Pending<'_, Vec<u8>>;

    /// Where the time went, once every sum of a timed run has been awaited.
    fn stages(&mut self) -> Result<Vec<Stage>>;
}

impl dyn Run + '_ {
    /// Waits for a sum, and checks that it is on its curve. It may lie outside the subgroup.
    pub async fn sum<G: Group>(&mut self, sum: SumOf<G>) -> Result<Affine<G>> {
        let packed = PackedAffine::<G>::read(&Zeroizing::new(self.packed_sum(sum.index()).await?));
        packed.unpack().filter(Affine::is_on_curve).ok_or(DeviceError::OffCurve)
    }
}

/// A named part of a run.
#[derive(Clone, Debug)]
pub struct Stage {
    /// What was done.
    pub name: String,
    /// How long it took.
    pub time: Duration,
}

impl Stage {
    /// Adds up the times that share a name, in the order in which the names first come.
    pub fn totals(times: impl IntoIterator<Item = (String, Duration)>) -> Vec<Self> {
        let mut stages = Vec::<Self>::new();
        for (name, time) in times {
            match stages.iter_mut().find(|stage| stage.name == name) {
                Some(stage) => stage.time += time,
                None => stages.push(Self { name, time }),
            }
        }
        stages
    }
}
