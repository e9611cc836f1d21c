//! Twiddles and scaling factors, made on the device.

use num_bigint::BigUint;
use snarkjet_device::Result;
use snarkjet_device::vectors::{Coset, Direction, Transform};

use super::launcher::Launcher;
use super::sources::ROW_THREADS;
use crate::driver::{Address, Buffer, Grid, Stream};

/// The entries that one thread of `tabulate` fills.
const ENTRIES_EACH: usize = 16;

/// Shifts for up to 2 to this many groups are kept whole, and more as products of two tables.
const LOG_WHOLE_SHIFTS: u32 = 10;

/// What the passes do: down the layers, then a scaling, then up again. One way at least is given.
#[derive(Clone, Copy)]
pub(super) struct Route<'a> {
    pub down: Option<&'a Twiddles>,
    pub scale: Option<&'a Scale>,
    pub up: Option<&'a Twiddles>,
}

/// Which twiddles some passes read.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// A tile holds 2 to this many rows or matrices, each with its own copy of the twiddles.
    pub log_copies: u32,
    /// The lowest layers, whose twiddles the kernels compute from a [`Bottom`].
    pub computed: u32,
    /// The most layers that they so compute at once.
    pub log_roots: u32,
}

impl Extent {
    /// Those of every layer.
    pub fn whole(transform: &Transform, log_tile: u32) -> Self {
        let log_copies = log_tile.saturating_sub(transform.log_size() + transform.log_width());
        Self { log_copies, computed: 0, log_roots: 0 }
    }
}

/// The twiddles of each coset, for one direction.
pub(super) struct Twiddles {
    table: Buffer,
    /// A coset's share of the table is 2 to this many entries.
    pub log_length: u32,
    /// Whether each layer has entries of its own. Without a shift they share the lowest layer's.
    pub is_tree: bool,
    pub bottom: Option<Bottom>,
}

/// To its lowest layers a row is many short ones, each on a coset of its own.
pub(super) struct Bottom {
    /// The twiddles of a short cyclic transform.
    pub roots: Buffer,
    pub shifts: Scale,
}

impl Twiddles {
    /// Powers of the root, or of its inverse. With `shifted`, the shift is folded in.
    pub fn new(
        launcher: &Launcher,
        stream: &Stream,
        Extent { log_copies, computed, log_roots }: Extent,
        direction: Direction,
        shifted: bool,
    ) -> Result<Self> {
        // The shift and the root, each squared `times` times.
        let points = |coset: &Coset, times: u32| {
            let shift = if shifted { coset.shift() } else { &1u8.into() };
            [shift, coset.root()].map(|value| {
                let power = coset.field().pow(value, 1 << times);
                match direction {
                    Direction::Forward => power,
                    Direction::Inverse => coset.field().inverse(&power),
                }
            })
        };
        let seeds = |times| {
            move |coset: &Coset| {
                let [shift, root] = points(coset, times);
                [1u8.into(), root, shift]
            }
        };
        let log_size = launcher.transform.log_size();
        let (layers, is_tree) = (log_size - computed, shifted || log_copies > 0);
        let layout = Layout { bits: layers - u32::from(!is_tree), log_copies, is_tree };
        let bottom = (computed > 0).then(|| {
            let log_roots = log_roots.min(log_size);
            let roots = Layout::powers(log_roots - 1);
            let split = if layers > LOG_WHOLE_SHIFTS { layers / 2 } else { 0 };
            Ok(Bottom {
                roots: roots.fill(launcher, stream, seeds(log_size - log_roots))?,
                shifts: Scale::new(launcher, stream, [layers, split], |coset| points(coset, 0))?,
            })
        });
        Ok(Self {
            log_length: layout.bits + log_copies,
            table: layout.fill(launcher, stream, seeds(computed))?,
            is_tree,
            bottom: bottom.transpose()?,
        })
    }

    pub fn address(&self) -> Address {
        self.table.address()
    }

    #[cfg(feature = "curves")]
    pub fn bytes(&self) -> usize {
        self.table.size() + self.bottom.as_ref().map_or(0, |it| it.roots.size() + it.shifts.bytes())
    }
}

