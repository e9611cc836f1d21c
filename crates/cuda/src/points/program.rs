//! A plan on the card, and the pool of workspaces that its runs borrow.

use std::sync::{Condvar, Mutex, PoisonError};

use snarkjet_device::points::{
    Batch, HostScalars, LoadOptions, Plan, ProductRule, Program, Run, Scalars, Source,
};
use snarkjet_device::{DeviceError, Result, lock};
use snarkjet_layout::PackedScalar;

use super::arena::{Arena, Place};
use super::budget::{Arenas, FittedSum, Home, Request};
use super::inputs::PinnedInputs;
use super::msm::{Msm, Table};
use super::multiples::precompute;
use super::run::{Running, Workspace};
use super::sources::{MULTIPLES, SCALARS};
use super::steps::Steps;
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

pub(super) struct LoadedSum {
    pub name: &'static str,
    pub msm: Msm,
    /// In the order in which their scalars become ready.
    pub batches: Vec<LoadedBatch>,
}

pub(super) struct LoadedBatch {
    pub scalars: Scalars,
    /// How much of the input it needs, or `None` if it needs the steps' results.
    pub input_needed: Option<usize>,
    pub bases: Bases,
}

pub(super) enum Bases {
    Kept(Table),
    Streamed(Batch, [Place; 2]),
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

    /// An idle workspace, or a new one if memory allows, or else the next to be returned.
    fn borrow_workspace(&self) -> Result<Workspace> {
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

impl Program for Loaded {
    fn start<'a>(&'a self, input: &'a [PackedScalar], timed: bool) -> Result<Box<dyn Run + 'a>> {
        assert_eq!(input.len(), self.input_len);
        Ok(Box::new(Running::start(self, self.borrow_workspace()?, input, timed)?))
    }

    fn allocate_input(&self, len: usize) -> Result<HostScalars> {
        Ok(Box::new(self.pinned_inputs.allocate(self.cuda.gpu(), len)?))
    }

    fn device_bytes(&self) -> u64 {
        let runs = lock(&self.pool).existing * self.run_arena.size();
        self.steps.device_bytes() + (self.tables.size() + runs) as u64
    }
}

impl LoadedSum {
    fn new(
        cuda: &Cuda,
        stream: &Stream,
        tables: &Buffer,
        name: &'static str,
        FittedSum { shape, scratch, batches }: FittedSum,
        options: &LoadOptions,
    ) -> Result<Self> {
        tracing::debug!(name, windows = ?shape.windows, batches = batches.len());
        let load = |(mut batch, home): (Batch, Home)| {
            let scalars = batch.scalars;
            let input_needed = (scalars.source == Source::Input).then(|| batch.scalars_end());
            let bases = match home {
                Home::Kept(place) => {
                    let rows = shape.windows.rows();
                    let table = Table::upload(
                        cuda.staging().channel(),
                        stream,
                        &batch,
                        place.within(tables),
                        rows,
                    )?;
                    precompute(cuda, stream, &shape, table)?;
                    batch.bases.release();
                    Bases::Kept(table)
                }
                Home::Streamed(landing) => {
                    if options.resident {
                        batch.bases = batch.bases.to_vec().into();
                    }
                    Bases::Streamed(batch, landing)
                }
            };
            Ok(LoadedBatch { scalars, input_needed, bases })
        };
        let mut batches = batches.into_iter().map(load).collect::<Result<Vec<_>>>()?;
        batches.sort_by_key(|batch| batch.input_needed.unwrap_or(usize::MAX));
        Ok(Self { name, msm: Msm::new(cuda, shape, scratch)?, batches })
    }
}
