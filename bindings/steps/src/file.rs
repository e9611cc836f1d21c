//! A caller's file, and each thing that it can be read as.

use snarkjet::files::Source;
use snarkjet::{Circuit, CircuitOptions, Input, ProvingKey, Result, Witness};
use zeroize::Zeroizing;

/// A file that is ours to read.
pub enum File {
    /// At this absolute path.
    #[cfg(not(target_family = "wasm"))]
    Path(String),
    /// A copy of the caller's bytes, which may be secret.
    Bytes(Zeroizing<Vec<u8>>),
}

/// Gives `$from_path` or `$from_bytes` of a file.
macro_rules! read {
    ($file:expr, $from_path:expr, $from_bytes:expr) => {
        match $file {
            #[cfg(not(target_family = "wasm"))]
            File::Path(path) => $from_path(path),
            File::Bytes(mut bytes) => $from_bytes(std::mem::take(&mut *bytes)),
        }
    };
}

impl File {
    /// As a zkey.
    pub(crate) fn key(self) -> Result<ProvingKey> {
        read!(self, ProvingKey::open, ProvingKey::from_bytes)
    }

    /// As a circuit.wasm.
    pub(crate) fn circuit(self, options: &CircuitOptions) -> Result<Circuit> {
        read!(self, |it| Circuit::open_with(it, options), |it| Circuit::from_bytes_with(
            it, options
        ))
    }

    /// As a wtns.
    pub fn witness(self) -> Result<Witness> {
        read!(self, Witness::open, Witness::from_bytes)
    }

    pub(crate) fn input(self) -> Result<Input> {
        read!(self, Input::open, |it| Ok(Input::from_json(it)))
    }

    /// Errors call bytes `what`.
    pub(crate) fn source(self, what: &str) -> Result<Source> {
        read!(self, Source::open, |it| Ok(Source::from_bytes(what, Zeroizing::new(it))))
    }
}
