//! Identities of floating-point numbers that change no result.

use super::Simplifier;
use crate::ir::Binary::{self, *};
use crate::ir::Conversion::{Precision, SignedToFloat};
use crate::ir::Unary::{Absolute, Negate};
use crate::ir::{Constant, Op, Type, Value};
use crate::target::Families;

impl Simplifier<'_, '_> {
    /// A value as a number, if it is a constant of 32 or 64 bits.
    fn number(&self, value: Value) -> Option<f64> {
        match (&self.definition(value).op, self.type_of(value)) {
            (&Op::Bits(bits), Type::F32) => Some(f32::from_bits(bits as u32).into()),
            (&Op::Bits(bits), Type::F64) => Some(f64::from_bits(bits as u64)),
            _ => None,
        }
    }

    fn negated(&self, value: Value) -> Option<Value> {
        let instruction = self.definition(value);
        (instruction.op == Op::Unary(Negate)).then(|| instruction.operands[0])
    }

    /// The `F32` that an `F64` is the same as.
    fn as_single(&mut self, value: Value) -> Option<Value> {
        match (self.converted(value), self.number(value)) {
            (Some((Precision, inner, Type::F32)), _) => Some(inner),
            (_, Some(number))
                if f64::from(number as f32) == number && !(number as f32).is_subnormal() =>
            {
                Some(
                    self.builder
                        .function
                        .constant(Constant::Bits((number as f32).to_bits().into()), Type::F32),
                )
            }
            _ => None,
        }
    }

    pub(super) fn float(&mut self, op: &Op, ty: Type, operands: &[Value]) -> Option<Value> {
        // The SPU's single precision is not a rounding of its double precision.
        let is_standard = self.context.target.family() != Families::SPU;
        Some(match (op, operands) {
            (Op::Unary(Negate), &[a]) => self.negated(a)?,
            (Op::Unary(Absolute), &[a]) => self.make(op.clone(), ty, &[self.negated(a)?]),
            (&Op::Binary(operator, _), &[a, b]) => self.float_binary(operator, a, b)?,
            (&Op::Compare(relation), &[a, b]) if self.number(a).is_some() => {
                self.make(Op::Compare(relation.swapped()), ty, &[b, a])
            }
            (&Op::Compare(relation), &[a, b]) if a == b && self.context.settings.is_finite => {
                let holds =
                    Constant::Bits(0).compare(relation, Constant::Bits(0), self.type_of(a))?;
                self.builder.integer(ty, holds.into())
            }
            (&Op::Compare(relation), &[a, b]) if is_standard && self.type_of(a) == Type::F64 => {
                let operands = [self.as_single(a)?, self.as_single(b)?];
                self.make(Op::Compare(relation), ty, &operands)
            }
            (Op::Convert(Precision), &[a])
                if is_standard && (ty, self.type_of(a)) == (Type::F32, Type::F64) =>
            {
                match self.operation(a) {
                    // A double has more than twice the digits, so rounding twice does no harm.
                    Some((operator, x, y)) if self.is_single(a) => {
                        let (x, y) = (self.as_single(x)?, self.as_single(y)?);
                        self.apply(operator, x, y)
                    }
                    _ if let Some((SignedToFloat, inner, Type::I32)) = self.converted(a) => {
                        self.make(Op::Convert(SignedToFloat), ty, &[inner])
                    }
                    _ if self.definition(a).op == Op::Unary(Absolute) => {
                        let inner = self.as_single(self.definition(a).operands[0])?;
                        self.make(Op::Unary(Absolute), ty, &[inner])
                    }
                    _ => self.as_single(a)?,
                }
            }
            _ => return None,
        })
    }

    fn float_binary(&mut self, operator: Binary, a: Value, b: Value) -> Option<Value> {
        let ty = self.type_of(a);
        Some(match (operator, self.number(b), self.negated(b)) {
            (FloatAdd | FloatMultiply, None, _) if self.number(a).is_some() => {
                self.apply(operator, b, a)
            }
            (FloatMultiply | FloatDivide, Some(1.0), _) => a,
            (FloatMultiply, Some(2.0), _) => self.apply(FloatAdd, a, a),
            (FloatDivide, Some(divisor), _) if (1e-30..1e30).contains(&divisor.abs()) => {
                let is_exact = divisor.to_bits() << 12 == 0;
                let one = Constant::Integer(1).convert(SignedToFloat, Type::I32, ty)?;
                let one = self.builder.function.constant(one, ty);
                let reciprocal = (is_exact || self.context.settings.reassociates)
                    .then(|| self.apply(FloatDivide, one, b))?;
                self.apply(FloatMultiply, a, reciprocal)
            }
            (FloatAdd, _, Some(inner)) => self.apply(FloatSubtract, a, inner),
            (FloatSubtract, _, Some(inner)) => self.apply(FloatAdd, a, inner),
            (FloatAdd, ..) if let Some(inner) = self.negated(a) => {
                self.apply(FloatSubtract, b, inner)
            }
            _ => return None,
        })
    }
}
