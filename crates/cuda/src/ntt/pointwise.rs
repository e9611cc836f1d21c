//! Launches the one kernel for pointwise arithmetic.

use snarkjet_algebra::Field;
use snarkjet_device::Result;
use snarkjet_device::vectors::{Operation, Transform};

use super::sources::{Arithmetic, MOST_STEPS, ROW_THREADS};
use crate::Cuda;
use crate::driver::{Address, Buffer, Grid, Kernel, Stream};

/// `value = value operation operand`, at each position.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub operation: Operation,
    pub operand: Address,
    /// Whether the operand is one element for all positions.
    pub is_single: bool,
}

impl Step {
    /// The kernel's `Step`.
    fn words(self) -> [u64; 2] {
        let code = match self.operation {
            Operation::Add => 0,
            Operation::Subtract => 1,
            Operation::Multiply => 2,
            Operation::MultiplyMontgomery => 3,
        };
        [self.operand.to_raw(), code | u64::from(!self.is_single) << 32]
    }
}

/// The kernel over the primes of a transform's cosets, with which rows take turns.
pub(crate) struct Pointwise {
    kernel: Kernel,
    /// A `Modulus` for each coset.
    pub(super) primes: Buffer,
    cosets: usize,
    log_size: u32,
    in_thread: usize,
}

impl Pointwise {
    pub(crate) fn new(cuda: &Cuda, stream: &Stream, transform: &Transform) -> Result<Self> {
        let arithmetic = Arithmetic::of(transform);
        let moduli: Vec<_> = transform.cosets().iter().flat_map(|c| modulus(c.field())).collect();
        let primes = Buffer::new(cuda.gpu(), moduli.len())?;
        stream.write(primes.address(), &moduli)?;
        Ok(Self {
            kernel: cuda.module(&arithmetic.rows_module())?.kernel("pointwise")?,
            primes,
            cosets: transform.cosets().len(),
            log_size: transform.log_size(),
            in_thread: arithmetic.pointwise_each(),
        })
    }

    /// Enqueues writing `len` elements to `out`: those at `first`, taken through `steps`.
    ///
    /// With several cosets, each must have as many rows. `out` may be `first`, but no operand.
    pub(crate) fn enqueue(
        &self,
        stream: &Stream,
        [out, first]: [Address; 2],
        len: usize,
        steps: &[Step],
    ) -> Result<()> {
        let (now, later) = steps.split_at(steps.len().min(MOST_STEPS));
        let words: [_; MOST_STEPS] =
            std::array::from_fn(|i| now.get(i).map_or([0; 2], |it| it.words()));
        let count = len / self.cosets;
        let mut grid = Grid::covering(count.div_ceil(self.in_thread), ROW_THREADS);
        grid.blocks[1] = self.cosets as u32;
        let (primes, sizes) = (self.primes.address(), [now.len() as u32, self.log_size]);
        self.kernel.launch(
            stream,
            grid,
            &[&out, &first, &(count as u64), &primes, &words, &sizes],
        )?;
        if later.is_empty() { Ok(()) } else { self.enqueue(stream, [out; 2], len, later) }
    }
}

/// The header's `Modulus`: p, 1/p mod R and R^2 mod p. A wide field's kernels do not read it.
fn modulus(field: &Field) -> Vec<u8> {
    field.montgomery_constants().map(|word| field.bytes_of(&word)).concat()
}
