//! Moving data and addresses.

use super::operands::access;
use super::{Lowering, bits, sign_extend};
use crate::encoding::operand::{Memory, Operand, Size};
use crate::registers::{STACK_POINTER, address, general};
use cyclade_sim_core::Slot;
use cyclade_sim_core::ir::{Binary, Value};

/// The registers of a list in the order of memory, each with its offset.
fn listed(list: u16, size: Size) -> Vec<(i32, Slot)> {
    let registers = (0..16).filter(|number| list >> number & 1 != 0).map(general);
    (0..).step_by(size.bytes().into()).zip(registers).collect()
}

impl Lowering<'_> {
    pub(super) fn move_data(&mut self) {
        let size = self.instruction.size;
        let value = self.fetch(0, size);
        self.deposit(1, size, value);
        self.set_codes(size, value);
    }

    pub(super) fn move_address(&mut self) {
        let value = self.fetch_widened(0);
        self.ir.write(self.register(1), value);
    }

    pub(super) fn move_multiple(&mut self) {
        let size = self.instruction.size;
        let bytes = |list: u16| list.count_ones() as i32 * i32::from(size.bytes());
        match *self.instruction.operands() {
            [Operand::List(list), Operand::Memory(memory)] => {
                let start = self.latched_address(memory, bytes(list));
                let mut registers = listed(list, size);
                let mut stepped = None;
                if let Memory::PreDecrement(number) = memory {
                    registers.reverse();
                    stepped = Some(address(number));
                }
                for (offset, register) in registers {
                    // The 68020 stores the address register as it is after one step.
                    let steps = if stepped == Some(register) { size.bytes() } else { 0 };
                    let value = self.ir.subtract(Value::Slot(register), u64::from(steps));
                    self.store(size, start, offset, value);
                }
            }
            [Operand::Memory(memory), Operand::List(list)] => {
                let start = self.address(memory, bytes(list));
                for (offset, register) in listed(list, size) {
                    let mut value = self.ir.load(access(size, size == Size::Word), start, offset);
                    if size == Size::Word {
                        value = self.truncate(Size::Long, value);
                    }
                    if !matches!(memory, Memory::PostIncrement(n) if address(n) == register) {
                        self.ir.write(register, value);
                    }
                }
            }
            _ => unreachable!("MOVEM has a list and an address"),
        }
    }

    /// The bytes of a register, to or from every other address.
    pub(super) fn move_peripheral(&mut self) {
        let size = self.instruction.size;
        let bytes = (0..).step_by(2).zip((0..size.bytes()).rev().map(|n| 8 * u64::from(n)));
        if let Operand::Memory(memory) = self.operand(0) {
            let start = self.address(memory, 0);
            let value = bytes.fold(0.into(), |value: Value, (offset, position)| {
                let byte = self.load(Size::Byte, start, offset);
                let placed = self.ir.shift_left(byte, position);
                self.ir.or(value, placed)
            });
            return self.deposit(1, size, value);
        }
        let (value, start) = (self.fetch(0, size), self.address(self.memory(1), 0));
        for (offset, position) in bytes {
            let byte = self.ir.shift_right(value, position);
            self.store(Size::Byte, start, offset, byte);
        }
    }

    pub(super) fn load_address(&mut self) {
        let address = self.address(self.memory(0), 0);
        self.ir.write(self.register(1), address);
    }

    pub(super) fn push_address(&mut self) {
        let address = self.address(self.memory(0), 0);
        self.push(address);
    }

    pub(super) fn exchange(&mut self) {
        let (one, other) = (self.register(0), self.register(1));
        self.ir.write(one, Value::Slot(other));
        self.ir.write(other, Value::Slot(one));
    }

    pub(super) fn swap(&mut self) {
        let swapped = self.ir.binary(Binary::RotateRight32, Value::Slot(self.register(0)), 16);
        self.ir.write(self.register(0), swapped);
        self.set_codes(Size::Long, swapped);
    }

    pub(super) fn extend(&mut self, from: Size) {
        let (size, signed) = (self.instruction.size, self.fetch_signed(0, from));
        let result = self.truncate(size, signed);
        self.deposit(0, size, result);
        let unsigned = self.align(size, result);
        self.set_results(signed, unsigned);
    }

    pub(super) fn link(&mut self) {
        let distance = sign_extend(self.number(1).into(), bits(self.instruction.size));
        let frame = self.push(Value::Slot(self.register(0)));
        self.ir.write(self.register(0), frame);
        self.advance(STACK_POINTER, distance as i32);
    }

    pub(super) fn unlink(&mut self) {
        let frame = Value::Slot(self.register(0));
        let (saved, top) = (self.load(Size::Long, frame, 0), self.displace(frame, 4));
        self.ir.write(STACK_POINTER, top);
        self.ir.write(self.register(0), saved);
    }
}
