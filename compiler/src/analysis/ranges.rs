//! The bounds of every integer and the edges that can be taken, found together: conditional constant
//! propagation over ranges and known bits, which also uses the conditions that dominate each block.

use super::known::Known;
use super::{Bounds, Dominators, Flow, Loops};
use crate::Table;
use crate::ir::{Binary, BlockId, Function, Module, Op, Value};

/// The rounds in which a value that is not a sum may grow a step at a time.
const PATIENT_ROUNDS: usize = 2;
/// The rounds after which nothing is assumed of what goes round a loop.
const ROUNDS: usize = 7;

/// An edge after which the next block is sure to take one of its own.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Shortcut {
    pub from: BlockId,
    pub edge: usize,
    pub next_edge: usize,
}

/// What is known of a function's integers.
pub struct Ranges {
    /// The bounds of each value where it is made.
    pub values: Table<Value, Bounds>,
    /// Those of the first two operands of each instruction, where it is.
    pub operands: Table<Value, [Bounds; 2]>,
    /// The edge of each block that alone can be taken.
    pub only_edges: Table<BlockId, Option<usize>>,
    /// The edges that decide the exit of a block that was asked about.
    pub shortcuts: Vec<Shortcut>,
}

struct Search<'a> {
    known: Known<'a>,
    dominators: &'a Dominators,
    /// Each block's position in the walk.
    ranks: Table<BlockId, usize>,
    /// The only edge by which each block can first be entered.
    entries: Table<BlockId, Option<(BlockId, usize)>>,
    /// The depth of each block in loops.
    depths: Table<BlockId, u32>,
    /// What edges that lead back in the walk are taken to bring, and whether any is taken.
    assumed: Arrivals,
}

/// What edges bring to blocks.
#[derive(Clone)]
struct Arrivals {
    parameters: Table<Value, Option<Bounds>>,
    blocks: Table<BlockId, bool>,
}

impl Arrivals {
    fn none(function: &Function) -> Self {
        Self { parameters: function.values.parallel(None), blocks: function.blocks.parallel(false) }
    }

    fn add(&mut self, parameter: Value, bounds: Bounds) {
        let known = &mut self.parameters[parameter];
        *known = Some(known.map_or(bounds, |known| known.or(bounds)));
    }
}

impl Ranges {
    /// Analyses a function.
    pub fn of(function: &Function, flow: &Flow, module: &Module) -> Self {
        Self::with_shortcuts(function, flow, module, |_| false)
    }

    /// The same, with the shortcuts through each block that `is_asked`, which must end with a branch
    /// or a switch and have no edge that leads back to it.
    pub fn with_shortcuts(
        function: &Function,
        flow: &Flow,
        module: &Module,
        is_asked: impl Fn(BlockId) -> bool,
    ) -> Self {
        let dominators = &Dominators::of(flow);
        let mut search = Search::new(function, flow, dominators, module);
        let values = search.known.bounds.clone();
        let unknown = Bounds::all(crate::ir::Type::I64);
        let (operands, only_edges) =
            (values.parallel([unknown; 2]), function.blocks.parallel(None));
        let mut ranges = Self { values, operands, only_edges, shortcuts: Vec::new() };
        search.settle(flow);
        search.walk(Some((&mut ranges, &is_asked)));
        ranges
    }
}

impl<'a> Search<'a> {
    fn new(
        function: &'a Function,
        flow: &Flow,
        dominators: &'a Dominators,
        module: &'a Module,
    ) -> Self {
        let (mut ranks, mut entries) =
            (function.blocks.parallel(0), function.blocks.parallel(None));
        let mut is_entered = function.blocks.parallel(false);
        for (rank, &block) in dominators.preorder.iter().enumerate() {
            ranks[block] = rank;
            for (position, edge) in function.blocks[block].exit.edges.iter().enumerate() {
                if !dominators.dominates(edge.to, block) {
                    let is_first = !std::mem::replace(&mut is_entered[edge.to], true);
                    entries[edge.to] = is_first.then_some((block, position));
                }
            }
        }
        let loops = Loops::of(flow, dominators);
        let depths = function.blocks.ids().map(|block| loops.depth(block)).collect();
        let (known, assumed) = (Known::new(function, module), Arrivals::none(function));
        Self { known, dominators, ranks, entries, depths, assumed }
    }

