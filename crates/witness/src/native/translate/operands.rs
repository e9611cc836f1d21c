//! The symbolic operand stack, whose entries are [`Place`]s until they need a register.

use super::Translator;
use crate::native::code::{Instruction, Place, Register, WordOperator};

impl Translator<'_> {
    /// The top `N` entries, the deepest first.
    #[inline]
    pub(super) fn pop<const N: usize>(&mut self) -> Option<[Place; N]> {
        let top = *self.stack.last_chunk()?;
        self.stack.truncate(self.stack.len() - N);
        Some(top)
    }

    /// A register that holds nothing which is still needed.
    pub(super) fn free_register(&mut self) -> Option<Register> {
        for register in self.last_local.checked_add(1)?..=Register::MAX {
            self.scan()?;
            if !self.stack.iter().any(|entry| entry.uses(register))
                && !self.blocks.iter().any(|block| block.result == Some(register))
            {
                return Some(register);
            }
        }
        None
    }

    /// Emits an instruction whose result is the new top entry.
    pub(super) fn produce(&mut self, make: impl FnOnce(Register) -> Instruction) -> Option<()> {
        let to = self.free_register()?;
        self.code.push(make(to));
        self.stack.push(Place::register(to));
        Some(())
    }

    /// Materialises entry `position` in a register.
    fn settle(&mut self, position: usize) -> Option<()> {
        let to = self.free_register()?;
        let value = std::mem::replace(&mut self.stack[position], Place::register(to));
        self.code.push(Instruction::Set { to, value });
        Some(())
    }

    /// Materialises the entries that use a register which may be about to change.
    pub(super) fn settle_users(&mut self, may_change: impl Fn(Register) -> bool) -> Option<()> {
        self.scan()?;
        (0..self.stack.len()).try_for_each(|position| {
            let Place { base, index, .. } = self.stack[position];
            if may_change(base) || may_change(index) { self.settle(position) } else { Some(()) }
        })
    }

    pub(super) fn set_local(&mut self, to: Register) -> Option<()> {
        self.scan()?;
        if self.stack.split_last()?.1.iter().any(|entry| entry.uses(to)) {
            self.settle_users(|register| register == to)?;
        }
        let value = self.stack.pop()?;
        self.code.push(Instruction::Set { to, value });
        Some(())
    }

    pub(super) fn add(&mut self) -> Option<()> {
        let top = self.stack.len().checked_sub(2)?;
        for position in [top, top + 1] {
            if sum(self.stack[top], self.stack[top + 1]).is_none() {
                self.settle(position)?;
            }
        }
        let [a, b] = self.pop()?;
        self.stack.push(sum(a, b)?);
        Some(())
    }

    pub(super) fn subtract(&mut self) -> Option<()> {
        let [a, b] = *self.stack.last_chunk()?;
        let Some(constant) = b.as_constant() else { return self.word(WordOperator::Sub) };
        self.pop::<2>()?;
        self.stack.push(a.plus(constant.wrapping_neg()));
        Some(())
    }

    pub(super) fn multiply(&mut self) -> Option<()> {
        let [a, b] = *self.stack.last_chunk()?;
        let Some(product) = scaled(a, b).or_else(|| scaled(b, a)) else {
            return self.word(WordOperator::Mul);
        };
        self.pop::<2>()?;
        self.stack.push(product);
        Some(())
    }

    pub(super) fn word(&mut self, operator: WordOperator) -> Option<()> {
        let [a, b] = self.pop()?;
        self.produce(|to| Instruction::Word { operator, to, a, b })
    }

    pub(super) fn swapped_word(&mut self, operator: WordOperator) -> Option<()> {
        self.stack.last_chunk_mut::<2>()?.reverse();
        self.word(operator)
    }
}

/// `a + b`, if one place can express it.
#[inline]
fn sum(a: Place, b: Place) -> Option<Place> {
    let mut sum = Place::constant(a.offset.wrapping_add(b.offset));
    for (register, scale) in [(a.index, a.scale), (b.index, b.scale), (a.base, 1), (b.base, 1)] {
        match sum {
            _ if register == 0 => {}
            Place { base: 0, .. } if scale == 1 => sum.base = register,
            Place { index: 0, .. } => (sum.index, sum.scale) = (register, scale),
            _ => return None,
        }
    }
    Some(sum)
}

/// `a * factor`, if the factor is constant and one place can express the product.
#[inline]
fn scaled(a: Place, factor: Place) -> Option<Place> {
    let factor = factor.as_constant()?;
    let offset = a.offset.wrapping_mul(factor);
    let (index, scale) = match a {
        _ if factor == 1 => return Some(a),
        Place { base: 0, index: 0, .. } => return Some(Place::constant(offset)),
        Place { base: 0, index, scale, .. } => (index, scale.checked_mul(factor.try_into().ok()?)?),
        Place { base, index: 0, .. } => (base, factor.try_into().ok()?),
        _ => return None,
    };
    Some(Place { base: 0, index, scale, offset })
}
