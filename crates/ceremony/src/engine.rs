//! The devices and limits that a step runs with, and streaming points through them.

use std::io::Write;
use std::path::Path;

use ark_ff::{Field, One};
use pollster::block_on;
use snarkjet_algebra::{Group, GroupId};
use snarkjet_device::DeviceError;
use snarkjet_device::bulk::{Bulk, Splitter};
use snarkjet_formats::{Cancellation, Progress, Span};
use snarkjet_layout::{Packed, PackedGlv};
use snarkjet_storage::Sink;
use zeroize::Zeroizing;

use crate::Result;
use crate::error::require;
use crate::knowledge::times;

/// How many points of each scaled chunk the host recomputes, to check a GPU.
const SAMPLES: usize = 4;

/// What a step runs with.
#[derive(Clone, Copy)]
pub struct Engine<'a> {
    /// Does the work.
    pub device: &'a dyn Bulk,
    /// Does what is too small for `device`, and checks it.
    pub cpu: &'a dyn Bulk,
    /// Work on fewer points than this stays on `cpu`.
    pub smallest_on_device: usize,
    /// About the most host memory to use, in bytes.
    pub memory: u64,
    /// A path beside which nameless scratch files go. With none, scratch stays in memory.
    pub scratch: Option<&'a Path>,
    /// Verification refuses a beacon of more than two to this power of hashes.
    pub max_beacon_exponent: u8,
    /// Receives progress reports.
    pub progress: &'a dyn Progress,
    /// Stops the step at its next chunk.
    pub cancellation: Option<&'a Cancellation>,
}

impl<'a> Engine<'a> {
    /// The default for [`memory`](Self::memory).
    pub const MEMORY: u64 = 4 << 30;
    /// The default for [`max_beacon_exponent`](Self::max_beacon_exponent): a few minutes.
    pub const MAX_BEACON_EXPONENT: u8 = 32;

    /// An engine on `cpu` alone, with the default limits.
    pub fn new(cpu: &'a dyn Bulk) -> Self {
        Self {
            device: cpu,
            cpu,
            smallest_on_device: 1 << 10,
            memory: Self::MEMORY,
            scratch: None,
            max_beacon_exponent: Self::MAX_BEACON_EXPONENT,
            progress: &(),
            cancellation: None,
        }
    }

    /// Whether the device's results are checked before they are published.
    pub(crate) fn is_audited(&self) -> bool {
        self.device.needs_audit()
    }

    /// Reports `units` of progress, and fails if the step has been cancelled.
    pub(crate) fn advance(&self, units: u64) -> Result<()> {
        self.progress.advance(units);
        match self.cancellation.is_some_and(Cancellation::is_cancelled) {
            true => Err(crate::Error::Cancelled),
            false => Ok(()),
        }
    }

    pub(crate) fn silent(&self) -> Self {
        Self { progress: &(), ..*self }
    }

    pub(crate) fn on_cpu(&self) -> Self {
        Self { device: self.cpu, ..self.silent() }
    }

    /// Whether jobs that together keep `bytes` more in memory should run side by side. A GPU then
    /// works on one while the host prepares another.
    pub(crate) fn overlaps(&self, bytes: usize) -> bool {
        self.is_audited() && bytes as u64 <= self.memory / 4
    }

