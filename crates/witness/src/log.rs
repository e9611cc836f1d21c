//! The lines that a circuit prints with `log()`, put together as snarkjs does.

use snarkjet_algebra::wide::{self, Wide};

/// A loop that prints must not fill the memory of a caller that keeps the lines, or a disk.
const MOST_BYTES: usize = 64 << 20;

/// What a circuit is printing, which may be private. Each method gives the line that it finishes.
#[derive(Default)]
pub struct Log {
    /// Modules that report a version below 2.0.7 print each number alone, as `123n`.
    numbers_stand_alone: bool,
    pending: String,
    bytes: usize,
}

impl Log {
    /// The log of a module that reports version 2.`minor`.`patch`.
    pub fn for_version(minor: u32, patch: u32) -> Self {
        Self { numbers_stand_alone: (minor, patch) < (0, 7), ..Self::default() }
    }

    pub fn number(&mut self, value: &Wide) -> Option<String> {
        let decimal = wide::to_decimal(value);
        if self.numbers_stand_alone { self.line(decimal + "n") } else { self.word(&decimal) }
    }

    /// Adds a message. One that is a lone newline ends the line.
    pub fn message(&mut self, message: &[u8]) -> Option<String> {
        if message == b"\n" {
            let line = std::mem::take(&mut self.pending);
            self.line(line)
        } else {
            self.word(&text(message))
        }
    }

    pub fn line(&mut self, line: String) -> Option<String> {
        self.pay_for(&line).map_or_else(|last_line| last_line, |()| Some(line))
    }

    fn word(&mut self, word: &str) -> Option<String> {
        if let Err(last_line) = self.pay_for(word) {
            return last_line;
        }
        if !self.pending.is_empty() {
            self.pending.push(' ');
        }
        self.pending.push_str(word);
        None
    }

    /// Fails once the log is full, the first time with a line that says so.
    fn pay_for(&mut self, text: &str) -> Result<(), Option<String>> {
        if self.bytes > MOST_BYTES {
            return Err(None);
        }
        self.bytes += size_of::<String>() + text.len();
        if self.bytes > MOST_BYTES {
            return Err(Some("(the log is too long, and the rest is left out)".to_owned()));
        }
        Ok(())
    }
}

/// A module's message, with a character for each byte as in snarkjs.
pub fn text(message: &[u8]) -> String {
    message.iter().copied().map(char::from).collect()
}
