//! Stores, changes to memory in place, and the arguments of calls.

use super::Selection;
use super::integers::updating;
use super::operands::class_for;
use crate::ir::{Binary, Op, Passed, Place, Type, Value};
use crate::machine::{Effects, Instruction, Operand, Step};
use crate::targets::m68k::mnemonics::{advance, further, mover, sized, top};
use crate::targets::m68k::registers::{ADDRESSES, ANY, DATA, STACK};

impl Selection<'_, '_> {
    pub(super) fn store(&mut self, address: Value, stored: Value, effects: Effects) {
        let (ty, mode) = (self.type_of(stored), self.address(address));
        let place = Operand::Memory(mode);
        if !ty.is_float() {
            if !self.update_in_place(address, stored, place, effects) {
                let source = match self.constant(stored) {
                    Some(0) => Operand::Integer(0),
                    _ => self.source(stored, class_for(ty)),
                };
                self.emit_with(mover(ty), [source, place], effects);
            }
        } else if let Some(mut words) = self.long_words(stored) {
            // All is read before anything is written, since the two may overlap.
            for word in words.iter_mut().rev().skip(1).filter(|it| matches!(it, Operand::Memory(_)))
            {
                let carrier = self.selector.temporary(ANY);
                self.emit("move.l", [*word, Operand::write(carrier)]);
                *word = Operand::read(carrier);
            }
            for (position, word) in words.into_iter().enumerate().rev() {
                let place = Operand::Memory(further(mode, 4 * position as i64));
                self.emit_with("move.l", [word, place], effects);
            }
        } else {
            let register = self.for_storing(stored);
            self.emit_with(mover(ty), [Operand::read(register), place], effects);
        }
    }

    /// Turns what is at an address into `stored`, if one instruction can.
    fn update_in_place(
        &mut self,
        address: Value,
        stored: Value,
        place: Operand,
        effects: Effects,
    ) -> bool {
        let is_old = |value| self.loaded_from(value) == Some((address, 0));
        let made = self.selector.foldable(stored).filter(|_| self.is_on("update-memory"));
        let Some((&Op::Binary(operator, _), &[a, b])) = made.map(|it| (&it.op, &it.operands[..]))
        else {
            return false;
        };
        let other = is_old(a).then_some(b).or((operator.commutes() && is_old(b)).then_some(a));
        let (ty, bit) =
            (self.type_of(stored), self.change_of_byte(stored).filter(|it| is_old(it.1)));
        match (bit, updating(operator).zip(other)) {
            (Some((mnemonic, _, number)), _) => {
                let number = self.held(number, DATA);
                self.emit_with(mnemonic, [number, place], effects);
            }
            (_, Some(("eor", other))) if self.constant(other) == Some(-1) => {
                self.emit_with(sized("not", ty), [place], effects);
            }
            (_, Some((name, other))) => {
                let (name, source) = self
                    .addend(operator, other)
                    .unwrap_or_else(|| (name, self.direct(other, DATA)));
                self.emit_with(sized(name, ty), [source, place], effects);
            }
            _ if operator == Binary::Subtract && self.constant(a) == Some(0) && is_old(b) => {
                self.emit_with(sized("neg", ty), [place], effects);
            }
            _ => return false,
        }
        true
    }

    /// Pushes the arguments that go on the stack, and returns the instruction that drops them.
    pub fn push_arguments(
        &mut self,
        values: &[Value],
        passed: &[Passed],
        bytes: u64,
    ) -> Instruction {
        let (top, mut above) = (top(Step::DecrementBefore), bytes as i64);
        for (&value, &Passed { ty, place }) in values.iter().zip(passed).rev() {
            let Place::Stack(offset) = place else { continue };
            debug_assert_eq!(above, (offset + ty.bytes()) as i64, "the arguments have no gaps");
            above = offset as i64;
            if let Some(address) = self.selector.frame_address(value) {
                self.push_address(Operand::Memory(address));
            } else if let Some([base, offset]) = self.folded(Binary::Add, value)
                && let Some(offset @ (-0x8000..-8 | 9..0x8000)) = self.constant(offset)
                && self.selector.is_wanted_in(base, ADDRESSES)
            {
                let address = self.based(base, offset);
                self.push_address(Operand::Memory(address));
            } else if ty == Type::I32 {
                let source = self.immediate(value).unwrap_or_else(|| self.source(value, ANY));
                self.emit_with("move.l", [source, top], Effects::STORES);
            } else if let Some(words) = self.long_words(value) {
                words
                    .into_iter()
                    .rev()
                    .for_each(|word| self.emit_with("move.l", [word, top], Effects::STORES));
            } else {
                let register = self.for_storing(value);
                self.emit_with(mover(ty), [Operand::read(register), top], Effects::STORES);
            }
        }
        advance(STACK, bytes as i64).with(Effects::VOLATILE)
    }

    fn push_address(&mut self, address: Operand) {
        self.emit_with("pea", [address], Effects::STORES);
    }
}
