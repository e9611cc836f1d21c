//! One session of a graph: each round is enqueued at once, and each output is awaited by itself.

use std::future::ready;

use snarkjet_device::points::{HostScalars, Program, SCALAR_BYTES, Session, Stage};
use snarkjet_device::{Pending, Result};
use snarkjet_layout::{PackedScalar, as_bytes};
use zeroize::Zeroizing;

use super::program::CudaProgram;
use super::table::{Bases, Table};
use super::timeline::{Marks, Timeline};
use super::workspace::Workspace;

/// A pinned input goes up in pieces of this size, so that a batch can start on the first ones.
const PINNED_PIECE: usize = 4 << 20;

impl Program for CudaProgram {
    fn open(&self, timed: bool) -> Pending<'_, Box<dyn Session + '_>> {
        Box::pin(async move {
            let (workspace, marks) = (Some(self.borrow_workspace()?), Marks::default());
            let session = CudaSession { program: self, workspace, timed, marks, rounds_started: 0 };
            Ok(Box::new(session) as Box<dyn Session>)
        })
    }

    fn allocate_input(&self, len: usize) -> Result<HostScalars> {
        Ok(Box::new(self.pinned_inputs.allocate(self.cuda.gpu(), len)?))
    }

    fn device_bytes(&self) -> u64 {
        self.bytes_held()
    }
}

struct CudaSession<'a> {
    program: &'a CudaProgram,
    /// Present until the session is dropped.
    workspace: Option<Workspace>,
    timed: bool,
    marks: Marks,
    rounds_started: usize,
}

impl Session for CudaSession<'_> {
    fn round(&mut self, inputs: &[&[PackedScalar]]) -> Result<()> {
        let (program, round) = (self.program, self.rounds_started);
        let workspace = self.workspace.as_ref().expect("the session is alive");
        self.rounds_started += 1;
        let only_stream = self.timed.then_some(&workspace.front);
        Timeline::start(program.cuda.gpu(), only_stream, &mut self.marks)
            .and_then(|timeline| Enqueuer::new(program, workspace, timeline, round, inputs).run())
            .inspect_err(|_| workspace.close_lanes())
    }

    fn output(&mut self, index: usize) -> Pending<'_, Vec<u8>> {
        Box::pin(async move {
            let lane = &self.workspace.as_ref().expect("the session is alive").lanes[index];
            let layout = &self.program.msms[index].shape.layout;
            assert!(layout.round < self.rounds_started);
            lane.done.synchronize()?;
            layout.windows.total(layout.group, &Zeroizing::new(lane.partial_sums.to_vec()))
        })
    }

    fn stages(&mut self) -> Pending<'_, Vec<Stage>> {
        Box::pin(ready(self.marks.stages()))
    }
}

impl Drop for CudaSession<'_> {
    fn drop(&mut self) {
        let wiped = self.workspace.take().and_then(|mut used| used.wipe().ok().map(|()| used));
        self.program.return_workspace(wiped);
    }
}

/// A batch that is yet to start.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    /// How many scalars of the inputs it needs, or `usize::MAX` if it needs the operations.
    needed: usize,
    msm: usize,
    /// Its position among the MSM's batches.
    turn: usize,
}

/// Enqueues one round.
struct Enqueuer<'a> {
    program: &'a CudaProgram,
    workspace: &'a Workspace,
    timeline: Timeline<'a>,
    round: usize,
    inputs: &'a [&'a [PackedScalar]],
    /// The next to start comes last.
    waiting: Vec<Waiting>,
}

