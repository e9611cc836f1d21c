//! The lines that a circuit prints with `log()`, put together as snarkjs does.

use crate::wide::{self, Wide};

/// A loop that prints must not fill the memory.
const MOST_BYTES: usize = 64 << 20;

/// What a circuit has printed, which may be private.
#[derive(Default)]
pub struct Log {
    /// Modules that report a version below 2.0.7 print each number alone, as `123n`.
    numbers_stand_alone: bool,
    pending: String,
    lines: Vec<String>,
    bytes: usize,
}

impl Log {
    /// The log of a module that reports version 2.`minor`.`patch`.
    pub fn for_version(minor: u32, patch: u32) -> Self {
        Self { numbers_stand_alone: (minor, patch) < (0, 7), ..Self::default() }
    }

    pub fn number(&mut self, value: &Wide) {
        let decimal = wide::to_decimal(value);
        if self.numbers_stand_alone { self.line(decimal + "n") } else { self.word(&decimal) }
    }

    /// Adds a message. One that is a lone newline ends the line.
    pub fn message(&mut self, message: &[u8]) {
        if message == b"\n" {
            let line = std::mem::take(&mut self.pending);
            self.line(line);
        } else {
            self.word(&text(message));
        }
    }

    pub fn line(&mut self, line: String) {
        if self.has_room_for(&line) {
            self.lines.push(line);
        }
    }

    /// The finished lines since the last call.
    pub fn take_lines(&mut self) -> Vec<String> {
        std::mem::take(&mut self.lines)
    }

    fn has_room_for(&mut self, text: &str) -> bool {
        if self.bytes <= MOST_BYTES {
            self.bytes += size_of::<String>() + text.len();
            if self.bytes > MOST_BYTES {
                self.lines.push("(the log is too long, and the rest is left out)".to_owned());
            }
        }
        self.bytes <= MOST_BYTES
    }

    fn word(&mut self, word: &str) {
        if !self.has_room_for(word) {
            return;
        }
        if !self.pending.is_empty() {
            self.pending.push(' ');
        }
        self.pending.push_str(word);
    }
}

/// A module's message, with a character for each byte as in snarkjs.
pub fn text(message: &[u8]) -> String {
    message.iter().copied().map(char::from).collect()
}
