//! Copying and clearing host memory on several threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::Scope;
use snarkjet_device::{Result, lock};

/// What one thread copies at a time.
const PIECE: usize = 256 << 10;
/// The least that is worth a call to the driver, or another thread.
const SHIPMENT: usize = 1 << 20;
/// Enough threads to outrun the bus.
const MOST_HELPERS: usize = 10;

pub(super) fn clear(bytes: &mut [u8], helped: bool) {
    share(bytes.chunks_mut(PIECE), helped, |piece| piece.fill(0), |step| while step() {});
}

/// Copies `from` to the start of `to`, and calls `ship` with each range in order as it fills.
///
/// Only this thread ships: threads that queue for the driver sleep, and are slow to wake.
pub(super) fn copy_and_ship(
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
