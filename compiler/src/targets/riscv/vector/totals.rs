//! Reductions: what a loop carries, if each turn only folds something into it or sets it.
//!
//! Anything else that uses what is carried has no lanes, so the loop is then given up.

use super::lower::Lowering;
use super::masks::Turns;
use super::{Argument, Lanes, Outcome, Pace, Step, Total};
use crate::ir::{Binary, Conversion, Op, Value};
use crate::passes::loops::Carried;
use rustc_hash::FxHashSet;

/// The most instructions between a total and its next value.
const DEPTH: u32 = 16;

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
        if let Some([condition, then, otherwise]) = self.as_choice(next)
            && let Some((set, holds)) = [(otherwise, then, true), (then, otherwise, false)]
                .iter()
                .find(|it| it.0 == parameter)
                .map(|it| (it.1, it.2))
            && (self.is_outside(set) || self.plan.rising.contains(&set))
            && self.function.type_of(next).is_integer()
        {
            let mask = Some(self.narrow(None, condition, holds)?);
            return self.latest(set, mask, first, next);
        }
        let (whole, bits, outcome) =
            self.before_narrowing(next).unwrap_or((next, self.bits(next), Outcome::Whole));
        let mut updates = Vec::new();
        self.trace(parameter, whole, None, DEPTH, &mut updates)?;
        let keeps_low_bits = |&fold: &&str| whole == next || ["vredsum", "vredxor"].contains(&fold);
        let fold = Some(updates.first()?.fold).filter(keeps_low_bits)?;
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
        self.listing.totals.push(Total { lanes, fold: Some(fold), outcome, first, next });
        updates.iter().try_for_each(|update| {
            let step = self.update(update, lanes)?;
            self.push(Step { result: Some(lanes), mask: update.turns, ..step })
        })
    }

    /// The value that one is an extension of the low bits of, how many those are, and how they are extended.
    fn before_narrowing(&self, value: Value) -> Option<(Value, u32, Outcome)> {
        let converted = |value: Value, conversion| {
            let instruction = &self.function.values[value];
            (instruction.op == Op::Convert(conversion)).then(|| instruction.operands[0])
        };
        if let Some([whole, mask]) = self.applied(value, Binary::And) {
            let bits = [8, 16]
                .into_iter()
                .find(|&bits| self.function.as_integer(mask) == Some((1 << bits) - 1))?;
            return Some((whole, bits, Outcome::Narrow { is_signed: false }));
        }
        let narrow = converted(value, Conversion::SignExtend)?;
        let whole = converted(narrow, Conversion::Truncate)
            .filter(|&it| self.bits(it) == self.bits(value))?;
        Some((whole, self.bits(narrow), Outcome::Narrow { is_signed: true }))
    }

    /// A variable that some turns set to a value which is the same in all, or rises.
    fn latest(&mut self, set: Value, mask: Turns, first: Value, next: Value) -> Option<()> {
        let (bits, is_fixed) = (self.bits(next), self.is_outside(set));
        let lanes = self.prepare(bits, self.splat(Argument::Immediate(-1), bits));
        let outcome = Outcome::Latest(is_fixed.then(|| self.scalar(set)));
        self.listing.totals.push(Total { lanes, fold: Some("vredmax"), outcome, first, next });
        let mark = if is_fixed { Argument::Immediate(0) } else { self.source(set, bits)? };
        let step = Step::new(
            format!("vmerge.v{}m", mark.letter(false)),
            bits,
            Pace::OnePipe,
            &[Argument::Lanes(lanes), mark],
        );
        self.push(Step { result: Some(lanes), mask, ..step })
    }

    /// Whether what is carried is only a value of the turn before.
    pub fn is_delay(&self, carried: &Carried) -> bool {
        !self.is_reversed
            && !self.plan.results.contains(&carried.next)
            && !self.comes_from(carried.parameter, carried.next)
    }

    /// Such a value: the lanes of this turn's, moved up by one.
    pub fn delay(&mut self, Carried { parameter, first, next }: Carried) -> Option<Lanes> {
        let bits = self.bits(parameter);
        let (start, own) = (
            self.prepare(bits, self.splat(Argument::Scalar(first), bits)),
            self.source(next, bits)?,
        );
        let mut step =
            Step::new("vslideup.vi", bits, Pace::OnePipe, &[own, Argument::Immediate(1)]);
        step.forms[0].tied = Some(start);
        let lanes = self.make(bits, step)?;
        self.known.insert((parameter, bits), lanes);
        self.handed.push((start, next));
        Some(lanes)
    }

    /// Keeps the last lane of each for the next strip.
    pub fn hand_on(&mut self) -> Option<()> {
        for (start, next) in std::mem::take(&mut self.handed) {
            let arguments = [self.source(next, start.bits)?, Argument::LastLane];
            self.push(Step {
                result: Some(start),
                ..Step::new("vslidedown.vx", start.bits, Pace::OnePipe, &arguments)
            })?;
        }
        Some(())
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
        self.listing.totals.push(Total { lanes, fold: None, outcome: Outcome::Whole, first, next });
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
    fn comes_from(&self, parameter: Value, value: Value) -> bool {
        let (mut pending, mut seen) = (vec![value], FxHashSet::default());
        while let Some(value) = pending.pop() {
            if !self.is_outside(value) && seen.insert(value) {
                pending.extend(self.sources(value).into_iter().flatten().map(|(source, _)| source));
                pending.extend(&self.function.values[value].operands);
            }
        }
        seen.contains(&parameter)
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
            if commutes && !self.comes_from(parameter, a) { [b, a] } else { [a, b] };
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
