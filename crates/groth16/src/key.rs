//! From a zkey to the graph that a device runs for each proof.

use std::marker::PhantomData;

use rayon::prelude::*;
use snarkjet_algebra::Curve;
use snarkjet_device::points::{Form, Graph, Id, LoadOptions, Msm, Points, SparseMatrix};
use snarkjet_formats::zkey::{COEFFICIENTS, Coefficient, Coefficients, Query, Zkey};
use snarkjet_formats::{FormatError, Problem};

use crate::{Error, Quotient};

/// Fewer coefficients than this are not worth another thread.
const SMALLEST_PART: usize = 1 << 13;

/// A key whose matrices have been read, ready to be loaded on a device.
pub struct KeyData<'a, C: Curve> {
    zkey: &'a Zkey,
    matrices: [SparseMatrix; 2],
    curve: PhantomData<C>,
}

/// The outputs of the graph, before the key's alpha and beta are added.
pub(crate) struct Sums<C: Curve> {
    pub(crate) a: Id<Msm, C::G1>,
    pub(crate) b: Id<Msm, C::G2>,
    pub(crate) c: Id<Msm, C::G1>,
}

impl<'a, C: Curve> KeyData<'a, C> {
    /// Reads the coefficients of `zkey`, and none of its points. It needs no device.
    pub fn of(zkey: &'a Zkey) -> Result<Self, FormatError> {
        Ok(Self { zkey, matrices: matrices::<C>(zkey)?, curve: PhantomData })
    }

    /// The quotient that should be faster on `device`.
    pub fn quotient<'d>(
        &self,
        device: &'d dyn Points,
        options: &LoadOptions,
    ) -> Result<Quotient<'d>, Error> {
        Ok(Quotient::choose(&self.matrices, device, options)?)
    }

    /// Everything in a proof that grows with the circuit: one round, on the witness `z`.
    pub(crate) fn graph(self, quotient: Quotient) -> Result<(Graph, Sums<C>), Error> {
        let (zkey, shape, mut graph) = (self.zkey, self.zkey.shape(), Graph::new(C::ID));
        let z = graph.input(shape.wires, Form::Standard);
        let (h, for_h) = quotient.add::<C>(&mut graph, z, self.matrices, zkey.points(Query::H))?;
        // Short of memory, a GPU streams the last tables, which then hold up the least.
        let (for_a, for_b) =
            (graph.table(zkey.points(Query::A)), graph.table(zkey.points(Query::B2)));
        let (for_l, for_h) = (graph.table(zkey.points(Query::L)), graph.table(for_h));
        let sums = Sums {
            a: graph.msm("A", [(z, for_a)]),
            b: graph.msm("B", [(z, for_b)]),
            c: graph.msm("L+H", [(z.skip(shape.public_signals + 1), for_l), (h, for_h)]),
        };
        Ok((graph, sums))
    }
}

fn matrices<C: Curve>(zkey: &Zkey) -> Result<[SparseMatrix; 2], FormatError> {
    let (shape, coefficients) = (zkey.shape(), zkey.coefficients()?);
    let damaged = |cause: &str| {
        zkey.container().malformed(COEFFICIENTS, format!("{cause}; the key is damaged"))
    };

    let count = coefficients.count();
    let part_len = count.div_ceil(2 * rayon::current_num_threads()).max(SMALLEST_PART);
    let part = |start: usize| coefficients.part(start..count.min(start + part_len));
    let parts: Vec<Coefficients> = (0..count).step_by(part_len).map(part).collect();
    if !parts.par_iter().all(|part| part.iter().all(|entry| entry.fits(&shape))) {
        return Err(damaged("a coefficient lies outside the matrices"));
    }

    let matrix = |matrix: u32| {
        let place = move |entry: Coefficient| {
            (entry.matrix == matrix).then_some((entry.row, entry.wire, entry.value))
        };
        let entries: Vec<_> = parts.iter().map(|part| part.iter().filter_map(place)).collect();
        SparseMatrix::from_parts::<C, _, _>(shape.domain(), shape.wires, &entries, |value| {
            Coefficient::decode::<C>(value).ok_or_else(|| damaged("a coefficient is out of range"))
        })?
        .ok_or_else(|| zkey.file().error(Problem::Changed))
    };
    let (a, b) = rayon::join(|| matrix(0), || matrix(1));
    parts.par_iter().for_each(Coefficients::release);
    Ok([a?, b?])
}
