//! One sum of a plan, with its bases on the card or ready to stream.

use snarkjet_device::Result;
use snarkjet_device::points::{Batch, LoadOptions, Scalars, Source};

use super::arena::Place;
use super::budget::{FittedSum, Home};
use super::msm::Msm;
use super::multiples::precompute;
use super::table::Table;
use crate::Cuda;
use crate::driver::{Buffer, Stream};

pub(super) struct LoadedSum {
    pub name: &'static str,
    pub msm: Msm,
    /// In the order in which their scalars become ready.
    pub batches: Vec<LoadedBatch>,
}

pub(super) struct LoadedBatch {
    pub scalars: Scalars,
    /// How much of the input it needs, or `None` if it needs the steps' results.
    pub input_needed: Option<usize>,
    pub bases: Bases,
}

pub(super) enum Bases {
    Kept(Table),
    Streamed(Batch, [Place; 2]),
}

impl LoadedSum {
    pub(super) fn new(
        cuda: &Cuda,
        stream: &Stream,
        tables: &Buffer,
        name: &'static str,
        FittedSum { shape, scratch, batches }: FittedSum,
        options: &LoadOptions,
    ) -> Result<Self> {
        tracing::debug!(name, windows = ?shape.windows, batches = batches.len());
        let load = |(mut batch, home): (Batch, Home)| {
            let scalars = batch.scalars;
            let input_needed = (scalars.source == Source::Input).then(|| batch.scalars_end());
            let bases = match home {
                Home::Kept(place) => {
                    let rows = shape.windows.rows();
                    let table = Table::upload(
                        cuda.staging().channel(),
                        stream,
                        &batch,
                        place.within(tables),
                        rows,
                    )?;
                    precompute(cuda, stream, &shape, table)?;
                    batch.bases.release();
                    Bases::Kept(table)
                }
                Home::Streamed(landing) => {
                    if options.resident {
                        batch.bases = batch.bases.to_vec().into();
                    }
                    Bases::Streamed(batch, landing)
                }
            };
            Ok(LoadedBatch { scalars, input_needed, bases })
        };
        let mut batches = batches.into_iter().map(load).collect::<Result<Vec<_>>>()?;
        batches.sort_by_key(|batch| batch.input_needed.unwrap_or(usize::MAX));
        Ok(Self { name, msm: Msm::new(cuda, shape, scratch)?, batches })
    }
}
