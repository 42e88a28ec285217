//! The floating-point instructions in full, for when their shortcuts do not hold.
//!
//! A helper's arguments are the two source registers and the instruction's word.

use super::{IntegerType, Unit, flag};
use crate::encoding::{Field, Width};
use crate::registers::{FFLAGS, FRM, FS, MSTATUS, QUICK_FLOAT, float};
use crate::traps::FLOAT_OFF;
use cyclade_float::{Class, Finite, Rounding};
use cyclade_sim_core::ir::{Helper, HelperResult};
use cyclade_sim_core::{Registers, Trap};
use std::cmp::Ordering::{Equal, Less};

/// The number of safe exponents: placed as in a double shifted left by one, and as in a single.
pub(super) const QUICK_LIMITS: [u64; 2] = [(0x7ff - LEAST_SAFE) << 53, (0xff - LEAST_SAFE) << 23];
/// The least normal number may have been rounded up from a tiny one, so its exponent is left out.
pub(super) const LEAST_SAFE: u64 = 2;

/// The rounding mode that stands for the one in `frm`.
pub const DYNAMIC: u32 = 7;

/// The fields that say what a floating-point instruction works on.
#[derive(Clone, Copy)]
pub struct Form(pub u32);

impl Form {
    pub fn width(self) -> Width {
        Self::format(self.0 >> 25)
    }

    /// The source of a conversion between formats.
    pub fn source_width(self) -> Width {
        Self::format(self.0 >> Field::Rs2 as u32)
    }

    pub fn integer_type(self) -> IntegerType {
        let code = self.0 >> Field::Rs2 as u32;
        IntegerType { bits: if code & 2 == 0 { 32 } else { 64 }, signed: code & 1 == 0 }
    }

    pub fn rounding(self) -> u32 {
        self.0 >> 12 & 7
    }

    /// What a fused operation flips in its product and its addend.
    pub fn negations(self) -> [u64; 2] {
        [8, 4].map(|bit| if self.0 & bit == 0 { 0 } else { self.width().sign() })
    }

    fn format(code: u32) -> Width {
        match code & 3 {
            0 => Width::Word,
            1 => Width::Double,
            _ => Width::Half,
        }
    }
}

/// An instruction's sources.
struct Operands {
    form: Form,
    width: Width,
    /// The first register as it is.
    raw: u64,
    a: u64,
    b: u64,
    c: u64,
}

/// Where a result goes.
#[derive(Clone, Copy, PartialEq)]
enum To {
    Float,
    Integer,
}

/// Sets `fflags`, and opens the shortcuts if the host can now stand in. The unit must be on.
#[inline(always)]
pub fn accrue(registers: &mut Registers, flags: u64) {
    registers[FFLAGS] = flags;
    if registers[FRM] == 0 && flags & flag::INEXACT != 0 {
        [registers[QUICK_FLOAT[0]], registers[QUICK_FLOAT[1]]] = QUICK_LIMITS;
    }
}

#[inline(always)]
fn run(
    registers: &mut Registers,
    [raw, second, word]: [u64; 3],
    to: To,
    operation: impl FnOnce(&mut Unit, Operands) -> u64,
) -> HelperResult {
    if registers[MSTATUS] & FS == 0 {
        return (0, Some(&FLOAT_OFF));
    }
    let form = Form(word as u32);
    let mode = if form.rounding() == DYNAMIC { registers[FRM] } else { form.rounding().into() };
    let Some(mut unit) = Unit::new(mode, registers[FFLAGS]) else {
        return (0, Some(&Trap::Illegal("its rounding mode, or the one in frm, is reserved")));
    };
    let (width, third) = (form.width(), registers[float((form.0 >> Field::Rs3 as u32) as u8)]);
    let [a, b, c] = [raw, second, third].map(|register| width.unbox(register));
    let result = operation(&mut unit, Operands { form, width, raw, a, b, c });
    accrue(registers, unit.flags);
    (if to == To::Float { result | width.nan_box() } else { result }, None)
}

