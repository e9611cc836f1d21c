//! What the cache remembers of a circuit between processes: when to trace it, then its tape.
//!
//! A tape is traced with the inputs unknown, so nothing here comes from an input.

use postcard::ser_flavors::Flavor;
use serde::{Deserialize, Serialize};
use snarkjet_storage::{Cache, CacheKey};

use crate::headroom::Headroom;
use crate::native::{Declined, Program, Tape};

/// How many times its stored size a tape may take in memory.
const EXPANSION: usize = 4;

/// A circuit's entry. `T` is a tape, or a reference to one.
#[derive(Serialize, Deserialize)]
pub enum Record<T> {
    /// How many more loads to wait before tracing it.
    Wait(usize),
    /// Its tape, unless it cannot be traced.
    Traced(Option<T>),
}

pub struct History {
    cache: Cache,
    key: CacheKey,
}

/// The key under which the cache remembers the module `wasm`.
pub fn history_key(wasm: &[u8]) -> CacheKey {
    let [format, integers] =
        [env!("TAPE_FORMAT"), snarkjet_algebra::INTEGER_SOURCE].map(str::as_bytes);
    CacheKey::new("tape", &[format, integers, wasm])
}

impl History {
    pub fn of(wasm: &[u8], cache: Cache) -> Self {
        Self { cache, key: history_key(wasm) }
    }

    /// The entry, unless it is missing, damaged or from another build. Declines if the system lacks
    /// the memory to load and run its tape.
    pub fn read(
        &self,
        program: &Program,
        headroom: &Headroom,
    ) -> Result<Option<Record<Tape>>, Declined> {
        let Some(stored) = self.cache.get(&self.key) else { return Ok(None) };
        if stored.len() > size_of::<Record<()>>() {
            headroom.claim(stored.len().saturating_mul(EXPANSION))?;
        }
        let record = postcard::from_bytes::<Record<Tape>>(&stored).ok();
        if let Some(Record::Traced(Some(tape))) = &record {
            if !tape.fits(program) {
                return Ok(None);
            }
            headroom.claim(tape.bytes_per_run())?;
        }
        Ok(record)
    }

    pub fn write(&self, record: &Record<&Tape>) {
        let stored = postcard::serialize_with_flavor(record, FallibleVec(Vec::new()));
        let stored = stored.map_err(std::io::Error::other);
        if let Err(error) = stored.and_then(|stored| self.cache.put(&self.key, &stored)) {
            tracing::debug!("the circuit's tape was not cached: {error}");
        }
    }
}

/// An output for postcard that fails, rather than aborts, when it cannot grow.
struct FallibleVec(Vec<u8>);

impl Flavor for FallibleVec {
    type Output = Vec<u8>;

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.try_reserve(bytes.len()).map_err(|_| postcard::Error::SerializeBufferFull)?;
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        Ok(self.0)
    }
}
