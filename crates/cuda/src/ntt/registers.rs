//! Passes that keep their points in registers: the fast way for words of 32 and 64 bits.

use snarkjet_device::Result;
use snarkjet_device::vectors::{Pass, Transform};

use super::forms::Form;
use super::launcher::{Launcher, Rows};
use super::sources::Arithmetic;
use super::tables::{Extent, Route, Scale};
use crate::Cuda;
use crate::driver::{Address, Grid, Kernel, Stream};

/// About one multiprocessor's share of the memory's bandwidth.
const BYTES_A_CYCLE: u32 = 11;

pub(super) struct RegisterPasses {
    form: Form,
    /// Those that flip the order, and those that keep it.
    passes: [Vec<Pass>; 2],
    /// Each kernel going down, and going up.
    contiguous: [Kernel; 2],
    strided: [Kernel; 2],
    deep: Option<[Kernel; 2]>,
    squares: [Kernel; 2],
}

impl RegisterPasses {
    pub fn new(cuda: &Cuda, transform: &Transform, form: Form) -> Result<Self> {
        let module = cuda.module(&form.module(Arithmetic::of(transform)))?;
        let kernel = |name: String| {
            let kernel = module.kernel(&name)?.starting_early()?;
            kernel.allow_shared(form.shared_bytes(transform.width())).map(|()| kernel)
        };
        let both = |name| Ok([kernel(format!("{name}_down"))?, kernel(format!("{name}_up"))?]);
        Ok(Self {
            form,
            passes: [false, true].map(|reorders| form.passes(transform, reorders)),
            contiguous: both("contiguous")?,
            strided: both("strided")?,
            deep: form.goes_deeper().then(|| both("deep")).transpose()?,
            squares: both("squares")?,
        })
    }

    /// The twiddles that these passes read.
    pub fn extent(&self, transform: &Transform) -> Extent {
        let Form { tiling, log_bottom, log_side, .. } = self.form;
        let whole = Extent::whole(transform, tiling.log_tile);
        match transform.columns() {
            1 => Extent { computed: log_bottom, log_roots: log_side, ..whole },
            _ => whole,
        }
    }

    /// Enqueues one launch for each pass of a route that goes one way. With `reorders`, which is
    /// for rows whose scale is constant, both sides are in natural order.
    pub fn run(
        &self,
        launcher: &Launcher,
        stream: &Stream,
        rows: Rows,
        route: Route,
        reorders: bool,
    ) -> Result<()> {
        let transform = &launcher.transform;
        let twiddles = route.down.xor(route.up).expect("the route goes one way");
        let bottom = twiddles.bottom.as_ref();
        let tables = [
            launcher.pointwise.primes.address(),
            twiddles.address(),
            bottom.map_or(Address::NULL, |it| it.roots.address()),
        ];
        let shifts = Scale::argument(bottom.map(|it| &it.shifts));

        let (passes, goes_up) = (&self.passes[usize::from(reorders)], route.up.is_some());
        let count = rows.count / transform.cosets().len();
        let bytes = rows.count * transform.matrix_bytes();
        for turn in 0..passes.len() {
            let pass = passes[if goes_up { turn } else { passes.len() - 1 - turn }];
            let (kernels, grid) = self.kernels(transform, pass, count, reorders);
            let scale = Scale::argument(route.scale.filter(|_| pass.low == 0));
            let base = self.form.base(transform, pass);
            let job = [
                transform.log_size(),
                twiddles.log_length,
                twiddles.is_tree.into(),
                pass.low,
                pass.high,
                base,
                (transform.columns() << base) as u32,
                reorders.into(),
                turn as u32 % 2,
            ];
            let pacing = self.pacing(launcher, bytes, turn, passes.len());
            kernels[usize::from(goes_up)].launch(
                stream,
                launcher.for_each_prime(grid),
                &[&rows.address, &(count as u64), &tables, &shifts, &scale, &job, &pacing],
            )?;
        }
        Ok(())
    }

    /// The kernels' `Pacing` for launch `turn` of `turns` over `bytes`, as measured on Hopper.
    fn pacing(&self, launcher: &Launcher, bytes: usize, turn: usize, turns: usize) -> [u32; 4] {
        let card = launcher.cuda.gpu().card();
        let cache = card.cache_bytes as usize;
        if turns == 1 || bytes <= cache {
            return [0; 4];
        }
        // Whether the pass before has left a fair share of the data in the cache.
        let is_warm = turn > 0 && bytes <= 4 * cache;
        let (prefetches, evicts_first) = (!is_warm, is_warm && turn + 1 == turns);
        let tile_bytes = (launcher.transform.width().bytes() as u32) << self.form.tiling.log_tile;
        [card.multiprocessors, prefetches.into(), evicts_first.into(), tile_bytes / BYTES_A_CYCLE]
    }

    /// Those of `pass`, with their grid for `count` rows or matrices.
    fn kernels(
        &self,
        transform: &Transform,
        pass: Pass,
        count: usize,
        reorders: bool,
    ) -> (&[Kernel; 2], Grid) {
        let (form, width) = (self.form, transform.width());
        let elements = count * transform.columns() * transform.size();
        let tiles = Grid::new(elements.div_ceil(1 << form.tiling.log_tile), form.threads());
        let tiles = tiles.with_shared(form.shared_bytes(width));
        if pass.low > 0 || transform.columns() > 1 {
            (self.deep.as_ref().filter(|_| form.is_deep(pass)).unwrap_or(&self.strided), tiles)
        } else if reorders && pass.high < transform.log_size() {
            // As the kernels' `Pair` numbers them.
            let bits = transform.log_size() - 2 * form.log_side;
            let pairs = ((1 << bits) + (1 << bits.div_ceil(2))) / 2;
            let grid = Grid::new(count * pairs, 2 << form.log_side);
            (&self.squares, grid.with_shared(form.squares_bytes(width)))
        } else {
            (&self.contiguous, tiles)
        }
    }
}