macro_rules! helpers {
    ($($name:ident -> $to:ident: $operation:expr;)*) => {$(
        pub static $name: Helper = Helper {
            function: |registers, arguments| run(registers, arguments, To::$to, $operation),
            writes: FFLAGS.0..QUICK_FLOAT[1].0 + 1,
        };
    )*};
}

helpers! {
    ADD -> Float: |unit, o| unit.add(o.width, o.a, o.b);
    SUBTRACT -> Float: |unit, o| unit.subtract(o.width, o.a, o.b);
    MULTIPLY -> Float: |unit, o| unit.multiply(o.width, o.a, o.b);
    DIVIDE -> Float: |unit, o| unit.divide(o.width, o.a, o.b);
    SQUARE_ROOT -> Float: |unit, o| unit.square_root(o.width, o.a);
    FUSED -> Float: |unit, o| {
        let [product, addend] = o.form.negations();
        unit.multiply_add(o.width, o.a ^ product, o.b, o.c ^ addend)
    };
    MINIMUM -> Float: |unit, o| unit.minimum(o.width, o.a, o.b);
    MAXIMUM -> Float: |unit, o| unit.maximum(o.width, o.a, o.b);
    MINIMUM_OR_NAN -> Float: |unit, o| or_nan(unit.minimum(o.width, o.a, o.b), &o);
    MAXIMUM_OR_NAN -> Float: |unit, o| or_nan(unit.maximum(o.width, o.a, o.b), &o);
    EQUAL -> Integer: |unit, o| (unit.compare_quiet(o.width, o.a, o.b) == Some(Equal)).into();
    LESS -> Integer: |unit, o| (unit.compare_signalling(o.width, o.a, o.b) == Some(Less)).into();
    LESS_QUIET -> Integer: |unit, o| (unit.compare_quiet(o.width, o.a, o.b) == Some(Less)).into();
    AT_MOST -> Integer: |unit, o| {
        matches!(unit.compare_signalling(o.width, o.a, o.b), Some(Less | Equal)).into()
    };
    AT_MOST_QUIET -> Integer: |unit, o| {
        matches!(unit.compare_quiet(o.width, o.a, o.b), Some(Less | Equal)).into()
    };
    CLASSIFY -> Integer: |_, o| o.width.classify(o.a);
    CONVERT -> Float: |unit, o| {
        let from = o.form.source_width();
        unit.convert(from, o.width, from.unbox(o.raw))
    };
    FROM_INTEGER -> Float: |unit, o| unit.convert_integer(o.form.integer_type(), o.width, o.raw);
    TO_INTEGER -> Integer: |unit, o| {
        let to = o.form.integer_type();
        let integer = unit.round_to_integer(o.width, to, o.a);
        if to.bits == 32 { integer as i32 as u64 } else { integer }
    };
    TO_WORD_MODULAR -> Integer: |unit, o| {
        // The flags are those of the saturating conversion.
        unit.round_to_integer(o.width, IntegerType { bits: 32, signed: true }, o.a);
        match o.width.format().unpack(o.a.into()) {
            Class::Finite(number) => number.to_integer(Rounding::TowardZero).wrapped as i32 as u64,
            _ => 0,
        }
    };
    ROUND -> Float: |unit, o| whole(unit, &o);
    ROUND_EXACT -> Float: |unit, o| {
        let result = whole(unit, &o);
        unit.raise_if(result != o.a && !o.width.is_nan(result), flag::INEXACT);
        result
    };
}

fn or_nan(result: u64, o: &Operands) -> u64 {
    if o.width.is_nan(o.a) || o.width.is_nan(o.b) { o.width.canonical_nan() } else { result }
}

/// The first operand rounded to a whole number, which does not count as inexact.
fn whole(unit: &mut Unit, o: &Operands) -> u64 {
    match o.width.format().unpack(o.a.into()) {
        Class::Finite(number) if number.exponent() < o.width.fraction_bits() as i32 => {
            let magnitude = number.to_integer(unit.rounding).wrapped.unsigned_abs();
            let rounded = Finite::new(number.is_negative(), magnitude, 0);
            unit.exactly(o.width, |exact, format| exact.round(format, rounded.into()))
        }
        _ => unit.convert(o.width, o.width, o.a),
    }
}
