//! Who contributes, and where the secrets come from.

use std::fmt;

use snarkjet_ceremony::Randomness;
use zeroize::Zeroizing;

use crate::{Error, ErrorKind, Result};

/// A name for a contribution, and the source of its secrets.
#[must_use]
pub struct Contributor(pub(super) snarkjet_ceremony::Contributor);

impl Contributor {
    /// One whose secrets come from the operating system, afresh for each contribution.
    ///
    /// The name may be empty, and is cut to 64 UTF-16 units. It is in no hash, so it proves nothing.
    pub fn new(name: &str) -> Self {
        let source = Randomness::Entropy(Zeroizing::default());
        Self(snarkjet_ceremony::Contributor { name: name.to_owned(), source })
    }

    /// The same, with `entropy` mixed into the system's randomness. It is wiped in the end.
    pub fn with_entropy(name: &str, entropy: &[u8]) -> Self {
        let source = Randomness::Entropy(Zeroizing::new(entropy.to_vec()));
        Self(snarkjet_ceremony::Contributor { source, ..Self::new(name).0 })
    }

    /// One whose secrets anyone can compute from `beacon`.
    pub fn with_beacon(name: &str, beacon: &Beacon) -> Self {
        let source = Randomness::Beacon(beacon.0.clone());
        Self(snarkjet_ceremony::Contributor { source, ..Self::new(name).0 })
    }
}

/// Shows no entropy.
impl fmt::Debug for Contributor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Contributor").field(&self.0.name).finish()
    }
}

/// A public random value, which is hashed `2^exponent` times.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Beacon(pub(super) snarkjet_formats::Beacon);

impl Beacon {
    /// The beacon of 1 to 255 bytes in `hex`, with an `exponent` from 10 to 63.
    pub fn new(hex: &str, exponent: u8) -> Result<Self> {
        let beacon = snarkjet_formats::Beacon::parse(hex, &exponent.to_string());
        beacon.map(Self).map_err(|cause| Error::new(ErrorKind::Input, cause))
    }

    /// Its bytes in hex.
    pub fn hex(&self) -> String {
        self.0.hex()
    }

    /// The base-2 logarithm of the number of hashes.
    pub fn exponent(&self) -> u8 {
        self.0.exponent
    }
}
