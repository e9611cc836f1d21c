//! Text as editors, shells and other provers save it.

use zeroize::Zeroizing;

use crate::input::recognise;
use crate::{InputFile, Kind, Result};

impl InputFile {
    /// The content of a text file of the `expected` kind, wiped when dropped.
    ///
    /// UTF-8, UTF-16 and UTF-32 are read with or without a byte order mark. Bytes that are none of
    /// these become U+FFFD. Trailing NULs and Ctrl-Z are dropped; line ends stay as they are.
    pub fn text(&self, expected: Kind) -> Result<Zeroizing<String>> {
        // A circuit without signals has an empty sym file.
        let harmless = |found| found == "JSON" || (found == "empty" && expected == Kind::Sym);
        if recognise(self.bytes()).is_some_and(|found| !harmless(found)) {
            return Err(self.wrong_kind(expected));
        }
        let mut text = Zeroizing::new(decode(self.bytes()));
        let end = text.trim_end_matches(['\0', '\x1a', '\r', '\n', ' ', '\t']).len();
        text.truncate(end);
        let marks = text.len() - text.trim_start_matches('\u{feff}').len();
        text.drain(..marks);
        Ok(text)
    }
}

/// Without a mark, the zero bytes of the first character, which is ASCII, tell the encoding.
fn decode(bytes: &[u8]) -> String {
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [1..0x80, 0, 0, 0, ..] => utf32(bytes, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..0x80, ..] => utf32(bytes, u32::from_be_bytes),
        [0xff, 0xfe, ..] | [1..0x80, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..0x80, ..] => utf16(bytes, u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let units = bytes.as_chunks().0.iter().copied().map(unit);
    collect(bytes.len() * 3 / 2, char::decode_utf16(units).map(|decoded| decoded.ok()))
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> String {
    collect(bytes.len(), bytes.as_chunks().0.iter().copied().map(unit).map(char::from_u32))
}

/// Allocates once, since growing would leave copies of a secret behind.
fn collect(most_bytes: usize, characters: impl Iterator<Item = Option<char>>) -> String {
    let mut text = String::with_capacity(most_bytes);
    text.extend(characters.map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)));
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let text = "{\"é\":\r\n\"1\"}";
        for saved in [text.to_owned(), format!("\u{feff}{text}\r\n"), format!("{text}\0\0\0")] {
            let encodings: [Vec<u8>; 5] = [
                saved.bytes().collect(),
                saved.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                saved.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                saved.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
                saved.chars().flat_map(|c| u32::from(c).to_be_bytes()).collect(),
            ];
            for bytes in encodings {
                assert_eq!(*InputFile::new("f", bytes).text(Kind::Json).unwrap(), text);
            }
        }
    }

    #[test]
    fn another_kind_of_file_is_named() {
        let refusal = |bytes: &[u8]| {
            InputFile::new("f", bytes.to_vec()).text(Kind::Json).unwrap_err().to_string()
        };
        assert_eq!(refusal(b"wtns\x02\0\0\0"), "f: not JSON: it is a wtns file");
        assert_eq!(refusal(b""), "f: not JSON: it is empty");
        assert!(refusal(b"\n<!DOCTYPE html>").contains("it is HTML"));
    }
}
