//! Identities of integer operators.

use super::Simplifier;
use crate::ir::Binary::{self, *};
use crate::ir::Overflow::{self, *};
use crate::ir::{Conversion, Op, Relation, Type, Value};

/// The largest offset that becomes part of a symbol's address.
const FOLDED_OFFSET: u64 = 1 << 24;

impl Simplifier<'_, '_> {
    pub(super) fn binary(
        &mut self,
        operator: Binary,
        overflow: Overflow,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        let is_undefined = |value| self.definition(value).op == Op::Undefined;
        if let Some(position) = [a, b].into_iter().position(is_undefined) {
            let mut operands = [a, b];
            operands[position] = self.like(a, 0);
            return Some(self.apply(operator, operands[0], operands[1]));
        } else if let Some(b) = self.integer(b) {
            return self
                .by_constant(operator, overflow, a, b)
                .or_else(|| self.by_two_constants(operator, overflow, a, b));
        } else if operator.commutes() && self.integer(a).is_some() {
            return Some(self.make(Op::Binary(operator, overflow), self.type_of(a), &[b, a]));
        }
        (self.cancel(operator, a, b))
            .or_else(|| operator.commutes().then(|| self.cancel(operator, b, a)).flatten())
            .or_else(|| self.join_comparisons(operator, a, b))
            .or_else(|| self.is_address.then(|| self.lift_offset(operator, a, b)).flatten())
    }

    /// Identities in which `a`, or a part of it, meets itself or its opposite in `b`.
    fn cancel(&mut self, operator: Binary, a: Value, b: Value) -> Option<Value> {
        Some(match (operator, self.operation(a), self.operation(b)) {
            (And | Or, ..) if a == b => a,
            (Subtract | Xor, ..) if a == b => self.like(a, 0),
            (ShiftLeft | ShiftRightSigned | ShiftRightUnsigned, ..)
                if self.integer(a) == Some(0) =>
            {
                a
            }
            (Subtract, Some((Add, x, y)), _) | (Xor, Some((Xor, x, y)), _) if b == x || b == y => {
                if b == x {
                    y
                } else {
                    x
                }
            }
            (Add, Some((Subtract, x, y)), _) if y == b => x,
            (Subtract, _, Some((Subtract, x, y))) if x == a => y,
            (And, Some((Or, x, y)), _) | (Or, Some((And, x, y)), _) if b == x || b == y => b,
            (And, Some((And, x, y)), _) | (Or, Some((Or, x, y)), _) if b == x || b == y => a,
            (Add, _, Some((Subtract, zero, x))) if self.integer(zero) == Some(0) => {
                self.apply(Subtract, a, x)
            }
            (Subtract, _, Some((Subtract, zero, x))) if self.integer(zero) == Some(0) => {
                self.apply(Add, a, x)
            }
            (Subtract, _, Some((Subtract, x, y)))
                if self.integer(a) == Some(0) && self.is_single(b) =>
            {
                self.apply(Subtract, y, x)
            }
            (Subtract, _, Some((Add, x, y))) if x == a => {
                let zero = self.like(a, 0);
                self.apply(Subtract, zero, y)
            }
            (Subtract, _, Some((Add, x, y))) if self.integer(a).and(self.integer(y)).is_some() => {
                let rest = self.apply(Subtract, a, y);
                self.apply(Subtract, rest, x)
            }
            (Subtract, Some((Add, x, y)), Some((Add, z, w))) if x == z => {
                self.apply(Subtract, y, w)
            }
            (Subtract, None, None)
                if let (&Op::Address(one, to), &Op::Address(other, from)) =
                    (&self.definition(a).op, &self.definition(b).op)
                    && one == other =>
            {
                self.like(a, to.wrapping_sub(from))
            }
            (Add | Subtract, Some((Multiply, x, factor)), _)
                if x == b && self.integer(factor).is_some() && self.is_single(a) =>
            {
                let factor = self.apply_constant(operator, factor, 1);
                self.apply(Multiply, x, factor)
            }
            (Or | Xor, Some((And, x, y)), Some((And, z, w)))
                if x == z && self.is_single(a) && self.is_single(b) =>
            {
                let both = self.apply(operator, y, w);
                self.apply(And, x, both)
            }
            _ => return None,
        })
    }

