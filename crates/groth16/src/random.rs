//! Secrets and weights from the operating system.

use ark_ff::PrimeField;
use zeroize::Zeroizing;

use crate::Error;

/// A uniform scalar other than 0, wiped when dropped.
pub(crate) fn secret<F: PrimeField>() -> Result<Zeroizing<F>, Error> {
    loop {
        // Twice the modulus's length, so that reducing leaves no bias to speak of.
        let mut bytes = Zeroizing::new([0; 64]);
        getrandom::fill(&mut *bytes).map_err(Error::Randomness)?;
        let scalar = Zeroizing::new(F::from_le_bytes_mod_order(&*bytes));
        if !scalar.is_zero() {
            return Ok(scalar);
        }
    }
}

/// `count` weights of 128 bits.
pub(crate) fn weights<F: PrimeField>(count: usize) -> Result<Vec<F>, Error> {
    let mut bytes = vec![[0; 16]; count];
    getrandom::fill(bytes.as_flattened_mut()).map_err(Error::Randomness)?;
    Ok(bytes.into_iter().map(|weight| u128::from_le_bytes(weight).into()).collect())
}
