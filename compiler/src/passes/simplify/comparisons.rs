//! Identities of comparisons of integers.

use super::Simplifier;
use crate::analysis::{Bounds, Orders};
use crate::ir::Binary::{self, *};
use crate::ir::Conversion::*;
use crate::ir::Relation::{self, *};
use crate::ir::{Function, Instruction, Op, Overflow, Type, Value};

/// The test that a value is one of `count` in a row, which may wrap round.
#[derive(Clone, Copy)]
pub struct Interval {
    value: Value,
    first: u64,
    count: u128,
    /// How many values its type has.
    all: u128,
}

impl Interval {
    /// The test that `condition` is not zero if it `holds`, and otherwise that it is.
    pub fn of(function: &Function, condition: Value, holds: bool) -> Option<Self> {
        let (relation, mut value, bound) = match function.as_relation(condition, holds) {
            Some((relation, a, b)) => (relation, a, function.as_integer(b)?),
            None => (if holds { NotEqual } else { Equal }, condition, 0),
        };
        let ty = function.type_of(value);
        let (all, least) =
            (1u128 << ty.bits(), if relation.is_signed() { Bounds::all(ty).least } else { 0 });
        let before = u128::from(ty.unsigned(bound.wrapping_sub(least)));
        let (mut first, count) = match relation {
            Equal => (bound, 1),
            NotEqual => (bound.wrapping_add(1), all - 1),
            Less | Below => (least, before),
            LessOrEqual | BelowOrEqual => (least, before + 1),
            Greater | Above => (bound.wrapping_add(1), all - before - 1),
            _ => (bound, all - before),
        };
        if let Instruction { op: Op::Binary(Add, _), operands, .. } = &function.values[value]
            && let Some(addend) = function.as_integer(operands[1])
        {
            (value, first) = (operands[0], first.wrapping_sub(addend));
        }
        Some(Self { value, first: ty.unsigned(first), count, all })
    }

    fn opposite(self) -> Self {
        Self {
            first: ((u128::from(self.first) + self.count) % self.all) as u64,
            count: self.all - self.count,
            ..self
        }
    }

    /// The test that both hold, if that is one too.
    pub fn and(self, other: Self) -> Option<Self> {
        let start = (u128::from(other.first) + self.all).wrapping_sub(self.first.into()) % self.all;
        let after = self.count.saturating_sub(start).min(other.count);
        let wrapped = (start + other.count).saturating_sub(self.all).min(self.count);
        match (after, wrapped) {
            _ if self.value != other.value => None,
            (count, 0) => Some(Self { count, ..other }),
            (0, count) => Some(Self { count, ..self }),
            _ => None,
        }
    }
}

impl Simplifier<'_, '_> {
    fn relate(&mut self, relation: Relation, a: Value, b: Value) -> Value {
        self.make(Op::Compare(relation), Type::I32, &[a, b])
    }

    pub(super) fn relate_constant(&mut self, relation: Relation, a: Value, b: i64) -> Value {
        let b = self.like(a, b);
        self.relate(relation, a, b)
    }

    /// Whether it is an `I32` that is 0 or 1.
    pub(super) fn is_truth(&self, value: Value) -> bool {
        self.type_of(value) == Type::I32 && self.bounds(value).is_within(0, 1)
    }

    /// Whether two values of a type are compared as cheaply as wider ones.
    fn compares(&self, a: Value) -> bool {
        let (op, line) = (Op::Compare(Equal), self.builder.line);
        let comparison = Instruction { op, ty: Type::I32, operands: [a, a][..].into(), line };
        self.context.target.selects(self.builder.function, &comparison)
    }

    pub(super) fn compare(&mut self, relation: Relation, a: Value, b: Value) -> Option<Value> {
        let (function, ty) = (&*self.builder.function, self.type_of(a));
        let orders = match (&self.definition(a).op, &self.definition(b).op) {
            _ if a == b => Orders::EQUAL,
            (Op::Integer(_), _) => return Some(self.relate(relation.swapped(), b, a)),
            (_, Op::Integer(0)) if function.is_never_null(a, self.context.module) => !Orders::EQUAL,
            (&Op::Address(one, x), &Op::Address(other, y))
                if one == other && !relation.is_signed() =>
            {
                if x < y {
                    Orders::LESS_BELOW
                } else {
                    Orders::GREATER_ABOVE
                }
            }
            _ => Orders::between(self.bounds(a), self.bounds(b), ty),
        };
        if let Some(holds) = orders.decides(relation) {
            return Some(self.builder.integer(Type::I32, holds.into()));
        } else if let Some(b) = self.integer(b) {
            return self.compare_constant(relation, a, b);
        }
        match (self.converted(a)?, self.converted(b)?) {
            ((extension @ (SignExtend | ZeroExtend), x, from), (same, y, other))
                if (extension, from) == (same, other) && self.compares(x) =>
            {
                Some(self.relate(
                    if extension == ZeroExtend { unsigned(relation) } else { relation },
                    x,
                    y,
                ))
            }
            _ => None,
        }
    }

