//! Mnemonics that have a form for each size of operand, and the operands that go with them.

use super::registers::STACK;
use crate::ir::Type;
use crate::machine::{
    Address, Base, Displacement, Effects, Instruction, Kind, Operand, Reference, Register, Step,
};

const SUFFIXES: [(&str, Type); 6] = [
    ("b", Type::I8),
    ("w", Type::I16),
    ("l", Type::I32),
    ("s", Type::F32),
    ("d", Type::F64),
    ("x", Type::F80),
];

macro_rules! forms {
    ($wanted:expr; $($name:literal)*) => {
        match $wanted {
            $($name => [
                concat!($name, ".b"), concat!($name, ".w"), concat!($name, ".l"),
                concat!($name, ".s"), concat!($name, ".d"), concat!($name, ".x"),
            ],)*
            other => unreachable!("`{other}` has no sizes"),
        }
    };
}

/// The form of an instruction for operands of a type.
pub fn sized(name: &str, ty: Type) -> &'static str {
    let forms = forms!(name;
        "move" "add" "sub" "addq" "subq" "and" "or" "eor" "cmp" "tst" "clr" "neg" "not" "ext"
        "lsl" "lsr" "asr" "rol" "ror" "muls" "mulu" "divs" "divu"
        "fmove" "fadd" "fsub" "fmul" "fsglmul" "fdiv" "fneg" "fabs" "fsqrt" "fintrz" "fcmp" "ftst"
        "round"
    );
    forms[SUFFIXES.iter().position(|&(_, own)| own == ty).expect("the type is a scalar")]
}

/// The name of an instruction, and the type of its operands or else `Void`.
pub fn parts(instruction: &Instruction) -> (&'static str, Type) {
    let (name, suffix) =
        instruction.mnemonic().split_once('.').unwrap_or((instruction.mnemonic(), ""));
    (name, SUFFIXES.iter().find(|(own, _)| *own == suffix).map_or(Type::Void, |&(_, ty)| ty))
}

/// Gives an instruction another mnemonic and other operands.
pub fn change<const N: usize>(
    it: &mut Instruction,
    mnemonic: &'static str,
    operands: [Operand; N],
) {
    (it.kind, it.operands) = (Kind::Plain(mnemonic), operands.into_iter().collect());
}

/// The instruction that loads or stores a type.
pub fn mover(ty: Type) -> &'static str {
    sized(if ty.is_float() { "fmove" } else { "move" }, ty)
}

/// A store of a register that is read, or a load of one that is written.
pub fn transfer(ty: Type, register: Operand, address: Address) -> Instruction {
    let place = Operand::Memory(address);
    match register.is_read() {
        true => Instruction::new(mover(ty), [register, place]).with(Effects::STORES),
        false => Instruction::new(mover(ty), [place, register]).with(Effects::LOADS),
    }
}

/// The address that is `bytes` further on.
pub fn further(mut address: Address, bytes: i64) -> Address {
    let (Displacement::Integer(offset) | Displacement::Symbol(Reference { offset, .. })) =
        &mut address.displacement;
    *offset = Type::I32.signed(offset.wrapping_add(bytes));
    address
}

/// The address of a symbol, as a mode.
pub fn absolute(reference: Reference) -> Address {
    Address { displacement: Displacement::Symbol(reference), ..Address::new(Base::Absolute, 0) }
}

/// The top of the stack, as it is pushed or popped.
pub fn top(step: Step) -> Operand {
    Operand::Memory(Address { step, ..Address::new(Base::Register(STACK), 0) })
}

/// Adds a constant to an address register.
pub fn advance(register: Register, distance: i64) -> Instruction {
    Instruction::new("add.l", [Operand::Integer(distance), Operand::update(register)])
}

/// The register that an instruction adds a constant to, and the constant.
pub fn as_advance(instruction: &Instruction) -> Option<(Register, i64)> {
    match (instruction.mnemonic(), &instruction.operands[..]) {
        ("add.l", &[Operand::Integer(distance), Operand::Register(register, _)]) => {
            Some((register, distance))
        }
        _ => None,
    }
}
