//! How an option is declared.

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
