//! Whether a witness satisfies its circuit.

use ark_ff::Zero;
use num_bigint::BigUint;
use rayon::prelude::*;
use snarkjet_algebra::{Curve, with_curve};
use snarkjet_layout::{Packed, PackedScalar};

use crate::r1cs::{Combination, Constraints};
use crate::wtns::Wtns;
use crate::{Cancellation, Progress};

type Watch<'a> = (&'a dyn Progress, &'a Cancellation);

impl Constraints {
    /// The first constraint that `witness` breaks. It must have the circuit's prime and wire count.
    ///
    /// After cancellation the result is meaningless.
    pub fn first_broken(&self, witness: &Wtns, watch: Watch<'_>) -> Option<usize> {
        match witness.prime().curve() {
            Some(curve) => with_curve!(curve, C => self.first_broken_on::<C>(witness, watch)),
            None => self.first_broken_in_any_field(witness, watch),
        }
    }

    fn first_broken_on<C: Curve>(&self, witness: &Wtns, watch: Watch<'_>) -> Option<usize> {
        let element = |value: &PackedScalar| value.unpack::<C::Fr>().expect("it is in range");
        let values = witness.scalars().expect("a curve's scalars are 256 bits wide");
        let evaluate = |side: Combination<'_>| {
            side.fold(C::Fr::zero(), |sum, (wire, coefficient)| {
                sum + element(&PackedScalar::read(coefficient)) * element(&values[wire as usize])
            })
        };
        self.first_where(watch, |[a, b, c]| evaluate(a) * evaluate(b) != evaluate(c))
    }

    fn first_broken_in_any_field(&self, witness: &Wtns, watch: Watch<'_>) -> Option<usize> {
        let (prime, values) = (witness.prime().value(), witness.values().collect::<Vec<_>>());
        let evaluate = |side: Combination<'_>| -> BigUint {
            let number = BigUint::from_bytes_le;
            side.map(|(wire, coefficient)| number(coefficient) * number(values[wire as usize]))
                .sum()
        };
        self.first_where(watch, |[a, b, c]| {
            evaluate(a) * evaluate(b) % &prime != evaluate(c) % &prime
        })
    }

    fn first_where(
        &self,
        (progress, cancellation): Watch<'_>,
        is_broken: impl Fn([Combination<'_>; 3]) -> bool + Sync,
    ) -> Option<usize> {
        progress.begin("Checking the constraints", self.count() as u64);
        self.par_iter().enumerate().position_first(|(row, sides)| {
            progress.reach(row, self.count());
            cancellation.is_cancelled() || is_broken(sides)
        })
    }
}
