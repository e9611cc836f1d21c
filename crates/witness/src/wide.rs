//! Unsigned 256-bit integers, least significant word first.

use num_bigint::BigUint;

/// An integer below 2^256.
pub type Wide = [u64; 4];

pub const ZERO: Wide = [0; 4];
pub const ONE: Wide = [1, 0, 0, 0];

/// The integer with these little-endian bytes, of which there are at most 32.
pub fn from_bytes(bytes: &[u8]) -> Wide {
    let mut padded = [0; 32];
    padded[..bytes.len()].copy_from_slice(bytes);
    std::array::from_fn(|i| u64::from_le_bytes(padded.as_chunks().0[i]))
}

pub fn to_bytes(value: &Wide) -> [u8; 32] {
    bytemuck::cast(value.map(u64::to_le_bytes))
}

pub fn to_decimal(value: &Wide) -> String {
    BigUint::from_bytes_le(&to_bytes(value)).to_string()
}

/// `a - b` modulo 2^256, and whether it wrapped.
#[inline(always)]
pub fn sub(a: &Wide, b: &Wide) -> (Wide, bool) {
    let (mut difference, mut borrow) = (ZERO, false);
    for i in 0..4 {
        (difference[i], borrow) = a[i].borrowing_sub(b[i], borrow);
    }
    (difference, borrow)
}
