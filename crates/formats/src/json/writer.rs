//! JSON in snarkjs's layout: one space of indent, one element a line, and no final newline.

use std::fmt::Display;
use std::io::{self, Write};

/// Streams one JSON value. It makes many small writes.
pub struct Writer<'a> {
    out: &'a mut dyn Write,
    depth: usize,
    next: Position,
}

enum Position {
    /// At the start, or after a key.
    Inline,
    FirstElement,
    LaterElement,
}

impl<'a> Writer<'a> {
    /// Starts at the top level of `out`.
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, depth: 0, next: Position::Inline }
    }

    /// What `write` writes.
    pub fn text_of(write: impl FnOnce(&mut Writer<'_>) -> io::Result<()>) -> String {
        let mut bytes = Vec::new();
        write(&mut Writer::new(&mut bytes)).expect("writing to memory succeeds");
        String::from_utf8(bytes).expect("only text was written")
    }

    /// A number, a boolean or null, as `value` displays itself.
    pub fn bare(&mut self, value: impl Display) -> io::Result<()> {
        self.separate()?;
        write!(self.out, "{value}")
    }

    /// A string that needs no escaping, such as a number's digits.
    pub fn quoted(&mut self, value: impl Display) -> io::Result<()> {
        self.bare(format_args!("\"{value}\""))
    }

    /// Any string.
    pub fn string(&mut self, text: &str) -> io::Result<()> {
        self.bare(serde_json::Value::from(text))
    }

    /// The key of the next value, which needs no escaping.
    pub fn key(&mut self, key: impl Display) -> io::Result<&mut Self> {
        self.bare(format_args!("\"{key}\": "))?;
        self.next = Position::Inline;
        Ok(self)
    }

    /// An object with the keys and values that `members` writes.
    pub fn object(&mut self, members: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<()> {
        self.nest('{', members, '}')
    }

    /// An array with what `element` writes for each of `items`.
    pub fn array<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut element: impl FnMut(&mut Self, T) -> io::Result<()>,
    ) -> io::Result<()> {
        self.elements(|json| items.into_iter().try_for_each(|item| element(json, item)))
    }

    /// An array with the values that `elements` writes.
    pub fn elements(
        &mut self,
        elements: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        self.nest('[', elements, ']')
    }

    fn nest(
        &mut self,
        open: char,
        content: impl FnOnce(&mut Self) -> io::Result<()>,
        close: char,
    ) -> io::Result<()> {
        self.bare(open)?;
        (self.depth, self.next) = (self.depth + 1, Position::FirstElement);
        content(self)?;
        (self.depth, self.next) = (self.depth - 1, Position::FirstElement);
        self.bare(close)
    }

    fn separate(&mut self) -> io::Result<()> {
        match std::mem::replace(&mut self.next, Position::LaterElement) {
            Position::Inline => Ok(()),
            Position::FirstElement => write!(self.out, "\n{:1$}", "", self.depth),
            Position::LaterElement => write!(self.out, ",\n{:1$}", "", self.depth),
        }
    }
}
