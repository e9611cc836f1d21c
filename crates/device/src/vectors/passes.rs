//! Splitting a transform into passes over device memory.
//!
//! A transform of `2^n` points has `n` layers of butterflies, and layer `b` pairs the positions
//! that differ in bit `b` alone. A pass runs a range of layers on tiles that fit on the chip.

/// The layers `low..high`. The pass whose `low` is 0 is contiguous, and the others are strided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pass {
    /// The first layer. The points of one small transform are `2^low` apart.
    pub low: u32,
    /// One more than the last layer.
    pub high: u32,
}

/// What a block of a device can hold, and how it likes to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling {
    /// A tile has 2 to this many elements.
    pub log_tile: u32,
    /// Memory is fast in runs of at least 2 to this many elements. It is below `log_tile`.
    pub log_run: u32,
}

impl Tiling {
    /// The fewest passes that cover `log_size` layers, from layer 0 up.
    ///
    /// With `log_sub_size`, a pass starts at that layer, and a side of the split takes more than
    /// one pass only if it exceeds a tile.
    pub fn passes(self, log_size: u32, log_sub_size: Option<u32>) -> Vec<Pass> {
        let split = log_sub_size.unwrap_or(log_size);
        let mut passes = vec![Pass { low: 0, high: split.min(self.log_tile) }];
        passes.extend(self.strided(passes[0].high, split));
        match log_size - split {
            rest if (1..=self.log_tile).contains(&rest) => {
                passes.push(Pass { low: split, high: log_size });
            }
            _ => passes.extend(self.strided(split, log_size)),
        }
        passes
    }

    /// The same for the columns of a matrix, as if it were `2^log_width` wide. Layer `b` then pairs
    /// the positions that differ in bit `b + log_width`, and the passes are counted in those bits.
    pub fn column_passes(self, log_size: u32, log_width: u32) -> Vec<Pass> {
        let end = log_width + log_size;
        if log_width >= self.log_run {
            return self.strided(log_width, end).collect();
        }
        let first = Pass { low: log_width, high: end.min(self.log_tile) };
        [first].into_iter().chain(self.strided(first.high, end)).collect()
    }

    /// Passes of nearly equal depth over `low..high`, whose tiles are made of whole runs.
    pub fn strided(self, low: u32, high: u32) -> impl Iterator<Item = Pass> {
        let count = (high - low).div_ceil(self.log_tile - self.log_run);
        let edge = move |i| low + (high - low) * i / count;
        (0..count).map(move |i| Pass { low: edge(i), high: edge(i + 1) })
    }

    /// How a tile of `pass` lies in memory: as runs of `2^columns` elements, which start
    /// `2^pass.low` apart. The pass works on the tile's own layers from `columns` up.
    pub fn log_columns(self, pass: Pass) -> u32 {
        pass.low.min(self.log_tile - (pass.high - pass.low))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vectors::MAX_LOG_SIZE;

    const TILING: Tiling = Tiling { log_tile: 12, log_run: 3 };

    fn edges(log_size: u32, log_sub_size: Option<u32>) -> Vec<u32> {
        TILING.passes(log_size, log_sub_size).iter().map(|pass| pass.high).collect()
    }

    #[test]
    fn every_split_covers_each_layer_once_within_a_tile() {
        for log_size in 1..=MAX_LOG_SIZE {
            for log_sub_size in (1..log_size).map(Some).chain([None]) {
                let mut next = 0;
                for pass in TILING.passes(log_size, log_sub_size) {
                    assert!(pass.low == next && pass.high > next);
                    assert!(TILING.log_columns(pass) + pass.high - pass.low <= TILING.log_tile);
                    next = pass.high;
                }
                assert_eq!(next, log_size);
                assert!(log_sub_size.is_none_or(|m| edges(log_size, Some(m)).contains(&m)));
            }
        }
    }

    #[test]
    fn the_passes_of_columns_cover_each_layer_once_in_whole_runs() {
        for (log_size, log_width) in (1..=20).flat_map(|n| (1..=11).map(move |w| (n, w))) {
            let mut next = log_width;
            for pass in TILING.column_passes(log_size, log_width) {
                assert!(pass.low == next && pass.high > next);
                assert!(TILING.log_columns(pass) >= TILING.log_run.min(pass.low));
                next = pass.high;
            }
            assert_eq!(next, log_width + log_size);
        }
    }

    #[test]
    fn passes_are_added_only_when_needed() {
        assert_eq!(edges(12, None), [12]);
        assert_eq!(edges(21, None), [12, 21]);
        assert_eq!(edges(22, None), [12, 17, 22]);
        assert_eq!(edges(24, Some(12)), [12, 24]);
        assert_eq!(edges(14, Some(8)), [8, 14]);
        assert_eq!(edges(16, Some(2)), [2, 9, 16]);
    }
}
