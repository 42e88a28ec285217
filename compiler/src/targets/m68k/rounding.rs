//! Rounds the coprocessor's results to their types.
//!
//! A result can be rounded by moving it out and in again, which takes longer than most operations do.
//! Or the coprocessor can be told to round every result, for as long as no call is made and nothing of
//! a wider type is in its registers.

use super::mnemonics::{mover, parts, top};
use super::registers::{DATA, FLOATS};
use crate::ir::{BlockId, Slot, Type};
use crate::machine::{
    Address, Area, Base, Code, Effects, Instruction, Kind, Liveness, Network, Operand, Register,
    Step,
};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The clocks of a 68881 for a move out and in, for setting its precision, and for putting that back.
const TRIP: f32 = 135.0;
const SETTING: f32 = 70.0;
const RESTORING: f32 = 30.0;
/// The steps of searching that each passage is allowed.
const EFFORT: usize = 2000;
/// The coprocessor's control register.
pub const CONTROL: Operand = Operand::Word("%fpcr");

/// The instructions that move a number out of one register as `ty`, and into another.
pub fn round_trip(code: &mut Code, ty: Type, from: Register, to: Register) -> [Instruction; 2] {
    let ([out, back], effects) = match ty {
        Type::F32 => {
            let single = code.add_register(DATA);
            ([Operand::write(single), Operand::read(single)], Effects::empty())
        }
        _ => (
            [Step::DecrementBefore, Step::IncrementAfter].map(top),
            Effects::LOADS | Effects::STORES,
        ),
    };
    [
        Instruction::new(mover(ty), [Operand::read(from), out]).with(effects),
        Instruction::new(mover(ty), [back, Operand::write(to)]).with(effects | Effects::FOLLOWS),
    ]
}

/// The type that an instruction rounds to, if it is a `round`.
fn rounds(instruction: &Instruction) -> Option<Type> {
    instruction.mnemonic().starts_with("round").then(|| parts(instruction).1)
}

/// Spells out each `round` that is left.
pub fn spell(code: &mut Code) {
    for block in code.order.clone() {
        if code.blocks[block].instructions.iter().all(|it| rounds(it).is_none()) {
            continue;
        }
        for instruction in std::mem::take(&mut code.blocks[block].instructions) {
            let (Some(ty), Some(&Operand::Register(register, _))) =
                (rounds(&instruction), instruction.operands.first())
            else {
                code.blocks[block].instructions.push(instruction);
                continue;
            };
            let trip = round_trip(code, ty, register, register);
            code.blocks[block]
                .instructions
                .extend(trip.map(|it| Instruction { line: instruction.line, ..it }));
        }
    }
}

/// Instructions of a block that follow each other, and need the same precision at least.
struct Stretch {
    block: BlockId,
    positions: Range<usize>,
    /// The bytes of the widest floating-point type that they hold.
    widest: u64,
    precision: Type,
}

/// A way from one stretch to another.
struct Passage {
    /// There is none before the function's first.
    from: Option<usize>,
    to: usize,
    frequency: f32,
    is_edge: bool,
}

struct Precision<'a> {
    code: &'a mut Code,
    liveness: Liveness,
    stretches: Vec<Stretch>,
    passages: Vec<Passage>,
    /// The virtual floating-point registers that are in use.
    floats: Vec<usize>,
}

/// Sets the coprocessor's precision wherever that is quicker than rounding each result.
pub fn set_precision(code: &mut Code) {
    if code.is_reentered || code.instructions().all(|it| rounds(it).is_none()) {
        return;
    }
    let liveness = Liveness::of(code);
    let is_float =
        |&index: &usize| code.classes[index].is_within(FLOATS) && liveness.is_used(index);
    let floats = (0..code.classes.len()).filter(is_float).collect();
    let (stretches, passages) = Default::default();
    let mut precision = Precision { code, liveness, stretches, passages, floats };
    if precision.survey() {
        [Type::F32, Type::F64].into_iter().for_each(|ty| precision.choose(ty));
        precision.apply();
    }
}

