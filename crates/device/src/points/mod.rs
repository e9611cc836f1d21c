//! The part of the seam that runs protocols: graphs of vector operations and MSMs, in rounds.

mod batches;
mod constant_work;
mod expression;
mod generator;
mod graph;
mod known_answer;
mod matrix;
mod operation;
pub mod planner;
mod proving;
pub mod recurrence;
pub(crate) mod reference;
mod resampling;
mod windows;

use std::ops::DerefMut;
use std::sync::Arc;
use std::time::Duration;

use ark_ec::short_weierstrass::Affine;
use snarkjet_algebra::{Group, GroupId};
use snarkjet_layout::{Packed, PackedAffine, PackedScalar};
use snarkjet_storage::Bytes;
use zeroize::Zeroizing;

pub use batches::Batch;
pub use constant_work::ConstantWork;
pub use expression::{Expression, Form, Operand, SCALAR_BYTES, Slice};
pub use generator::byte_multiples;
pub use graph::{Constant, Graph, Id, Msm, Pair, Round, Table};
pub use known_answer::sums_correctly;
pub use matrix::{SparseMatrix, Term};
pub use operation::Operation;
pub use proving::{Phase, ProofError, Watch};
pub use recurrence::{Binomial, Recurrence, Scan};
pub use reference::Reference;
pub use resampling::{Resampling, Weights};
pub use windows::Windows;

use crate::bulk::Bulk;
use crate::{DeviceError, Pending, Result};

/// A backend's operations on points.
pub trait Points: Send + Sync {
    /// Makes `graph` ready to run any number of times.
    fn load(&self, graph: Graph, options: &LoadOptions) -> Result<Arc<dyn Program>>;

    /// Whether results that no proof or pairing vouches for must be checked, as a GPU's must.
    fn needs_audit(&self) -> bool {
        true
    }

    /// What a protocol can count on if it derives better bases for a graph that it will load with
    /// `options`. `None` means that transforming points takes too long here to pay back.
    fn headroom(&self, _options: &LoadOptions) -> Result<Option<Headroom<'_>>> {
        Ok(None)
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
    pub async fn msm<G: Group>(&self, scalars: &[PackedScalar], bases: Bytes) -> Result<Affine<G>> {
        let (graph, msm) = Graph::of_msm(bases);
        let program = self.load(graph, &LoadOptions::default())?;
        program.start(&[scalars]).await?.msm(msm).await
    }
}

/// How much a backend may spend on loading a graph.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// Whether the graph will run many times.
    ///
    /// If so, a backend may spend seconds and gigabytes, and keeps nothing of the graph's bytes,
    /// whose file may change. If not, it prepares nothing that does not pay back at once.
    pub resident: bool,
    /// The most device memory to use, in bytes. By default, what is free.
    pub memory: Option<u64>,
}

/// The answer of [`Points::headroom`].
pub struct Headroom<'a> {
    /// It transforms millions of points in seconds.
    pub device: &'a dyn Bulk,
    /// The device memory that the graph may take beyond what any graph needs, in bytes.
    pub memory: u64,
}

/// Scalars on the host, least significant word first.
pub type HostScalars = Box<dyn DerefMut<Target = [[u64; 4]]> + Send + Sync>;

/// A loaded [`Graph`]. Any number of threads may run it at once.
pub trait Program: Send + Sync {
    /// A session that has run no round yet. It may have to wait until another one ends.
    ///
    /// With `timed`, the session records its [`Stage`]s, and may be slower for it.
    fn open(&self, timed: bool) -> Pending<'_, Box<dyn Session + '_>>;

    /// `len` zero scalars, in the host memory from which an input reaches the device soonest.
    fn allocate_input(&self, len: usize) -> Result<HostScalars> {
        Ok(Box::new(vec![[0; 4]; len]))
    }

    /// The device memory that this program holds, in bytes; 0 on the CPU.
    fn device_bytes(&self) -> u64;
}

impl dyn Program + '_ {
    /// An untimed session whose first round has started on `inputs`.
    pub async fn start(&self, inputs: &[&[PackedScalar]]) -> Result<Box<dyn Session + '_>> {
        let mut session = self.open(false).await?;
        session.round(inputs).map(|()| session)
    }
}

/// One run of a [`Program`], such as a proof. Dropping it wipes what it derived from its inputs.
///
/// After an error, it may only be dropped.
pub trait Session {
    /// Starts the next round. Each of its `inputs` has its vector's length, and values below r.
    fn round(&mut self, inputs: &[&[PackedScalar]]) -> Result<()>;

    /// Waits for the MSM at `index`, whose round has started, as a packed affine point. Earlier
    /// ones are ready sooner.
    fn output(&mut self, index: usize) -> Pending<'_, Vec<u8>>;

    /// Waits for the latest round's operations, and gives a short `vector` as they have left it.
    /// That round must not be the last, after which the vectors may already be wiped.
    fn read(&mut self, vector: usize) -> Pending<'_, Vec<PackedScalar>>;

    /// Where the time went, once every output of a timed session has been awaited.
    fn stages(&mut self) -> Pending<'_, Vec<Stage>>;
}

impl dyn Session + '_ {
    /// Waits for an MSM, and checks that it is on its curve. It may lie outside the subgroup.
    pub async fn msm<G: Group>(&mut self, msm: Id<Msm, G>) -> Result<Affine<G>> {
        unpack(&Zeroizing::new(self.output(msm.index()).await?))
    }
}

fn unpack<G: Group>(point: &[u8]) -> Result<Affine<G>> {
    PackedAffine::<G>::read(point).unpack().filter(Affine::is_on_curve).ok_or(DeviceError::OffCurve)
}

/// A named part of a session.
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
