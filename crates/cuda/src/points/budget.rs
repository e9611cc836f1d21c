//! Fits a plan's sums to a memory budget: precomputation shrinks, then batches, then bases stream.

use snarkjet_algebra::GroupId;
use snarkjet_device::points::Batch;
use snarkjet_device::{DeviceError, Result};

use super::arena::{Arena, Place};
use super::shape::{Limits, Scratch, Shape};
use crate::driver::Card;

/// From the fastest to the smallest, with every base kept on the card.
const PRECOMPUTED: [Limits; 6] = [
    Limits { rows: u32::MAX, batch: 1 << 22 },
    Limits { rows: 8, batch: 1 << 22 },
    Limits { rows: 6, batch: 1 << 21 },
    Limits { rows: 4, batch: 1 << 21 },
    Limits { rows: 3, batch: 1 << 20 },
    Limits { rows: 2, batch: 1 << 20 },
];
/// The logarithms of the batches to try with no precomputation.
const PLAIN: std::ops::RangeInclusive<u32> = 18..=20;
/// The same when some bases must stream.
const STREAMED: std::ops::RangeInclusive<u32> = 8..=18;

/// Where a batch's bases are during a run.
#[derive(Clone, Copy)]
pub(super) enum Home {
    /// In the key's arena.
    Kept(Place),
    /// Uploaded each time, to the run's arena.
    Streamed([Place; 2]),
}

pub(super) struct FittedSum {
    pub shape: Shape,
    pub scratch: Scratch,
    pub batches: Vec<(Batch, Home)>,
}

/// The layout of a key's memory, and of each run's.
#[derive(Clone, Copy, Default)]
pub(super) struct Arenas {
    pub key: Arena,
    pub run: Arena,
}

/// What is to be fitted, and where.
pub(super) struct Request<'a> {
    /// The group and the pairs of each sum.
    pub sums: &'a [(GroupId, Vec<Batch>)],
    /// What the rest of the plan has reserved.
    pub reserved: Arenas,
    /// What it has allocated apart from those.
    pub spent: u64,
    pub budget: u64,
    pub precompute: bool,
    pub card: &'a Card,
}

impl Request<'_> {
    /// The fastest layout in which the key and one run fit.
    pub(super) fn fit(&self) -> Result<(Arenas, Vec<FittedSum>)> {
        let precomputed = PRECOMPUTED.into_iter().filter(|_| self.precompute);
        let plain = |log_batch: u32| Limits { rows: 1, batch: 1 << log_batch };
        let kept = precomputed.chain(PLAIN.rev().map(plain)).map(|limits| (limits, false));
        let streamed = STREAMED.rev().map(|log_batch| (plain(log_batch), true));
        let mut least = u64::MAX;
        for (limits, may_stream) in kept.chain(streamed) {
            let (arenas, sums) = self.lay_out(limits, may_stream);
            if self.total(arenas) <= self.budget {
                return Ok((arenas, sums));
            }
            least = least.min(self.total(arenas));
        }
        Err(DeviceError::over_budget(least, self.budget))
    }

    fn total(&self, arenas: Arenas) -> u64 {
        self.spent + (arenas.key.size() + arenas.run.size()) as u64
    }

    fn lay_out(&self, limits: Limits, may_stream: bool) -> (Arenas, Vec<FittedSum>) {
        let mut arenas = self.reserved;
        let mut cut = Vec::new();
        for (group, pairs) in self.sums {
            let (shape, batches) = Shape::cut(*group, pairs, limits, self.card);
            let scratch = shape.reserve(&mut arenas.run);
            let landing = may_stream.then(|| shape.reserve_landing(&mut arenas.run));
            cut.push((shape, scratch, batches, landing));
        }
        let sums = cut.into_iter().map(|(shape, scratch, batches, landing)| {
            let house = |batch: Batch| {
                let mut with_batch = arenas;
                let place = with_batch.key.reserve(shape.table_bytes(&batch));
                match landing {
                    Some(places) if self.total(with_batch) > self.budget => {
                        (batch, Home::Streamed(places))
                    }
                    _ => {
                        arenas = with_batch;
                        (batch, Home::Kept(place))
                    }
                }
            };
            let batches = batches.into_iter().map(house).collect();
            FittedSum { shape, scratch, batches }
        });
        let sums = sums.collect();
        (arenas, sums)
    }
}
