//! From a function's WebAssembly to [`Instruction`]s.
//!
//! Nearly all of circom's code computes addresses for calls into the field library. The operand
//! stack is followed symbolically, so that such a call with its addresses becomes one instruction.

mod calls;
mod control;
mod operands;

use wasmparser::{BinaryReader, FunctionBody, Operator as Wasm, OperatorsReader};

use super::code::{Code, Instruction, Place, Register, WordOperator};
use super::program::{Callee, Function, Program};
use super::value::Constant;

/// A budget for scanning the operand and block stacks: a minimum, and an amount for each byte of
/// code. Without it, deep nesting would take quadratic time.
const LEAST_EFFORT: usize = 1 << 22;
const EFFORT_PER_BYTE: usize = 1 << 10;

impl Program {
    /// The instructions of a function, unless it uses something that circom does not write.
    #[inline]
    pub fn code(&self, function: u32) -> Option<&Code> {
        let Callee::Defined(function) = self.callees.get(function as usize)? else { return None };
        function.code.get_or_init(|| translate(self, function)).as_ref()
    }
}

/// The instructions of `function`, unless it is malformed or does something unforeseen.
fn translate(program: &Program, function: &Function) -> Option<Code> {
    let body = FunctionBody::new(BinaryReader::new(&function.body, 0));
    let mut locals = Register::try_from(function.arity.parameters).ok().filter(|&n| n <= 2)?;
    for group in body.get_locals_reader().ok()? {
        locals = locals.checked_add(group.ok()?.0.try_into().ok()?)?;
    }
    let mut translator = Translator {
        program,
        reader: body.get_operators_reader().ok()?,
        ahead: None,
        has_result: function.arity.has_result,
        last_local: locals,
        stack: Vec::new(),
        blocks: Vec::new(),
        code: Vec::new(),
        constants: Vec::new(),
        last_label: 0,
        effort_left: function.body.len().saturating_mul(EFFORT_PER_BYTE).max(LEAST_EFFORT),
    };
    loop {
        match translator.next()? {
            Wasm::End if translator.blocks.is_empty() => break,
            operator => translator.operator(operator)?,
        }
    }
    translator.leave();
    Some(Code { instructions: translator.code.into(), constants: translator.constants.into() })
}

struct Translator<'a> {
    program: &'a Program,
    reader: OperatorsReader<'a>,
    ahead: Option<Wasm<'a>>,
    has_result: bool,
    /// Local `n` is register `n + 1`. The registers above the last hold operands.
    last_local: Register,
    stack: Vec<Place>,
    blocks: Vec<control::Block>,
    code: Vec<Instruction>,
    constants: Vec<Constant>,
    /// The last position that a jump may land on. No fusing reaches back past it.
    last_label: usize,
    effort_left: usize,
}

impl<'a> Translator<'a> {
    #[inline]
    fn next(&mut self) -> Option<Wasm<'a>> {
        self.ahead.take().or_else(|| self.reader.read().ok())
    }

    /// Takes the next operator if `is_wanted` says so.
    fn next_if(&mut self, is_wanted: impl FnOnce(&Wasm<'a>) -> bool) -> Option<Wasm<'a>> {
        self.ahead = self.next();
        self.ahead.take_if(|operator| is_wanted(operator))
    }

    #[inline]
    fn operator(&mut self, operator: Wasm<'a>) -> Option<()> {
        match operator {
            Wasm::I32Const { value } => self.stack.push(Place::constant(value as u32)),
            Wasm::LocalGet { local_index } => {
                self.stack.push(Place::register(self.local(local_index)?));
            }
            Wasm::LocalSet { local_index } => self.set_local(self.local(local_index)?)?,
            Wasm::LocalTee { local_index } => {
                let local = self.local(local_index)?;
                self.set_local(local)?;
                self.stack.push(Place::register(local));
            }
            Wasm::Drop => self.stack.pop().map(drop)?,
            Wasm::I32Add => self.add()?,
            Wasm::I32Sub => self.subtract()?,
            Wasm::I32Mul => self.multiply()?,
            Wasm::I32Shl => self.word(WordOperator::Shl)?,
            Wasm::I32ShrU => self.word(WordOperator::Shr)?,
            Wasm::I32Eq => self.word(WordOperator::Equal)?,
            Wasm::I32Ne => self.word(WordOperator::NotEqual)?,
            Wasm::I32LtU => self.word(WordOperator::Less)?,
            Wasm::I32LeU => self.word(WordOperator::LessEqual)?,
            Wasm::I32GtU => self.swapped_word(WordOperator::Less)?,
            Wasm::I32GeU => self.swapped_word(WordOperator::LessEqual)?,
            Wasm::I32Eqz => self.is_zero()?,
            Wasm::I32Load { memarg } => {
                let (from, offset) = (self.stack.pop()?, memarg.offset.try_into().ok()?);
                self.produce(|to| Instruction::Load { to, from, offset })?;
            }
            Wasm::I32Store { memarg } => {
                let ([to, value], offset) = (self.pop()?, memarg.offset.try_into().ok()?);
                self.code.push(Instruction::Store { to, offset, value });
            }
            Wasm::MemorySize { .. } => self.produce(|to| Instruction::MemorySize { to })?,
            Wasm::MemoryGrow { .. } => {
                let pages = self.stack.pop()?;
                self.produce(|to| Instruction::MemoryGrow { to, pages })?;
            }
            Wasm::Call { function_index } => self.call(function_index)?,
            Wasm::CallIndirect { type_index, .. } => self.call_indirect(type_index)?,
            Wasm::Return => self.leave(),
            Wasm::Block { blockty } => self.open(blockty, false)?,
            Wasm::Loop { blockty } => self.open(blockty, true)?,
            Wasm::If { .. } | Wasm::BrIf { .. } => self.branch(&operator, false, true)?,
            Wasm::Br { relative_depth } => {
                self.jump(relative_depth, Instruction::Jump { target: 0 })?;
            }
            Wasm::Else => self.otherwise()?,
            Wasm::End => self.close()?,
            _ => return None,
        }
        Some(())
    }

    /// Pays for one pass over the open operands and blocks.
    fn scan(&mut self) -> Option<()> {
        self.effort_left = self.effort_left.checked_sub(self.stack.len() + self.blocks.len())?;
        Some(())
    }

    fn local(&self, index: u32) -> Option<Register> {
        (index < self.last_local.into()).then(|| index as Register + 1)
    }
}
