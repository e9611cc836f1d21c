//! What circom's field library does when a result and its operands share a cell.
//!
//! The bounds checks of `--sanity_check 3` compute a whole index in one cell. Most of the library's
//! functions read their operands before they write, and are not disturbed by that.

use super::Declined;
use super::arithmetic::Operator;
use super::cells::Cells;

/// The cell that the library in effect takes as the second operand of `to = a operator b`.
///
/// Declines where its result is not that of the operator on any two cells.
#[inline(never)]
pub fn second_operand(
    cells: &Cells,
    operator: Operator,
    [to, a, b]: [usize; 3],
) -> Result<usize, Declined> {
    let is_sound = match operator {
        // It copies the dividend to the result before it reads the divisor.
        Operator::Remainder if to == b => return Ok(a),
        // It writes the divisor's inverse to the result before it reads the dividend.
        Operator::Div => to != a,
        // It converts the base and the exponent in place, and starts the result at 1.
        Operator::Pow => to != b && a != b,
        // It shifts from the lowest word up, so a shift to the left reads words that it has
        // written. That does no harm while they have nothing to carry. A negative count shifts the
        // other way.
        Operator::Shr if to == a => matches!(cells.small(b), Some(0..)),
        Operator::Shl if to == a => match (cells.small(a), cells.small(b)) {
            (Some(value @ 0..), Some(count @ 0..32)) => value.leading_zeros() >= 2 * count as u32,
            _ => false,
        },
        _ => true,
    };
    is_sound.then_some(b).ok_or(Declined)
}
