//! The one disk cache. Entries are keyed by content, checked when read, and safe to delete.
//!
//! Eviction is LRU, with an entry's modification time as the time of its last use.

use std::env;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

use crate::Bytes;
use crate::output::draft::{self, Draft};

const CHECKSUM_BYTES: usize = blake3::OUT_LEN;
const HASH_DIGITS: usize = 40;
const DEFAULT_LIMIT: u64 = 2 << 30;
/// What even the smallest entry takes of a disk.
const BLOCK: u64 = 4096;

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
        Self(format!("{}.{kind}", &hasher.finalize().to_hex()[..HASH_DIGITS]))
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

    /// Whether a file has a name that [`new`](Self::new) could give.
    fn could_name(file: &str) -> bool {
        file.split_once('.').is_some_and(|(hash, _)| {
            hash.len() == HASH_DIGITS && hash.bytes().all(|digit| digit.is_ascii_hexdigit())
        })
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
    /// The most bytes of entries.
    limit: u64,
}

impl Cache {
    /// The cache in `folder`, which is made when first written to.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), durable: false, limit: DEFAULT_LIMIT }
    }

    /// The same cache for entries that a command outputs: they are synced, and read-only so that
    /// they are never evicted. Other entries are not synced, since a damaged one is simply rebuilt.
    pub fn durable(self) -> Self {
        Self { durable: true, ..self }
    }

    /// The cache in `SNARKJET_CACHE`, or else in the user's cache folder if there is one.
    ///
    /// It holds `SNARKJET_CACHE_MIB` mebibytes if that is a whole number.
    pub fn of_user() -> Option<Self> {
        let named = env::var_os("SNARKJET_CACHE").filter(|it| !it.is_empty()).map(PathBuf::from);
        let usual = || Some(choose_native_strategy().ok()?.cache_dir().join("snarkjet"));
        let mebibytes = env::var("SNARKJET_CACHE_MIB").ok().and_then(|it| it.parse::<u64>().ok());
        let limit = mebibytes.map_or(DEFAULT_LIMIT, |count| count.saturating_mul(1 << 20));
        named.or_else(usual).map(|folder| Self { limit, ..Self::at(folder) })
    }

    /// Where the entries are.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The entry, unless it is missing, unreadable or damaged.
    pub fn get(&self, key: &CacheKey) -> Option<Bytes> {
        let file = File::open(self.folder.join(key.file_name())).ok()?;
        let stored = Bytes::of_file(&file, None).ok()?;
        let content_len = key.check(&stored)?.len();
        // Failure is harmless: a read-only cache never evicts.
        let _ = file.set_modified(SystemTime::now());
        Some(stored.slice(0..content_len))
    }

    /// Stores an entry whole or not at all, so that processes can share the folder.
    pub fn put(&self, key: &CacheKey, content: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        if !self.durable {
            let size = ((content.len() + CHECKSUM_BYTES) as u64).next_multiple_of(BLOCK);
            let too_large = || io::Error::other("it is larger than the cache's limit");
            self.shrink_to(self.limit.checked_sub(size).ok_or_else(too_large)?, key)?;
        }
        let path = self.folder.join(key.file_name());
        let mut draft = Draft::beside(&path, if self.durable { 0o444 } else { 0o644 })?;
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

    /// Evicts entries in LRU order until all but `replaced` fit in `room` bytes.
    fn shrink_to(&self, room: u64, replaced: &CacheKey) -> io::Result<()> {
        let removable = |file: fs::DirEntry| {
            let (name, metadata) = (file.file_name().into_string().ok()?, file.metadata().ok()?);
            let is_entry = CacheKey::could_name(&name) && name != replaced.file_name();
            (is_entry && metadata.is_file() && !metadata.permissions().readonly()).then_some((
                metadata.modified().ok()?,
                metadata.len().next_multiple_of(BLOCK),
                name,
            ))
        };
        let mut entries =
            Vec::from_iter(fs::read_dir(&self.folder)?.flatten().filter_map(removable));
        entries.sort_unstable();
        let mut held = 0;
        for (_, size, name) in entries.iter().rev() {
            held += size;
            if held > room && self.is_ours(name) {
                // Another process may have been quicker.
                let _ = fs::remove_file(self.folder.join(name));
            }
        }
        Ok(())
    }

    /// Whether the file has a valid checksum. The folder may hold other files that are named by a
    /// hash.
    fn is_ours(&self, name: &str) -> bool {
        let stored = Bytes::open(&self.folder.join(name));
        stored.is_ok_and(|stored| CacheKey(name.to_owned()).check(&stored).is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_entries_unused_for_longest_make_room_and_no_other_file_does() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { limit: 3 * BLOCK, ..Cache::at(folder.path()) };
        let keys = [b"a", b"b", b"c", b"d", b"e"].map(|name| CacheKey::new("test", &[name]));
        let [used, unused, newer, newest, durable] = &keys;
        let foreign = format!("{}.patch", "0".repeat(HASH_DIGITS));
        cache.clone().durable().put(durable, b"content").unwrap();
        [used, unused, newer].iter().for_each(|key| cache.put(key, b"content").unwrap());
        fs::write(folder.path().join(&foreign), "not an entry").unwrap();
        let names = [durable, used, unused, newer].map(CacheKey::file_name);
        for (name, second) in [&*foreign].into_iter().chain(names).zip(0..) {
            let time = SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(second);
            File::open(folder.path().join(name)).unwrap().set_modified(time).unwrap();
        }

        cache.get(used).unwrap();
        cache.put(newest, b"content").unwrap();
        assert!(cache.put(unused, &[0; 3 * BLOCK as usize]).is_err());
        assert_eq!(keys.map(|key| cache.get(&key).is_some()), [true, false, true, true, true]);
        assert!(folder.path().join(foreign).exists());
    }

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
