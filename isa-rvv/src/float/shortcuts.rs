//! The common cases of single and double arithmetic as inline host operations, each with a guard.
//!
//! The host rounds to nearest and reports no flags, so most shortcuts hold only while inexact is
//! already set, and only for results that can have raised nothing else. One comparison tests all of
//! that: the bound on a result's exponent is read from [`QUICK_FLOAT`], which is zero whenever the
//! modes rule the host out.

use super::flag;
use super::helpers::{DYNAMIC, Form, LEAST_SAFE, QUICK_LIMITS};
use crate::encoding::Width;
use crate::registers::{FFLAGS, FRM, FS, MSTATUS, QUICK_FLOAT};
use cyclade_sim_core::ir::{Binary, Builder, Fused, Unary, Value};

const BOX: u64 = Width::Word.nan_box();
const NEAREST: u32 = 0;
const TOWARD_ZERO: u32 = 1;
const LAST_STATIC_MODE: u32 = 4;

/// An inline result.
pub struct Shortcut {
    /// Not zero if the helper need not run.
    pub valid: Value,
    pub result: Value,
}

/// Brings [`QUICK_FLOAT`] up to date with what the instruction has written. The unit must be on.
pub fn rearm_shortcuts(ir: &mut Builder) {
    let inexact = ir.and(ir.read(FFLAGS), flag::INEXACT);
    let is_quick = ir.less_unsigned(ir.read(FRM), inexact);
    for (slot, limit) in QUICK_FLOAT.into_iter().zip(QUICK_LIMITS) {
        let limit = ir.multiply(is_quick, limit);
        ir.write(slot, limit);
    }
}

/// `operator` is the one for doubles.
pub fn arithmetic(
    ir: &mut Builder,
    form: Form,
    operator: Binary,
    [a, b]: [Value; 2],
) -> Option<Shortcut> {
    let width = nearest(form)?;
    // A tiny sum is exact.
    let (for_singles, least) = match operator {
        Binary::FloatAdd => (Binary::SingleAdd, 0),
        Binary::FloatSubtract => (Binary::SingleSubtract, 0),
        Binary::FloatMultiply => (Binary::SingleMultiply, LEAST_SAFE),
        _ => (Binary::SingleDivide, LEAST_SAFE),
    };
    let result = ir.binary(if width == Width::Word { for_singles } else { operator }, a, b);
    Some(ordinary(ir, width, result, least, &[a, b]))
}

pub fn fused(ir: &mut Builder, form: Form, [a, b, c]: [Value; 3]) -> Option<Shortcut> {
    let width = nearest(form)?;
    let [product, addend] = form.negations();
    let operands = [ir.xor(a, product), b, ir.xor(c, addend)];
    let result =
        ir.fused(if width == Width::Word { Fused::Single } else { Fused::Float }, operands);
    Some(ordinary(ir, width, result, LEAST_SAFE, &[a, b, c]))
}

pub fn square_root(ir: &mut Builder, form: Form, [a, _]: [Value; 2]) -> Option<Shortcut> {
    let width = nearest(form)?;
    let mut root = if width == Width::Word { ir.unary(Unary::SingleToFloat, a) } else { a };
    root = ir.unary(Unary::FloatSquareRoot, root);
    if width == Width::Word {
        // A double has over twice the precision, so rounding twice does no harm.
        root = ir.unary(Unary::FloatToSingle, root);
    }
    Some(ordinary(ir, width, root, 0, &[a]))
}

pub fn comparison(
    ir: &mut Builder,
    form: Form,
    relation: Binary,
    operands: [Value; 2],
) -> Option<Shortcut> {
    let [a, b] = doubles(ir, form.width(), operands)?;
    Some(Shortcut { valid: ordered(ir, a, b), result: ir.binary(relation, a, b) })
}

/// The lesser operand, or the greater. Of two zeros, the sign bits decide.
pub fn extreme(
    ir: &mut Builder,
    form: Form,
    is_minimum: bool,
    [first, second]: [Value; 2],
) -> Option<Shortcut> {
    let [a, b] = doubles(ir, form.width(), [first, second])?;
    let of_equals = ir.binary(if is_minimum { Binary::Or } else { Binary::And }, first, second);
    let (if_less, if_greater) = if is_minimum { (first, second) } else { (second, first) };
    let greater = ir.binary(Binary::FloatLess, b, a);
    let otherwise = ir.select(greater, if_greater, of_equals);
    let less = ir.binary(Binary::FloatLess, a, b);
    Some(Shortcut { result: ir.select(less, if_less, otherwise), valid: ordered(ir, a, b) })
}

