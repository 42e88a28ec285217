//! Identities of selects.

use super::Simplifier;
use crate::ir::Binary::*;
use crate::ir::{Conversion, Op, Relation, Type, Value};

impl Simplifier<'_, '_> {
    /// A value as a condition and the two values that it chooses from.
    fn choice(&self, value: Value) -> Option<[Value; 3]> {
        let instruction = self.definition(value);
        instruction.operands[..].try_into().ok().filter(|_| instruction.op == Op::Select)
    }

    fn choose(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.make(Op::Select, self.type_of(a), &[condition, a, b])
    }

    /// Whether the truth of a condition is cheap to have as an integer.
    fn is_integer_test(&self, condition: Value) -> bool {
        !matches!(self.definition(condition).op, Op::Compare(relation) if relation.is_float())
    }

    /// 1 if a condition is as `holds` says, and otherwise 0.
    fn truth(&mut self, condition: Value, holds: bool, ty: Type) -> Value {
        let truth = self.relate_constant(
            if holds { Relation::NotEqual } else { Relation::Equal },
            condition,
            0,
        );
        let is_wide = self.builder.function.pointer == Type::I64;
        self.resize(
            truth,
            ty,
            if is_wide { Conversion::SignExtend } else { Conversion::ZeroExtend },
        )
    }

    /// Applies an operation to both of the constants that a select chooses from.
    pub(super) fn across_select(&mut self, op: &Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let [condition, a, b] = self.choice(*operands.first()?)?;
        let is_folded =
            ty.is_integer() && matches!(op, Op::Binary(..) | Op::Compare(_) | Op::Convert(_));
        let are_constant =
            [a, b].iter().chain(&operands[1..]).all(|&value| self.integer(value).is_some());
        let divides = matches!(op, Op::Binary(operator, _) if operator.divides());
        (is_folded && are_constant && !divides && self.is_single(operands[0])).then(|| {
            let [a, b] =
                [a, b].map(|first| self.make(op.clone(), ty, &[&[first], &operands[1..]].concat()));
            self.choose(condition, a, b)
        })
    }

    pub(super) fn select(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        let is_undefined = |value| self.definition(value).op == Op::Undefined;
        Some(match (self.integer(condition), self.choice(a), self.choice(b)) {
            (Some(0), ..) => b,
            (Some(_), ..) => a,
            _ if a == b || is_undefined(b) => a,
            _ if is_undefined(a) => b,
            (_, Some([same, x, _]), _) if same == condition => self.choose(condition, x, b),
            (_, _, Some([same, _, y])) if same == condition => self.choose(condition, a, y),
            _ if let Some((Relation::Equal, inner, zero)) =
                self.builder.function.as_relation(condition, true)
                && self.integer(zero) == Some(0)
                && matches!(self.definition(inner).op, Op::Compare(_)) =>
            {
                self.choose(inner, b, a)
            }
            _ if !self.is_integer_test(condition) => return None,
            _ => {
                return self
                    .select_one_way(condition, true, a, b)
                    .or_else(|| self.select_one_way(condition, false, b, a));
            }
        })
    }

    /// The value that is `a` if the condition is as `holds` says, and otherwise `b`.
    fn select_one_way(
        &mut self,
        condition: Value,
        holds: bool,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        let ty = self.type_of(a);
        if let Some([inner, x, y]) = self.choice(a)
            && (x == b || y == b)
            && self.is_single(a)
            && self.is_integer_test(inner)
        {
            let tests = [(condition, holds), (inner, y == b)]
                .map(|(test, holds)| self.truth(test, holds, Type::I32));
            let both = self.apply(And, tests[0], tests[1]);
            return Some(self.choose(both, if y == b { x } else { y }, b));
        }
        let step = match (self.integer(a), self.integer(b), self.with_constant(a)) {
            (Some(a), Some(b), _) => ty.signed(a.wrapping_sub(b)),
            (_, _, Some((Add, _, x, step))) if x == b && self.is_single(a) => step,
            (_, Some(constant @ (0 | 1)), _) if self.is_truth(a) => {
                let other = self.truth(condition, holds == (constant == 0), ty);
                return Some(self.apply(if constant == 0 { And } else { Or }, other, a));
            }
            _ => return None,
        };
        // Of two constants that differ by one, the lower is the base, but for 0 and -1.
        let is_mask = step == -1 && (self.integer(b) == Some(0) || self.integer(a).is_none());
        let is_count = step == 1 && self.integer(b) != Some(-1);
        (is_mask || is_count).then(|| {
            let truth = self.truth(condition, holds, ty);
            self.apply(if is_count { Add } else { Subtract }, b, truth)
        })
    }
}
