//! Moves what is the same in every turn to before its loop.

use super::effects::{Traffic, certain};
use super::nest::{Loop, Nest};
use super::tidy;
use crate::analysis::{Aliases, Frequencies, can_trap, is_always_readable};
use crate::ir::{Binary, Function, Instruction, Op, Place, Purity, Value};
use crate::passes::Context;
use rustc_hash::FxHashSet;

/// The most values that one loop is made to keep.
const LIMIT: usize = 48;

struct Hoister<'a> {
    context: &'a Context<'a>,
    nest: &'a Nest,
    aliases: &'a Aliases,
    frequencies: &'a Frequencies,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let Some(nest) = Nest::of(function, context) else { return };
    let aliases = nest.aliases(function, context);
    let frequencies = nest.frequencies(function);
    let hoister = Hoister { context, nest: &nest, aliases, frequencies };
    let has_changed =
        nest.loops.iter().fold(false, |any, shape| hoister.hoist(function, shape) | any);
    tidy(function, context, has_changed);
}

impl Hoister<'_> {
    fn hoist(&self, function: &mut Function, shape: &Loop) -> bool {
        if shape.instructions(function).any(|value| function.is_fence(value)) {
            return false;
        }
        let movable = self.movable(function, shape);
        let mut pending = self.worth_moving(function, shape, &movable);
        let mut moved = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if movable.contains(&value) && moved.insert(value) {
                pending.extend(&function.values[value].operands);
            }
        }
        let mut hoisted = Vec::new();
        for &block in &shape.blocks {
            hoisted.extend(function.blocks[block].body.extract_if(.., |value| {
                let instruction = &function.values[*value];
                let is_result = matches!(instruction.op, Op::Result(_));
                moved.contains(if is_result { &instruction.operands[0] } else { value })
            }));
        }
        function.blocks[shape.entry.from].body.extend(hoisted);
        !moved.is_empty()
    }

    /// The instructions that could run before the loop.
    fn movable(&self, function: &Function, shape: &Loop) -> FxHashSet<Value> {
        let (own, certain) = (shape.values(function), certain(function, self.nest, shape));
        let traffic = Traffic::of(function, self.aliases, shape);
        let mut movable = FxHashSet::default();
        for value in shape.instructions(function) {
            let instruction = &function.values[value];
            if instruction.operands.iter().any(|used| own.contains(used) && !movable.contains(used))
            {
                continue;
            }
            let is_certain = certain.contains(&value);
            let can_move = match &instruction.op {
                Op::Load(access) => self.aliases.read_by(function, value).is_some_and(|place| {
                    !access.is_volatile
                        && (is_certain || is_always_readable(function, self.context.module, &place))
                        && !traffic.may_write(&place, &[])
                }),
                Op::Call(signature) => {
                    let is_read_only = traffic.writes.is_empty() && traffic.calls != Purity::Writes;
                    let mut places = signature.parameters.iter().map(|passed| passed.place);
                    let is_constant = self.aliases.purity(function, value) == Purity::Constant
                        && !places.any(|place| matches!(place, Place::Copied { .. }));
                    is_certain && (is_constant || is_read_only)
                }
                Op::Result(_) => true,
                op => op.is_pure() && (is_certain || !can_trap(function, value)),
            };
            movable.extend(can_move.then_some(value));
        }
        movable
    }

    /// Those of them that would save work, and that what stays uses.
    fn worth_moving(
        &self,
        function: &Function,
        shape: &Loop,
        movable: &FxHashSet<Value>,
    ) -> Vec<Value> {
        // An offset is part of an address, and a comparison part of a branch.
        let mut found = Vec::new();
        let is_offset = |value: Value| {
            let Instruction { op, operands, .. } = &function.values[value];
            matches!(op, Op::Binary(Binary::Add, _))
                && function
                    .as_integer(operands[1])
                    .is_some_and(|offset| offset.unsigned_abs() < 2048)
        };
        let entries = self.frequencies.blocks[shape.entry.from];
        for &id in shape.blocks.iter().filter(|&&id| self.frequencies.blocks[id] >= entries) {
            let block = &function.blocks[id];
            for value in block.body.iter().filter(|value| !movable.contains(value)) {
                let Instruction { op, operands, .. } = &function.values[*value];
                let start = found.len();
                found.extend(operands);
                if matches!(op, Op::Load(_) | Op::Store(_)) && is_offset(operands[0]) {
                    found[start] = function.values[operands[0]].operands[0];
                }
            }
            found.extend(block.exit.edges.iter().flat_map(|edge| &edge.arguments));
            for &tested in &block.exit.operands {
                match &function.values[tested] {
                    Instruction { op: Op::Compare(relation), operands, .. }
                        if !relation.is_float() =>
                    {
                        found.extend(operands)
                    }
                    _ => found.push(tested),
                }
            }
        }
        let mut seen = FxHashSet::default();
        found.retain(|&value| movable.contains(&value) && seen.insert(value));
        found.truncate(LIMIT);
        found
    }
}
