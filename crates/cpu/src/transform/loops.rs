//! The inner loops of transforms, written once over any [`Butterflies`].

// Vector code must stay out of closures.
#![allow(clippy::needless_range_loop)]

use snarkjet_device::vectors::Operation;

use super::kernels::{Ahead, Flow, Kernels, NEXT_SLICES, Node, quarters};
use crate::field::Butterflies;
use crate::simd::{L2, prefetch};

const CACHE_LINE: usize = 64;
/// The most bytes in a pack.
const LARGEST_PACK: usize = 512;
/// The most pairs of packs that the last levels work on at once.
const MOST_PAIRS: usize = 4;

/// The loops of `B`.
pub(crate) struct Loops<B>(pub B);

/// Runs `$body` with the instructions of `$lanes`, and `$MERGE` as a constant.
macro_rules! by_flow {
    ($lanes:expr, $flow:expr, $MERGE:ident => $body:expr) => {
        match $flow {
            Flow::Split => {
                const $MERGE: bool = false;
                $lanes.enter(
                    #[inline(always)]
                    || $body,
                )
            }
            Flow::Merge => {
                const $MERGE: bool = true;
                $lanes.enter(
                    #[inline(always)]
                    || $body,
                )
            }
        }
    };
}

/// Runs `$body` for each constant `$I` below `$count`, which is at most 8. Left to itself, the
/// compiler keeps long loops rolled, and their vectors in memory.
macro_rules! unrolled {
    ($I:ident < $count:expr => $body:expr) => {
        unrolled!($I < $count => $body; 0 1 2 3 4 5 6 7)
    };
    ($I:ident < $count:expr => $body:expr; $($value:literal)+) => {$({
        const $I: usize = $value;
        if const { $I < $count } {
            $body;
        }
    })+};
}

impl<B: Butterflies> Loops<B> {
    const PACK: usize = B::WIDTH * B::BYTES;
    /// The levels of a block of two packs.
    const LEVELS: usize = B::WIDTH.ilog2() as usize + 1;
    /// Narrow butterflies are short, so several must run side by side to hide their latency.
    const PAIRS: usize = if Self::HAS_WORD_LANES { MOST_PAIRS } else { 1 };
    const HAS_WORD_LANES: bool = !B::WIDE && B::WIDTH > 1;

    #[inline(always)]
    fn twiddle(&self, planes: [&[u8]; 2], index: usize, count: usize) -> B::Twiddle {
        let range = index * B::BYTES..(index + count) * B::BYTES;
        self.0.twiddle([&planes[0][range.clone()], &planes[B::PLANES - 1][range]])
    }

    /// A butterfly of node `index`. Only node 0 is known to have the twiddle 1.
    #[inline(always)]
    fn butterfly<const MERGE: bool>(
        &self,
        [x, y]: [B::Pack; 2],
        w: B::Twiddle,
        index: usize,
    ) -> [B::Pack; 2] {
        if B::WIDE && index == 0 {
            [self.0.add(x, y), self.0.sub(x, y)]
        } else if MERGE {
            self.0.merge(x, y, w)
        } else {
            self.0.split(x, y, w)
        }
    }

    #[inline(always)]
    fn store(&self, pack: B::Pack, settled: bool, bytes: &mut [u8]) {
        self.0.store(if settled { self.0.canonical(pack) } else { pack }, bytes);
    }

    #[inline(always)]
    fn one_level<const MERGE: bool>(&self, node: Node, [low, high]: [&mut [u8]; 2]) {
        let w = self.twiddle(node.table.planes(), node.index, 1);
        for (x, y) in low.chunks_exact_mut(Self::PACK).zip(high.chunks_exact_mut(Self::PACK)) {
            let packs = self.butterfly::<MERGE>([self.0.load(x), self.0.load(y)], w, node.index);
            self.store(packs[0], MERGE && node.is_root, x);
            self.store(packs[1], MERGE && node.is_root, y);
        }
    }

