//! Checking a device against another on a small product of polynomials.

use super::{Coset, Direction, Mode, Operation, Order, Transform, Vectors};
use crate::Result;
use crate::conformance::Seeded;

/// Long enough that a GPU takes two passes, so the check covers the code that larger rows use.
const MOST_ROW_BYTES: usize = 128 << 10;
const MOST_COLUMNS: usize = 20;
/// Multiples of this many columns have kernels of their own.
const STRIP: usize = 16;

/// Whether `device` squares a polynomial as `oracle` does, over the first field of `like`.
pub async fn transforms_correctly(
    device: &dyn Vectors,
    oracle: &dyn Vectors,
    like: &Transform,
) -> Result<bool> {
    let (field, width) = (like.cosets()[0].field(), like.width().bytes());
    let columns = match like.columns() {
        columns if columns.is_multiple_of(STRIP) => STRIP,
        columns => columns.min(MOST_COLUMNS),
    };
    let size = like.size().min(MOST_ROW_BYTES / width / columns.next_power_of_two());
    let coset = Coset::cyclic(field.clone(), size, None).expect("it divides a size that exists");
    let mut transform = Transform::new(vec![coset]).with_columns(columns).expect("they are few");
    if let Some(log_sub_size) = like.log_sub_size() {
        let sub_size = (size / 2).min(1 << log_sub_size);
        transform = transform.with_sub_size(sub_size).expect("it is smaller");
    }

    let mut row = vec![0; transform.matrix_bytes()];
    Seeded::new("known answer").fill(&mut row);
    // With fewer bits than the modulus, a value is below it.
    let bits = field.modulus().bits() as usize - 1;
    for value in row.chunks_mut(width) {
        value[bits / 8] &= (1 << (bits % 8)) - 1;
        value[bits / 8 + 1..].fill(0);
    }
    Ok(square(device, &transform, &row).await? == square(oracle, &transform, &row).await?)
}

async fn square(device: &dyn Vectors, transform: &Transform, row: &[u8]) -> Result<Vec<u8>> {
    let (prepared, mut rows) = (device.prepare(transform)?, device.upload(row)?);
    let (outer, inner) = (Order::Natural, Order::BitReversed);
    prepared.transform(
        Mode { direction: Direction::Forward, input: outer, output: inner },
        &mut *rows,
    )?;
    let factor = prepared.spread(&*rows, 0)?;
    prepared.pointwise(Operation::Multiply, &mut *rows, &*factor)?;
    if transform.columns() == 2 {
        prepared.multiply_pairs(Operation::Multiply, &mut *rows, &*factor, &*factor)?;
    }
    prepared.transform(
        Mode { direction: Direction::Inverse, input: inner, output: outer },
        &mut *rows,
    )?;
    // Equal orders take other kernels.
    prepared.transform(
        Mode { direction: Direction::Forward, input: outer, output: outer },
        &mut *rows,
    )?;
    let mut squared = vec![0; row.len()];
    rows.download(&mut squared).await?;
    Ok(squared)
}
