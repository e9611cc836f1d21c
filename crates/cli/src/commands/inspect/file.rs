//! `file info`.

use serde_json::json;
use snarkjet_formats::Kind;
use snarkjet_formats::container::{Container, HEADER_BYTES};

use crate::args::Args;
use crate::command::{Command, Group};
use crate::failure::{Failure, Outcome};
use crate::files;
use crate::{json, options, output};

pub const INFO: Command = Command {
    name: "file info",
    aliases: &["fi"],
    group: Group::Inspection,
    summary: "List the sections of an r1cs, wtns, ptau or zkey",
    arguments: "<file>",
    options: &[options::JSON],
    run,
};

fn run(args: &Args) -> Outcome {
    let file = files::open(args.path(0))?;
    let kind = (Kind::by_magic(file.bytes()).filter(|kind| *kind != Kind::Wasm))
        .ok_or_else(|| Failure::in_file(args.path(0), "not an r1cs, wtns, ptau or zkey file"))?;
    let container = Container::parse(file.clone(), kind)?;
    output::line(format_args!("File info for    {}\n", file.name()));
    output::line(format_args!("File size:       {} bytes", file.bytes().len()));
    output::line(format_args!("File type:       {}", kind.magic().escape_ascii()));
    output::line(format_args!("Version:         {0}\nBin version:     {0}\n", container.version()));
    let mut extents = container.extents().to_vec();
    extents.sort_by_key(|extent| extent.id);
    let mut sections = Vec::new();
    for extent in extents {
        let (id, offset) = (format!("#{}", extent.id), extent.start - HEADER_BYTES);
        output::line(format_args!("section {id:>5}    size: {}\toffset: {offset:#x}", extent.len));
        sections.push(json!({"id": extent.id, "offset": offset, "size_bytes": extent.len}));
    }
    json::report(json!({
        "kind": kind.magic().escape_ascii().to_string(),
        "version": container.version(),
        "size_bytes": file.bytes().len(),
        "sections": sections,
    }));
    Ok(())
}
