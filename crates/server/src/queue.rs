//! Admission control. A request holds a place from its headers until its work has ended, and a full
//! queue answers 429 as backpressure.
//!
//! There are two exceptions when it is full. A request whose upload has stalled loses its place to
//! a newcomer, and a circuit with no request under way is always admitted, so none is starved.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

use crate::lock;
use crate::refusal::{Reason, Refusal};

/// How far a body may lag while others want its place: more than a round trip takes.
const LAG_WHEN_FULL: Duration = Duration::from_millis(300);
/// Each byte extends a body's deadline by this, up to `MOST_CREDIT` from now. The implied minimum
/// rate, 10 kB/s, is far below any real link's: otherwise honest uploads would keep displacing each
/// other, and none would finish.
const CREDIT_PER_BYTE: Duration = Duration::from_micros(100);
const MOST_CREDIT: Duration = Duration::from_secs(1);

pub struct Queue {
    pub capacity: usize,
    requests: Mutex<Vec<Arc<Request>>>,
}

struct Request {
    circuit: Arc<str>,
    /// The deadline for more of its body, or `None` once that is complete.
    due: Mutex<Option<Instant>>,
    displaced: Notify,
}

impl Request {
    fn due(&self) -> Option<Instant> {
        *lock(&self.due)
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
        // An upload that has only just begun may turn out to be stalled, so wait and try once more.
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
                due: Mutex::new(Some(Instant::now())),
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
    /// Waits until the place has gone to another request.
    pub async fn lost(&self) {
        self.request.displaced.notified().await;
    }

    /// Extends the deadline for `bytes` of the body that have arrived.
    pub fn credit(&self, bytes: usize) {
        if let Some(due) = &mut *lock(&self.request.due) {
            let credit = CREDIT_PER_BYTE.saturating_mul(bytes.try_into().unwrap_or(u32::MAX));
            *due = (*due + credit).min(Instant::now() + MOST_CREDIT);
        }
    }

    /// Notes that the body is whole, after which the place cannot be lost.
    pub fn settle(&self) {
        *lock(&self.request.due) = None;
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        lock(&self.queue.requests).retain(|request| !Arc::ptr_eq(request, &self.request));
    }
}
