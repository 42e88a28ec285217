//! The instructions that the back end asks for by name, and the text of operands.

use super::registers::{GENERAL, LINK, QUADWORD};
use super::select::Selection;
use super::{Spu, abi, finish};
use crate::ir::{BlockId, Module, Op, Type, Value};
use crate::machine::{
    Address, Base, Class, Code, Displacement, Effects, Frame, FrameRules, Habits, Instruction,
    InstructionSet, Kind, Operand, Reference, Register, RegisterFile, Role, Selector, Spot,
};
use std::fmt::Write;

/// Stores a whole register that is read, or loads one that is written.
pub fn transfer(register: Operand, address: Address) -> Instruction {
    let (mnemonic, effects) =
        if register.is_read() { ("stqd", Effects::STORES) } else { ("lqd", Effects::LOADS) };
    Instruction::new(mnemonic, [register, Operand::Memory(address)]).with(effects)
}

pub fn copy(to: Register, from: Register) -> Instruction {
    Instruction::new("ori", [Operand::write(to), Operand::read(from), Operand::Integer(0)])
}

impl InstructionSet for Spu {
    fn registers(&self) -> &RegisterFile {
        &self.file
    }

    fn habits(&self) -> Habits {
        Habits {
            group: 8,
            padding: &[("lnop", Spot::End), ("nop", Spot::Start)],
            alignment: 8,
            is_faultless: true,
            increments: &[("ai", 1)],
            displacement_unit: QUADWORD as i64,
            merged_bytes: QUADWORD,
            jump_worth: 12,
            ..Habits::PLAIN
        }
    }

    fn frame_rules(&self) -> FrameRules {
        FrameRules {
            alignment: QUADWORD,
            linkage: abi::LINKAGE,
            pushed: 0,
            saved_bytes: |_| QUADWORD,
        }
    }

    fn class(&self, _: Type) -> Class {
        GENERAL
    }

    fn address_class(&self) -> Class {
        GENERAL
    }

    fn select(&self, selector: &mut Selector, value: Value, to: Register) {
        Selection::new(self, selector).select(value, to);
    }

    fn branch(&self, selector: &mut Selector, condition: Value, target: BlockId) {
        Selection::new(self, selector).branch(condition, target);
    }

    fn jump_indirect(&self, selector: &mut Selector, address: Value) {
        let address = Operand::read(selector.register(address));
        selector.emit(Instruction::new("bi", [address]).with(Effects::ENDS_BLOCK));
    }

    fn call(&self, selector: &mut Selector, callee: Value) -> Vec<Instruction> {
        let (mnemonic, callee) = match selector.definition(callee).op {
            Op::Address(symbol, offset) => {
                ("brsl", Operand::Symbol(Reference { symbol, offset, part: "" }))
            }
            _ => ("bisl", Operand::read(selector.register(callee))),
        };
        vec![Instruction::new(mnemonic, [Operand::write(LINK), callee]).with(Effects::CALLS)]
    }

    fn jump_to(&self, selector: &mut Selector, callee: Value) -> Vec<Instruction> {
        let Op::Address(symbol, offset) = selector.definition(callee).op else {
            unreachable!("it is called by name")
        };
        let callee = Operand::Symbol(Reference { symbol, offset, part: "" });
        vec![Instruction::of_kind(Kind::Return, [callee]).with(Effects::ENDS_BLOCK)]
    }

    fn give_result(&self, selector: &Selector, to: Register, from: Register) -> Instruction {
        match selector.settings.is_on("return-register") {
            true => Instruction::copy(to, from),
            false => Instruction::new(
                "ori",
                [Operand::Register(to, Role::EarlyWrite), Operand::read(from), Operand::Integer(0)],
            ),
        }
    }

    fn access_argument(&self, selector: &mut Selector, _: Type, register: Operand, at: Address) {
        selector.emit(transfer(register, at));
    }

    fn copy(&self, to: Register, from: Register, _: u8, out: &mut Vec<Instruction>) {
        out.push(copy(to, from));
    }

    fn spill(&self, register: Operand, _: Class, address: Address, out: &mut Vec<Instruction>) {
        out.push(transfer(register, address));
    }

    fn jump(&self, target: BlockId) -> Instruction {
        Instruction::new("br", [Operand::Label(target)]).with(Effects::ENDS_BLOCK)
    }

    fn invert(&self, branch: &mut Instruction) -> bool {
        branch.kind = Kind::Plain(match branch.mnemonic() {
            "brz" => "brnz",
            "brnz" => "brz",
            "brhz" => "brhnz",
            _ => "brhz",
        });
        true
    }

    fn finish(&self, code: &mut Code, frame: &Frame, _: &mut Module, settings: &crate::Settings) {
        finish::finish(code, frame, settings.is_on("leaf-link"));
    }

    /// Instructions issue in aligned pairs.
    fn code_alignment(&self) -> u64 {
        8
    }

    fn preamble(&self) -> String {
        String::new()
    }

    fn print_operand(
        &self,
        operand: &Operand,
        name: &str,
        modifier: Option<char>,
        out: &mut String,
    ) {
        _ = match (operand, modifier) {
            (Operand::Integer(_), Some('i')) => write!(out, "i"),
            (_, Some('i')) => Ok(()),
            (Operand::Integer(integer), Some('n')) => write!(out, "{}", integer.wrapping_neg()),
            (Operand::Integer(integer), _) => write!(out, "{integer}"),
            (Operand::Register(register, _), _) => write!(out, "${}", register.0),
            (Operand::Symbol(reference), _) => write!(out, "{name}{}", reference.part),
            (Operand::Label(_), _) => write!(out, "{name}"),
            (Operand::Word(word), _) => write!(out, "{word}"),
            // The form of load or store that suits a memory operand.
            (Operand::Memory(_), Some('p')) => write!(out, "d"),
            (Operand::Memory(address), _) => match (address.base, address.displacement) {
                (Base::Register(base), Displacement::Integer(offset)) => {
                    write!(out, "{offset}(${})", base.0)
                }
                _ => unreachable!("every address is a register and a number"),
            },
        };
    }
}
