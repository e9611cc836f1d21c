//! The names of a circuit's signals.

use zeroize::Zeroizing;

use crate::{InputFile, Kind, Result};

/// A sym file.
#[derive(Debug)]
pub struct Sym(Zeroizing<String>);

/// One line of a sym file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol<'a> {
    /// The signal's number before simplification.
    pub label: u64,
    /// Its wire, unless it was simplified away.
    pub wire: Option<u32>,
    /// The number of its component.
    pub component: u64,
    /// Its full name, such as `main.c[0]`.
    pub name: &'a str,
}

impl Sym {
    /// Reads a sym file. Text without a single symbol is refused.
    pub fn parse(file: &InputFile) -> Result<Self> {
        let sym = Self(file.text(Kind::Sym)?);
        if !sym.0.is_empty() && sym.symbols().next().is_none() {
            return Err(file.wrong_kind(Kind::Sym));
        }
        Ok(sym)
    }

    /// The symbols, in the file's order. Lines of any other shape are skipped, as by snarkjs.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol<'_>> {
        self.0.split(['\n', '\r']).filter_map(|line| {
            let mut fields = line.split(',').map(str::trim);
            let label = fields.next()?.parse().ok()?;
            let wire = match fields.next()? {
                "-1" => None,
                wire => Some(wire.parse().ok()?),
            };
            let (component, name) = (fields.next()?.parse().ok()?, fields.next()?);
            fields.next().is_none().then_some(Symbol { label, wire, component, name })
        })
    }
}
