//! From a trace to a tape: dead code elimination, partitioning into tasks, and level scheduling.
//!
//! A task's level is one more than that of the latest task it reads from, so the tasks of one level
//! can run in parallel.

use rayon::prelude::*;

use super::lower::lower;
use super::{CallTask, Pool, Slot, Tape, Task};
use crate::headroom::Headroom;
use crate::native::Declined;
use crate::native::arithmetic::Field;
use crate::native::machine::Logged;
use crate::native::trace::{Call, Id, Node, Trace};
use crate::native::value::Value;

/// A node takes at most 7 registers of a kind, and a block has 2^16.
const LONGEST_BLOCK: usize = 1 << 13;
const SHORTEST_CUT: usize = 1 << 10;

/// Bounds on what scheduling takes for each node of the trace, for each constant or input, and for
/// each node of a task while it is lowered. They allow for arrays that have doubled.
const BYTES_PER_NODE: usize = 24;
const BYTES_PER_GIVEN: usize = 80;
const BYTES_PER_LOWERED_NODE: usize = 256;

/// The task of a node that needs none: a constant or an input.
const GIVEN: u32 = u32::MAX;

impl Tape {
    /// Declines only if the system lacks the memory.
    pub fn compile(trace: &Trace, field: &Field, headroom: &Headroom) -> Result<Self, Declined> {
        headroom.claim(trace.graph.nodes.len().saturating_mul(BYTES_PER_NODE))?;
        let is_live = liveness(trace);
        let is_given = |id: &Id| {
            matches!(trace.graph.nodes[*id as usize], Node::Small | Node::Wide(_) | Node::Input(_))
        };
        let live = (0..is_live.len() as Id).filter(|&id| is_live[id as usize]);
        let (mut given, computed): (Vec<Id>, Vec<Id>) = live.partition(is_given);
        let tasks = cut(trace, &computed);
        let (levels, is_shared) = dependencies(trace, &tasks);

        let mut tape = Self {
            first_small: Vec::new(),
            first_wide: Vec::new(),
            inputs: Vec::new(),
            levels: Vec::new(),
            wires: Vec::new(),
            log: Vec::new(),
            largest_result: trace
                .calls
                .iter()
                .map(|c| c.site.result_len as usize)
                .max()
                .unwrap_or(0),
            spare_arrays: Pool::default(),
            spare_registers: Pool::default(),
        };
        let mut slots = vec![None; is_live.len()];
        given.retain(|&id| is_shared[id as usize]);
        headroom.claim(given.len().saturating_mul(BYTES_PER_GIVEN))?;
        for id in given {
            slots[id as usize] = Some(tape.give(trace, id));
        }
        let mut lens = [tape.first_wide.len(), tape.first_small.len()];
        let in_order = levels.iter().flatten().flat_map(|nodes| nodes.iter());
        for &id in in_order.filter(|&&id| is_shared[id as usize]) {
            let is_small = trace.graph.range(id).is_small();
            slots[id as usize] = Some(Slot::new(is_small, lens[usize::from(is_small)]));
            lens[usize::from(is_small)] += 1;
        }

        let slot = |id: Id| slots[id as usize].expect("what another task uses is shared");
        let compile = |nodes: &&[Id]| {
            headroom.claim(nodes.len() * BYTES_PER_LOWERED_NODE)?;
            Ok(match trace.graph.nodes[nodes[0] as usize] {
                Node::Call(call) => {
                    let call = &trace.calls[call as usize];
                    headroom.claim(size_of_val(&*call.arguments))?;
                    Task::Call(call_task(trace, call, &nodes[1..], slot))
                }
                _ => Task::Block(lower(&trace.graph, field, nodes, &slots)),
            })
        };
        let levels = levels.par_iter().map(|level| level.par_iter().map(compile).collect());
        tape.levels = levels.collect::<Result<_, Declined>>()?;
        headroom.claim(size_of_val(&*trace.wires) + 2 * size_of_val(&*trace.log))?;
        tape.wires = trace.wires.iter().copied().map(slot).collect();
        let log = trace.log.iter();
        tape.log = log
            .filter_map(|&(bit, item)| Some((slot(bit), item.try_map(|id| Some(slot(id)))?)))
            .collect();
        Ok(tape)
    }

    /// Puts a constant or an input at the start of a shared array.
    fn give(&mut self, trace: &Trace, id: Id) -> Slot {
        let wide_slot = Slot::new(false, self.first_wide.len());
        match (trace.graph.value(id), trace.graph.nodes[id as usize]) {
            (Value::Small(small), _) => {
                self.first_small.push(small);
                return Slot::new(true, self.first_small.len() - 1);
            }
            (Value::Wide(element), _) => self.first_wide.push(element),
            (_, Node::Input(signal)) => {
                self.inputs.push((signal, wide_slot));
                self.first_wide.push(Default::default());
            }
            _ => unreachable!("only constants and inputs are given"),
        }
        wide_slot
    }
}

