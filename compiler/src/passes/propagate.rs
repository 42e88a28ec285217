//! Uses the ranges and known bits of integers: for constants, for branches that go one way, and to
//! drop masks and extensions.

use super::Context;
use super::replacements::{Fate, Replacements, rewrite};
use crate::Id;
use crate::analysis::{Bounds, Flow, Ranges};
use crate::ir::Binary::*;
use crate::ir::Conversion::*;
use crate::ir::{Builder, ExitKind, Function, Op, Overflow, Relation, Type, Value};
use crate::target::Families;

pub fn run(function: &mut Function, context: &mut Context) {
    let flow = Flow::of(function);
    let (ranges, mut constants) =
        (Ranges::of(function, &flow, context.module), Replacements::default());
    let prefers_signs = context.target.family() == Families::M68K;
    for &block in &flow.order {
        if let Some(only) = ranges.only_edges[block] {
            function.blocks[block].exit.keep_only(only);
        }
        let exit = &mut function.blocks[block].exit;
        if let ExitKind::Switch(cases) = &mut exit.kind {
            let bounds = ranges.values[exit.operands[0]];
            let mut each = cases.iter();
            exit.edges.retain(|_| each.next().is_none_or(|&case| bounds.admits(case)));
            cases.retain(|&case| bounds.admits(case));
        }
        for parameter in function.blocks[block].parameters.clone() {
            if let Some(constant) = constant_of(function, parameter, ranges.values[parameter]) {
                constants.insert(parameter, constant);
            }
        }
    }
    constants.apply(function);
    rewrite(function, |builder, value| {
        let instruction = &builder.function.values[value];
        if instruction.op.is_pure()
            && let Some(constant) = constant_of(builder.function, value, ranges.values[value])
        {
            return Fate::Replaced(constant);
        }
        improve(builder, value, &ranges, prefers_signs).into()
    });
}

fn constant_of(function: &mut Function, value: Value, bounds: Bounds) -> Option<Value> {
    let ty = function.type_of(value);
    Some(function.integer(ty, bounds.constant().filter(|_| ty.is_integer())?))
}

/// Changes an instruction for a cheaper one, or returns the value that it equals.
fn improve(
    builder: &mut Builder,
    value: Value,
    ranges: &Ranges,
    prefers_signs: bool,
) -> Option<Value> {
    let (function, [a, b]) = (&*builder.function, ranges.operands[value]);
    let instruction = &function.values[value];
    let (ty, operands) = (instruction.ty, &instruction.operands);
    let is_positive = a.least >= 0 && b.least >= 0;
    let aligned = 1 << a.zeros.trailing_ones().min(4);
    let op = match instruction.op {
        Op::Load(access) if access.alignment < aligned => Op::Load(access.realigned(aligned)),
        Op::Store(access) if access.alignment < aligned => Op::Store(access.realigned(aligned)),
        Op::ClearMemory(size, access) if access.alignment < aligned => {
            Op::ClearMemory(size, access.realigned(aligned))
        }
        Op::CopyMemory(size, access) => {
            let both = aligned.min(1 << b.zeros.trailing_ones().min(4));
            Op::CopyMemory(size, access.realigned(both.max(access.alignment)))
        }
        Op::Select if !a.admits(0) => return Some(operands[1]),
        _ if !ty.is_integer() => return None,
        Op::Compare(Relation::NotEqual)
            if function.type_of(operands[0]) == ty
                && a.is_within(0, 1)
                && b.constant() == Some(0) =>
        {
            return Some(operands[0]);
        }
        Op::Binary(And, _) if !a.zeros & !b.ones == 0 => return Some(operands[0]),
        Op::Binary(Or, _) if !b.zeros & !a.ones == 0 => return Some(operands[0]),
        Op::Binary(RemainderSigned | RemainderUnsigned, _) if is_positive && a.most < b.least => {
            return Some(operands[0]);
        }
        Op::Binary(DivideSigned, overflow) if is_positive => Op::Binary(DivideUnsigned, overflow),
        Op::Binary(RemainderSigned, overflow) if is_positive => {
            Op::Binary(RemainderUnsigned, overflow)
        }
        Op::Binary(ShiftRightSigned, overflow) if a.least >= 0 => {
            Op::Binary(ShiftRightUnsigned, overflow)
        }
        Op::Binary(operator, Overflow::Wraps) if ty.bits() >= 32 => {
            let ((least, most), all) = (a.extremes(operator, b)?, Bounds::all(ty));
            let fits = least >= all.least.into() && most <= all.most.into();
            let is_count = operator != ShiftLeft || b.most < i64::from(ty.bits()) - 1;
            (fits && is_count).then_some(Op::Binary(operator, Overflow::Impossible))?
        }
        Op::Convert(extension @ (SignExtend | ZeroExtend)) => {
            let (narrow, inner) = (function.type_of(operands[0]), &function.values[operands[0]]);
            if inner.op == Op::Convert(Truncate) && operands[0].index() < ranges.operands.len() {
                let (whole, all) = (ranges.operands[operands[0]][0], Bounds::all(narrow));
                let is_kept = match extension {
                    SignExtend => whole.is_within(all.least, all.most),
                    _ => whole.is_within(0, narrow.unsigned(-1) as i64),
                };
                if is_kept {
                    let whole = inner.operands[0];
                    return Some(builder.resize(whole, ty, true));
                }
            }
            // A 64-bit target holds an `I32` with its sign extended.
            let is_signed =
                if narrow == Type::I32 { function.pointer == Type::I64 } else { prefers_signs };
            (a.least >= 0).then_some(Op::Convert(if is_signed {
                SignExtend
            } else {
                ZeroExtend
            }))?
        }
        _ => return None,
    };
    builder.function.values[value].op = op;
    None
}
