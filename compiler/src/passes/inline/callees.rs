//! A module's functions, callees first, and what the inliner needs to know of each.

use crate::analysis::Flow;
use crate::ir::{Function, Inlining, Module, Op, SymbolId};
use crate::passes::size::function_size;
use crate::passes::unused::{mentions, mentions_in};
use rustc_hash::{FxHashMap, FxHashSet};

/// What it takes to inline a function.
#[derive(Clone, Copy)]
pub struct Shape {
    /// About how many instructions it has.
    pub size: usize,
    /// The bytes of its variables.
    pub frame: u64,
    pub has_loops: bool,
}

impl Shape {
    /// That of a function, if it can be inlined at all.
    pub fn of(function: &Function) -> Option<Self> {
        let (flow, mut slots) = (Flow::of(function), FxHashSet::default());
        for value in function
            .operands_in(&flow.order)
            .chain(flow.order.iter().flat_map(|&id| function.blocks[id].body.iter().copied()))
        {
            match &function.values[value].op {
                Op::Call(signature) if signature.returns_twice => return None,
                Op::Allocate | Op::SaveStack | Op::ReturnAddress => return None,
                Op::IncomingArea | Op::VariadicArea => return None,
                &Op::Slot(slot) => _ = slots.insert(slot),
                _ => {}
            }
        }
        let is_fixed = function.signature.is_variadic
            || function.inlining == Inlining::Never
            || function.blocks.iter().any(|block| block.label.is_some());
        let frame = slots.iter().map(|&slot| function.slots[slot].size).sum();
        (!is_fixed).then(|| Self {
            size: function_size(function, &flow),
            frame,
            has_loops: flow.has_cycles(),
        })
    }
}

/// A module's functions, which are handed out callees first.
#[derive(Default)]
pub struct Callees {
    /// The next comes last.
    waiting: Vec<Function>,
    finished: FxHashMap<SymbolId, (Function, Option<Shape>)>,
    source_order: Vec<SymbolId>,
    mentions: FxHashMap<SymbolId, usize>,
}

impl Callees {
    /// Takes a module's functions.
    pub fn of(module: &mut Module) -> Self {
        let mut callees = Self {
            source_order: module.functions.iter().map(|function| function.symbol).collect(),
            ..Self::default()
        };
        let mut unseen: FxHashMap<_, _> = module
            .functions
            .drain(..)
            .map(|function| (function.symbol, (mentions(&function), function)))
            .collect();
        let in_data = module
            .data
            .iter()
            .flat_map(|datum| &datum.parts)
            .flat_map(|(_, part)| mentions_in(part));
        in_data
            .chain(unseen.values().flat_map(|(named, _)| named.iter().copied()))
            .for_each(|symbol| *callees.mentions.entry(symbol).or_default() += 1);
        for root in &callees.source_order {
            let mut path = Vec::from_iter(unseen.remove(root));
            while let Some((named, _)) = path.last_mut() {
                match named.pop() {
                    Some(next) => path.extend(unseen.remove(&next)),
                    None => callees.waiting.extend(path.pop().map(|(_, function)| function)),
                }
            }
        }
        callees.waiting.reverse();
        callees
    }

    pub fn next_caller(&mut self) -> Option<Function> {
        self.waiting.pop()
    }

    /// Takes a function back, which may now be inlined.
    pub fn finish(&mut self, function: Function) {
        let shape = Shape::of(&function);
        self.finished.insert(function.symbol, (function, shape));
    }

    /// A function that is finished and can be inlined.
    pub fn inlinable(&self, symbol: SymbolId) -> Option<(&Function, Shape)> {
        let (function, shape) = self.finished.get(&symbol)?;
        Some((function, (*shape)?))
    }

    /// How often the unit names a symbol.
    pub fn mentions(&self, symbol: SymbolId) -> usize {
        self.mentions.get(&symbol).copied().unwrap_or(0)
    }

    pub fn into_functions(mut self) -> Vec<Function> {
        self.source_order
            .iter()
            .filter_map(|symbol| Some(self.finished.remove(symbol)?.0))
            .collect()
    }
}
