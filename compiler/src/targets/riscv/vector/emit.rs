//! Appends a program's instructions to the SSA form, with a `vsetvli` wherever the SEW changes.

use super::super::registers::{FLOATS, INTEGERS};
use super::{Argument, Outcome, Program, Step};
use crate::ir::{
    Assembly, AssemblyOperand, Binary, Builder, Constraint, Direction, Op, Relation, Type, Value,
};
use crate::machine::{Class, RegisterSet};
use std::sync::Arc;

/// The scalar side of a loop of strips.
pub trait Scalars {
    /// A value that evolves as it is in the strip's first turn, and its step.
    fn evolving(&mut self, builder: &mut Builder, value: Value) -> [Value; 2];
}

/// Appends an instruction whose operands are its result, if it has one, and then `inputs`.
fn instruction(
    builder: &mut Builder,
    template: String,
    result: Option<Type>,
    inputs: &[Value],
) -> Value {
    let integers = Class::new(INTEGERS, builder.function.pointer.bytes() as u16);
    let operand = |ty: Type, direction| {
        let class = if ty.is_float() { FLOATS } else { integers };
        AssemblyOperand { constraint: Constraint::Register(class), direction }
    };
    let read = inputs.iter().map(|&input| operand(builder.function.type_of(input), Direction::In));
    let operands = result.map(|ty| operand(ty, Direction::Out)).into_iter().chain(read).collect();
    let assembly = Assembly { template, operands, clobbers: RegisterSet::EMPTY, is_volatile: true };
    let made = builder.push(Op::Assembly(Arc::new(assembly)), Type::Void, inputs);
    result.map_or(made, |ty| builder.push(Op::Result(0), ty, &[made]))
}

impl Program {
    /// The operands of `vsetvli` that ask for a SEW. Every SEW has as many lanes.
    fn vtype(&self, sew: u32) -> String {
        let (bits, widest) = (self.lmul * sew, self.listing.widest);
        let group =
            if bits < widest { format!("f{}", widest / bits) } else { (bits / widest).to_string() };
        let policy = if self.listing.totals.is_empty() { "ta,ma" } else { "tu,mu" };
        format!("e{sew},m{group},{policy}")
    }

    fn first_sew(&self, steps: &[Step]) -> u32 {
        steps.iter().find_map(|step| step.sew).unwrap_or(self.listing.widest)
    }

    fn set_length(&self, builder: &mut Builder, sew: u32, turns: Value) {
        instruction(builder, format!("vsetvli\tzero,%0,{}", self.vtype(sew)), None, &[turns]);
    }

    fn change_sew(&self, builder: &mut Builder, current: &mut u32, sew: u32) {
        if std::mem::replace(current, sew) != sew {
            instruction(builder, format!("vsetvli\tzero,zero,{}", self.vtype(sew)), None, &[]);
        }
    }

    /// Configures the unit for a strip, and returns how many of `turns` that does.
    pub fn configure(&self, builder: &mut Builder, turns: Value) -> Value {
        let template =
            format!("vsetvli\t%0,%1,{}", self.vtype(self.first_sew(&self.listing.strip)));
        instruction(builder, template, Some(builder.function.pointer), &[turns])
    }

    /// Appends what comes before the first strip. No later strip is longer than that.
    pub fn emit_setup(&self, builder: &mut Builder, turns: Value) {
        let (steps, mut sew) = (&self.listing.setup, self.first_sew(&self.listing.setup));
        if !steps.is_empty() {
            self.set_length(builder, sew, turns);
        }
        for step in steps {
            self.emit(builder, step, &mut sew, |_, _| {
                unreachable!("nothing evolves before the loop")
            });
        }
    }

