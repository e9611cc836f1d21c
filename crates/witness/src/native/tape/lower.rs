//! Lowering of one task's nodes to a [`Block`].
//!
//! Each value is held as a machine word if its range allows, and otherwise as a field element.
//! Conversions to Montgomery form are made on demand, and independent inversions are batched.

use rustc_hash::FxHashMap;
use snarkjet_algebra::wide::{self, Wide};

use super::Slot;
use super::block::{Bank, Block, Opcode, Operation, Register};
use crate::native::arithmetic::{Field, Operator};
use crate::native::trace::{Graph, Id, Node};
use crate::native::value::Value;

/// The forms in which a block may hold a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    Small,
    Wide,
    Montgomery,
}

/// The block that computes `nodes`, and exports in their order those that have a slot.
pub(super) fn lower(graph: &Graph, field: &Field, nodes: &[Id], slots: &[Option<Slot>]) -> Block {
    let mut registers = FxHashMap::default();
    registers.reserve(nodes.len());
    let mut lowering =
        Lowering { graph, field, slots, registers, r_squared: None, block: Block::default() };
    let is_inversion = |id: &Id| is_inversion(graph, *id);
    for run in inversions_together(graph, nodes).chunk_by(|a, b| is_inversion(&a.1) && a.0 == b.0) {
        match run {
            [(_, id)] if !is_inversion(id) => lowering.node(*id),
            _ => lowering.inversions(run.iter().map(|(_, id)| *id)),
        }
    }
    for &id in nodes.iter().filter(|&&id| slots[id as usize].is_some()) {
        let form = lowering.own_form(id);
        let register = lowering.register(id, form);
        match form {
            Form::Small => lowering.block.small.exports.push(register),
            _ => lowering.block.wide.exports.push(register),
        }
    }
    lowering.block
}

fn is_inversion(graph: &Graph, id: Id) -> bool {
    matches!(graph.nodes[id as usize], Node::Apply(Operator::Invert, _))
}

/// Orders nodes into stages, so that independent inversions are adjacent and can be batched. Odd
/// stages are inversions, and even stages are the other nodes that are ready by then.
fn inversions_together(graph: &Graph, nodes: &[Id]) -> Vec<(u32, Id)> {
    let mut late: FxHashMap<Id, u32> = FxHashMap::default();
    let mut staged: Vec<(u32, Id)> = Vec::with_capacity(nodes.len());
    for &id in nodes {
        let operands = graph.nodes[id as usize].operands().iter();
        let ready = operands.filter_map(|operand| late.get(operand)).max().copied().unwrap_or(0);
        let stage = ready + u32::from(is_inversion(graph, id));
        if stage > 0 {
            late.insert(id, stage.next_multiple_of(2));
        }
        staged.push((stage, id));
    }
    staged.sort_unstable();
    staged
}

struct Lowering<'a> {
    graph: &'a Graph,
    field: &'a Field,
    slots: &'a [Option<Slot>],
    registers: FxHashMap<(Id, Form), Register>,
    r_squared: Option<Register>,
    block: Block,
}

