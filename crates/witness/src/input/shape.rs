//! The nesting of an array, in an input or in a circuit.

use std::fmt;

/// The length at each level, outermost first. A lone value has no level.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shape(pub Vec<usize>);

impl Shape {
    /// How many values it has, unless that overflows.
    pub fn size(&self) -> Option<usize> {
        self.0.iter().try_fold(1, |size, &len| usize::checked_mul(size, len))
    }

    /// Whether the two are the same but for levels of length 1, which cannot reorder values.
    pub fn matches(&self, other: &Self) -> bool {
        self.proper_levels().eq(other.proper_levels())
    }

    pub fn is_flat(&self) -> bool {
        self.proper_levels().count() <= 1
    }

    fn proper_levels(&self) -> impl Iterator<Item = &usize> {
        self.0.iter().filter(|&&len| len != 1)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|len| write!(f, "[{len}]"))
    }
}

/// What an input gives for one name.
pub struct Extent {
    pub count: usize,
    /// `None` for an array whose rows differ.
    pub shape: Option<Shape>,
}
