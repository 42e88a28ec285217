//! Reductions: what a loop carries, if each turn only folds something into it.
//!
//! Anything else that uses what is carried has no lanes, so the loop is then given up.

use super::lower::Lowering;
use super::masks::Turns;
use super::{Argument, Lanes, Pace, Step, Total};
use crate::ir::{Binary, Op, Value};

/// How far a value is searched for what is carried.
const DEPTH: u32 = 8;

/// A turn's change to a total.
struct Update {
    /// The instruction that makes it, and the one that folds the lanes.
    stem: String,
    fold: &'static str,
    operand: Value,
    turns: Turns,
}

impl Lowering<'_> {
    pub fn total(&mut self, parameter: Value, first: Value, next: Value) -> Option<()> {
        let mut updates = Vec::new();
        self.trace(parameter, next, None, DEPTH, &mut updates)?;
        let (bits, fold) = (self.bits(parameter), updates.first()?.fold);
        if updates.iter().any(|update| update.fold != fold) {
            return None;
        } else if self.function.type_of(parameter).is_float() && !self.settings.reassociates {
            return self.ordered_sum(&updates, first, next);
        }
        let start = match fold {
            "vredsum" | "vredxor" | "vfredusum" => Argument::Immediate(0),
            _ => Argument::Scalar(first),
        };
        let lanes = self.prepare(bits, self.splat(start, bits));
        self.listing.totals.push(Total { lanes, fold: Some(fold), first, next });
        updates.iter().try_for_each(|update| {
            let step = self.update(update, lanes)?;
            self.push(Step { result: Some(lanes), mask: update.turns, ..step })
        })
    }

    /// A sum of floating-point numbers in the order of the turns.
    fn ordered_sum(&mut self, updates: &[Update], first: Value, next: Value) -> Option<()> {
        let [update @ Update { fold: "vfredusum", .. }] = updates else { return None };
        let bits = Some(self.bits(first)).filter(|_| !self.is_reversed)?;
        let mut addends = self.source(update.operand, bits)?;
        if update.stem == "vfsub" {
            addends =
                Argument::Lanes(self.operate("vfsgnjn", [addends; 2], true, Pace::OnePipe)?);
        }
        let lanes = self.prepare(
            bits,
            Step::new("vfmv.s.f", bits, Pace::BothPipes, &[Argument::Scalar(first)]),
        );
        self.listing.totals.push(Total { lanes, fold: None, first, next });
        let step =
            Step::new("vfredosum.vs", bits, Pace::OrderedSum, &[addends, Argument::Lanes(lanes)]);
        self.push(Step { result: Some(lanes), mask: update.turns, ..step })
    }

    fn update(&mut self, Update { stem, operand, .. }: &Update, total: Lanes) -> Option<Step> {
        let (bits, is_float) = (total.bits, self.function.type_of(*operand).is_float());
        let factors = self.applied(*operand, Binary::Multiply).or(self.factors(*operand));
        if let Some([a, b]) = factors.filter(|_| ["vadd", "vfadd"].contains(&&**stem)) {
            let [a, b] = if self.is_outside(b) { [b, a] } else { [a, b] };
            let (stem, sew) = match if is_float { None } else { self.fit_half(&[a, b], bits) } {
                Some(is_signed) => (if is_signed { "vwmacc" } else { "vwmaccu" }, bits / 2),
                None => (if is_float { "vfmacc" } else { "vmacc" }, bits),
            };
            let arguments = [self.operand(a, sew)?, self.source(b, sew)?];
            return Some(Step::new(
                format!("{stem}.v{}", arguments[0].letter(is_float)),
                sew,
                Pace::BothPipes,
                &arguments,
            ));
        }
        let is_sum = ["vadd", "vsub"].contains(&&**stem);
        let (stem, sew) = match if is_sum { self.fit_half(&[*operand], bits) } else { None } {
            Some(is_signed) => {
                (format!("vw{}{}.w", &stem[1..], if is_signed { "" } else { "u" }), bits / 2)
            }
            None => (format!("{stem}.v"), bits),
        };
        let arguments = [Argument::Lanes(total), self.operand(*operand, sew)?];
        Some(Step::new(
            format!("{stem}{}", arguments[1].letter(is_float)),
            sew,
            Pace::BothPipes,
            &arguments,
        ))
    }

    /// Whether a value is worked out from the total in this turn.
    fn comes_from(&self, parameter: Value, value: Value, depth: u32) -> bool {
        let sources = self.sources(value).into_iter().flatten().map(|(source, _)| source);
        let mut sources = sources.chain(self.function.values[value].operands.iter().copied());
        value == parameter
            || depth > 0
                && !self.is_outside(value)
                && sources.any(|it| self.comes_from(parameter, it, depth - 1))
    }

    /// Finds the updates that lead from the total to `value`, in some of the turns.
    fn trace(
        &mut self,
        parameter: Value,
        value: Value,
        turns: Turns,
        depth: u32,
        found: &mut Vec<Update>,
    ) -> Option<()> {
        if value == parameter {
            return Some(());
        }
        let depth = depth.checked_sub(1).filter(|_| !self.is_outside(value))?;
        let instruction = &self.function.values[value];
        let (stem, fold, [a, b], commutes) = match (self.as_extreme(value), &instruction.op) {
            (Some(extreme), _) if extreme.relation.is_float() => {
                let (stem, fold) =
                    if extreme.is_greater { ("vfmax", "vfredmax") } else { ("vfmin", "vfredmin") };
                self.settings.is_finite.then(|| (stem.to_owned(), fold, extreme.operands, true))?
            }
            (Some(extreme), _) => {
                let name = extreme.name(extreme.relation.is_signed());
                let fold = ["vredmin", "vredmax", "vredminu", "vredmaxu"]
                    .into_iter()
                    .find(|it| it.ends_with(name))?;
                (format!("v{name}"), fold, extreme.operands, true)
            }
            (_, &Op::Binary(operator, _)) => {
                let (stem, fold) = match operator {
                    Binary::Add => ("vadd", "vredsum"),
                    Binary::Subtract => ("vsub", "vredsum"),
                    Binary::And => ("vand", "vredand"),
                    Binary::Or => ("vor", "vredor"),
                    Binary::Xor => ("vxor", "vredxor"),
                    Binary::FloatAdd => ("vfadd", "vfredusum"),
                    Binary::FloatSubtract => ("vfsub", "vfredusum"),
                    _ => return None,
                };
                (
                    stem.to_owned(),
                    fold,
                    [instruction.operands[0], instruction.operands[1]],
                    operator.commutes(),
                )
            }
            _ => return self.trace_choice(parameter, value, turns, depth, found),
        };
        let [earlier, operand] =
            if commutes && !self.comes_from(parameter, a, depth) { [b, a] } else { [a, b] };
        self.trace(parameter, earlier, turns, depth, found)?;
        found.push(Update { stem, fold, operand, turns });
        Some(())
    }

    fn trace_choice(
        &mut self,
        parameter: Value,
        value: Value,
        turns: Turns,
        depth: u32,
        found: &mut Vec<Update>,
    ) -> Option<()> {
        if let Some([condition, then, otherwise]) = self.as_choice(value) {
            for (arm, holds) in
                [(then, true), (otherwise, false)].into_iter().filter(|it| it.0 != parameter)
            {
                let own = self.narrow(turns, condition, holds)?;
                self.trace(parameter, arm, Some(own), depth, found)?;
            }
            return Some(());
        }
        for (source, way) in self.sources(value)?.into_iter().filter(|it| it.0 != parameter) {
            let own = match (turns, self.arrival(self.plan.homes[&value], way)?) {
                (Some(a), Some(b)) => Some(self.logic("vmand", a, b)?),
                (a, b) => a.or(b),
            };
            self.trace(parameter, source, own, depth, found)?;
        }
        Some(())
    }
}
