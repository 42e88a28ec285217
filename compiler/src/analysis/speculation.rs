//! What may be done on a path on which the program does not do it.

use super::{Anchor, Location};
use crate::ir::{Conversion, Function, Linkage, Module, Op, Unary, Value};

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
    let size = match place.anchor {
        Anchor::Slot(slot) => Some(function.slots[slot].size),
        Anchor::Symbol(symbol) if module.symbols[symbol].linkage != Linkage::Weak => {
            module.symbols[symbol].size
        }
        _ => None,
    };
    let end = u64::try_from(place.offset).ok().map(|start| start + place.size);
    !place.access.is_volatile && end.zip(size).is_some_and(|(end, size)| end <= size)
}
