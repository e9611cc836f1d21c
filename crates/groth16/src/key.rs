//! From a zkey to the plan that a device runs for each proof.

use rayon::prelude::*;
use snarkjet_algebra::{Curve, coset_shift, root_of_unity};
use snarkjet_device::points::{Plan, SparseMatrix, SumOf};
use snarkjet_formats::zkey::{COEFFICIENTS, Coefficient, Coefficients, Query, Zkey};
use snarkjet_formats::{FormatError, Problem};

/// Fewer coefficients than this are not worth another thread.
const SMALLEST_PART: usize = 1 << 13;

/// Everything in a proof that grows with the circuit, ready to be loaded on a device.
pub struct ProofPlan<C: Curve> {
    pub(crate) plan: Plan,
    pub(crate) sums: Sums<C>,
}

/// The sums of a plan, before the key's alpha and beta are added.
pub(crate) struct Sums<C: Curve> {
    pub(crate) a: SumOf<C::G1>,
    pub(crate) b: SumOf<C::G2>,
    pub(crate) c: SumOf<C::G1>,
}

impl<C: Curve> ProofPlan<C> {
    /// Reads the coefficients of `zkey`, and none of its points. It needs no device.
    pub fn of(zkey: &Zkey) -> Result<Self, FormatError> {
        let shape = zkey.shape();
        let root = root_of_unity::<C>(shape.log_domain).expect("the header's domain exists");
        let shift = coset_shift::<C>(shape.log_domain);
        let [matrix_a, matrix_b] = matrices::<C>(zkey)?;

        let mut plan = Plan::new(C::ID, shape.wires, shape.log_domain);
        let z = plan.input();
        let a = plan.product(matrix_a);
        let b = plan.product(matrix_b);
        let c = plan.multiply(&a, &b);
        let [a, b, c] = plan.extend([a, b, c], root.into(), shift.into());
        // The H points already divide by the vanishing polynomial.
        let h = plan.multiply_subtract(a, &b, &c);
        let private = z.skip(shape.public_signals + 1);
        let sums = Sums {
            a: plan.sum("A", [(z, zkey.points(Query::A))]),
            b: plan.sum("B", [(z, zkey.points(Query::B2))]),
            c: plan.sum("L+H", [(private, zkey.points(Query::L)), (h, zkey.points(Query::H))]),
        };
        Ok(Self { plan, sums })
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
