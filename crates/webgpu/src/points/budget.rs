//! Fits a plan's sums to memory: precomputation shrinks first, and then the batches.

use std::convert::Infallible;

use snarkjet_algebra::GroupId;
use snarkjet_device::points::{Batch, LoadOptions, Pair, Sum};
use snarkjet_device::{DeviceError, Result};
use snarkjet_layout::PackedScalar;

use super::shape::{Limits, Scratch, Shape};
use crate::gpu::Buffer;
use crate::{AdapterKind, WebGpu};

/// Rows, and the logarithm of the batch, from the fastest to the smallest.
const PRECOMPUTED: [(u32, u32); 5] = [(u32::MAX, 20), (6, 20), (4, 20), (3, 20), (2, 20)];
const PLAIN: [(u32, u32); 3] = [(1, 20), (1, 19), (1, 18)];
/// Only a budget that the user set is worth these.
const CRAMPED: [(u32, u32); 4] = [(1, 16), (1, 14), (1, 12), (1, 10)];

/// WebGPU does not say how much memory is free. Beyond these, none is spent for speed alone.
const AMPLE_ON_CARD: u64 = 2 << 30;
const AMPLE_ELSEWHERE: u64 = 1 << 30;

/// A sum's shape and its batches.
pub(super) type Fitted = (Shape, Vec<Batch>);

/// The fastest layout of `sums` that fits beside the bytes already `spent`.
pub(super) fn fit(
    gpu: &WebGpu,
    sums: &[Sum],
    options: &LoadOptions,
    spent: u64,
) -> Result<Vec<Fitted>> {
    let page_bytes = gpu.page_bytes();
    let finite = |sum: &Sum| -> Vec<_> {
        let pairs = sum.pairs.iter().flat_map(|pair| by_page(pair, sum.group, page_bytes));
        pairs.map(|pair| Batch::finite(&pair, sum.group)).collect()
    };
    let pairs: Vec<_> = sums.iter().map(|sum| (sum.group, finite(sum))).collect();
    let lay_out = |(rows, log_batch): (u32, u32)| -> Vec<_> {
        let limits = Limits { rows, batch: 1 << log_batch, page_bytes };
        pairs.iter().map(|(group, pairs)| Shape::cut(*group, pairs, limits)).collect()
    };

    // Precomputing costs the work of dozens of proofs, which is many seconds on a small GPU.
    let on_card = gpu.adapter().kind == AdapterKind::Discrete;
    let precompute = options.resident && (on_card || options.memory.is_some());
    let budget = options.memory.unwrap_or(if on_card { AMPLE_ON_CARD } else { AMPLE_ELSEWHERE });
    let choices = (PRECOMPUTED.into_iter().filter(|_| precompute))
        .chain(PLAIN)
        .chain(CRAMPED.into_iter().filter(|_| options.memory.is_some()));
    let mut fitted = Vec::new();
    for choice in choices {
        fitted = lay_out(choice);
        if spent + bytes(&fitted) <= budget {
            return Ok(fitted);
        }
    }
    if options.memory.is_none() {
        return Ok(fitted);
    }
    Err(DeviceError::over_budget(spent + bytes(&fitted), budget))
}

/// The device memory of the sums' tables and scratch.
pub(super) fn bytes(sums: &[Fitted]) -> u64 {
    let shapes = sums.iter().map(|(shape, _)| shape);
    let Ok(scratch) = Scratch::for_all(shapes, Ok::<_, Infallible>);
    let tables = sums.iter().flat_map(|(shape, batches)| {
        let positions = |batch: &Batch| batch.positions.as_ref().map_or(0, |bytes| bytes.len());
        batches.iter().flat_map(move |batch| [shape.table_bytes(batch), positions(batch)])
    });
    let all = tables.chain(scratch.all().map(|bytes| *bytes));
    all.map(|bytes| Buffer::size_for(bytes) as u64).sum()
}

/// `pair`, cut wherever its scalars go on to another page.
fn by_page(pair: &Pair, group: GroupId, page_bytes: usize) -> impl Iterator<Item = Pair> {
    let (size, in_page) = (group.point_bytes(), page_bytes / size_of::<PackedScalar>());
    let (first, end) = (pair.scalars.start, pair.scalars.start + pair.bases.len() / size);
    (first / in_page..end.div_ceil(in_page)).map(move |page| {
        let [from, to] = [page, page + 1].map(|page| (page * in_page).clamp(first, end) - first);
        Pair { scalars: pair.scalars.skip(from), bases: pair.bases.slice(from * size..to * size) }
    })
}
