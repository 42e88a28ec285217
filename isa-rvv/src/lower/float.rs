//! The floating-point instructions: a shortcut where there is one, and a helper behind it.
//!
//! Moves and sign injections, like loads and stores, do not check that the unit is on.

use super::{Lowering, integer};
use crate::encoding::Field::{Rs1, Rs2, Rs3};
use crate::encoding::{Bank, Operand, Width};
use crate::float::Unit;
use crate::float::helpers::{self, Form};
use crate::float::shortcuts::{self, Shortcut};
use cyclade_float::Rounding;
use cyclade_sim_core::ir::{Binary, Builder, Helper, Unary, Value};

/// The constants of `fli`. The second stands for the format's least normal number.
#[rustfmt::skip]
pub const FLOAT_CONSTANTS: [f64; 32] = [
    -1., f64::MIN_POSITIVE, 1. / 65536., 1. / 32768., 1. / 256., 1. / 128., 0.0625, 0.125,
    0.25, 0.3125, 0.375, 0.4375, 0.5, 0.625, 0.75, 0.875,
    1., 1.25, 1.5, 1.75, 2., 2.5, 3., 4.,
    8., 16., 128., 256., 32768., 65536., f64::INFINITY, f64::NAN,
];

fn form(i: &Lowering) -> Form {
    Form(i.instruction.word)
}

/// Lowers an instruction to its `helper`, and to the `shortcut` for its first two sources.
pub fn compute(
    i: &mut Lowering,
    helper: &'static Helper,
    shortcut: impl FnOnce(&mut Builder, Form, [Value; 2]) -> Option<Shortcut>,
) {
    const ROUNDING_FIELD: u32 = 7 << 12;
    let operands = &i.instruction.row.operands;
    let is_integer = |index: usize| matches!(operands[index], Operand::Register(Bank::Integer, ..));
    let a = if is_integer(1) { i.integer(Rs1) } else { i.float(Rs1) };
    let b = if matches!(operands.get(2), Some(Operand::Register(..))) { i.float(Rs2) } else { a };
    let rounds = matches!(operands.last(), Some(Operand::Rounding(_)));
    let word = i.instruction.word & if rounds { u32::MAX } else { !ROUNDING_FIELD };
    let arguments = [a, b, u64::from(word).into()];
    let result = match shortcut(i.ir, Form(word), [a, b]) {
        Some(Shortcut { valid, result }) => i.ir.call_unless(valid, result, helper, arguments),
        None => i.ir.call(helper, arguments),
    };
    if is_integer(0) { i.set_extended(result) } else { i.set_float(result) }
}

/// An instruction that has no shortcut.
pub fn call(i: &mut Lowering, helper: &'static Helper) {
    compute(i, helper, |_, _, _| None);
}

pub fn arithmetic(i: &mut Lowering, helper: &'static Helper, operator: Binary) {
    compute(i, helper, |ir, form, operands| shortcuts::arithmetic(ir, form, operator, operands));
}

pub fn fused(i: &mut Lowering) {
    let c = i.float(Rs3);
    compute(i, &helpers::FUSED, |ir, form, [a, b]| shortcuts::fused(ir, form, [a, b, c]));
}

pub fn compare(i: &mut Lowering, helper: &'static Helper, relation: Binary) {
    compute(i, helper, |ir, form, operands| shortcuts::comparison(ir, form, relation, operands));
}

pub fn minimum(i: &mut Lowering, helper: &'static Helper) {
    compute(i, helper, |ir, form, operands| shortcuts::extreme(ir, form, true, operands));
}

pub fn maximum(i: &mut Lowering, helper: &'static Helper) {
    compute(i, helper, |ir, form, operands| shortcuts::extreme(ir, form, false, operands));
}

/// Where a sign injection finds its sign.
#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Copied,
    Negated,
    Multiplied,
}

pub fn inject_sign(i: &mut Lowering, sign: Sign) {
    let (width, first, second) = (form(i).width(), i.float(Rs1), i.float(Rs2));
    let ir = &mut *i.ir;
    let mut checked = |register| {
        if width == Width::Double {
            return register;
        }
        let is_bare = ir.less_unsigned(register, width.nan_box());
        ir.select(is_bare, width.nan_box() | width.canonical_nan(), register)
    };
    let a = checked(first);
    let b = if second == first { a } else { checked(second) };
    let flip = match sign {
        Sign::Multiplied => ir.and(b, width.sign()),
        Sign::Copied | Sign::Negated => {
            let difference = if a == b { 0.into() } else { ir.xor(a, b) };
            let change = if sign == Sign::Negated { ir.not(difference) } else { difference };
            ir.and(change, width.sign())
        }
    };
    let result = ir.xor(a, flip);
    i.set_float(result);
}

pub fn move_to_integer(i: &mut Lowering) {
    let bits = match form(i).width() {
        Width::Half => i.ir.unary(Unary::SignExtend16, i.float(Rs1)),
        Width::Word => i.ir.unary(Unary::SignExtend32, i.float(Rs1)),
        Width::Double => i.float(Rs1),
    };
    i.set_extended(bits);
}

pub fn move_from_integer(i: &mut Lowering) {
    let boxed = i.ir.or(i.integer(Rs1), form(i).width().nan_box());
    i.set_float(boxed);
}

/// `fmvh.x.d`.
pub fn move_high_half(i: &mut Lowering) {
    let high = i.ir.shift_right_signed(i.float(Rs1), 32);
    i.set_extended(high);
}

/// `fmvp.d.x`.
pub fn move_pair(i: &mut Lowering) {
    let low = integer::unsigned(i, i.integer(Rs1));
    let high = i.ir.shift_left(i.integer(Rs2), 32);
    let both = i.ir.or(low, high);
    i.set_float(both);
}

pub fn load_constant(i: &mut Lowering) {
    let (width, constant) =
        (form(i).width(), FLOAT_CONSTANTS[i.instruction.register(Rs1) as usize]);
    let mut unit = Unit { rounding: Rounding::NearestEven, flags: 0 };
    let bits = match constant {
        f64::MIN_POSITIVE => width.least_normal(),
        _ => unit.convert(Width::Double, width, constant.to_bits()),
    };
    i.set_float((bits | width.nan_box()).into());
}
