//! A loaded plan and its runs.

use std::future::ready;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Instant;

use rayon::prelude::*;
use snarkjet_device::points::{LoadOptions, Plan, Program, Run, Source, Stage};
use snarkjet_device::secret::wipe;
use snarkjet_device::{DeviceError, Pending, Result};
use snarkjet_layout::{PackedScalar, as_bytes};

use super::msm::{self, Pair};
use super::steps::Steps;
use crate::Cpu;
use crate::memory::Buffer;
use crate::transform::TASK_BYTES;

/// A plan on the CPU.
#[derive(Clone)]
pub(super) struct Loaded {
    cpu: Cpu,
    plan: Arc<Plan>,
    steps: Arc<Steps>,
}

impl Loaded {
    pub fn new(cpu: &Cpu, mut plan: Plan, options: &LoadOptions) -> Self {
        if options.resident {
            let pairs: Vec<_> = plan.sums.iter_mut().flat_map(|sum| &mut sum.pairs).collect();
            pairs.into_par_iter().for_each(|pair| {
                let copy = copy(&pair.bases, Buffer::public);
                pair.bases.release();
                pair.bases = snarkjet_storage::Bytes::from_owner(copy);
            });
        }
        let steps = Arc::new(Steps::new(cpu.instructions, &plan, options.resident));
        Self { cpu: cpu.clone(), plan: Arc::new(plan), steps }
    }

    /// Computes the sums in order, for as long as `deliver` asks for more.
    fn compute(&self, input: &[u8], timed: bool, mut deliver: impl FnMut(Outcome) -> bool) {
        let plan = &*self.plan;
        let mut vectors = None;
        for sum in &plan.sums {
            let mut stages = Vec::new();
            if vectors.is_none() && sum.pairs.iter().any(|p| p.scalars.source != Source::Input) {
                let all = time(timed, &mut stages, "quotient", || self.steps.run(plan, input));
                vectors = Some(self.keep_scalars(all));
            }
            let pairs = sum.pairs.iter().map(|pair| {
                let source = match (pair.scalars.source, &vectors) {
                    (Source::Vector(index), Some(vectors)) => &vectors[index],
                    _ => input,
                };
                Pair { scalars: &source[32 * pair.scalars.start..], bases: &pair.bases }
            });
            let pairs: Vec<_> = pairs.collect();
            let msm = || msm::sum(self.cpu.instructions, sum.group, &pairs);
            let point = time(timed, &mut stages, &format!("MSM {}", sum.name), msm);
            if !deliver(Outcome { point, stages }) {
                return;
            }
            sum.pairs.iter().for_each(|pair| pair.bases.release());
        }
    }

    /// Frees the vectors that no sum reads.
    fn keep_scalars(&self, vectors: Vec<Buffer>) -> Vec<Buffer> {
        let pairs = self.plan.sums.iter().flat_map(|sum| &sum.pairs);
        let sources: Vec<_> = pairs.map(|pair| pair.scalars.source).collect();
        let keep = |(index, vector)| match sources.contains(&Source::Vector(index)) {
            true => vector,
            false => Buffer::public(0),
        };
        vectors.into_par_iter().enumerate().map(keep).collect()
    }
}

fn copy(bytes: &[u8], allocate: fn(usize) -> Buffer) -> Buffer {
    let mut copy = allocate(bytes.len());
    let parts = copy.par_chunks_mut(TASK_BYTES).zip(bytes.par_chunks(TASK_BYTES));
    parts.for_each(|(to, from)| to.copy_from_slice(from));
    copy
}

/// Reads the clock only when asked to: a browser has none.
fn time<R>(timed: bool, stages: &mut Vec<Stage>, name: &str, work: impl FnOnce() -> R) -> R {
    let start = timed.then(Instant::now);
    let result = work();
    stages.extend(start.map(|start| Stage { name: name.into(), time: start.elapsed() }));
    result
}

impl Program for Loaded {
    fn start<'a>(&'a self, input: &'a [PackedScalar], timed: bool) -> Result<Box<dyn Run + 'a>> {
        assert_eq!(input.len(), self.plan.input_len);
        let (sender, receiver) = mpsc::channel();
        let wanted = Arc::new(AtomicBool::new(true));
        let deliver = {
            let wanted = Arc::clone(&wanted);
            move |outcome| sender.send(outcome).is_ok() && wanted.load(Ordering::Relaxed)
        };

        // A thread of a pool must not block on a task that may be queued behind it.
        if cfg!(target_family = "wasm") || rayon::current_thread_index().is_some() {
            self.cpu.install(|| self.compute(as_bytes(input), timed, deliver));
        } else {
            let input = self.cpu.install(|| copy(as_bytes(input), Buffer::secret));
            let loaded = self.clone();
            let work = move || {
                // After a panic, the missing sums are reported as a fault.
                let _ = catch_unwind(AssertUnwindSafe(|| loaded.compute(&input, timed, &deliver)));
                drop(input);
            };
            match &self.cpu.pool {
                Some(pool) => pool.spawn(work),
                None => rayon::spawn(work),
            }
        }
        Ok(Box::new(Started { receiver, wanted, outcomes: Vec::new() }))
    }

    fn device_bytes(&self) -> u64 {
        0
    }
}

/// One sum, and the stages since the one before.
struct Outcome {
    point: Result<Vec<u8>>,
    stages: Vec<Stage>,
}

/// A run whose later sums go on in the background.
struct Started {
    receiver: mpsc::Receiver<Outcome>,
    wanted: Arc<AtomicBool>,
    outcomes: Vec<Outcome>,
}

impl Run for Started {
    fn packed_sum(&mut self, index: usize) -> Pending<'_, Vec<u8>> {
        let missing = (index + 1).saturating_sub(self.outcomes.len());
        self.outcomes.extend(self.receiver.iter().take(missing));
        Box::pin(ready(match self.outcomes.get(index) {
            Some(outcome) => outcome.point.clone(),
            None => Err(DeviceError::Fault("a worker thread panicked".into())),
        }))
    }

    fn stages(&mut self) -> Result<Vec<Stage>> {
        Ok(self.outcomes.iter().flat_map(|outcome| outcome.stages.clone()).collect())
    }
}

impl Drop for Started {
    /// Waits until the background has stopped and wiped its memory.
    fn drop(&mut self) {
        self.wanted.store(false, Ordering::Relaxed);
        self.outcomes.extend(&self.receiver);
        for outcome in &mut self.outcomes {
            outcome.point.iter_mut().for_each(|point| wipe(point, 0));
        }
    }
}
