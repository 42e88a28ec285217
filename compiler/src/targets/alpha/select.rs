//! Hands each instruction to the part that selects it, and makes integer constants.

use super::Alpha;
use super::knowledge::Knowledge;
use super::memory::{at, fits};
use super::registers::{INTEGERS, LINK, STACK, ZERO};
use crate::analysis::Bounds;
use crate::ir::{Constant, Op, Type, Value};
use crate::machine::{Address, Area, Base, Effects, Instruction, Operand, Register, Selector};
use std::rc::Rc;

/// One instruction on its way to its register.
pub struct Selection<'s, 'a> {
    pub target: &'s Alpha,
    pub selector: &'s mut Selector<'a>,
    pub known: Option<Rc<Knowledge>>,
}

impl<'s, 'a> Selection<'s, 'a> {
    pub fn new(target: &'s Alpha, selector: &'s mut Selector<'a>) -> Self {
        let known =
            selector.settings.is_on("skip-extensions").then(|| selector.survey(Knowledge::of));
        Self { target, selector, known }
    }

    pub fn is_loose(&self, value: Value) -> bool {
        self.known.as_ref().is_some_and(|known| known.is_loose(value))
    }

    pub fn bounds(&self, value: Value) -> Bounds {
        let near = || Bounds::near(self.selector.function, self.selector.module, value);
        self.known.as_ref().map_or_else(near, |known| known.bounds(value))
    }

    pub fn emit<const N: usize>(
        &mut self,
        mnemonic: &'static str,
        sources: [Operand; N],
        to: Register,
    ) {
        self.selector
            .emit(Instruction::new(mnemonic, sources.into_iter().chain([Operand::write(to)])));
    }

    /// The same, into a new integer register.
    pub fn compute<const N: usize>(
        &mut self,
        mnemonic: &'static str,
        sources: [Operand; N],
    ) -> Operand {
        let to = self.selector.temporary(INTEGERS);
        self.emit(mnemonic, sources, to);
        Operand::read(to)
    }

    pub fn read(&mut self, value: Value) -> Operand {
        Operand::read(match self.selector.function.as_constant(value) {
            Some(Constant::Integer(0)) => ZERO,
            Some(Constant::Bits(0)) => super::registers::FLOAT_ZERO,
            _ => self.selector.register(value),
        })
    }

    /// A second operand, which may be a literal.
    pub fn second(&mut self, value: Value) -> Operand {
        self.selector
            .function
            .as_integer(value)
            .filter(|literal| (0..256).contains(literal))
            .map_or_else(|| self.read(value), Operand::Integer)
    }

    /// The same, for a constant.
    pub fn literal_or_register(&mut self, constant: i64) -> Operand {
        if (0..256).contains(&constant) {
            return Operand::Integer(constant);
        }
        let register = self.selector.temporary(INTEGERS);
        self.integer(constant, register);
        Operand::read(register)
    }

    pub fn select(&mut self, value: Value, to: Register) {
        let instruction = self.selector.definition(value);
        let (ty, stack) = (instruction.ty, Operand::read(STACK));
        if let Some(address) = self.selector.frame_address(value) {
            return self.load_address("lda", to, address);
        }
        match (&instruction.op, &instruction.operands[..]) {
            (&Op::Integer(integer), _) => self.integer(integer, to),
            (&Op::Bits(bits), _) => self.literal(Constant::Bits(bits), ty, to),
            (&Op::Address(symbol, offset), _) => {
                let address = self.symbol(symbol, offset);
                self.load_address("lda", to, address);
            }
            (Op::Load(_), _) => self.load(value, to),
            (Op::Store(_), _) => self.store(instruction),
            (&Op::Unary(operator), &[a]) => self.float_unary(operator, a, to),
            (&Op::Binary(operator, _), &[a, b]) if operator.is_float() => {
                self.float_binary(operator, ty, a, b, to)
            }
            (&Op::Binary(operator, _), &[a, b]) => self.binary(value, operator, [a, b], to),
            (&Op::Compare(relation), &[a, b]) => self.truth(relation, a, b, to),
            (&Op::Convert(conversion), &[a])
                if ty.is_integer() && self.selector.function.type_of(a).is_integer() =>
            {
                self.resize(value, conversion, a, to)
            }
            (&Op::Convert(conversion), &[a]) => self.float_convert(conversion, a, ty, to),
            (Op::Select, &[condition, a, b]) => self.choose(condition, a, b, to),
            (Op::Allocate, &[size]) => {
                let size = self.second(size);
                self.selector.emit(
                    Instruction::new("subq", [stack, size, Operand::write(STACK)])
                        .with(Effects::VOLATILE),
                );
                self.selector.emit(
                    Instruction::new(
                        "lda",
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
                .emit(Instruction::new("mov", [stack, Operand::write(to)]).with(Effects::VOLATILE)),
            (Op::RestoreStack, &[mark]) => {
                let mark = self.read(mark);
                self.selector.emit(
                    Instruction::new("mov", [mark, Operand::write(STACK)]).with(Effects::VOLATILE),
                );
            }
            (Op::ReturnAddress, _) => {
                let link = self.selector.on_entry(LINK);
                self.selector.emit(Instruction::copy(to, link));
            }
            (op, _) => unreachable!("{op:?} has been expanded"),
        }
    }

    fn integer(&mut self, value: i64, to: Register) {
        let low = i64::from(value as i16);
        let high = value.wrapping_sub(low) >> 16;
        match (high, low) {
            _ if !fits(high) => self.literal(Constant::Integer(value), Type::I64, to),
            (0, _) => self.load_address("lda", to, at(ZERO, low)),
            (_, 0) => self.load_address("ldah", to, at(ZERO, high)),
            _ => {
                let upper = self.selector.temporary(INTEGERS);
                self.load_address("ldah", upper, at(ZERO, high));
                self.load_address("lda", to, at(upper, low));
            }
        }
    }
}