    pub(crate) fn device_for(&self, points: usize) -> &'a dyn Bulk {
        if points < self.smallest_on_device { self.cpu } else { self.device }
    }

    /// How many points are worked on at a time: a power of two. On a CPU, few enough that
    /// progress shows.
    pub(crate) fn chunk(&self) -> usize {
        /// Room for a point with all its working copies.
        const BYTES_PER_POINT: u64 = 4096;
        let most =
            if self.is_audited() { 1 << 20 } else { (rayon::current_num_threads() as u64) << 15 };
        1 << (self.memory / BYTES_PER_POINT).clamp(4, most).ilog2()
    }

    /// Announces a task that passes once over each of `spans`.
    pub(crate) fn begin<'s>(&self, task: &'static str, spans: impl IntoIterator<Item = &'s Span>) {
        self.progress.begin(task, spans.into_iter().map(|span| span.bytes().len() as u64).sum());
    }

    /// Runs `work` on each chunk of `span`, and reports it done.
    pub(crate) fn stream(
        &self,
        span: &Span,
        mut work: impl FnMut(usize, &Span) -> Result<()>,
    ) -> Result<()> {
        span.stream(self.chunk(), |start, part| {
            work(start, part).and_then(|()| self.advance(part.bytes().len() as u64))
        })
    }

    /// Checks range, curve and subgroup of each point of one chunk.
    pub(crate) fn validate(&self, part: &Span) -> Result<()> {
        let device = self.device_for(part.count());
        let Some(index) = block_on(device.first_invalid(part.group(), part.bytes()))? else {
            return Ok(());
        };
        part.check(index)?;
        Err(DeviceError::Fault("it refused a valid point".to_owned()).into())
    }

    /// Writes point `i` of `span` times `first * ratio^i`, which may be secret. Each point is
    /// validated first, since multiplying an invalid one could leak the secret.
    pub(crate) fn scale<G: Group>(
        &self,
        span: &Span,
        first: &G::ScalarField,
        ratio: &G::ScalarField,
        out: &mut dyn Write,
    ) -> Result<()> {
        self.stream(span, |start, part| {
            self.validate(part)?;
            let first = Zeroizing::new(*first * ratio.pow([start as u64]));
            let mut points = part.bytes().to_vec();
            self.scale_in_place::<G>(&mut points, &first, ratio)?;
            out.write_all(&points)?;
            let scaled = Span::new("the result", None, G::ID, points.into());
            self.self_check(|| {
                for _ in 0..SAMPLES {
                    let index = random_below(part.count())?;
                    let expected = times::<G>(part.get(index)?, *first * ratio.pow([index as u64]));
                    require!(scaled.get::<G>(index)? == expected, "a sampled point is wrong");
                }
                Ok(())
            })
        })
    }

    pub(crate) fn scale_in_place<G: Group>(
        &self,
        points: &mut [u8],
        first: &G::ScalarField,
        ratio: &G::ScalarField,
    ) -> Result<()> {
        let count = points.len() / G::ID.point_bytes();
        if first.is_one() && ratio.is_one() {
            return Ok(());
        }
        let mut scalars =
            Zeroizing::new(vec![PackedGlv::ZERO; if ratio.is_one() { 1 } else { count }]);
        Splitter::<G>::default().fill_powers(*first, *ratio, &mut scalars);
        Ok(block_on(self.device_for(count).scale(G::ID, points, &scalars))?)
    }

    /// Runs `check` if the results come from a GPU.
    pub(crate) fn self_check(&self, check: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.is_audited() { check().map_err(crate::Error::in_self_check) } else { Ok(()) }
    }

    /// The points that `write` writes, in a scratch file. Errors call them `name`.
    pub(crate) fn spool(
        &self,
        name: &str,
        group: GroupId,
        write: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<Span> {
        let mut scratch = Sink::scratch(self.scratch)?;
        write(&mut scratch)?;
        Ok(Span::new(name, None, group, scratch.into_bytes()?))
    }
}

/// The last `count` points written to `out`.
pub(crate) fn just_written(out: &mut Sink, group: GroupId, count: usize) -> Result<Span> {
    Ok(Span::new("the result", None, group, out.tail(count * group.point_bytes())?))
}

/// A number below `bound`, for choosing a sample.
pub(crate) fn random_below(bound: usize) -> Result<usize> {
    let mut word = [0; 8];
    snarkjet_device::random::fill(&mut word)?;
    Ok((u64::from_le_bytes(word) % bound as u64) as usize)
}

/// The bytes that `write` writes.
pub(crate) fn collect(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write(&mut bytes).map(|()| bytes)
}
