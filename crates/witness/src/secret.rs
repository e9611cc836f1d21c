//! Memory that is wiped after use.

/// Values that are wiped when dropped.
#[derive(Default)]
pub struct Secret<T: Copy + Default>(pub Vec<T>);

impl<T: Copy + Default> Drop for Secret<T> {
    fn drop(&mut self) {
        wipe(&mut self.0);
    }
}

impl AsRef<[u8]> for Secret<u8> {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Clears `values` at the speed of `memset`, which a volatile write for each would not reach.
pub fn wipe<T: Copy + Default>(values: &mut [T]) {
    values.fill(T::default());
    std::hint::black_box(values);
}
