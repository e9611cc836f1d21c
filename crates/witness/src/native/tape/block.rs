//! A straight-line block of register operations in SSA form: each register is written once.

use serde::{Deserialize, Serialize};
use snarkjet_algebra::wide::{self, Wide};
use snarkjet_device::secret::wipe;

use super::{Exports, Shared};
use crate::native::Declined;
use crate::native::arithmetic::{Field, Operator};

pub type Register = u16;
pub const REGISTERS: usize = 1 << Register::BITS;

/// What an operation does. `s` stands for the small registers and `w` for the wide ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Opcode {
    /// `s[a] * s[b] + s[c]`.
    MulAdd,
    /// `(s[a] >> b) & s[c]`.
    ExtractSmall,
    /// `(w[a] >> b) & s[c]`.
    ExtractWide,
    /// `if s[a] != 0 { s[b] } else { s[c] }`.
    SelectSmall,
    /// `if s[a] != 0 { w[b] } else { w[c] }`.
    SelectWide,
    /// Ends the run if `s[a]` is 0.
    Guard,
    Widen,
    Narrow,
    Add,
    Sub,
    /// `w[a] * w[b] / 2^256`.
    MulMontgomery,
    /// One of a run of inversions that are batched. In the first, `b` is the run's length, and in
    /// the others it is 0.
    Invert,
    Small(Operator),
    Wide(Operator),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Operation {
    pub opcode: Opcode,
    pub to: Register,
    pub operands: [Register; 3],
}

/// How a block uses the registers of one kind.
#[derive(Default, Serialize, Deserialize)]
pub struct Bank<T> {
    pub len: usize,
    pub constants: Vec<(Register, T)>,
    /// Each with its position in the shared array.
    pub imports: Vec<(Register, u32)>,
    pub exports: Vec<Register>,
}

impl<T: Copy + Default> Bank<T> {
    fn load(&self, registers: &mut [T; REGISTERS], shared: &[T]) {
        self.constants.iter().for_each(|&(to, value)| registers[usize::from(to)] = value);
        self.imports.iter().for_each(|&(to, at)| registers[usize::from(to)] = shared[at as usize]);
    }

    fn unload(&self, registers: &mut [T; REGISTERS], exports: &mut [T]) {
        for (export, &from) in exports.iter_mut().zip(&self.exports) {
            *export = registers[usize::from(from)];
        }
        wipe(&mut registers[..self.len], T::default());
    }
}

/// Every register that an operation can name, so that none needs a bounds check.
pub struct RegisterFile {
    small: Box<[i64; REGISTERS]>,
    wide: Box<[Wide; REGISTERS]>,
}

impl RegisterFile {
    /// Declines if the system lacks the memory.
    pub fn new() -> Result<Self, Declined> {
        let banks = bytemuck::try_zeroed_box().ok().zip(bytemuck::try_zeroed_box().ok());
        banks.map(|(small, wide)| Self { small, wide }).ok_or(Declined)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Block {
    pub operations: Vec<Operation>,
    pub small: Bank<i64>,
    pub wide: Bank<Wide>,
}

impl Block {
    pub(super) fn run(
        &self,
        field: &Field,
        registers: &mut RegisterFile,
        shared: Shared<'_>,
        exports: Exports<'_>,
    ) -> Result<(), Declined> {
        self.small.load(&mut registers.small, shared.small);
        self.wide.load(&mut registers.wide, shared.wide);
        let outcome = execute(&self.operations, field, &mut registers.small, &mut registers.wide);
        self.small.unload(&mut registers.small, exports.small);
        self.wide.unload(&mut registers.wide, exports.wide);
        outcome
    }
}

fn execute(
    operations: &[Operation],
    field: &Field,
    s: &mut [i64; REGISTERS],
    w: &mut [Wide; REGISTERS],
) -> Result<(), Declined> {
    for (position, operation) in operations.iter().enumerate() {
        let (to, [a, b, c]) = (usize::from(operation.to), operation.operands.map(usize::from));
        match operation.opcode {
            Opcode::MulAdd => s[to] = s[a].wrapping_mul(s[b]).wrapping_add(s[c]),
            Opcode::ExtractSmall if s[a] >= 0 => s[to] = (s[a] >> b.min(63)) & s[c],
            Opcode::ExtractSmall => s[to] = extract(&field.widen(s[a]), b) & s[c],
            Opcode::ExtractWide => s[to] = extract(&w[a], b) & s[c],
            Opcode::SelectSmall => s[to] = s[std::hint::select_unpredictable(s[a] != 0, b, c)],
            Opcode::SelectWide => w[to] = w[std::hint::select_unpredictable(s[a] != 0, b, c)],
            Opcode::Guard if s[a] == 0 => return Err(Declined),
            Opcode::Guard => {}
            Opcode::Widen => w[to] = field.widen(s[a]),
            Opcode::Narrow => s[to] = field.low_word(&w[a]),
            Opcode::Add => w[to] = field.add(&w[a], &w[b]),
            Opcode::Sub => w[to] = field.sub(&w[a], &w[b]),
            Opcode::MulMontgomery => w[to] = field.mul_montgomery(&w[a], &w[b]),
            Opcode::Invert if b == 0 => {}
            Opcode::Invert => invert_all(&operations[position..][..b], field, w),
            Opcode::Small(operator) => s[to] = operator.on_small(s[a], s[b]).unwrap_or(0),
            Opcode::Wide(operator) => {
                w[to] = operator.on_wide(field, &w[a], &w[b]).unwrap_or_default()
            }
        }
    }
    Ok(())
}

/// The word that starts at bit `shift`.
#[inline(always)]
fn extract(element: &Wide, shift: usize) -> i64 {
    let word = |i: usize| element.get(i).map_or(0, |&word| u128::from(word));
    ((word(shift / 64 + 1) << 64 | word(shift / 64)) >> (shift % 64)) as i64
}

/// Batch inversion by Montgomery's trick. The products' factors of 2^-256 cancel in each inverse.
#[inline(never)]
fn invert_all(inversions: &[Operation], field: &Field, w: &mut [Wide; REGISTERS]) {
    let registers =
        inversions.iter().map(|each| (usize::from(each.to), usize::from(each.operands[0])));
    let mut product = wide::ONE;
    for (to, from) in registers.clone() {
        if wide::is_zero(&w[from]) {
            w[to] = wide::ZERO;
        } else {
            (w[to], product) = (product, field.mul_montgomery(&product, &w[from]));
        }
    }
    let mut inverse = field.invert(&product);
    for (to, from) in registers.rev() {
        if !wide::is_zero(&w[from]) {
            w[to] = field.mul_montgomery(&inverse, &w[to]);
            inverse = field.mul_montgomery(&inverse, &w[from]);
        }
    }
}
