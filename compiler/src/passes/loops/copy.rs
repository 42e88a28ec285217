//! Copies blocks.

use super::nest::{Loop, Way};
use crate::ir::{BlockId, Edge, Exit, ExitKind, Function, Value};
use rustc_hash::FxHashMap;

/// What stands for values in a copy.
#[derive(Clone, Default)]
pub struct Renaming(pub FxHashMap<Value, Value>);

impl Renaming {
    pub fn of(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }

    /// Gives a block's parameters the values of `arguments`.
    pub fn bind(&mut self, function: &Function, block: BlockId, arguments: &[Value]) {
        self.0.extend(function.blocks[block].parameters.iter().zip(arguments));
    }

    /// The arguments of an edge, in the copy.
    pub fn arguments(&self, function: &Function, way: Way) -> Vec<Value> {
        way.edge(function).arguments.iter().map(|&value| self.of(value)).collect()
    }

    /// Appends a copy of an instruction to a block.
    pub fn instruction(&mut self, function: &mut Function, value: Value, to: BlockId) -> Value {
        let mut instruction = function.values[value].clone();
        instruction.operands.iter_mut().for_each(|operand| *operand = self.of(*operand));
        let copy = function.values.push(instruction);
        function.blocks[to].body.push(copy);
        self.0.insert(value, copy);
        copy
    }

    /// Appends copies of one block's instructions to another.
    pub fn body(&mut self, function: &mut Function, from: BlockId, to: BlockId) {
        for value in function.blocks[from].body.clone() {
            self.instruction(function, value, to);
        }
    }

    /// The same, and gives it a copy of the exit.
    pub fn block(&mut self, function: &mut Function, from: BlockId, to: BlockId) {
        self.body(function, from, to);
        let mut exit = function.blocks[from].exit.clone();
        exit.uses_mut().for_each(|value| *value = self.of(*value));
        function.blocks[to].exit = exit;
    }
}

/// A copy of a loop, which nothing leads to yet. It shares the preheader and the blocks after the
/// exits with the original.
pub fn copy_loop(function: &mut Function, shape: &Loop) -> (Loop, Renaming) {
    let blocks: Vec<_> = shape.blocks.iter().map(|_| function.add_block()).collect();
    let places: FxHashMap<_, _> =
        shape.blocks.iter().copied().zip(blocks.iter().copied()).collect();
    let mut names = Renaming::default();
    for (&from, &to) in shape.blocks.iter().zip(&blocks) {
        for parameter in function.blocks[from].parameters.clone() {
            names.0.insert(parameter, function.add_parameter(to, function.type_of(parameter)));
        }
        names.block(function, from, to);
        function.blocks[to].is_cold = function.blocks[from].is_cold;
        for edge in &mut function.blocks[to].exit.edges {
            edge.to = places.get(&edge.to).copied().unwrap_or(edge.to);
        }
    }
    let moved = |way: &Way| Way { from: places[&way.from], ..*way };
    let (back, exits) = (moved(&shape.back), shape.exits.iter().map(moved).collect());
    (Loop { header: blocks[0], back, exits, blocks, ..*shape }, names)
}

/// Makes a block end with a jump.
pub fn jump(function: &mut Function, from: BlockId, edge: Edge) {
    let exit = &mut function.blocks[from].exit;
    *exit = Exit { kind: ExitKind::Jump, edges: vec![edge], line: exit.line, ..Exit::default() };
}
