//! Moves ordinary host memory at the bus's speed, through two pinned buffers that take turns.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::Scope;
use snarkjet_device::Result;

use crate::driver::{Address, Event, Gpu, Pinned, Stream};

/// The size of a pinned buffer, and its size while no transfer has needed more.
const SLOT: usize = 32 << 20;
const SMALL_SLOT: usize = 2 << 20;
/// What one thread copies at a time.
const PIECE: usize = 256 << 10;
/// The least that is worth a call to the driver, or another thread.
const SHIPMENT: usize = 1 << 20;
/// Enough threads to outrun the bus.
const MOST_HELPERS: usize = 10;

/// The pinned buffers of one card that are not in use. Any number of threads may transfer at once.
pub struct Staging {
    gpu: Gpu,
    spare: Mutex<Vec<Slots>>,
}

/// The one that was used longer ago comes first.
type Slots = [Option<Slot>; 2];

struct Slot {
    memory: Pinned,
    /// Passes when the device is done with `memory`.
    idle: Event,
    /// How many bytes are to be wiped.
    secret: usize,
}

impl Staging {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), spare: Mutex::default() }
    }

    /// Enqueues a copy of `bytes` to the device. It does not need them once it has returned.
    pub fn upload(&self, stream: &Stream, to: Address, bytes: &[u8]) -> Result<()> {
        self.channel(false).upload(stream, to, bytes)
    }

    /// Fills `bytes` from the device after the stream's work so far, and waits.
    pub fn download(&self, stream: &Stream, bytes: &mut [u8], from: Address) -> Result<()> {
        self.channel(false).download(stream, bytes, from)
    }

    /// Buffers for transfers that leave no trace: dropping the channel erases them.
    pub fn secret(&self) -> Channel<'_> {
        self.channel(true)
    }

    fn channel(&self, secret: bool) -> Channel<'_> {
        // A thread of the pool takes up other jobs while it waits for helpers. One of those could be
        // a proof that waits for the memory of this one.
        let helped = !secret || rayon::current_thread_index().is_none();
        Channel {
            staging: self,
            slots: lock(&self.spare).pop().unwrap_or_default(),
            secret,
            helped,
        }
    }
}

/// A pair of pinned buffers, on loan.
pub struct Channel<'a> {
    staging: &'a Staging,
    slots: Slots,
    secret: bool,
    helped: bool,
}

impl Channel<'_> {
    /// As [`Staging::upload`].
    pub fn upload(&mut self, stream: &Stream, to: Address, bytes: &[u8]) -> Result<()> {
        self.upload_reporting(stream, to, bytes, &mut |_| Ok(()))
    }

    /// The same, and tells `progress` how many bytes are enqueued while the rest are being copied.
    pub fn upload_reporting(
        &mut self,
        stream: &Stream,
        to: Address,
        bytes: &[u8],
        progress: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        let helped = self.helped;
        bytes.chunks(SLOT).zip((0..).step_by(SLOT)).try_for_each(|(bytes, before)| {
            let Slot { memory, idle, .. } = self.next_slot(bytes.len())?;
            let (to, from) = (to.offset(before), memory.address());
            let outcome = copy_and_ship(memory.bytes_mut(), bytes, helped, &mut |start, end| {
                stream.copy(to.offset(start), from.offset(start), end - start)?;
                if end == bytes.len() {
                    stream.record(idle)?;
                }
                progress(before + end)
            });
            outcome.inspect_err(|_| drop(stream.record(idle)))
        })
    }

    /// As [`Staging::download`].
    pub fn download(&mut self, stream: &Stream, bytes: &mut [u8], from: Address) -> Result<()> {
        let helped = self.helped;
        bytes.chunks_mut(SLOT).enumerate().try_for_each(|(index, bytes)| {
            let slot = self.next_slot(bytes.len())?;
            stream.copy(slot.memory.address(), from.offset(index * SLOT), bytes.len())?;
            stream.synchronize()?;
            copy_and_ship(bytes, &slot.memory.bytes()[..bytes.len()], helped, &mut |_, _| Ok(()))
        })?;
        stream.synchronize()
    }

    fn next_slot(&mut self, size: usize) -> Result<&mut Slot> {
        let gpu = &self.staging.gpu;
        self.slots.swap(0, 1);
        // Pinning is slow, so a buffer grows only when it must.
        if let Some(mut short) = self.slots[1].take_if(|slot| slot.memory.bytes().len() < size) {
            short.wipe(self.helped);
        }
        let slot = match &mut self.slots[1] {
            Some(slot) => slot,
            empty => {
                let memory = Pinned::new(gpu, if size > SMALL_SLOT { SLOT } else { SMALL_SLOT })?;
                empty.insert(Slot { memory, idle: Event::new(gpu)?, secret: 0 })
            }
        };
        slot.idle.synchronize()?;
        slot.secret = slot.secret.max(if self.secret { size } else { 0 });
        Ok(slot)
    }
}

