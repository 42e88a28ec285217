//! Effective addresses, and the reading and writing of operands.

use super::{Lowering, mask};
use crate::encoding::operand::{Base, Index, Indexed, Memory, Operand, Size};
use crate::registers::{STACK_POINTER, address, data, general};
use cyclade_sim_core::Slot;
use cyclade_sim_core::ir::{Access, Misalignment, Value};

/// Where an operand is, once its address has been worked out.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    Register(Slot),
    Memory(Value),
    Constant(u32),
}

pub(super) fn access(size: Size, signed: bool) -> Access {
    Access { size: size.bytes(), signed, big_endian: true, misalignment: Misalignment::Performed }
}

impl Lowering<'_> {
    pub fn operand(&self, index: usize) -> Operand {
        self.instruction.operands()[index]
    }

    /// The slot of an operand that the table makes a register.
    pub fn register(&self, index: usize) -> Slot {
        match self.operand(index) {
            Operand::Data(number) => data(number),
            Operand::Address(number) => address(number),
            other => unreachable!("{other:?} is not a register"),
        }
    }

    /// The value of an operand that the table makes a number.
    pub fn number(&self, index: usize) -> u32 {
        match self.operand(index) {
            Operand::Immediate(number) | Operand::Target(number) => number,
            Operand::Quick(number) => number as u32,
            other => unreachable!("{other:?} is not a number"),
        }
    }

    /// The mode of an operand that the table puts in memory.
    pub fn memory(&self, index: usize) -> Memory {
        match self.operand(index) {
            Operand::Memory(memory) => memory,
            other => unreachable!("{other:?} is not in memory"),
        }
    }

    /// Finds operand `index`, stepping its register if it has that mode.
    pub fn locate(&mut self, index: usize, size: Size) -> Place {
        match self.operand(index) {
            Operand::Memory(memory) => Place::Memory(self.address(memory, size.bytes().into())),
            Operand::Data(_) | Operand::Address(_) => Place::Register(self.register(index)),
            _ => Place::Constant(self.number(index)),
        }
    }

    /// The address of `bytes` bytes. It is taken once, since it steps the register of `(An)+` and
    /// `-(An)`.
    pub fn address(&mut self, memory: Memory, bytes: i32) -> Value {
        self.address_by(memory, bytes, |this, pointer| this.load(Size::Long, pointer, 0))
    }

    /// As [`address`](Self::address), with `follow` to read the pointer of an indirect mode.
    pub(super) fn address_by(
        &mut self,
        memory: Memory,
        bytes: i32,
        follow: fn(&mut Self, Value) -> Value,
    ) -> Value {
        // The stack pointer stays even.
        let step = |number| if address(number) == STACK_POINTER && bytes == 1 { 2 } else { bytes };
        match memory {
            Memory::Indirect(number) => self.ir.read(address(number)),
            Memory::PostIncrement(number) => {
                let old = self.ir.read(address(number));
                self.advance(address(number), step(number));
                old
            }
            Memory::PreDecrement(number) => self.advance(address(number), -step(number)),
            Memory::Displaced(number, distance) => {
                self.displace(self.ir.read(address(number)), distance.into())
            }
            Memory::PcDisplaced(pc, distance) => {
                self.displace(u64::from(pc).into(), distance.into())
            }
            Memory::AbsoluteShort(address) => u64::from(address as u32).into(),
            Memory::AbsoluteLong(address) => u64::from(address).into(),
            Memory::Indexed(Indexed { base, index, displacement, indirection }) => {
                let base = match base {
                    Base::Address(number) => self.ir.read(address(number)),
                    Base::Pc(pc) => u64::from(pc).into(),
                    Base::SuppressedAddress(_) | Base::SuppressedPc => 0.into(),
                };
                let Some(indirection) = indirection else {
                    return self.indexed(base, displacement.value(), index);
                };
                let (inner, outer) =
                    if indirection.post_indexed { (None, index) } else { (index, None) };
                let pointer = self.indexed(base, displacement.value(), inner);
                let base = follow(self, pointer);
                self.indexed(base, indirection.outer.value(), outer)
            }
        }
    }

    fn indexed(&mut self, base: Value, distance: i32, index: Option<Index>) -> Value {
        let Some(Index { register, long, shift }) = index else {
            return self.displace(base, distance);
        };
        let index = self.ir.read(general(register));
        let index = if long { index } else { self.signed(Size::Word, index) };
        let scaled = self.ir.shift_left(index, u64::from(shift));
        let base = self.ir.add(base, distance as u64);
        let sum = self.ir.add(base, scaled);
        self.truncate(Size::Long, sum)
    }

    /// `address + distance`, wrapped to 32 bits.
    pub fn displace(&mut self, address: Value, distance: i32) -> Value {
        let sum = self.ir.add(address, distance as u64);
        if distance == 0 { sum } else { self.truncate(Size::Long, sum) }
    }

    /// Adds `distance` to a register, and returns its new value.
    pub(super) fn advance(&mut self, register: Slot, distance: i32) -> Value {
        let new = self.displace(self.ir.read(register), distance);
        self.ir.write(register, new);
        new
    }

    pub fn load(&mut self, size: Size, address: Value, offset: i32) -> Value {
        self.ir.load(access(size, false), address, offset)
    }

    pub fn store(&mut self, size: Size, address: Value, offset: i32, value: Value) {
        self.ir.store(access(size, false), address, offset, value);
    }

    pub fn read(&mut self, place: Place, size: Size) -> Value {
        match place {
            Place::Register(slot) if size.bytes() == 4 => self.ir.read(slot),
            Place::Register(slot) => self.truncate(size, self.ir.read(slot)),
            Place::Memory(address) => self.load(size, address, 0),
            Place::Constant(value) => u64::from(value).into(),
        }
    }

    /// Writes `value`, which has no more than `size`. The rest of a register stays as it is.
    pub fn write(&mut self, place: Place, size: Size, value: Value) {
        match place {
            Place::Register(slot) if size.bytes() == 4 => self.ir.write(slot, value),
            Place::Register(slot) => {
                let kept = self.ir.and(self.ir.read(slot), !mask(size));
                let merged = self.ir.or(kept, value);
                self.ir.write(slot, merged);
            }
            Place::Memory(address) => self.store(size, address, 0, value),
            Place::Constant(_) => unreachable!("no form writes to an immediate"),
        }
    }

    /// Locates and reads operand `index`.
    pub fn fetch(&mut self, index: usize, size: Size) -> Value {
        let place = self.locate(index, size);
        self.read(place, size)
    }

    /// Locates and reads operand `index`, sign-extended to 64 bits.
    pub fn fetch_signed(&mut self, index: usize, size: Size) -> Value {
        match self.locate(index, size) {
            Place::Register(slot) => self.signed(size, self.ir.read(slot)),
            Place::Memory(address) => self.ir.load(access(size, true), address, 0),
            Place::Constant(value) => self.signed(size, u64::from(value).into()),
        }
    }

    /// Operand `index` as an address register takes it: a word is sign-extended to a long word.
    pub(super) fn fetch_widened(&mut self, index: usize) -> Value {
        match self.instruction.size {
            Size::Long => self.fetch(index, Size::Long),
            size => {
                let value = self.fetch_signed(index, size);
                self.truncate(Size::Long, value)
            }
        }
    }

    /// Locates and writes operand `index`.
    pub fn deposit(&mut self, index: usize, size: Size, value: Value) {
        let place = self.locate(index, size);
        self.write(place, size, value);
    }

    /// Replaces operand `index` with a function of itself.
    pub(super) fn modify(&mut self, index: usize, change: impl FnOnce(&mut Self, Value) -> Value) {
        let size = self.instruction.size;
        let place = self.locate(index, size);
        let old = self.read(place, size);
        let new = change(self, old);
        self.write(place, size, new);
    }

    /// Replaces the second operand with a function of itself and the first.
    pub(super) fn modify_with_source(
        &mut self,
        change: impl FnOnce(&mut Self, Value, Value) -> Value,
    ) {
        let source = self.fetch(0, self.instruction.size);
        self.modify(1, |this, old| change(this, old, source));
    }

    pub(super) fn push(&mut self, value: Value) -> Value {
        let top = self.advance(STACK_POINTER, -4);
        self.store(Size::Long, top, 0, value);
        top
    }
}
