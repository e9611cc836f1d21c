//! Where a result goes.

use std::path::Path;

use snarkjet_storage::Sink as Draft;

use super::Source;
use crate::Result;

/// Where a result goes, once it is whole. Until then, and after a failure, nothing changes there.
///
/// A `&Path`, a `&str` and a `&mut Vec<u8>` each convert to one.
#[derive(Debug)]
#[non_exhaustive]
pub enum Sink<'a> {
    /// A file, which is written as an [`OutputFile`](super::OutputFile) is.
    #[cfg(not(target_family = "wasm"))]
    File(&'a Path),
    /// A buffer, whose content is replaced. Scratch space is then in memory too.
    Memory(&'a mut Vec<u8>),
}

#[cfg(not(target_family = "wasm"))]
impl<'a, P: AsRef<Path> + ?Sized> From<&'a P> for Sink<'a> {
    fn from(path: &'a P) -> Self {
        Self::File(path.as_ref())
    }
}

impl<'a> From<&'a mut Vec<u8>> for Sink<'a> {
    fn from(buffer: &'a mut Vec<u8>) -> Self {
        Self::Memory(buffer)
    }
}

#[cfg_attr(target_family = "wasm", allow(unused_variables, irrefutable_let_patterns))]
impl<'a> Sink<'a> {
    pub(crate) fn path(&self) -> Option<&'a Path> {
        match self {
            #[cfg(not(target_family = "wasm"))]
            Self::File(path) => Some(path),
            Self::Memory(_) => None,
        }
    }

    /// Starts the result, and refuses a path that cannot be written or is that of a source to keep.
    pub(crate) fn start(&self, kept: &[&Source], is_private: bool) -> Result<Draft> {
        #[cfg(not(target_family = "wasm"))]
        if let Self::File(path) = self {
            let inputs = Vec::from_iter(kept.iter().filter_map(|source| source.1.as_deref()));
            let [file] = match is_private {
                true => [super::OutputFile::create_private(path, &inputs)?],
                false => super::OutputFile::create([path], &inputs)?,
            };
            return Ok(Draft::File(file.0));
        }
        Ok(Draft::Memory(Vec::new()))
    }

    /// Puts each draft where its sink is: the files all together or not at all.
    pub(crate) fn publish(results: impl IntoIterator<Item = (Self, Draft)>) -> Result<()> {
        #[cfg(not(target_family = "wasm"))]
        let mut files = Vec::new();
        for result in results {
            match result {
                (Self::Memory(buffer), Draft::Memory(bytes)) => *buffer = bytes,
                #[cfg(not(target_family = "wasm"))]
                (_, Draft::File(file)) => files.push(file),
                #[cfg(not(target_family = "wasm"))]
                (Self::File(_), Draft::Memory(_)) => unreachable!("a sink starts its own kind"),
            }
        }
        #[cfg(not(target_family = "wasm"))]
        snarkjet_storage::Output::publish_all(files)?;
        Ok(())
    }
}
