//! Private numbers in decimal, without the copies that a big integer leaves on the heap.

use std::fmt;

use crate::container::WIDEST_PRIME;

/// The base in which the digits are found, 19 at a time.
const GROUP: u128 = 10_u128.pow(19);

/// A little-endian number that is no wider than a prime.
pub(super) struct Decimal<'a>(pub &'a [u8]);

impl fmt::Display for Decimal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut groups, mut len) = ([0_u64; WIDEST_PRIME / 8 + 1], 1);
        for bytes in self.0.chunks(8).rev() {
            let mut carry = bytes.iter().rfold(0, |word, &byte| word << 8 | u128::from(byte));
            let mut position = 0;
            while position < len || carry != 0 {
                let value = (u128::from(groups[position]) << 64) + carry;
                (groups[position], carry) = ((value % GROUP) as u64, value / GROUP);
                position += 1;
            }
            len = position;
        }
        write!(f, "{}", groups[len - 1])?;
        groups[..len - 1].iter().rev().try_for_each(|group| write!(f, "{group:019}"))
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;

    use super::*;

    #[test]
    fn the_digits_are_those_of_a_big_integer() {
        let powers = [2_u8, 7, 10].map(|base| (0..1025).map(move |n| BigUint::from(base).pow(n)));
        for number in powers.into_iter().flatten().flat_map(|power| [&power - 1_u8, power]) {
            let mut bytes = number.to_bytes_le();
            if bytes.len() <= WIDEST_PRIME {
                bytes.resize(bytes.len().max(32), 0);
                assert_eq!(Decimal(&bytes).to_string(), number.to_string());
            }
        }
    }
}
