//! The names of a circuit's signals.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use encoding_rs::{Encoding, UTF_8};
use zeroize::Zeroizing;

use crate::{InputFile, Kind, Result};

/// How much of a file [`scan`] holds at a time, in bytes.
const PIECE: usize = 16 << 20;

/// A sym file.
#[derive(Debug)]
pub struct Sym(Zeroizing<String>);

/// One line of a sym file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol<'a> {
    /// Its number among all signals.
    pub signal: u64,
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
        Self::parse_after(0, file)
    }

    fn parse_after(earlier_lines: usize, file: &InputFile) -> Result<Self> {
        let sym = Self(file.text(Kind::Sym)?);
        let is_damaged = |line: &str| Symbol::on(line).is_none() && line.contains("main.");
        if let Some(index) = sym.0.lines().position(|line| line.split('\r').any(is_damaged)) {
            let form = "three whole numbers and a name, with commas between them";
            return Err(file.malformed(format!("line {} is not {form}", earlier_lines + index + 1)));
        }
        if earlier_lines == 0 && !sym.0.is_empty() && sym.symbols().next().is_none() {
            return Err(file.wrong_kind(Kind::Sym));
        }
        Ok(sym)
    }

    /// The symbols, in the file's order. Other lines are skipped, as by snarkjs.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol<'_>> {
        self.0.split(['\n', '\r']).filter_map(Symbol::on)
    }
}

/// Gives `visit` each symbol until it breaks, and holds only a piece of a UTF-8 `file` at a time.
pub fn scan(file: &InputFile, visit: impl FnMut(Symbol<'_>) -> ControlFlow<()>) -> Result<()> {
    file.guarding(|| scan_in_pieces(file, PIECE, visit))
}

fn scan_in_pieces(
    file: &InputFile,
    piece: usize,
    mut visit: impl FnMut(Symbol<'_>) -> ControlFlow<()>,
) -> Result<()> {
    let (bytes, mut start, mut lines) = (file.bytes(), 0, 0);
    // Only the first piece has the mark that says how to decode the rest.
    let is_utf8 = Encoding::for_bom(bytes).is_none_or(|(encoding, _)| encoding == UTF_8);
    let piece = if is_utf8 { piece } else { bytes.len() };
    while start < bytes.len() {
        let least = bytes.len().min(start + piece);
        let rest_of_line = bytes[least..].iter().position(|&byte| byte == b'\n');
        let end = rest_of_line.map_or(bytes.len(), |len| least + len + 1);
        let piece = bytes.slice(start..end);
        let sym = Sym::parse_after(lines, &InputFile::new(file.name(), piece.clone()))?;
        piece.release();
        if sym.symbols().try_for_each(&mut visit).is_break() {
            break;
        }
        (start, lines) = (end, lines + sym.0.lines().count());
    }
    Ok(())
}

/// The component and the name of `signal`, by a binary search that reads only a few lines of `file`.
/// That finds them where circom wrote them, and gives up on a file that has been reordered or recoded.
pub fn find(file: &InputFile, signal: u64) -> Option<(u64, String)> {
    let mut lines = &file.bytes()[..];
    let found = loop {
        let is_end = |byte: &u8| *byte == b'\n';
        let start = lines[..lines.len() / 2].iter().rposition(is_end).map_or(0, |end| end + 1);
        let (before, rest) = lines.split_at(start);
        let (line, after) =
            rest.split_at(rest.iter().position(is_end).map_or(rest.len(), |end| end + 1));
        let line = String::from_utf8(line.to_vec()).ok()?;
        let symbol = Symbol::on(line.trim_start_matches('\u{feff}'))?;
        lines = match symbol.signal.cmp(&signal) {
            Ordering::Equal => break (symbol.component, symbol.name.to_owned()),
            Ordering::Less => after,
            Ordering::Greater => before,
        };
    };
    file.check_unchanged().ok().map(|()| found)
}

impl<'a> Symbol<'a> {
    fn on(line: &'a str) -> Option<Self> {
        let mut fields = line.split(',').map(str::trim);
        let signal = fields.next()?.parse().ok()?;
        let wire = match fields.next()? {
            "-1" => None,
            wire => Some(wire.parse().ok()?),
        };
        let (component, name) = (fields.next()?.parse().ok()?, fields.next()?);
        fields.next().is_none().then_some(Self { signal, wire, component, name })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_signal_is_found_by_its_number() {
        for end in ["\n", "\r\n"] {
            let lines = Vec::from_iter((1..40).map(|i| format!("{i},-1,{},main.s[{i}]", i % 3)));
            for text in [lines.join(end), lines.join(end) + end] {
                let file = InputFile::new("f", text.into_bytes());
                assert!((1..40).all(|i| find(&file, i) == Some((i % 3, format!("main.s[{i}]")))));
                assert_eq!([0, 40].map(|absent| find(&file, absent)), [None, None]);
            }
        }
    }

    #[test]
    fn pieces_of_any_size_give_the_same_symbols_and_line_numbers() {
        let text = String::from_iter((1..20).map(|i| format!("{i},-1,0,main.s[{i}]\r\n")));
        let encodings: [fn(&str) -> Vec<u8>; 3] = [
            |text| text.into(),
            |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        let pieces = [1, 17, 18, 19, 100, 1000].into_iter();
        for (piece, encode) in pieces.flat_map(|piece| encodings.map(|encode| (piece, encode))) {
            let mut signals = Vec::new();
            let mut scan = |text: String| {
                scan_in_pieces(&InputFile::new("f", encode(&text)), piece, |symbol| {
                    signals.push(symbol.signal);
                    ControlFlow::Continue(())
                })
            };
            scan(text.clone() + "\n\n").unwrap();
            let error = scan(text.clone() + "20;main.t").unwrap_err().to_string();
            assert!(error.starts_with("f: line 20 is not"), "{error}");
            assert_eq!(signals[..19], Vec::from_iter(1..20));
        }
    }

    #[test]
    fn a_damaged_symbol_is_not_skipped_as_other_lines_are() {
        let parse = |text: &str| Sym::parse(&InputFile::new("f", text.as_bytes().to_vec()));
        let sym = parse("Signals\r\n\r\n1,1,0,main.a\r\n2,-1,0,main.b").unwrap();
        assert!(sym.symbols().map(|symbol| symbol.wire).eq([Some(1), None]));
        let error = parse("1,1,0,main.a\r\n2;2;0;main.b").unwrap_err();
        assert!(error.to_string().starts_with("f: line 2 is not three whole numbers"), "{error}");
    }
}
