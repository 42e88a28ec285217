//! The instructions that the back end asks for by name, and their text.

use super::conditions::TESTS;
use super::memory::{through, transfer};
use super::registers::{self, FIRST_FLOAT, FLOATS, INTEGERS, ZERO};
use super::select::Selection;
use super::{Alpha, calls, finish};
use crate::ir::{BlockId, Module, SymbolId, Type, Value};
use crate::machine::{
    Address, Base, Class, Code, Displacement, Effects, Frame, FrameRules, Habits, Instruction,
    InstructionSet, Kind, Operand, Register, RegisterFile, Selector, Spot,
};
use std::fmt::Write;

impl InstructionSet for Alpha {
    fn registers(&self) -> &RegisterFile {
        &self.file
    }

    fn habits(&self) -> Habits {
        Habits {
            group: 16,
            padding: &[("unop", Spot::End), ("nop", Spot::Within), ("fnop", Spot::Within)],
            alignment: 16,
            trapping: FLOATS.members,
            increments: &[("lda", 1), ("addq", 1), ("subq", -1)],
            merged_bytes: 8,
            ..Habits::PLAIN
        }
    }

    fn frame_rules(&self) -> FrameRules {
        FrameRules { alignment: 16, linkage: 0, pushed: 0, saved_bytes: |_| 8 }
    }

    fn class(&self, ty: Type) -> Class {
        if ty.is_float() { FLOATS } else { INTEGERS }
    }

    fn address_class(&self) -> Class {
        INTEGERS
    }

    fn select(&self, selector: &mut Selector, value: Value, to: Register) {
        Selection::new(self, selector).select(value, to);
    }

    fn branch(&self, selector: &mut Selector, condition: Value, target: BlockId) {
        Selection::new(self, selector).branch(condition, target);
    }

    fn jump_indirect(&self, selector: &mut Selector, address: Value) {
        let address = through(selector.register(address));
        selector.emit(
            Instruction::new("jmp", [Operand::write(ZERO), address]).with(Effects::ENDS_BLOCK),
        );
    }

    fn call(&self, selector: &mut Selector, callee: Value) -> Vec<Instruction> {
        calls::call(selector, callee)
    }

    fn jump_to(&self, selector: &mut Selector, callee: Value) -> Vec<Instruction> {
        vec![calls::jump(selector, callee)]
    }

    fn access_argument(
        &self,
        selector: &mut Selector,
        ty: Type,
        register: Operand,
        address: Address,
    ) {
        selector.emit(transfer(
            if ty.is_integer() && register.is_read() { Type::I64 } else { ty },
            register,
            address,
        ));
    }

    fn copy(&self, to: Register, from: Register, _: u8, out: &mut Vec<Instruction>) {
        out.push(Instruction::new(
            if to.0 < FIRST_FLOAT { "mov" } else { "fmov" },
            [Operand::read(from), Operand::write(to)],
        ));
    }

    fn spill(&self, register: Operand, class: Class, address: Address, out: &mut Vec<Instruction>) {
        out.push(transfer(
            if class.is_within(FLOATS) { Type::F64 } else { Type::I64 },
            register,
            address,
        ));
    }

    fn jump(&self, target: BlockId) -> Instruction {
        Instruction::new("br", [Operand::write(ZERO), Operand::Label(target)])
            .with(Effects::ENDS_BLOCK)
    }

    fn invert(&self, branch: &mut Instruction) -> bool {
        let position = TESTS.iter().position(|&[mnemonic, _]| mnemonic == branch.mnemonic());
        position.map(|position| branch.kind = Kind::Plain(TESTS[position ^ 1][0])).is_some()
    }

    fn finish(&self, code: &mut Code, frame: &Frame, _: &mut Module, _: &crate::Settings) {
        finish::finish(code, frame);
    }

    fn code_alignment(&self) -> u64 {
        16
    }

    fn preamble(&self) -> String {
        format!(
            "\t.set noreorder\n\t.set noat\n\t.arch {}\n",
            if self.has_bwx { "ev56" } else { "ev5" }
        )
    }

    fn function_directives(&self, module: &Module, symbol: SymbolId) -> [String; 2] {
        ["ent", "end"].map(|directive| format!("\t.{directive} {}\n", module.symbols[symbol].name))
    }

    fn print_operand(
        &self,
        operand: &Operand,
        name: &str,
        modifier: Option<char>,
        out: &mut String,
    ) {
        _ = match *operand {
            Operand::Integer(0) if modifier == Some('r') => {
                write!(out, "{}", registers::name(ZERO))
            }
            Operand::Register(register, _) => write!(out, "{}", registers::name(register)),
            Operand::Integer(integer) => write!(out, "{integer}"),
            Operand::Symbol(_) | Operand::Label(_) => write!(out, "{name}"),
            Operand::Word(word) => write!(out, "{word}"),
            Operand::Memory(Address { index: Some((target, _)), .. }) => {
                write!(out, "({})", registers::name(target))
            }
            Operand::Memory(Address { base, displacement, .. }) => {
                let base =
                    registers::name(if let Base::Register(base) = base { base } else { ZERO });
                match displacement {
                    Displacement::Integer(offset) => write!(out, "{offset}({base})"),
                    Displacement::Symbol(_) => write!(out, "{name}({base})"),
                }
            }
        };
    }

    fn print_suffix(&self, instruction: &Instruction, out: &mut String) {
        if let Some(
            Operand::Symbol(reference)
            | Operand::Memory(Address { displacement: Displacement::Symbol(reference), .. }),
        ) = instruction.operands.last()
            && !reference.part.is_empty()
        {
            _ = write!(out, " {}", reference.part);
        }
    }
}
