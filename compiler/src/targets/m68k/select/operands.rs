//! Integers as operands: constants, places in memory and registers.

use super::Selection;
use crate::ir::{Conversion, Op, Type, Value};
use crate::machine::{Address, Class, Operand, Reference, Register};
use crate::targets::m68k::mnemonics::{further, mover};
use crate::targets::m68k::registers::{ADDRESSES, ANY, DATA};

/// How far a chain of operations is followed to the parameter that it starts from.
const CHAIN_LIMIT: u32 = 8;

/// The widest class that an instruction on a type can name.
pub fn class_for(ty: Type) -> Class {
    if ty == Type::I32 { ANY } else { DATA }
}

impl Selection<'_, '_> {
    /// The operand of a value that is made by `conversion`.
    pub(super) fn converted(&self, conversion: Conversion, value: Value) -> Option<Value> {
        let definition = self.selector.definition(value);
        (definition.op == Op::Convert(conversion)).then(|| definition.operands[0])
    }

    /// The address of a load that can be an operand, and the offset of the part that is wanted.
    pub(super) fn loaded_from(&self, value: Value) -> Option<(Value, i64)> {
        let made = self.selector.foldable(value)?;
        match made.op {
            Op::Load(_) => Some((made.operands[0], 0)),
            Op::Convert(Conversion::Truncate) => {
                let (address, offset) = self.loaded_from(made.operands[0])?;
                Some((
                    address,
                    offset + (self.type_of(made.operands[0]).bytes() - made.ty.bytes()) as i64,
                ))
            }
            _ => None,
        }
    }

    /// The mode for a load that can be an operand.
    pub(super) fn in_memory(&mut self, value: Value) -> Option<Address> {
        self.loaded_from(value).map(|(address, offset)| further(self.address(address), offset))
    }

    pub(super) fn immediate(&self, value: Value) -> Option<Operand> {
        match self.selector.definition(value).op {
            Op::Integer(integer) => Some(Operand::Integer(integer)),
            Op::Address(symbol, offset) => {
                Some(Operand::Symbol(Reference { symbol, offset, part: "" }))
            }
            _ => None,
        }
    }

    /// Whether a constant is worth a register here. The allocator puts it back if there is none.
    pub(super) fn shares_constants(&self) -> bool {
        self.selector.is_repeated() && self.is_on("reuse") && self.is_on("remake")
    }

    /// A register of `class` whose low bits are a value.
    pub(super) fn held(&mut self, value: Value, class: Class) -> Operand {
        let whole = self.converted(Conversion::Truncate, value);
        let whole = whole.filter(|_| self.loaded_from(value).is_none());
        Operand::read(self.selector.register_in(whole.unwrap_or(value), class))
    }

    /// An integer as a constant, or in a register of `class`.
    pub(super) fn direct(&mut self, value: Value, class: Class) -> Operand {
        let immediate = self.immediate(value).filter(|_| !self.shares_constants());
        immediate.unwrap_or_else(|| self.held(value, class))
    }

    /// An integer in memory, or in a register of `class`.
    pub(super) fn place(&mut self, value: Value, class: Class) -> Operand {
        self.in_memory(value).map_or_else(|| self.held(value, class), Operand::Memory)
    }

    /// An integer as a constant, in memory, or in a register of `class`.
    pub(super) fn source(&mut self, value: Value, class: Class) -> Operand {
        let short =
            self.selector.foldable(value).and(self.converted(Conversion::SignExtend, value));
        if let Some(short) = short.filter(|&it| class == ANY && self.type_of(it) == Type::I16)
            && let Some(address) = self.in_memory(short)
        {
            // A word that is moved to an address register has its sign extended for nothing.
            let extended = self.selector.temporary(ADDRESSES);
            self.emit("move.w", [Operand::Memory(address), Operand::write(extended)]);
            return Operand::read(extended);
        }
        self.in_memory(value).map_or_else(|| self.direct(value, class), Operand::Memory)
    }

    /// Puts a value in a register that is about to be changed.
    pub(super) fn fetch(&mut self, value: Value, to: Register) {
        match self.in_memory(value) {
            Some(address) => {
                self.emit(
                    mover(self.type_of(value)),
                    [Operand::Memory(address), Operand::write(to)],
                );
            }
            None => self.selector.put(to, value),
        }
    }

    /// Whether a value is a parameter, which must be `goal` if there is one, or can take over its register.
    fn is_carried(&self, value: Value, goal: Option<Value>, depth: u32) -> bool {
        let made = self.selector.definition(value);
        let goes_on = |&operand: &Value| {
            self.selector.dies_in(operand, value) && self.is_carried(operand, goal, depth + 1)
        };
        match made.op {
            Op::Parameter => goal.is_none_or(|goal| goal == value),
            Op::Binary(operator, _) if depth < CHAIN_LIMIT => {
                made.operands.iter().take(1 + usize::from(operator.commutes())).any(goes_on)
            }
            _ => false,
        }
    }

    /// The operands of an instruction that takes them either way round: the one to change, then the source.
    pub(super) fn in_order(&self, a: Value, b: Value) -> [Value; 2] {
        let rank = |value| match self.selector.definition(value).op {
            Op::Integer(_) | Op::Bits(_) | Op::Address(..) => 6,
            _ if self.loaded_from(value).is_some() => 3,
            _ if self.selector.dies_here(value) => [self.selector.goal(), None]
                .into_iter()
                .take_while(|&goal| !self.is_carried(value, goal, 0))
                .count(),
            Op::Parameter if self.selector.is_made_as_often(value) => 4,
            _ => 5,
        };
        if rank(a) > rank(b) { [b, a] } else { [a, b] }
    }
}
