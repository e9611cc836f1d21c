//! `kernels`: compiles the CUDA modules ahead of time.

use rayon::prelude::*;
use snarkjet_cuda::modules::{self, Loader, Target};
use snarkjet_storage::Cache;

use crate::args::Args;
use crate::command::{Command, Group, Opt};
use crate::failure::{Failure, Outcome};
use crate::output;

const ARCH: Opt =
    Opt::value("arch", "sm_NN,...", "The architectures to compile for; `ptx` serves every card");

pub const KERNELS: Command = Command {
    name: "kernels",
    aliases: &[],
    group: Group::Machine,
    summary: "Compile the CUDA kernels into a folder, to embed or to use as the cache",
    arguments: "<folder>",
    options: &[ARCH],
    run,
};

fn run(args: &Args) -> Outcome {
    let list: String = args.value(&ARCH)?.ok_or_else(|| Failure::usage("--arch is needed"))?;
    let target =
        |name: &str| if name == "ptx" { Ok(Target::Ptx) } else { name.parse().map(Target::Cubin) };
    let targets: Vec<_> =
        list.split(',').map(target).collect::<Result<_, _>>().map_err(Failure::usage)?;

    let (folder, loader, sources) = (Cache::at(args.path(0)), Loader::of_user(), modules::all());
    for target in targets {
        sources.par_iter().with_max_len(1).try_for_each(|source| {
            tracing::debug!("compiling {} for {target}", source.name());
            loader.compile_into(&folder, source, target)
        })?;
        let (count, folder) = (sources.len(), folder.folder().display());
        output::line(format_args!("{count} modules for {target} are in {folder}"));
    }
    Ok(())
}