    /// Moves the constant of a term of an address outwards.
    fn lift_offset(&mut self, operator: Binary, a: Value, b: Value) -> Option<Value> {
        let (a, b, offset) = match (operator, self.with_constant(a), self.with_constant(b)) {
            _ if self.type_of(a) != self.builder.function.pointer || self.integer(a).is_some() => {
                return None;
            }
            (Add, _, Some((Add, _, inner, offset))) => (a, inner, offset),
            (Subtract, _, Some((Add, _, inner, offset))) => (a, inner, offset.wrapping_neg()),
            (Add | Subtract, Some((Add, _, inner, offset)), _) => (inner, b, offset),
            (Add, ..)
                if let Op::Address(symbol, offset @ -128..128) = self.definition(a).op
                    && offset != 0 =>
            {
                (self.builder.address(symbol), b, offset)
            }
            _ => return None,
        };
        let sum = self.apply(operator, a, b);
        Some(self.apply_constant(Add, sum, offset))
    }

    fn by_constant(
        &mut self,
        operator: Binary,
        overflow: Overflow,
        a: Value,
        b: i64,
    ) -> Option<Value> {
        let ty = self.type_of(a);
        let unsigned = ty.unsigned(b);
        let log = unsigned.is_power_of_two().then(|| i64::from(unsigned.ilog2()));
        let is_least = b < 0 && log.is_some();
        Some(match (operator, b, log) {
            (
                Add | Subtract | Or | Xor | ShiftLeft | ShiftRightSigned | ShiftRightUnsigned,
                0,
                _,
            )
            | (Multiply | DivideSigned | DivideUnsigned, 1, _)
            | (And, -1, _) => a,
            (Multiply | And | MultiplyHighSigned | MultiplyHighUnsigned, 0, _) | (Or, -1, _) => {
                self.like(a, b)
            }
            (RemainderSigned, 1 | -1, _) => self.like(a, 0),
            (Multiply | DivideSigned, -1, _) => {
                let zero = self.like(a, 0);
                self.apply(Subtract, zero, a)
            }
            (Subtract, ..) => self.promise_constant(
                Add,
                if is_least { Wraps } else { overflow },
                a,
                b.wrapping_neg(),
            ),
            (Add, ..)
                if matches!(self.definition(a).op, Op::Address(..))
                    && b.unsigned_abs() < FOLDED_OFFSET =>
            {
                self.builder.offset(a, b)
            }
            (Add, ..)
                if let Some((Subtract, x, y)) = self.operation(a)
                    && self.integer(x).is_some()
                    && !self.is_address =>
            {
                let sum = self.apply_constant(Add, x, b);
                self.apply(Subtract, sum, y)
            }
            (Multiply, _, Some(log)) => {
                self.promise_constant(ShiftLeft, if is_least { Wraps } else { overflow }, a, log)
            }
            (DivideUnsigned, _, Some(log)) => self.apply_constant(ShiftRightUnsigned, a, log),
            (RemainderUnsigned, _, Some(_)) => self.apply_constant(And, a, b.wrapping_sub(1)),
            (Xor, 1, _) if matches!(self.definition(a).op, Op::Compare(relation) if relation.negated().is_some()) => {
                self.relate_constant(Relation::Equal, a, 0)
            }
            (ShiftRightUnsigned, 1..64, _)
                if let Some((Or, x, y)) = self.operation(a)
                    && let Some(only) = self.only_term_with(ty.unsigned(-1 << b), x, y) =>
            {
                self.apply_constant(operator, only, b)
            }
            (And, ..) => return self.mask(a, b),
            _ => return None,
        })
    }

    /// One of two values, if the other has none of these bits.
    pub(super) fn only_term_with(&self, bits: u64, x: Value, y: Value) -> Option<Value> {
        [(x, y), (y, x)]
            .into_iter()
            .find_map(|(one, other)| (!self.bounds(other).zeros & bits == 0).then_some(one))
    }

