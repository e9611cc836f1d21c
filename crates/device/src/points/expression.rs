//! Slices of a graph's vectors, and pointwise arithmetic on them.

use std::ops::{Add, Mul, Range, Sub};

use crate::vectors::Operation;

/// The size of a scalar, in either form.
pub const SCALAR_BYTES: usize = 32;

/// How a scalar `x` is stored. Mixing the two scales a result by R, so the builders panic on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// As `x`. MSMs take this.
    Standard,
    /// As `x R`.
    Montgomery,
}

/// Adjacent elements of one vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice {
    /// The vector's position in its graph.
    pub vector: usize,
    /// The position of the first element.
    pub start: usize,
    /// How many elements there are.
    pub len: usize,
    /// The form in which they were last written.
    pub form: Form,
}

impl Slice {
    /// The elements at `range`, counted from this slice's start.
    pub fn part(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len);
        Self { start: self.start + range.start, len: range.len(), ..self }
    }

    /// This slice without its first `count` elements.
    pub fn skip(self, count: usize) -> Self {
        self.part(count..self.len)
    }

    /// The first half, and the rest.
    pub fn halves(self) -> [Self; 2] {
        [self.part(0..self.len / 2), self.skip(self.len / 2)]
    }

    /// This slice and `next`, which starts where it ends.
    pub fn join(self, next: Self) -> Self {
        assert_eq!((self.vector, self.end(), self.form), (next.vector, next.start, next.form));
        Self { len: self.len + next.len, ..self }
    }

    /// The position after the last element.
    pub fn end(self) -> usize {
        self.start + self.len
    }

    /// Where it lies among its vector's bytes.
    pub fn bytes(self) -> Range<usize> {
        self.start * SCALAR_BYTES..self.end() * SCALAR_BYTES
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        self.vector == other.vector && self.start < other.end() && other.start < self.end()
    }

    /// Whether both name the same elements, in whatever form.
    pub fn is_same(self, other: Self) -> bool {
        self == Self { form: self.form, ..other }
    }
}

/// The right side of one step of an [`Expression`].
#[derive(Clone, Copy, Debug)]
pub enum Operand {
    /// An element for each position, or a single one for all, such as a round's challenge.
    Slice(Slice),
    /// The integer 1. A Montgomery product with it divides by R.
    One,
}

/// A first value and the steps that are applied to it in turn, as in `(a * b - c).to_standard()`.
///
/// One accumulator evaluates it, so it needs no temporary vector on any backend.
#[derive(Clone, Debug)]
pub struct Expression {
    /// The accumulator's first value.
    pub first: Slice,
    /// Each replaces the accumulator by `accumulator operation operand`.
    pub steps: Vec<(Operation, Operand)>,
    /// The form of the result.
    pub form: Form,
}

impl Expression {
    /// The same value in standard form.
    pub fn to_standard(mut self) -> Self {
        if std::mem::replace(&mut self.form, Form::Standard) == Form::Montgomery {
            self.steps.push((Operation::MultiplyMontgomery, Operand::One));
        }
        self
    }

    /// The slices that the steps read.
    pub fn operands(&self) -> impl Iterator<Item = Slice> {
        self.steps.iter().filter_map(|(_, operand)| match operand {
            Operand::Slice(slice) => Some(*slice),
            Operand::One => None,
        })
    }

    fn then(mut self, operation: Operation, operand: Slice, form: Form) -> Self {
        assert!(operand.len == self.first.len || operand.len == 1);
        self.steps.push((operation, Operand::Slice(operand)));
        Self { form, ..self }
    }
}

impl From<Slice> for Expression {
    fn from(first: Slice) -> Self {
        Self { first, steps: Vec::new(), form: first.form }
    }
}

impl Add<Slice> for Expression {
    type Output = Self;

    fn add(self, term: Slice) -> Self {
        assert_eq!(self.form, term.form);
        self.then(Operation::Add, term, term.form)
    }
}

impl Sub<Slice> for Expression {
    type Output = Self;

    fn sub(self, term: Slice) -> Self {
        assert_eq!(self.form, term.form);
        self.then(Operation::Subtract, term, term.form)
    }
}

impl Mul<Slice> for Expression {
    type Output = Self;

    /// The product is in Montgomery form if both factors are.
    fn mul(self, factor: Slice) -> Self {
        let (operation, form) = match (self.form, factor.form) {
            (Form::Standard, Form::Standard) => (Operation::Multiply, Form::Standard),
            (Form::Montgomery, form) | (form, Form::Montgomery) => {
                (Operation::MultiplyMontgomery, form)
            }
        };
        self.then(operation, factor, form)
    }
}

macro_rules! start_from_a_slice {
    ($($operator:ident::$method:ident),*) => {$(
        impl $operator for Slice {
            type Output = Expression;

            fn $method(self, operand: Self) -> Expression {
                Expression::from(self).$method(operand)
            }
        }
    )*};
}

start_from_a_slice!(Add::add, Sub::sub, Mul::mul);
