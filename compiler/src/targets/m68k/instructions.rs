//! The instructions that the back end asks for by name, and the text of operands.

use super::mnemonics::transfer;
use super::registers::{self, ADDRESSES, ANY, DATA, floats, is_float, saved_bytes, spilled_as};
use super::select::Selection;
use super::{M68k, abi, conditions, finish, fold};
use crate::Settings;
use crate::ir::{BlockId, Module, Op, Passed, Type, Value};
use crate::machine::{
    Address, Base, Class, Code, Displacement, Effects, Frame, FrameRules, Habits, Instruction,
    InstructionSet, Kind, Operand, Register, RegisterFile, Selector, Step,
};

fn register_text(register: Register) -> String {
    format!("%{}", registers::name(register))
}

/// `name` is the text of its symbol, if it has one.
fn address_text(Address { base, index, displacement, step }: Address, name: &str) -> String {
    let base = if let Base::Register(base) = base { Some(register_text(base)) } else { None };
    let displacement = match displacement {
        Displacement::Integer(0) if base.is_some() && index.is_none() => None,
        Displacement::Integer(offset) => Some(offset.to_string()),
        Displacement::Symbol(_) => Some(name.to_owned()),
    };
    let index = index.map(|(index, scale)| match scale {
        1 => format!("{}.l", register_text(index)),
        _ => format!("{}.l*{scale}", register_text(index)),
    });
    let is_absolute = base.is_none() && index.is_none();
    let parts = Vec::from_iter([displacement, base, index].into_iter().flatten()).join(",");
    match step {
        Step::None if is_absolute => parts,
        Step::None => format!("({parts})"),
        Step::IncrementAfter => format!("({parts})+"),
        Step::DecrementBefore => format!("-({parts})"),
    }
}

impl InstructionSet for M68k {
    fn registers(&self) -> &RegisterFile {
        &self.file
    }

    fn habits(&self) -> Habits {
        // `movea.l a4,a4`, since `nop` waits for the bus.
        let filler = Some(0x284c);
        Habits { alignment: 4, filler, jump_worth: 2, keeps_loops_whole: true, ..Habits::PLAIN }
    }

    fn frame_rules(&self) -> FrameRules {
        FrameRules { alignment: abi::WORD, linkage: 0, pushed: abi::WORD, saved_bytes }
    }

    fn class(&self, ty: Type) -> Class {
        match ty {
            _ if ty.is_float() => floats(ty),
            Type::I32 => ANY,
            _ => DATA,
        }
    }

    fn address_class(&self) -> Class {
        ADDRESSES
    }

    fn select(&self, selector: &mut Selector, value: Value, to: Register) {
        Selection { selector }.select(value, to);
    }

    fn branch(&self, selector: &mut Selector, condition: Value, target: BlockId) {
        Selection { selector }.branch(condition, target);
    }

    fn jump_indirect(&self, selector: &mut Selector, address: Value) {
        let address = Operand::Memory(Selection { selector }.address(address));
        selector.emit(Instruction::new("jmp", [address]).with(Effects::ENDS_BLOCK));
    }

    fn call(&self, selector: &mut Selector, callee: Value) -> Vec<Instruction> {
        // The assembler gives this the shortest form that reaches.
        let is_near = matches!(selector.definition(callee).op, Op::Address(symbol, 0) if selector.module.symbols[symbol].is_defined);
        let address = Operand::Memory(Selection { selector }.based(callee, 0));
        vec![Instruction::new(if is_near { "jbsr" } else { "jsr" }, [address]).with(Effects::CALLS)]
    }

    fn jump_to(&self, selector: &mut Selector, callee: Value) -> Vec<Instruction> {
        let address = Operand::Memory(Selection { selector }.based(callee, 0));
        vec![Instruction::of_kind(Kind::Return, [address])]
    }

    fn push_arguments(
        &self,
        selector: &mut Selector,
        values: &[Value],
        passed: &[Passed],
        bytes: u64,
    ) -> Option<Instruction> {
        let pushes = selector.settings.is_on("push-arguments");
        pushes.then(|| Selection { selector }.push_arguments(values, passed, bytes))
    }

    fn access_argument(
        &self,
        selector: &mut Selector,
        ty: Type,
        register: Operand,
        address: Address,
    ) {
        selector.emit(transfer(ty, register, address));
    }

    fn copy(&self, to: Register, from: Register, _: u8, out: &mut Vec<Instruction>) {
        let mnemonic = match (is_float(to), is_float(from)) {
            (false, false) => "move.l",
            (true, true) => "fmove.x",
            // Inline assembly has asked for a `float` in a data register.
            _ => "fmove.s",
        };
        out.push(Instruction::new(mnemonic, [Operand::read(from), Operand::write(to)]));
    }

    fn spill(&self, register: Operand, class: Class, address: Address, out: &mut Vec<Instruction>) {
        out.push(transfer(spilled_as(class), register, address));
    }

    fn fold_spill(
        &self,
        code: &Code,
        it: &mut Instruction,
        register: Register,
        home: Address,
    ) -> bool {
        fold::spill(code, it, register, home)
    }

    fn fold_recipe(
        &self,
        code: &Code,
        it: &mut Instruction,
        register: Register,
        recipe: &Instruction,
    ) -> bool {
        fold::recipe(code, it, register, recipe)
    }

    fn jump(&self, target: BlockId) -> Instruction {
        Instruction::new("jra", [Operand::Label(target)]).with(Effects::ENDS_BLOCK)
    }

    fn invert(&self, branch: &mut Instruction) -> bool {
        let opposite = conditions::opposite(branch.mnemonic());
        opposite.map(|opposite| branch.kind = Kind::Plain(opposite)).is_some()
    }

    fn finish(&self, code: &mut Code, frame: &Frame, _: &mut Module, _: &Settings) {
        finish::finish(code, frame);
    }

    fn code_alignment(&self) -> u64 {
        4
    }

    /// The first line marks a compiler's output, in which a bare `d0` is a symbol. The second has the
    /// GNU assembler still take the comments and spaces of inline assembly.
    fn preamble(&self) -> String {
        "#NO_APP\n#APP\n".into()
    }

    fn print_operand(
        &self,
        operand: &Operand,
        name: &str,
        modifier: Option<char>,
        out: &mut String,
    ) {
        let mark = if matches!(modifier, Some('a' | 'c')) { "" } else { "#" };
        out.push_str(&match *operand {
            Operand::Register(register, _) if modifier == Some('a') => {
                format!("({})", register_text(register))
            }
            Operand::Register(register, _) => register_text(register),
            Operand::Integer(integer) => format!("{mark}{integer}"),
            Operand::Symbol(_) => format!("{mark}{name}"),
            Operand::Label(_) => name.to_owned(),
            Operand::Word(word) => word.to_owned(),
            Operand::Memory(address) => address_text(address, name),
        });
    }

    fn separator(&self, instruction: &Instruction, position: usize) -> &'static str {
        match (instruction.mnemonic(), position) {
            ("bfffo" | "bfextu", 1) => "{",
            ("bfffo" | "bfextu", 3) => "},",
            ("movem.l" | "fmovem.x", _) => match instruction.operands[position - 1..] {
                [Operand::Register(..), Operand::Register(..), ..] => "/",
                _ => ",",
            },
            // The width of a bit field, or the second of a pair of registers.
            (_, 2) => ":",
            _ => ",",
        }
    }
}