/// A factor for each coefficient of a row in bit-reversed order.
pub(super) struct Scale {
    high: Buffer,
    low: Option<Buffer>,
    bits: u32,
    split: u32,
}

impl Scale {
    /// Coefficient `j` of `N = 2^log_size` gets `first * ratio^j`, where `series` gives each
    /// coset's first and ratio.
    ///
    /// The factor is kept as a product of entries from tables of `N >> split` and `2^split`, which
    /// costs a second multiplication unless `split` is 0 or every ratio is 1.
    pub fn new(
        launcher: &Launcher,
        stream: &Stream,
        [log_size, split]: [u32; 2],
        series: impl Fn(&Coset) -> [BigUint; 2],
    ) -> Result<Self> {
        let one = || BigUint::from(1u8);
        let constant = launcher.transform.cosets().iter().all(|coset| series(coset)[1] == one());
        let split = if constant { log_size } else { split };
        let high = Layout::powers(log_size - split).fill(launcher, stream, |coset| {
            let [first, ratio] = series(coset);
            [first, ratio, one()]
        })?;
        let low = (!constant && split > 0).then(|| {
            Layout::powers(split).fill(launcher, stream, |coset| {
                [one(), coset.field().pow(&series(coset)[1], 1 << (log_size - split)), one()]
            })
        });
        Ok(Self { high, low: low.transpose()?, bits: log_size, split })
    }

    /// The only coset's `factors`, in Montgomery form.
    #[cfg(feature = "curves")]
    pub fn of(launcher: &Launcher, stream: &Stream, factors: &[u8]) -> Result<Self> {
        let high = Buffer::new(launcher.cuda.gpu(), factors.len())?;
        launcher.cuda.staging().upload(stream, high.address(), factors)?;
        Ok(Self { high, low: None, bits: launcher.transform.log_size(), split: 0 })
    }

    /// Whether every element of a row gets the same factor.
    pub fn is_constant(&self) -> bool {
        self.low.is_none() && self.split > 0
    }

    /// The kernels' `Scale`.
    pub fn argument(scale: Option<&Self>) -> [u64; 3] {
        scale.map_or([0; 3], |Self { high, low, bits, split }| {
            let low = low.as_ref().map_or(Address::NULL, Buffer::address);
            [high.address().to_raw(), low.to_raw(), u64::from(*bits) | u64::from(*split) << 32]
        })
    }

    #[cfg(feature = "curves")]
    pub fn bytes(&self) -> usize {
        self.high.size() + self.low.as_ref().map_or(0, Buffer::size)
    }
}

/// The shape of a table, as `tabulate` takes it.
struct Layout {
    bits: u32,
    log_copies: u32,
    is_tree: bool,
}

impl Layout {
    fn powers(bits: u32) -> Self {
        Self { bits, log_copies: 0, is_tree: false }
    }

    /// One table for each coset, from its three `seeds` in standard form.
    fn fill(
        self,
        launcher: &Launcher,
        stream: &Stream,
        seeds: impl Fn(&Coset) -> [BigUint; 3],
    ) -> Result<Buffer> {
        let cosets = launcher.transform.cosets();
        let packed = |coset: &Coset| {
            let field = coset.field();
            seeds(coset).map(|seed| field.bytes_of(&field.to_montgomery(&seed))).concat()
        };
        let seeds: Vec<_> = cosets.iter().flat_map(packed).collect();
        let length = 1usize << (self.bits + self.log_copies);
        let bytes = cosets.len() * length * launcher.transform.width().bytes();
        // The seeds ride at the end, which saves an allocation.
        let table = Buffer::new(launcher.cuda.gpu(), bytes + seeds.len())?;
        if self.is_tree {
            // Kernels read a tree's unused top, and ignore it.
            stream.zero(table.address(), bytes)?;
        }
        stream.write(table.address().offset(bytes), &seeds)?;
        launcher.tabulate.launch(
            stream,
            launcher.for_each_prime(Grid::covering(length.div_ceil(ENTRIES_EACH), ROW_THREADS)),
            &[
                &table.address(),
                &(length as u64),
                &launcher.pointwise.primes.address(),
                &table.address().offset(bytes),
                &[self.bits, self.log_copies, self.is_tree.into()],
            ],
        )?;
        Ok(table)
    }
}
