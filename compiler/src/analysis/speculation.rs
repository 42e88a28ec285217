//! What may be done on a path on which the program does not do it.

use super::{Anchor, Bounds, Location};
use crate::ir::{Binary, Conversion, Function, Linkage, Module, Op, Unary, Value};

/// Whether a pure instruction can trap, or set a floating-point flag.
pub fn can_trap(function: &Function, value: Value) -> bool {
    let instruction = &function.values[value];
    match instruction.op {
        Op::Binary(operator, _) if operator.divides() => {
            matches!(function.as_integer(instruction.operands[1]), None | Some(-1 | 0))
        }
        Op::Binary(operator, _) => operator.is_float(),
        Op::Unary(operator) => operator == Unary::SquareRoot,
        Op::Compare(relation) => relation.is_float(),
        Op::Convert(conversion) => !matches!(
            conversion,
            Conversion::SignExtend
                | Conversion::ZeroExtend
                | Conversion::Truncate
                | Conversion::Reinterpret
        ),
        _ => false,
    }
}

/// Whether some bytes lie within a variable, so that they can be loaded at any time.
pub fn is_always_readable(function: &Function, module: &Module, place: &Location) -> bool {
    let (start, [least, most]) = match place.anchor {
        Anchor::Value(sum) if matches!(function.values[sum].op, Op::Binary(Binary::Add, _)) => {
            let (operands, alignment) = (&function.values[sum].operands, place.access.alignment);
            let index = Bounds::near(function, module, operands[1]);
            let is_aligned = index.zeros.trailing_ones() >= alignment.trailing_zeros();
            (
                function.values[operands[0]].op.clone(),
                if is_aligned { [index.least, index.most] } else { [i64::MIN; 2] },
            )
        }
        Anchor::Value(_) => return false,
        Anchor::Slot(slot) => (Op::Slot(slot), [0; 2]),
        Anchor::Symbol(symbol) => (Op::Address(symbol, 0), [0; 2]),
    };
    let (size, offset) = match start {
        Op::Slot(slot) => (Some(function.slots[slot].size), 0),
        Op::Address(symbol, offset) if module.symbols[symbol].linkage != Linkage::Weak => {
            (module.symbols[symbol].size, offset)
        }
        _ => return false,
    };
    let [first, last] = [least, most]
        .map(|index| i128::from(index) + i128::from(offset) + i128::from(place.offset));
    !place.access.is_volatile
        && first >= 0
        && size.is_some_and(|size| last + i128::from(place.size) <= size.into())
}
