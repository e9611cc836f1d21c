//! A sparse matrix on the device, in pieces that each fit a buffer.

use std::ops::Range;

use snarkjet_device::Result;
use snarkjet_device::points::{SCALAR_BYTES, SparseMatrix, Term};
use snarkjet_layout::as_bytes;

use crate::WebGpu;
use crate::gpu::{Buffer, Pages, Recorder, Span, Work};
use crate::shaders::{Kernel, Over};

/// A longer row gets a workgroup, so that it does not hold up the threads beside it.
const LONGEST_SHORT_ROW: u32 = 32;

pub(super) struct Matrix {
    row_starts: Buffer,
    coefficients: Buffer,
    long_rows: Buffer,
    pieces: Vec<Piece>,
}

/// Some neighbouring terms. A row may go on in the next piece.
struct Piece {
    buffer: Buffer,
    terms: Range<usize>,
    rows: Range<usize>,
    /// Where its long rows are in the list of all.
    long_rows: Range<usize>,
}

impl Matrix {
    pub(super) fn upload(gpu: &WebGpu, matrix: &SparseMatrix) -> Result<Self> {
        gpu.check_fits(matrix.rows() * SCALAR_BYTES)?;
        let (starts, long) = (matrix.row_starts(), matrix.rows_longer_than(LONGEST_SHORT_ROW));
        let in_piece = gpu.page_bytes() / size_of::<Term>();
        let piece = |(index, piece): (usize, &[Term])| {
            let terms = index * in_piece..index * in_piece + piece.len();
            let row_of = |term| starts.partition_point(|start| *start as usize <= term) - 1;
            let rows = row_of(terms.start)..row_of(terms.end - 1) + 1;
            let long_before = |row| long.partition_point(|long| (*long as usize) < row);
            let long_rows = long_before(rows.start)..long_before(rows.end);
            Ok(Piece { buffer: gpu.buffer_of(as_bytes(piece))?, terms, rows, long_rows })
        };
        Ok(Self {
            row_starts: gpu.buffer_of(as_bytes(starts))?,
            coefficients: gpu.buffer_of(matrix.dictionary())?,
            long_rows: gpu.buffer_of(as_bytes(&long))?,
            pieces: matrix
                .terms()
                .chunks(in_piece)
                .enumerate()
                .map(piece)
                .collect::<Result<_>>()?,
        })
    }

    pub(super) fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        let pieces = self.pieces.iter().map(|piece| &piece.buffer);
        pieces.chain([&self.row_starts, &self.coefficients, &self.long_rows])
    }

    /// `out = self * input`, from standard form to Montgomery form. `out` lies in one page.
    pub(super) fn product(
        &self,
        recorder: &mut Recorder,
        field: Over,
        span: Span,
        input: &Pages,
    ) -> Result<()> {
        let (out, start, _) = span.at(0);
        recorder.clear_at(out, start, span.bytes);
        for Piece { buffer, terms, rows, long_rows } in &self.pieces {
            for page in input.iter() {
                let [first, columns] = [page.start, page.bytes].map(|b| b / SCALAR_BYTES);
                let block = [
                    terms.start,
                    terms.end,
                    first,
                    columns,
                    LONGEST_SHORT_ROW as usize,
                    start / SCALAR_BYTES,
                ];
                let Self { row_starts, coefficients, long_rows: list, .. } = self;
                let buffers = [out, row_starts, buffer, coefficients, page.buffer, list];
                let mut launch = |kernel: Kernel, used, rows: &Range<usize>, threads: usize| {
                    let job = [&[rows.start, rows.end], &block[..]].concat();
                    let work = Work { threads, products: 1 + terms.len() / threads.max(1) };
                    recorder.launch(kernel.over(field), &buffers[..used], &job, work)
                };
                launch(Kernel::ShortRows, 5, rows, rows.len())?;
                launch(
                    Kernel::LongRows,
                    6,
                    long_rows,
                    long_rows.len() * Kernel::LongRows.threads(),
                )?;
            }
        }
        Ok(())
    }
}
