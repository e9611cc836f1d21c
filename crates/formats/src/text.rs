//! Text as editors, shells and other provers save it.

use zeroize::Zeroizing;

use crate::input::recognise;
use crate::{InputFile, Kind, Problem, Result};

/// Room for a transform of 2^24 values of 256 bits. Node cannot read a quarter of it.
const LARGEST_JSON: u64 = 2 << 30;

impl InputFile {
    /// The content of a text file of the `expected` kind, wiped when dropped.
    ///
    /// It is UTF-8, or UTF-16 with a byte order mark. Bytes that are neither become U+FFFD.
    /// Trailing NULs and Ctrl-Z are dropped; line ends stay as they are.
    pub fn text(&self, expected: Kind) -> Result<Zeroizing<String>> {
        // A circuit without signals has an empty sym file.
        let harmless = |found| found == "JSON" || (found == "empty" && expected == Kind::Sym);
        if recognise(self.bytes()).is_some_and(|found| !harmless(found)) {
            return Err(self.wrong_kind(expected));
        }
        if expected == Kind::Json {
            self.check_json_size()?;
        }
        let mut text = Zeroizing::new(encoding_rs::UTF_8.decode(self.bytes()).0.into_owned());
        let end = text.trim_end_matches(['\0', '\x1a', '\r', '\n', ' ', '\t']).len();
        text.truncate(end);
        if text.contains('\0') {
            return Err(self.malformed(format!(
                "not {expected}: it has NUL characters, so it is binary, UTF-32, or UTF-16 \
                 without a byte order mark; save it as UTF-8"
            )));
        }
        Ok(text)
    }

    /// Refuses what is too large to be read as JSON.
    pub fn check_json_size(&self) -> Result<()> {
        let len = self.bytes().len() as u64;
        if len > LARGEST_JSON {
            let cause = format!("it has {len} bytes, and JSON may have at most 2 GiB");
            return Err(self.error(Problem::Unsupported(cause)));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let text = "{\"é\":\r\n\"1\"}";
        for ending in ["", "\r\n", "\0\0\0"] {
            let marked = format!("\u{feff}{text}{ending}");
            let encodings: [Vec<u8>; 4] = [
                format!("{text}{ending}").into(),
                marked.bytes().collect(),
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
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
        for wide in [&b"[\0]\0"[..], b"\xff\xfe\0\0[\0\0\0]\0\0\0"] {
            assert!(refusal(wide).ends_with("save it as UTF-8"));
        }
    }
}
