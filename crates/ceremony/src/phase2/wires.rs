//! Each wire's QAP polynomials at tau, in the exponent: the transposed R1CS matrices times the
//! Lagrange bases.

use std::io::Write;
use std::ops::Range;

use ark_ec::short_weierstrass::Projective;
use ark_ff::{One, Zero};
use pollster::block_on;
use rayon::prelude::*;
use snarkjet_algebra::Group;
use snarkjet_device::bulk::{Splitter, Term, add_product};
use snarkjet_formats::Span;
use snarkjet_formats::r1cs::Constraints;
use snarkjet_formats::zkey::Shape;
use snarkjet_layout::{Packed, PackedAffine, PackedScalar, as_bytes};

use crate::engine::random_below;
use crate::error::require;
use crate::weights::{self, Points};
use crate::{Engine, Result};

/// A, B or C.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    A,
    B,
    C,
}

/// Matrices, each with the basis that it multiplies. The products add up.
pub(super) type Products<'a> = &'a [(Side, &'a Span)];

/// A circuit's rows: its constraints, and then one for each public wire.
pub(super) struct Rows {
    pub(super) constraints: Constraints,
    count: usize,
    /// Rows whose terms fit in memory together.
    batches: Vec<Range<usize>>,
}

impl Rows {
    pub(super) fn new(engine: &Engine<'_>, constraints: Constraints, shape: &Shape) -> Self {
        let count = constraints.count() + shape.public_signals + 1;
        let (mut batches, mut start, mut terms) = (Vec::new(), 0, 0);
        for (row, sides) in constraints.iter().enumerate() {
            terms += sides.iter().map(ExactSizeIterator::len).sum::<usize>();
            if terms >= 2 * engine.chunk() {
                batches.push(start..row + 1);
                (start, terms) = (row + 1, 0);
            }
        }
        batches.push(start..count);
        Self { constraints, count, batches }
    }

    /// The units of progress that [`write`](Self::write) reports for this many wires.
    pub(super) fn work<G: Group>(&self, engine: &Engine<'_>, wires: usize) -> u64 {
        (wires.div_ceil(wires_at_once::<G>(engine)) * self.count) as u64
    }

    /// Writes a point for each of `wires`.
    pub(super) fn write<G: Group>(
        &self,
        engine: &Engine<'_>,
        products: Products<'_>,
        wires: Range<usize>,
        out: &mut dyn Write,
    ) -> Result<()> {
        let at_once = wires_at_once::<G>(engine);
        for start in wires.clone().step_by(at_once) {
            let wires = start..wires.end.min(start + at_once);
            let points = self.points::<G>(engine, products, wires.clone())?;
            out.write_all(as_bytes(&points))?;
            engine.self_check(|| {
                let result = engine
                    .spool("the result", G::ID, |out| Ok(out.write_all(as_bytes(&{ points }))?))?;
                self.check::<G>(&engine.silent(), products, wires, &result)
            })?;
        }
        Ok(())
    }

    fn points<G: Group>(
        &self,
        engine: &Engine<'_>,
        products: Products<'_>,
        wires: Range<usize>,
    ) -> Result<Vec<PackedAffine<G>>> {
        let splitter = Splitter::<G>::default();
        let mut sums = vec![PackedAffine::ZERO; wires.len()];
        for rows in &self.batches {
            let each_row = rows.clone().into_par_iter().with_min_len(1 << 10);
            let parts = each_row.fold(Vec::new, |mut terms, row| {
                for &(side, basis) in products {
                    self.for_each_term::<G>(row, side, &wires, |wire, coefficient| {
                        let coefficient = splitter.split(&coefficient);
                        terms.push(Term {
                            row: wire as u32,
                            coefficient,
                            point: basis.packed::<G>(row),
                        });
                    });
                }
                terms
            });
            let terms: Vec<Term<G>> = parts.flatten_iter().collect();
            self.constraints.release(rows.clone());
            products.iter().for_each(|(_, basis)| basis.part(rows.clone()).bytes().release());
            block_on(add_product(engine.device_for(terms.len()), terms, &mut sums))?;
            engine.progress.advance(rows.len() as u64);
        }
        Ok(sums)
    }

    /// Visits the terms of `wires` in one side of a row, with each wire's position among them.
    fn for_each_term<G: Group>(
        &self,
        row: usize,
        side: Side,
        wires: &Range<usize>,
        mut visit: impl FnMut(usize, G::ScalarField),
    ) {
        match row.checked_sub(self.constraints.count()) {
            Some(wire) if side == Side::A && wires.contains(&wire) => {
                visit(wire - wires.start, One::one())
            }
            Some(_) => {}
            None => {
                let terms = self.constraints.get(row)[side as usize].clone();
                for (wire, coefficient) in
                    terms.filter(|(wire, _)| wires.contains(&(*wire as usize)))
                {
                    let coefficient =
                        PackedScalar::read(coefficient).unpack().expect("it is in range");
                    visit(wire as usize - wires.start, coefficient);
                }
            }
        }
    }

    /// Compares a random combination of `result` with the same one taken row by row, and one of its
    /// points with the CPU's.
    fn check<G: Group>(
        &self,
        engine: &Engine<'_>,
        products: Products<'_>,
        wires: Range<usize>,
        result: &Span,
    ) -> Result<()> {
        let of_wires = weights::powers(One::one(), weights::fresh::<G::ScalarField>()?);
        let mut table = vec![G::ScalarField::zero(); wires.len()];
        table
            .par_chunks_mut(1 << 12)
            .enumerate()
            .for_each(|(index, part)| of_wires(index << 12, part));
        let mut by_rows = Projective::<G>::zero();
        for &(side, basis) in products {
            let of_rows = |start: usize, weights: &mut [G::ScalarField]| {
                for (row, weight) in (start..).zip(weights) {
                    self.for_each_term::<G>(row, side, &wires, |wire, coefficient| {
                        *weight += coefficient * table[wire]
                    });
                }
            };
            by_rows +=
                engine.weighted_sum::<G>(&basis.part(0..self.count), Points::Valid, &of_rows)?;
        }
        let by_wires = engine.weighted_sum::<G>(result, Points::Unchecked, &of_wires)?;
        require!(by_wires == by_rows, "the wires' points do not match the circuit");

        let index = random_below(wires.len())?;
        let sample = self.points::<G>(
            &engine.on_cpu(),
            products,
            wires.start + index..wires.start + index + 1,
        )?;
        require!(result.packed::<G>(index) == sample[0], "a sampled point is wrong");
        Ok(())
    }
}

fn wires_at_once<G: Group>(engine: &Engine<'_>) -> usize {
    (engine.memory / 3 / G::ID.point_bytes() as u64).clamp(1, 1 << 30) as usize
}
