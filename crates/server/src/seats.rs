//! The limit on open connections. Each holds a seat, which stands for a file descriptor. When seats
//! run out, idle connections are evicted in LRU order.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout};

use crate::cpu_permits::take_turn;
use crate::lock;

/// How long a new connection has to send its request before it can lose its seat.
const FIRST_REQUEST_GRACE: Duration = Duration::from_millis(100);

pub struct ConnectionLimit {
    pub count: usize,
    free: Arc<Semaphore>,
    next_ticket: AtomicU64,
    /// The idle connections in LRU order, keyed by a counter that is read when each becomes idle.
    idle: Mutex<BTreeMap<u64, (Instant, Arc<Notify>)>>,
}

/// One connection's right to stay open.
pub struct Seat {
    seats: Arc<ConnectionLimit>,
    ticket: AtomicU64,
    lost: Arc<Notify>,
    _permit: OwnedSemaphorePermit,
}

/// While this lives, its seat cannot be lost.
pub struct Busy(Arc<Seat>);

impl ConnectionLimit {
    /// Seats for three quarters of the file descriptor limit. The rest is for keys, caches and
    /// drivers.
    pub fn new() -> Self {
        let count = most_open_files().min(Semaphore::MAX_PERMITS) / 4 * 3;
        let free = Arc::new(Semaphore::new(count));
        Self { count, free, next_ticket: AtomicU64::new(0), idle: Mutex::default() }
    }

    pub async fn take(self: &Arc<Self>) -> Seat {
        let _permit = loop {
            if self.free.available_permits() == 0 {
                self.evict_idle_for(FIRST_REQUEST_GRACE);
            }
            if let Ok(permit) = timeout(FIRST_REQUEST_GRACE / 4, take_turn(&self.free)).await {
                break permit;
            }
        };
        let seats = Arc::clone(self);
        let seat = Seat { seats, ticket: AtomicU64::new(0), lost: Arc::default(), _permit };
        seat.fall_idle();
        seat
    }

    /// Takes the seat that has been idle longest, if that is for at least `time`.
    pub fn evict_idle_for(&self, time: Duration) -> bool {
        let mut idle = lock(&self.idle);
        let oldest = idle.first_entry().filter(|oldest| oldest.get().0.elapsed() >= time);
        oldest.map(|oldest| oldest.remove().1.notify_one()).is_some()
    }
}

impl Seat {
    /// Waits until the connection must close.
    pub async fn lost(&self) {
        self.lost.notified().await;
    }

    pub fn occupy(self: &Arc<Self>) -> Busy {
        self.leave_the_idle();
        Busy(Arc::clone(self))
    }

    fn fall_idle(&self) {
        let ticket = self.seats.next_ticket.fetch_add(1, Ordering::Relaxed);
        self.ticket.store(ticket, Ordering::Relaxed);
        lock(&self.seats.idle).insert(ticket, (Instant::now(), Arc::clone(&self.lost)));
    }

    fn leave_the_idle(&self) {
        lock(&self.seats.idle).remove(&self.ticket.load(Ordering::Relaxed));
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.leave_the_idle();
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.fall_idle();
    }
}

/// The limit on descriptors, after raising it as far as the system allows.
#[cfg(unix)]
fn most_open_files() -> usize {
    use rustix::process::{Resource::Nofile, Rlimit, getrlimit, setrlimit};
    let maximum = getrlimit(Nofile).maximum;
    let _ = setrlimit(Nofile, Rlimit { current: maximum, maximum });
    getrlimit(Nofile).current.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)
}

#[cfg(not(unix))]
fn most_open_files() -> usize {
    usize::MAX
}
