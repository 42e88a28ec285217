//! Identities of conversions of integers.

use super::Simplifier;
use crate::Id;
use crate::analysis::Bounds;
use crate::ir::Binary::*;
use crate::ir::Conversion::{self, *};
use crate::ir::{Access, BlockId, Function, Op, Overflow, Type, Value};

/// Makes loads and stores in the type that their bits are used in or come from.
pub(super) fn retype_accesses(function: &mut Function, order: &[BlockId], uses: &[u32]) {
    for &value in order.iter().flat_map(|&block| &function.blocks[block].body) {
        let instruction = &function.values[value];
        let Some(&last) = instruction.operands.last() else { continue };
        let (ty, inner) = (instruction.ty, &function.values[last]);
        let suits = |access: Access, ty: Type| {
            !access.is_volatile
                && ty == ty.element()
                && u64::from(access.alignment) >= ty.bytes().min(4)
        };
        match (&instruction.op, &inner.op) {
            (Op::Convert(Reinterpret), &Op::Load(access))
                if suits(access, ty) && uses[last.index()] == 1 =>
            {
                (function.values[last].ty, function.values[value].op) = (ty, Op::Copy)
            }
            (&Op::Store(access), Op::Convert(Reinterpret))
                if suits(access, function.values[inner.operands[0]].ty) =>
            {
                function.values[value].operands[1] = inner.operands[0]
            }
            _ => {}
        }
    }
}

impl Simplifier<'_, '_> {
    /// An integer at another width, with `extension` if that is greater.
    pub(super) fn resize(&mut self, value: Value, ty: Type, extension: Conversion) -> Value {
        match self.type_of(value) {
            from if from == ty => value,
            from => self.make(
                Op::Convert(if from.bytes() < ty.bytes() { extension } else { Truncate }),
                ty,
                &[value],
            ),
        }
    }

    pub(super) fn convert(&mut self, conversion: Conversion, ty: Type, a: Value) -> Option<Value> {
        let (from, pointer) = (self.type_of(a), self.builder.function.pointer);
        Some(match (conversion, self.converted(a), self.operation(a)) {
            _ if self.definition(a).op == Op::Undefined && from.is_integer() && ty.is_integer() => {
                self.builder.integer(ty, 0)
            }
            (Reinterpret, Some((Reinterpret, inner, first)), _) if first == ty => inner,
            (Truncate, Some((extension @ (SignExtend | ZeroExtend | Truncate), inner, _)), _)
            | (SignExtend, Some((extension @ (SignExtend | ZeroExtend), inner, _)), _)
            | (ZeroExtend, Some((extension @ ZeroExtend, inner, _)), _) => {
                self.resize(inner, ty, extension)
            }
            (SignExtend, Some((Truncate, inner, _)), _)
                if self
                    .bounds(inner)
                    .is_within(Bounds::all(from).least, Bounds::all(from).most) =>
            {
                self.resize(inner, ty, SignExtend)
            }
            (SignExtend, Some((Truncate, inner, first)), _)
                if let Some((ShiftRightUnsigned, _, whole, count)) = self.with_constant(inner)
                    && count == i64::from(first.bits() - from.bits()) =>
            {
                let high = self.apply_constant(ShiftRightSigned, whole, count);
                self.resize(high, ty, SignExtend)
            }
            (ZeroExtend, Some((Truncate, inner, first)), _)
                if self.bounds(inner).is_within(0, from.unsigned(-1) as i64) =>
            {
                self.resize(
                    inner,
                    ty,
                    if first == Type::I32 && pointer == Type::I64 {
                        SignExtend
                    } else {
                        ZeroExtend
                    },
                )
            }
            (ZeroExtend, Some((Truncate, inner, first)), _)
                if first == ty && from.bits() < 32 && ty.bytes() <= pointer.bytes() =>
            {
                self.apply_constant(And, inner, from.unsigned(-1) as i64)
            }
            (SignExtend, ..)
                if let Some((Add, Overflow::Impossible, inner, offset)) = self.with_constant(a)
                    && self.is_address
                    && ty == pointer =>
            {
                let wide = self.resize(inner, ty, SignExtend);
                self.apply_constant(Add, wide, offset)
            }
            (Truncate, _, Some((Or, x, y)))
                if let Some(only) = self.only_term_with(ty.unsigned(-1), x, y) =>
            {
                self.resize(only, ty, Truncate)
            }
            (Truncate, _, Some((And, inner, mask)))
                if self.integer(mask).is_some_and(|mask| ty.signed(mask) == -1) =>
            {
                self.resize(inner, ty, Truncate)
            }
            (
                Truncate,
                _,
                Some((operator @ (Add | Subtract | Multiply | And | Or | Xor), x, y)),
            ) if ty == Type::I32 && self.is_single(a) && self.truncates_freely(x, y) => {
                let [x, y] = [x, y].map(|operand| self.resize(operand, ty, Truncate));
                self.apply(operator, x, y)
            }
            _ => return None,
        })
    }

    /// Whether it costs nothing to have the low halves of two `I64`s.
    fn truncates_freely(&self, x: Value, y: Value) -> bool {
        let is_free = |value| {
            self.integer(value).is_some()
                || matches!(self.converted(value), Some((SignExtend | ZeroExtend, ..)))
        };
        self.context.target.data_model().widest == Type::I32 || is_free(x) && is_free(y)
    }
}
