//! Folds constants, applies algebra, and reuses the values that dominate an instruction and the
//! loads and stores that come just before it.
//!
//! Constants move to the right of an operator. In an address they move to the outside of the sum.

mod algebra;
mod comparisons;
mod contents;
mod conversions;
mod floats;
mod selects;

pub(super) use comparisons::Interval;
pub(super) use contents::constant_bytes;

use super::Context;
use super::replacements::{Fate, Replacements, rewrite_block};
use crate::analysis::{Aliases, Bounds, Dominators, Flow};
use crate::ir::{
    Binary, BlockId, Builder, Constant, Conversion, ExitKind, Function, Instruction, Op, Overflow,
    Relation, Type, Value,
};
use crate::{Id, Table};
use contents::Contents;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

type Numbering = FxHashMap<(Op, Type, SmallVec<[Value; 3]>), (Value, BlockId)>;

/// Appends pure instructions in their simplest form.
struct Simplifier<'s, 'f> {
    builder: &'s mut Builder<'f>,
    context: &'s Context<'s>,
    dominators: &'s Dominators,
    known: &'s mut Numbering,
    /// About how often each value is used.
    uses: &'s [u32],
    /// Whether the instruction is part of an address.
    is_address: bool,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let flow = Flow::of(function);
    let (dominators, mut known, mut replacements) =
        (Dominators::of(&flow), Numbering::default(), Replacements::default());
    let mut uses = function.use_counts(&flow.order).to_vec();
    conversions::retype_accesses(function, &flow.order, &uses);
    let (aliases, addresses) =
        (Aliases::of(function, &flow, context.module), addresses(function, &flow));
    let mut contents_after = function.blocks.parallel(Contents::default());
    for &block in &dominators.preorder {
        let mut contents = if let [only] = flow.predecessors[block][..] {
            contents_after[only].clone()
        } else {
            Contents::default()
        };
        rewrite_block(function, block, &mut replacements, |builder, value| {
            let instruction = &builder.function.values[value];
            let fate = if instruction.op.is_pure() {
                let Instruction { op, ty, operands, .. } = instruction.clone();
                let (dominators, known, is_address) = (&dominators, &mut known, addresses[value]);
                Simplifier { builder, context, dominators, known, uses: &uses, is_address }
                    .reuse(op, ty, operands, value)
            } else {
                contents.step(builder.function, value, &aliases, context)
            };
            if let Fate::Replaced(other) = fate {
                uses.resize(builder.function.values.len(), 0);
                uses[other.index()] += uses[value.index()];
            }
            fate
        });
        contents_after[block] = contents;
        simplify_branch(function, block, &replacements);
    }
    replacements.apply(function);
}

/// Which values are terms of the address of an access.
fn addresses(function: &Function, flow: &Flow) -> Table<Value, bool> {
    use Binary::{Add, Multiply, ShiftLeft, Subtract};
    let mut is_address = function.values.parallel(false);
    for &value in
        flow.order.iter().rev().flat_map(|&block| function.blocks[block].body.iter().rev())
    {
        let instruction = &function.values[value];
        let terms = match instruction.op {
            Op::Load(_) | Op::Store(_) | Op::ClearMemory(..) => 1,
            Op::CopyMemory(..) => 2,
            Op::Binary(Add | Subtract | Multiply, _) if is_address[value] => 2,
            Op::Binary(ShiftLeft, _) | Op::Convert(Conversion::SignExtend) | Op::Copy
                if is_address[value] =>
            {
                1
            }
            _ => 0,
        };
        instruction.operands[..terms].iter().for_each(|&term| is_address[term] = true);
    }
    is_address
}

/// Makes a branch on the opposite of a comparison one on the comparison.
fn simplify_branch(function: &mut Function, block: BlockId, replacements: &Replacements) {
    let exit = &function.blocks[block].exit;
    if exit.kind == ExitKind::Branch
        && let Some((Relation::Equal, inner, zero)) =
            function.as_relation(replacements.resolve(exit.operands[0]), true)
        && matches!(function.values[inner].op, Op::Compare(_))
        && function.as_integer(zero) == Some(0)
    {
        let exit = &mut function.blocks[block].exit;
        exit.operands[0] = inner;
        exit.edges.swap(0, 1);
    }
}

