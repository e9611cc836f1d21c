//! Tracing: partial evaluation of a circuit with its inputs unknown, to an SSA graph that is valid
//! for every input.
//!
//! Loops with fixed bounds are unrolled, and fixed indices are resolved. An assertion becomes a
//! guard. A template's branch on an input becomes a select between the results of both arms, and a
//! function with such a branch, loop or index stays a call. No input's value is ever seen.

mod branch;
mod graph;
mod range;

use std::collections::TryReserveError;

pub use graph::{Graph, Id, Node};
pub use range::Range;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Declined;
use super::arithmetic::{Field, Operator};
use super::cells::Cells;
use super::code::{Branch, ELEMENT_BYTES};
use super::machine::{Frame, Logged, Machine, Mode, Stop};
use super::program::{Callee, Program};
use super::value::Value;
use super::words::{STACK_TOP, Words};
use crate::headroom::Headroom;
use crate::limits::Budget;

/// What a node takes while a trace is made.
const NODE_BYTES: u64 = 32;
const MOST_NODES: usize = if usize::BITS < 64 { 1 << 24 } else { 1 << 27 };
/// A trace's arrays are reserved for this many nodes at a time, and for the few that one step adds.
const NODES_PER_RESERVATION: usize = 1 << 15;
const MOST_NODES_PER_STEP: usize = 1 << 8;

/// What a circuit does.
pub struct Trace {
    pub graph: Graph,
    pub wires: Vec<Id>,
    pub guards: Vec<Id>,
    pub calls: Vec<Call>,
    /// Each part of the log, with the bit that says whether it is printed.
    pub log: Vec<(Id, Logged<Id>)>,
    /// Where components start and end: the next node, and the depth of nesting outside.
    pub boundaries: Vec<(Id, u32)>,
}

impl Trace {
    fn try_reserve(&mut self, nodes: usize) -> Result<(), TryReserveError> {
        self.graph.try_reserve(nodes)?;
        self.guards.try_reserve(nodes)?;
        self.calls.try_reserve(nodes)?;
        self.log.try_reserve(nodes)?;
        self.boundaries.try_reserve(nodes)
    }
}

/// A function that is left to the interpreter.
pub struct Call {
    pub site: CallSite,
    /// The bit that says whether the call is made.
    pub condition: Id,
    /// The start of its frame, less what is unset.
    pub arguments: Vec<Option<Id>>,
}

/// The words that a call starts from.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CallSite {
    pub function: u32,
    /// The least size that the memory has here, whatever the input.
    pub pages: u32,
    pub frame: u32,
    pub result: u32,
    pub result_len: u32,
}

/// Traces a circuit, unless a template's own loop or index depends on an input.
///
/// If it declines for lack of memory instead, `headroom` says so.
pub fn trace(program: &Program, budget: &Budget, headroom: &Headroom) -> Result<Trace, Declined> {
    let cells = Cells::for_run(program, true).map_err(|_| headroom.refuse())?;
    let words = Words::for_run(program).map_err(|_| headroom.refuse())?;
    headroom.probe(0)?;
    let (wires, guards, calls, log, boundaries) = Default::default();
    let tracer = Tracer {
        field: &program.field,
        budget,
        headroom,
        reserved: NODES_PER_RESERVATION,
        trace: Trace { graph: Graph::new(), wires, guards, calls, log, boundaries },
        condition: graph::ONE,
        open_arms: 0,
        component_depth: 0,
        is_in_function: false,
        calls_seen: 0,
        arguments_kept: 0,
        untraceable: FxHashSet::default(),
    };
    let mut machine = Machine::new(program, cells, words, tracer, budget);
    let outcome = record(&mut machine);
    // Lack of memory may have left a function as a call, so the trace is dropped rather than kept
    // in a slower form.
    if machine.cells.was_refused() || headroom.was_refused() {
        return Err(headroom.refuse());
    }
    budget.check().map_err(|_| Declined)?;
    outcome.map(|()| machine.mode.trace)
}

