//! Where a session's time goes, by the device's own clock.
#![cfg_attr(
    not(feature = "curves"),
    allow(dead_code, reason = "only a graph's sessions are timed")
)]

use std::time::Duration;

use snarkjet_device::Result;
use snarkjet_layout::as_bytes_mut;
use wgpu::BufferUsages;

use super::memory::create;
use super::readback::Readback;
use super::{Buffer, Recorder};

/// WebGPU's limit on a set of queries allows two for each of this many. Later passes go untimed.
const MOST_PASSES: usize = 2048;

/// The compute passes of a recorder, each with the stage that it belongs to.
pub(super) struct Timeline {
    queries: wgpu::QuerySet,
    stage: Option<String>,
    passes: Vec<String>,
}

impl Timeline {
    pub(super) fn next_pass(&mut self) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let first = 2 * self.passes.len() as u32;
        self.passes.push(self.stage.clone().filter(|_| self.passes.len() < MOST_PASSES)?);
        Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }
}

/// The times of a finished [`Timeline`], on their way to the host.
pub(crate) struct Timestamps {
    passes: Vec<String>,
    ticks: Readback,
    tick_nanoseconds: f64,
}

impl Timestamps {
    /// Each pass's stage, and how long it took.
    pub(crate) async fn times(&self) -> Result<Vec<(String, Duration)>> {
        let mut ticks = vec![[0u64; 2]; self.passes.len()];
        self.ticks.copy_to(as_bytes_mut(&mut ticks)).await?;
        let time = |[begin, end]: [u64; 2]| {
            Duration::from_nanos((end.saturating_sub(begin) as f64 * self.tick_nanoseconds) as u64)
        };
        Ok(self.passes.iter().cloned().zip(ticks.into_iter().map(time)).collect())
    }
}

impl Recorder<'_> {
    /// Times the stages from now on, if the device has a clock.
    pub(crate) fn start_timing(&mut self) {
        let device = &self.gpu().0.device;
        self.timeline = self.gpu().has_clock().then(|| {
            let (ty, count) = (wgpu::QueryType::Timestamp, 2 * MOST_PASSES as u32);
            let queries =
                device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count });
            Timeline { queries, stage: None, passes: Vec::new() }
        });
    }

    /// Names the launches that follow.
    pub(crate) fn stage(&mut self, name: impl std::fmt::Display) {
        if let Some(timeline) = &mut self.timeline {
            timeline.stage = Some(name.to_string());
            self.encoder();
        }
    }

    pub(crate) fn stop_timing(&mut self) -> Result<Option<Timestamps>> {
        let Some(Timeline { queries, passes, .. }) = self.timeline.take() else { return Ok(None) };
        let (shared, bytes) = (&self.gpu().0, passes.len() * size_of::<[u64; 2]>());
        let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
        let resolved = Buffer(create(&shared.device, bytes, usage, false));
        self.encoder().resolve_query_set(&queries, 0..2 * passes.len() as u32, &resolved.0, 0);
        let tick_nanoseconds = shared.queue.get_timestamp_period().into();
        Ok(Some(Timestamps { ticks: self.read(&resolved, bytes)?, passes, tick_nanoseconds }))
    }
}
