//! A plan's steps on vectors.

use snarkjet_algebra::CurveId;
use snarkjet_device::Result;
use snarkjet_device::points::{ProductRule, SparseMatrix, Step};
use snarkjet_layout::{PackedScalar, as_bytes};

use super::arena::Arena;
use super::sources::SCALARS;
use super::timeline::Timeline;
use crate::Cuda;
use crate::driver::{Address, Buffer, Grid, Kernel, Priority, Stream};
use crate::ntt::{Extension, Tables};

const THREADS: u32 = 256;
/// A longer row gets a warp, so that it does not hold up the threads beside it.
const LONGEST_SHORT_ROW: u32 = 32;
/// The budget, in bytes for each row, above which the transforms get their full tables.
const ROOMY: u64 = 1024;

enum Loaded {
    Product { out: usize, matrix: Matrix },
    Add([usize; 3]),
    Multiply([usize; 3]),
    Extend { vectors: Vec<usize>, extension: Box<Extension> },
    MultiplySubtract([usize; 3]),
    ProductRule(Box<Extension>),
}

/// The steps, with their matrices and tables on the card.
pub(super) struct Steps {
    steps: Vec<Loaded>,
    domain: usize,
    short_rows: Kernel,
    long_rows: Kernel,
    add: Kernel,
    multiply: Kernel,
    multiply_subtract: Kernel,
    product_rule: Kernel,
}

impl Steps {
    pub(super) fn load(
        cuda: &Cuda,
        curve: CurveId,
        log_domain: u32,
        steps: Vec<Step>,
        rule: Option<ProductRule>,
        budget: u64,
    ) -> Result<Self> {
        let roomy = budget >> log_domain >= ROOMY;
        let tables = if roomy { Tables::Full } else { Tables::Compact };
        let stream = Stream::new(cuda.gpu(), Priority::default())?;
        let load = |step| {
            Ok(match step {
                Step::Product { out, matrix } => {
                    Loaded::Product { out, matrix: Matrix::upload(cuda, &stream, &matrix)? }
                }
                Step::Add { left, right } => Loaded::Add([left, left, right]),
                Step::Multiply { out, left, right } => Loaded::Multiply([out, left, right]),
                Step::Extend { vectors, root, shift } => {
                    let coset = Step::coset(curve, log_domain, root, shift);
                    let extension = Box::new(Extension::new(cuda, coset, tables)?);
                    Loaded::Extend { vectors, extension }
                }
                Step::MultiplySubtract { left, right, minus } => {
                    Loaded::MultiplySubtract([left, right, minus])
                }
            })
        };
        let mut steps = steps.into_iter().map(load).collect::<Result<Vec<_>>>()?;
        if let Some(ProductRule { root }) = rule {
            let domain = Step::coset(curve, log_domain, root, 1u8.into());
            steps.push(Loaded::ProductRule(Box::new(Extension::derivative(cuda, domain)?)));
        }
        stream.synchronize()?;
        let module = cuda.module(&SCALARS.of(curve))?;
        Ok(Self {
            steps,
            domain: 1 << log_domain,
            short_rows: module.kernel("short_rows")?,
            long_rows: module.kernel("long_rows")?,
            add: module.kernel("add")?,
            multiply: module.kernel("multiply")?,
            multiply_subtract: module.kernel("multiply_subtract")?,
            product_rule: module.kernel("product_rule")?,
        })
    }

    /// The size of one vector. A run keeps them end to end.
    pub(super) fn vector_bytes(&self) -> usize {
        self.domain * size_of::<PackedScalar>()
    }

    pub(super) fn device_bytes(&self) -> u64 {
        let bytes = |step: &Loaded| match step {
            Loaded::Product { matrix, .. } => matrix.memory.size() as u64,
            Loaded::Extend { extension, .. } | Loaded::ProductRule(extension) => {
                extension.device_bytes()
            }
            Loaded::Add(_) | Loaded::Multiply(_) | Loaded::MultiplySubtract(_) => 0,
        };
        self.steps.iter().map(bytes).sum()
    }

    pub(super) fn enqueue(
        &self,
        stream: &Stream,
        timeline: &mut Timeline,
        input: Address,
        vectors: Address,
    ) -> Result<()> {
        let vector = |index: usize| vectors.offset(index * self.vector_bytes());
        let (grid, count) = (Grid::covering(self.domain, THREADS), self.domain as u32);
        let pointwise = |kernel: &Kernel, operands: &[usize; 3]| {
            kernel.launch(stream, grid, &[&operands.map(vector), &count]).map(|()| "pointwise")
        };
        for step in &self.steps {
            let stage = match step {
                Loaded::Product { out, matrix } => {
                    let (out, arrays, long) = (vector(*out), matrix.arrays, matrix.long_rows);
                    let longest = LONGEST_SHORT_ROW;
                    self.short_rows.launch(
                        stream,
                        grid,
                        &[&out, &arrays, &input, &count, &longest],
                    )?;
                    let warps = Grid::covering(32 * matrix.long_count as usize, THREADS);
                    let count = matrix.long_count;
                    self.long_rows.launch(
                        stream,
                        warps,
                        &[&out, &arrays, &input, &long, &count],
                    )?;
                    "sparse products"
                }
                Loaded::Add(operands) => pointwise(&self.add, operands)?,
                Loaded::Multiply(operands) => pointwise(&self.multiply, operands)?,
                Loaded::Extend { vectors, extension } => {
                    for neighbours in vectors.chunk_by(|first, second| first + 1 == *second) {
                        extension.enqueue(stream, vector(neighbours[0]), neighbours.len())?;
                    }
                    "transforms"
                }
                Loaded::MultiplySubtract(operands) => pointwise(&self.multiply_subtract, operands)?,
                Loaded::ProductRule(derivative) => {
                    stream.copy(vector(2), vector(0), 2 * self.vector_bytes())?;
                    derivative.enqueue(stream, vector(2), 2)?;
                    timeline.mark(format_args!("transforms"))?;
                    self.product_rule.launch(stream, grid, &[&vectors, &count])?;
                    "pointwise"
                }
            };
            timeline.mark(format_args!("{stage}"))?;
        }
        Ok(())
    }
}

struct Matrix {
    memory: Buffer,
    /// The kernels' `Matrix`: row starts, terms and dictionary.
    arrays: [Address; 3],
    long_rows: Address,
    long_count: u32,
}

impl Matrix {
    fn upload(cuda: &Cuda, stream: &Stream, matrix: &SparseMatrix) -> Result<Self> {
        let long = matrix.rows_longer_than(LONGEST_SHORT_ROW);
        let parts = [
            as_bytes(matrix.row_starts()),
            as_bytes(matrix.terms()),
            matrix.dictionary(),
            as_bytes(&long),
        ];
        let mut arena = Arena::default();
        let places = parts.map(|bytes| arena.reserve(bytes.len()));
        let memory = Buffer::new(cuda.gpu(), arena.size())?;
        let addresses = places.map(|place| place.within(&memory));
        for (address, bytes) in addresses.into_iter().zip(parts) {
            cuda.staging().upload(stream, address, bytes)?;
        }
        let [starts, terms, dictionary, long_rows] = addresses;
        Ok(Self {
            memory,
            arrays: [starts, terms, dictionary],
            long_rows,
            long_count: long.len() as u32,
        })
    }
}
