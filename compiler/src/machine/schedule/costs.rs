//! What instructions cost wherever they are, as found by trying them on the model.

use super::Timer;
use crate::ir::Type;
use crate::machine::{
    Address, Base, Class, Displacement, Effects, Instruction, Kind, Operand, Register,
};
use crate::model::Bytes;
use cyclade_sim_core::Usage;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The most instructions that are tried in one cycle.
pub const WIDEST: usize = 4;
/// The most instructions that are put between two, to see if they collide.
const MOST_BETWEEN: usize = 6;

/// Instructions that compete alike for the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sort(u16);

/// What an instruction costs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// `None` if it makes no code.
    pub sort: Option<Sort>,
    /// The cycles from its issue until its result can be used.
    pub latency: u32,
    /// The cycles after its own in which nothing issues.
    pub after: u32,
    /// A unit that is not pipelined, and the cycles for which it is busy.
    pub unit: Option<(u8, u32)>,
}

/// How one instruction gets in the way of a later one that does not depend on it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Collision {
    /// Bit n: the later one cannot issue n cycles after it.
    pub banned: u8,
    /// The latest that many cycles after it in which the later one must not have the same address.
    pub shadow: u32,
}

/// An instruction without its particular registers and numbers.
type Form = (Kind, SmallVec<[u16; 6]>);
/// What tells sorts apart: an instruction's use of the pipeline, the cycles for two, and its effects.
type Signature = (Usage, u32, Effects);
/// An instruction, writing other registers each time.
type Variants = [Bytes; WIDEST];

/// The costs that have been asked for.
pub struct Costs<'a> {
    /// What they are found with.
    pub timer: Timer<'a>,
    forms: FxHashMap<Form, Cost>,
    sorts: Vec<(Signature, Variants)>,
    bundles: FxHashMap<SmallVec<[Sort; WIDEST]>, bool>,
    collisions: FxHashMap<(Sort, Sort), Collision>,
}

impl<'a> Costs<'a> {
    /// None yet.
    pub fn new(timer: Timer<'a>) -> Self {
        let (forms, sorts, bundles, collisions) = Default::default();
        Self { timer, forms, sorts, bundles, collisions }
    }

    /// The cost of an instruction whose virtual registers have these classes.
    pub fn of(&mut self, instruction: &Instruction, classes: &[Class]) -> Cost {
        if instruction.kind == Kind::Undefined {
            return Cost::default();
        }
        let form = self.form(instruction, classes);
        if let Some(&cost) = self.forms.get(&form) {
            return cost;
        }
        // What the assembler does not take stands for something simple, until its frame is laid out.
        let cost = self.measure(instruction, classes).unwrap_or_else(|| self.of_copy());
        self.forms.insert(form, cost);
        cost
    }

    /// The cost of instructions that nothing comes between.
    pub fn of_chain(&mut self, chain: &[Instruction], classes: &[Class]) -> Cost {
        let mut whole = self.of(&chain[0], classes);
        for next in &chain[1..] {
            let next = self.of(next, classes);
            whole.latency = whole.latency.max(whole.after + 1 + next.latency);
            whole.after += 1 + next.after;
            (whole.sort, whole.unit) = (whole.sort.or(next.sort), whole.unit.or(next.unit));
        }
        whole
    }

    /// Whether instructions of these sorts issue together, in this order, at the start of a group.
    pub fn fit(&mut self, sorts: impl IntoIterator<Item = Sort>) -> bool {
        let bundle: SmallVec<_> = sorts.into_iter().collect();
        if !(2..=WIDEST).contains(&bundle.len()) {
            return bundle.len() < 2;
        }
        *self.bundles.entry(bundle).or_insert_with_key(|bundle| {
            let lines =
                bundle.iter().zip(0..).map(|(sort, own)| &self.sorts[usize::from(sort.0)].1[own]);
            let issued = self.timer.run_alone(lines);
            issued.iter().all(|one| one.cycle == issued[0].cycle)
        })
    }

    /// How an instruction of one sort gets in the way of a later one.
    pub fn collision(&mut self, first: Sort, later: Sort) -> Collision {
        if let Some(&known) = self.collisions.get(&(first, later)) {
            return known;
        }
        let filler = self.of_copy().sort.unwrap_or(first);
        let line = |sort: Sort, variant: usize| &self.sorts[usize::from(sort.0)].1[variant];
        let mut collision = Collision::default();
        for count in 0..=MOST_BETWEEN {
            let between = (0..count).map(|position| line(filler, 2 + position % 2));
            let lines = [line(first, 0)].into_iter().chain(between).chain([line(later, 1)]);
            if let [.., before, last] = self.timer.run_alone(lines) {
                let (before, last, start) = (*before, *last, self.timer.issued[0].cycle);
                let waited = before.end + 1 - start..last.cycle - start;
                waited
                    .take_while(|&distance| distance < u8::BITS)
                    .for_each(|distance| collision.banned |= 1 << distance);
                if last.is_shadowed {
                    collision.shadow = collision.shadow.max(last.cycle - start);
                }
            }
        }
        self.collisions.insert((first, later), collision);
        collision
    }