impl Drop for Channel<'_> {
    fn drop(&mut self) {
        self.slots.iter_mut().flatten().for_each(|slot| slot.wipe(self.helped));
        if self.secret {
            // Both are idle, so the next transfer may as well reuse the last one.
            self.slots.swap(0, 1);
        }
        lock(&self.staging.spare).push(std::mem::take(&mut self.slots));
    }
}

impl Slot {
    fn wipe(&mut self, helped: bool) {
        if self.secret > 0 {
            // A device that has failed reads no more, so the slot is wiped either way.
            let _ = self.idle.synchronize();
            let secret = &mut self.memory.bytes_mut()[..std::mem::take(&mut self.secret)];
            share(secret.chunks_mut(PIECE), helped, |piece| piece.fill(0), |step| while step() {});
        }
    }
}

/// Copies `from` to the start of `to`, and calls `ship` with each range in order as it fills.
///
/// Only this thread ships: threads that queue for the driver sleep, and are slow to wake.
fn copy_and_ship(
    to: &mut [u8],
    from: &[u8],
    helped: bool,
    ship: &mut dyn FnMut(usize, usize) -> Result<()>,
) -> Result<()> {
    let copied: Vec<_> = from.chunks(PIECE).map(|_| AtomicBool::new(false)).collect();
    let pieces = to[..from.len()].chunks_mut(PIECE).zip(from.chunks(PIECE)).zip(&copied);
    let copy = |((to, from), done): ((&mut [u8], &[u8]), &AtomicBool)| {
        to.copy_from_slice(from);
        done.store(true, Ordering::Release);
    };
    share(pieces, helped, copy, |step| {
        let mut start = 0;
        while start < from.len() {
            let ready =
                copied[start / PIECE..].iter().take_while(|done| done.load(Ordering::Acquire));
            let end = from.len().min(start + PIECE * ready.count());
            if end == from.len() || end - start >= SHIPMENT {
                ship(std::mem::replace(&mut start, end), end)?;
            } else if !step() {
                std::hint::spin_loop();
            }
        }
        Ok(())
    })
}

/// Does `work` on each piece in order: on the pool's threads if `helped`, and on this one whenever
/// `lead` calls its argument, which returns false once no piece is left.
fn share<T, R>(
    pieces: impl ExactSizeIterator<Item = T> + Send,
    helped: bool,
    work: impl Fn(T) + Sync,
    lead: impl FnOnce(&dyn Fn() -> bool) -> R,
) -> R {
    /// Waking a thread takes a while, so each wakes the next ones.
    fn recruit<'a>(scope: &Scope<'a>, count: usize, step: &'a (dyn Fn() -> bool + Sync)) {
        for team in [count - count / 2, count / 2].into_iter().filter(|team| *team > 0) {
            scope.spawn(move |scope| {
                recruit(scope, team - 1, step);
                while step() {}
            });
        }
    }

    let worth = if helped { pieces.len() * PIECE / SHIPMENT } else { 0 };
    let pieces = Mutex::new(pieces);
    let next = || lock(&pieces).next();
    let step = || next().map(&work).is_some();
    rayon::in_place_scope(|scope| {
        recruit(scope, worth.min(MOST_HELPERS).min(rayon::current_num_threads() - 1), &step);
        lead(&step)
    })
}

/// Locks a mutex whose data stays valid even if a holder panicked.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
