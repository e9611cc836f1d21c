//! The tiles of `registers.cu`: which one serves a transform, and in what passes.

use std::iter::once;

use snarkjet_algebra::Width;
use snarkjet_device::vectors::{Pass, Tiling, Transform};

use super::sources::Arithmetic;
use crate::modules::Source;

/// The most that a twiddle takes in shared memory.
const TWIDDLE_BYTES: u32 = 8;

/// How a block works on a tile, in the kernels' own names.
#[derive(Clone, Copy, Debug)]
pub(super) struct Form {
    pub tiling: Tiling,
    log_radix: u32,
    /// The layers that a contiguous pass computes its own twiddles for, and a strip's usual width.
    pub log_bottom: u32,
    /// The side of the squares that the change of order swaps.
    pub log_side: u32,
    /// The blocks that should share a multiprocessor, which bounds the registers.
    blocks: u32,
}

const fn form(log_tile: u32, log_run: u32, log_radix: u32, blocks: u32) -> Form {
    Form {
        tiling: Tiling { log_tile, log_run },
        log_radix,
        log_bottom: 4,
        log_side: log_radix,
        blocks,
    }
}

/// Its few threads suit batches that fill the card many times over.
const U32_LEAN: Form = form(12, 4, 5, 8);
const U32_SMALL: Form = form(12, 4, 4, 6);
const U32_LARGE: Form = form(14, 4, 5, 2);
/// A radix of 32 would outgrow the instruction cache.
const U64: Form = form(12, 2, 4, 4);

impl Form {
    pub fn all(width: Width) -> &'static [Self] {
        match width {
            Width::U32 => &[U32_LEAN, U32_SMALL, U32_LARGE],
            Width::U64 => &[U64],
            Width::U16 | Width::U256 => &[],
        }
    }

    /// The fastest that serves `transform`, on a card that gives a block `shared_bytes`.
    pub fn of(transform: &Transform, shared_bytes: u32) -> Option<Self> {
        // As measured on Hopper. Up to 2^20, one row in large tiles would leave the card idle.
        let choices: &[Self] = match (transform.width(), transform.log_size(), transform.columns())
        {
            (Width::U32, ..=12, 1) | (Width::U32, ..=8 | 11..=16, 2..) => &[U32_LEAN],
            (Width::U32, 15..=20, 1) => &[U32_SMALL],
            (Width::U32, ..) => &[U32_LARGE, U32_SMALL],
            (width, ..) => Self::all(width),
        };
        let fits = |form: &Self| form.shared_bytes(transform.width()) <= shared_bytes;
        choices.iter().copied().filter(fits).find(|form| form.serves(transform))
    }

    /// The bottom step must fit a row, and a strip must fit a matrix.
    fn serves(self, transform: &Transform) -> bool {
        let (log_size, columns) = (transform.log_size(), transform.columns());
        let fits = |pass| self.log_lines(pass) <= log_size;
        match columns {
            1 => log_size >= self.log_bottom && transform.log_sub_size().is_none(),
            _ => {
                columns.is_multiple_of(1 << self.log_bottom)
                    && self.passes(transform, false).into_iter().all(fits)
            }
        }
    }

    /// The fewest, from layer 0 up. They are of nearly equal depth, unless the first `reorders`.
    pub fn passes(self, transform: &Transform, reorders: bool) -> Vec<Pass> {
        let (Tiling { log_tile, log_run }, log_size) = (self.tiling, transform.log_size());
        if transform.columns() > 1 {
            return self.tiling.strided(0, log_size).collect();
        }
        let depth = log_tile - log_run;
        let high = match log_size.saturating_sub(log_tile).div_ceil(depth) {
            0 => log_size,
            _ if reorders => self.log_side,
            strided => {
                let rest = log_size.saturating_sub(strided * (log_tile - self.log_bottom));
                log_size.div_ceil(strided + 1).max(rest).min(log_tile)
            }
        };
        once(Pass { low: 0, high }).chain(self.tiling.strided(high, log_size)).collect()
    }

    /// Whether there are kernels for strips that are narrower than usual.
    pub fn goes_deeper(self) -> bool {
        self.tiling.log_run < self.log_bottom
    }

    /// Whether a strided `pass` needs them.
    pub fn is_deep(self, pass: Pass) -> bool {
        pass.high - pass.low > self.tiling.log_tile - self.log_bottom
    }

    /// The lowest layer that the tiles of a strided `pass` span, though it may not be theirs to run.
    pub fn base(self, transform: &Transform, pass: Pass) -> u32 {
        let log_lines = self.log_lines(pass);
        let least = if transform.columns() == 1 { self.tiling.log_tile - log_lines } else { 0 };
        pass.high.saturating_sub(log_lines).max(least)
    }

    /// The height of those tiles.
    fn log_lines(self, pass: Pass) -> u32 {
        self.tiling.log_tile
            - if self.is_deep(pass) { self.tiling.log_run } else { self.log_bottom }
    }

    pub fn threads(self) -> u32 {
        1 << (self.tiling.log_tile - self.log_radix)
    }

    /// The roots, the tile's twiddles and the tile with its padding, which the kernels assert.
    pub fn shared_bytes(self, width: Width) -> u32 {
        let (Tiling { log_tile, log_run }, bytes) = (self.tiling, width.bytes() as u32);
        let tile = (bytes << log_tile) * 128 / (128 - bytes);
        (self.root_bytes() + (TWIDDLE_BYTES << (log_tile - log_run)) + tile).next_multiple_of(16)
    }

    /// The roots, and two squares with a column of padding.
    pub fn squares_bytes(self, width: Width) -> u32 {
        let side = 1 << self.log_side;
        self.root_bytes() + 2 * side * (side + 1) * width.bytes() as u32
    }

    fn root_bytes(self) -> u32 {
        TWIDDLE_BYTES << (self.log_side - 1)
    }

    pub fn module(self, arithmetic: Arithmetic) -> Source {
        let Self { tiling: Tiling { log_tile, log_run }, log_radix, log_bottom, log_side, .. } =
            self;
        let constants = format!(
            "LOG_TILE = {log_tile}, LOG_RUN = {log_run}, LOG_RADIX = {log_radix}, \
             LOG_BOTTOM = {log_bottom}, LOG_SIDE = {log_side}, SHARED_BYTES = {}",
            self.shared_bytes(arithmetic.width())
        );
        let deeper = if self.goes_deeper() { "\n#define DEEPER" } else { "" };
        let name = format!("ntt-{}-tile{log_tile}x{}-registers", arithmetic.name(), self.threads());
        Source::new(
            name,
            &(arithmetic.prelude(&constants, self.blocks) + deeper),
            "ntt/registers.cu",
        )
    }
}

