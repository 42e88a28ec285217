//! The instructions that the back end asks for by name, and the text of operands.

use super::registers::{self, FIRST_FLOAT, FIRST_VECTOR, FLOATS, INTEGERS, TAIL, ZERO};
use super::select::{BRANCHES, Selection, access};
use super::{RiscV, finish};
use crate::ir::{BlockId, Module, Op, Type, Value};
use crate::machine::{
    Address, Base, Class, Code, Displacement, Effects, Frame, FrameRules, Habits, Instruction,
    InstructionSet, Kind, Operand, Reference, Register, RegisterFile, RegisterSet, Selector,
};
use std::fmt::Write;

/// The instructions that load, store and copy groups of 1, 2, 4 and 8 vector registers.
const WHOLE: [[&str; 3]; 4] = [
    ["vl1re8.v", "vs1r.v", "vmv1r.v"],
    ["vl2re8.v", "vs2r.v", "vmv2r.v"],
    ["vl4re8.v", "vs4r.v", "vmv4r.v"],
    ["vl8re8.v", "vs8r.v", "vmv8r.v"],
];

fn transfer(mnemonic: &'static str, register: Operand, address: Address) -> Instruction {
    Instruction::new(mnemonic, [register, Operand::Memory(address)]).with(if register.is_read() {
        Effects::STORES
    } else {
        Effects::LOADS
    })
}

impl InstructionSet for RiscV {
    fn registers(&self) -> &RegisterFile {
        &self.file
    }

    fn habits(&self) -> Habits {
        Habits {
            grouped: RegisterSet::span(FIRST_VECTOR, FIRST_VECTOR + 31),
            increments: &[("addi", 1)],
            ..Habits::PLAIN
        }
    }

    fn frame_rules(&self) -> FrameRules {
        let saved_bytes: fn(Register) -> u64 = if self.word() == 8 {
            |_| 8
        } else {
            |register| if register.0 < FIRST_FLOAT { 4 } else { 8 }
        };
        FrameRules { alignment: self.model.stack_alignment, linkage: 0, pushed: 0, saved_bytes }
    }

    fn class(&self, ty: Type) -> Class {
        if ty.is_float() { FLOATS } else { self.address_class() }
    }

    fn address_class(&self) -> Class {
        Class::new(INTEGERS, self.word() as u16)
    }

    fn select(&self, selector: &mut Selector, value: Value, to: Register) {
        Selection { target: self, selector }.select(value, to);
    }

    fn branch(&self, selector: &mut Selector, condition: Value, target: BlockId) {
        Selection { target: self, selector }.branch(condition, target);
    }

    fn jump_indirect(&self, selector: &mut Selector, address: Value) {
        let address = Operand::read(selector.register(address));
        selector.emit(Instruction::new("jr", [address]).with(Effects::ENDS_BLOCK));
    }

    fn call(&self, selector: &mut Selector, callee: Value) -> Vec<Instruction> {
        let call = match selector.definition(callee).op {
            Op::Address(symbol, offset) => {
                Instruction::new("call", [Operand::Symbol(Reference { symbol, offset, part: "" })])
            }
            _ => Instruction::new("jalr", [Operand::read(selector.register(callee))]),
        };
        vec![call.with(Effects::CALLS)]
    }

    fn jump_to(&self, selector: &mut Selector, callee: Value) -> Vec<Instruction> {
        let jump = |operand| Instruction::of_kind(Kind::Return, [operand]);
        match selector.definition(callee).op {
            Op::Address(symbol, offset) => {
                vec![jump(Operand::Symbol(Reference { symbol, offset, part: "" }))]
            }
            _ => {
                vec![Instruction::copy(TAIL, selector.register(callee)), jump(Operand::read(TAIL))]
            }
        }
    }

    fn access_argument(
        &self,
        selector: &mut Selector,
        ty: Type,
        register: Operand,
        address: Address,
    ) {
        selector.emit(transfer(
            access(
                if register.is_read() { self.model.pointer } else { ty },
                register.is_read(),
                true,
            ),
            register,
            address,
        ));
    }

