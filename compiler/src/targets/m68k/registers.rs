//! The registers: 8 for data, 8 for addresses and 8 for floating-point numbers, in that order.
//!
//! An integer of less than 32 bits is always in a data register, and the bits above its own are unknown.

use crate::ir::Type;
use crate::machine::{Class, Register, RegisterFile, RegisterSet};

pub const D0: Register = Register(0);
pub const D1: Register = Register(1);
pub const A0: Register = Register(8);
pub const A1: Register = Register(9);
pub const FRAME: Register = Register(14);
pub const STACK: Register = Register(15);
pub const FP0: Register = Register(16);

pub const DATA: Class = Class::new(RegisterSet::span(0, 7), 4);
pub const ADDRESSES: Class = Class::new(RegisterSet::span(8, 14), 4);
pub const ANY: Class = Class::new(DATA.members.with(ADDRESSES.members), 4);
pub const FLOATS: Class = Class::new(RegisterSet::span(16, 23), 12);

/// The class of a floating-point type, which is spilled in its own format.
pub fn floats(ty: Type) -> Class {
    Class::new(FLOATS.members, ty.bytes() as u16)
}

/// The format in which a register of a class is spilled.
pub fn spilled_as(class: Class) -> Type {
    let mut formats = [Type::F32, Type::F64, Type::F80].into_iter();
    formats.find(|&ty| class == floats(ty)).unwrap_or(Type::I32)
}

#[rustfmt::skip]
const NAMES: [&str; 24] = [
    "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "a0", "a1", "a2", "a3", "a4", "a5", "a6", "sp",
    "fp0", "fp1", "fp2", "fp3", "fp4", "fp5", "fp6", "fp7",
];

pub fn file() -> RegisterFile {
    let all = DATA.members | ADDRESSES.members | FLOATS.members;
    // The first two of each kind.
    let clobbered: RegisterSet = all.iter().filter(|register| register.0 % 8 < 2).collect();
    RegisterFile {
        order: clobbered.iter().chain((all & !clobbered).iter()).collect(),
        preserved: all & !clobbered,
        clobbered,
        stack_pointer: STACK,
        frame_pointer: FRAME,
    }
}

pub fn is_data(register: Register) -> bool {
    DATA.members.contains(register)
}

/// Whether it is an address register, the stack pointer included.
pub fn is_address(register: Register) -> bool {
    register == STACK || ADDRESSES.members.contains(register)
}

pub fn is_float(register: Register) -> bool {
    FLOATS.members.contains(register)
}

/// The bytes that saving a register takes.
pub fn saved_bytes(register: Register) -> u64 {
    if is_float(register) { FLOATS } else { DATA }.bytes.into()
}

pub fn name(register: Register) -> &'static str {
    NAMES[register.0 as usize]
}

pub fn named(text: &str) -> Option<Register> {
    match text.strip_prefix('%').unwrap_or(text) {
        "fp" => Some(FRAME),
        "a7" => Some(STACK),
        text => NAMES.iter().position(|&name| name == text).map(|number| Register(number as u32)),
    }
}
