//! The names of a circuit's signals.

use zeroize::Zeroizing;

use crate::{InputFile, Kind, Result};

/// A sym file.
#[derive(Debug)]
pub struct Sym(Zeroizing<String>);

/// One line of a sym file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol<'a> {
    /// Its wire, unless it was simplified away.
    pub wire: Option<u32>,
    /// The number of its component.
    pub component: u64,
    /// Its full name, such as `main.c[0]`.
    pub name: &'a str,
}

impl Sym {
    /// Reads a sym file. Text without a single symbol is refused, and so is a damaged symbol.
    pub fn parse(file: &InputFile) -> Result<Self> {
        let sym = Self(file.text(Kind::Sym)?);
        let is_damaged = |line: &str| Symbol::on(line).is_none() && line.contains("main.");
        if let Some(index) = sym.0.lines().position(|line| line.split('\r').any(is_damaged)) {
            let form = "three whole numbers and a name, with commas between them";
            return Err(file.malformed(format!("line {} is not {form}", index + 1)));
        }
        if !sym.0.is_empty() && sym.symbols().next().is_none() {
            return Err(file.wrong_kind(Kind::Sym));
        }
        Ok(sym)
    }

    /// The symbols, in the file's order. Other lines are skipped, as by snarkjs.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol<'_>> {
        self.0.split(['\n', '\r']).filter_map(Symbol::on)
    }
}

impl<'a> Symbol<'a> {
    fn on(line: &'a str) -> Option<Self> {
        let mut fields = line.split(',').map(str::trim);
        let _label: u64 = fields.next()?.parse().ok()?;
        let wire = match fields.next()? {
            "-1" => None,
            wire => Some(wire.parse().ok()?),
        };
        let (component, name) = (fields.next()?.parse().ok()?, fields.next()?);
        fields.next().is_none().then_some(Self { wire, component, name })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_symbol_is_not_skipped_as_other_lines_are() {
        let parse = |text: &str| Sym::parse(&InputFile::new("f", text.as_bytes().to_vec()));
        let sym = parse("Signals\r\n\r\n1,1,0,main.a\r\n2,-1,0,main.b").unwrap();
        assert!(sym.symbols().map(|symbol| symbol.wire).eq([Some(1), None]));
        let error = parse("1,1,0,main.a\r\n2;2;0;main.b").unwrap_err();
        assert!(error.to_string().starts_with("f: line 2 is not three whole numbers"), "{error}");
    }
}
