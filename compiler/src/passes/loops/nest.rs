//! The form in which loops are worked on.
//!
//! Each loop is entered from one block that leads nowhere else, and has one edge back. Each edge out
//! leads to a block of its own, and is the only way for the loop's values to [get out](super::closure).

use super::closure;
use crate::Table;
use crate::analysis::{Aliases, Dominators, Flow, Frequencies, LoopId, Loops};
use crate::ir::{BlockId, Builder, Edge, ExitKind, Function, Op, Value};
use crate::passes::Context;
use rustc_hash::FxHashSet;
use std::cell::OnceCell;
use std::rc::Rc;

/// A loop with this many levels of others inside it is left alone.
const TOO_HIGH: u32 = 8;

/// The place of an edge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Way {
    pub from: BlockId,
    pub position: usize,
}

impl Way {
    pub fn edge(self, function: &Function) -> &Edge {
        &function.blocks[self.from].exit.edges[self.position]
    }

    pub fn edge_mut(self, function: &mut Function) -> &mut Edge {
        &mut function.blocks[self.from].exit.edges[self.position]
    }

    /// Gives a value to the block that only this edge leads to, and returns its name there.
    pub fn pass(self, function: &mut Function, value: Value) -> Value {
        self.edge_mut(function).arguments.push(value);
        function.add_parameter(self.edge(function).to, function.type_of(value))
    }
}

/// The edges that leave a block.
pub fn ways(function: &Function, from: BlockId) -> impl Iterator<Item = Way> + use<> {
    (0..function.blocks[from].exit.edges.len()).map(move |position| Way { from, position })
}

/// A loop in that form.
#[derive(Clone)]
pub struct Loop {
    pub id: LoopId,
    pub header: BlockId,
    /// The jump from the preheader.
    pub entry: Way,
    /// The edge from the latch.
    pub back: Way,
    /// Its blocks and those of the loops inside it, in reverse postorder.
    pub blocks: Vec<BlockId>,
    pub exits: Vec<Way>,
    /// The levels of loops inside it.
    pub height: u32,
}

impl Loop {
    /// The instructions of its blocks.
    pub fn instructions<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|&block| &function.blocks[block].body).copied()
    }

    /// Those, and the parameters of its blocks.
    pub fn values(&self, function: &Function) -> FxHashSet<Value> {
        let parameters = self.blocks.iter().flat_map(|&block| &function.blocks[block].parameters);
        parameters.copied().chain(self.instructions(function)).collect()
    }

    /// About how many instructions a copy of it would take, if it can be copied.
    pub fn size(&self, function: &Function) -> Option<usize> {
        self.blocks.iter().map(|&block| copied_size(function, block)).sum()
    }

    /// Whether any of its instructions has an operation that passes a test.
    pub fn has(&self, function: &Function, test: impl Fn(&Op) -> bool) -> bool {
        self.instructions(function).any(|value| test(&function.values[value].op))
    }

    pub fn calls(&self, function: &Function) -> bool {
        self.has(function, |op| matches!(op, Op::Call(_)))
    }

    /// The edge out of the branch that also leads back.
    pub fn last_exit(&self, function: &Function) -> Option<Way> {
        let exit = self.exits.iter().find(|exit| exit.from == self.back.from)?;
        (function.blocks[exit.from].exit.kind == ExitKind::Branch).then_some(*exit)
    }

    /// The first and the next value of a parameter of the header.
    pub fn sources(&self, function: &Function, parameter: Value) -> Option<[Value; 2]> {
        let parameters = &function.blocks[self.header].parameters;
        let index = parameters.iter().position(|&other| other == parameter)?;
        Some([self.entry, self.back].map(|way| way.edge(function).arguments[index]))
    }

    /// The end of the preheader.
    pub fn before<'a>(&self, function: &'a mut Function) -> Builder<'a> {
        let line = function.blocks[self.back.from].exit.line;
        Builder { function, block: self.entry.from, line }
    }

    /// The end of the latch.
    pub fn at_end<'a>(&self, function: &'a mut Function) -> Builder<'a> {
        Builder { block: self.back.from, ..self.before(function) }
    }

    /// Adds a variable that starts as `first`. `advance` appends its next value to the latch.
    /// Returns its value in a turn, and the next.
    pub fn add_variable(
        &self,
        function: &mut Function,
        first: Value,
        advance: impl FnOnce(&mut Builder, Value) -> Value,
    ) -> [Value; 2] {
        let parameter = self.entry.pass(function, first);
        let next = advance(&mut self.at_end(function), parameter);
        self.back.edge_mut(function).arguments.push(next);
        [parameter, next]
    }
}

