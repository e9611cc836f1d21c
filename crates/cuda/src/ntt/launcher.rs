//! The kernels that surround a transform's passes, and their launches. Nothing here allocates or
//! waits once it is made.

use snarkjet_device::Result;
use snarkjet_device::vectors::{Operation, Transform};

use super::pointwise::Pointwise;
use super::sources::{Arithmetic, ROW_THREADS};
use crate::Cuda;
use crate::driver::{Address, Grid, Kernel, Stream};

/// Whole rows or matrices on the device.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub address: Address,
    pub count: usize,
}

pub(super) struct Launcher {
    pub cuda: Cuda,
    pub transform: Transform,
    pub arithmetic: Arithmetic,
    pub pointwise: Pointwise,
    pub tabulate: Kernel,
    reverse: Kernel,
    spread: Kernel,
    multiply_pairs: Kernel,
}

impl Launcher {
    pub fn new(cuda: &Cuda, stream: &Stream, transform: &Transform) -> Result<Self> {
        let arithmetic = Arithmetic::of(transform);
        let rows = cuda.module(&arithmetic.rows_module())?;
        let reverse = match transform.log_size() >= 2 * arithmetic.log_side() {
            _ if transform.columns() > 1 => "reverse_lines",
            true => "reverse_long",
            false => "reverse_short",
        };
        Ok(Self {
            cuda: cuda.clone(),
            transform: transform.clone(),
            arithmetic,
            pointwise: Pointwise::new(cuda, stream, transform)?,
            tabulate: rows.kernel("tabulate")?,
            reverse: rows.kernel(reverse)?.starting_early()?,
            spread: rows.kernel("spread")?,
            multiply_pairs: rows.kernel("multiply_pairs")?,
        })
    }

    /// Enqueues the change from natural to bit-reversed order, or back.
    pub fn reverse(&self, stream: &Stream, rows: Rows) -> Result<()> {
        let (log_size, log_square) = (self.transform.log_size(), 2 * self.arithmetic.log_side());
        let columns = self.transform.columns();
        let count = (rows.count * columns) << log_size;
        if columns > 1 {
            let (grid, shape) = (Grid::covering(count, ROW_THREADS), [log_size, columns as u32]);
            self.reverse.launch(stream, grid, &[&rows.address, &(count as u64), &shape])
        } else if log_size >= log_square {
            let grid = Grid::new(count >> log_square, ROW_THREADS);
            self.reverse.launch(stream, grid, &[&rows.address, &log_size])
        } else {
            let grid = Grid::covering(count, ROW_THREADS);
            self.reverse.launch(stream, grid, &[&rows.address, &(count as u64), &log_size])
        }
    }

    pub fn spread(&self, stream: &Stream, to: Address, from: Rows, log_factor: u32) -> Result<()> {
        let columns = self.transform.columns();
        let count = (from.count * columns) << (self.transform.log_size() + log_factor);
        let (grid, shape) = (Grid::covering(count, ROW_THREADS), [log_factor, columns as u32]);
        self.spread.launch(stream, grid, &[&to, &from.address, &(count as u64), &shape])
    }

    /// Enqueues multiplying the lines of two columns in `left` by those at `right`.
    pub fn multiply_pairs(
        &self,
        stream: &Stream,
        product: Operation,
        left: Rows,
        [right, points]: [Address; 2],
    ) -> Result<()> {
        let (log_size, primes) = (self.transform.log_size(), self.pointwise.primes.address());
        let (count, words) =
            (left.count << log_size, [log_size, (product == Operation::Multiply).into()]);
        self.multiply_pairs.launch(
            stream,
            Grid::covering(count, ROW_THREADS),
            &[&[left.address, right, points], &(count as u64), &primes, &words],
        )
    }

    pub fn for_each_prime(&self, grid: Grid) -> Grid {
        Grid { blocks: [grid.blocks[0], self.transform.cosets().len() as u32, 1], ..grid }
    }
}
