//! How few bits integers need. Narrow lanes are quicker, and take fewer registers.

use super::lower::Lowering;
use crate::ir::{Binary, Conversion, Op, Relation, Value};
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

    /// The least and the most that an integer can be, read with its sign.
    fn range(&mut self, value: Value, depth: u32) -> [i128; 2] {
        if let Some(known) = self.ranges.get(&value) {
            return [*known.start(), *known.end()].map(Into::into);
        }
        let all = holds(self.bits(value), true);
        let found = depth.checked_sub(1).and_then(|depth| self.derive_range(value, depth));
        let [least, most] = found
            .filter(|ends| ends.iter().all(|end| all.contains(end)))
            .unwrap_or([*all.start(), *all.end()]);
        self.ranges.insert(value, least as i64..=most as i64);
        [least, most]
    }

    fn derive_range(&mut self, value: Value, depth: u32) -> Option<[i128; 2]> {
        let instruction = &self.function.values[value];
        if let Some([number, _]) = self.as_magnitude(value) {
            let [least, most] = self.range(number, depth);
            return Some([0, most.max(-least)]);
        } else if let Some([_, then, otherwise]) = self.as_choice(value) {
            let [a, b] = [then, otherwise].map(|arm| self.range(arm, depth));
            return Some(match self.as_extreme(value).filter(|it| it.relation.is_signed()) {
                Some(Extreme { is_greater: true, .. }) => [a[0].max(b[0]), a[1].max(b[1])],
                Some(_) => [a[0].min(b[0]), a[1].min(b[1])],
                None => [a[0].min(b[0]), a[1].max(b[1])],
            });
        }
        match (&instruction.op, &instruction.operands[..]) {
            (&Op::Integer(integer), _) => Some([integer.into(); 2]),
            (Op::Compare(_), _) => Some([0, 1]),
            (Op::Convert(Conversion::SignExtend | Conversion::Truncate), &[a]) => {
                Some(self.range(a, depth))
            }
            (Op::Convert(Conversion::ZeroExtend), &[a]) => {
                let own = self.range(a, depth);
                Some(if own[0] >= 0 { own } else { [0, *holds(self.bits(a), false).end()] })
            }
            (&Op::Binary(operator, _), &[a, b]) => {
                let (bits, [a, b]) =
                    (self.bits(value), [a, b].map(|operand| self.range(operand, depth)));
                let count =
                    Some(b[0]).filter(|&count| count == b[1] && (0..bits.into()).contains(&count));
                match operator {
                    Binary::Add => Some([a[0] + b[0], a[1] + b[1]]),
                    Binary::Subtract => Some([a[0] - b[1], a[1] - b[0]]),
                    Binary::Multiply => {
                        let corners = [a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1]];
                        Some([corners.into_iter().min()?, corners.into_iter().max()?])
                    }
                    Binary::And => [a, b].iter().filter(|it| it[0] >= 0).map(|it| [0, it[1]]).min(),
                    Binary::Or | Binary::Xor if a[0].min(b[0]) >= 0 => {
                        Some([0, (a[1].max(b[1]) as u128 + 1).next_power_of_two() as i128 - 1])
                    }
                    Binary::ShiftLeft => count.map(|count| a.map(|end| end << count)),
                    Binary::ShiftRightUnsigned if a[0] < 0 => {
                        count.map(|count| [0, holds(bits, false).end() >> count])
                    }
                    Binary::ShiftRightSigned | Binary::ShiftRightUnsigned => {
                        count.map(|count| a.map(|end| end >> count))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The fewest low bits that give an integer when they are extended, by their sign or with zeros.
    pub fn narrowest(&mut self, value: Value, is_signed: bool) -> u32 {
        const DEPTH: u32 = 12;
        let ends = self.range(value, DEPTH);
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
