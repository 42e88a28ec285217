//! The passes that leave only what a target can select.

pub mod divide;
pub mod expand;
pub mod frame;
pub mod library;
mod numbers;
pub mod split;
mod storage;
pub mod switch;

use crate::ir::{Builder, Instruction, Op, Type, Value};
use crate::target::Target;

/// Whether the target could select an instruction whose operands are any values of their types.
fn could_select(
    builder: &mut Builder,
    target: &dyn Target,
    op: Op,
    ty: Type,
    operands: &[Type],
) -> bool {
    let fits = operands
        .iter()
        .chain([&ty])
        .all(|ty| !ty.is_integer() || ty.bytes() <= target.data_model().widest.bytes());
    let operands =
        operands.iter().map(|&ty| builder.function.floating(Op::Undefined, ty)).collect();
    fits && target.selects(builder.function, &Instruction { op, ty, operands, line: builder.line })
}

/// `then` if `condition` is not zero and otherwise `otherwise`, by way of a branch.
fn choose(builder: &mut Builder, condition: Value, then: Value, otherwise: Value) -> Value {
    let join = builder.function.add_block();
    builder.function.blocks[join].is_cold = builder.function.blocks[builder.block].is_cold;
    let [then, otherwise] =
        [then, otherwise].map(|value| crate::ir::Edge { to: join, arguments: vec![value] });
    let ty = builder.function.type_of(then.arguments[0]);
    builder.branch(condition, then, otherwise);
    builder.block = join;
    builder.function.add_parameter(join, ty)
}