/// About how many instructions a copy of a block would take. Assembly may hold labels, so it has none.
pub fn copied_size(function: &Function, block: BlockId) -> Option<usize> {
    let block = &function.blocks[block];
    let size = |&value: &Value| match &function.values[value].op {
        Op::Assembly(assembly) if assembly.template.contains(':') => None,
        Op::Call(signature) => Some(2 + signature.parameters.len()),
        Op::CopyMemory(..) | Op::ClearMemory(..) => Some(8),
        Op::Copy | Op::Result(_) => Some(0),
        _ => Some(1),
    };
    let body: Option<usize> = block.body.iter().map(size).sum();
    Some(body.filter(|_| block.label.is_none())? + block.exit.edges.len().saturating_sub(1))
}

/// A function's loops.
pub struct Nest {
    pub flow: Flow,
    pub dominators: Dominators,
    pub tree: Loops,
    /// Those that can be worked on, each before those around it.
    pub loops: Vec<Loop>,
    aliases: OnceCell<Aliases>,
    frequencies: OnceCell<Frequencies>,
}

/// A function's loops, as the last pass left them if it was one of these and changed nothing.
#[derive(Default)]
pub struct Memory {
    nest: Option<Option<Rc<Nest>>>,
    is_in_use: bool,
}

impl Memory {
    /// Forgets the loops, unless the pass that has just run has asked for them.
    pub fn end_pass(&mut self) {
        let is_kept = std::mem::take(&mut self.is_in_use);
        self.nest.take_if(|_| !is_kept);
    }
}

impl Nest {
    /// Puts a function's loops in form, if it has any that can be worked on.
    pub fn of(function: &mut Function, context: &mut Context) -> Option<Rc<Self>> {
        context.loops.is_in_use = true;
        context.loops.nest.get_or_insert_with(|| Self::prepare(function).map(Rc::new)).clone()
    }

    /// What addresses lead to. It is to be asked for before a pass changes anything.
    pub fn aliases(&self, function: &Function, context: &Context) -> &Aliases {
        self.aliases.get_or_init(|| Aliases::of(function, &self.flow, context.module))
    }

    /// How often blocks run, likewise.
    pub fn frequencies(&self, function: &Function) -> &Frequencies {
        self.frequencies.get_or_init(|| Frequencies::of(function, &self.flow, &self.tree))
    }

    fn prepare(function: &mut Function) -> Option<Self> {
        let flow = Flow::of(function);
        let is_met_again = |&block: &BlockId| {
            flow.predecessors[block].iter().any(|&from| flow.position[from] >= flow.position[block])
        };
        // A block whose address is taken can have no parameters.
        let is_fixed_join = |&block: &BlockId| {
            function.blocks[block].label.is_some() && flow.predecessors[block].len() > 1
        };
        let returns_twice = |op: &Op| matches!(op, Op::Call(signature) if signature.returns_twice);
        if !flow.order.iter().any(is_met_again)
            || flow.order.iter().any(is_fixed_join)
            || function.values.iter().any(|instruction| returns_twice(&instruction.op))
        {
            return None;
        }
        let mut nest = Self::find(flow);
        let blocks = function.blocks.len();
        nest.add_blocks(function);
        if function.blocks.len() > blocks {
            nest = Self::find(Flow::of(function));
        }
        nest.list(function);
        closure::close(function, &nest);
        (!nest.loops.is_empty()).then_some(nest)
    }

    fn find(flow: Flow) -> Self {
        let dominators = Dominators::of(&flow);
        let (loops, aliases, frequencies) = Default::default();
        Self { tree: Loops::of(&flow, &dominators), flow, dominators, loops, aliases, frequencies }
    }