    /// Finds what goes round the loops.
    fn settle(&mut self, flow: &Flow) {
        let function = self.known.function;
        let mut returning = Vec::new();
        for &block in &flow.order {
            let edges = function.blocks[block].exit.edges.iter();
            returning.extend(edges.filter(|edge| self.ranks[edge.to] <= self.ranks[block]));
        }
        let is_sum = |value: Value| {
            matches!(function.values[value].op, Op::Binary(Binary::Add | Binary::Subtract, _))
        };
        for round in (0..ROUNDS).take_while(|_| !returning.is_empty()) {
            let ((found, used), mut is_settled) = (self.walk(None), true);
            for edge in returning.iter().filter(|edge| found.blocks[edge.to]) {
                is_settled &= used.blocks[edge.to];
                self.assumed.blocks[edge.to] = true;
                for (&parameter, &argument) in
                    function.blocks[edge.to].parameters.iter().zip(&edge.arguments)
                {
                    let Some(new) = found.parameters[parameter] else { continue };
                    let old = used.parameters[parameter].unwrap_or(new);
                    is_settled &= old.or(new) == old;
                    let grown =
                        match round < PATIENT_ROUNDS && !is_sum(argument) || old.or(new) == old {
                            true => old.or(new),
                            false => old.widened(new, function.type_of(parameter)),
                        };
                    self.assumed.add(parameter, grown);
                }
            }
            if is_settled {
                self.assumed = found;
                return;
            }
        }
        for edge in returning {
            self.assumed.blocks[edge.to] = true;
            for &parameter in &function.blocks[edge.to].parameters {
                self.assumed.add(parameter, Bounds::all(function.type_of(parameter)));
            }
        }
    }

    /// Goes once through the function. Returns what edges bring back, and what blocks were taken to get.
    fn walk(
        &mut self,
        mut record: Option<(&mut Ranges, &dyn Fn(BlockId) -> bool)>,
    ) -> (Arrivals, Arrivals) {
        let (function, known) = (self.known.function, &mut self.known);
        let (mut back, mut arrived) = (Arrivals::none(function), self.assumed.clone());
        let mut scopes: Vec<(BlockId, usize)> = Vec::new();
        arrived.blocks[function.entry()] = true;
        for &id in &self.dominators.preorder {
            if !arrived.blocks[id] {
                continue;
            }
            while let Some((_, mark)) =
                scopes.pop_if(|(outer, _)| !self.dominators.dominates(*outer, id))
            {
                known.return_to(mark);
            }
            scopes.push((id, known.mark()));
            self.entries[id].into_iter().for_each(|(from, position)| known.follow(from, position));
            let block = &function.blocks[id];
            for &parameter in &block.parameters {
                known.bounds[parameter] = arrived.parameters[parameter]
                    .unwrap_or(Bounds::all(function.type_of(parameter)));
            }
            for &value in block.body.iter().filter(|&&value| function.type_of(value).is_integer()) {
                known.bounds[value] = known.evaluate(value, |operand| operand);
            }
            let only = block.exit.operands.first().and_then(|&tested| known.only_edge(id, tested));
            if let Some((ranges, _)) = &mut record {
                ranges.only_edges[id] = only;
                for &value in block.parameters.iter().chain(&block.body) {
                    ranges.values[value] = known.bounds[value];
                    let operands =
                        ranges.operands[value].iter_mut().zip(&function.values[value].operands);
                    operands.for_each(|(bounds, &operand)| *bounds = known.bounds[operand]);
                }
            }
            for (position, edge) in block.exit.edges.iter().enumerate() {
                // To wait until a loop is seen to end would take some rounds for each loop in a row.
                let is_granted = record.is_none() && self.depths[edge.to] < self.depths[id];
                if only.is_some_and(|only| only != position) && !is_granted {
                    continue;
                }
                let arrivals =
                    if self.ranks[edge.to] <= self.ranks[id] { &mut back } else { &mut arrived };
                arrivals.blocks[edge.to] = true;
                let asker = record.as_mut().filter(|(_, is_asked)| is_asked(edge.to));
                if edge.arguments.is_empty() && asker.is_none() {
                    continue;
                }
                let mark = known.mark();
                known.follow(id, position);
                for (&parameter, &argument) in
                    function.blocks[edge.to].parameters.iter().zip(&edge.arguments)
                {
                    arrivals.add(parameter, known.bounds[argument]);
                }
                if let Some((ranges, _)) = asker {
                    let next = known.only_edge_after(edge);
                    ranges.shortcuts.extend(next.map(|next_edge| Shortcut {
                        from: id,
                        edge: position,
                        next_edge,
                    }));
                }
                known.return_to(mark);
            }
        }
        known.return_to(0);
        (back, arrived)
    }
}
