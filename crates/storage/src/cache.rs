//! The one disk cache. Entries are keyed by content, checked when read, and safe to delete.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::Bytes;
use crate::output::draft::{self, Draft};

const CHECKSUM_BYTES: usize = blake3::OUT_LEN;

/// Names an entry by everything that its content depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CacheKey(String);

impl CacheKey {
    /// The key of a `kind` of entry, such as `cubin`, made from `inputs`.
    pub fn new(kind: &str, inputs: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for input in inputs {
            hasher.update(&(input.len() as u64).to_le_bytes()).update(input);
        }
        Self(format!("{}.{kind}", &hasher.finalize().to_hex()[..40]))
    }

    /// The entry's file name.
    pub fn file_name(&self) -> &str {
        &self.0
    }

    /// The content of a stored entry, if the checksum that ends it matches this key.
    pub fn check<'a>(&self, stored: &'a [u8]) -> Option<&'a [u8]> {
        let (content, checksum) = stored.split_last_chunk::<CHECKSUM_BYTES>()?;
        (self.checksum(content) == *checksum).then_some(content)
    }

    fn checksum(&self, content: &[u8]) -> blake3::Hash {
        blake3::Hasher::new().update(self.0.as_bytes()).update(content).finalize()
    }
}

/// A folder of entries. Whoever can write to it can run code as its user.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
    durable: bool,
}

impl Cache {
    /// The cache in `folder`, which is made when first written to.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), durable: false }
    }

    /// The same cache as a command's output, whose entries are synced. Elsewhere an entry that a
    /// power cut has damaged fails its checksum, and is made again.
    pub fn durable(self) -> Self {
        Self { durable: true, ..self }
    }

    /// The cache in `SNARKJET_CACHE`, or else in the user's cache folder if there is one.
    pub fn of_user() -> Option<Self> {
        let variable = |name| env::var_os(name).filter(|v| !v.is_empty()).map(PathBuf::from);
        let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
        let folder = variable("SNARKJET_CACHE").or_else(|| {
            let caches = variable("XDG_CACHE_HOME")
                .or_else(|| variable("LOCALAPPDATA"))
                .or_else(|| Some(variable("HOME")?.join(in_home)))?;
            Some(caches.join("snarkjet"))
        });
        folder.map(Self::at)
    }

    /// Where the entries are.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The entry, unless it is missing, unreadable or damaged.
    pub fn get(&self, key: &CacheKey) -> Option<Bytes> {
        let stored = Bytes::open(&self.folder.join(key.file_name())).ok()?;
        let content_len = key.check(&stored)?.len();
        Some(stored.slice(0..content_len))
    }

    /// Stores an entry whole or not at all, so that processes can share the folder.
    pub fn put(&self, key: &CacheKey, content: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let path = self.folder.join(key.file_name());
        let mut draft = Draft::beside(&path, 0o644)?;
        draft.file().write_all(content)?;
        draft.file().write_all(key.checksum(content).as_bytes())?;
        if self.durable {
            draft.sync()?;
        }
        draft.rename(&path)?;
        if self.durable {
            draft::sync_folder_of(&path);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_comes_back_only_whole_and_under_its_own_key() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().join("new"));
        let key = CacheKey::new("test", &[b"ab", b"c"]);
        let other = CacheKey::new("test", &[b"a", b"bc"]);
        assert!(cache.get(&key).is_none());
        cache.put(&key, b"content").unwrap();
        assert_eq!(&*cache.get(&key).unwrap(), b"content");

        let path = cache.folder().join(key.file_name());
        fs::copy(&path, cache.folder().join(other.file_name())).unwrap();
        assert!(cache.get(&other).is_none());

        let mut stored = fs::read(&path).unwrap();
        stored[0] ^= 1;
        for damaged in [&stored[..], &stored[..3], &[]] {
            fs::write(&path, damaged).unwrap();
            assert!(cache.get(&key).is_none());
        }
    }
}
