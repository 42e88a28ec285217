//! Which quadword an address leads to, and where in that.

use super::super::registers::QUADWORD;
use super::constants::{SYMBOL_OFFSETS, repeated};
use super::{Selection, register_of};
use crate::analysis::Phase;
use crate::ir::{Access, Binary, Op, Value};
use crate::machine::{Address, Base, Displacement, Operand, Reference};
use std::ops::Range;

/// The offsets that `lqd` and `stqd` hold.
pub const DISPLACEMENTS: Range<i64> = -0x2000..0x2000;

/// How a load or a store names a quadword. The low four bits of the address are ignored.
#[derive(Clone, Copy)]
pub enum Quadword {
    Displaced(Address),
    Indexed(Operand, Operand),
    Named(Reference),
}

/// A byte of a quadword: the low four bits of a number, or of its sum with a register.
#[derive(Clone, Copy)]
pub struct Position {
    pub register: Option<Operand>,
    pub offset: i64,
}

impl Quadword {
    pub fn at(base: Operand, offset: i64) -> Self {
        Self::Displaced(Address::new(Base::Register(register_of(base)), offset))
    }

    /// Its load and its store, and their operands after the first.
    pub fn form(self) -> ([&'static str; 2], impl Iterator<Item = Operand>) {
        let (mnemonics, first, second) = match self {
            Self::Displaced(address) => (["lqd", "stqd"], Operand::Memory(address), None),
            Self::Indexed(a, b) => (["lqx", "stqx"], a, Some(b)),
            Self::Named(reference) => (["lqr", "stqr"], Operand::Symbol(reference), None),
        };
        (mnemonics, [first].into_iter().chain(second))
    }
}

impl Selection<'_, '_> {
    /// The low four bits of a value, if they are known.
    fn residue(&self, value: Value) -> Option<i64> {
        let Phase { anchor, offset } = self.phases.at(value);
        anchor.is_none().then_some(offset)
    }

    /// The byte of its quadword that an access starts at, if that is known.
    pub(super) fn known_position(&self, address: Value, access: Access) -> Option<i64> {
        (u64::from(access.alignment) >= QUADWORD).then_some(0).or_else(|| self.residue(address))
    }

    /// Whether only padding follows the `bytes` at an address in their quadword.
    pub(super) fn ends_object(&self, address: Value, bytes: u64) -> bool {
        let (base, offset) = self.selector.split_offset(address);
        let (size, start) = match self.selector.definition(base).op {
            Op::Slot(slot) => (Some(self.selector.function.slots[slot].size), 0),
            Op::Address(symbol, start) => (self.selector.module.symbols[symbol].size, start),
            _ => return false,
        };
        size.is_some() && size == bytes.checked_add_signed(start.wrapping_add(offset))
    }

    pub(super) fn locate(&mut self, address: Value, access: Access) -> (Quadword, Position) {
        let known = self.known_position(address, access);
        let (base, offset) = self.selector.split_offset(address);
        let fixed = |offset| Position { register: None, offset };
        match (known, self.selector.frame_address(address), &self.selector.definition(base).op) {
            (Some(position), Some(in_frame), _) => {
                let displacement = Displacement::Integer(offset - position);
                return (
                    Quadword::Displaced(Address { displacement, ..in_frame }),
                    fixed(position),
                );
            }
            (Some(position), _, &Op::Address(symbol, start))
                if SYMBOL_OFFSETS.contains(&(start + offset - position)) =>
            {
                let reference = Reference { symbol, offset: start + offset - position, part: "" };
                return (Quadword::Named(reference), fixed(position));
            }
            _ => {}
        }
        // A pointer that steps by whole quadwords has the position that it had before its loop.
        let Phase { anchor, offset: phase } = self.phases.at(address);
        let position = match known {
            Some(known) => fixed(known),
            None => Position { register: anchor.map(|anchor| self.read(anchor)), offset: phase },
        };
        // What is left of the offset once the base has gone as far as it does into its own quadword.
        let whole = match self.residue(base) {
            Some(residue) => Some((residue + offset) & !15),
            None => (offset % 16 == 0).then_some(offset),
        };
        let quadword = match (
            whole.filter(|whole| DISPLACEMENTS.contains(whole)),
            self.applied(base, Binary::Add),
        ) {
            (Some(0), Some([a, b]))
                if self.quadword(b).is_none() && (known.is_some() || anchor != Some(base)) =>
            {
                Quadword::Indexed(self.read(a), self.read(b))
            }
            (Some(whole), _) => Quadword::at(self.read(base), whole),
            _ => Quadword::Indexed(self.read(base), self.constant(repeated(offset as u64, 4))),
        };
        (quadword, position)
    }

    /// The address of a quadword, give or take its low four bits.
    pub(super) fn address_of(&mut self, quadword: Quadword) -> Operand {
        match quadword {
            Quadword::Displaced(Address {
                base: Base::Register(base),
                displacement: Displacement::Integer(offset),
                ..
            }) => match offset {
                0 => Operand::read(base),
                _ => self.step_by(["a", "ai"], Operand::read(base), offset),
            },
            Quadword::Displaced(in_frame) => self.step("ai", [Operand::Memory(in_frame)]),
            Quadword::Indexed(a, b) => self.step("a", [a, b]),
            Quadword::Named(Reference { symbol, offset, .. }) => {
                self.symbol_address(symbol, offset)
            }
        }
    }
}
