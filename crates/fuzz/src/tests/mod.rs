//! Tests that watch the whole process's heap, and so run one at a time.

mod findings;
mod mutations;
mod wiping;

use std::fs;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use snarkjet_testkit::Folder;

use crate::{Companions, write_seeds};

/// The seeds of each target, and their companions.
struct Bench {
    seeds: Vec<(&'static str, Vec<u8>)>,
    companions: Companions,
}

impl Bench {
    /// Waits for any other test, and allows each witness this long.
    fn with(time_limit: Duration) -> MutexGuard<'static, Self> {
        static BENCH: LazyLock<Mutex<Bench>> = LazyLock::new(|| Mutex::new(Bench::new()));
        let mut bench = BENCH.lock().unwrap_or_else(PoisonError::into_inner);
        bench.companions.time_limit = time_limit;
        bench
    }

    fn patient() -> MutexGuard<'static, Self> {
        Self::with(Duration::from_secs(60))
    }

    fn new() -> Self {
        let (folder, mut seeds) = (Folder::new(), Vec::new());
        write_seeds(&folder.path(""));
        for target in crate::TARGETS {
            let files = fs::read_dir(folder.path(target.name)).unwrap();
            seeds.extend(files.map(|file| (target.name, fs::read(file.unwrap().path()).unwrap())));
        }
        seeds.sort();
        Self { seeds, companions: Companions::load(&folder.path("")) }
    }

    fn seeds_of(&self, target: &str) -> Vec<&[u8]> {
        self.seeds.iter().filter(|(of, _)| *of == target).map(|(_, seed)| &seed[..]).collect()
    }

    fn run(&self, target: &str, bytes: &[u8]) -> Result<(), String> {
        crate::Target::named(target).run(&self.companions, bytes)
    }
}
