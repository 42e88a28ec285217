//! Addressing modes.

use super::Selection;
use crate::ir::{Binary, Op, Value};
use crate::machine::{Address, Base, Operand, Reference};
use crate::targets::m68k::mnemonics::{absolute, further};
use crate::targets::m68k::registers::ADDRESSES;

/// How far a sum is followed to see if it is a pointer.
const DEPTH: u32 = 3;
/// The most accesses that each add an index, rather than share a register that holds the sum.
const INDEXED_USES: u32 = 2;

impl Selection<'_, '_> {
    /// The addressing mode that leads to an address.
    pub fn address(&mut self, address: Value) -> Address {
        let (sum, offset) = self.selector.split_offset(address);
        match self.made_by(Binary::Add, sum) {
            Some([a, b])
                if self.constant(b).is_none()
                    && self.selector.is_made_as_often(sum)
                    && self.selector.accesses_through(sum).is_some_and(|it| it <= INDEXED_USES)
                    && self.is_on("index-modes") =>
            {
                self.indexed(a, b, offset)
            }
            _ => self.based(sum, offset),
        }
    }

    /// An index, and what a mode can multiply it by to give `value`.
    pub(super) fn scaled(&self, value: Value) -> (Value, u8) {
        match self
            .made_by(Binary::ShiftLeft, value)
            .map(|[index, count]| (index, self.constant(count)))
        {
            Some((index, Some(count @ 1..=3))) if self.is_on("scaled-modes") => (index, 1 << count),
            _ => (value, 1),
        }
    }

    /// How much a value looks like a pointer.
    fn likeness(&self, value: Value, depth: u32) -> u32 {
        let (function, made) = (self.selector.function, self.selector.definition(value));
        match made.op {
            Op::Slot(_) | Op::IncomingArea | Op::OutgoingArea | Op::Address(..) | Op::Allocate => 5,
            _ if self.selector.is_wanted_in(value, ADDRESSES) => 4,
            Op::Parameter if function.blocks[function.entry()].parameters.contains(&value) => 3,
            Op::Load(_) | Op::Result(_) => 2,
            Op::Parameter => 1,
            Op::Binary(Binary::Add, _) if depth < DEPTH => {
                made.operands.iter().map(|&term| self.likeness(term, depth + 1)).max().unwrap_or(0)
            }
            _ => 0,
        }
    }

    /// The mode for `a + b + offset`.
    pub(super) fn indexed(&mut self, a: Value, b: Value, offset: i64) -> Address {
        let [base, index] = if self.likeness(b, 0) > self.likeness(a, 0) { [b, a] } else { [a, b] };
        let (index, scale) = self.scaled(index);
        let mut address = self.based(base, offset);
        if let Op::Address(symbol, start) = self.selector.definition(base).op {
            // With a register for its base, a mode is quicker by as much as loading that takes.
            let near = i8::try_from(start.wrapping_add(offset)).map_or(0, i64::from);
            let offset = start.wrapping_add(offset) - near;
            let base = self.selector.temporary(ADDRESSES);
            let symbol = Operand::Symbol(Reference { symbol, offset, part: "" });
            self.emit("move.l", [symbol, Operand::write(base)]);
            address = Address::new(Base::Register(base), near);
        }
        Address { index: Some((self.selector.register(index), scale)), ..address }
    }

    /// The mode for `base + offset`, which has no index.
    pub fn based(&mut self, base: Value, offset: i64) -> Address {
        let (base, own) = self.selector.split_offset(base);
        let start = match (self.selector.frame_address(base), &self.selector.definition(base).op) {
            (Some(address), _) => address,
            (_, &Op::Integer(start)) => Address::new(Base::Absolute, start),
            (_, &Op::Address(symbol, offset)) => absolute(Reference { symbol, offset, part: "" }),
            _ => {
                // A pointer that has been stepped stands for the old one, so that they can share a register.
                let (base, step) = self.selector.stepped(base).unwrap_or((base, 0));
                Address::new(Base::Register(self.selector.register_in(base, ADDRESSES)), -step)
            }
        };
        further(start, own + offset)
    }
}
