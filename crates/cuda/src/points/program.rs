//! A plan on the card, and the pool of workspaces that its runs borrow.

use std::sync::{Condvar, Mutex, PoisonError};

use snarkjet_device::points::{Batch, LoadOptions, Plan, ProductRule};
use snarkjet_device::{DeviceError, Result, lock};
use snarkjet_layout::PackedScalar;

use super::arena::{Arena, Place};
use super::budget::{Arenas, Request};
use super::inputs::PinnedInputs;
use super::msm::Msm;
use super::sources::{MULTIPLES, SCALARS};
use super::steps::Steps;
use super::sum::LoadedSum;
use super::workspace::Workspace;
use crate::Cuda;
use crate::driver::{Buffer, Priority, Stream};

/// More runs at once than this gain nothing: the card is already full.
const MOST_WORKSPACES: usize = 8;
/// Left free for the driver, which rounds allocations up and loads kernels late.
const DRIVER_RESERVE: u64 = 128 << 20;
/// The largest domain whose bases take only seconds to transform for a [`ProductRule`].
const LONGEST_SHORTENED: u32 = 22;
/// The budget, in bytes for each wire and row, that has room for all multiples of those bases.
const AMPLE: u64 = 4 << 10;

pub(super) struct Loaded {
    pub cuda: Cuda,
    pub input_len: usize,
    pub input: Place,
    pub pinned_inputs: PinnedInputs,
    pub vectors: Place,
    pub run_arena: Arena,
    pub steps: Steps,
    pub sums: Vec<LoadedSum>,
    tables: Buffer,
    pool: Mutex<Pool>,
    returned: Condvar,
}

struct Pool {
    idle: Vec<Workspace>,
    existing: usize,
    most: usize,
}

impl Loaded {
    pub(super) fn new(cuda: &Cuda, mut plan: Plan, options: &LoadOptions) -> Result<Self> {
        let gpu = cuda.gpu();
        let free = gpu.free_memory()?.saturating_sub(DRIVER_RESERVE);
        let budget = options.memory.map_or(free, |memory| memory.min(free));
        let mut sources = vec![SCALARS.of(plan.curve)];
        for sum in &plan.sums {
            sources.extend(Msm::sources(sum.group));
            sources.extend(options.resident.then(|| MULTIPLES.of(sum.group)));
        }
        let steps = cuda.while_loading(&sources, || {
            let scalars = (plan.input_len + (1 << plan.log_domain)) as u64;
            let shortens = options.resident
                && plan.log_domain <= LONGEST_SHORTENED
                && budget / scalars >= AMPLE;
            let rule = if shortens { ProductRule::shorten(&mut plan, cuda)? } else { None };
            Steps::load(
                cuda,
                plan.curve,
                plan.log_domain,
                std::mem::take(&mut plan.steps),
                rule,
                budget,
            )
        })?;
        let cut = if options.resident { Batch::finite } else { Batch::whole };
        let pairs: Vec<_> = (plan.sums.iter())
            .map(|sum| (sum.group, sum.pairs.iter().map(|pair| cut(pair, sum.group)).collect()))
            .collect();

        let mut reserved = Arenas::default();
        let input = reserved.run.reserve(plan.input_len * size_of::<PackedScalar>());
        let vectors = reserved.run.reserve(plan.vectors * steps.vector_bytes());
        let request = Request {
            sums: &pairs,
            reserved,
            spent: steps.device_bytes(),
            budget,
            precompute: options.resident,
            card: gpu.card(),
        };
        let (arenas, fitted) = request.fit()?;

        let tables = Buffer::new(gpu, arenas.key.size())?;
        let stream = Stream::new(gpu, Priority::default())?;
        let sums = (plan.sums.iter().zip(fitted))
            .map(|(sum, fitted)| LoadedSum::new(cuda, &stream, &tables, sum.name, fitted, options))
            .collect::<Result<Vec<_>>>()?;

        let for_runs = budget - steps.device_bytes() - tables.size() as u64;
        let most = (for_runs / arenas.run.size().max(1) as u64).clamp(1, MOST_WORKSPACES as u64);
        let first = Workspace::new(gpu, arenas.run, &sums)?;
        stream.synchronize()?;
        Ok(Self {
            cuda: cuda.clone(),
            input_len: plan.input_len,
            input,
            pinned_inputs: PinnedInputs::default(),
            vectors,
            run_arena: arenas.run,
            steps,
            sums,
            tables,
            pool: Mutex::new(Pool { idle: vec![first], existing: 1, most: most as usize }),
            returned: Condvar::new(),
        })
    }

    /// What the tables and the workspaces take on the card.
    pub(super) fn bytes_held(&self) -> u64 {
        let runs = lock(&self.pool).existing * self.run_arena.size();
        self.steps.device_bytes() + (self.tables.size() + runs) as u64
    }

    /// An idle workspace, or a new one if memory allows, or else the next to be returned.
    pub(super) fn borrow_workspace(&self) -> Result<Workspace> {
        let mut pool = lock(&self.pool);
        loop {
            if let Some(workspace) = pool.idle.pop() {
                return Ok(workspace);
            }
            if pool.existing < pool.most {
                match Workspace::new(self.cuda.gpu(), self.run_arena, &self.sums) {
                    Err(DeviceError::OutOfMemory(_)) if pool.existing > 0 => {}
                    made => return made.inspect(|_| pool.existing += 1),
                }
            }
            pool = self.returned.wait(pool).unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// Takes back a workspace, or notes that one was lost to a fault.
    pub(super) fn return_workspace(&self, wiped: Option<Workspace>) {
        let mut pool = lock(&self.pool);
        match wiped {
            Some(workspace) => pool.idle.push(workspace),
            None => pool.existing -= 1,
        }
        self.returned.notify_all();
    }
}
