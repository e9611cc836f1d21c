//! Sums points into buckets by batches of affine additions, however skewed the digits are.
//!
//! A bucket holds at most one waiting point. The next one for it pairs up with that point and
//! leaves the bucket empty; their sum comes back to the bucket after the batch. So no two
//! additions of a batch collide, and even a single bucket fills whole batches.

use snarkjet_device::secret::wipe;

use super::adder::{Adder, Addition};
use crate::memory::Buffer;

/// A slot of the buffer of points, times two, plus one if it stands for the point's negative.
type Handle = u32;

const EMPTY: Handle = Handle::MAX;

/// A packed point, to be multiplied by a power of two and perhaps negated.
pub(super) struct Partial {
    pub exponent: u32,
    pub negate: bool,
    pub point: Buffer,
}

/// `2^k` buckets, of which bucket `i` counts `i + 1` times.
pub(super) struct Buckets {
    adder: Box<dyn Adder>,
    point_bytes: usize,
    points: Buffer,
    free: Vec<u32>,
    waiting: Vec<Handle>,
    /// The batch, of which `queued` entries are in use.
    additions: Vec<Addition>,
    /// For each addition, its bucket and its sum.
    returns: Vec<(u32, Handle)>,
    queued: usize,
}

impl Buckets {
    /// `count` buckets, for about `terms` points.
    pub fn new(adder: &dyn Adder, point_bytes: usize, count: usize, terms: usize) -> Self {
        let batch = adder.batch().min(terms.max(count));
        let slots = count + 2 * batch;
        Self {
            adder: adder.fork(),
            point_bytes,
            points: Buffer::secret(slots * point_bytes),
            free: (0..slots as u32).rev().collect(),
            waiting: vec![EMPTY; count],
            additions: vec![Addition::default(); batch],
            returns: vec![(0, 0); batch],
            queued: 0,
        }
    }

    /// Adds `±bases[index]` to a bucket. Call [`flush`](Self::flush) before changing `bases`.
    #[inline(always)]
    pub fn add(&mut self, bucket: u32, bases: &[u8], index: u32, negate: bool) {
        let waiting = std::mem::replace(&mut self.waiting[bucket as usize], EMPTY);
        if waiting == EMPTY {
            let (slot, size) = (self.take_slot(), self.point_bytes);
            let base = &bases[index as usize * size..][..size];
            self.points[slot as usize * size..][..size].copy_from_slice(base);
            self.waiting[bucket as usize] = 2 * slot + u32::from(negate);
            return;
        }
        self.queue(bucket, waiting, index, false, negate);
        while self.queued == self.additions.len() {
            self.flush(bases);
        }
    }

    fn take_slot(&mut self) -> u32 {
        self.free.pop().expect("a slot for each bucket, and two for each addition")
    }

    /// The sum takes the target's slot and keeps its sign.
    #[inline(always)]
    fn queue(&mut self, bucket: u32, target: Handle, source: u32, own: bool, negate: bool) {
        let negate = negate != (target % 2 == 1);
        self.additions[self.queued] = Addition { target: target / 2, source, own, negate };
        self.returns[self.queued] = (bucket, target);
        self.queued += 1;
    }

    /// Runs the queued additions. Any that this queues in turn are between sums, and need no bases.
    pub fn flush(&mut self, bases: &[u8]) {
        let made = std::mem::take(&mut self.queued);
        self.adder.add(&mut self.points, bases, &self.additions[..made]);
        for index in 0..made {
            let (Addition { source, own, .. }, (bucket, sum)) =
                (self.additions[index], self.returns[index]);
            if own {
                self.free.push(source);
            }
            match std::mem::replace(&mut self.waiting[bucket as usize], EMPTY) {
                EMPTY => self.waiting[bucket as usize] = sum,
                other => self.queue(bucket, sum, other / 2, true, other % 2 == 1),
            }
        }
    }

    /// The weighted sum of the buckets, times `2^exponent`.
    ///
    /// Each round adds the upper half of every live run of buckets to its lower half. The upper
    /// half of the first run lives on, as the buckets whose index has that round's bit. In the end
    /// bucket `2^j` is the sum of those with bit `j`, and bucket 0 the sum of all.
    pub fn reduce(mut self, exponent: u32) -> Vec<Partial> {
        while self.queued > 0 {
            self.flush(&[]);
        }
        let mut runs = vec![0];
        for bit in (0..self.waiting.len().ilog2()).rev() {
            for lower in runs.iter().flat_map(|&start| start..start + (1 << bit)) {
                self.fold(lower, lower + (1 << bit), lower < 1 << bit);
            }
            self.flush_folds();
            runs.push(1 << bit);
        }
        let live = runs.into_iter().filter(|&bucket| self.waiting[bucket] != EMPTY);
        let partial = |bucket: usize| {
            let (handle, size) = (self.waiting[bucket], self.point_bytes);
            let mut point = Buffer::secret(size);
            point.copy_from_slice(&self.points[handle as usize / 2 * size..][..size]);
            Partial { exponent: exponent + bucket.max(1).ilog2(), negate: handle % 2 == 1, point }
        };
        live.map(partial).collect()
    }

    /// Adds bucket `upper` to bucket `lower`.
    fn fold(&mut self, lower: usize, upper: usize, keep_upper: bool) {
        match (self.waiting[lower], self.waiting[upper]) {
            (_, EMPTY) => {}
            (EMPTY, handle) if keep_upper => {
                let (slot, size) = (self.take_slot(), self.point_bytes);
                let from = handle as usize / 2 * size;
                self.points.copy_within(from..from + size, slot as usize * size);
                self.waiting[lower] = 2 * slot + handle % 2;
            }
            (EMPTY, handle) => self.waiting[lower] = handle,
            (target, handle) => {
                self.queue(lower as u32, target, handle / 2, true, handle % 2 == 1);
                if self.queued == self.additions.len() {
                    self.flush_folds();
                }
            }
        }
    }

    fn flush_folds(&mut self) {
        let made = std::mem::take(&mut self.queued);
        self.adder.add(&mut self.points, &[], &self.additions[..made]);
    }
}

impl Drop for Buckets {
    fn drop(&mut self) {
        self.free.resize(self.free.capacity(), 0);
        wipe(&mut self.free, 0);
        wipe(&mut self.waiting, 0);
        wipe(&mut self.additions, Addition::default());
        wipe(&mut self.returns, (0, 0));
    }
}
