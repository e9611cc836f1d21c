//! The trace's dataflow graph, in SSA form.
//!
//! Nodes are simplified as they are added, by algebraic identities and by constant folding on their
//! ranges. Constants are interned.

use std::collections::TryReserveError;

use rustc_hash::FxHashMap;
use snarkjet_algebra::wide::Wide;

use super::range::Range;
use crate::native::arithmetic::Operator;
use crate::native::value::Value;

/// A node's position. Every node comes after its operands.
pub type Id = u32;

pub const ZERO: Id = 0;
pub const ONE: Id = 1;
const MINUS_ONE: Id = 2;

/// How a value comes about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    /// A small constant, which is its own range.
    Small,
    /// This entry of the wide constants.
    Wide(u32),
    /// The input at this signal.
    Input(u32),
    /// With a divisor of 0, an integer division gives 0: a guard must exclude it.
    Apply(Operator, [Id; 2]),
    /// `a * b + c`, where the operands and the result are all small.
    MulAdd([Id; 3]),
    /// `(a >> shift) & mask`, where the mask is small and not negative.
    Extract { shift: u8, operands: [Id; 2] },
    /// `if a != 0 { b } else { c }`, where `a` is small.
    Select([Id; 3]),
    /// Has no value, and ends the run unless its small operand is true.
    Guard([Id; 1]),
    /// This one of the trace's calls. Has no value: its results follow it.
    Call(u32),
    /// An element of the result of a call.
    Result { call: [Id; 1], element: u32 },
}

impl Node {
    /// The operands, less those of a call.
    pub fn operands(&self) -> &[Id] {
        match self {
            Self::Small | Self::Wide(_) | Self::Input(_) | Self::Call(_) => &[],
            Self::Guard(operands) | Self::Result { call: operands, .. } => operands,
            Self::Apply(_, operands) | Self::Extract { operands, .. } => operands,
            Self::MulAdd(operands) | Self::Select(operands) => operands,
        }
    }
}

pub struct Graph {
    pub nodes: Vec<Node>,
    ranges: Vec<Range>,
    wide_constants: Vec<Wide>,
    small_ids: FxHashMap<i64, Id>,
    wide_ids: FxHashMap<Wide, Id>,
}

impl Graph {
    pub fn new() -> Self {
        let mut graph = Self {
            nodes: Vec::new(),
            ranges: Vec::new(),
            wide_constants: Vec::new(),
            small_ids: FxHashMap::default(),
            wide_ids: FxHashMap::default(),
        };
        assert_eq!([0, 1, -1].map(|small| graph.small(small)), [ZERO, ONE, MINUS_ONE]);
        graph
    }

    /// Makes room for `count` more nodes of any kind.
    pub fn try_reserve(&mut self, count: usize) -> Result<(), TryReserveError> {
        self.nodes.try_reserve(count)?;
        self.ranges.try_reserve(count)?;
        self.wide_constants.try_reserve(count)?;
        // Reserve at most a doubling, since an oversized hash table is slow. One with fewer than
        // `count` entries is small enough to grow without a check.
        self.small_ids.try_reserve(count.min(self.small_ids.len()))?;
        self.wide_ids.try_reserve(count.min(self.wide_ids.len()))
    }

    pub fn push(&mut self, node: Node, range: Range) -> Id {
        self.nodes.push(node);
        self.ranges.push(range);
        (self.nodes.len() - 1) as Id
    }

    pub fn range(&self, id: Id) -> Range {
        self.ranges[id as usize]
    }

    /// The node for a value, unless that is unset.
    pub fn id(&mut self, value: Value) -> Option<Id> {
        match value {
            Value::Small(small) => Some(self.small(small)),
            Value::Wide(element) => {
                Some(self.wide_ids.get(&element).copied().unwrap_or_else(|| {
                    let id = self.push(Node::Wide(self.wide_constants.len() as u32), Range::ANY);
                    self.wide_constants.push(element);
                    self.wide_ids.insert(element, id);
                    id
                }))
            }
            Value::Unknown(id) => Some(id),
            Value::Unset => None,
        }
    }

    /// The constant that a node is, or else the node.
    pub fn value(&self, id: Id) -> Value {
        match self.nodes[id as usize] {
            Node::Wide(index) => Value::Wide(self.wide_constants[index as usize]),
            _ => self.range(id).only_value().map_or(Value::Unknown(id), Value::Small),
        }
    }

    fn small(&mut self, small: i64) -> Id {
        self.small_ids.get(&small).copied().unwrap_or_else(|| {
            let id = self.push(Node::Small, Range::only(small));
            self.small_ids.insert(small, id);
            id
        })
    }

    /// Adds a node, unless its range leaves it one value.
    fn add(&mut self, node: Node, range: Range) -> Id {
        match range.only_value() {
            Some(small) => self.small(small),
            None => self.push(node, range),
        }
    }

    pub fn apply(&mut self, operator: Operator, a: Id, b: Id) -> Id {
        self.simplify(operator, a, b).unwrap_or_else(|| {
            let range = Range::of(operator, self.range(a), self.range(b));
            self.add(Node::Apply(operator, [a, b]), range)
        })
    }

