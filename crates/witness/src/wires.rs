//! A witness in the making.

use snarkjet_algebra::wide::Wide;
use snarkjet_formats::Prime;
use snarkjet_formats::wtns::Wtns;
use snarkjet_layout::as_bytes;
use snarkjet_storage::Bytes;

use crate::error::Fault;
use crate::secret::Secret;

/// The value of each wire, in standard form.
pub type Wires = Secret<Wide>;

/// The values back to back, each as wide as the prime.
struct Packed {
    wires: Wires,
    len: usize,
}

impl AsRef<[u8]> for Packed {
    fn as_ref(&self) -> &[u8] {
        &as_bytes(&self.wires.0)[..self.len]
    }
}

impl Wires {
    /// `count` zeros, if the system has the memory.
    pub fn zeroed(count: usize) -> Option<Self> {
        bytemuck::try_zeroed_vec(count).ok().map(Self)
    }

    /// The witness with these values, whose memory it takes over.
    pub fn into_wtns(mut self, prime: Prime) -> Result<Wtns, Fault> {
        let (count, width) = (self.0.len(), prime.width());
        if width < size_of::<Wide>() {
            let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.0);
            for wire in 0..count {
                let start = wire * size_of::<Wide>();
                bytes.copy_within(start..start + width, wire * width);
            }
        }
        let values = Bytes::from_owner(Packed { wires: self, len: count * width });
        Wtns::new(prime, values).map_err(|error| Fault::Module(error.to_string()))
    }
}