    /// Radix 4 on `N` packs of each part at a time, as far as the parts have that many.
    #[inline(always)]
    fn two_levels<const MERGE: bool, const N: usize>(
        &self,
        planes: [&[u8]; 2],
        index: usize,
        settles: bool,
        ahead: Ahead,
        [a, b, c, d]: [&mut [u8]; 4],
    ) {
        let (twiddles, step) = (self.family(planes, index), N * Self::PACK);
        let low = a.chunks_exact_mut(step).zip(b.chunks_exact_mut(step));
        for ((a, b), (c, d)) in low.zip(c.chunks_exact_mut(step).zip(d.chunks_exact_mut(step))) {
            let parts = [a, b, c, d];
            let mut packs = [[self.0.load(parts[0]); 4]; N];
            unrolled!(I < 4 * N => {
                let bytes = &parts[I % 4][I / 4 * Self::PACK..];
                if const { N > 1 && (I / 4 * Self::PACK).is_multiple_of(CACHE_LINE) } {
                    prefetch::<L2>(bytes, ahead[I % 2]);
                }
                packs[I / 4 % N][I % 4] = self.0.load(bytes);
            });
            self.radix_4::<MERGE, N>(&mut packs, twiddles, index);
            unrolled!(I < 4 * N => {
                self.store(packs[I / 4 % N][I % 4], settles, &mut parts[I % 4][I / 4 * Self::PACK..]);
            });
        }
    }

    /// The twiddles of a node and of its two children.
    #[inline(always)]
    fn family(&self, planes: [&[u8]; 2], index: usize) -> [B::Twiddle; 3] {
        let (low, high) = (2 * index, 2 * index + 1);
        [
            self.twiddle(planes, index, 1),
            self.twiddle(planes, low, 1),
            self.twiddle(planes, high, 1),
        ]
    }

    /// Level by level, so that one group's products hide the latency of another's.
    #[inline(always)]
    fn radix_4<const MERGE: bool, const N: usize>(
        &self,
        groups: &mut [[B::Pack; 4]; N],
        [outer, low, high]: [B::Twiddle; 3],
        index: usize,
    ) {
        unrolled!(I < 2 * N => {
            let [a, b, c, d] = &mut groups[I % N];
            if const { I / N == MERGE as usize } {
                [*a, *c] = self.butterfly::<MERGE>([*a, *c], outer, index);
                [*b, *d] = self.butterfly::<MERGE>([*b, *d], outer, index);
            } else {
                [*a, *b] = self.butterfly::<MERGE>([*a, *b], low, index);
                [*c, *d] = self.butterfly::<MERGE>([*c, *d], high, 1);
            }
        }; 0 1 2 3);
    }

    /// Radix 4 on parts of a pack or more, which need not be whole packs. Long ones are read on
    /// the packs' own boundaries, since a pack across two cache lines takes twice as long.
    #[inline(always)]
    fn two_ragged_levels<const MERGE: bool>(
        &self,
        planes: [&[u8]; 2],
        index: usize,
        settles: bool,
        ahead: Ahead,
        mut parts: [&mut [u8]; 4],
    ) {
        let (len, skip) = (parts[0].len(), parts[0].as_ptr().addr().wrapping_neg() % Self::PACK);
        let skip = if len >= 8 * Self::PACK && skip.is_multiple_of(B::BYTES) { skip } else { 0 };
        let is_ragged = skip > 0 || !len.is_multiple_of(Self::PACK);
        // The packs at both ends are read first. Where they overlap others, they give the same.
        let starts = [0, len - Self::PACK];
        let mut ends = [[self.0.load(parts[0]); 4]; 2];
        if is_ragged {
            unrolled!(I < 8 => ends[I / 4][I % 4] = self.0.load(&parts[I % 4][starts[I / 4]..]));
        }
        let odd = len - (len - skip) % (2 * Self::PACK);
        self.two_levels::<MERGE, 2>(planes, index, settles, ahead, tails(&mut parts, skip));
        if len - odd >= Self::PACK {
            self.two_levels::<MERGE, 1>(planes, index, settles, ahead, tails(&mut parts, odd));
        }
        if is_ragged {
            self.radix_4::<MERGE, 2>(&mut ends, self.family(planes, index), index);
            unrolled!(I < 8 => self.store(ends[I / 4][I % 4], settles, &mut parts[I % 4][starts[I / 4]..]));
        }
    }

    /// All levels of each column of `4^k` lines.
    #[inline(always)]
    fn all_columns<const MERGE: bool>(&self, node: Node, block: &mut [u8], line_bytes: usize) {
        let (planes, sweeps) = (node.table.planes(), (block.len() / line_bytes).ilog2() / 2);
        for sweep in 0..sweeps {
            let depth = 2 * if MERGE { sweeps - 1 - sweep } else { sweep };
            let settles = if MERGE { node.is_root && depth == 0 } else { sweep + 1 == sweeps };
            for (i, part) in block.chunks_mut(block.len() >> depth).enumerate() {
                let index = (node.index << depth) + i;
                self.two_ragged_levels::<MERGE>(
                    planes,
                    index,
                    settles,
                    NEXT_SLICES,
                    quarters(part),
                );
            }
        }
    }

