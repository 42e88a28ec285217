//! The names that operands go by.

use crate::encoding::Bank;
use crate::lower::csr::CSRS;

/// The DWARF number of the first register of a bank.
pub const fn first_of(bank: Bank) -> u32 {
    match bank {
        Bank::Integer => 0,
        Bank::Float => 32,
        Bank::Vector(_) => 96,
    }
}

/// The calling convention's names for the integer registers, and then the floating-point ones.
#[rustfmt::skip]
pub const REGISTER_NAMES: [&str; 64] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
    "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
    "ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2", "fa3",
    "fa4", "fa5", "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10",
    "fs11", "ft8", "ft9", "ft10", "ft11",
];

/// Names, each with its code.
pub type Names = &'static [(&'static str, i64)];

pub const ROUNDING_MODES: Names =
    &[("rne", 0), ("rtz", 1), ("rdn", 2), ("rup", 3), ("rmm", 4), ("dyn", 7)];

/// The parts of a vector type, in order. One that is left out is zero.
pub const VECTOR_TYPE: [(i64, Names); 4] = [
    (0x38, &[("e8", 0), ("e16", 8), ("e32", 16), ("e64", 24)]),
    (0x07, &[("m1", 0), ("m2", 1), ("m4", 2), ("m8", 3), ("mf8", 5), ("mf4", 6), ("mf2", 7)]),
    (0x40, &[("tu", 0), ("ta", 0x40)]),
    (0x80, &[("mu", 0), ("ma", 0x80)]),
];

/// The letters of a fence's set, from its highest bit.
pub const FENCE_LETTERS: &str = "iorw";

/// The constants of `fli` that are written as words.
pub const NAMED_CONSTANTS: Names = &[("min", 1), ("inf", 30), ("nan", 31)];

/// Control registers that the processors lack, but that start-up code probes for.
#[rustfmt::skip]
const ABSENT_CSRS: Names = &[
    ("sstatus", 0x100), ("sie", 0x104), ("stvec", 0x105), ("scounteren", 0x106), ("senvcfg", 0x10a),
    ("sscratch", 0x140), ("sepc", 0x141), ("scause", 0x142), ("stval", 0x143), ("sip", 0x144),
    ("satp", 0x180), ("medeleg", 0x302), ("mideleg", 0x303), ("mcounteren", 0x306),
    ("menvcfg", 0x30a), ("mcountinhibit", 0x320), ("pmpcfg0", 0x3a0), ("pmpaddr0", 0x3b0),
];

/// The name and number of each control register.
pub fn control_registers() -> impl Iterator<Item = (&'static str, i64)> {
    CSRS.iter().map(|csr| (csr.name, csr.number.into())).chain(ABSENT_CSRS.iter().copied())
}
