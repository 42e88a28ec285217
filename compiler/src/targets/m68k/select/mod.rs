//! Instruction selection.
//!
//! A long word may be in a register of either kind, and is copied to one of the right kind where an
//! instruction needs that: coalescing then settles its kind. Constants are added and moved in their
//! general forms, which are shortened once the registers are known.

mod addresses;
mod bits;
mod comparisons;
mod floats;
mod integers;
mod operands;
mod pairs;
mod stores;

use super::mnemonics::mover;
use super::registers::{ADDRESSES, DATA, STACK};
use crate::ir::{Binary, Op, Type, Value};
use crate::machine::{
    Address, Area, Base, Class, Effects, Instruction, Operand, Register, Selector,
};

/// One instruction on its way to its register.
pub struct Selection<'s, 'a> {
    pub selector: &'s mut Selector<'a>,
}

impl<'a> Selection<'_, 'a> {
    /// Emits an instruction that loads any memory that it names.
    fn emit<const N: usize>(&mut self, mnemonic: &'static str, operands: [Operand; N]) {
        self.emit_with(mnemonic, operands, Effects::empty());
    }

    /// The same, with other effects too.
    fn emit_with<const N: usize>(
        &mut self,
        mnemonic: &'static str,
        operands: [Operand; N],
        mut effects: Effects,
    ) {
        let names_memory = operands.iter().any(|operand| matches!(operand, Operand::Memory(_)));
        effects.set(Effects::LOADS, names_memory && mnemonic != "lea");
        self.selector.emit(Instruction::new(mnemonic, operands).with(effects));
    }

    fn is_on(&self, switch: &str) -> bool {
        self.selector.settings.is_on(switch)
    }

    fn type_of(&self, value: Value) -> Type {
        self.selector.function.type_of(value)
    }

    fn constant(&self, value: Value) -> Option<i64> {
        self.selector.function.as_integer(value)
    }

    /// The operands of a value that is made by `operator`.
    fn made_by(&self, operator: Binary, value: Value) -> Option<[Value; 2]> {
        let definition = self.selector.definition(value);
        matches!(definition.op, Op::Binary(own, _) if own == operator)
            .then(|| [definition.operands[0], definition.operands[1]])
    }

    /// The same, if its work can be done here in its place.
    fn folded(&self, operator: Binary, value: Value) -> Option<[Value; 2]> {
        self.selector.foldable(value).and_then(|_| self.made_by(operator, value))
    }

    /// Lets `compute` put a result in a register of `class`: `to`, or one that is then copied to it.
    fn through(&mut self, class: Class, to: Register, compute: impl FnOnce(&mut Self, Register)) {
        if to.virtual_index().is_some_and(|it| self.selector.code.classes[it].is_within(class)) {
            return compute(self, to);
        }
        let result = self.selector.temporary(class);
        compute(self, result);
        self.selector.emit(Instruction::copy(to, result));
    }

    fn load_address(&mut self, address: Address, to: Register) {
        self.through(ADDRESSES, to, |this, to| {
            this.emit("lea", [Operand::Memory(address), Operand::write(to)]);
        });
    }

    pub fn select(&mut self, value: Value, to: Register) {
        let instruction = self.selector.definition(value);
        let (ty, result) = (instruction.ty, Operand::write(to));
        if let Some(address) = self.selector.frame_address(value) {
            return self.load_address(address, to);
        } else if let Some(constant) = self.immediate(value) {
            return self.emit("move.l", [constant, result]);
        }
        match (&instruction.op, &instruction.operands[..]) {
            (Op::Load(_), &[address]) => {
                let operands = [Operand::Memory(self.address(address)), result];
                self.emit_with(mover(ty), operands, Effects::of_access(&instruction.op));
            }
            (Op::Store(_), &[address, stored]) => {
                self.store(address, stored, Effects::of_access(&instruction.op));
            }
            _ if ty.is_float() => self.float(value, to),
            (Op::Allocate, &[size]) => {
                let size = Operand::read(self.selector.register(size));
                self.emit_with("sub.l", [size, Operand::update(STACK)], Effects::VOLATILE);
                let room = Operand::Memory(Address::new(Base::Frame(Area::Allocated), 0));
                self.through(ADDRESSES, to, |this, to| {
                    this.emit_with("lea", [room, Operand::write(to)], Effects::VOLATILE);
                });
            }
            (Op::SaveStack, _) => {
                self.emit_with("move.l", [Operand::read(STACK), result], Effects::VOLATILE);
            }
            (Op::RestoreStack, &[mark]) => {
                let mark = Operand::read(self.selector.register(mark));
                self.emit_with("move.l", [mark, Operand::write(STACK)], Effects::VOLATILE);
            }
            (Op::ReturnAddress, _) => {
                let pushed = Address::new(Base::Frame(Area::Incoming), -4);
                self.emit("move.l", [Operand::Memory(pushed), result]);
            }
            _ if self.in_pair(value, to) || self.in_any_register(value, to) => {}
            _ => self.through(DATA, to, |this, to| this.integer(value, to)),
        }
    }
}
