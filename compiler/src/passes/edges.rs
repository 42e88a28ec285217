//! The edges into each block, and values that are given parameters where their paths meet.

use crate::Table;
use crate::analysis::Flow;
use crate::ir::{BlockId, Builder, Edge, Function, Op, Type, Value};
use rustc_hash::FxHashMap;

/// An edge, as its block and its position in the exit of that.
pub type EdgeId = (BlockId, usize);

/// The edges into each block from those that can be reached.
pub struct Incoming(pub Table<BlockId, Vec<EdgeId>>);

impl Incoming {
    pub fn of(function: &Function, flow: &Flow) -> Self {
        let mut incoming = function.blocks.parallel(Vec::new());
        for &block in &flow.order {
            let edges = function.blocks[block].exit.edges.iter().enumerate();
            edges.for_each(|(position, edge)| incoming[edge.to].push((block, position)));
        }
        Self(incoming)
    }

    /// A block that runs exactly when an edge is taken, and ends with it. The edge is of no indirect jump.
    pub fn block_on(&mut self, function: &mut Function, (from, position): EdgeId) -> BlockId {
        if function.blocks[from].exit.edges.len() == 1 {
            return from;
        }
        let (block, line) = (function.add_block(), function.blocks[from].exit.line);
        let Edge { to, arguments } =
            std::mem::replace(&mut function.blocks[from].exit.edges[position], block.into());
        function.blocks[block].is_cold = function.blocks[from].is_cold;
        Builder { function, block, line }.jump(to, &arguments);
        self.0.push(vec![(from, position)]);
        let old = self.0[to].iter_mut().filter(|edge| **edge == (from, position));
        old.for_each(|edge| *edge = (block, 0));
        block
    }
}

/// A value that is made in several blocks.
pub struct Variable {
    ty: Type,
    /// What it is at the end of each block that makes it.
    made: FxHashMap<BlockId, Value>,
    /// What it is at the start of each block that has been asked about.
    found: FxHashMap<BlockId, Value>,
}

impl Variable {
    pub fn new(ty: Type, made: FxHashMap<BlockId, Value>) -> Self {
        Self { ty, made, found: FxHashMap::default() }
    }

    /// What it is at the end of a block. Some of the parameters that this adds may be needless.
    pub fn after(&mut self, function: &mut Function, incoming: &Incoming, block: BlockId) -> Value {
        let mut joins = Vec::new();
        let value = self.trace(function, incoming, block, &mut joins);
        while let Some(join) = joins.pop() {
            for &(from, position) in &incoming.0[join] {
                let argument = self.trace(function, incoming, from, &mut joins);
                function.blocks[from].exit.edges[position].arguments.push(argument);
            }
        }
        value
    }

    /// The same, but a new parameter's block is only added to `joins`.
    fn trace(
        &mut self,
        function: &mut Function,
        incoming: &Incoming,
        mut block: BlockId,
        joins: &mut Vec<BlockId>,
    ) -> Value {
        let mut path = Vec::new();
        let value = loop {
            if let Some(&value) = self.made.get(&block).or(self.found.get(&block)) {
                break value;
            }
            path.push(block);
            match incoming.0[block][..] {
                [] => break function.floating(Op::Undefined, self.ty),
                [(first, _), ref others @ ..] if others.iter().all(|other| other.0 == first) => {
                    block = first
                }
                _ => {
                    joins.push(block);
                    break function.add_parameter(block, self.ty);
                }
            }
        };
        self.found.extend(path.into_iter().map(|block| (block, value)));
        value
    }
}
