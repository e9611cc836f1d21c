//! Files that circom and snarkjs make once, for every later test and run.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::tools::lock;
use crate::{Folder, Run, npm_package, repository};

/// The folder that `build` fills. It is built again only for another `name` or other `inputs`.
pub fn fixture(name: &str, inputs: &[&[u8]], build: impl FnOnce(&Folder)) -> PathBuf {
    let mut hasher = blake3::Hasher::new();
    hasher.update(include_bytes!("fixtures.rs"));
    hasher.update(&fs::read(repository("tests/npm/package-lock.json")).unwrap());
    for input in inputs {
        hasher.update(blake3::hash(input).as_bytes());
    }
    let fixtures = repository(".tools/fixtures");
    let path = fixtures.join(format!("{name}-{}", &hasher.finalize().to_hex()[..16]));
    let _lock = lock(&path.with_added_extension("lock"));
    if !path.exists() {
        let folder = Folder(TempDir::new_in(fixtures).unwrap());
        build(&folder);
        fs::rename(folder.0.keep(), &path).unwrap();
    }
    path
}

/// A version of the circom compiler that `tests/npm/package.json` pins.
#[derive(Clone, Copy, Debug)]
pub struct Circom(pub &'static str);

impl Circom {
    /// The version that the cases and the benchmarks use.
    pub const LATEST: Self = Self("2.2.3");

    /// The folder with what `flags` make of `source`: `NAME.wasm`, `NAME.r1cs` and so on.
    ///
    /// The source may include npm's packages and the files of `benchmarks/circuits`.
    pub fn compile(self, name: &str, source: &str, flags: &str) -> PathBuf {
        let ladder = fs::read(repository("benchmarks/circuits/ladder.circom")).unwrap();
        fixture(
            name,
            &[self.0.as_bytes(), source.as_bytes(), flags.as_bytes(), &ladder],
            |folder| {
                folder.write(&format!("{name}.circom"), source);
                // circom sees nothing above the folder that it runs in, and `.tools` may be a link.
                let paths = [folder.path(""), npm_package(""), repository("benchmarks/circuits")];
                let paths = paths.map(|path| path.canonicalize().unwrap());
                let holds_all = |root: &&Path| paths.iter().all(|path| path.starts_with(root));
                let root = paths[0].ancestors().find(holds_all).unwrap();
                let [output, packages, circuits] =
                    paths.each_ref().map(|path| path.strip_prefix(root).unwrap());
                let mut circom = Command::new("node");
                circom.current_dir(root).arg(npm_package(&format!("circom-{}/cli.js", self.0)));
                circom.arg(output.join(format!("{name}.circom"))).arg("-o").arg(output);
                if source.contains("include") {
                    circom.arg("-l").arg(packages).arg("-l").arg(circuits);
                }
                Run::of(circom.args(flags.split_whitespace()))
                    .succeeds()
                    .prints("Everything went okay");
                let wasm = folder.path(&format!("{name}_js/{name}.wasm"));
                if wasm.exists() {
                    fs::rename(wasm, folder.path(&format!("{name}.wasm"))).unwrap();
                }
            },
        )
    }

    /// The same for the file at `path`.
    pub fn compile_file(self, path: &Path, flags: &str) -> PathBuf {
        let name = path.file_stem().and_then(|stem| stem.to_str()).expect("a file's name");
        self.compile(name, &fs::read_to_string(path).unwrap(), flags)
    }

    /// The folder with the r1cs, wasm and sym of a circuit of `tests/cases`, on `curve`.
    pub fn case(name: &str, curve: &str) -> PathBuf {
        let simplification = if name == "linear" { "--O2" } else { "" };
        let source = repository(&format!("tests/cases/circuits/{name}.circom"));
        Self::LATEST
            .compile_file(&source, &format!("--r1cs --wasm --sym -p {curve} {simplification}"))
    }
}

/// snarkjs's `p0.ptau` (new), `p1.ptau` (with a contribution) and `pot.ptau` (prepared).
///
/// Their power is 8 for `bn128` and 3 for `bls12381`.
pub fn powers_of_tau(curve: &str) -> PathBuf {
    fixture(&format!("ptau-{curve}"), &[], |folder| {
        let power = if curve == "bn128" { 8 } else { 3 };
        folder.snarkjs(&format!("powersoftau new {curve} {power} p0.ptau")).succeeds();
        folder.snarkjs("powersoftau contribute p0.ptau p1.ptau -e=one").succeeds();
        folder.snarkjs("powersoftau prepare phase2 p1.ptau pot.ptau").succeeds();
    })
}

/// The files of [`Circom::case`] and [`powers_of_tau`], with snarkjs's `NAME_0.zkey` (from the
/// setup), `NAME.zkey` (with a contribution) and `NAME.vk.json`.
pub fn case_keys(name: &str, curve: &str) -> PathBuf {
    let (circuit, powers) = (Circom::case(name, curve), powers_of_tau(curve));
    let inputs = [circuit.join(format!("{name}.r1cs")), powers.join("pot.ptau")];
    let [r1cs, ptau] = inputs.map(|path| fs::read(path).unwrap());
    fixture(&format!("keys-{name}-{curve}"), &[&r1cs, &ptau], |folder| {
        folder.add(circuit).add(powers);
        for command in [
            "groth16 setup C.r1cs pot.ptau C_0.zkey",
            "zkey contribute C_0.zkey C.zkey -e=two",
            "zkey export verificationkey C.zkey C.vk.json",
        ] {
            folder.snarkjs(&command.replace('C', name)).succeeds();
        }
    })
}