fn record(machine: &mut Tracing<'_, '_>) -> Result<(), Declined> {
    let program = machine.program;
    for signal in program.all_input_signals().ok_or(Declined)? {
        let input = machine.mode.trace.graph.push(Node::Input(signal as u32), Range::ANY);
        machine.cells.set(signal, Value::Unknown(input));
        machine.mode.check_size()?;
    }
    machine.run_circuit()?;

    let (tracer, signals) = (&mut machine.mode, program.wire_signals());
    tracer.trace.wires.try_reserve_exact(signals.len()).map_err(|_| tracer.headroom.refuse())?;
    for signal in signals {
        let signal =
            Some(u32::from_le_bytes(*signal) as usize).filter(|&s| s < program.signal_count());
        let wire = tracer.trace.graph.id(machine.cells.get(signal.ok_or(Declined)?));
        tracer.trace.wires.push(wire.ok_or(Declined)?);
        tracer.check_size()?;
    }
    Ok(())
}

struct Tracer<'a> {
    field: &'a Field,
    budget: &'a Budget,
    headroom: &'a Headroom,
    /// The trace's size at which its arrays are next reserved.
    reserved: usize,
    trace: Trace,
    /// The bit that says whether the code being traced is reached.
    condition: Id,
    open_arms: usize,
    component_depth: u32,
    is_in_function: bool,
    calls_seen: u64,
    /// How many arguments the trace's calls have together.
    arguments_kept: usize,
    /// The functions that have had to stay calls.
    untraceable: FxHashSet<u32>,
}

impl Tracer<'_> {
    /// Requires `holds` to be true wherever the current code is reached.
    fn guard(&mut self, holds: Id) {
        let graph = &mut self.trace.graph;
        let holds = graph.truth(holds);
        let holds = graph.select(self.condition, holds, graph::ONE);
        if holds != graph::ONE {
            self.trace.guards.push(graph.push(Node::Guard([holds]), Range::ANY));
        }
    }

    /// Follows each step that adds to the trace, and makes room for the next.
    fn check_size(&mut self) -> Result<(), Stop> {
        // An argument takes a quarter of what a node does.
        let nodes = self.trace.graph.nodes.len() + self.trace.log.len() + self.arguments_kept / 4;
        if nodes > MOST_NODES || !self.budget.grants(nodes as u64 * NODE_BYTES) {
            return Err(Stop::Declined);
        }
        if nodes >= self.reserved {
            self.reserve_from(nodes)?;
        }
        Ok(())
    }

    #[cold]
    fn reserve_from(&mut self, nodes: usize) -> Result<(), Declined> {
        let reserved = self.trace.try_reserve(NODES_PER_RESERVATION + MOST_NODES_PER_STEP);
        reserved.map_err(|_| self.headroom.refuse())?;
        self.headroom.probe(0)?;
        self.reserved = nodes + NODES_PER_RESERVATION;
        Ok(())
    }

    fn mark_boundary(&mut self) {
        let (next, depth) = (self.trace.graph.nodes.len() as Id, self.component_depth);
        match self.trace.boundaries.last_mut() {
            Some((last, last_depth)) if *last == next => *last_depth = depth.min(*last_depth),
            _ => self.trace.boundaries.push((next, depth)),
        }
    }
}

