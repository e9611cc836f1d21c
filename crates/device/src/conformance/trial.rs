//! A graph over known points, so that each expected output costs one scalar multiplication.

use std::future::poll_fn;
use std::task::Poll;

use snarkjet_algebra::{CurveId, Group, with_group};
use snarkjet_layout::{PackedScalar, as_bytes, as_bytes_mut, view};

use super::inputs::{Known, Scalar, pack_all};
use super::{Mismatch, Verdict};
use crate::points::reference::{Interpreter, generator_times};
use crate::points::{Graph, Id, LoadOptions, Points, Program, Slice, Table};

/// The inputs of all rounds end to end, and the packed outputs that they must give.
pub(super) struct Expected {
    scalars: Vec<PackedScalar>,
    rounds: Vec<ExpectedRound>,
}

struct ExpectedRound {
    input_lens: Vec<usize>,
    outputs: Vec<(&'static str, Vec<u8>)>,
    /// The vectors that are read, with their contents.
    reads: Vec<(usize, Vec<PackedScalar>)>,
}

impl ExpectedRound {
    /// Takes this round's inputs off the front of `scalars`.
    fn inputs<'a>(&self, scalars: &mut &'a [PackedScalar]) -> Vec<&'a [PackedScalar]> {
        let take = |&len: &usize| scalars.split_off(..len).expect("there are enough scalars");
        self.input_lens.iter().map(take).collect()
    }
}

/// When a session's outputs are awaited.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pace {
    /// After each round, as a protocol does.
    InTurn,
    /// The same, in a timed session.
    Timed,
    /// After the last round, so that rounds may overlap on the device.
    AtOnce,
}

impl Expected {
    /// Runs `program` and compares every output.
    pub async fn compare(&self, program: &dyn Program, pace: Pace) -> Verdict {
        self.compare_from(&self.scalars, program, pace).await
    }

    /// The same, with the inputs in memory that the program allocates.
    pub async fn compare_in_place(&self, program: &dyn Program) -> Verdict {
        let mut words = program.allocate_input(self.scalars.len())?;
        as_bytes_mut(&mut words).copy_from_slice(as_bytes(&self.scalars));
        let scalars = view(as_bytes(&words)).expect("words are aligned");
        self.compare_from(scalars, program, Pace::InTurn).await
    }

    /// Drops one session before its first round, and another during it.
    pub async fn abandon(&self, program: &dyn Program) -> Verdict {
        drop(program.open(false).await?);
        drop(program.start(&self.rounds[0].inputs(&mut &self.scalars[..])).await?);
        Ok(())
    }

    async fn compare_from(
        &self,
        mut scalars: &[PackedScalar],
        program: &dyn Program,
        pace: Pace,
    ) -> Verdict {
        let mut session = program.open(pace == Pace::Timed).await?;
        let mut index = 0;
        for rounds in self.rounds.chunks(if pace == Pace::AtOnce { usize::MAX } else { 1 }) {
            rounds.iter().try_for_each(|round| session.round(&round.inputs(&mut scalars)))?;
            for (name, expected) in rounds.iter().flat_map(|round| &round.outputs) {
                let found = session.output(index).await?;
                same_point(&found, expected, || format!("output {index} ({name})"))?;
                index += 1;
            }
            for (vector, expected) in rounds.last().iter().flat_map(|round| &round.reads) {
                if session.read(*vector).await? != *expected {
                    return Err(Mismatch::new(format!("vector {vector} is wrong")));
                }
            }
        }
        if pace == Pace::Timed && session.stages().await?.is_empty() {
            return Err(Mismatch::new("a timed session has no stages"));
        }
        Ok(())
    }
}

/// Compares all of `expected` at once: each on a thread, or interleaved in WebAssembly.
pub(super) async fn compare_concurrently(expected: &[Expected], program: &dyn Program) -> Verdict {
    if !cfg!(target_family = "wasm") {
        let compare = |it: &Expected| pollster::block_on(it.compare(program, Pace::InTurn));
        return crate::threads::each(expected, compare).into_iter().collect();
    }
    let start = expected.iter().map(|it| Box::pin(it.compare(program, Pace::InTurn)));
    let mut running = Vec::from_iter(start);
    poll_fn(|context| {
        for index in (0..running.len()).rev() {
            if running[index].as_mut().poll(context)?.is_ready() {
                drop(running.remove(index));
            }
        }
        if running.is_empty() { Poll::Ready(Ok(())) } else { Poll::Pending }
    })
    .await
}

