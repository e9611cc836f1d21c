//! One run of a loaded plan: everything is enqueued at once, and each sum is awaited by itself.

use snarkjet_device::points::{Run, Source, Stage};
use snarkjet_device::{Pending, Result};
use snarkjet_layout::{PackedScalar, as_bytes};
use zeroize::Zeroizing;

use super::arena::Arena;
use super::msm::Table;
use super::program::{Bases, Loaded, LoadedSum};
use super::timeline::{Marks, Timeline};
use crate::driver::{Buffer, Event, Gpu, Mailbox, Priority, Stream};

/// Work that others wait for, and that leaves the multipliers mostly idle, goes first.
const URGENT: Priority = Priority(5);
/// Sums that need no step come before the steps, the earlier the sooner, so that the host can work
/// on them meanwhile.
const FIRST_SUM: Priority = Priority(4);
const STEPS: Priority = Priority(2);
const AFTER_STEPS: Priority = Priority(1);
/// A pinned input goes up in pieces of this size, so that a batch can start on the first ones.
const PINNED_PIECE: usize = 4 << 20;

/// The memory and streams of one run. Between runs its arena is all zeros.
pub(super) struct Workspace {
    arena: Buffer,
    /// Takes the upload and the steps.
    front: Stream,
    scalars_ready: Event,
    lanes: Vec<Lane>,
}

/// The streams of one sum.
struct Lane {
    sorting: Stream,
    adding: Stream,
    sorted: Event,
    /// Passes when the arrays of the even, or the odd, batches may be written again.
    consumed: [Event; 2],
    done: Event,
    partial_sums: Mailbox,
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
    fn close_lanes(&self) {
        // A timed run has all its work here. If any of these calls fails, the device has stopped.
        let _ = self.front.synchronize();
        for lane in &self.lanes {
            let _ = (lane.sorting.synchronize(), lane.adding.record(&lane.done));
        }
    }

    /// Waits for whatever is still running, and enqueues erasing it all.
    fn wipe(&mut self) -> Result<()> {
        let mut finished = Ok(());
        for lane in &mut self.lanes {
            finished = finished.and(lane.done.synchronize());
            lane.partial_sums.clear();
        }
        finished.and(self.front.zero(self.arena.address(), self.arena.size()))
    }
}

pub(super) struct Running<'a> {
    program: &'a Loaded,
    /// Present until the run is dropped.
    workspace: Option<Workspace>,
    marks: Marks,
}

impl<'a> Running<'a> {
    pub(super) fn start(
        program: &'a Loaded,
        workspace: Workspace,
        input: &[PackedScalar],
        timed: bool,
    ) -> Result<Self> {
        let enqueued = Enqueuer::run(program, &workspace, input, timed);
        if enqueued.is_err() {
            workspace.close_lanes();
        }
        let mut run = Self { program, workspace: Some(workspace), marks: Marks::default() };
        run.marks = enqueued?;
        Ok(run)
    }
}

impl Run for Running<'_> {
    fn packed_sum(&mut self, index: usize) -> Pending<'_, Vec<u8>> {
        Box::pin(async move {
            let lane = &self.workspace.as_ref().expect("the run is alive").lanes[index];
            let shape = &self.program.sums[index].msm.shape;
            lane.done.synchronize()?;
            shape.windows.total(shape.group, &Zeroizing::new(lane.partial_sums.to_vec()))
        })
    }

    fn stages(&mut self) -> Result<Vec<Stage>> {
        self.marks.stages()
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let wiped = self.workspace.take().and_then(|mut used| used.wipe().ok().map(|()| used));
        self.program.return_workspace(wiped);
    }
}

struct Enqueuer<'a> {
    program: &'a Loaded,
    workspace: &'a Workspace,
    timeline: Timeline<'a>,
    /// The batches yet to start, from the last: the input that each needs, its sum and its turn.
    waiting: Vec<(usize, usize, usize)>,
}

