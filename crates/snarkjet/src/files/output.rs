//! Files that appear whole or not at all.

use std::io::{self, Write};
use std::path::Path;

use snarkjet_storage::Output;

use crate::{Error, ErrorKind, Result};

/// A file in the making. Nothing happens at its path until it is published.
///
/// A symbolic link is followed, and a file that is replaced keeps its permissions. A device or a
/// pipe gets the whole content on publishing. Writes are not buffered.
#[derive(Debug)]
pub struct OutputFile(pub(super) Output);

impl OutputFile {
    /// Starts a file for each path, and fails now if one could not be published there, or would
    /// replace another or one of the `inputs`.
    pub fn create<const N: usize>(paths: [&Path; N], inputs: &[&Path]) -> Result<[Self; N]> {
        paths.iter().try_for_each(|path| refuse_input(path, inputs))?;
        Ok(Output::create_all(paths)?.map(Self))
    }

    /// The same for one file of secrets. If it is new, it is readable by its owner alone.
    pub fn create_private(path: &Path, inputs: &[&Path]) -> Result<Self> {
        refuse_input(path, inputs)?;
        Ok(Self(Output::create_private(path)?))
    }

    /// Puts every file at its path. If one fails, the files already replaced are put back.
    pub fn publish(files: impl IntoIterator<Item = Self>) -> Result<()> {
        Ok(Output::publish_all(files.into_iter().map(|file| file.0))?)
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Lets files that are being put in place get there, removes the library's temporary files, and
/// calls `end`, which should end the process. It is for a thread that has received a signal.
pub fn wind_down(end: impl FnOnce()) {
    snarkjet_storage::wind_down(end);
}

fn refuse_input(path: &Path, inputs: &[&Path]) -> Result<()> {
    let file = |path: &Path| path.canonicalize().ok().filter(|path| path.is_file());
    if file(path).is_some_and(|it| inputs.iter().any(|input| file(input).as_ref() == Some(&it))) {
        let message = format!("{}: it is named both as an input and as an output", path.display());
        return Err(Error::new(ErrorKind::Input, message));
    }
    Ok(())
}