    /// One level of `PAIRS` blocks of two packs each, of which the first is node `first`.
    ///
    /// Zipping two packs lines up the pairs of the next level. After `k` zips, lane `i` belongs to
    /// descendant `i mod 2^k`, so the twiddles are a run of the table, repeated.
    #[inline(always)]
    fn level_in_packs<const MERGE: bool>(
        &self,
        planes: [&[u8]; 2],
        first: usize,
        step: usize,
        pairs: &mut [[B::Pack; 2]; MOST_PAIRS],
    ) {
        let level = if MERGE { Self::LEVELS - 1 - step } else { step };
        let (start, len) = ((first << level) * B::BYTES, (Self::PAIRS << level) * B::BYTES);
        let planes = [&planes[0][start..][..len], &planes[1][start..][..len]];
        unrolled!(I < Self::PAIRS => {
            let (w, [x, y]) = (self.twiddle(planes, I << level, 1 << level), pairs[I % MOST_PAIRS]);
            pairs[I % MOST_PAIRS] = if MERGE {
                self.butterfly::<MERGE>(self.0.unzip(x, y), w, 1)
            } else {
                let [x, y] = self.butterfly::<MERGE>([x, y], w, 1);
                self.0.zip(x, y)
            };
        });
    }

    /// All levels of each block of two packs, starting at node `first`.
    #[inline(always)]
    fn leaves<const MERGE: bool>(
        &self,
        planes: [&[u8]; 2],
        first: usize,
        is_root: bool,
        block: &mut [u8],
    ) {
        for (group, bytes) in block.chunks_exact_mut(2 * Self::PACK * Self::PAIRS).enumerate() {
            let first = first + group * Self::PAIRS;
            let mut pairs = [[self.0.load(bytes); 2]; MOST_PAIRS];
            unrolled!(I < 2 * Self::PAIRS => pairs[I / 2][I % 2] = self.0.load(&bytes[I * Self::PACK..]));
            if const { B::WIDE } {
                for step in 0..Self::LEVELS {
                    self.level_in_packs::<MERGE>(planes, first, step, &mut pairs);
                }
            } else {
                unrolled!(STEP < Self::LEVELS => self.level_in_packs::<MERGE>(planes, first, STEP, &mut pairs));
            }
            unrolled!(I < 2 * Self::PAIRS => {
                self.store(pairs[I / 2][I % 2], !MERGE || is_root, &mut bytes[I * Self::PACK..]);
            });
        }
    }

    #[inline(always)]
    fn all_levels<const MERGE: bool>(&self, node: Node, block: &mut [u8]) {
        let planes = node.table.planes();
        let sweeps = (block.len() / (2 * Self::PACK)).ilog2() / 2;
        let first_leaf = node.index << (2 * sweeps);
        if MERGE {
            self.leaves::<MERGE>(planes, first_leaf, node.is_root && sweeps == 0, block);
        }
        for sweep in 0..sweeps {
            let depth = 2 * if MERGE { sweeps - 1 - sweep } else { sweep };
            for (i, part) in block.chunks_mut(block.len() >> depth).enumerate() {
                let (index, is_root) = ((node.index << depth) + i, node.is_root && depth == 0);
                self.two_levels::<MERGE, 1>(
                    planes,
                    index,
                    MERGE && is_root,
                    [0; 2],
                    quarters(part),
                );
            }
        }
        if !MERGE {
            self.leaves::<MERGE>(planes, first_leaf, false, block);
        }
    }

    #[inline(always)]
    fn whole_packs(&self, operation: Operation, left: &mut [u8], right: &[u8]) {
        let (lanes, single) = (&self.0, right.len() == B::BYTES);
        let first = lanes.repeat(&right[..B::BYTES]);
        for (i, bytes) in left.chunks_exact_mut(Self::PACK).enumerate() {
            let a = lanes.load(bytes);
            let b = if single { first } else { lanes.load(&right[i * Self::PACK..]) };
            let result = match operation {
                Operation::Add => lanes.add(a, b),
                Operation::Subtract => lanes.sub(a, b),
                Operation::Multiply | Operation::MultiplyMontgomery => lanes.mul(a, b),
            };
            lanes.store(result, bytes);
        }
    }
}