    fn mask(&mut self, a: Value, mask: i64) -> Option<Value> {
        let (ty, bounds, bits) = (self.type_of(a), self.bounds(a), mask as u64);
        Some(match (self.operation(a), self.converted(a)) {
            _ if !bounds.zeros & !bits == 0 => a,
            _ if (bounds.zeros | bounds.ones) & bits == bits => {
                self.like(a, (bounds.ones & bits) as i64)
            }
            (Some((Or | Xor, x, y)), _) if let Some(only) = self.only_term_with(bits, x, y) => {
                self.apply_constant(And, only, mask)
            }
            (_, Some((Conversion::SignExtend, inner, from)))
                if from.bits() < 32 && bits <= from.unsigned(-1) =>
            {
                let wide = self.make(Op::Convert(Conversion::ZeroExtend), ty, &[inner]);
                self.apply_constant(And, wide, mask)
            }
            (Some((ShiftRightSigned, x, count)), _)
                if let Some(count @ 1..64) = self.integer(count)
                    && ty.unsigned(mask) <= ty.unsigned(-1) >> count
                    && self.is_single(a) =>
            {
                let shifted = self.apply_constant(ShiftRightUnsigned, x, count);
                self.apply_constant(And, shifted, mask)
            }
            _ => return None,
        })
    }

    /// Identities in which `a` is itself an operation with a constant.
    fn by_two_constants(
        &mut self,
        operator: Binary,
        overflow: Overflow,
        a: Value,
        b: i64,
    ) -> Option<Value> {
        let ((inner, inner_overflow, x, c), ty) = (self.with_constant(a)?, self.type_of(a));
        let (bits, is_wide) = (i64::from(ty.bits()), ty == self.builder.function.pointer);
        let is_count = |count: i64| (0..bits).contains(&count);
        let exact = |result: Option<i64>| match (overflow, inner_overflow) {
            (Impossible, Impossible)
                if result.is_some_and(|result| ty.signed(result) == result) =>
            {
                Impossible
            }
            _ => Wraps,
        };
        Some(match (inner, operator) {
            (Add, Add) => self.promise_constant(Add, exact(c.checked_add(b)), x, c.wrapping_add(b)),
            (Multiply, Multiply) => {
                self.promise_constant(Multiply, exact(c.checked_mul(b)), x, c.wrapping_mul(b))
            }
            (And, And) => self.apply_constant(And, x, c & b),
            (Or, Or) => self.apply_constant(Or, x, c | b),
            (Xor, Xor) => self.apply_constant(Xor, x, c ^ b),
            (Multiply, ShiftLeft) if is_count(b) && self.is_single(a) => {
                self.apply_constant(Multiply, x, c << b)
            }
            (ShiftLeft, Multiply) if is_count(c) => self.apply_constant(Multiply, x, b << c),
            (ShiftLeft | ShiftRightUnsigned | ShiftRightSigned, _)
                if inner == operator && is_count(b) && is_count(c) =>
            {
                match (is_count(b + c), operator) {
                    (true, _) => self.promise_constant(operator, exact(Some(0)), x, b + c),
                    (false, ShiftRightSigned) => self.apply_constant(operator, x, bits - 1),
                    _ => self.like(a, 0),
                }
            }
            (ShiftLeft, ShiftRightUnsigned)
                if b == c && is_count(b) && (ty != Type::I64 || b == 32) =>
            {
                self.apply_constant(And, x, (ty.unsigned(-1) >> b) as i64)
            }
            (ShiftRightUnsigned | ShiftRightSigned, ShiftLeft)
                if b == c && (1..8).contains(&b) && !self.is_address =>
            {
                self.apply_constant(And, x, -1 << b)
            }
            (ShiftLeft, ShiftRightSigned)
                if b == c && is_count(b) && inner_overflow == Impossible =>
            {
                x
            }
            (Multiply, DivideSigned) if inner_overflow == Impossible && b > 0 && c % b == 0 => {
                self.promise_constant(Multiply, Impossible, x, c / b)
            }
            (Add, ShiftLeft | Multiply)
                if self.is_address && is_wide && (operator == Multiply || is_count(b)) =>
            {
                let c = self.like(a, c);
                let [x, c] = [x, c].map(|term| self.apply_constant(operator, term, b));
                self.apply(Add, x, c)
            }
            _ => return None,
        })
    }
}
