//! Moves ordinary host memory at the bus's speed, through a ring of pinned buffers.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use snarkjet_device::Result;

use crate::driver::{Address, Event, Gpu, Pinned, Stream};

/// What one thread copies at a time: large enough to hide a driver call, and small enough that the
/// bus starts early.
const PIECE: usize = 1 << 20;
const SLOTS: usize = 32;

/// The pinned buffers of one card. Any number of threads may use them at once.
pub struct Staging {
    gpu: Gpu,
    /// Pinning is slow, so a slot is allocated when first needed.
    slots: [Mutex<Option<Slot>>; SLOTS],
}

struct Slot {
    memory: Pinned,
    /// Passes when the device is done with `memory`.
    idle: Event,
    /// How many bytes have been written since the last wipe.
    dirty: usize,
}

impl Staging {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), slots: Default::default() }
    }

    /// Enqueues a copy of `bytes` to the device. It does not need them once it has returned.
    pub fn upload(&self, stream: &Stream, to: Address, bytes: &[u8]) -> Result<()> {
        bytes.par_chunks(PIECE).enumerate().try_for_each(|(index, piece)| {
            self.with_slot(index, piece.len(), |slot| {
                slot.memory.bytes_mut()[..piece.len()].copy_from_slice(piece);
                stream.copy(to.offset(index * PIECE), slot.memory.address(), piece.len())?;
                stream.record(&slot.idle)
            })
        })
    }

    /// Fills `bytes` from the device after the stream's work so far, and waits.
    pub fn download(&self, stream: &Stream, bytes: &mut [u8], from: Address) -> Result<()> {
        stream.synchronize()?;
        bytes.par_chunks_mut(PIECE).enumerate().try_for_each(|(index, piece)| {
            self.with_slot(index, piece.len(), |slot| {
                stream.copy(slot.memory.address(), from.offset(index * PIECE), piece.len())?;
                stream.record(&slot.idle)?;
                slot.idle.synchronize()?;
                piece.copy_from_slice(&slot.memory.bytes()[..piece.len()]);
                Ok(())
            })
        })
    }

    /// Erases what has passed through the ring, once the device is done with it.
    pub fn wipe(&self) {
        let dirty = |slot: &&Mutex<Option<Slot>>| lock(slot).as_ref().is_some_and(|s| s.dirty > 0);
        let dirty: Vec<_> = self.slots.iter().filter(dirty).collect();
        dirty.into_par_iter().for_each(|slot| {
            if let Some(slot) = lock(slot).as_mut() {
                // A device that has failed reads no more, so the slot is wiped either way.
                let _ = slot.idle.synchronize();
                slot.memory.bytes_mut()[..std::mem::take(&mut slot.dirty)].fill(0);
            }
        });
    }

    fn with_slot(
        &self,
        piece: usize,
        size: usize,
        work: impl FnOnce(&mut Slot) -> Result<()>,
    ) -> Result<()> {
        let mut slot = lock(&self.slots[piece % SLOTS]);
        let slot = match &mut *slot {
            Some(slot) => slot,
            empty => empty.insert(Slot {
                memory: Pinned::new(&self.gpu, PIECE)?,
                idle: Event::new(&self.gpu)?,
                dirty: 0,
            }),
        };
        slot.idle.synchronize()?;
        slot.dirty = slot.dirty.max(size);
        work(slot)
    }
}

/// Locks a mutex whose data stays valid even if a holder panicked.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
