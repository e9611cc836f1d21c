//! One run of a loaded plan: everything is enqueued at once, and each sum is awaited by itself.

use snarkjet_device::points::{HostScalars, Program, Run, Source, Stage};
use snarkjet_device::{Pending, Result};
use snarkjet_layout::{PackedScalar, as_bytes};
use zeroize::Zeroizing;

use super::program::Loaded;
use super::sum::{Bases, LoadedSum};
use super::table::Table;
use super::timeline::{Marks, Timeline};
use super::workspace::Workspace;

/// A pinned input goes up in pieces of this size, so that a batch can start on the first ones.
const PINNED_PIECE: usize = 4 << 20;

impl Program for Loaded {
    fn start<'a>(&'a self, input: &'a [PackedScalar], timed: bool) -> Result<Box<dyn Run + 'a>> {
        assert_eq!(input.len(), self.input_len);
        Ok(Box::new(Running::start(self, self.borrow_workspace()?, input, timed)?))
    }

    fn allocate_input(&self, len: usize) -> Result<HostScalars> {
        Ok(Box::new(self.pinned_inputs.allocate(self.cuda.gpu(), len)?))
    }

    fn device_bytes(&self) -> u64 {
        self.bytes_held()
    }
}

struct Running<'a> {
    program: &'a Loaded,
    /// Present until the run is dropped.
    workspace: Option<Workspace>,
    marks: Marks,
}

impl<'a> Running<'a> {
    fn start(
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
