//! Values that must not outlive their use.

use std::ops::Deref;
use std::sync::Arc;

use zeroize::{Zeroize, Zeroizing};

/// A value that is wiped with its last clone. It stays in one place, since each move into a job or a
/// future would leave a copy.
#[derive(Clone)]
pub struct Secret<T: Zeroize>(Arc<Zeroizing<T>>);

impl<T: Zeroize> Secret<T> {
    /// Takes over `value`.
    pub fn new(value: T) -> Self {
        Self(Arc::new(Zeroizing::new(value)))
    }
}

impl<T: Zeroize> Deref for Secret<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Overwrites `values` at the speed of `memset`, which a volatile write for each would not reach.
pub fn wipe<T: Copy>(values: &mut [T], blank: T) {
    values.fill(blank);
    std::hint::black_box(values);
}

/// Erases what the calls that have just returned left on this thread's stack. From there it would
/// also reach the heap, in the unused bytes of whatever is boxed next.
pub fn wipe_stack() {
    zeroize::zeroize_stack::<{ 32 << 10 }>();
}
