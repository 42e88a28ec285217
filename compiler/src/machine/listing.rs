//! Machine code as text, at any step.

use super::{
    Address, Base, Code, Displacement, Instruction, Kind, Operand, Reference, Register, Role, Step,
};
use crate::ir::Module;
use crate::target::Target;
use std::fmt::{self, Display, Formatter};

/// A function, for display. `=` marks a register that is written, and `+` one that is updated.
#[allow(missing_docs)]
pub struct Listing<'a> {
    pub module: &'a Module,
    pub target: &'a dyn Target,
    pub code: &'a Code,
}

impl Listing<'_> {
    fn register(&self, register: Register) -> String {
        let mut text = String::new();
        match register.virtual_index() {
            Some(_) => text = register.to_string(),
            None => self.target.print_operand(&Operand::read(register), "", None, &mut text),
        }
        text
    }

    fn reference(&self, Reference { symbol, offset, part }: Reference) -> String {
        let offset = if offset == 0 { String::new() } else { format!("{offset:+}") };
        format!("{}{offset}{part}", self.module.symbols[symbol].name)
    }

    fn address(&self, Address { base, index, displacement, step }: Address) -> String {
        let base = match base {
            Base::Absolute => None,
            Base::Register(register) => Some(self.register(register)),
            Base::Frame(area) => Some(format!("{area:?}")),
        };
        let index = index.map(|(index, scale)| format!("{}*{scale}", self.register(index)));
        let registers = Vec::from_iter(base.into_iter().chain(index)).join(",");
        match (step, displacement) {
            (Step::IncrementAfter, _) => format!("({registers})+"),
            (Step::DecrementBefore, _) => format!("-({registers})"),
            (_, Displacement::Integer(offset)) => format!("{offset}({registers})"),
            (_, Displacement::Symbol(symbol)) => format!("{}({registers})", self.reference(symbol)),
        }
    }

    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Register(register, Role::Read) => self.register(register),
            Operand::Register(register, Role::Update) => format!("+{}", self.register(register)),
            Operand::Register(register, _) => format!("={}", self.register(register)),
            Operand::Integer(integer) => integer.to_string(),
            Operand::Symbol(symbol) => self.reference(symbol),
            Operand::Label(block) => block.to_string(),
            Operand::Memory(address) => self.address(address),
            Operand::Word(word) => word.into(),
        }
    }

    fn instruction(&self, instruction: &Instruction) -> String {
        let name = match instruction.kind {
            Kind::Plain(mnemonic) => mnemonic,
            Kind::Copy => "copy",
            Kind::Spill(_) => "spill",
            Kind::Undefined => "undefined",
            Kind::Inline(_) => "assembly",
            Kind::Return => "return",
        };
        let operands = instruction.operands.iter().map(|&operand| self.operand(operand));
        format!("{name} {}", Vec::from_iter(operands).join(", "))
    }
}

impl Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "code {}", self.module.symbols[self.code.symbol].name)?;
        for &id in &self.code.order {
            let block = &self.code.blocks[id];
            write!(f, "{id}:{}", if block.is_cold { " cold" } else { "" })?;
            block.successors.iter().try_for_each(|successor| write!(f, " -> {successor}"))?;
            writeln!(f)?;
            for instruction in &block.instructions {
                writeln!(f, "    {}", self.instruction(instruction).trim_end())?;
            }
        }
        Ok(())
    }
}
