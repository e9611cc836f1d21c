//! Request bodies: copied once into memory that is wiped and used again.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Mutex;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use tokio::time::{Instant, timeout_at};

use crate::lock;
use crate::queue::Place;
use crate::refusal::{Reason, Refusal};

/// A body has this long to arrive, and a microsecond more for each byte that has.
const GRACE: Duration = Duration::from_secs(30);

/// A pool of wiped buffers: page faults on a fresh one would cost more than receiving the witness.
static SPARE: Mutex<VecDeque<Vec<u8>>> = Mutex::new(VecDeque::new());
const SMALLEST_SPARE: usize = 64 << 10;
const MOST_SPARE_BYTES: usize = 512 << 20;

/// A body. It never grows, since that would leave a copy behind.
pub struct Buffer(Vec<u8>);

impl Buffer {
    fn with_capacity(size: usize) -> Result<Self, Refusal> {
        let spare = {
            let mut spare = lock(&SPARE);
            let fitting = spare.iter().rposition(|it| (size..=2 * size).contains(&it.capacity()));
            fitting.and_then(|index| spare.remove(index))
        };
        let mut bytes = spare.unwrap_or_default();
        let reserved = bytes.try_reserve_exact(size);
        reserved.map_err(|_| Reason::Unavailable.because("the server is out of memory"))?;
        Ok(Self(bytes))
    }

    /// Reads `body`, which is `what` and may have `limit` bytes, for as long as it keeps its
    /// `place`.
    pub async fn read(
        mut body: Body,
        what: &str,
        limit: usize,
        place: &Place,
    ) -> Result<Self, Refusal> {
        let too_large = || Reason::TooLarge.because(format!("{what} has at most {limit} bytes"));
        let size = body.size_hint().exact().map_or(Ok(limit), usize::try_from);
        let size = size.ok().filter(|&size| size <= limit).ok_or_else(too_large)?;
        let (mut buffer, start) = (Self::with_capacity(size)?, Instant::now());
        loop {
            let deadline = start + GRACE + Duration::from_micros(buffer.0.len() as u64);
            let next = poll_fn(|cx| Pin::new(&mut body).poll_frame(cx));
            let frame = tokio::select! {
                biased;
                _ = timeout_at(deadline, place.lost()) => {
                    return Err(Reason::TooSlow.because("the body came too slowly"));
                }
                frame = next => frame,
            };
            let Some(frame) = frame else {
                place.settle();
                return Ok(buffer);
            };
            let frame = frame.map_err(|_| Reason::BadRequest.because("the body is cut short"))?;
            let data = frame.data_ref().map_or(&[][..], |data| data);
            if data.len() > size - buffer.0.len() {
                return Err(too_large());
            }
            buffer.0.extend_from_slice(data);
            place.credit(data.len());
        }
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let mut bytes = std::mem::take(&mut self.0);
        snarkjet::wipe(&mut bytes, 0);
        bytes.clear();
        if (SMALLEST_SPARE..=MOST_SPARE_BYTES).contains(&bytes.capacity()) {
            let mut spare = lock(&SPARE);
            spare.push_back(bytes);
            while spare.iter().map(Vec::capacity).sum::<usize>() > MOST_SPARE_BYTES {
                spare.pop_front();
            }
        }
    }
}