impl Lowering<'_> {
    fn own_form(&self, id: Id) -> Form {
        if self.graph.range(id).is_small() { Form::Small } else { Form::Wide }
    }

    fn node(&mut self, id: Id) {
        use Form::{Small, Wide};
        let form = self.own_form(id);
        let register = match self.graph.nodes[id as usize] {
            Node::Apply(operator, [a, b]) => self.apply(operator, a, b, form),
            Node::MulAdd(operands) => {
                self.on(Opcode::MulAdd, Small, &operands.map(|id| (id, Small)))
            }
            Node::Extract { shift, operands: [a, mask] } => {
                let source = self.own_form(a);
                let opcode =
                    if source == Small { Opcode::ExtractSmall } else { Opcode::ExtractWide };
                let operands = [self.register(a, source), shift.into(), self.register(mask, Small)];
                self.emit(opcode, Small, operands)
            }
            Node::Select([condition, a, b]) => {
                let opcode = if form == Wide { Opcode::SelectWide } else { Opcode::SelectSmall };
                self.on(opcode, form, &[(condition, Small), (a, form), (b, form)])
            }
            Node::Guard([holds]) => self.on(Opcode::Guard, Small, &[(holds, Small)]),
            node => unreachable!("{node:?} is not in a block"),
        };
        self.registers.insert((id, form), register);
    }

    fn apply(&mut self, operator: Operator, a: Id, b: Id, form: Form) -> Register {
        use Form::{Montgomery, Small, Wide};
        let ranges = [a, b].map(|id| self.graph.range(id));
        let fits_words =
            ranges.iter().all(|r| if operator.is_test() { r.is_small() } else { r.is_unsigned() });
        if form == Small && fits_words {
            return self.on(Opcode::Small(operator), Small, &[(a, Small), (b, Small)]);
        }
        let wide = match operator {
            Operator::Add => self.on(Opcode::Add, Wide, &[(a, Wide), (b, Wide)]),
            Operator::Sub => self.on(Opcode::Sub, Wide, &[(a, Wide), (b, Wide)]),
            Operator::Mul => {
                // The older factor is the likelier to be converted already, or off the critical
                // path.
                let cost = |id: Id| (!self.is_converted(id), id);
                let (a, b) = if cost(a) <= cost(b) { (a, b) } else { (b, a) };
                self.on(Opcode::MulMontgomery, Wide, &[(a, Montgomery), (b, Wide)])
            }
            _ => self.on(Opcode::Wide(operator), Wide, &[(a, Wide), (b, Wide)]),
        };
        if form == Small { self.emit(Opcode::Narrow, Small, [wide, 0, 0]) } else { wide }
    }

    fn inversions(&mut self, ids: impl Iterator<Item = Id> + Clone) {
        let graph = self.graph;
        let operand = |id: Id| graph.nodes[id as usize].operands()[0];
        let operands: Vec<Register> =
            ids.clone().map(|id| self.register(operand(id), Form::Wide)).collect();
        let mut count = operands.len() as Register;
        for (id, operand) in ids.zip(operands) {
            let register =
                self.emit(Opcode::Invert, Form::Wide, [operand, std::mem::take(&mut count), 0]);
            self.registers.insert((id, Form::Wide), register);
        }
    }

    /// Whether a value's Montgomery form costs no operation.
    fn is_converted(&self, id: Id) -> bool {
        !matches!(self.graph.value(id), Value::Unknown(_))
            || self.registers.contains_key(&(id, Form::Montgomery))
    }

    /// Computes a value's Montgomery form. For a product of converted factors it multiplies those
    /// directly, which shortens the dependency chain.
    fn convert(&mut self, id: Id) -> Register {
        let [a, b] = match self.graph.nodes[id as usize] {
            Node::Apply(Operator::Mul, factors)
                if factors.iter().all(|&id| self.is_converted(id)) =>
            {
                factors.map(|factor| self.register(factor, Form::Montgomery))
            }
            _ => [self.register(id, Form::Wide), self.r_squared()],
        };
        self.emit(Opcode::MulMontgomery, Form::Montgomery, [a, b, 0])
    }

    /// The register that holds a value in some form, which is loaded or converted if need be.
    fn register(&mut self, id: Id, form: Form) -> Register {
        if let Some(&register) = self.registers.get(&(id, form)) {
            return register;
        }
        let value = self.graph.value(id);
        let register = match (value, value.element(self.field), form) {
            (Value::Small(small), _, Form::Small) => constant(&mut self.block.small, small),
            (_, Some(element), Form::Montgomery) => {
                self.wide_constant(self.field.to_montgomery(&element))
            }
            (_, Some(element), _) => self.wide_constant(element),
            (.., Form::Montgomery) => self.convert(id),
            _ if form != self.own_form(id) => self.on(Opcode::Widen, form, &[(id, Form::Small)]),
            (.., Form::Small) => import(&mut self.block.small, self.slots[id as usize]),
            (.., Form::Wide) => import(&mut self.block.wide, self.slots[id as usize]),
        };
        self.registers.insert((id, form), register);
        register
    }

    fn wide_constant(&mut self, element: Wide) -> Register {
        constant(&mut self.block.wide, element)
    }

    fn r_squared(&mut self) -> Register {
        let (field, bank) = (self.field, &mut self.block.wide);
        let r_squared = || constant(bank, field.to_montgomery(&field.to_montgomery(&wide::ONE)));
        *self.r_squared.get_or_insert_with(r_squared)
    }

    fn on(&mut self, opcode: Opcode, result: Form, operands: &[(Id, Form)]) -> Register {
        let mut registers = [0; 3];
        for (register, &(id, form)) in registers.iter_mut().zip(operands) {
            *register = self.register(id, form);
        }
        self.emit(opcode, result, registers)
    }

    fn emit(&mut self, opcode: Opcode, result: Form, operands: [Register; 3]) -> Register {
        let to = match result {
            Form::Small => allocate(&mut self.block.small),
            _ => allocate(&mut self.block.wide),
        };
        self.block.operations.push(Operation { opcode, to, operands });
        to
    }
}

fn allocate<T>(bank: &mut Bank<T>) -> Register {
    bank.len += 1;
    (bank.len - 1).try_into().expect("a block is short enough for its registers")
}

fn constant<T>(bank: &mut Bank<T>, value: T) -> Register {
    let register = allocate(bank);
    bank.constants.push((register, value));
    register
}

fn import<T>(bank: &mut Bank<T>, slot: Option<Slot>) -> Register {
    let register = allocate(bank);
    bank.imports
        .push((register, slot.expect("what another task uses is shared").position() as u32));
    register
}
