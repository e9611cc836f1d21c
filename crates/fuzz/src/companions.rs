//! The sound files and the scratch space that a harness needs beside its input.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use snarkjet_algebra::CurveId;
use snarkjet_ceremony::{Contributor, Engine, Randomness};
use snarkjet_device::points::Reference;
use snarkjet_formats::ptau::Ptau;
use snarkjet_formats::zkey::Zkey;
use snarkjet_formats::{Beacon, InputFile, curve_name};
use snarkjet_storage::{Cache, Sink};
use snarkjet_witness::plain::NoEngine;
use snarkjet_witness::{Calculator, Limits};
use tempfile::TempDir;

use crate::splice::Splicer;

/// An input that `mixed.circom` accepts.
pub const INPUT: &str = r#"{"pair": {"x": "84", "y": 18}, "grid": [[1, "0x5", -3], [4, 5, 6]]}"#;

/// What `write_seeds` leaves beside the seeds, loaded.
pub struct Companions {
    /// How long a witness may take. A damaged module often loops for ever.
    pub time_limit: Duration,
    /// The module of `mixed.circom`, taken apart, and traced.
    pub(crate) wasm: InputFile,
    pub(crate) splicer: Splicer,
    pub(crate) traced: Calculator,
    /// The same with enough signals for its tape to be cached.
    pub(crate) padded: InputFile,
    /// For each curve, what the seeds of `response` and of `bellman` continue.
    pub(crate) ptaus: [Ptau; 2],
    pub(crate) zkeys: [Zkey; 2],
    pub(crate) scratch: Scratch,
}

impl Companions {
    /// Those in `folder`. Panics if one is missing.
    pub fn load(folder: &Path) -> Self {
        let open = |name: &str| InputFile::open(&folder.join(name)).unwrap();
        let each = |ending| CurveId::ALL.map(|id| open(&format!("{}.{ending}", curve_name(id))));
        let wasm = open("mixed.wasm");
        let traced = native(wasm.clone()).unwrap().with_symbols(&open("mixed.sym"));
        traced.prepare();
        Self {
            time_limit: Duration::from_millis(50),
            splicer: Splicer::of(wasm.bytes()),
            wasm,
            traced,
            padded: open("padded.wasm"),
            ptaus: each("ptau").map(|file| Ptau::parse(file).unwrap()),
            zkeys: each("zkey").map(|file| Zkey::parse(file).unwrap()),
            scratch: Scratch::new(),
        }
    }

    pub(crate) fn limits(&self) -> Limits {
        Limits { time: self.time_limit, memory: 16 << 20 }
    }
}

/// A calculator with only the tiers that we wrote.
pub fn native(wasm: InputFile) -> snarkjet_witness::Result<Calculator> {
    Calculator::new(wasm, Arc::new(NoEngine))
}

pub fn file(bytes: impl AsRef<[u8]>) -> InputFile {
    InputFile::new("file", bytes.as_ref().to_vec())
}

/// A contributor that does the same each time.
pub fn contributor() -> Contributor {
    let beacon = Beacon { bytes: vec![1, 2, 3], exponent: 2 };
    Contributor { name: "Zoë".to_owned(), source: Randomness::Beacon(beacon) }
}

/// A folder for a ceremony's steps and for a cache.
pub struct Scratch {
    folder: TempDir,
    output: PathBuf,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { output: folder.path().join("output"), folder }
    }

    pub fn engine(&self) -> Engine<'_> {
        Engine { max_beacon_exponent: 10, scratch: Some(&self.output), ..Engine::new(&Reference) }
    }

    /// What a step of a ceremony writes.
    pub fn output_of<T>(
        &self,
        step: impl FnOnce(&Engine<'_>, &mut Sink) -> snarkjet_ceremony::Result<T>,
    ) -> snarkjet_ceremony::Result<InputFile> {
        let mut output = Sink::scratch(Some(&self.output)).unwrap();
        step(&self.engine(), &mut output)?;
        Ok(InputFile::new("output", output.into_bytes().unwrap()))
    }

    pub fn cache(&self) -> Cache {
        Cache::at(self.folder.path())
    }
}
