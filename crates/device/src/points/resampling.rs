//! From a polynomial's values on a subgroup to other values, by way of its coefficients.

use num_bigint::BigUint;
use rayon::prelude::*;
use snarkjet_algebra::Field;

use crate::vectors::{Coset, bit_reverse};

/// Interpolates on the powers of `root`, multiplies each coefficient by its weight, and evaluates
/// there again. The coefficients are never put in natural order, so a backend can fuse all three.
#[derive(Clone, Debug)]
pub struct Resampling {
    /// A row has 2 to this many values, and at least two.
    pub log_size: u32,
    /// A root of unity whose order is a row's length.
    pub root: BigUint,
    /// The weights.
    pub weights: Weights,
}

/// What multiplies the coefficient of `x^j`.
#[derive(Clone, Debug)]
pub enum Weights {
    /// `shift^j`, for a shift other than 0. `f(x)` becomes `f(shift x)`: its values on a coset.
    Powers(BigUint),
    /// `j`. `f(x)` becomes `x f'(x)`.
    Degrees,
}

impl Resampling {
    /// The powers of the root, for a size that a GPU takes.
    pub fn domain(&self, field: Field) -> Coset {
        Coset::cyclic(field, 1 << self.log_size, Some(self.root.clone()))
            .expect("the root has the domain's order")
    }

    /// `j / N` in Montgomery form, at the bit-reversed position of each `j`: the table of
    /// [`Weights::Degrees`], with the division that the inverse transform leaves to it.
    pub fn degrees(&self, field: &Field) -> Vec<u8> {
        let unit = field.to_montgomery(&field.inverse(&(1u64 << self.log_size).into()));
        let width = field.width().bytes();
        let mut factors = vec![0; width << self.log_size];
        factors.par_chunks_mut(width).enumerate().for_each(|(position, factor)| {
            let degree = bit_reverse(position, self.log_size);
            factor.copy_from_slice(&field.bytes_of(&(&unit * degree % field.modulus())));
        });
        factors
    }
}
