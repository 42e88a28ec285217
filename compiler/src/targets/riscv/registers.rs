//! The registers: 32 integer, 32 floating-point and 32 vector ones, in that order.
//!
//! An integer of up to 32 bits is held with bit 31 extended. The bits above a narrower one's own are
//! otherwise unknown.

use crate::machine::{Class, Register, RegisterFile, RegisterSet};

pub const ZERO: Register = Register(0);
pub const LINK: Register = Register(1);
pub const STACK: Register = Register(2);
/// `t1`, which holds the target of a call that is a jump.
pub const TAIL: Register = Register(6);
pub const FRAME: Register = Register(8);
/// `t6`, which is kept for addresses that are out of range.
pub const SCRATCH: Register = Register(31);
pub const FIRST_ARGUMENT: u32 = 10;
pub const ARGUMENTS: u32 = 8;
pub const FIRST_FLOAT: u32 = 32;
pub const FIRST_VECTOR: u32 = 64;

pub const INTEGERS: RegisterSet = RegisterSet::span(5, 30);
pub const FLOATS: Class = Class::new(RegisterSet::span(FIRST_FLOAT, FIRST_VECTOR - 1), 8);

#[rustfmt::skip]
const NAMES: [&str; 64] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
    "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
    "ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2", "fa3",
    "fa4", "fa5", "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10",
    "fs11", "ft8", "ft9", "ft10", "ft11",
];

pub fn file() -> RegisterFile {
    let saved = RegisterSet::span(8, 9).with(RegisterSet::span(18, 27));
    let preserved = saved | RegisterSet(saved.0 << FIRST_FLOAT);
    // Compressed instructions reach a0 to a5, s0 and s1.
    let bank =
        || (10..=15).rev().chain([16, 17, 5, 6, 7]).chain(28..=30).chain([8, 9]).chain(18..=27);
    let floats = (0..5).chain([31]).chain(bank()).map(|number| FIRST_FLOAT + number);
    let (mut floats, vectors) =
        (Vec::from_iter(floats), (8..32).chain(0..8).map(|number| FIRST_VECTOR + number));
    floats.rotate_left(6);
    floats.sort_by_key(|&number| preserved.contains(Register(number)));
    RegisterFile {
        order: bank().chain(floats).chain(vectors).map(Register).collect(),
        preserved: preserved | RegisterSet::only(LINK),
        clobbered: RegisterSet::span(5, FIRST_VECTOR + 31) & !preserved | RegisterSet::only(LINK),
        stack_pointer: STACK,
        frame_pointer: FRAME,
    }
}

pub fn name(register: Register) -> String {
    NAMES
        .get(register.0 as usize)
        .map_or_else(|| format!("v{}", register.0 - FIRST_VECTOR), |&name| name.to_owned())
}

pub fn named(text: &str) -> Option<Register> {
    let numbered = |(prefix, first): (char, u32)| {
        Some(first + text.strip_prefix(prefix)?.parse().ok().filter(|&number: &u32| number < 32)?)
    };
    let known = NAMES.iter().position(|&name| name == text).map(|number| number as u32);
    known
        .or([('x', 0), ('f', FIRST_FLOAT), ('v', FIRST_VECTOR)].into_iter().find_map(numbered))
        .map(Register)
}
