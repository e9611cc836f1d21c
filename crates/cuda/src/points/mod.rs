//! Points on a card: MSMs, and the graphs made of them.

mod arena;
mod budget;
mod bulk;
mod constants;
mod crowd;
mod enqueuer;
mod inputs;
mod job;
mod msm;
mod multiples;
mod operations;
mod program;
mod sequences;
mod session;
mod shape;
mod sort;
mod sources;
mod table;
mod tiling;
mod timeline;
mod workspace;

use std::sync::Arc;

use snarkjet_algebra::GroupId;
use snarkjet_device::points::{Graph, Headroom, LoadOptions, Points, Program};
use snarkjet_device::{Pending, Result};
use snarkjet_layout::PackedScalar;

pub(crate) use crowd::Crowd;
pub(crate) use sources::all as modules;

use crate::Cuda;
use crate::driver::Grid;

/// The block size of every kernel that works on points.
const THREADS: u32 = 128;

/// A grid that gives each of `points` its lanes: one in G1, and two in G2.
fn grid_of_points(points: usize, group: GroupId) -> Grid {
    Grid::covering(points * group.degree(), THREADS)
}

impl Points for Cuda {
    fn load(&self, graph: Graph, options: &LoadOptions) -> Result<Arc<dyn Program>> {
        graph.check_fits_gpu()?;
        Ok(Arc::new(program::CudaProgram::new(self, graph, options)?))
    }

    fn headroom(&self, options: &LoadOptions) -> Result<Option<Headroom<'_>>> {
        let memory = budget::available(self.gpu(), options)?.saturating_sub(budget::FIXED);
        Ok(Some(Headroom { device: self, memory }))
    }

    fn generator_multiples<'a>(
        &'a self,
        group: GroupId,
        scalars: &'a [PackedScalar],
        products: &'a mut [u8],
    ) -> Pending<'a, ()> {
        Box::pin(async move { multiples::of_generator(self, group, scalars, products) })
    }
}
