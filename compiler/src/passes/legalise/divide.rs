//! Division by a constant, by Granlund and Montgomery's "Division by Invariant Integers using
//! Multiplication".

use crate::analysis::{Bounds, Flow, Ranges};
use crate::ir::Binary::*;
use crate::ir::{Builder, Function, Op, Type, Value};
use crate::passes::replacements::rewrite;
use crate::passes::{Context, Level};

pub fn run(function: &mut Function, context: &mut Context) {
    let widest = context.target.data_model().widest;
    let flow = Flow::of(function);
    let mut values = flow.order.iter().flat_map(|&block| &function.blocks[block].body);
    if !values.any(
        |&value| matches!(function.values[value].op, Op::Binary(operator, _) if operator.divides()),
    ) {
        return;
    }
    let ranges = Ranges::of(function, &flow, context.module);
    let divide = |builder: &mut Builder, value: Value| {
        let instruction = &builder.function.values[value];
        let (&Op::Binary(operator, _), &[a, b], ty) =
            (&instruction.op, &instruction.operands[..], instruction.ty)
        else {
            return None;
        };
        let divisor = builder.function.as_integer(b).filter(|&divisor| {
            operator.divides() && divisor.unsigned_abs() > 1 && ty.bits() >= 32
        })?;
        let may_multiply = ty.bytes() <= widest.bytes() && context.level != Level::Size;
        let is_signed = matches!(operator, DivideSigned | RemainderSigned);
        let quotient = match operator {
            _ if may_multiply
                && let Some(quotient) =
                    by_product(builder, a, ranges.operands[value][0], divisor, is_signed) =>
            {
                quotient
            }
            DivideSigned | RemainderSigned
                if may_multiply || divisor.unsigned_abs().is_power_of_two() =>
            {
                signed(builder, a, divisor, ty)
            }
            DivideUnsigned | RemainderUnsigned if may_multiply => {
                unsigned(builder, a, ty.unsigned(divisor), ty)
            }
            _ => return None,
        };
        if matches!(operator, DivideSigned | DivideUnsigned) {
            return Some(quotient);
        }
        let product = builder.binary(Multiply, quotient, b);
        Some(builder.binary(Subtract, a, product))
    };
    rewrite(function, |builder, value| divide(builder, value).into());
}

/// Divides by the low word of a product, if the dividend is small enough for that to hold it.
fn by_product(
    builder: &mut Builder,
    a: Value,
    bounds: Bounds,
    divisor: i64,
    is_signed: bool,
) -> Option<Value> {
    let (ty, word) = (builder.function.type_of(a), builder.function.pointer);
    let divisor = u128::try_from(divisor)
        .ok()
        .filter(|divisor| !divisor.is_power_of_two() && ty.bytes() <= word.bytes())?;
    let is_negative = is_signed && bounds.least < 0;
    let largest = u128::from(if is_negative {
        bounds.least.unsigned_abs().max(bounds.most.unsigned_abs())
    } else {
        bounds.unsigned(ty).1
    });
    let factor = |shift: u32| (1 << shift) / divisor + 1;
    let shift = (0..word.bits())
        .find(|&shift| (factor(shift) * divisor - (1 << shift)) * largest < 1 << shift)?;
    (factor(shift) * largest < 1 << (word.bits() - u32::from(is_negative))).then(|| {
        let wide = builder.resize(a, word, is_signed || bounds.least >= 0);
        let product = builder.with_constant(Multiply, wide, factor(shift) as i64);
        let floor = builder.with_constant(
            if is_negative { ShiftRightSigned } else { ShiftRightUnsigned },
            product,
            shift.into(),
        );
        let floor = builder.resize(floor, ty, false);
        if !is_negative {
            return floor;
        }
        let sign = builder.with_constant(ShiftRightSigned, a, i64::from(ty.bits()) - 1);
        builder.binary(Subtract, floor, sign)
    })
}

fn signed(builder: &mut Builder, a: Value, divisor: i64, ty: Type) -> Value {
    let (size, bits) = (divisor.unsigned_abs(), i64::from(ty.bits()));
    let (log, sign) = (
        i64::from(size.next_power_of_two().ilog2()),
        builder.with_constant(ShiftRightSigned, a, bits - 1),
    );
    let quotient = if size.is_power_of_two() {
        let bias = match log {
            1 => builder.with_constant(ShiftRightUnsigned, a, bits - 1),
            2..=8 => builder.with_constant(And, sign, size as i64 - 1),
            _ => builder.with_constant(ShiftRightUnsigned, sign, bits - log),
        };
        let biased = builder.binary(Add, a, bias);
        builder.with_constant(ShiftRightSigned, biased, log)
    } else {
        let high = builder.with_constant(
            MultiplyHighSigned,
            a,
            ((1u128 << (bits + log - 1)) / u128::from(size) + 1) as i64,
        );
        let sum = builder.binary(Add, a, high);
        let floor = builder.with_constant(ShiftRightSigned, sum, log - 1);
        builder.binary(Subtract, floor, sign)
    };
    let zero = builder.integer(ty, 0);
    if divisor < 0 { builder.binary(Subtract, zero, quotient) } else { quotient }
}

fn unsigned(builder: &mut Builder, a: Value, divisor: u64, ty: Type) -> Value {
    let (divisor, bits) = (u128::from(divisor), ty.bits());
    let log = divisor.next_power_of_two().ilog2();
    let short = (1u128 << (bits + log - 1)).div_ceil(divisor);
    let high = if short * divisor - (1 << (bits + log - 1)) <= 1 << (log - 1) {
        builder.with_constant(MultiplyHighUnsigned, a, short as i64)
    } else {
        let high = builder.with_constant(
            MultiplyHighUnsigned,
            a,
            ((((1 << log) - divisor) << bits) / divisor + 1) as i64,
        );
        let rest = builder.binary(Subtract, a, high);
        let half = builder.with_constant(ShiftRightUnsigned, rest, 1);
        builder.binary(Add, high, half)
    };
    builder.with_constant(ShiftRightUnsigned, high, (log - 1).into())
}