/// Compares two packed points.
pub(super) fn same_point(found: &[u8], expected: &[u8], what: impl Fn() -> String) -> Verdict {
    if found == expected {
        return Ok(());
    }
    let [found, expected] = [found, expected].map(|point| {
        if point.iter().all(|&byte| byte == 0) {
            return "infinity".to_owned();
        }
        point.iter().take(12).map(|byte| format!("{byte:02x}")).collect::<String>() + "..."
    });
    Err(Mismatch::new(format!("{} is {found}, and should be {expected}", what())))
}

/// A graph, and the discrete logarithms of the bases of each of its tables.
pub(super) struct Trial<F> {
    pub graph: Graph,
    logs: Vec<Vec<F>>,
    /// Each is a round, and a vector that is read after it.
    reads: Vec<(usize, usize)>,
}

impl<F: Scalar> Trial<F> {
    pub fn new(curve: CurveId) -> Self {
        Self { graph: Graph::new(curve), logs: Vec::new(), reads: Vec::new() }
    }

    /// Has the whole of `vector` read after the graph's current round.
    pub fn read(&mut self, vector: Slice) {
        self.reads.push((self.graph.rounds.len() - 1, vector.vector));
    }

    /// Adds a table whose bases start `offset` bytes into their buffer.
    pub fn table<G>(&mut self, known: &Known<G>, offset: usize) -> Id<Table, G>
    where
        G: Group<ScalarField = F>,
    {
        self.logs.push(known.logs.clone());
        self.graph.table(known.bases(offset))
    }

    /// How many scalars the inputs of all rounds have.
    pub fn input_len(&self) -> usize {
        let inputs = self.graph.rounds.iter().flat_map(|round| &round.inputs);
        inputs.map(|&input| self.graph.vectors[input]).sum()
    }

    /// What the graph gives for `scalars`, which are the inputs of all rounds end to end.
    pub fn expect(&self, scalars: &[F]) -> Expected {
        let (scalars, mut vectors) = (pack_all(scalars), Interpreter::new(&self.graph));
        let mut rest = &scalars[..];
        let rounds = self.graph.rounds.iter().enumerate().map(|(number, round)| {
            let input_lens = round.inputs.iter().map(|&input| self.graph.vectors[input]).collect();
            let mut expected = ExpectedRound { input_lens, outputs: Vec::new(), reads: Vec::new() };
            for msm in &vectors.round(&expected.inputs(&mut rest)).msms {
                let pairs = msm.pairs.iter();
                let terms =
                    pairs.flat_map(|it| vectors.read(it.scalars).iter().zip(&self.logs[it.table]));
                let log: F =
                    terms.map(|(it, log)| it.unpack::<F>().expect("it is below r") * log).sum();
                let point =
                    with_group!(msm.group, G => generator_times::<G>(PackedScalar::pack(&log)));
                expected.outputs.push((msm.name, point));
            }
            let reads = self.reads.iter().filter(|read| read.0 == number);
            expected.reads = reads.map(|read| (read.1, vectors.vectors[read.1].clone())).collect();
            expected
        });
        Expected { rounds: rounds.collect(), scalars }
    }

    /// Loads the graph and runs it once on each of `inputs`.
    pub async fn run(self, device: &dyn Points, resident: bool, inputs: &[Vec<F>]) -> Verdict {
        let expected: Vec<_> = inputs.iter().map(|input| self.expect(input)).collect();
        let program = device.load(self.graph, &LoadOptions { resident, memory: None })?;
        for (index, expected) in expected.iter().enumerate() {
            let verdict =
                expected.compare(&*program, [Pace::InTurn, Pace::AtOnce][index % 2]).await;
            verdict.map_err(|mismatch| Mismatch::new(format!("on input {index}, {mismatch}")))?;
        }
        Ok(())
    }
}
