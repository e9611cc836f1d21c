//! A module's whole text, and the name under which its machine code is kept.

use std::fmt;

use snarkjet_storage::CacheKey;

use crate::driver::Architecture;

/// The files of `include/` and `kernels/`, by the path that includes them.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// What a module is compiled to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// Machine code, for this architecture and later ones of its generation.
    Cubin(Architecture),
    /// PTX, which the driver compiles for any supported card.
    Ptx,
}

impl Target {
    pub(super) fn compiler_options(self) -> [String; 2] {
        let architecture = match self {
            Self::Cubin(architecture) => architecture.to_string(),
            Self::Ptx => format!("compute_{}", Architecture::OLDEST.0),
        };
        [format!("--gpu-architecture={architecture}"), "--std=c++17".to_owned()]
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cubin(architecture) => architecture.fmt(f),
            Self::Ptx => f.write_str("ptx"),
        }
    }
}

/// One translation unit, with our includes written in.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: String,
}

impl Source {
    /// `prelude`, which sets constants and types, followed by `file` of `kernels/`.
    ///
    /// A line `#include "path"` names a file of `include/` or `kernels/`, and takes it in once.
    pub fn new(name: impl Into<String>, prelude: &str, file: &str) -> Self {
        let mut text = String::new();
        expand(&format!("{prelude}\n#include \"{file}\""), &mut Vec::new(), &mut text);
        Self { name: name.into(), text }
    }

    /// What tells it from the other modules.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text that is compiled.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn key(&self, target: Target) -> CacheKey {
        let options = target.compiler_options().join(" ");
        let kind = format!("{}.{target}", self.name);
        CacheKey::new(&kind, &[self.text.as_bytes(), options.as_bytes()])
    }
}

fn expand(text: &str, included: &mut Vec<&'static str>, out: &mut String) {
    for line in text.lines().filter(|line| *line != "#pragma once") {
        let Some(path) = line.strip_prefix("#include \"").and_then(|rest| rest.split('"').next())
        else {
            out.extend([line, "\n"]);
            continue;
        };
        let found = FILES.iter().find(|(name, _)| *name == path);
        let (name, content) =
            found.unwrap_or_else(|| panic!("a kernel includes the unknown {path}"));
        if !included.contains(name) {
            included.push(name);
            expand(content, included, out);
        }
    }
}
