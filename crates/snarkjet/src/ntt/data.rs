//! What a plan runs on: the caller's slices, and buffers on its device.

use std::fmt;
use std::sync::Arc;

use snarkjet_device::vectors;
use snarkjet_layout::as_bytes_mut;

use super::{Device, Element, refusal};
use crate::Result;

/// Rows that stay on a device, from [`Plan::upload`](super::Plan::upload). Dropping them wipes them.
///
/// They serve any plan on that device with the same primes, and if there are several primes, with
/// the same size.
pub struct Buffer<T>(pub(super) Resident<T>);

pub struct Resident<T> {
    pub(super) memory: Box<dyn vectors::Buffer>,
    pub(super) device: Device,
    /// What the values are known to be below, row by row.
    pub(super) primes: Arc<[T]>,
    pub(super) row_len: usize,
}

impl<T: Element> Buffer<T> {
    /// How many elements there are. It is never 0.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.0.memory.bytes() / size_of::<T>()
    }

    /// Waits for the device, and copies the elements to `out`, which is as long.
    pub fn download(&self, out: &mut [T]) -> Result<()> {
        if out.len() != self.len() {
            let (wanted, given) = (self.len(), out.len());
            return Err(refusal(format!(
                "the buffer has {wanted} elements, and the slice {given}"
            )));
        }
        Ok(pollster::block_on(self.0.memory.download(as_bytes_mut(out)))?)
    }

    /// Waits for the device, and returns a copy of the elements.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut out = vec![T::default(); self.len()];
        self.download(&mut out).map(|()| out)
    }
}

impl<T: Element> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").field("len", &self.len()).field("device", &self.0.device).finish()
    }
}

/// One or more of a plan's rows or matrices, end to end: a slice, an array, a `Vec` or a [`Buffer`].
///
/// By default each call checks the values of the first three, and a GPU copies them up and down again.
pub trait Rows<T: Element>: Viewed<T> {
    /// What new rows come in: a [`Buffer`] for a buffer, and otherwise a `Vec`.
    type Owned: Received<T>;
}

#[derive(Clone, Copy)]
pub enum View<Slice, Buffer> {
    Host(Slice),
    Resident(Buffer),
}

pub type ViewRef<'a, T> = View<&'a [T], &'a Resident<T>>;
pub type ViewMut<'a, T> = View<&'a mut [T], &'a mut Resident<T>>;

impl<T> ViewMut<'_, T> {
    pub(super) fn shared(&self) -> ViewRef<'_, T> {
        match self {
            Self::Host(rows) => View::Host(rows),
            Self::Resident(rows) => View::Resident(rows),
        }
    }
}

/// How the library reaches [`Rows`]. It cannot be named outside.
pub trait Viewed<T> {
    #[doc(hidden)]
    fn view(&self) -> ViewRef<'_, T>;

    #[doc(hidden)]
    fn view_mut(&mut self) -> ViewMut<'_, T>;
}

/// How the library returns new rows. It cannot be named outside.
pub trait Received<T>: Sized {
    #[doc(hidden)]
    fn receive(buffer: Buffer<T>) -> Result<Self>;
}

macro_rules! on_host {
    ($([$($generics:tt)*] $rows:ty),*) => {$(
        impl<T: Element, $($generics)*> Rows<T> for $rows {
            type Owned = Vec<T>;
        }

        impl<T: Element, $($generics)*> Viewed<T> for $rows {
            fn view(&self) -> ViewRef<'_, T> {
                View::Host(self)
            }

            fn view_mut(&mut self) -> ViewMut<'_, T> {
                View::Host(self)
            }
        }
    )*};
}

on_host!([] [T], [] Vec<T>, [const N: usize] [T; N]);

impl<T: Element> Rows<T> for Buffer<T> {
    type Owned = Self;
}

impl<T: Element> Viewed<T> for Buffer<T> {
    fn view(&self) -> ViewRef<'_, T> {
        View::Resident(&self.0)
    }

    fn view_mut(&mut self) -> ViewMut<'_, T> {
        View::Resident(&mut self.0)
    }
}

impl<T: Element> Received<T> for Vec<T> {
    fn receive(buffer: Buffer<T>) -> Result<Self> {
        buffer.to_vec()
    }
}

impl<T: Element> Received<T> for Buffer<T> {
    fn receive(buffer: Self) -> Result<Self> {
        Ok(buffer)
    }
}
