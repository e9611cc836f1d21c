//! Fingerprints the code that makes and runs tapes, so that no build trusts another's cached ones.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

const SOURCES: [&str; 2] = ["src/native", "src/history.rs"];

fn hash_files(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        return fs::read(path).map(|content| content.hash(hasher));
    }
    let mut entries =
        fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| hash_files(entry, hasher))
}

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for source in SOURCES {
        hash_files(Path::new(source), &mut hasher)?;
        println!("cargo::rerun-if-changed={source}");
    }
    println!("cargo::rustc-env=TAPE_FORMAT={:016x}", hasher.finish());
    Ok(())
}
