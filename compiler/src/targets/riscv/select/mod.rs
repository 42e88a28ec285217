//! Instruction selection.

mod arithmetic;
mod conditions;
mod conversions;

pub use conditions::BRANCHES;

use super::RiscV;
use super::registers::{LINK, STACK, ZERO};
use crate::ir::{self, Conversion, Op, SymbolId, Type, Unary, Value};
use crate::machine::{
    Address, Area, Base, Displacement, Effects, Instruction, InstructionSet, Operand, Reference,
    Register, Selector,
};

pub fn fits(value: i64) -> bool {
    (-2048..2048).contains(&value)
}

/// The instruction that loads a type, without its sign unless that is to be extended, or stores one.
pub fn access(ty: Type, is_store: bool, is_signed: bool) -> &'static str {
    let [signed, unsigned, store] = match ty {
        Type::I8 => ["lb", "lbu", "sb"],
        Type::I16 => ["lh", "lhu", "sh"],
        Type::I32 => ["lw", "lwu", "sw"],
        Type::F32 => ["flw", "flw", "fsw"],
        Type::F64 => ["fld", "fld", "fsd"],
        _ => ["ld", "ld", "sd"],
    };
    if is_store {
        store
    } else if is_signed {
        signed
    } else {
        unsigned
    }
}

/// One instruction on its way to its register.
pub struct Selection<'s, 'a> {
    pub target: &'s RiscV,
    pub selector: &'s mut Selector<'a>,
}

impl Selection<'_, '_> {
    fn emit<const N: usize>(
        &mut self,
        mnemonic: &'static str,
        to: Register,
        sources: [Operand; N],
    ) {
        self.selector
            .emit(Instruction::new(mnemonic, [Operand::write(to)].into_iter().chain(sources)));
    }

    /// The same, into a new integer register.
    fn compute<const N: usize>(
        &mut self,
        mnemonic: &'static str,
        sources: [Operand; N],
    ) -> Register {
        let to = self.selector.temporary(self.target.address_class());
        self.emit(mnemonic, to, sources);
        to
    }

    fn read(&mut self, value: Value) -> Operand {
        Operand::read(if self.selector.function.as_integer(value) == Some(0) {
            ZERO
        } else {
            self.selector.register(value)
        })
    }

    /// The same, for an instruction that reads no more than the low 32 bits.
    fn read_low(&mut self, value: Value) -> Operand {
        match self.selector.foldable(value) {
            Some(ir::Instruction { op: Op::Convert(Conversion::Truncate), operands, .. }) => {
                self.read_low(operands[0])
            }
            _ => self.read(value),
        }
    }

    /// A value as an operator applied to two others, if nothing else uses it.
    fn applied(&self, value: Value, operator: ir::Binary) -> Option<[Value; 2]> {
        let definition = self.selector.foldable(value)?;
        matches!(definition.op, Op::Binary(own, _) if own == operator)
            .then(|| [definition.operands[0], definition.operands[1]])
    }

    /// The same, with a constant.
    fn with_constant(&self, value: Value, operator: ir::Binary) -> Option<(Value, i64)> {
        let [a, b] = self.applied(value, operator)?;
        Some((a, self.selector.function.as_integer(b)?))
    }

    fn integer(&mut self, integer: i64, to: Register) {
        let low = integer << 52 >> 52;
        let (high, zeros) = (integer.wrapping_sub(low), integer.trailing_zeros());
        let is_word = |integer: i64| i32::try_from(integer).is_ok();
        if fits(integer) {
            self.emit("li", to, [Operand::Integer(integer)]);
        } else if is_word(integer) && low == 0 {
            self.emit("lui", to, [Operand::Integer(high >> 12 & 0xfffff)]);
        } else if is_word(integer) {
            let high = self.compute("lui", [Operand::Integer(high >> 12 & 0xfffff)]);
            let mnemonic = if self.target.word() == 8 { "addiw" } else { "addi" };
            self.emit(mnemonic, to, [Operand::read(high), Operand::Integer(low)]);
        } else if is_word(integer >> zeros)
            || integer.leading_zeros() + integer.trailing_ones() == 64
        {
            let (mnemonic, seed, count) = match zeros {
                0 => ("srli", -1, integer.leading_zeros()),
                _ => ("slli", integer >> zeros, zeros),
            };
            let register = self.selector.temporary(self.target.address_class());
            self.integer(seed, register);
            self.emit(mnemonic, to, [Operand::read(register), Operand::Integer(count.into())]);
        } else {
            self.literal(ir::Constant::Integer(integer), Type::I64, to);
        }
    }

    fn literal(&mut self, constant: ir::Constant, ty: Type, to: Register) {
        let literal = self.selector.literal(constant.to_bytes(ty, false));
        let address = self.symbol_address(literal, 0);
        self.emit(access(ty, false, true), to, [address]);
    }

    fn immediate(&self, value: Value) -> Option<i64> {
        self.selector.function.as_integer(value).filter(|&integer| fits(integer))
    }

    /// The register with the high part of a symbol's address, and the low part.
    fn symbol(&mut self, symbol: SymbolId, offset: i64) -> (Register, Reference) {
        // An offset that the alignment has room for does not change the high part.
        let room = self.selector.module.symbols[symbol].alignment.min(2048) as i64;
        let start = if (0..room).contains(&offset) { 0 } else { offset };
        let high = self
            .compute("lui", [Operand::Symbol(Reference { symbol, offset: start, part: "%hi" })]);
        (high, Reference { symbol, offset, part: "%lo" })
    }