impl<'a> Enqueuer<'a> {
    /// Uploads `input`, and starts each batch as soon as its part of it is on its way.
    fn run(
        program: &'a Loaded,
        workspace: &'a Workspace,
        input: &[PackedScalar],
        timed: bool,
    ) -> Result<Marks> {
        let timeline = Timeline::start(program.cuda.gpu(), timed.then_some(&workspace.front))?;
        let batches = program.sums.iter().enumerate().flat_map(|(sum, loaded)| {
            let needs = loaded.batches.iter().map(|batch| batch.input_needed.unwrap_or(usize::MAX));
            needs.enumerate().map(move |(turn, needed)| (needed, sum, turn))
        });
        let mut this = Self { program, workspace, timeline, waiting: batches.collect() };
        this.waiting.sort_unstable_by(|one, other| other.cmp(one));

        let (bytes, to) = (as_bytes(input), program.input.within(&workspace.arena));
        let mut arrived = |bytes| this.advance(bytes / size_of::<PackedScalar>());
        if input.is_empty() {
            arrived(0)?;
        } else if let Some(from) = program.pinned_inputs.source_of(bytes) {
            for start in (0..bytes.len()).step_by(PINNED_PIECE) {
                let size = PINNED_PIECE.min(bytes.len() - start);
                workspace.front.copy_pinned(to.offset(start), &from, start..start + size)?;
                arrived(start + size)?;
            }
        } else {
            let mut channel = program.cuda.staging().secret();
            channel.upload_reporting(&workspace.front, to, bytes, &mut arrived)?;
        }
        Ok(this.timeline.finish())
    }

    /// Starts what can start once the upload of `scalars` is enqueued.
    fn advance(&mut self, scalars: usize) -> Result<()> {
        let Self { program, workspace: Workspace { arena, front, scalars_ready, .. }, .. } = *self;
        let whole = scalars == program.input_len;
        if !whole && self.waiting.last().is_none_or(|(needed, ..)| *needed > scalars) {
            return Ok(());
        }
        front.record(scalars_ready)?;
        self.timeline.mark(format_args!("upload"))?;
        if whole {
            let [input, vectors] =
                [program.input, program.vectors].map(|place| place.within(arena));
            program.steps.enqueue(front, &mut self.timeline, input, vectors)?;
        }
        self.start_batches(scalars)?;
        if whole {
            front.record(scalars_ready)?;
            self.start_batches(usize::MAX)?;
        }
        Ok(())
    }

    fn start_batches(&mut self, available: usize) -> Result<()> {
        while let Some((_, sum, turn)) = self.waiting.pop_if(|(needed, ..)| *needed <= available) {
            self.batch(sum, turn)?;
        }
        Ok(())
    }

    fn batch(&mut self, sum: usize, turn: usize) -> Result<()> {
        let Self { program, workspace, ref mut timeline, .. } = *self;
        let LoadedSum { name, msm, batches } = &program.sums[sum];
        let (batch, lane, arena) = (&batches[turn], &workspace.lanes[sum], &workspace.arena);
        let (sorting, adding) = (timeline.stream(&lane.sorting), timeline.stream(&lane.adding));

        if turn >= 2 {
            sorting.wait(&lane.consumed[turn % 2])?;
        }
        sorting.wait(&workspace.scalars_ready)?;
        let table = match &batch.bases {
            Bases::Kept(table) => *table,
            Bases::Streamed(bases, landing) => {
                let (channel, to) = (program.cuda.staging().within_run(), landing[turn % 2]);
                let table = Table::upload(channel, sorting, bases, to.within(arena), 1)?;
                timeline.mark(format_args!("upload of bases"))?;
                table
            }
        };
        let source = match batch.scalars.source {
            Source::Input => program.input.within(arena),
            Source::Vector(index) => {
                program.vectors.within(arena).offset(index * program.steps.vector_bytes())
            }
        };
        let scalars = source.offset(batch.scalars.start * size_of::<PackedScalar>());
        msm.sort(sorting, arena, turn, table, scalars)?;
        sorting.record(&lane.sorted)?;
        timeline.mark(format_args!("{name}: sort"))?;

        adding.wait(&lane.sorted)?;
        msm.accumulate(adding, arena, turn, table)?;
        if turn + 2 < batches.len() {
            adding.record(&lane.consumed[turn % 2])?;
        }
        timeline.mark(format_args!("{name}: accumulate"))?;
        msm.merge(adding, arena, table)?;
        timeline.mark(format_args!("{name}: merge"))?;

        if turn + 1 == batches.len() {
            msm.fold(adding, arena, lane.partial_sums.address())?;
            adding.record(&lane.done)?;
            timeline.mark(format_args!("{name}: fold"))?;
        }
        Ok(())
    }
}
