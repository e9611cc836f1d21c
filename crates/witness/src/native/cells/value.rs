//! What a cell holds, and the tag that stands for it.

use crate::native::arithmetic::Field;
use crate::native::code::ELEMENT_BYTES;
use crate::native::program::Program;
use crate::wide::Wide;

// An even tag is twice a small value. The last two kinds hold a number from bit 2 on.
pub(super) const WIDE: i64 = 1;
pub(super) const UNSET: i64 = 3;
pub(super) const NODE: i64 = 1 << 34 | 1;
pub(super) const WIDE_CONSTANT: i64 = 1 << 35 | 1;

/// One of a module's constants as a tag, so that copying a table of them moves no wide value.
#[derive(Clone, Copy, Debug)]
pub struct Constant(pub(super) i64);

impl Constant {
    #[inline]
    pub fn at(program: &Program, address: u32) -> Option<Self> {
        let offset = address.checked_sub(program.layout.constants)?;
        let index = offset.is_multiple_of(ELEMENT_BYTES).then_some(offset / ELEMENT_BYTES)?;
        Some(Self(match program.constants.get(index as usize)? {
            Value::Small(small) => small << 1,
            _ => WIDE_CONSTANT | i64::from(index) << 2,
        }))
    }
}

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Small(i64),
    /// An element that is not small.
    Wide(Wide),
    /// While tracing, the node for a value that depends on the inputs.
    Unknown(u32),
    /// What the module would hold here is not known.
    Unset,
}

impl Value {
    #[inline(always)]
    pub fn of(field: &Field, element: Wide) -> Self {
        field.narrow(&element).map_or(Self::Wide(element), Self::Small)
    }

    /// The element, if it is known.
    #[inline(always)]
    pub fn element(self, field: &Field) -> Option<Wide> {
        match self {
            Self::Small(small) => Some(field.widen(small)),
            Self::Wide(element) => Some(element),
            Self::Unknown(_) | Self::Unset => None,
        }
    }
}
