//! Lets instructions use values that have no register: in memory, or as constants.

use super::mnemonics::{absolute, change, further, parts, sized};
use super::registers::{DATA, FLOATS, spilled_as};
use crate::ir::Type;
use crate::machine::{
    Address, Base, Class, Code, Displacement, Effects, Instruction, Kind, Operand, Register,
    RegisterSet, Step,
};

/// The position of the operand that is `register`, if nothing else names it.
fn position_of(instruction: &Instruction, register: Register) -> Option<usize> {
    let is_own =
        |operand: &Operand| matches!(*operand, Operand::Register(own, _) if own == register);
    instruction.operands.iter().position(is_own).filter(|_| instruction.mentions(register) == 1)
}

/// Spells out a copy or a spill of a long word.
fn as_move(code: &Code, instruction: &mut Instruction) {
    let mut has_floats = false;
    instruction
        .visit_registers(|register, _| has_floats |= class_of(code, register).is_within(FLOATS));
    match (&instruction.kind, &instruction.operands[..]) {
        _ if has_floats => {}
        (Kind::Spill(_), &[from, to]) if from.is_read() => {
            change(instruction, "move.l", [from, to]);
            instruction.effects |= Effects::STORES;
        }
        (Kind::Spill(_), &[to, from]) => {
            change(instruction, "move.l", [from, to]);
            instruction.effects |= Effects::LOADS;
        }
        (Kind::Copy, &[to, from]) => change(instruction, "move.l", [from, to]),
        _ => {}
    }
}

/// Makes an instruction read what is at `address` in the format `held`, in place of an operand.
fn read_memory(
    instruction: &mut Instruction,
    position: usize,
    address: Address,
    held: Type,
) -> bool {
    let (name, ty) = parts(instruction);
    let can = match (name, position, &instruction.operands[..]) {
        ("move", 0, _)
        | ("tst" | "ftst", ..)
        | ("cmp", 1, [Operand::Integer(_) | Operand::Symbol(_), _]) => true,
        (
            "add" | "sub" | "and" | "or" | "cmp" | "muls" | "mulu" | "divs" | "divu" | "divsl"
            | "divul",
            0,
            [_, Operand::Register(..), ..],
        ) => true,
        // A move out of the coprocessor has a format other than the register's.
        (_, 0, [_, Operand::Register(..)]) if name.starts_with('f') => {
            held.is_float() == (ty == Type::F80)
        }
        _ => false,
    };
    if can {
        let skipped = if held.is_float() { 0 } else { held.bytes() - ty.bytes() };
        instruction.operands[position] = Operand::Memory(further(address, skipped as i64));
        instruction.effects |= Effects::LOADS;
        if held.is_float() {
            instruction.kind = Kind::Plain(sized(name, held));
        }
    }
    can
}

fn class_of(code: &Code, register: Register) -> Class {
    register
        .virtual_index()
        .map_or_else(|| Class::new(RegisterSet::only(register), 4), |it| code.classes[it])
}

/// Makes an instruction use `home` in place of a spilled `register`, if it can.
pub fn spill(
    code: &Code,
    instruction: &mut Instruction,
    register: Register,
    home: Address,
) -> bool {
    let held = spilled_as(class_of(code, register));
    as_move(code, instruction);
    let Some(position) = position_of(instruction, register) else { return false };
    if instruction.operands[position].is_read() {
        return read_memory(instruction, position, home, held);
    }
    let (name, ty) = parts(instruction);
    let can = match (name, &instruction.operands[..]) {
        ("move", _) => ty == Type::I32 || class_of(code, register) == DATA,
        ("neg" | "not" | "clr", _) => true,
        ("add" | "sub" | "and" | "or" | "eor", [source, _]) => match *source {
            Operand::Register(source, _) => class_of(code, source).is_within(DATA),
            _ => !matches!(source, Operand::Memory(_)),
        },
        _ => false,
    };
    if can {
        instruction.operands[position] = Operand::Memory(further(home, 4 - ty.bytes() as i64));
        instruction.effects |= Effects::LOADS | Effects::STORES;
    }
    can
}

/// Makes an instruction do without `register` by taking the operand of `recipe`, if it can.
pub fn recipe(
    code: &Code,
    instruction: &mut Instruction,
    register: Register,
    recipe: &Instruction,
) -> bool {
    let ((maker, held), source) = (parts(recipe), recipe.operands[0]);
    if maker == "move" {
        as_move(code, instruction);
    }
    let position = position_of(instruction, register);
    let (name, ty) = parts(instruction);
    match (maker, source, position) {
        ("move" | "fmove", Operand::Memory(address), Some(position)) => {
            read_memory(instruction, position, address, held)
        }
        ("move", _, Some(0)) if matches!(source, Operand::Integer(_)) || ty == Type::I32 => {
            instruction.operands[0] = match source {
                Operand::Integer(integer) if ty.is_integer() => {
                    Operand::Integer(ty.signed(integer))
                }
                symbol => symbol,
            };
            matches!(
                name,
                "move"
                    | "add"
                    | "sub"
                    | "and"
                    | "or"
                    | "eor"
                    | "cmp"
                    | "muls"
                    | "mulu"
                    | "divs"
                    | "divu"
                    | "divsl"
                    | "divul"
            )
        }
        ("move", Operand::Symbol(symbol), None) => rebase(instruction, register, absolute(symbol)),
        ("lea", Operand::Memory(address), None) if address.index.is_none() => {
            rebase(instruction, register, address)
        }
        _ => false,
    }
}

/// Makes an instruction use `start` in place of the base `register`, if it can.
fn rebase(instruction: &mut Instruction, register: Register, start: Address) -> bool {
    let is_plain = matches!(instruction.kind, Kind::Plain(_));
    for operand in &mut instruction.operands {
        if let Operand::Memory(Address {
            base,
            index,
            displacement: Displacement::Integer(offset),
            step: Step::None,
        }) = *operand
            && base == Base::Register(register)
        {
            *operand = Operand::Memory(Address { index, ..further(start, offset) });
        }
    }
    is_plain && !instruction.names(register)
}
