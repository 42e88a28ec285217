//! Makes each value that is used after its loop leave as an argument of the edges out. A loop can
//! then be copied or changed without a look at the rest of the function.

use super::nest::{Nest, Way, ways};
use crate::Table;
use crate::analysis::LoopId;
use crate::ir::{BlockId, Function, Value};
use rustc_hash::FxHashMap;

struct Closure<'a> {
    nest: &'a Nest,
    /// The smallest loop around each value that is in one which is worked on.
    homes: FxHashMap<Value, LoopId>,
    /// For each such loop, the blocks outside whose nearest dominator is inside, in preorder.
    borders: Table<LoopId, Option<Vec<BlockId>>>,
    preorder: Table<BlockId, u32>,
    /// The parameter that stands for a value from such a block on.
    names: FxHashMap<(Value, BlockId), Value>,
    /// The arguments of those parameters, which may themselves be outside the loop.
    pending: Vec<(Way, usize)>,
}

pub fn close(function: &mut Function, nest: &Nest) {
    let (mut borders, mut preorder) = (nest.tree.all.parallel(None), function.blocks.parallel(0));
    nest.loops.iter().for_each(|shape| borders[shape.id] = Some(Vec::new()));
    let mut homes = FxHashMap::default();
    for (position, &id) in (0..).zip(&nest.dominators.preorder) {
        preorder[id] = position;
        let around = nest.dominators.parent[id].into_iter().flat_map(|up| nest.tree.around(up));
        for left in around.take_while(|&left| !nest.contains(left, id)) {
            borders[left].iter_mut().for_each(|border| border.push(id));
        }
        if let Some(home) = nest.tree.innermost[id].filter(|&home| borders[home].is_some()) {
            let block = &function.blocks[id];
            homes.extend(block.parameters.iter().chain(&block.body).map(|&value| (value, home)));
        }
    }
    let (names, pending) = Default::default();
    let mut closure = Closure { nest, homes, borders, preorder, names, pending };
    nest.flow.order.iter().for_each(|&block| closure.block(function, block));
    while let Some((way, index)) = closure.pending.pop() {
        let name = closure.name(function, way.edge(function).arguments[index], way.from);
        way.edge_mut(function).arguments[index] = name;
    }
}

impl Closure<'_> {
    fn block(&mut self, function: &mut Function, block: BlockId) {
        for index in 0..function.blocks[block].body.len() {
            let value = function.blocks[block].body[index];
            for position in 0..function.values[value].operands.len() {
                let name = self.name(function, function.values[value].operands[position], block);
                function.values[value].operands[position] = name;
            }
        }
        let used: Vec<_> = function.blocks[block].exit.uses().collect();
        let renamed: FxHashMap<_, _> = (used.into_iter())
            .map(|value| (value, self.name(function, value, block)))
            .filter(|(value, name)| value != name)
            .collect();
        for value in function.blocks[block].exit.uses_mut() {
            *value = renamed.get(value).copied().unwrap_or(*value);
        }
    }

    /// What a value is called in a block.
    fn name(&mut self, function: &mut Function, mut value: Value, block: BlockId) -> Value {
        while let Some(&home) = self.homes.get(&value)
            && !self.nest.contains(home, block)
            && let Some(border) = &self.borders[home]
        {
            let after = border.partition_point(|&at| self.preorder[at] <= self.preorder[block]);
            // A later block of the border lies under no earlier one, as control comes back only by the header.
            let start = border[after - 1];
            value = match self.names.get(&(value, start)) {
                Some(&name) => name,
                None => self.receive(function, value, start),
            };
        }
        value
    }

    /// Gives a block a parameter for a value.
    fn receive(&mut self, function: &mut Function, value: Value, block: BlockId) -> Value {
        let parameter = function.add_parameter(block, function.type_of(value));
        let mut predecessors = self.nest.flow.predecessors[block].clone();
        predecessors.dedup();
        for from in predecessors {
            for way in ways(function, from) {
                let edge = way.edge_mut(function);
                if edge.to == block {
                    self.pending.push((way, edge.arguments.len()));
                    edge.arguments.push(value);
                }
            }
        }
        self.homes.extend(self.nest.tree.innermost[block].map(|home| (parameter, home)));
        self.names.insert((value, block), parameter);
        parameter
    }
}
