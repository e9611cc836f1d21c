//! `kernels`: compiles the CUDA modules ahead of time, or writes headers for users' kernels.

use std::io::Write;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use snarkjet_algebra::CurveId;
use snarkjet_cuda::modules::{self, Loader, Target};
use snarkjet_layout::emit::{self, Language};
use snarkjet_storage::{Cache, Output};

use crate::args::Args;
use crate::command::{Command, Group, Opt};
use crate::failure::{Failure, Outcome};
use crate::output;

const ARCH: Opt =
    Opt::value("arch", "sm_NN,...", "The architectures to compile for; `ptx` serves every card");

const HEADER: Opt = Opt::value(
    "header",
    "cuda|wgsl|msl",
    "Instead, write each curve's types, constants and field arithmetic for your own kernels",
);

pub const KERNELS: Command = Command {
    name: "kernels",
    aliases: &[],
    group: Group::Machine,
    summary: "Compile the CUDA kernels into a folder, or write GPU headers there",
    arguments: "<folder>",
    options: &[ARCH, HEADER],
    run,
};

fn run(args: &Args) -> Outcome {
    match (args.value::<String>(&ARCH)?, args.value::<String>(&HEADER)?) {
        (Some(list), None) => compile(args, &list),
        (None, Some(language)) => write_headers(args.path(0), &language),
        _ => Err(Failure::usage("either --arch or --header is needed")),
    }
}

fn write_headers(folder: &Path, language: &str) -> Outcome {
    let (extension, text): (_, fn(CurveId) -> String) = match language {
        "cuda" => ("cuh", modules::header),
        "wgsl" => ("wgsl", |curve| emit::header(Language::Wgsl, curve)),
        "msl" => ("h", |curve| format!("#pragma once\n{}", emit::header(Language::Msl, curve))),
        _ => return Err(Failure::usage("the languages of --header are cuda, wgsl and msl")),
    };
    std::fs::create_dir_all(folder).map_err(|why| Failure::in_file(folder, why))?;
    let paths = CurveId::ALL
        .map(|curve| folder.join(format!("snarkjet_{}.{extension}", emit::namespace(curve))));
    let mut headers = Output::create_all(paths.each_ref().map(PathBuf::as_path))?;
    for (header, curve) in headers.iter_mut().zip(CurveId::ALL) {
        header.write_all(text(curve).as_bytes())?;
    }
    Output::publish_all(headers)?;
    paths.iter().for_each(|path| output::line(path.display()));
    Ok(())
}

fn compile(args: &Args, list: &str) -> Outcome {
    let target =
        |name: &str| if name == "ptx" { Ok(Target::Ptx) } else { name.parse().map(Target::Cubin) };
    let targets: Vec<_> =
        list.split(',').map(target).collect::<Result<_, _>>().map_err(Failure::usage)?;

    let (folder, loader, sources) =
        (Cache::at(args.path(0)).durable(), Loader::of_user(), modules::all());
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
