//! The check at start-up. Drivers and browsers have miscompiled arithmetic without any error.

use num_bigint::BigUint;
use snarkjet_algebra::Prime;
use snarkjet_device::Result;
use snarkjet_device::vectors::{Coset, Direction, Mode, Order, Transform, Vectors, bit_reverse};

use crate::WebGpu;

/// One tile, so that workgroup memory and barriers take part as well as the multiplier.
const LOG_SIZE: u32 = 9;

/// Transforms `-1 - ratio^j`, whose values follow from the sum of a geometric series.
pub(crate) async fn check(gpu: &WebGpu) -> Result<()> {
    let (field, size) = (Prime::Bn254.field(), 1usize << LOG_SIZE);
    let (p, ratio) = (field.modulus(), field.inverse(&7u8.into()));
    let powers = |base: BigUint| {
        std::iter::successors(Some(BigUint::from(1u8)), move |power| Some(power * &base % p))
    };
    let row = powers(ratio.clone()).take(size).flat_map(|power| field.bytes_of(&(p - 1u8 - power)));
    let mut row: Vec<_> = row.collect();

    let coset = Coset::cyclic(field.clone(), size, None).expect("the field has this root");
    let (input, output) = (Order::Natural, Order::BitReversed);
    let mut rows = gpu.upload(&row)?;
    let prepared = gpu.prepare(&Transform::new(vec![coset.clone()]))?;
    prepared.transform(Mode { direction: Direction::Forward, input, output }, &mut *rows)?;
    rows.download(&mut row).await?;

    let expected = p + 1u8 - field.pow(&ratio, size as u64);
    let is_right = powers(coset.root().clone()).take(size).enumerate().all(|(k, point)| {
        let value = BigUint::from_bytes_le(&row[32 * bit_reverse(k, LOG_SIZE)..][..32]);
        let minus_series = &value + if k == 0 { size } else { 0 };
        value < *p && minus_series * (&ratio * point - 1u8) % p == expected
    });
    let wrong = || format!("{} gives a wrong answer to a known problem", gpu.adapter());
    if is_right { Ok(()) } else { Err(gpu.fault(wrong())) }
}