pub fn convert(ir: &mut Builder, form: Form, [a, _]: [Value; 2]) -> Option<Shortcut> {
    match (form.source_width(), form.width()) {
        (Width::Word, Width::Double) if form.rounding() <= LAST_STATIC_MODE => {
            let result = double(ir, Width::Word, a, a)?;
            Some(Shortcut { valid: ordered(ir, result, result), result })
        }
        (Width::Double, _) => {
            let width = nearest(form)?;
            let single = ir.unary(Unary::FloatToSingle, a);
            Some(ordinary(ir, width, single, LEAST_SAFE, &[]))
        }
        _ => None,
    }
}

pub fn to_integer(ir: &mut Builder, form: Form, [a, _]: [Value; 2]) -> Option<Shortcut> {
    if form.rounding() != TOWARD_ZERO {
        return None;
    }
    let (a, to) = (double(ir, form.width(), a, a)?, form.integer_type());
    let power = |exponent: u32| u64::from(exponent + 1023) << 52;
    let mut result = ir.unary(Unary::FloatToInteger, a);
    if !to.signed && to.bits == 32 {
        result = ir.unary(Unary::SignExtend32, result);
    }
    let valid = if to.signed {
        let size = ir.shift_left(a, 1);
        quick_and_below(ir, size, power(to.bits - 1) << 1)
    } else {
        quick_and_below(ir, a, power(to.bits.min(63)))
    };
    Some(Shortcut { valid, result })
}

pub fn from_integer(ir: &mut Builder, form: Form, [a, _]: [Value; 2]) -> Option<Shortcut> {
    let (from, width) = (form.integer_type(), form.width());
    let valid = if (from.bits, width) == (32, Width::Double) && form.rounding() <= LAST_STATIC_MODE
    {
        ir.and(ir.read(MSTATUS), FS)
    } else if nearest(form).is_none() {
        return None;
    } else if from.bits == 64 && !from.signed {
        quick_and_below(ir, a, 1 << 63)
    } else {
        ir.read(QUICK_FLOAT[0])
    };
    let integer = match (from.bits, from.signed) {
        (32, true) => ir.unary(Unary::SignExtend32, a),
        (32, false) => ir.and(a, u64::from(u32::MAX)),
        _ => a,
    };
    let operator =
        if width == Width::Word { Unary::IntegerToSingle } else { Unary::IntegerToFloat };
    let number = ir.unary(operator, integer);
    Some(Shortcut { valid, result: ir.or(number, width.nan_box()) })
}

/// The instruction's width, if the host has it and may be rounding as the instruction does.
fn nearest(form: Form) -> Option<Width> {
    let may_be_nearest = matches!(form.rounding(), NEAREST | DYNAMIC);
    Some(form.width()).filter(|&width| width != Width::Half && may_be_nearest)
}

/// Holds if the modes allow, the `operands` are boxed, and `result` is finite with an exponent
/// field of `least` or more.
fn ordinary(
    ir: &mut Builder,
    width: Width,
    mut result: Value,
    least: u64,
    operands: &[Value],
) -> Shortcut {
    let (size, floor, limit) = if width == Width::Word {
        // The result takes its box from the operands, so one that lacks it is out of range.
        let common = operands.iter().fold(BOX.into(), |common, &operand| ir.and(operand, common));
        result = ir.or(result, common);
        (ir.or(result, width.sign()), BOX | width.sign() | least << 23, QUICK_FLOAT[1])
    } else {
        (ir.shift_left(result, 1), least << 53, QUICK_FLOAT[0])
    };
    let offset = ir.add(size, floor.wrapping_neg());
    Shortcut { valid: ir.less_unsigned(offset, ir.read(limit)), result }
}

fn quick_and_below(ir: &mut Builder, value: Value, bound: u64) -> Value {
    let bound = ir.binary(Binary::MinimumUnsigned, ir.read(QUICK_FLOAT[0]), bound);
    ir.less_unsigned(value, bound)
}

/// Whether the unit is on and neither double is a NaN.
fn ordered(ir: &mut Builder, a: Value, b: Value) -> Value {
    let is_on = ir.shift_right(ir.read(MSTATUS), u64::from(FS.trailing_zeros()));
    let ordered = ir.binary(Binary::FloatOrdered, a, b);
    ir.and(is_on, ordered)
}

/// `a` as a double. A single gives a NaN unless `boxed` is boxed.
fn double(ir: &mut Builder, width: Width, a: Value, boxed: Value) -> Option<Value> {
    match width {
        Width::Half => None,
        Width::Double => Some(a),
        Width::Word => {
            let is_bare = ir.less_unsigned(boxed, BOX);
            let single = ir.select(is_bare, u64::MAX, a);
            Some(ir.unary(Unary::SingleToFloat, single))
        }
    }
}

/// Both operands as doubles, of which one is a NaN if either lacks its box.
fn doubles(ir: &mut Builder, width: Width, [a, b]: [Value; 2]) -> Option<[Value; 2]> {
    let common = if width == Width::Word { ir.and(a, b) } else { a };
    Some([double(ir, width, a, common)?, double(ir, width, b, BOX.into())?])
}
