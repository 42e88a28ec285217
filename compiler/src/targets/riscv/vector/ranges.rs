//! How few bits integers need. Narrow lanes are quicker, and take fewer registers.

use super::lower::Lowering;
use crate::analysis::Bounds;
use crate::ir::{Binary, Op, Relation, Value};
use std::ops::RangeInclusive;

/// A choice of the greater or the lesser of two numbers.
#[derive(Clone, Copy)]
pub struct Extreme {
    pub is_greater: bool,
    pub relation: Relation,
    pub operands: [Value; 2],
}

fn holds(bits: u32, is_signed: bool) -> RangeInclusive<i128> {
    let least = if is_signed { -1 << (bits - 1) } else { 0 };
    least..=least + (1 << bits) - 1
}

impl Lowering<'_> {
    /// A value as the greater or the lesser of the two that its condition compares.
    pub fn as_extreme(&self, value: Value) -> Option<Extreme> {
        use Relation::*;
        let [condition, then, otherwise] = self.as_choice(value)?;
        let condition = &self.function.values[condition];
        let (Op::Compare(relation), &[a, b]) = (&condition.op, &condition.operands[..]) else {
            return None;
        };
        let is_greater = match *relation {
            Equal | NotEqual | FloatEqual | FloatNotEqual => return None,
            other => matches!(
                other,
                Greater
                    | GreaterOrEqual
                    | Above
                    | AboveOrEqual
                    | FloatGreater
                    | FloatGreaterOrEqual
            ),
        };
        ([then, otherwise] == [a, b] || [then, otherwise] == [b, a]).then_some(Extreme {
            is_greater: is_greater == (then == a),
            relation: *relation,
            operands: [a, b],
        })
    }

    /// The number of which an integer is the magnitude, and its negation.
    pub fn as_magnitude(&self, value: Value) -> Option<[Value; 2]> {
        let [condition, then, otherwise] = self.as_choice(value)?;
        let condition = &self.function.values[condition];
        let (Op::Compare(relation), &[number, bound]) = (&condition.op, &condition.operands[..])
        else {
            return None;
        };
        let [negated, plain] = match (relation, self.function.as_integer(bound)?) {
            (Relation::Less, 0 | 1) | (Relation::LessOrEqual, -1 | 0) => [then, otherwise],
            (Relation::Greater, -1 | 0) | (Relation::GreaterOrEqual, 0 | 1) => [otherwise, then],
            _ => return None,
        };
        let [zero, subtracted] = self.applied(negated, Binary::Subtract)?;
        (plain == number && subtracted == number && self.function.as_integer(zero) == Some(0))
            .then_some([number, negated])
    }

    /// What an integer can be.
    fn range(&mut self, value: Value, depth: u32) -> Bounds {
        if let Some(&known) = self.ranges.get(&value) {
            return known;
        }
        let found = depth.checked_sub(1).and_then(|depth| self.derive_range(value, depth));
        let found = found.unwrap_or(Bounds::all(self.function.type_of(value)));
        self.ranges.insert(value, found);
        found
    }

    fn derive_range(&mut self, value: Value, depth: u32) -> Option<Bounds> {
        let instruction = &self.function.values[value];
        if let Some([number, _]) = self.as_magnitude(value) {
            let Bounds { least, most, .. } = self.range(number, depth);
            let is_negatable = least > Bounds::all(instruction.ty).least;
            return is_negatable.then(|| Bounds::between(0, most.max(-least)));
        } else if let Some([_, then, otherwise]) = self.as_choice(value) {
            let [a, b] = [then, otherwise].map(|arm| self.range(arm, depth));
            return Some(match self.as_extreme(value).filter(|it| it.relation.is_signed()) {
                Some(Extreme { is_greater: true, .. }) => {
                    Bounds::between(a.least.max(b.least), a.most.max(b.most))
                }
                Some(_) => Bounds::between(a.least.min(b.least), a.most.min(b.most)),
                None => a.or(b),
            });
        }
        let operands = instruction.operands.iter().filter(|_| instruction.op.is_pure());
        let operands: Vec<_> = operands.map(|&operand| self.range(operand, depth)).collect();
        Some(Bounds::of(self.function, self.module, value, |position| operands[position]))
    }

    /// The fewest low bits that give an integer when they are extended, by their sign or with zeros.
    pub fn narrowest(&mut self, value: Value, is_signed: bool) -> u32 {
        const DEPTH: u32 = 12;
        let Bounds { least, most, .. } = self.range(value, DEPTH);
        let ends = [least, most].map(i128::from);
        let suffices = |&bits: &u32| ends.iter().all(|end| holds(bits, is_signed).contains(end));
        [8, 16, 32].into_iter().find(suffices).unwrap_or(64).min(self.bits(value))
    }

    /// The fewest bits in which integers keep their order, and whether those are read with a sign.
    pub fn ordering_width(&mut self, values: [Value; 2], is_signed: bool) -> (u32, bool) {
        let [signed, unsigned] = [true, false]
            .map(|sign| self.narrowest(values[0], sign).max(self.narrowest(values[1], sign)));
        if unsigned < signed { (unsigned, false) } else { (signed, is_signed) }
    }
}
