//! Polynomials of any length whose values have a closed form.

use num_bigint::BigUint;
use rayon::prelude::*;

use super::{Mismatch, Seeded, Verdict};
use crate::vectors::{Coset, Order, bit_reverse, evaluate};

/// Odd, so that no two columns of a pass hold the same values.
const PERIOD: usize = 251;
const SPOTS: usize = 64;

/// `N` random coefficients that repeat, so that the definition is a geometric series.
pub struct Periodic {
    coset: Coset,
    period: Vec<u8>,
}

impl Periodic {
    /// A random polynomial, to be evaluated on `coset`.
    pub fn new(coset: &Coset, random: &mut Seeded) -> Self {
        let field = coset.field();
        let period = (0..PERIOD).flat_map(|_| field.bytes_of(&random.residue(field.modulus())));
        Self { coset: coset.clone(), period: period.collect() }
    }

    /// The row of its coefficients.
    pub fn coefficients(&self, order: Order) -> Vec<u8> {
        let width = self.coset.field().width().bytes();
        let mut row = vec![0; width << self.coset.log_size()];
        row.par_chunks_exact_mut(width).enumerate().for_each(|(position, slot)| {
            let start = self.index(position, order) % PERIOD * width;
            slot.copy_from_slice(&self.period[start..][..width]);
        });
        row
    }

    /// Compares a row of its values with the definition, at both ends and at random positions.
    pub fn check(&self, values: &[u8], order: Order, random: &mut Seeded) -> Verdict {
        let (width, size) = (self.coset.field().width().bytes(), 1 << self.coset.log_size());
        for position in (0..SPOTS).map(|_| random.below(size)).chain([0, size - 1]) {
            let wanted = self.value(&self.coset.point(self.index(position, order)));
            if BigUint::from_bytes_le(&values[position * width..][..width]) != wanted {
                let text = format!("N = {size}, {order:?} values: position {position} is wrong");
                return Err(Mismatch::new(text));
            }
        }
        Ok(())
    }

    fn index(&self, position: usize, order: Order) -> usize {
        match order {
            Order::Natural => position,
            Order::BitReversed => bit_reverse(position, self.coset.log_size()),
        }
    }

    fn value(&self, x: &BigUint) -> BigUint {
        let (field, size) = (self.coset.field(), 1usize << self.coset.log_size());
        let (p, repeats) = (field.modulus(), (size / PERIOD) as u64);
        let ratio = field.pow(x, PERIOD as u64);
        let last = field.pow(&ratio, repeats);
        let series = match ratio == 1u8.into() {
            true => repeats.into(),
            false => (&last + p - 1u8) * field.inverse(&(ratio + p - 1u8)),
        };
        let rest = &self.period[..size % PERIOD * field.width().bytes()];
        (evaluate(field, &self.period, x) * series + evaluate(field, rest, x) * last) % p
    }
}

#[cfg(test)]
mod tests {
    use snarkjet_algebra::Prime;

    use super::*;

    #[test]
    fn the_closed_form_is_the_definition() {
        for (prime, size) in [(Prime::KoalaBear, 4), (Prime::Goldilocks, 1024), (Prime::Bn254, 512)]
        {
            let coset = Coset::cyclic(prime.field(), size, None).unwrap();
            let polynomial = Periodic::new(&coset, &mut Seeded::new("periodic"));
            let coefficients = polynomial.coefficients(Order::Natural);
            for x in [0, 1, size - 1].map(|k| coset.point(k)) {
                assert_eq!(polynomial.value(&x), evaluate(coset.field(), &coefficients, &x));
            }
        }
    }
}
