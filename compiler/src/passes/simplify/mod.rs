//! Folds constants, applies algebra, and reuses the values that dominate an instruction and the
//! loads and stores that come just before it.

mod algebra;
mod loads;

use super::Context;
use super::replacements::{Fate, Replacements, rewrite_block};
use crate::analysis::{Aliases, Dominators, Flow};
use crate::ir::{BlockId, Builder, Function, Op, Type, Value};
use loads::Contents;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

type Numbering = FxHashMap<(Op, Type, SmallVec<[Value; 3]>), (Value, BlockId)>;

/// Appends pure instructions in their simplest form.
struct Simplifier<'s, 'f> {
    builder: &'s mut Builder<'f>,
    dominators: &'s Dominators,
    known: &'s mut Numbering,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let flow = Flow::of(function);
    let (dominators, mut known, mut replacements) =
        (Dominators::of(&flow), Numbering::default(), Replacements::default());
    let aliases = Aliases::of(function, &flow, context.module);
    let mut contents_after = function.blocks.parallel(Contents::default());
    for &block in &dominators.preorder {
        let mut contents = if let [only] = flow.predecessors[block][..] {
            contents_after[only].clone()
        } else {
            Contents::default()
        };
        rewrite_block(function, block, &mut replacements, |builder, value| {
            let instruction = &builder.function.values[value];
            if !instruction.op.is_pure() {
                return contents.step(builder.function, value, &aliases).into();
            }
            let (op, ty, operands) =
                (instruction.op.clone(), instruction.ty, instruction.operands.clone());
            Simplifier { builder, dominators: &dominators, known: &mut known }
                .reuse(op, ty, operands, value)
        });
        contents_after[block] = contents;
    }
    replacements.apply(function);
}

impl Simplifier<'_, '_> {
    /// Finds a simpler or an earlier value for an instruction, or else notes `value` as the first.
    fn reuse(&mut self, op: Op, ty: Type, operands: SmallVec<[Value; 3]>, value: Value) -> Fate {
        if let Some(simpler) = self.simplify(&op, ty, &operands) {
            return Fate::Replaced(simpler);
        }
        let here = (value, self.builder.block);
        let earlier = self.known.entry((op, ty, operands)).or_insert(here);
        if !self.dominators.dominates(earlier.1, here.1) {
            *earlier = here;
        }
        (earlier.0 != value).then_some(earlier.0).into()
    }

    /// The value of a new instruction.
    fn make(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let value = self.builder.function.add_value(op.clone(), ty, operands, self.builder.line);
        match self.reuse(op, ty, operands.into(), value) {
            Fate::Replaced(other) => other,
            _ => {
                self.builder.function.blocks[self.builder.block].body.push(value);
                value
            }
        }
    }
}
