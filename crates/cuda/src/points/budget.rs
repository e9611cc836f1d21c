//! Fits a graph's MSMs to a memory budget: precomputation shrinks, then batches, then bases stream.

use snarkjet_device::points::planner::{Capabilities, Layout, Limits, Planner, StoredBatch};
use snarkjet_device::points::{Graph, LoadOptions, Windows};
use snarkjet_device::{DeviceError, Result};

use super::arena::{Arena, Place};
use super::shape::Shape;
use crate::driver::{Card, Gpu};

/// Left free for the driver, which rounds allocations up and loads kernels late.
const DRIVER_RESERVE: u64 = 128 << 20;

/// More than a graph needs for the workspaces that do not shrink with it.
pub(super) const FIXED: u64 = 32 << 20;

const CAPABILITIES: Capabilities = Capabilities {
    longest_batch: usize::MAX,
    most_buckets: Windows::MOST_BUCKETS,
    page_bytes: usize::MAX,
};

/// The bytes that a graph loaded now may take.
pub(super) fn available(gpu: &Gpu, options: &LoadOptions) -> Result<u64> {
    let free = gpu.free_memory()?.saturating_sub(DRIVER_RESERVE);
    Ok(options.memory.map_or(free, |memory| memory.min(free)))
}

/// Where everything goes.
pub(super) struct Fitted {
    /// The memory of the bases that stay on the card.
    pub tables: Arena,
    /// The memory of each session.
    pub session: Arena,
    /// Each batch with its place in `tables`, or none if every MSM uploads it.
    pub batches: Vec<(StoredBatch, Option<Place>)>,
    pub msms: Vec<Shape>,
}

/// What is to be fitted, and where.
pub(super) struct Request<'a> {
    pub graph: &'a Graph,
    /// What the vectors take of each session's memory.
    pub session: Arena,
    /// What the operations have allocated.
    pub spent: u64,
    pub budget: u64,
    pub resident: bool,
    pub card: &'a Card,
}

impl Request<'_> {
    /// The fastest layout in which the bases and one session fit.
    pub(super) fn fit(&self) -> Result<Fitted> {
        let planner = Planner::new(self.graph, CAPABILITIES, self.resident);
        let precomputed = Limits::PRECOMPUTED.into_iter().filter(|_| self.resident);
        let kept = precomputed.chain(Limits::plain()).map(|limits| (limits, false));
        let mut least = u64::MAX;
        for (limits, may_stream) in kept.chain(Limits::cramped().map(|limits| (limits, true))) {
            let fitted = self.place(planner.layout(limits), may_stream);
            least = least.min(self.total(fitted.tables, fitted.session));
            if least <= self.budget {
                return Ok(fitted);
            }
        }
        Err(DeviceError::over_budget(least, self.budget))
    }

    fn total(&self, tables: Arena, session: Arena) -> u64 {
        self.spent + (tables.size() + session.size()) as u64
    }

    fn place(&self, Layout { batches, msms }: Layout, may_stream: bool) -> Fitted {
        let (mut tables, mut session) = (Arena::default(), self.session);
        let shape = |msm| Shape::reserve(msm, self.card, may_stream, &mut session);
        let msms = msms.into_iter().map(shape).collect();
        let batches = batches.into_iter().map(|stored| {
            let mut grown = tables;
            let place = grown.reserve(stored.table_bytes() + stored.batch.position_bytes());
            if may_stream && self.total(grown, session) > self.budget {
                return (stored, None);
            }
            tables = grown;
            (stored, Some(place))
        });
        Fitted { batches: batches.collect(), tables, session, msms }
    }
}