impl Mode for Tracer<'_> {
    const PAUSES: bool = true;

    fn operate(&mut self, mut operator: Operator, a: Value, mut b: Value) -> Result<Value, Stop> {
        if let (Operator::Div, Some(divisor)) = (operator, b.element(self.field)) {
            (operator, b) = (Operator::Mul, Value::of(self.field, self.field.invert(&divisor)));
        }
        let b = self.trace.graph.id(b);
        if matches!(operator, Operator::Quotient | Operator::Remainder) {
            self.guard(b.ok_or(Declined)?);
        }
        let graph = &mut self.trace.graph;
        let (Some(a), Some(b)) = (graph.id(a), b) else {
            return self.check_size().map(|()| Value::Unset);
        };
        let result = graph.apply(operator, a, b);
        let value = graph.value(result);
        self.check_size().map(|()| value)
    }

    fn branch(
        machine: &mut Machine<'_, Self>,
        frame: &mut Frame<'_>,
        (position, branch): (usize, Branch),
        condition: Id,
    ) -> Result<usize, Stop> {
        machine.mode.check_size()?;
        branch::follow(machine, frame, position, branch, condition)
    }

    fn call(
        machine: &mut Machine<'_, Self>,
        function: u32,
        arguments: [u32; 2],
    ) -> Result<u32, Stop> {
        machine.mode.calls_seen += 1;
        if machine.mode.is_in_function {
            return machine.call(function, arguments);
        }
        let calls_before = machine.mode.calls_seen;
        let callee = machine.program.callees.get(function as usize);
        let result = match callee {
            // Only circom's functions take two words: their result's address and length.
            Some(Callee::Defined(callee)) if callee.arity.parameters == 2 => {
                call_function(machine, function, arguments)
            }
            _ => call_component(machine, function, arguments),
        };
        // A callee that made no call has no frame, since reserving one is a call. Otherwise its
        // frame is dead now, and is dropped.
        if machine.mode.calls_seen > calls_before {
            let top = machine.cells.stack_cell(machine.words.stack_top)?;
            machine.forget_from(top)?;
        }
        result
    }

    /// Words cannot be merged by a select, so inside an arm only the stack's top may be stored.
    fn may_store(&self, address: u32) -> bool {
        address == STACK_TOP || self.open_arms == 0
    }

    fn log(&mut self, item: Logged<Value>) -> Result<(), Stop> {
        let item = item.try_map(|value| self.trace.graph.id(value)).ok_or(Declined)?;
        self.trace.log.push((self.condition, item));
        self.check_size()
    }
}

type Tracing<'a, 'b> = Machine<'a, Tracer<'b>>;

fn call_component(
    machine: &mut Tracing<'_, '_>,
    function: u32,
    arguments: [u32; 2],
) -> Result<u32, Stop> {
    machine.mode.mark_boundary();
    machine.mode.component_depth += 1;
    let result = machine.call(function, arguments);
    machine.mode.component_depth -= 1;
    machine.mode.mark_boundary();
    result
}

/// Traces a function that a template calls, or else takes back the attempt and records the call.
fn call_function(
    machine: &mut Tracing<'_, '_>,
    function: u32,
    [result, result_len]: [u32; 2],
) -> Result<u32, Stop> {
    let (frame, pages) = (machine.words.stack_top, machine.cells.pages());
    let cells = machine.cells.stack_cell(frame)?..machine.cells.end();
    machine.fuel.burn_for_cells(cells.len())?;
    machine.mode.headroom.claim(cells.len() * size_of::<(Value, Option<Id>)>())?;
    let arguments: Vec<Value> = cells.map(|cell| machine.cells.get(cell)).collect();
    let depends_on_inputs = arguments.iter().any(|value| matches!(value, Value::Unknown(_)));
    if !(depends_on_inputs && machine.mode.untraceable.contains(&function)) {
        let (guards, log) = (machine.mode.trace.guards.len(), machine.mode.trace.log.len());
        machine.mode.is_in_function = true;
        let outcome = machine.call(function, [result, result_len]);
        machine.mode.is_in_function = false;
        if outcome != Err(Stop::Declined) || !depends_on_inputs {
            return outcome;
        }
        machine.mode.trace.guards.truncate(guards);
        machine.mode.trace.log.truncate(log);
        machine.mode.untraceable.insert(function);
        machine.words.stack_top = frame;
    }

    let tracer = &mut machine.mode;
    tracer.calls_seen += 1;
    tracer.arguments_kept += arguments.len();
    let mut ids = Vec::with_capacity(arguments.len());
    for argument in arguments {
        ids.push(tracer.trace.graph.id(argument));
        tracer.check_size()?;
    }
    let call = tracer.trace.graph.push(Node::Call(tracer.trace.calls.len() as u32), Range::ANY);
    let site = CallSite { function, pages, frame, result, result_len };
    tracer.trace.calls.push(Call { site, condition: tracer.condition, arguments: ids });
    for element in 0..result_len {
        tracer.check_size()?;
        let address = element.checked_mul(ELEMENT_BYTES).and_then(|at| at.checked_add(result));
        let cell = machine.cells.writable(address.ok_or(Declined)?)?;
        let id = tracer.trace.graph.push(Node::Result { call: [call], element }, Range::ANY);
        machine.cells.set(cell, Value::Unknown(id));
    }
    tracer.check_size().map(|()| 0)
}
