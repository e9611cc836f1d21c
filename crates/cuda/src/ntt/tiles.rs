//! Passes on tiles in shared memory, which serve every field, size and split.

use snarkjet_device::Result;
use snarkjet_device::vectors::{Pass, Transform};

use super::launcher::{Launcher, Rows};
use super::sources::{Arithmetic, Shape};
use super::tables::{Extent, Route, Scale, Twiddles};
use crate::Cuda;
use crate::driver::{Address, Grid, Kernel, Stream};

pub(super) struct TilePasses {
    shape: Shape,
    passes: Vec<Pass>,
    down: Kernel,
    up: Kernel,
    down_and_up: Option<Kernel>,
}

impl TilePasses {
    pub fn new(cuda: &Cuda, transform: &Transform, shape: Shape) -> Result<Self> {
        let (arithmetic, has_columns) = (Arithmetic::of(transform), transform.columns() > 1);
        let module = cuda.module(&arithmetic.passes_module(shape, has_columns))?;
        let pass = |name| {
            let kernel = module.kernel(name)?.starting_early()?;
            kernel.allow_shared(arithmetic.shared_bytes(shape)).map(|()| kernel)
        };
        let extends = matches!(arithmetic, Arithmetic::Wide(_)) && !has_columns;
        Ok(Self {
            shape,
            passes: shape.passes(transform),
            down: pass("pass_down")?,
            up: pass("pass_up")?,
            down_and_up: extends.then(|| pass("pass_down_and_up")).transpose()?,
        })
    }

    /// The twiddles that these passes read.
    pub fn extent(&self, transform: &Transform) -> Extent {
        Extent::whole(transform, self.shape.tiling.log_tile)
    }

    /// Enqueues one launch for each pass, the first of which reads the rows `from` there. The
    /// contiguous pass is shared by both ways.
    pub fn run(
        &self,
        launcher: &Launcher,
        stream: &Stream,
        rows: Rows,
        mut from: Address,
        route: Route,
    ) -> Result<()> {
        // A constant factor goes where there is least arithmetic: to the top pass.
        let top = self.passes.len() - 1;
        let scaled = if route.scale.is_some_and(Scale::is_constant) { top } else { 0 };
        let downs = (1..=top).rev().filter(|_| route.down.is_some());
        let ups = (1..=top).filter(|_| route.up.is_some());
        let turns = downs.map(|index| (index, Route { up: None, ..route })).chain([(0, route)]);
        let mut scale = route.scale;
        for (index, part) in turns.chain(ups.map(|index| (index, Route { down: None, ..route }))) {
            let scale = scale.take_if(|_| index == scaled);
            self.pass(launcher, stream, rows, from, self.passes[index], Route { scale, ..part })?;
            from = rows.address;
        }
        Ok(())
    }

    fn pass(
        &self,
        launcher: &Launcher,
        stream: &Stream,
        rows: Rows,
        from: Address,
        pass: Pass,
        route: Route,
    ) -> Result<()> {
        let (kernel, tree) = match (route.down, route.up) {
            (Some(down), None) => (&self.down, down.is_tree),
            (None, Some(up)) => (&self.up, up.is_tree),
            (Some(down), Some(_)) => {
                (self.down_and_up.as_ref().expect("only wide fields extend"), down.is_tree)
            }
            (None, None) => unreachable!("a route goes down or up"),
        };
        let (tiling, log_size) = (self.shape.tiling, launcher.transform.log_size());
        let twiddles = [route.down, route.up].map(|t| t.map_or(Address::NULL, Twiddles::address));
        let scale = Scale::argument(route.scale);
        let (primes, shared) =
            (launcher.pointwise.primes.address(), launcher.arithmetic.shared_bytes(self.shape));
        if launcher.transform.columns() > 1 {
            let (low, log_columns) =
                (pass.low - launcher.transform.log_width(), tiling.log_columns(pass));
            let (pitch, lines) =
                (launcher.transform.columns() << low, rows.count << (log_size - low));
            let tiles = pitch.div_ceil(1 << log_columns)
                * lines.div_ceil(1 << (tiling.log_tile - log_columns));
            let job =
                [log_size - low, pass.high - pass.low, pitch as u32, log_columns, tree.into()];
            let tables = [primes, twiddles[usize::from(route.down.is_none())]];
            let grid = Grid::new(tiles, self.shape.threads).with_shared(shared);
            return kernel.launch(
                stream,
                grid,
                &[&rows.address, &(lines as u64), &tables, &scale, &job],
            );
        }
        let rows_each = rows.count / launcher.transform.cosets().len();
        let tiles = (rows_each << log_size).div_ceil(1 << tiling.log_tile);
        let grid = launcher.for_each_prime(Grid::new(tiles, self.shape.threads));
        let layers = [log_size, pass.low, pass.high, tiling.log_columns(pass), tree.into()];
        kernel.launch(
            stream,
            grid.with_shared(shared),
            &[&rows.address, &from, &(rows_each as u64), &primes, &twiddles, &scale, &layers],
        )
    }
}