    /// Appends a strip, and returns how many of the turns that are `left` it does.
    pub fn emit_strip(
        &self,
        builder: &mut Builder,
        left: Value,
        scalars: &mut impl Scalars,
    ) -> Value {
        let (lanes, mut sew) = (self.configure(builder, left), self.first_sew(&self.listing.strip));
        for step in &self.listing.strip {
            builder.line = step.line;
            self.emit(builder, step, &mut sew, |builder, argument| match argument {
                Argument::Current(value) | Argument::First(value) => {
                    scalars.evolving(builder, value)[0]
                }
                Argument::Stride(value) => scalars.evolving(builder, value)[1],
                Argument::LastLane => builder.with_constant(Binary::Add, lanes, -1),
                Argument::Last(value) => {
                    let [first, step] = scalars.evolving(builder, value);
                    let travel = builder.binary(Binary::Multiply, lanes, step);
                    let next = builder.binary(Binary::Add, first, travel);
                    builder.binary(Binary::Subtract, next, step)
                }
                _ => unreachable!("it does not evolve"),
            });
        }
        lanes
    }

    fn emit(
        &self,
        builder: &mut Builder,
        step: &Step,
        sew: &mut u32,
        mut evolving: impl FnMut(&mut Builder, Argument) -> Value,
    ) {
        step.sew.into_iter().for_each(|wanted| self.change_sew(builder, sew, wanted));
        let (form, mut inputs) = (&step.forms[0], Vec::new());
        let mut words = Vec::new();
        for &argument in step.result.map(Argument::Lanes).iter().chain(&form.arguments) {
            let mut input = |value| {
                inputs.push(value);
                format!("%{}", inputs.len() - 1)
            };
            words.push(match argument {
                Argument::Lanes(lanes) => format!("v{}", self.registers[lanes.number]),
                Argument::Immediate(integer) => integer.to_string(),
                Argument::Scalar(value) => input(value),
                Argument::Base(base, offset) => {
                    format!("({})", input(builder.offset(base, offset)))
                }
                Argument::Current(_) | Argument::Stride(_) | Argument::LastLane => {
                    input(evolving(builder, argument))
                }
                Argument::First(_) | Argument::Last(_) => {
                    format!("({})", input(evolving(builder, argument)))
                }
            });
        }
        let is_merge = form.mnemonic.contains("merge");
        words.extend(step.mask.map(|_| if is_merge { "v0" } else { "v0.t" }.to_owned()));
        instruction(builder, format!("{}\t{}", form.mnemonic, words.join(",")), None, &inputs);
    }

    /// Appends what folds each total, and returns the scalar loop's name for it with its value.
    pub fn emit_totals(&self, builder: &mut Builder, turns: Value) -> Vec<(Value, Value)> {
        let Some(mut sew) = self.listing.totals.first().map(|total| total.lanes.bits) else {
            return Vec::new();
        };
        self.set_length(builder, sew, turns);
        let mut found = Vec::new();
        for total in &self.listing.totals {
            self.change_sew(builder, &mut sew, total.lanes.bits);
            let (ty, mut register) =
                (builder.function.type_of(total.next), self.registers[total.lanes.number]);
            let (stem, file) = if ty.is_float() { ("vfmv", 'f') } else { ("vmv", 'x') };
            if let Some(fold) = total.fold {
                let is_latest = matches!(total.outcome, Outcome::Latest(_));
                let start = if is_latest { builder.integer(ty, -1) } else { total.first };
                instruction(builder, format!("{stem}.s.{file}\tv0,%0"), None, &[start]);
                instruction(
                    builder,
                    format!("{fold}.vs\tv0,v{},v0", std::mem::take(&mut register)),
                    None,
                    &[],
                );
            }
            let folded =
                instruction(builder, format!("{stem}.{file}.s\t%0,v{register}"), Some(ty), &[]);
            let value = match total.outcome {
                Outcome::Whole | Outcome::Narrow { is_signed: true } => folded,
                Outcome::Narrow { is_signed: false } => {
                    builder.with_constant(Binary::And, folded, (1 << total.lanes.bits) - 1)
                }
                Outcome::Latest(fixed) => {
                    let zero = builder.integer(ty, 0);
                    let is_unset = builder.compare(Relation::Less, folded, zero);
                    builder.select(is_unset, total.first, fixed.unwrap_or(folded))
                }
            };
            found.push((total.next, value));
        }
        found
    }
}
