//! What the cache remembers of a circuit between processes: how often it has run, then its tape.
//!
//! A tape is traced with the inputs unknown, so nothing here comes from an input.

use serde::{Deserialize, Serialize};
use snarkjet_storage::{Cache, CacheKey};

use crate::native::{Program, Tape};

/// A circuit's entry. `T` is a tape, or a reference to one.
#[derive(Serialize, Deserialize)]
pub enum Record<T> {
    /// It has been loaded this often, and not yet traced.
    Loads(usize),
    /// Its tape, unless it cannot be traced.
    Traced(Option<T>),
}

pub struct History {
    cache: Cache,
    key: CacheKey,
}

/// The key under which the cache remembers the module `wasm`.
pub fn history_key(wasm: &[u8]) -> CacheKey {
    CacheKey::new("tape", &[env!("TAPE_FORMAT").as_bytes(), wasm])
}

impl History {
    pub fn of(wasm: &[u8], cache: Cache) -> Self {
        Self { cache, key: history_key(wasm) }
    }

    /// An entry that is missing, damaged or from another build counts as no loads.
    pub fn read(&self, program: &Program) -> Record<Tape> {
        match self.cache.get(&self.key).and_then(|stored| postcard::from_bytes(&stored).ok()) {
            Some(Record::Traced(Some(tape))) if !Tape::fits(&tape, program) => Record::Loads(0),
            record => record.unwrap_or(Record::Loads(0)),
        }
    }

    pub fn write(&self, record: &Record<&Tape>) {
        let stored = postcard::to_allocvec(record).map_err(std::io::Error::other);
        if let Err(error) = stored.and_then(|stored| self.cache.put(&self.key, &stored)) {
            tracing::debug!("the circuit's tape was not cached: {error}");
        }
    }
}