    /// Whether a block is in a loop.
    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        let depth = self.tree.all[id].depth;
        let mut around = self.tree.around(block);
        around.find(|&other| self.tree.all[other].depth <= depth) == Some(id)
    }

    /// The blocks of a loop that are in no loop inside it.
    pub fn own_blocks(&self, shape: &Loop) -> Vec<BlockId> {
        let is_own = |&block: &BlockId| self.tree.innermost[block] == Some(shape.id);
        shape.blocks.iter().copied().filter(is_own).collect()
    }

    /// Whether every turn that goes round again passes a block.
    pub fn is_always_passed(&self, shape: &Loop, block: BlockId) -> bool {
        self.dominators.dominates(block, shape.back.from)
    }

    /// Whether a loop has no cycle inside it, be that a loop or not.
    pub fn is_flat(&self, function: &Function, shape: &Loop) -> bool {
        let leads_on = |way: Way| {
            way == shape.back
                || !self.contains(shape.id, way.edge(function).to)
                || self.flow.position[way.edge(function).to] > self.flow.position[way.from]
        };
        shape.height == 0 && shape.blocks.iter().flat_map(|&id| ways(function, id)).all(leads_on)
    }

    /// The height of each loop. Edges of an indirect jump cannot be split, so that counts as too high.
    fn heights(&self, function: &Function) -> Table<LoopId, u32> {
        let mut heights = self.tree.all.parallel(0);
        for &block in &self.flow.order {
            if function.blocks[block].exit.kind == ExitKind::Indirect {
                self.tree.innermost[block].into_iter().for_each(|id| heights[id] = TOO_HIGH);
            }
        }
        for (id, inner) in self.tree.all.entries() {
            let above = heights[id] + 1;
            inner.parent.into_iter().for_each(|outer| heights[outer] = heights[outer].max(above));
        }
        heights
    }

    fn add_blocks(&self, function: &mut Function) {
        let heights = self.heights(function);
        // The edges into each loop's header from outside, and from inside.
        let mut meeting = self.tree.all.parallel([Vec::new(), Vec::new()]);
        for &from in &self.flow.order {
            let around = self.tree.innermost[from].filter(|&id| heights[id] < TOO_HIGH);
            for mut way in ways(function, from) {
                let to = way.edge(function).to;
                if around.is_some_and(|id| !self.contains(id, to))
                    && self.flow.predecessors[to].len() > 1
                {
                    way = Way { from: gather(function, &[way]), position: 0 };
                }
                if let Some(id) = self.tree.innermost[to]
                    && self.tree.all[id].header == to
                    && heights[id] < TOO_HIGH
                {
                    meeting[id][usize::from(self.contains(id, from))].push(way);
                }
            }
        }
        for [entries, backs] in meeting.iter().filter(|[entries, _]| !entries.is_empty()) {
            if entries.len() > 1 || function.blocks[entries[0].from].exit.kind != ExitKind::Jump {
                gather(function, entries);
            }
            if backs.len() > 1 {
                gather(function, backs);
            }
        }
    }

    fn list(&mut self, function: &Function) {
        let heights = self.heights(function);
        let mut members = self.tree.all.parallel(Vec::new());
        for &block in &self.flow.order {
            let around = self.tree.around(block).take_while(|&id| heights[id] < TOO_HIGH);
            around.for_each(|id| members[id].push(block));
        }
        for id in self.tree.all.ids().filter(|&id| heights[id] < TOO_HIGH) {
            let (header, blocks) = (self.tree.all[id].header, std::mem::take(&mut members[id]));
            let [entry, back] = [0, 1].map(|index| {
                ways(function, self.flow.predecessors[header][index])
                    .find(|way| way.edge(function).to == header)
                    .expect("a predecessor has an edge")
            });
            let all = blocks.iter().flat_map(|&block| ways(function, block));
            let exits = all.filter(|way| !self.contains(id, way.edge(function).to)).collect();
            self.loops.push(Loop { id, header, entry, back, blocks, exits, height: heights[id] });
        }
    }
}

/// Leads edges that go to one block through a new one, which is returned.
pub fn gather(function: &mut Function, ways: &[Way]) -> BlockId {
    let (between, mut onward) = (function.add_block(), ways[0].edge(function).clone());
    let differs = |index: usize| {
        ways.iter().any(|way| way.edge(function).arguments[index] != onward.arguments[index])
    };
    let differing: Vec<_> = (0..onward.arguments.len()).filter(|&index| differs(index)).collect();
    for way in ways {
        let edge = way.edge_mut(function);
        let arguments = differing.iter().map(|&index| edge.arguments[index]).collect();
        *edge = Edge { to: between, arguments };
    }
    for index in differing {
        let ty = function.type_of(onward.arguments[index]);
        onward.arguments[index] = function.add_parameter(between, ty);
    }
    let line = function.blocks[ways[0].from].exit.line;
    function.blocks[between].is_cold = function.blocks[onward.to].is_cold;
    Builder { function, block: between, line }.jump(onward.to, &onward.arguments);
    between
}

/// Makes an instruction a copy of another value, where it stands.
pub fn replace(function: &mut Function, value: Value, with: Value) {
    let instruction = &mut function.values[value];
    (instruction.op, instruction.operands) = (Op::Copy, [with][..].into());
}

/// Lets `build` put instructions at the start of a block.
pub fn prepend<T>(
    function: &mut Function,
    block: BlockId,
    build: impl FnOnce(&mut Builder) -> T,
) -> T {
    let body = std::mem::take(&mut function.blocks[block].body);
    let line =
        body.first().map_or(function.blocks[block].exit.line, |&first| function.values[first].line);
    let result = build(&mut Builder { function, block, line });
    function.blocks[block].body.extend(body);
    result
}
