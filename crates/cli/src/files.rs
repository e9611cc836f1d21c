//! The files that a command writes.

use std::path::Path;

use snarkjet_storage::Output;

use crate::failure::Failure;

/// Starts the outputs before any work, and refuses one that would replace an input.
pub fn outputs<const N: usize>(
    paths: [&Path; N],
    inputs: &[&Path],
) -> Result<[Output; N], Failure> {
    let file = |path: &Path| path.canonicalize().ok().filter(|path| path.is_file());
    let inputs: Vec<_> = inputs.iter().filter_map(|path| file(path)).collect();
    if let Some(path) = paths.iter().find(|path| file(path).is_some_and(|f| inputs.contains(&f))) {
        return Err(Failure::in_file(path, "it is named both as an input and as an output"));
    }
    Ok(Output::create_all(paths)?)
}