    /// Whole registers are moved where they can be, which leaves the vector configuration alone.
    fn access_aggregate(
        &self,
        selector: &mut Selector,
        bytes: u64,
        register: Operand,
        address: Register,
    ) {
        let address = Address::new(Base::Register(address), 0);
        if bytes >= self.vector_bytes {
            return selector.emit(transfer(
                WHOLE[(bytes / self.vector_bytes).ilog2() as usize]
                    [usize::from(register.is_read())],
                register,
                address,
            ));
        }
        let slot = selector
            .code
            .slots
            .push(crate::ir::Slot { size: self.vector_bytes, alignment: self.word() });
        let whole = Address::new(Base::Frame(crate::machine::Area::Slot(slot)), 0);
        let [from, to] = if register.is_read() { [whole, address] } else { [address, whole] };
        register.is_read().then(|| selector.emit(transfer(WHOLE[0][1], register, whole)));
        for offset in 0..bytes as i64 {
            let (byte, displacement) =
                (selector.temporary(self.address_class()), Displacement::Integer(offset));
            selector.emit(transfer("lb", Operand::write(byte), Address { displacement, ..from }));
            selector.emit(transfer("sb", Operand::read(byte), Address { displacement, ..to }));
        }
        (!register.is_read()).then(|| selector.emit(transfer(WHOLE[0][0], register, whole)));
    }

    fn copy(&self, to: Register, from: Register, width: u8, out: &mut Vec<Instruction>) {
        let mnemonic = match to.0 {
            ..FIRST_FLOAT => "mv",
            FIRST_FLOAT..FIRST_VECTOR => "fmv.d",
            _ => WHOLE[width.ilog2() as usize][2],
        };
        out.push(Instruction::new(mnemonic, [Operand::write(to), Operand::read(from)]));
    }

    fn spill(&self, register: Operand, class: Class, address: Address, out: &mut Vec<Instruction>) {
        let mnemonic = match class.members.0.trailing_zeros() {
            ..FIRST_FLOAT => access(self.model.pointer, register.is_read(), true),
            FIRST_FLOAT..FIRST_VECTOR => access(Type::F64, register.is_read(), true),
            _ => WHOLE[class.width.ilog2() as usize][usize::from(register.is_read())],
        };
        out.push(transfer(mnemonic, register, address));
    }

    fn jump(&self, target: BlockId) -> Instruction {
        Instruction::new("j", [Operand::Label(target)]).with(Effects::ENDS_BLOCK)
    }

    fn invert(&self, branch: &mut Instruction) -> bool {
        let position = BRANCHES.iter().position(|(mnemonic, _)| *mnemonic == branch.mnemonic());
        position.map(|position| branch.kind = Kind::Plain(BRANCHES[position ^ 1].0)).is_some()
    }

    fn finish(&self, code: &mut Code, frame: &Frame, _: &mut Module, _: &crate::Settings) {
        finish::finish(self, code, frame);
    }

    fn code_alignment(&self) -> u64 {
        4
    }

    fn preamble(&self) -> String {
        format!("\t.attribute arch,\"rv{}gcv\"\n", 8 * self.word())
    }

    fn print_operand(
        &self,
        operand: &Operand,
        name: &str,
        modifier: Option<char>,
        out: &mut String,
    ) {
        let part = |reference: &Reference| {
            if reference.part.is_empty() {
                name.to_owned()
            } else {
                format!("{}({name})", reference.part)
            }
        };
        _ = match operand {
            Operand::Integer(_) if modifier == Some('i') => write!(out, "i"),
            _ if modifier == Some('i') => Ok(()),
            Operand::Integer(0) if modifier == Some('z') => {
                write!(out, "{}", registers::name(ZERO))
            }
            Operand::Register(register, _) => write!(out, "{}", registers::name(*register)),
            Operand::Integer(integer) => write!(out, "{integer}"),
            Operand::Symbol(reference) => write!(out, "{}", part(reference)),
            Operand::Label(_) => write!(out, "{name}"),
            Operand::Word(word) => write!(out, "{word}"),
            Operand::Memory(Address { base, displacement, .. }) => {
                let base =
                    registers::name(if let Base::Register(base) = *base { base } else { ZERO });
                match displacement {
                    Displacement::Integer(offset) => write!(out, "{offset}({base})"),
                    Displacement::Symbol(reference) => write!(out, "{}({base})", part(reference)),
                }
            }
        };
    }
}