    fn compare_constant(&mut self, relation: Relation, a: Value, b: i64) -> Option<Value> {
        let (ty, is_single) = (self.type_of(a), self.is_single(a));
        let is_equality = matches!(relation, Equal | NotEqual);
        let is_exact = is_equality
            || relation.is_signed()
                && matches!(self.definition(a).op, Op::Binary(_, Overflow::Impossible));
        Some(match (relation, b, self.operation(a), self.with_constant(a)) {
            (Below, 1, ..) | (BelowOrEqual, 0, ..) => self.relate_constant(Equal, a, 0),
            (AboveOrEqual, 1, ..) | (Above, 0, ..) => self.relate_constant(NotEqual, a, 0),
            (Less, 1, ..) => self.relate_constant(LessOrEqual, a, 0),
            (GreaterOrEqual, 1, ..) => self.relate_constant(Greater, a, 0),
            (LessOrEqual, -1, ..) => self.relate_constant(Less, a, 0),
            (Greater, -1, ..) => self.relate_constant(GreaterOrEqual, a, 0),
            (Equal | NotEqual, 1.., ..)
                if self.bounds(a).zeros == !b as u64 && b.count_ones() == 1 =>
            {
                self.relate_constant(relation.negated()?, a, 0)
            }
            (NotEqual, 0, ..) if self.is_truth(a) => a,
            (Equal, 0, ..) if let Op::Compare(inner) = self.definition(a).op => {
                let operands = self.definition(a).operands.clone();
                self.relate(inner.negated()?, operands[0], operands[1])
            }
            (_, 0, Some((Subtract, x, y)), _) if is_single && is_exact => {
                self.relate(relation, x, y)
            }
            (Equal | NotEqual, 0, Some((Xor, x, y)), _) if is_single => self.relate(relation, x, y),
            (.., Some((Add, _, x, c)))
                if is_single
                    && is_exact
                    && b.checked_sub(c).is_some_and(|rest| ty.signed(rest) == rest) =>
            {
                self.relate_constant(relation, x, b - c)
            }
            (Equal | NotEqual, 0, _, Some((RemainderSigned, _, x, c @ 1..)))
                if c.count_ones() == 1 =>
            {
                let low = self.apply_constant(And, x, c - 1);
                self.relate_constant(relation, low, 0)
            }
            (Equal | NotEqual, 0, _, Some((And, _, x, c))) if c == Bounds::all(ty).least => {
                self.relate_constant(if relation == Equal { GreaterOrEqual } else { Less }, x, 0)
            }
            _ => match self.converted(a).filter(|&(_, inner, _)| self.compares(inner))? {
                (SignExtend, inner, from) if from.signed(b) == b => {
                    self.relate_constant(relation, inner, b)
                }
                (ZeroExtend, inner, from) if from.unsigned(b) == b as u64 => {
                    self.relate_constant(unsigned(relation), inner, b)
                }
                _ => return None,
            },
        })
    }

    /// One comparison for two of the same values that are joined by an operator.
    pub(super) fn join_comparisons(
        &mut self,
        operator: Binary,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        let function = &*self.builder.function;
        let holds = [Or, And].iter().position(|&own| own == operator)? == 1;
        if let Some(((first, x, y), (second, z, w))) =
            function.as_relation(a, holds).zip(function.as_relation(b, holds))
            && (x, y) == (z, w)
            && let Some(both) = (Orders::of(first) & Orders::of(second)).relation()
        {
            return Some(self.relate(if holds { both } else { both.negated()? }, x, y));
        } else if !self.is_truth(a) || !self.is_truth(b) {
            return None;
        }
        let both = Interval::of(function, a, holds)?.and(Interval::of(function, b, holds)?)?;
        Some(self.test(if holds { both } else { both.opposite() }))
    }

    fn test(&mut self, interval @ Interval { value, first, count, all }: Interval) -> Value {
        let (ty, first, next) =
            (self.type_of(value), first as i64, interval.opposite().first as i64);
        let least = Bounds::all(ty).least;
        match count {
            _ if count % all == 0 => self.builder.integer(Type::I32, (count == all).into()),
            1 => self.relate_constant(Equal, value, first),
            _ if count == all - 1 => self.relate_constant(NotEqual, value, next),
            _ if ty.signed(first) == least => self.relate_constant(Less, value, next),
            _ if ty.signed(next) == least => self.relate_constant(GreaterOrEqual, value, first),
            _ => {
                let (relation, start, length) = if count <= all / 2 {
                    (Below, first, count)
                } else {
                    (AboveOrEqual, next, all - count)
                };
                let distance = self.apply_constant(Subtract, value, start);
                self.relate_constant(relation, distance, length as i64)
            }
        }
    }
}

/// The relation of unsigned numbers that holds of positive ones as this does.
fn unsigned(relation: Relation) -> Relation {
    match relation {
        Less => Below,
        LessOrEqual => BelowOrEqual,
        Greater => Above,
        GreaterOrEqual => AboveOrEqual,
        other => other,
    }
}
