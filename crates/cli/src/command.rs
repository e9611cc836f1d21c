//! How a command and its options are declared.

use crate::args::Args;
use crate::failure::Outcome;

/// A heading in the help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Proving,
    Keys,
    Ceremony,
    Inspection,
    Transforms,
    Machine,
}

impl Group {
    /// Every group with its heading, in the order of the help.
    pub const HEADINGS: [(Self, &str); 6] = [
        (Self::Proving, "Witnesses and proofs"),
        (Self::Keys, "Keys"),
        (Self::Ceremony, "Powers of tau"),
        (Self::Inspection, "Inspecting files"),
        (Self::Transforms, "Transforms"),
        (Self::Machine, "This machine"),
    ];
}

/// One row of the command table.
#[derive(Debug)]
pub struct Command {
    /// The words that name it, in lower case.
    pub name: &'static str,
    /// Its other names.
    pub aliases: &'static [&'static str],
    pub group: Group,
    /// One line for the help, with no full stop.
    pub summary: &'static str,
    /// The positionals, between spaces: `<required>`, then `[default]`.
    pub arguments: &'static str,
    /// Its options, beyond [`crate::options::COMMON`].
    pub options: &'static [Opt],
    pub run: fn(&Args) -> Outcome,
}

impl Command {
    /// The name, then the aliases.
    pub fn spellings(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    /// How many positionals it needs, and how many it takes.
    pub fn arity(&self) -> std::ops::RangeInclusive<usize> {
        let all = self.arguments.split_whitespace();
        all.clone().filter(|argument| argument.starts_with('<')).count()..=all.count()
    }

    /// What stands between the brackets of positional `index`.
    pub fn argument(&self, index: usize) -> &'static str {
        let argument = self.arguments.split_whitespace().nth(index).expect("a declared positional");
        &argument[1..argument.len() - 1]
    }
}

/// How an option gets its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// None, or `=true` or `=false`. As in snarkjs, the next word is never its value.
    Nothing,
    /// The same, but a following `true` or `false` is its value, and must not pass for a file.
    Boolean,
    /// `--name=value` or `--name value`. Holds the value's name in the help.
    Value(&'static str),
    /// `--name=value` alone, as in snarkjs. A bare `--name` has the value `true`.
    AttachedValue(&'static str),
}

/// An option. Any number of dashes may stand before either name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opt {
    pub name: &'static str,
    pub short: Option<&'static str>,
    pub takes: Takes,
    /// One line for the help, with no full stop.
    pub help: &'static str,
    /// Whether it is for our own tests and benchmarks, and not offered.
    pub hidden: bool,
    /// Whether it asks for a protection, so that a command without it must not ignore it.
    pub protects: bool,
}

impl Opt {
    /// One of our own options that is on or off.
    pub const fn flag(name: &'static str, help: &'static str) -> Self {
        Self { name, short: None, takes: Takes::Boolean, help, hidden: false, protects: false }
    }

    /// An option that is on or off and stands alone, as snarkjs's do.
    pub const fn bare(name: &'static str, help: &'static str) -> Self {
        Self { name, short: None, takes: Takes::Nothing, help, hidden: false, protects: false }
    }

    /// One of our own options with a value.
    pub const fn value(name: &'static str, value: &'static str, help: &'static str) -> Self {
        Self { name, short: None, takes: Takes::Value(value), help, hidden: false, protects: false }
    }

    /// One of snarkjs's options with a value.
    pub const fn attached(name: &'static str, value: &'static str, help: &'static str) -> Self {
        Self {
            name,
            short: None,
            takes: Takes::AttachedValue(value),
            help,
            hidden: false,
            protects: false,
        }
    }

    /// The same option with a second, shorter name.
    pub const fn short(self, short: &'static str) -> Self {
        Self { short: Some(short), ..self }
    }

    /// The same option, left out of the help and free to change.
    pub const fn hidden(self) -> Self {
        Self { hidden: true, ..self }
    }

    /// The same option, as a usage error on any command that does not have it.
    pub const fn protecting(self) -> Self {
        Self { protects: true, ..self }
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || self.short == Some(name)
    }
}
