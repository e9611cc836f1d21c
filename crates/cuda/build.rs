//! Embeds the kernels' sources, and the compiled kernels in `SNARKJET_EMBED_KERNELS` if it is set.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const EMBED: &str = "SNARKJET_EMBED_KERNELS";

fn main() -> io::Result<()> {
    let root = env::current_dir()?;
    let mut sources = Vec::new();
    list(&root.join("include"), "", &mut sources)?;
    list(&root.join("kernels"), "", &mut sources)?;

    let mut compiled = Vec::new();
    println!("cargo::rerun-if-env-changed={EMBED}");
    if let Some(folder) = env::var_os(EMBED).map(PathBuf::from) {
        if !folder.is_absolute() {
            return Err(io::Error::other(format!("{EMBED} must be an absolute path")));
        }
        list(&folder, "", &mut compiled)?;
    }

    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("sources.rs"), table(&sources, "include_str"))?;
    fs::write(out.join("compiled.rs"), table(&compiled, "include_bytes"))
}

/// Adds the files under `folder`, each named by `prefix` and its path from there.
fn list(folder: &Path, prefix: &str, files: &mut Vec<(String, PathBuf)>) -> io::Result<()> {
    println!("cargo::rerun-if-changed={}", folder.display());
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            list(&entry.path(), &format!("{name}/"), files)?;
        } else {
            files.push((name, entry.path()));
        }
    }
    files.sort();
    Ok(())
}

fn table(files: &[(String, PathBuf)], include: &str) -> String {
    let row = |(name, path): &(String, PathBuf)| format!("({name:?}, {include}!({path:?})),\n");
    format!("&[\n{}]\n", files.iter().map(row).collect::<String>())
}