impl Simplifier<'_, '_> {
    /// Finds a simpler or an earlier value for an instruction, or else notes `value` as the first.
    fn reuse(
        &mut self,
        op: Op,
        ty: Type,
        mut operands: SmallVec<[Value; 3]>,
        value: Value,
    ) -> Fate {
        if let Some(simpler) = self.simplify(&op, ty, &operands) {
            return Fate::Replaced(simpler);
        } else if matches!(op, Op::Binary(operator, _) if operator.commutes()) {
            operands.sort_unstable();
        }
        let here = (value, self.builder.block);
        let earlier = self.known.entry((op, ty, operands)).or_insert(here);
        if !self.dominators.dominates(earlier.1, here.1) {
            *earlier = here;
        }
        (earlier.0 != value).then_some(earlier.0).into()
    }

    fn simplify(&mut self, op: &Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let function = &*self.builder.function;
        let (constant, source) = (
            |position: usize| function.as_constant(operands[position]),
            || function.type_of(operands[0]),
        );
        let folded = match *op {
            Op::Unary(operator) => constant(0).and_then(|a| a.unary(operator, ty)),
            Op::Binary(operator, _) => {
                constant(0).zip(constant(1)).and_then(|(a, b)| a.binary(operator, b, ty))
            }
            Op::Compare(relation) => (constant(0).zip(constant(1)))
                .and_then(|(a, b)| a.compare(relation, b, source()))
                .map(|holds| Constant::Integer(holds.into())),
            Op::Convert(conversion) => {
                constant(0).and_then(|a| a.convert(conversion, source(), ty))
            }
            _ => None,
        };
        match (op, operands) {
            _ if folded.is_some() => {
                folded.map(|folded| self.builder.function.constant(folded, ty))
            }
            (Op::Copy, &[a]) => Some(a),
            (Op::Select, &[condition, a, b]) => self.select(condition, a, b),
            _ if let Some(spread) = self.across_select(op, ty, operands) => Some(spread),
            (&Op::Binary(operator, overflow), &[a, b]) if ty.is_integer() => {
                self.binary(operator, overflow, a, b)
            }
            (&Op::Compare(relation), &[a, b]) if self.type_of(a).is_integer() => {
                self.compare(relation, a, b)
            }
            (&Op::Convert(conversion), &[a]) if conversion != Conversion::Precision => {
                self.convert(conversion, ty, a)
            }
            _ if operands.first().is_some_and(|&a| self.type_of(a).is_float()) => {
                self.float(op, ty, operands)
            }
            _ => None,
        }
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

    fn apply(&mut self, operator: Binary, a: Value, b: Value) -> Value {
        self.make(Op::Binary(operator, Overflow::Wraps), self.type_of(a), &[a, b])
    }

    fn apply_constant(&mut self, operator: Binary, a: Value, b: i64) -> Value {
        self.promise_constant(operator, Overflow::Wraps, a, b)
    }

    fn promise_constant(
        &mut self,
        operator: Binary,
        overflow: Overflow,
        a: Value,
        b: i64,
    ) -> Value {
        let b = self.like(a, b);
        self.make(Op::Binary(operator, overflow), self.type_of(a), &[a, b])
    }

    /// A constant of the type of `model`.
    fn like(&mut self, model: Value, constant: i64) -> Value {
        self.builder.integer(self.type_of(model), constant)
    }

    fn type_of(&self, value: Value) -> Type {
        self.builder.function.type_of(value)
    }

    fn integer(&self, value: Value) -> Option<i64> {
        self.builder.function.as_integer(value)
    }

    fn definition(&self, value: Value) -> &Instruction {
        &self.builder.function.values[value]
    }

    fn bounds(&self, value: Value) -> Bounds {
        Bounds::near(self.builder.function, self.context.module, value)
    }

    /// Whether a value goes away with its one use.
    fn is_single(&self, value: Value) -> bool {
        self.uses.get(value.index()).is_none_or(|&uses| uses <= 1)
    }

    /// A value as an operator applied to two others.
    fn operation(&self, value: Value) -> Option<(Binary, Value, Value)> {
        let Instruction { op: Op::Binary(operator, _), operands, .. } = self.definition(value)
        else {
            return None;
        };
        Some((*operator, operands[0], operands[1]))
    }

    /// A value as an operator applied to another and a constant.
    fn with_constant(&self, value: Value) -> Option<(Binary, Overflow, Value, i64)> {
        let &Instruction { op: Op::Binary(operator, overflow), ref operands, .. } =
            self.definition(value)
        else {
            return None;
        };
        Some((operator, overflow, operands[0], self.integer(operands[1])?))
    }

    /// A value as a conversion of another, with the type of that.
    fn converted(&self, value: Value) -> Option<(Conversion, Value, Type)> {
        let Instruction { op: Op::Convert(conversion), operands, .. } = self.definition(value)
        else {
            return None;
        };
        Some((*conversion, operands[0], self.type_of(operands[0])))
    }
}