fn call_task(trace: &Trace, call: &Call, results: &[Id], slot: impl Fn(Id) -> Slot) -> CallTask {
    let element = |&id: &Id| match trace.graph.nodes[id as usize] {
        Node::Result { element, .. } => element,
        _ => unreachable!("a call's task holds only its results"),
    };
    CallTask {
        site: call.site,
        condition: slot(call.condition),
        arguments: call.arguments.iter().map(|argument| argument.map(&slot)).collect(),
        exports: results.iter().map(element).collect(),
    }
}

fn for_each_operand(trace: &Trace, id: Id, mut visit: impl FnMut(Id)) {
    let node = &trace.graph.nodes[id as usize];
    node.operands().iter().copied().for_each(&mut visit);
    if let Node::Call(call) = node {
        let call = &trace.calls[*call as usize];
        call.arguments.iter().flatten().copied().chain([call.condition]).for_each(visit);
    }
}

/// The nodes that are read once every task has run.
fn outputs(trace: &Trace) -> impl Iterator<Item = Id> {
    let logged = trace.log.iter().flat_map(|&(bit, item)| match item {
        Logged::Value(id) => [bit, id],
        _ => [bit, bit],
    });
    trace.wires.iter().copied().chain(logged)
}

/// A call is live even if its result is not, because it may fail.
fn liveness(trace: &Trace) -> Vec<bool> {
    let mut is_live = vec![false; trace.graph.nodes.len()];
    outputs(trace).chain(trace.guards.iter().copied()).for_each(|id| is_live[id as usize] = true);
    for (id, node) in trace.graph.nodes.iter().enumerate().rev() {
        is_live[id] |= matches!(node, Node::Call(_));
        if is_live[id] {
            for_each_operand(trace, id as Id, |operand| is_live[operand as usize] = true);
        }
    }
    is_live
}

/// Cuts `nodes` into calls and blocks. A long block ends at the outermost component boundary within
/// its size limit, which keeps independent components in different tasks.
fn cut<'a>(trace: &Trace, mut nodes: &'a [Id]) -> Vec<&'a [Id]> {
    let node = |id: &Id| trace.graph.nodes[*id as usize];
    let mut tasks = Vec::new();
    while let Some((first, rest)) = nodes.split_first() {
        let reach = &nodes[..nodes.len().min(LONGEST_BLOCK)];
        let len = match reach.iter().position(|id| matches!(node(id), Node::Call(_))) {
            Some(0) => 1 + rest.iter().take_while(|id| node(id).operands() == [*first]).count(),
            Some(before_call) => before_call,
            None if reach.len() == nodes.len() => reach.len(),
            None => {
                let after = |id: Id| trace.boundaries.partition_point(|(next, _)| *next <= id);
                let within =
                    &trace.boundaries[after(reach[SHORTEST_CUT])..after(nodes[reach.len()])];
                let outermost = within.iter().rev().min_by_key(|(_, depth)| depth);
                outermost.map_or(reach.len(), |(next, _)| reach.partition_point(|id| id < next))
            }
        };
        tasks.extend(nodes.split_off(..len));
    }
    tasks
}

/// The tasks by level, and for each node whether it is needed outside a block of its own.
fn dependencies<'a>(trace: &Trace, tasks: &[&'a [Id]]) -> (Vec<Vec<&'a [Id]>>, Vec<bool>) {
    let nodes = &trace.graph.nodes;
    let mut level_of = vec![GIVEN; nodes.len()];
    let mut is_shared = vec![false; nodes.len()];
    outputs(trace).for_each(|id| is_shared[id as usize] = true);
    let mut levels: Vec<Vec<&[Id]>> = Vec::new();
    for &task in tasks {
        let is_call = matches!(nodes[task[0] as usize], Node::Call(_));
        let mut level = 0;
        for &id in task {
            for_each_operand(trace, id, |operand| {
                // A block holds its own copy of each constant.
                if operand < task[0]
                    && (is_call || !matches!(nodes[operand as usize], Node::Small | Node::Wide(_)))
                {
                    is_shared[operand as usize] = true;
                    level = level.max(level_of[operand as usize].wrapping_add(1));
                }
            });
        }
        task.iter().for_each(|&id| level_of[id as usize] = level);
        levels.resize_with(levels.len().max(level as usize + 1), Vec::new);
        levels[level as usize].push(task);
    }
    (levels, is_shared)
}