    /// 1 if `a` is not 0, and else 0.
    pub fn truth(&mut self, a: Id) -> Id {
        if self.range(a).is_bit() { a } else { self.apply(Operator::NotEqual, a, ZERO) }
    }

    /// `a` if the bit `condition` is 1, and else `b`.
    pub fn select(&mut self, condition: Id, a: Id, b: Id) -> Id {
        match (condition, a, b) {
            (ONE, ..) => a,
            (ZERO, ..) => b,
            (_, ONE, ZERO) => condition,
            _ if a == b => a,
            _ => self.add(Node::Select([condition, a, b]), self.range(a).union(self.range(b))),
        }
    }

    fn simplify(&mut self, operator: Operator, a: Id, b: Id) -> Option<Id> {
        use Operator::*;
        let constant = self.range(b).only_value();
        match (operator, a, b) {
            (Add | Or | Xor, ZERO, x) | (Add | Sub | Or | Xor | Shl | Shr, x, ZERO) => Some(x),
            (Mul, ONE, x) | (Mul | Div | Pow | Quotient, x, ONE) => Some(x),
            (Mul | And, ZERO, _) | (Mul | And, _, ZERO) => Some(ZERO),
            (Sub | NotEqual, ..) if a == b => Some(ZERO),
            (Equal, ..) if a == b => Some(ONE),
            (Add, ..) => {
                self.sum(a, 1, b).or_else(|| self.sum(b, 1, a)).or_else(|| self.mul_add(a, ONE, b))
            }
            (Sub, ..) => self.sum(b, -1, a).or_else(|| self.mul_add(b, MINUS_ONE, a)),
            (Negate, ..) => Some(self.apply(Sub, ZERO, a)),
            (Mul, ..) => {
                let of_bit = self.times_bit(a, b).or_else(|| self.times_bit(b, a));
                of_bit.or_else(|| self.mul_add(a, b, ZERO))
            }
            (Div, ..) => {
                let inverse = self.apply(Invert, b, b);
                Some(self.apply(Mul, a, inverse))
            }
            (Pow, ..) => constant
                .filter(|exponent| (0..1 << 16).contains(exponent))
                .map(|e| self.power(a, e)),
            (Shl, ..) if self.range(a).is_unsigned() => {
                let factor = self.small(1 << constant.filter(|count| (0..62).contains(count))?);
                self.mul_add(a, factor, ZERO)
            }
            (And, ..) if self.range(b).is_unsigned() => Some(self.extract(a, b)),
            (And, ..) if self.range(a).is_unsigned() => Some(self.extract(b, a)),
            _ => None,
        }
    }

    fn mul_add(&mut self, a: Id, b: Id, c: Id) -> Option<Id> {
        let range = self.range(a).mul_add(self.range(b), self.range(c));
        range.is_small().then(|| self.add(Node::MulAdd([a, b, c]), range))
    }

    /// `sign * product + addend` in one node, if `product` is a product of small values.
    fn sum(&mut self, product: Id, sign: i64, addend: Id) -> Option<Id> {
        let Node::MulAdd([a, b, ZERO]) = self.nodes[product as usize] else { return None };
        if sign == 1 {
            return self.mul_add(a, b, addend);
        }
        let constant = |id: Id| self.range(id).only_value();
        let (factor, other) = constant(a).zip(Some(b)).or(constant(b).zip(Some(a)))?;
        let negated = self.small(Operator::Negate.on_small(factor, 0)?);
        self.mul_add(other, negated, addend)
    }

    /// Simplifies `bit * other`. With a wide `other` it is a select. If `other` is a function of
    /// the bit alone, as in `bit * (bit - 1) === 0`, it is the bit times that function's value at
    /// 1.
    fn times_bit(&mut self, bit: Id, other: Id) -> Option<Id> {
        if !self.range(bit).is_bit() {
            return None;
        }
        if !self.range(other).is_small() {
            return Some(self.select(bit, other, ZERO));
        }
        let Node::MulAdd(operands) = self.nodes[other as usize] else { return None };
        let [a, b, c] = operands.map(|id| if id == bit { Range::only(1) } else { self.range(id) });
        let at_one = self.small(a.mul_add(b, c).only_value()?);
        self.mul_add(bit, at_one, ZERO)
    }

    fn power(&mut self, base: Id, exponent: i64) -> Id {
        (0..i64::BITS - exponent.leading_zeros()).rev().fold(ONE, |power, bit| {
            let square = self.apply(Operator::Mul, power, power);
            if exponent >> bit & 1 == 1 { self.apply(Operator::Mul, square, base) } else { square }
        })
    }

    fn extract(&mut self, a: Id, mask: Id) -> Id {
        let (mut source, mut shift) = (a, 0);
        if let Node::Apply(Operator::Shr, [shifted, count]) = self.nodes[a as usize]
            && let Some(count @ 0..256) = self.range(count).only_value()
        {
            (source, shift) = (shifted, count as u8);
        }
        let range = Range::of(Operator::And, self.range(a), self.range(mask));
        self.add(Node::Extract { shift, operands: [source, mask] }, range)
    }
}