#[cfg(test)]
mod tests {
    use snarkjet_algebra::Prime;
    use snarkjet_device::vectors::Coset;

    use super::*;

    #[test]
    fn the_passes_cover_each_layer_once_in_tiles_that_lie_within_a_matrix() {
        let mut served = 0;
        for (prime, shared_bytes) in
            [(Prime::BabyBear, 64), (Prime::BabyBear, 99), (Prime::Goldilocks, 64)]
        {
            for (log_size, columns) in (1..=27).flat_map(|log_size| [(log_size, 1), (log_size, 16)])
            {
                let coset = Coset::cyclic(prime.field(), 1 << log_size, None).unwrap();
                let transform = Transform::new(vec![coset]).with_columns(columns).unwrap();
                let Some(form) = Form::of(&transform, shared_bytes << 10) else {
                    assert!(log_size < if columns == 1 { 4 } else { 10 });
                    continue;
                };
                served += 1;
                for reorders in [false, true] {
                    let mut next = 0;
                    for pass in form.passes(&transform, reorders) {
                        assert!(pass.low == next && pass.high > next);
                        next = pass.high;
                        if pass.low == 0 && columns == 1 {
                            assert!((form.log_bottom..=form.tiling.log_tile).contains(&pass.high));
                            continue;
                        }
                        let base = form.base(&transform, pass);
                        let top = base + form.log_lines(pass);
                        assert!(base <= pass.low && pass.high <= top && top <= log_size);
                    }
                    assert_eq!(next, log_size);
                }
            }
        }
        assert!(served > 100);
    }
}
