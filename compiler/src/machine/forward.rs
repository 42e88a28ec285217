//! Follows values through the copies and spills that allocation has left.

use super::{Area, Code, Effects, Instruction, InstructionSet, Kind, Operand};
use super::{Register, RegisterSet, Role};
use crate::ir::{SlotId, Type};

/// The most places whose contents are remembered.
const MEMORY: usize = 24;

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Register(Register),
    Slot(SlotId),
}

/// Places with the numbers of the values in them, the oldest first.
#[derive(Clone, Default)]
struct Contents(Vec<(Place, u32)>);

impl Contents {
    fn of(&self, place: Place) -> Option<u32> {
        self.0.iter().find(|(known, _)| *known == place).map(|&(_, value)| value)
    }

    fn set(&mut self, place: Place, value: u32) {
        self.0.retain(|(known, _)| *known != place);
        self.0.drain(..self.0.len().saturating_sub(MEMORY));
        self.0.push((place, value));
    }

    /// The register that has longest held what a place does, of those in `among`.
    fn origin(&self, place: Place, among: RegisterSet) -> Option<Register> {
        let value = self.of(place)?;
        self.0.iter().find_map(|&(place, held)| match place {
            Place::Register(register) if held == value && among.contains(register) => {
                Some(register)
            }
            _ => None,
        })
    }
}

struct Forwarding {
    /// The classes of narrow integers, addresses and floating-point numbers.
    classes: [RegisterSet; 3],
    values: u32,
}

/// Reads each value from where it first was, and drops the copies and spills that change nothing.
pub fn forward(code: &mut Code, target: &dyn InstructionSet) {
    if code.is_reentered {
        return;
    }
    let classes = [target.class(Type::I8), target.address_class(), target.class(Type::F64)];
    let mut forwarding = Forwarding { classes: classes.map(|class| class.members), values: 0 };
    let (flow, mut at_end) = (code.flow(), code.blocks.parallel(Contents::default()));
    for &block in &flow.order {
        let mut contents = match flow.predecessors[block][..] {
            [only] => at_end[only].clone(),
            _ => Contents::default(),
        };
        code.blocks[block].instructions.retain_mut(|it| forwarding.step(it, &mut contents));
        at_end[block] = contents;
    }
}

impl Forwarding {
    /// The registers that any instruction can take in place of one.
    fn peers(&self, register: Register) -> RegisterSet {
        let own = self.classes.into_iter().filter(|class| class.contains(register));
        own.reduce(|a, b| a & b).unwrap_or_default()
    }

    /// The registers that it can be copied to and from with no change.
    fn bank(&self, register: Register) -> RegisterSet {
        let [narrow, addresses, floats] = self.classes;
        [narrow | addresses, floats]
            .into_iter()
            .find(|it| it.contains(register))
            .unwrap_or_default()
    }

    /// The destination and the source of a copy or a spill that keeps a value as it is.
    fn transfer(&self, instruction: &Instruction) -> Option<(Place, Place, Register)> {
        if let Some([to, from]) = instruction.as_copy() {
            let places = (Place::Register(to), Place::Register(from), to);
            return self.bank(to).contains(from).then_some(places);
        }
        let (Kind::Spill(_), Some(Area::Slot(slot)), Operand::Register(register, role)) =
            (&instruction.kind, instruction.areas().next(), *instruction.operands.first()?)
        else {
            return None;
        };
        let (held, slot) = (Place::Register(register), Place::Slot(slot));
        let places = if role.writes() { (held, slot, register) } else { (slot, held, register) };
        self.bank(register).contains(register).then_some(places)
    }

    /// Says whether the instruction is still needed.
    fn step(&mut self, instruction: &mut Instruction, contents: &mut Contents) -> bool {
        if !contents.0.is_empty() {
            self.read_origins(instruction, contents);
        }
        let Some((to, from, register)) = self.transfer(instruction) else {
            let stores = instruction.effects.contains(Effects::STORES);
            let written = instruction.written();
            contents.0.retain(|&(place, _)| match place {
                Place::Register(register) => !written.contains(register),
                Place::Slot(slot) => {
                    !(stores || matches!(instruction.kind, Kind::Spill(_)))
                        || instruction.areas().all(|area| area != Area::Slot(slot))
                }
            });
            return true;
        };
        let value = contents.of(from).unwrap_or_else(|| {
            self.values += 1;
            contents.set(from, self.values);
            self.values
        });
        if contents.of(to) == Some(value) {
            return false;
        } else if let (Place::Slot(_), Some(held)) =
            (from, contents.origin(from, self.bank(register)))
        {
            *instruction =
                Instruction { line: instruction.line, ..Instruction::copy(register, held) };
        }
        contents.set(to, value);
        true
    }

    fn read_origins(&self, instruction: &mut Instruction, contents: &Contents) {
        // What is written early or stepped may be gone by the time that the rest is read.
        let mut unsettled = RegisterSet::EMPTY;
        instruction.visit_registers(|register, role| {
            if matches!(role, Role::EarlyWrite | Role::Update) {
                unsettled = unsettled | RegisterSet::only(register);
            }
        });
        let is_particular = matches!(instruction.kind, Kind::Inline(_))
            || instruction.effects.intersects(Effects::CALLS | Effects::FOLLOWS)
            || instruction.reads | instruction.clobbers != RegisterSet::EMPTY;
        instruction.visit_registers_mut(|register, role| {
            if role == Role::Read && !is_particular {
                let among = self.peers(*register) & !unsettled;
                *register = contents.origin(Place::Register(*register), among).unwrap_or(*register);
            }
        });
    }
}
