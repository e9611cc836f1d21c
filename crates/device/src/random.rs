//! Secrets and weights from the operating system.

use ark_ff::PrimeField;
use zeroize::Zeroizing;

use crate::secret::{Secret, wipe_stack};
use crate::{DeviceError, Result};

/// A uniform scalar other than 0.
pub fn secret<F: PrimeField>() -> Result<Secret<F>> {
    draw().inspect(|_| wipe_stack())
}

#[inline(never)]
fn draw<F: PrimeField>() -> Result<Secret<F>> {
    loop {
        // Twice the modulus's length, so that reducing leaves no bias to speak of.
        let mut bytes = Zeroizing::new([0; 64]);
        fill(&mut *bytes)?;
        let scalar = Secret::new(F::from_le_bytes_mod_order(&*bytes));
        if !scalar.is_zero() {
            return Ok(scalar);
        }
    }
}

/// `count` weights of 128 bits.
pub fn weights<F: PrimeField>(count: usize) -> Result<Vec<F>> {
    let mut bytes = vec![[0; 16]; count];
    fill(bytes.as_flattened_mut())?;
    Ok(bytes.into_iter().map(|weight| u128::from_le_bytes(weight).into()).collect())
}

/// Fills `bytes`.
pub fn fill(bytes: &mut [u8]) -> Result<()> {
    getrandom::fill(bytes).map_err(|cause| DeviceError::Randomness(cause.to_string()))
}