impl<'a> Enqueuer<'a> {
    fn new(
        program: &'a CudaProgram,
        workspace: &'a Workspace,
        timeline: Timeline<'a>,
        round: usize,
        inputs: &'a [&'a [PackedScalar]],
    ) -> Self {
        let layouts = program.msms.iter().map(|msm| &msm.shape.layout).enumerate();
        let waiting = layouts.filter(|it| it.1.round == round).flat_map(|(msm, layout)| {
            let needs = layout.shares.iter().map(|share| share.input_needed.unwrap_or(usize::MAX));
            needs.enumerate().map(move |(turn, needed)| Waiting { needed, msm, turn })
        });
        let mut waiting = Vec::from_iter(waiting);
        waiting.sort_unstable_by(|one, other| other.cmp(one));
        Self { program, workspace, timeline, round, inputs, waiting }
    }

    /// Uploads the inputs, and starts each batch as soon as its part of them is on its way.
    fn run(mut self) -> Result<()> {
        let Self { program, workspace, round, inputs, .. } = self;
        let Workspace { arena, front, uploaded, lanes, .. } = workspace;
        // The last round's sorts may still be reading vectors that this one writes.
        for (msm, lane) in program.msms.iter().zip(lanes) {
            if msm.shape.layout.round + 1 == round {
                front.wait(&lane.sorted)?;
            }
        }

        assert_eq!(inputs.len(), program.inputs[round].len());
        let (mut channel, mut before, mut has_pinned) = (None, 0, false);
        for (&vector, input) in program.inputs[round].iter().zip(inputs) {
            let ((to, len), bytes) = (program.operations.vector(arena, vector), as_bytes(input));
            assert_eq!(input.len(), len);
            let mut arrived = |bytes| self.advance(before + bytes / SCALAR_BYTES);
            if let Some(from) = program.pinned_inputs.source_of(bytes) {
                has_pinned = true;
                for start in (0..bytes.len()).step_by(PINNED_PIECE) {
                    let end = bytes.len().min(start + PINNED_PIECE);
                    front.copy_pinned(to.offset(start), &from, start..end)?;
                    if end == bytes.len() {
                        front.record(uploaded)?;
                    }
                    arrived(end)?;
                }
            } else {
                let channel = channel.get_or_insert_with(|| program.cuda.staging().secret());
                channel.upload_reporting(front, to, bytes, &mut arrived)?;
            }
            before += len;
        }
        if before == 0 {
            self.advance(0)?;
        }
        // The caller may change its inputs once this has returned.
        if has_pinned { uploaded.synchronize() } else { Ok(()) }
    }

    /// Starts what can start once the upload of that many `scalars` is enqueued.
    fn advance(&mut self, scalars: usize) -> Result<()> {
        let Workspace { arena, front, scalars_ready, .. } = self.workspace;
        let is_all = scalars == self.inputs.iter().map(|input| input.len()).sum();
        if !is_all && self.waiting.last().is_none_or(|next| next.needed > scalars) {
            return Ok(());
        }
        front.record(scalars_ready)?;
        self.timeline.mark(format_args!("upload"))?;
        if is_all {
            self.program.operations.enqueue(front, &mut self.timeline, arena, self.round)?;
        }
        self.start_batches(scalars)?;
        if is_all {
            front.record(scalars_ready)?;
            self.start_batches(usize::MAX)?;
        }
        Ok(())
    }

    fn start_batches(&mut self, available: usize) -> Result<()> {
        while let Some(next) = self.waiting.pop_if(|next| next.needed <= available) {
            self.start_batch(next)?;
        }
        Ok(())
    }

    fn start_batch(&mut self, Waiting { msm, turn, .. }: Waiting) -> Result<()> {
        let Self { program, workspace, ref mut timeline, .. } = *self;
        let (lane, msm, arena) = (&workspace.lanes[msm], &program.msms[msm], &workspace.arena);
        let (name, shares) = (msm.shape.layout.name, &msm.shape.layout.shares);
        let (sorting, adding) = (timeline.stream(&lane.sorting), timeline.stream(&lane.adding));

        if turn >= 2 {
            sorting.wait(&lane.consumed[turn % 2])?;
        }
        sorting.wait(&workspace.scalars_ready)?;
        let table = match &program.batches[shares[turn].batch] {
            Bases::OnCard(table) => *table,
            Bases::Streamed(batch) => {
                let (channel, to) =
                    (program.cuda.staging().within_session(), msm.shape.landing[turn % 2]);
                let table = Table::upload(channel, sorting, batch, to.within(arena), 1)?;
                timeline.mark(format_args!("upload of bases"))?;
                table
            }
        };
        let scalars = program.operations.address(arena, shares[turn].scalars);
        msm.sort(sorting, arena, turn, table, scalars)?;
        sorting.record(&lane.sorted)?;
        timeline.mark(format_args!("{name}: sort"))?;

        adding.wait(&lane.sorted)?;
        msm.accumulate(adding, arena, turn, table)?;
        if turn + 2 < shares.len() {
            adding.record(&lane.consumed[turn % 2])?;
        }
        timeline.mark(format_args!("{name}: accumulate"))?;
        msm.merge(adding, arena, table)?;
        timeline.mark(format_args!("{name}: merge"))?;

        if turn + 1 == shares.len() {
            msm.fold(adding, arena, lane.partial_sums.address())?;
            adding.record(&lane.done)?;
            timeline.mark(format_args!("{name}: fold"))?;
        }
        Ok(())
    }
}
