//! One value of input.json, read exactly and reduced modulo the prime.

use std::fmt::{self, Write};

use snarkjet_algebra::wide::{self, Wide};
use zeroize::Zeroizing;

/// The decimal exponent of the largest double. Without a cap, a few bytes could expand to a huge
/// number.
const LARGEST_EXPONENT: i16 = 308;

/// Something that snarkjs passes over in silence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Oddity {
    Reduced,
    BeyondDouble,
}

impl fmt::Display for Oddity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Reduced => "is not below the field's prime, and was reduced modulo it",
            Self::BeyondDouble => {
                "is an unquoted number above 2^53. It was read exactly, but snarkjs would round \
                 it: put it in quotes"
            }
        })
    }
}

/// A value, or a description of what was found instead.
type Reading = Result<(Wide, Option<Oddity>), &'static str>;

/// The content of a string, by the rules of JavaScript's `BigInt`, except that a blank is not 0.
pub fn from_string(text: &str, prime: &Wide) -> Reading {
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let (radix, digits) = match text.as_bytes() {
        [] => return Err("an empty string"),
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'o' | b'O', digits @ ..] => (8, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'+' | b'-', digits @ ..] | digits => (10, digits),
    };
    if digits.is_empty() || !digits.iter().all(|&digit| char::from(digit).is_digit(radix)) {
        return Err("other text");
    }
    Ok(reduce(digits, radix, text.starts_with('-'), prime))
}

/// A JSON number, which may have a fraction and an exponent as long as it is whole.
pub fn from_literal(literal: &str, prime: &Wide) -> Reading {
    let magnitude = literal.trim_start_matches('-');
    let (mantissa, exponent) = magnitude.split_once(['e', 'E']).unwrap_or((magnitude, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let exponent = exponent.parse::<i16>().ok().filter(|&exponent| exponent <= LARGEST_EXPONENT);
    let exponent = exponent.ok_or("out of any range")?;
    let length = (whole.len() as isize + isize::from(exponent)).max(0) as usize;

    let mut all_digits = whole.bytes().chain(fraction.bytes());
    let mut digits = Zeroizing::new(vec![b'0'; length]);
    digits.iter_mut().zip(&mut all_digits).for_each(|(place, digit)| *place = digit);
    if all_digits.any(|digit| digit != b'0') {
        return Err("a fraction");
    }
    let (value, oddity) = reduce(&digits, 10, literal.starts_with('-'), prime);
    Ok((value, if fits_a_double(magnitude, &digits) { oddity } else { Some(Oddity::BeyondDouble) }))
}

fn fits_a_double(literal: &str, digits: &[u8]) -> bool {
    let significant = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
    let is_exact = |double: f64| {
        let mut text = Zeroizing::new(String::with_capacity(LARGEST_EXPONENT as usize + 1));
        write!(text, "{double:.0}").is_ok() && text.as_bytes() == significant
    };
    significant.len() <= 15 || literal.parse().is_ok_and(is_exact)
}

/// Horner's rule, which stays below `radix * prime` and so needs one more word.
fn reduce(digits: &[u8], radix: u32, is_negative: bool, prime: &Wide) -> (Wide, Option<Oddity>) {
    let (mut value, mut oddity) = (wide::ZERO, None);
    for &digit in digits {
        let mut top = char::from(digit).to_digit(radix).map_or(0, u64::from);
        for word in &mut value {
            (*word, top) = word.carrying_mul(radix.into(), top);
        }
        loop {
            let (smaller, borrow) = wide::sub(&value, prime);
            let Some(smaller_top) = top.checked_sub(borrow.into()) else { break };
            (value, top, oddity) = (smaller, smaller_top, Some(Oddity::Reduced));
        }
    }
    if is_negative && value != wide::ZERO {
        value = wide::sub(prime, &value).0;
    }
    (value, oddity)
}
