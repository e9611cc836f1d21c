use rayon::prelude::*;
use snarkjet_cuda::driver::Architecture;
use snarkjet_cuda::modules::{self, Loader, Target};
use snarkjet_storage::Cache;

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
