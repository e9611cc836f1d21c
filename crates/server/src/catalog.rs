//! The circuits of a folder. It is read once, so no name in a request ever becomes a path.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path};
use std::sync::Arc;
use std::{fs, io};

use snarkjet::{Circuit, ProvingKey, VerifyingKey};

use crate::Config;

/// Far more than the headers of a wtns file take.
const WTNS_HEADERS: usize = 1024;

/// A key, and the witness generator beside it.
pub struct Entry {
    pub name: Arc<str>,
    pub key: ProvingKey,
    /// The size of the key's file, which is about what it takes on a CPU.
    pub key_bytes: u64,
    pub circuit: Option<Circuit>,
}

impl Entry {
    fn open(zkey: &Path, config: &Config) -> io::Result<Self> {
        // The name goes into metrics as it is.
        let is_plain = |name: &&str| !name.contains(|c: char| c.is_control() || "\"\\".contains(c));
        let name = zkey.file_stem().and_then(|stem| stem.to_str()).filter(is_plain);
        let name = name.ok_or_else(|| {
            let rule = "a circuit's name must be UTF-8, with no quote, backslash or control code";
            io::Error::other(format!("{}: {rule}", zkey.display()))
        })?;
        let key = ProvingKey::open(zkey).map_err(io::Error::other)?;
        let beside = |ending| {
            Some(zkey.with_extension(ending)).filter(|path| path.is_symlink() || path.exists())
        };
        if let Some(path) = beside("vkey.json") {
            let checked =
                VerifyingKey::open(path).and_then(|expected| key.check_against(&expected));
            checked.map_err(io::Error::other)?;
        }
        if config.is_exposed() && !config.allow_forgeable_key {
            key.verifying_key().refuse_if_forgeable().map_err(|error| {
                io::Error::other(format!(
                    "{error}. Such a key is served only on loopback, or with --allow-forgeable-key"
                ))
            })?;
        }
        if let Some(weakness) = key.verifying_key().take_warning() {
            tracing::warn!("{}: {weakness}", zkey.display());
        }
        let open = |wasm| {
            let circuit = Circuit::open_with(wasm, &config.witness)?;
            circuit.check_fit(&key).map(|()| circuit)
        };
        let circuit = beside("wasm").map(open).transpose();
        let (circuit, key_bytes) = (circuit.map_err(io::Error::other)?, zkey.metadata()?.len());
        Ok(Self { name: name.into(), key, key_bytes, circuit })
    }

    /// No wtns file for this key is larger.
    pub fn largest_wtns(&self) -> usize {
        32 * self.key.wires() + WTNS_HEADERS
    }
}

pub struct Catalog {
    /// The absolute path, with a separator at its end.
    folder: String,
    entries: BTreeMap<Arc<str>, Arc<Entry>>,
}

impl Catalog {
    pub fn read(config: &Config) -> io::Result<Self> {
        let given = &config.folder;
        let unreadable = |error: io::Error| {
            io::Error::other(format!("{}: cannot read the folder: {error}", given.display()))
        };
        let folder = fs::canonicalize(given).map_err(unreadable)?;
        let mut entries = BTreeMap::new();
        for file in fs::read_dir(&folder).map_err(unreadable)? {
            let path = file.map_err(unreadable)?.path();
            if path.extension().is_some_and(|extension| extension == "zkey") {
                let entry = Entry::open(&path, config)?;
                entries.insert(Arc::clone(&entry.name), Arc::new(entry));
            }
        }
        if entries.is_empty() {
            return Err(io::Error::other(format!("{} has no NAME.zkey", given.display())));
        }
        Ok(Self { folder: format!("{}{MAIN_SEPARATOR}", folder.display()), entries })
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Entry>> {
        self.entries.get(name)
    }

    /// In the order of their names.
    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.entries.values()
    }

    /// `message` with the folder's path removed, so that a client sees only file names.
    pub fn without_folder(&self, message: &str) -> String {
        message.replace(&self.folder, "")
    }
}
