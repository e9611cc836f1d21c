//! What a protocol asks of a device, described once per key.

use std::marker::PhantomData;

use snarkjet_algebra::{CurveId, Group, GroupId};
use snarkjet_storage::Bytes;

use super::{Expression, Form, Resampling, Slice, SparseMatrix};
use crate::DeviceError;
use crate::vectors::MAX_LOG_SIZE;

/// Work on vectors. The [`Graph`] method of each name gives its conditions.
#[derive(Debug)]
pub enum Operation {
    /// `out = matrix * input`, from standard form to Montgomery form.
    Sparse {
        /// An element for each row.
        out: Slice,
        /// The coefficients.
        matrix: SparseMatrix,
        /// The vector with an element for each column.
        input: usize,
    },
    /// An inverse and a forward NTT of each row of each vector, in place.
    Ntt {
        /// Each holds whole rows, in natural order before and after.
        vectors: Vec<usize>,
        /// The domain, and what happens to the coefficients in between.
        resampling: Resampling,
    },
    /// `out[i] = expression[i]`.
    Map {
        /// It may be the expression's first value, and overlaps nothing else that is read.
        out: Slice,
        /// The value.
        expression: Expression,
    },
}

impl Operation {
    /// What stage timings call it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Sparse { .. } => "sparse products",
            Self::Ntt { .. } => "transforms",
            Self::Map { .. } => "pointwise",
        }
    }
}

/// Bases that any number of MSMs share, so that a backend stores and precomputes them once.
#[derive(Debug)]
pub struct Table {
    /// The group of the points.
    pub group: GroupId,
    /// Packed affine points as a file holds them: unchecked, unaligned, and often at infinity.
    ///
    /// Bytes that are no points give a wrong sum or [`OffCurve`](DeviceError::OffCurve), and never
    /// a panic or a hang.
    pub bases: Bytes,
}

/// Scalars in standard form, each to be multiplied by the base at its position in a table.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    /// No more than the table has bases.
    pub scalars: Slice,
    /// The table's position in its graph.
    pub table: usize,
}

/// One output of a round: the sum over all its pairs.
#[derive(Debug)]
pub struct Msm {
    /// What stage timings call it.
    pub name: &'static str,
    /// The group of the bases.
    pub group: GroupId,
    /// They read the vectors as the round's last operation leaves them.
    pub pairs: Vec<Pair>,
}

/// What happens between two exchanges with the host.
#[derive(Debug, Default)]
pub struct Round {
    /// The vectors that the host fills first.
    pub inputs: Vec<usize>,
    /// What follows, in order.
    pub operations: Vec<Operation>,
    /// The outputs, in the order in which they are wanted.
    pub msms: Vec<Msm>,
}

impl Round {
    /// Whether an operation writes to `vector`.
    pub fn writes(&self, vector: usize) -> bool {
        self.operations.iter().any(|operation| match operation {
            Operation::Sparse { out, .. } | Operation::Map { out, .. } => out.vector == vector,
            Operation::Ntt { vectors, .. } => vectors.contains(&vector),
        })
    }

    /// Which of the inputs `scalars` are part of, if no operation changes it. An MSM of them need
    /// not wait for the operations.
    pub(super) fn unchanged_input(&self, scalars: Slice) -> Option<usize> {
        self.inputs.iter().position(|&input| input == scalars.vector && !self.writes(input))
    }

    /// Whether `msm` must wait for the operations.
    pub fn delays(&self, msm: &Msm) -> bool {
        msm.pairs.iter().any(|pair| self.unchanged_input(pair.scalars).is_none())
    }
}

/// The position of a [`Table`] or an [`Msm`] of the group `G` among those of its graph.
#[derive(Debug)]
pub struct Id<T, G>(usize, PhantomData<fn() -> (T, G)>);

impl<T, G> Id<T, G> {
    /// The position. MSMs are counted through all rounds.
    pub fn index(self) -> usize {
        self.0
    }
}

impl<T, G> Clone for Id<T, G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, G> Copy for Id<T, G> {}

/// Rounds of work on vectors of scalars, which start as zeros and stay on the device throughout.
///
/// Protocols build it by the methods, which add to the last round and panic on lengths or forms
/// that do not agree. Backends read the fields.
#[derive(Debug)]
#[non_exhaustive]
pub struct Graph {
    /// The curve of every scalar and point.
    pub curve: CurveId,
    /// The length of each vector.
    pub vectors: Vec<usize>,
    /// The bases.
    pub tables: Vec<Table>,
    /// At least one.
    pub rounds: Vec<Round>,
}

impl Graph {
    /// A graph of one empty round.
    pub fn new(curve: CurveId) -> Self {
        Self { curve, vectors: Vec::new(), tables: Vec::new(), rounds: vec![Round::default()] }
    }

