//! Where things are.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crate::Run;

/// A path inside the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("a workspace").join(path)
}

/// The folder of something that `scripts/tools` installs.
pub fn tool(name: &str) -> PathBuf {
    let install = |names: &[&str]| Run::of(Command::new(repository("scripts/tools")).args(names));
    // With no name it makes the folder, which the lock would otherwise make inside the checkout.
    install(&[]).succeeds();
    let _lock = lock(&repository(&format!(".tools/{name}.lock")));
    install(&[name]).succeeds();
    repository(".tools").join(name)
}

/// The folder of a package that `tests/npm/package.json` pins.
pub fn npm_package(name: &str) -> PathBuf {
    static PACKAGES: OnceLock<PathBuf> = OnceLock::new();
    PACKAGES.get_or_init(|| tool("npm").join("node_modules")).join(name)
}

/// Keeps other threads and processes from taking the same lock.
pub(crate) fn lock(path: &Path) -> File {
    fs::create_dir_all(path.parent().expect("a lock is in a folder")).unwrap();
    let file = File::create(path).unwrap();
    file.lock().unwrap();
    file
}
