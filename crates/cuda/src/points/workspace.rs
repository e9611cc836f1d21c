//! The memory, streams and events that a run borrows.

use snarkjet_device::Result;

use super::arena::Arena;
use super::sum::LoadedSum;
use crate::driver::{Buffer, Event, Gpu, Mailbox, Priority, Stream};

/// Work that others wait for, and that leaves the multipliers mostly idle, goes first.
const URGENT: Priority = Priority(5);
/// Sums that need no step come before the steps, the earlier the sooner, so that the host can work
/// on them meanwhile.
const FIRST_SUM: Priority = Priority(4);
const STEPS: Priority = Priority(2);
const AFTER_STEPS: Priority = Priority(1);

/// The memory and streams of one run. Between runs its arena is all zeros.
pub(super) struct Workspace {
    pub arena: Buffer,
    /// Takes the upload and the steps.
    pub front: Stream,
    pub scalars_ready: Event,
    pub lanes: Vec<Lane>,
}

/// The streams of one sum.
pub(super) struct Lane {
    pub sorting: Stream,
    pub adding: Stream,
    pub sorted: Event,
    /// Passes when the arrays of the even, or the odd, batches may be written again.
    pub consumed: [Event; 2],
    pub done: Event,
    pub partial_sums: Mailbox,
}

impl Workspace {
    pub(super) fn new(gpu: &Gpu, layout: Arena, sums: &[LoadedSum]) -> Result<Self> {
        let lane = |(index, sum): (usize, &LoadedSum)| {
            let shape = &sum.msm.shape;
            let priority = match sum.batches.last() {
                Some(last) if last.input_needed.is_none() => AFTER_STEPS,
                _ => Priority(FIRST_SUM.0 - index.min(1) as u8),
            };
            Ok(Lane {
                sorting: Stream::new(gpu, URGENT)?,
                adding: Stream::new(gpu, priority)?,
                sorted: Event::new(gpu)?,
                consumed: [Event::new(gpu)?, Event::new(gpu)?],
                done: Event::new(gpu)?,
                partial_sums: Mailbox::new(
                    gpu,
                    shape.windows.partial_sums() * shape.bucket_bytes(),
                )?,
            })
        };
        let (arena, front) = (Buffer::new(gpu, layout.size())?, Stream::new(gpu, STEPS)?);
        front.zero(arena.address(), arena.size())?;
        let lanes = sums.iter().enumerate().map(lane).collect::<Result<_>>()?;
        Ok(Self { arena, front, scalars_ready: Event::new(gpu)?, lanes })
    }

    /// Makes each lane's `done` stand for its work so far, when the rest will never be enqueued.
    pub(super) fn close_lanes(&self) {
        // A timed run has all its work here. If any of these calls fails, the device has stopped.
        let _ = self.front.synchronize();
        for lane in &self.lanes {
            let _ = (lane.sorting.synchronize(), lane.adding.record(&lane.done));
        }
    }

    /// Waits for whatever is still running, and enqueues erasing it all.
    pub(super) fn wipe(&mut self) -> Result<()> {
        let mut finished = Ok(());
        for lane in &mut self.lanes {
            finished = finished.and(lane.done.synchronize());
            lane.partial_sums.clear();
        }
        finished.and(self.front.zero(self.arena.address(), self.arena.size()))
    }
}
