//! Multiplication by a constant with shifts and additions, by a search in the manner of Bernstein's
//! "Multiplication by Integer Constants".

use super::replacements::rewrite;
use super::{Context, Level};
use crate::ir::{Binary, Builder, Function, Op, Type, Value};
use crate::target::Costs;
use rustc_hash::FxHashMap;

/// The most that a sequence may cost where size matters.
const SMALL: u32 = 2;

/// How to make a multiple of `x` from a smaller one, `t`.
#[derive(Clone, Copy)]
enum Step {
    /// `t << n`.
    Shift(u32),
    /// `t << n`, plus or minus `x`.
    Digit(u32, Binary),
    /// `t << n`, plus or minus `t`.
    Factor(u32, Binary),
    /// `(x << n) + t`.
    Top(u32),
}

struct Search {
    costs: Costs,
    /// The best way to each multiple, with its cost and its `t`, or else a cost that is too little.
    known: FxHashMap<u64, Result<(u32, Step, u64), u32>>,
}

impl Search {
    /// The least cost of a multiple, if that is at most `limit`.
    fn cost(&mut self, factor: u64, mut limit: u32) -> Option<u32> {
        match self.known.get(&factor) {
            _ if factor == 1 => return Some(0),
            Some(&Ok((cost, ..))) => return (cost <= limit).then_some(cost),
            Some(&Err(tried)) if tried >= limit => return None,
            // Each step at most doubles the runs of ones.
            _ if limit == 0 || (factor ^ factor >> 1).count_ones().ilog2() > limit + 1 => {
                return None;
            }
            _ => {}
        }
        let mut best = Err(limit);
        for (step, rest) in steps(factor) {
            let own = match step {
                Step::Shift(_) => self.costs.shift,
                Step::Digit(2 | 3, _) | Step::Factor(2 | 3, _) | Step::Top(2 | 3)
                    if self.costs.scales =>
                {
                    1
                }
                _ => self.costs.shift + 1,
            };
            if let Some(cost) = limit.checked_sub(own).and_then(|left| self.cost(rest, left)) {
                (best, limit) = (Ok((cost + own, step, rest)), cost + own - 1);
            }
        }
        self.known.insert(factor, best);
        best.ok().map(|(cost, ..)| cost)
    }

    fn build(&self, builder: &mut Builder, x: Value, factor: u64) -> Value {
        let Some(&Ok((_, step, rest))) = self.known.get(&factor) else { return x };
        let t = self.build(builder, x, rest);
        let (shifted, count, other) = match step {
            Step::Shift(count) => (t, count, None),
            Step::Digit(count, operator) => (t, count, Some((operator, x))),
            Step::Factor(count, operator) => (t, count, Some((operator, t))),
            Step::Top(count) => (x, count, Some((Binary::Add, t))),
        };
        let shifted = builder.with_constant(Binary::ShiftLeft, shifted, count.into());
        other.map_or(shifted, |(operator, other)| builder.binary(operator, shifted, other))
    }
}

/// The last steps that can lead to a factor, which is from 2 to 2 to the 63rd, each with its `t`.
fn steps(factor: u64) -> Vec<(Step, u64)> {
    let zeros = factor.trailing_zeros();
    let mut steps = Vec::from_iter((zeros > 0).then(|| (Step::Shift(zeros), factor >> zeros)));
    for (operator, near) in [(Binary::Add, factor - 1), (Binary::Subtract, factor + 1)]
        .into_iter()
        .filter(|_| zeros == 0)
    {
        let counts =
            [near.trailing_zeros(), 3].into_iter().filter(|&count| count <= near.trailing_zeros());
        steps.extend(counts.map(|count| (Step::Digit(count, operator), near >> count)));
        let divisor =
            |count: u32| if operator == Binary::Add { (1 << count) + 1 } else { (1 << count) - 1 };
        let counts = (2..factor.ilog2()).filter(|&count| factor.is_multiple_of(divisor(count)));
        steps.extend(counts.map(|count| (Step::Factor(count, operator), factor / divisor(count))));
    }
    let top = factor.ilog2();
    steps.extend(
        (top < 4 && !factor.is_power_of_two()).then(|| (Step::Top(top), factor - (1 << top))),
    );
    steps
}

pub fn run(function: &mut Function, context: &mut Context) {
    let (costs, widest) = (context.target.costs(), context.target.data_model().widest);
    let mut search = Search { costs, known: FxHashMap::default() };
    let mut expand = |builder: &mut Builder, value: Value| {
        let instruction = &builder.function.values[value];
        let (Op::Binary(Binary::Multiply, _), &[x, factor], ty) =
            (&instruction.op, &instruction.operands[..], instruction.ty)
        else {
            return None;
        };
        let factor = builder.function.as_integer(factor).filter(|&factor| {
            factor.unsigned_abs() > 1 && factor != i64::MAX && ty.bytes() <= widest.bytes()
        })?;
        let limit = match ty {
            _ if context.level == Level::Size => SMALL,
            Type::I64 => costs.long_multiply - 1,
            _ => costs.multiply - 1,
        };
        search.cost(factor.unsigned_abs(), limit - u32::from(factor < 0))?;
        let (product, zero) =
            (search.build(builder, x, factor.unsigned_abs()), builder.integer(ty, 0));
        Some(if factor < 0 { builder.binary(Binary::Subtract, zero, product) } else { product })
    };
    rewrite(function, |builder, value| expand(builder, value).into());
}