    fn of_copy(&mut self) -> Cost {
        let (register, classes) = (Register::of_index(0), [self.timer.target.class(Type::I32)]);
        let copy = Instruction::copy(register, register);
        let form = self.form(&copy, &classes);
        let known = self.forms.get(&form).copied();
        let cost = known.or_else(|| self.measure(&copy, &classes)).unwrap_or_default();
        self.forms.insert(form, cost);
        cost
    }

    /// The registers that could stand in for one.
    fn class_of(&self, register: Register, classes: &[Class]) -> Option<Class> {
        let target = self.timer.target;
        register.virtual_index().map(|index| classes[index]).or_else(|| {
            let usual = [target.address_class(), target.class(Type::I32), target.class(Type::F64)];
            usual.into_iter().find(|class| class.members.contains(register))
        })
    }

    fn form(&self, instruction: &Instruction, classes: &[Class]) -> Form {
        let mut shape = SmallVec::new();
        for operand in &instruction.operands {
            match *operand {
                Operand::Register(register, _) => {
                    shape.push(match self.class_of(register, classes) {
                        Some(class) => {
                            class.members.0.trailing_zeros() as u16 | u16::from(class.width) << 8
                        }
                        None => register.0 as u16,
                    })
                }
                // A long constant may take more instructions.
                Operand::Integer(number) => {
                    shape.push(0x1000 + (number.unsigned_abs() | 1).ilog2() as u16 / 11)
                }
                Operand::Memory(Address { index, displacement, step, .. }) => {
                    let displacement = match displacement {
                        Displacement::Integer(offset) => u16::from(offset != 0),
                        Displacement::Symbol(_) => 2,
                    };
                    shape.push(
                        0x2000
                            | u16::from(index.is_some()) << 4
                            | (step as u16) << 2
                            | displacement,
                    );
                }
                _ => shape.push(0x3000),
            }
        }
        (instruction.kind.clone(), shape)
    }

    /// An instruction with physical registers. It writes none that it, or another variant, names besides.
    fn sample(
        &self,
        instruction: &Instruction,
        classes: &[Class],
        variant: usize,
    ) -> Vec<Instruction> {
        let (target, mut sample) = (self.timer.target, instruction.clone());
        let mut width = 1;
        sample.visit_registers_mut(|register, role| {
            if let Some(class) = self.class_of(*register, classes) {
                let position = if role.writes() { 1 + variant } else { 0 };
                let members = class.members.iter().take(position + 1);
                (*register, width) = (members.last().unwrap_or(*register), class.width);
            }
        });
        for operand in &mut sample.operands {
            if let Operand::Memory(Address { base, displacement, .. }) = operand {
                if let Base::Frame(_) = base {
                    *base = Base::Register(target.registers().stack_pointer);
                }
                if let Displacement::Integer(offset) = displacement {
                    *offset = 16 * i64::from(*offset != 0);
                }
            }
        }
        let mut out = Vec::new();
        match (&sample.kind, &sample.operands[..]) {
            (Kind::Copy, &[Operand::Register(to, _), Operand::Register(from, _)]) => {
                target.copy(to, from, width, &mut out)
            }
            _ => out.push(sample),
        }
        out
    }

    fn measure(&mut self, instruction: &Instruction, classes: &[Class]) -> Option<Cost> {
        let samples: [_; WIDEST] =
            std::array::from_fn(|variant| self.sample(instruction, classes, variant));
        let encoded: Option<Vec<_>> =
            self.timer.encode(samples.iter().flatten()).into_iter().collect();
        let mut variants = Variants::default();
        for (variant, lines) in variants.iter_mut().zip(encoded?.chunks(samples[0].len().max(1))) {
            *variant = lines.iter().flatten().copied().collect();
        }
        let issued = self.timer.run_alone(&variants[..1]);
        let (Some(first), Some(last)) = (issued.first(), issued.last()) else {
            return Some(Cost::default());
        };
        let usage = Usage { latency: last.cycle - first.cycle + last.usage.latency, ..first.usage };
        let after = last.end.saturating_sub(1);
        self.timer.run_alone(&variants[..2]);
        let signature = (usage, self.timer.cycles(), instruction.effects & !Effects::VOLATILE);
        let known = self.sorts.iter().position(|(other, _)| *other == signature);
        let index = known.unwrap_or_else(|| {
            self.sorts.push((signature, variants));
            self.sorts.len() - 1
        });
        Some(Cost {
            sort: Some(Sort(index as u16)),
            latency: usage.latency,
            after,
            unit: usage.unit,
        })
    }
}
