//! What a record of either phase says about its contributor.

use std::fmt::Write;

use crate::Result;
use crate::container::Cursor;

/// A Blake2b-512 hash.
pub type Digest = [u8; 64];

const NAME: u8 = 1;
const EXPONENT: u8 = 2;
const BEACON: u8 = 3;

/// snarkjs keeps this many UTF-16 units of a name.
const LONGEST_NAME: usize = 64;

/// A public random value, which is hashed `2^exponent` times to give a contribution's secrets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Beacon {
    /// At most 255 bytes.
    pub bytes: Vec<u8>,
    /// The base-2 logarithm of the number of hashes.
    pub exponent: u8,
}

impl Beacon {
    /// The beacon of a command line, or what is wrong with it.
    pub fn parse(hex: &str, exponent: &str) -> std::result::Result<Self, &'static str> {
        let digits: Option<Vec<u32>> = hex.chars().map(|digit| digit.to_digit(16)).collect();
        let digits = digits
            .filter(|digits| digits.len().is_multiple_of(2) && (2..=510).contains(&digits.len()))
            .ok_or(
                "the beacon must be 1 to 255 bytes in hex: an even number of digits, with no 0x",
            )?;
        let exponent = (exponent.parse().ok().filter(|exponent| (10..=63).contains(exponent)))
            .ok_or("the beacon's exponent must be a whole number from 10 to 63")?;
        Ok(Self {
            bytes: digits.chunks(2).map(|pair| (pair[0] << 4 | pair[1]) as u8).collect(),
            exponent,
        })
    }

    /// The bytes in hex.
    pub fn hex(&self) -> String {
        hex(&self.bytes)
    }
}

/// A contribution's name, and its beacon if it has one. Neither is in any hash.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Provenance {
    /// Whatever bytes the file has, so that writing it again changes nothing.
    name: Vec<u8>,
    /// What the secrets come from, if they are public.
    pub beacon: Option<Beacon>,
}

impl Provenance {
    /// The provenance of a new contribution. A long name is cut as snarkjs cuts it.
    pub fn new(name: &str, beacon: Option<Beacon>) -> Self {
        let units: Vec<u16> = name.encode_utf16().take(LONGEST_NAME).collect();
        Self { name: String::from_utf16_lossy(&units).into_bytes(), beacon }
    }

    /// The name, as its author chose it.
    pub fn name(&self) -> String {
        String::from_utf8_lossy(&self.name).into_owned()
    }

    /// The name on one line, with what could steer a terminal or reorder text escaped.
    pub fn printable_name(&self) -> String {
        let mut printable = String::new();
        for character in self.name().chars() {
            match character {
                '\u{61c}'
                | '\u{200e}'
                | '\u{200f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2066}'..='\u{2069}' => {
                    printable.extend(character.escape_unicode());
                }
                _ if character.is_control() => printable.extend(character.escape_default()),
                _ => printable.push(character),
            }
        }
        printable
    }

    pub(crate) fn read(cursor: &mut Cursor<'_>) -> Result<Self> {
        let (kind, parameters) = (cursor.u32()?, cursor.counted(1)?);
        let malformed = || cursor.malformed("a contribution's type or parameters are not valid");
        Self::from_parameters(kind, parameters).ok_or_else(malformed)
    }

    fn from_parameters(kind: u32, mut rest: &[u8]) -> Option<Self> {
        let (mut name, mut exponent, mut bytes, mut last_tag) = (Vec::new(), None, None, 0);
        while let Some(&tag) = rest.split_off_first() {
            let value = *rest.split_off_first()?;
            match tag {
                _ if tag <= last_tag => return None,
                NAME => name = rest.split_off(..usize::from(value))?.to_vec(),
                EXPONENT => exponent = Some(value),
                BEACON => bytes = Some(rest.split_off(..usize::from(value))?.to_vec()),
                _ => return None,
            }
            last_tag = tag;
        }
        let beacon = match kind {
            0 => None,
            1 => Some(Beacon { bytes: bytes?, exponent: exponent? }),
            _ => return None,
        };
        Some(Self { name, beacon })
    }

    pub(crate) fn write(&self, record: &mut Vec<u8>) {
        let mut parameters: Vec<u8> = Vec::new();
        if !self.name.is_empty() {
            parameters.extend([NAME, self.name.len() as u8].iter().chain(&self.name));
        }
        if let Some(Beacon { bytes, exponent }) = &self.beacon {
            parameters.extend([EXPONENT, *exponent, BEACON, bytes.len() as u8].iter().chain(bytes));
        }
        record.extend(u32::from(self.beacon.is_some()).to_le_bytes());
        record.extend((parameters.len() as u32).to_le_bytes());
        record.extend(parameters);
    }
}

/// `bytes` in lower-case hex.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_cut_by_utf16_units_and_printed_as_text_only() {
        assert_eq!(Provenance::new(&format!("{}🦀", "a".repeat(63)), None).name().len(), 63 + 3);
        let hostile = Provenance::new("Zoë\n\x1b[2J\u{9b}\u{202e}'s", None);
        assert_eq!(hostile.printable_name(), r"Zoë\n\u{1b}[2J\u{9b}\u{202e}'s");
    }

    #[test]
    fn a_beacon_is_even_hex_and_an_exponent_in_range() {
        assert_eq!(Beacon::parse("0aFf", "10"), Ok(Beacon { bytes: vec![10, 255], exponent: 10 }));
        let long = "00".repeat(256);
        for hex in ["", "12zz", "0x12", "123", "+1", &long] {
            assert!(Beacon::parse(hex, "10").is_err());
        }
        assert!(
            ["9", "64", "ten", ""].iter().all(|exponent| Beacon::parse("00", exponent).is_err())
        );
    }
}