    /// A graph whose only output is the MSM of its only input with all of `bases`.
    pub fn of_msm<G: Group>(bases: Bytes) -> (Self, Id<Msm, G>) {
        let mut graph = Self::new(G::ID.curve());
        let scalars = graph.input(bases.len() / G::ID.point_bytes(), Form::Standard);
        let table = graph.table(bases);
        let msm = graph.msm("MSM", [(scalars, table)]);
        (graph, msm)
    }

    /// Starts a round, whose inputs may depend on the outputs so far.
    pub fn next_round(&mut self) {
        self.rounds.push(Round::default());
    }

    /// Adds a vector of `len` zeros.
    pub fn vector(&mut self, len: usize) -> Slice {
        self.vectors.push(len);
        Slice { vector: self.vectors.len() - 1, start: 0, len, form: Form::Montgomery }
    }

    /// Adds a vector that the host fills when this round starts.
    pub fn input(&mut self, len: usize, form: Form) -> Slice {
        let input = self.vector(len);
        self.round().inputs.push(input.vector);
        Slice { form, ..input }
    }

    /// Adds a [`Table`].
    pub fn table<G: Group>(&mut self, bases: Bytes) -> Id<Table, G> {
        assert_eq!((G::ID.curve(), bases.len() % G::ID.point_bytes()), (self.curve, 0));
        self.tables.push(Table { group: G::ID, bases });
        Id(self.tables.len() - 1, PhantomData)
    }

    /// Adds an [`Operation::Sparse`] of a whole vector, and gives `out` as it then is.
    ///
    /// `out` is in another vector. Its length is a power of two, and divides its start.
    pub fn sparse(&mut self, out: Slice, matrix: SparseMatrix, input: Slice) -> Slice {
        assert_eq!((matrix.rows(), matrix.columns()), (out.len, input.len));
        assert!(out.len.is_power_of_two() && out.start.is_multiple_of(out.len));
        assert!(input.form == Form::Standard && input.vector != out.vector);
        let input = self.whole(input);
        self.round().operations.push(Operation::Sparse { out, matrix, input });
        Slice { form: Form::Montgomery, ..out }
    }

    /// Adds an [`Operation::Ntt`] of distinct whole vectors. Being linear, it keeps either form.
    pub fn ntt(&mut self, vectors: &[Slice], resampling: Resampling) {
        assert!(vectors.iter().all(|it| it.len.trailing_zeros() >= resampling.log_size));
        let vectors = vectors.iter().map(|&vector| self.whole(vector)).collect();
        self.round().operations.push(Operation::Ntt { vectors, resampling });
    }

    /// Adds an [`Operation::Map`], and gives `out` as it then is.
    pub fn map(&mut self, out: Slice, expression: impl Into<Expression>) -> Slice {
        let expression = expression.into();
        let Expression { first, form, .. } = expression;
        assert!(first.len == out.len && (first.is_same(out) || !first.overlaps(out)));
        assert!(expression.operands().all(|operand| !operand.overlaps(out)));
        self.round().operations.push(Operation::Map { out, expression });
        Slice { form, ..out }
    }

    /// Adds an [`Msm`].
    pub fn msm<G: Group>(
        &mut self,
        name: &'static str,
        pairs: impl IntoIterator<Item = (Slice, Id<Table, G>)>,
    ) -> Id<Msm, G> {
        let pair = |(scalars, Id(table, _)): (Slice, _)| {
            assert_eq!(scalars.form, Form::Standard);
            assert!(scalars.len <= self.tables[table].bases.len() / G::ID.point_bytes());
            Pair { scalars, table }
        };
        let msm = Msm { name, group: G::ID, pairs: pairs.into_iter().map(pair).collect() };
        self.round().msms.push(msm);
        Id(self.msms().count() - 1, PhantomData)
    }

    /// The outputs of all rounds.
    pub fn msms(&self) -> impl Iterator<Item = &Msm> {
        self.rounds.iter().flat_map(|round| &round.msms)
    }

    /// The operations of all rounds.
    pub fn operations(&self) -> impl Iterator<Item = &Operation> {
        self.rounds.iter().flat_map(|round| &round.operations)
    }

    /// Fails if a transform is longer than a GPU's kernels take.
    pub fn check_fits_gpu(&self) -> Result<(), DeviceError> {
        let is_too_long = |operation: &Operation| match operation {
            Operation::Ntt { resampling, .. } => resampling.log_size > MAX_LOG_SIZE,
            _ => false,
        };
        let refusal = format!("a GPU takes 2^{MAX_LOG_SIZE} rows at most");
        if self.operations().any(is_too_long) {
            return Err(DeviceError::OutOfMemory(refusal));
        }
        Ok(())
    }

    fn round(&mut self) -> &mut Round {
        self.rounds.last_mut().expect("a graph has a round")
    }

    fn whole(&self, slice: Slice) -> usize {
        assert_eq!(slice.len, self.vectors[slice.vector]);
        slice.vector
    }
}