impl Precision<'_> {
    fn widest(&self, instruction: &Instruction) -> u64 {
        let is_foreign = instruction.effects.contains(Effects::CALLS)
            || matches!(instruction.kind, Kind::Inline(_) | Kind::Return);
        let mut widest = if is_foreign { Type::F80.bytes() } else { 0 };
        instruction.visit_registers(|register, _| {
            let class = register.virtual_index().map(|index| self.code.classes[index]);
            widest = class
                .filter(|it| it.is_within(FLOATS))
                .map_or(widest, |it| widest.max(it.bytes.into()));
        });
        widest
    }

    /// Finds the stretches, and says whether code can be put on every passage.
    fn survey(&mut self) -> bool {
        let mut ends = self.code.blocks.parallel([0; 2]);
        for &block in &self.code.order {
            let (first, frequency) = (self.stretches.len(), self.code.blocks[block].frequency);
            let mut stretch = Stretch { block, positions: 0..0, widest: 0, precision: Type::F80 };
            let instructions = &self.code.blocks[block].instructions;
            for chain in instructions.chunk_by(|_, next| next.effects.contains(Effects::FOLLOWS)) {
                let widest = chain.iter().map(|it| self.widest(it)).max().unwrap_or(0);
                if widest != stretch.widest {
                    let (end, from) = (stretch.positions.end, self.stretches.len());
                    let next = Stretch { positions: end..end, widest, ..stretch };
                    self.stretches.push(std::mem::replace(&mut stretch, next));
                    self.passages.push(Passage {
                        from: Some(from),
                        to: from + 1,
                        frequency,
                        is_edge: false,
                    });
                }
                stretch.positions.end += chain.len();
            }
            ends[block] = [first, self.stretches.len()];
            self.stretches.push(stretch);
        }
        self.passages.push(Passage { from: None, to: 0, frequency: 1.0, is_edge: true });
        for &block in &self.code.order {
            let predecessors = &self.liveness.flow.predecessors[block];
            for same in predecessors.chunk_by(|a, b| a == b) {
                let before = &self.code.blocks[same[0]];
                if before.jumps_indirectly() && same.len() < predecessors.len() {
                    return false;
                }
                let (from, frequency) = (Some(ends[same[0]][1]), before.frequency_to(block));
                self.passages.push(Passage { from, to: ends[block][0], frequency, is_edge: true });
            }
        }
        true
    }

    /// The registers that are wider than `ty`.
    fn wider(&self, ty: Type) -> Vec<usize> {
        let is_wider = |&index: &usize| u64::from(self.code.classes[index].bytes) > ty.bytes();
        self.floats.iter().copied().filter(is_wider).collect()
    }

    /// Those of `registers` that are live on a passage.
    fn live(&self, registers: &[usize], passage: &Passage) -> impl Iterator<Item = usize> {
        let Stretch { block, ref positions, .. } = self.stretches[passage.to];
        registers.iter().copied().filter(move |&index| match passage.is_edge {
            true => self.liveness.enters(index, block),
            false => self.liveness.reaches(index, block, positions.start),
        })
    }

    /// Gives a precision to the stretches on the sink's side of the cheapest cut.
    fn choose(&mut self, ty: Type) {
        let (wider, mut network, mut gains) = (self.wider(ty), Network::default(), false);
        let node = |stretch: &Stretch| {
            if stretch.widest > ty.bytes() || stretch.precision != Type::F80 {
                return Network::SOURCE;
            }
            let (node, block) = (network.node(), &self.code.blocks[stretch.block]);
            let trips = block.instructions[stretch.positions.clone()]
                .iter()
                .filter(|it| rounds(it) == Some(ty));
            if let trips @ 1.. = trips.count() {
                network.link(node, Network::SINK, TRIP * trips as f32 * block.frequency);
                gains = true;
            }
            node
        };
        let nodes = Vec::from_iter(self.stretches.iter().map(node));
        let effort = EFFORT * self.passages.len();
        if !gains || wider.len() * self.passages.len() > effort {
            return;
        }
        for passage in &self.passages {
            let (from, to) =
                (passage.from.map_or(Network::SOURCE, |it| nodes[it]), nodes[passage.to]);
            let parking = TRIP / 2.0 * self.live(&wider, passage).count() as f32;
            network.link(from, to, (SETTING + parking) * passage.frequency);
            network.link(to, from, (RESTORING + parking) * passage.frequency);
        }
        let Some(cut) = network.cut(effort) else { return };
        for (stretch, _) in self.stretches.iter_mut().zip(nodes).filter(|it| cut.is_by_sink(it.1)) {
            stretch.precision = ty;
        }
    }

    /// The instructions for a passage. What is wider than the precision waits in memory, since even
    /// a move would round it.
    fn switch(
        &mut self,
        passage: &Passage,
        saved: Register,
        slots: &mut FxHashMap<usize, Address>,
    ) -> Vec<Instruction> {
        let from = passage.from.map_or(Type::F80, |it| self.stretches[it].precision);
        let (to, mut out) = (self.stretches[passage.to].precision, Vec::new());
        if from == to {
            return out;
        }
        let control = |operands| Instruction::new("fmove.l", operands).with(Effects::VOLATILE);
        let mut park = |this: &mut Self,
                        [narrow, wide]: [Type; 2],
                        operand: fn(Register) -> Operand,
                        out: &mut Vec<_>| {
            for index in Vec::from_iter(this.live(&this.wider(narrow), passage)) {
                let class = this.code.classes[index];
                if u64::from(class.bytes) > wide.bytes() {
                    continue;
                }
                let address = *slots.entry(index).or_insert_with(|| {
                    let slot =
                        this.code.slots.push(Slot { size: class.bytes.into(), alignment: 4 });
                    Address::new(Base::Frame(Area::Slot(slot)), 0)
                });
                let operands = [operand(Register::of_index(index)), Operand::Memory(address)];
                out.push(Instruction::of_kind(Kind::Spill(class), operands));
            }
        };
        park(self, [to, from], Operand::read, &mut out);
        out.extend((from == Type::F80).then(|| control([CONTROL, Operand::write(saved)])));
        let mut wanted = saved;
        if to != Type::F80 {
            wanted = self.code.add_register(DATA);
            let bits = if to == Type::F32 { 0x40 } else { -0x80 };
            out.extend([
                Instruction::copy(wanted, saved),
                Instruction::new("and.b", [Operand::Integer(0x3f), Operand::update(wanted)]),
                Instruction::new("or.b", [Operand::Integer(bits), Operand::update(wanted)]),
            ]);
        }
        out.push(control([Operand::read(wanted), CONTROL]));
        park(self, [from, to], Operand::write, &mut out);
        out
    }

    fn apply(mut self) {
        let (saved, mut slots) = (self.code.add_register(DATA), FxHashMap::default());
        let (mut before, mut edges) = (vec![Vec::new(); self.stretches.len()], Vec::new());
        for passage in std::mem::take(&mut self.passages) {
            let mut switch = self.switch(&passage, saved, &mut slots);
            let Stretch { block, ref positions, .. } = self.stretches[passage.to];
            let near = self.code.blocks[block].instructions.get(positions.start);
            switch
                .iter_mut()
                .for_each(|it| it.line = near.map_or(self.code.line, |near| near.line));
            let is_shared =
                self.liveness.flow.predecessors[block].windows(2).any(|it| it[0] != it[1]);
            match passage.from.filter(|_| passage.is_edge && is_shared) {
                Some(from) => edges.push((self.stretches[from].block, block, switch)),
                None => before[passage.to] = switch,
            }
        }
        let mut old = Vec::new().into_iter();
        for (position, (stretch, switch)) in self.stretches.iter().zip(before).enumerate() {
            let instructions = &mut self.code.blocks[stretch.block].instructions;
            if position == 0 || self.stretches[position - 1].block != stretch.block {
                old = std::mem::take(instructions).into_iter();
            }
            let own = old.by_ref().take(stretch.positions.len());
            instructions.extend(
                switch.into_iter().chain(own.filter(|it| rounds(it) != Some(stretch.precision))),
            );
        }
        for (from, to, switch) in edges.into_iter().filter(|edge| !edge.2.is_empty()) {
            self.code.split_edge(from, to, switch);
        }
        self.code.order = self.code.flow().order;
    }
}
