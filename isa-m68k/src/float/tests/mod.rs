//! The helpers, on the edges of each format, mode and flag.

mod arithmetic;
mod elementary;
mod formats;

use super::calculation::DEFAULT_NAN;
use super::helpers::{self, Command};
use super::natural::join;
use super::registers::*;
use super::status::{Codes, Exceptions};
use crate::encoding::operand::Size;
use crate::encoding::operation::Function::{self, *};
use cyclade_float::Bits;
use cyclade_sim_core::ir::{Helper, SLOTS};
use cyclade_sim_core::{Registers, Trap};

const NONE: Exceptions = Exceptions::empty();
const INEXACT: Exceptions = Exceptions::INEXACT;
const OPERAND_ERROR: Exceptions = Exceptions::OPERAND_ERROR;

const NEAREST: u16 = 0;
const TOWARD_ZERO: u16 = 0x10;
const DOWN: u16 = 0x20;
const UP: u16 = 0x30;
const SINGLE: u16 = 0x40;
const DOUBLE: u16 = 0x80;

const MINUS: Bits = 1 << 79;
const ONE: Bits = 0x3fff_8000_0000_0000_0000;
const INFINITY: Bits = 0x7fff << 64;
const GREATEST: Bits = 0x7ffe_ffff_ffff_ffff_ffff;
const QUIET: Bits = 0x7fff_c000_0000_0000_1234;
const SIGNALLING: Bits = 0xffff_8000_0000_0000_5678;
const PC: u32 = 0x1234;

/// A normal double or zero in extended precision.
fn x(number: f64) -> Bits {
    let bits = number.to_bits();
    let magnitude = join((bits >> 52 & 0x7ff) + 0x3c00, 1 << 63 | bits << 11);
    Bits::from(bits >> 63) << 79 | if number == 0. { 0 } else { magnitude }
}

/// What a helper did.
struct Outcome {
    result: u128,
    trap: Option<Trap>,
    registers: Box<Registers>,
}

impl Outcome {
    fn brief(&self) -> (u128, Exceptions) {
        (self.result, Exceptions::from_bits_retain(self.registers[EXCEPTIONS] as u8))
    }

    fn codes(&self) -> Codes {
        Codes::from_bits_retain(self.registers[CODES] as u8)
    }
}

/// Calls `helper` with `held` in the instruction's register.
fn call(
    helper: &Helper,
    (function, size): (Function, Size),
    control: u16,
    held: Bits,
    operand: u128,
) -> Outcome {
    let mut registers = Box::new(Registers([0; SLOTS]));
    reset(&mut registers);
    registers[CONTROL] = control.into();
    registers.set_wide(significand(3), held);
    let command = Command { function, size, register: 3, cosine: 4, pc: PC }.pack();
    let arguments = [command, operand as u64, (operand >> 64) as u64];
    let (low, trap) = (helper.function)(&mut registers, arguments);
    Outcome { result: join(registers[RESULT_HIGH], low), trap: trap.copied(), registers }
}

fn dyadic(function: Function, control: u16, destination: Bits, source: Bits) -> Outcome {
    let helper = helpers::arithmetic(function, Size::Extended);
    call(helper, (function, Size::Extended), control, destination, source)
}

fn monadic(function: Function, control: u16, source: Bits) -> (Bits, Exceptions) {
    dyadic(function, control, QUIET, source).brief()
}

fn load(size: Size, control: u16, operand: u128) -> (Bits, Exceptions) {
    call(helpers::arithmetic(Move, size), (Move, size), control, 0, operand).brief()
}

fn store(size: Size, control: u16, bits: Bits, k_factor: i8) -> (u128, Exceptions) {
    call(helpers::store(size), (Move, size), control, bits, k_factor as u8 as u128).brief()
}
