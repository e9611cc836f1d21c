//! The requests that are under way. Each has a place from its headers until its work has ended.
//!
//! Places are scarce, so when none is free, a body that lags loses its place to a newcomer, and a
//! circuit with nothing under way gets one all the same.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

use crate::lock;
use crate::refusal::{Reason, Refusal};

/// How far a body may lag while others want its place: more than a round trip takes.
const LAG_WHEN_FULL: Duration = Duration::from_millis(300);

pub struct Queue {
    pub capacity: usize,
    requests: Mutex<Vec<Arc<Request>>>,
}

struct Request {
    circuit: Arc<str>,
    start: Instant,
    /// How many bytes of the body have come, or [`WHOLE`].
    received: AtomicU64,
    displaced: Notify,
}

const WHOLE: u64 = u64::MAX;

impl Request {
    /// When its next byte is due at a megabyte a second, unless the body is whole.
    fn due(&self) -> Option<Instant> {
        let received = self.received.load(Ordering::Relaxed);
        (received != WHOLE).then(|| self.start + Duration::from_micros(received))
    }
}

/// A place in the queue, which is free again when this is dropped.
pub struct Place {
    queue: Arc<Queue>,
    request: Arc<Request>,
}

impl Queue {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, requests: Mutex::default() }
    }

    pub fn len(&self) -> usize {
        lock(&self.requests).len()
    }

    /// A place for a request to `circuit`, whose body is yet to be read.
    pub async fn enter(self: &Arc<Self>, circuit: &Arc<str>) -> Result<Place, Refusal> {
        let mut place = self.try_enter(circuit);
        // A body that has only just begun may be about to lag.
        if place.is_none() && lock(&self.requests).iter().any(|request| request.due().is_some()) {
            sleep(LAG_WHEN_FULL).await;
            place = self.try_enter(circuit);
        }
        let full = || format!("{} requests are under way", self.capacity);
        place.ok_or_else(|| Reason::QueueFull.because(full()))
    }

    /// Takes the place of every request whose body lags by more than `lag`.
    pub fn displace_lagging(&self, lag: Duration) {
        while displace_one(&mut lock(&self.requests), lag) {}
    }

    fn try_enter(self: &Arc<Self>, circuit: &Arc<str>) -> Option<Place> {
        let mut requests = lock(&self.requests);
        let has_room = requests.len() < self.capacity
            || displace_one(&mut requests, LAG_WHEN_FULL)
            || requests.iter().all(|request| request.circuit != *circuit);
        has_room.then(|| {
            let request = Arc::new(Request {
                circuit: Arc::clone(circuit),
                start: Instant::now(),
                received: AtomicU64::new(0),
                displaced: Notify::new(),
            });
            requests.push(Arc::clone(&request));
            Place { queue: Arc::clone(self), request }
        })
    }
}

/// Removes the request whose body lags most, if that is by more than `lag`.
fn displace_one(requests: &mut Vec<Arc<Request>>, lag: Duration) -> bool {
    let dues = requests.iter().enumerate().filter_map(|(index, it)| Some((it.due()?, index)));
    let slowest = dues.min().filter(|(due, _)| due.elapsed() >= lag);
    slowest.inspect(|&(_, index)| requests.swap_remove(index).displaced.notify_one()).is_some()
}

impl Place {
    /// Waits, with `received` bytes of the body, until it lags by `lag` or has lost its place.
    pub async fn overdue(&self, received: usize, lag: Duration) {
        self.request.received.store(received as u64, Ordering::Relaxed);
        let deadline = self.request.due().expect("no body has 2^64 bytes") + lag;
        let _ = tokio::time::timeout_at(deadline, self.request.displaced.notified()).await;
    }

    /// Notes that the body is whole, after which the place cannot be lost.
    pub fn settle(&self) {
        self.request.received.store(WHOLE, Ordering::Relaxed);
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        lock(&self.queue.requests).retain(|request| !Arc::ptr_eq(request, &self.request));
    }
}