#[inline(always)]
fn tails<'a>([a, b, c, d]: &'a mut [&mut [u8]; 4], start: usize) -> [&'a mut [u8]; 4] {
    [&mut a[start..], &mut b[start..], &mut c[start..], &mut d[start..]]
}

impl<B: Butterflies> Kernels for Loops<B> {
    fn pack_bytes(&self) -> usize {
        Self::PACK
    }

    fn least_bytes(&self) -> usize {
        2 * Self::PACK * Self::PAIRS
    }

    fn planes(&self) -> usize {
        B::PLANES
    }

    fn halves(&self, flow: Flow, node: Node, parts: [&mut [u8]; 2]) {
        by_flow!(self.0, flow, MERGE => Self(self.0).one_level::<MERGE>(node, parts));
    }

    fn quarters(&self, flow: Flow, node: Node, parts: [&mut [u8]; 4], ahead: Ahead) {
        let Node { table, index, is_root } = node;
        by_flow!(self.0, flow, MERGE => {
            if const { Self::HAS_WORD_LANES } {
                Self(self.0).two_ragged_levels::<MERGE>(table.planes(), index, MERGE && is_root, ahead, parts)
            } else {
                Self(self.0).two_levels::<MERGE, 1>(table.planes(), index, MERGE && is_root, ahead, parts)
            }
        });
    }

    fn subtree(&self, flow: Flow, node: Node, block: &mut [u8]) {
        by_flow!(self.0, flow, MERGE => Self(self.0).all_levels::<MERGE>(node, block));
    }

    fn takes_lines(&self, line_bytes: usize) -> bool {
        Self::HAS_WORD_LANES && line_bytes >= Self::PACK
    }

    fn columns(&self, flow: Flow, node: Node, block: &mut [u8], line_bytes: usize) {
        assert!(self.takes_lines(line_bytes));
        // The constant keeps this code out of the build where it cannot run.
        if const { Self::HAS_WORD_LANES } {
            by_flow!(self.0, flow, MERGE => Self(self.0).all_columns::<MERGE>(node, block, line_bytes));
        }
    }

    fn swap_tiles(&self, runs: &mut [&mut [u8]]) {
        self.0.enter(
            #[inline(always)]
            || super::reversal::swap_tiles(&self.0, runs),
        );
    }

    fn encode(&self, first: &mut [u8], second: &mut [u8]) {
        let lanes = self.0;
        lanes.enter(
            #[inline(always)]
            || {
                for (i, bytes) in first.chunks_exact_mut(Self::PACK).enumerate() {
                    let planes = lanes.encode(lanes.load(bytes));
                    lanes.store(planes[0], bytes);
                    if B::PLANES == 2 {
                        lanes.store(planes[1], &mut second[i * Self::PACK..]);
                    }
                }
            },
        );
    }

    fn mul_twiddle(&self, elements: &mut [u8], twiddles: [&[u8]; 2]) {
        let (this, single) = (Self(self.0), twiddles[0].len() == B::BYTES);
        self.0.enter(
            #[inline(always)]
            || {
                let first = this.twiddle(twiddles, 0, 1);
                for (i, bytes) in elements.chunks_exact_mut(Self::PACK).enumerate() {
                    let w =
                        if single { first } else { this.twiddle(twiddles, i * B::WIDTH, B::WIDTH) };
                    this.0.store(this.0.mul_twiddle(this.0.load(bytes), w), bytes);
                }
            },
        );
    }

    fn pointwise(&self, operation: Operation, left: &mut [u8], right: &[u8]) {
        let whole = left.len() - left.len() % Self::PACK;
        if whole > 0 {
            self.0.enter(
                #[inline(always)]
                || Self(self.0).whole_packs(operation, &mut left[..whole], right),
            );
        }
        let rest = &mut left[whole..];
        if !rest.is_empty() {
            let [mut a, mut b] = [[0; LARGEST_PACK]; 2];
            let single = right.len() == B::BYTES;
            a[..rest.len()].copy_from_slice(rest);
            b[..rest.len()].copy_from_slice(if single { rest } else { &right[whole..] });
            self.pointwise(operation, &mut a[..Self::PACK], if single { right } else { &b });
            rest.copy_from_slice(&a[..rest.len()]);
        }
    }
}