    /// The parts of one object share a register.
    fn symbol_address(&mut self, symbol: SymbolId, offset: i64) -> Operand {
        if offset >= self.selector.module.symbols[symbol].alignment as i64 && fits(offset) {
            let (high, low) = self.symbol(symbol, 0);
            let start = self.compute("addi", [Operand::read(high), Operand::Symbol(low)]);
            return Operand::Memory(Address::new(Base::Register(start), offset));
        }
        let (high, low) = self.symbol(symbol, offset);
        Operand::Memory(Address {
            displacement: Displacement::Symbol(low),
            ..Address::new(Base::Register(high), 0)
        })
    }

    fn address(&mut self, address: Value) -> Operand {
        let (base, offset) = Some(self.selector.split_offset(address))
            .filter(|&(_, offset)| fits(offset))
            .unwrap_or((address, 0));
        match (self.selector.frame_address(address), &self.selector.definition(base).op) {
            (Some(address), _) => Operand::Memory(address),
            (_, &Op::Address(symbol, start)) => self.symbol_address(symbol, start + offset),
            _ => {
                Operand::Memory(Address::new(Base::Register(self.selector.register(base)), offset))
            }
        }
    }

    fn load(&mut self, load: &ir::Instruction, is_signed: bool, to: Register) {
        let address = self.address(load.operands[0]);
        let effects = Effects::of_access(&load.op);
        self.selector.emit(
            Instruction::new(access(load.ty, false, is_signed), [Operand::write(to), address])
                .with(effects),
        );
    }

    pub fn select(&mut self, value: Value, to: Register) {
        let instruction = self.selector.definition(value);
        let (ty, stack) = (instruction.ty, Operand::read(STACK));
        if let Some(address) = self.selector.frame_address(value) {
            return self.emit("addi", to, [Operand::Memory(address)]);
        }
        match (&instruction.op, &instruction.operands[..]) {
            (&Op::Integer(integer), _) => self.integer(integer, to),
            (Op::Bits(0), _) => self.emit(
                if ty == Type::F32 { "fmv.w.x" } else { "fcvt.d.w" },
                to,
                [Operand::read(ZERO)],
            ),
            (&Op::Bits(bits), _) => self.literal(ir::Constant::Bits(bits), ty, to),
            (&Op::Address(symbol, offset), _) => {
                let (high, low) = self.symbol(symbol, offset);
                self.emit("addi", to, [Operand::read(high), Operand::Symbol(low)]);
            }
            (Op::Load(_), _) => self.load(instruction, true, to),
            (Op::Store(_), &[address, stored]) => {
                let mut ty = self.selector.function.type_of(stored);
                let source = match self.selector.definition(stored).op {
                    Op::Bits(0) if ty.bytes() <= self.target.word() => {
                        ty = if ty == Type::F32 { Type::I32 } else { Type::I64 };
                        Operand::read(ZERO)
                    }
                    _ => self.read_low(stored),
                };
                let operands = [source, self.address(address)];
                self.selector.emit(
                    Instruction::new(access(ty, true, true), operands)
                        .with(Effects::of_access(&instruction.op)),
                );
            }
            (&Op::Unary(operator), &[a]) => {
                let [single, double] = match operator {
                    Unary::Negate => ["fneg.s", "fneg.d"],
                    Unary::Absolute => ["fabs.s", "fabs.d"],
                    _ => ["fsqrt.s", "fsqrt.d"],
                };
                let a = self.read(a);
                self.emit(if ty == Type::F32 { single } else { double }, to, [a]);
            }
            (&Op::Binary(operator, _), &[a, b]) => self.binary(operator, ty, a, b, to),
            (&Op::Compare(relation), &[a, b]) => self.compare(relation, a, b, to),
            (&Op::Convert(conversion), &[a]) => self.convert(conversion, a, ty, to),
            (Op::Select, &[condition, a, b]) => self.choose(condition, a, b, to),
            (Op::Allocate, &[size]) => {
                let size = self.read(size);
                self.selector.emit(
                    Instruction::new("sub", [Operand::write(STACK), stack, size])
                        .with(Effects::VOLATILE),
                );
                self.selector.emit(
                    Instruction::new(
                        "addi",
                        [
                            Operand::write(to),
                            Operand::Memory(Address::new(Base::Frame(Area::Allocated), 0)),
                        ],
                    )
                    .with(Effects::VOLATILE),
                );
            }
            (Op::SaveStack, _) => self
                .selector
                .emit(Instruction::new("mv", [Operand::write(to), stack]).with(Effects::VOLATILE)),
            (Op::RestoreStack, &[mark]) => {
                let mark = self.read(mark);
                self.selector.emit(
                    Instruction::new("mv", [Operand::write(STACK), mark]).with(Effects::VOLATILE),
                );
            }
            (Op::ReturnAddress, _) => {
                let link = self.selector.on_entry(LINK);
                self.selector.emit(Instruction::copy(to, link));
            }
            (op, _) => unreachable!("{op:?} has been expanded"),
        }
    }
}
