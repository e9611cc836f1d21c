//! Memory that is wiped after use.

use snarkjet_device::secret::wipe;

/// Values that are wiped when dropped.
#[derive(Default)]
pub struct Secret<T: Copy + Default>(pub Vec<T>);

impl<T: Copy + Default> Drop for Secret<T> {
    fn drop(&mut self) {
        wipe(&mut self.0, T::default());
    }
}

impl AsRef<[u8]> for Secret<u8> {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
