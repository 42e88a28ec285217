//! Drops the tests and comparisons whose results are in the condition codes already.

use super::conditions;
use super::mnemonics::parts;
use super::registers::{is_address, is_data};
use crate::ir::{Relation, Type};
use crate::machine::{Code, Effects, Instruction, Kind, Operand, Register, RegisterSet};

/// What the condition codes say.
#[derive(Clone, Copy, Default, PartialEq)]
enum Flags {
    #[default]
    Unknown,
    /// The sign of these registers, and whether they are zero. The carry and the overflow may be set
    /// too, unless it `is_exact`.
    Tested {
        registers: RegisterSet,
        ty: Type,
        is_exact: bool,
    },
    /// Whether 1 taken from this register borrowed, as well as its sign and whether it is zero.
    Decremented(Register, Type),
    Compared(Operand, Operand, Type),
}

impl Flags {
    fn after(self, instruction: &Instruction) -> Self {
        let ((name, ty), written) = (parts(instruction), instruction.written());
        let register = |operand: Option<&Operand>| match operand {
            Some(&Operand::Register(register, _)) => RegisterSet::only(register),
            _ => RegisterSet::EMPTY,
        };
        let (first, last) =
            (register(instruction.operands.first()), register(instruction.operands.last()));
        let tested = |registers, ty, is_exact| Self::Tested { registers, ty, is_exact };
        match (name, &instruction.operands[..]) {
            _ if instruction.effects.contains(Effects::CALLS) => Self::Unknown,
            ("move" | "add" | "sub" | "addq" | "subq", _) if last.iter().any(is_address) => {
                self.without(written)
            }
            ("lea" | "pea" | "movem", _) => self.without(written),
            _ if name.starts_with(['j', 'f']) => self.without(written),
            ("move", _) => tested(first & !written | last, ty, true),
            ("moveq" | "swap", _) => tested(last, Type::I32, true),
            ("muls" | "mulu", [_, _]) if ty == Type::I16 => tested(last, Type::I32, true),
            ("tst" | "clr" | "and" | "or" | "eor" | "not" | "ext" | "extb", _) => {
                tested(last, ty, true)
            }
            ("subq", &[Operand::Integer(1), Operand::Register(counter, _)]) => {
                Self::Decremented(counter, ty)
            }
            ("add" | "sub" | "addq" | "subq" | "neg" | "lsl" | "lsr" | "asr", _) => {
                tested(last, ty, false)
            }
            ("cmp", &[a, b]) if !instruction.effects.contains(Effects::LOADS) => {
                Self::Compared(a, b, ty)
            }
            _ => Self::Unknown,
        }
    }

    fn without(self, written: RegisterSet) -> Self {
        let is_changed =
            |operand| matches!(operand, Operand::Register(it, _) if written.contains(it));
        match self {
            Self::Tested { registers, ty, is_exact } => {
                Self::Tested { registers: registers & !written, ty, is_exact }
            }
            Self::Decremented(counter, _) if written.contains(counter) => Self::Unknown,
            Self::Compared(a, b, _) if is_changed(a) || is_changed(b) => Self::Unknown,
            _ => self,
        }
    }

    /// Makes `user` do without `test`, if it can.
    fn stand_for(self, test: &Instruction, user: &mut Instruction) -> bool {
        let ((name, size), relation) = (parts(test), conditions::tested(user.mnemonic()));
        let Some(relation) = relation.filter(|it| !it.is_float()) else { return false };
        let is_equality = matches!(relation, Relation::Equal | Relation::NotEqual);
        match (self, name, &test.operands[..]) {
            (Self::Decremented(counter, ty), "cmp", &[Operand::Integer(-1), own])
                if own == Operand::read(counter) && ty == size && is_equality =>
            {
                let borrowed = if relation == Relation::Equal {
                    Relation::Below
                } else {
                    Relation::AboveOrEqual
                };
                conditions::retest(user, borrowed);
                true
            }
            (Self::Decremented(counter, ty), ..) => {
                is_data(counter)
                    && Self::Tested { registers: RegisterSet::only(counter), ty, is_exact: false }
                        .stand_for(test, user)
            }
            (Self::Tested { registers, ty, is_exact }, "tst", &[Operand::Register(own, _)])
                if registers.contains(own) && ty == size =>
            {
                match user.mnemonic() {
                    _ if is_exact || is_equality => {}
                    "jlt" => user.kind = Kind::Plain("jmi"),
                    "jge" => user.kind = Kind::Plain("jpl"),
                    _ => return false,
                }
                true
            }
            (Self::Compared(a, b, ty), "cmp", &[c, d])
                if ty == size && (a, b) == (d, c) && ty == Type::I32 =>
            {
                conditions::retest(user, relation.swapped());
                true
            }
            (Self::Compared(a, b, ty), "cmp", &[c, d]) => ty == size && (a, b) == (c, d),
            _ => false,
        }
    }
}

/// Nothing may change the code after this but padding.
pub fn reuse(code: &mut Code) {
    let (flow, mut at_end) = (code.flow(), code.blocks.parallel(Flags::Unknown));
    for &block in &flow.order {
        let mut flags =
            if let [only] = flow.predecessors[block][..] { at_end[only] } else { Flags::Unknown };
        let instructions = &mut code.blocks[block].instructions;
        let mut old = std::mem::take(instructions).into_iter().peekable();
        while let Some(instruction) = old.next() {
            if !old.peek_mut().is_some_and(|user| flags.stand_for(&instruction, user)) {
                flags = flags.after(&instruction);
                instructions.push(instruction);
            }
        }
        at_end[block] = flags;
    }
}
