//! Scratch folders, and programs run in them.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::npm_package;

/// A folder that is removed when dropped.
#[derive(Debug)]
pub struct Folder(pub(crate) TempDir);

impl Default for Folder {
    fn default() -> Self {
        Self::new()
    }
}

impl Folder {
    /// An empty folder.
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// The path of `name` in this folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Copies every file of the folder `from` into this one.
    pub fn add(&self, from: impl AsRef<Path>) -> &Self {
        for file in files(from.as_ref()) {
            fs::copy(from.as_ref().join(&file), self.0.path().join(file)).unwrap();
        }
        self
    }

    /// A file's content.
    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// A text file's content.
    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Makes or replaces a file.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// Each file's name and hash, to show that nothing has changed.
    pub fn snapshot(&self) -> BTreeMap<OsString, String> {
        let hash = |name: &OsStr| blake3::hash(&fs::read(self.0.path().join(name)).unwrap());
        files(self.0.path()).map(|name| (name.clone(), hash(&name).to_string())).collect()
    }

    /// A command that runs here, with the words of `arguments`.
    pub fn command(&self, program: impl AsRef<OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(&self.0).env_remove("LOG");
        command
    }

    /// Runs snarkjs 0.7.6 here.
    pub fn snarkjs(&self, arguments: &str) -> Run {
        self.node(&npm_package("snarkjs/build/cli.cjs"), arguments)
    }

    /// Runs a Node script here.
    pub fn node(&self, script: &Path, arguments: &str) -> Run {
        Run::of(self.command("node", "").arg(script).args(arguments.split_whitespace()))
    }
}

fn files(folder: &Path) -> impl Iterator<Item = OsString> + use<> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.filter(|entry| entry.path().is_file()).map(|entry| entry.file_name())
}

/// A program that has ended. Each check shows all of this if it fails.
#[derive(Debug)]
pub struct Run {
    /// The program and its arguments.
    pub command: String,
    /// The exit code, unless a signal ended it.
    pub code: Option<i32>,
    /// What it printed on stdout.
    pub stdout: String,
    /// What it printed on stderr.
    pub stderr: String,
}

impl Run {
    /// Runs `command` to its end, with nothing on stdin.
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|text| String::from_utf8_lossy(&text).into_owned());
        Self { command: format!("{command:?}"), code: output.status.code(), stdout, stderr }
    }

    /// Checks that the exit code is 0.
    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    /// Checks the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    /// Checks that stdout holds `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no `{text}` on stdout: {self:#?}");
        self
    }

    /// Checks that stderr holds each of `phrases`.
    #[track_caller]
    pub fn says(self, phrases: &[&str]) -> Self {
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no `{phrase}` on stderr: {self:#?}");
        }
        self
    }

    /// Checks that nothing is on stderr.
    #[track_caller]
    pub fn is_quiet(self) -> Self {
        assert!(self.stderr.is_empty(), "{self:#?}");
        self
    }
}
