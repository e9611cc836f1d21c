//! A batch's bases on the card.

use snarkjet_device::Result;
use snarkjet_device::points::Batch;

use crate::driver::{Address, Stream};
use crate::transfer::Channel;

/// Where the rows of bases are, and which scalar each base takes.
#[derive(Clone, Copy)]
pub(super) struct Table {
    pub address: Address,
    /// Null if each base has the scalar at its own position.
    pub positions: Address,
    pub bases: usize,
    pub all_finite: bool,
}

impl Table {
    /// Enqueues the upload of the first row of a table of `rows` at `address`, and of its positions.
    pub(super) fn upload(
        mut channel: Channel,
        stream: &Stream,
        batch: &Batch,
        address: Address,
        rows: u32,
    ) -> Result<Self> {
        channel.upload(stream, address, &batch.bases)?;
        let mut positions = Address::NULL;
        if let Some(bytes) = &batch.positions {
            positions = address.offset(rows as usize * batch.bases.len());
            channel.upload(stream, positions, bytes)?;
        }
        Ok(Self { address, positions, bases: batch.len(), all_finite: batch.all_finite })
    }
}
