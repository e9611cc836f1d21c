use std::collections::HashSet;

use rayon::prelude::*;
use snarkjet_cuda::driver::Architecture;
use snarkjet_cuda::modules::{self, Loader, Target};
use snarkjet_storage::Cache;
use snarkjet_testkit::{repository, tool};

#[test]
fn every_module_compiles_for_the_oldest_card() {
    // Entries are keyed by their source, so keeping them between runs hides nothing.
    let folder = Cache::at(concat!(env!("CARGO_TARGET_TMPDIR"), "/kernels"));
    let (compiler, reader) = (Loader::of_user(), Loader::new(Some(folder.clone()), None));
    modules::all().par_iter().for_each(|source| {
        let compiled = compiler.compile_into(&folder, source, Target::Cubin(Architecture::OLDEST));
        compiled.unwrap_or_else(|error| panic!("{error}"));
        assert!(reader.has(source, Architecture::OLDEST));
        assert!(!reader.has(source, Architecture(80)));
    });
}

/// The default of `scripts/release --arch`.
fn released_targets() -> Vec<Target> {
    let script = std::fs::read_to_string(repository("scripts/release")).unwrap();
    let list = script.split_once("architectures=").unwrap().1.split_whitespace().next().unwrap();
    let target = |name: &str| match name {
        "ptx" => Target::Ptx,
        _ => Target::Cubin(name.parse().unwrap()),
    };
    list.split(',').map(target).collect()
}

/// Every module for every target would take too long. So each family of modules gives its
/// first, and they take the targets in turn.
#[test]
fn the_compiler_of_releases_takes_every_kernel_file_and_every_target() {
    // A key does not name the compiler, so each has a folder.
    let folder = Cache::at(concat!(env!("CARGO_TARGET_TMPDIR"), "/kernels-12.9"));
    let compiler = Loader::new(None, Some(tool("nvrtc12").join("lib/libnvrtc.so.12")));
    let (mut families, mut sources) = (HashSet::new(), modules::all());
    sources.retain(|source| {
        let words = Vec::from_iter(source.name().split('-'));
        families.insert(match words[..] {
            ["ntt", _, "rows"] => "rows".to_owned(),
            ["ntt", .., "columns"] => "columns".to_owned(),
            ["ntt", arithmetic, .., "registers"] => format!("{arithmetic} in registers"),
            ["ntt", arithmetic, _] => arithmetic.to_owned(),
            _ => words[0].to_owned(),
        })
    });
    let targets = released_targets();
    let work = Vec::from_iter(sources.iter().zip(targets.iter().cycle()));
    assert!(work.len() >= targets.len());
    work.into_par_iter().for_each(|(source, &target)| {
        compiler.compile_into(&folder, source, target).unwrap_or_else(|error| panic!("{error}"));
    });
}
