//! What selection knows of a function's integers, beyond the instructions that make them.

use crate::Table;
use crate::analysis::{Bounds, Flow, Ranges};
use crate::ir::Binary::*;
use crate::ir::{Conversion, Function, Module, Op, Type, Value};

pub struct Knowledge {
    ranges: Ranges,
    /// Whether anything reads the upper half of each `I32`'s register.
    is_extension_read: Table<Value, bool>,
    /// Whether each value is the operand of a sign extension.
    is_signed: Table<Value, bool>,
}

impl Knowledge {
    pub fn of(function: &Function, module: &Module) -> Self {
        let flow = Flow::of(function);
        let mut known = Self {
            ranges: Ranges::of(function, &flow, module),
            is_extension_read: function.values.parallel(false),
            is_signed: function.sign_extended(&flow.order),
        };
        let (sources, mut pending) = (function.sources(&flow.order), Vec::new());
        for block in flow.order.iter().map(|&block| &function.blocks[block]) {
            block
                .body
                .iter()
                .for_each(|&value| pending.extend(known.extended_operands(function, value)));
            pending.extend(&block.exit.operands);
        }
        while let Some(value) = pending.pop() {
            if function.type_of(value) == Type::I32
                && !std::mem::replace(&mut known.is_extension_read[value], true)
            {
                pending
                    .extend(known.extended_operands(function, value).iter().chain(&sources[value]));
            }
        }
        known
    }

    /// The operands whose signs an instruction needs to be extended.
    fn extended_operands<'a>(&self, function: &'a Function, value: Value) -> &'a [Value] {
        let (instruction, is_read) = (&function.values[value], self.is_extension_read[value]);
        let is_mask = || function.as_integer(instruction.operands[1]).is_some_and(|mask| mask >= 0);
        let count = match instruction.op {
            Op::Binary(And, _) if is_mask() => 0,
            Op::Binary(And | Or | Xor, _) | Op::Copy if !is_read => 0,
            Op::Binary(ShiftLeft, _) => usize::from(is_read && self.shift_fits(value)),
            Op::Binary(ShiftRightUnsigned, _) => usize::from(self.shifts_positive(value)),
            Op::Select if !is_read => 1,
            Op::Binary(ShiftRightSigned, _) => 1,
            Op::Binary(Add | Subtract | Multiply, _) | Op::Store(_) => 0,
            Op::Convert(Conversion::Truncate | Conversion::ZeroExtend) => 0,
            _ => instruction.operands.len(),
        };
        &instruction.operands[..count]
    }

    /// Whether an `I32` may be made with anything in the upper half of its register.
    pub fn is_loose(&self, value: Value) -> bool {
        !self.is_extension_read[value]
    }

    /// Whether a shift of an `I32` to the left cannot overflow.
    pub fn shift_fits(&self, shift: Value) -> bool {
        let [a, count] = self.ranges.operands[shift];
        a.extremes(ShiftLeft, count)
            .is_some_and(|(least, most)| least >= i32::MIN.into() && most <= i32::MAX.into())
    }

    /// Whether what a shift moves is never negative.
    pub fn shifts_positive(&self, shift: Value) -> bool {
        self.ranges.operands[shift][0].least >= 0
    }

    pub fn is_signed(&self, value: Value) -> bool {
        self.is_signed[value]
    }

    pub fn bounds(&self, value: Value) -> Bounds {
        self.ranges.values[value]
    }
}
