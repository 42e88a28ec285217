//! What the low bits of each integer follow, which says where in an aligned block an address lies.

use super::Flow;
use crate::Table;
use crate::ir::{Binary, Function, Module, Op, Value};

/// The rounds after which the parameters of blocks are given up on.
const ROUNDS: usize = 8;

/// A value's remainder is that of an offset plus a value that is computed before it, if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Phase {
    pub anchor: Option<Value>,
    pub offset: i64,
}

/// The phases of a function's values. A pointer that steps by whole blocks keeps the one it starts with.
pub struct Phases {
    /// `None` for what has not been reached.
    values: Table<Value, Option<Phase>>,
    bytes: i64,
}

impl Phases {
    /// Those in blocks of that many `bytes`, to which the stack and other units' objects are aligned.
    pub fn of(function: &Function, flow: &Flow, module: &Module, bytes: u64) -> Self {
        let mut phases = Self { values: function.values.parallel(None), bytes: bytes as i64 };
        for (value, instruction) in function.values.entries().filter(|(_, it)| it.op.floats()) {
            let offset = match instruction.op {
                Op::Integer(integer) => Some(integer),
                Op::Address(symbol, offset) => {
                    let symbol = &module.symbols[symbol];
                    (!symbol.is_defined && !symbol.is_function || symbol.alignment >= bytes)
                        .then_some(offset)
                }
                Op::Slot(slot) => (function.slots[slot].alignment >= bytes).then_some(0),
                Op::IncomingArea | Op::OutgoingArea | Op::VariadicArea => Some(0),
                _ => None,
            };
            phases.values[value] =
                Some(offset.map_or(own(value), |offset| phases.phase(None, offset)));
        }
        let settle = |phases: &mut Self, blocks: &[_]| {
            let parameters = blocks.iter().flat_map(|&id| &function.blocks[id].parameters);
            parameters.for_each(|&parameter| phases.values[parameter] = Some(own(parameter)));
        };
        settle(&mut phases, &flow.order[..1]);
        if (0..ROUNDS).all(|_| phases.spread(function, flow)) {
            settle(&mut phases, &flow.order);
            phases.spread(function, flow);
        }
        phases
    }

    /// A value's phase.
    pub fn at(&self, value: Value) -> Phase {
        self.values[value].unwrap_or(own(value))
    }

    fn phase(&self, anchor: Option<Value>, offset: i64) -> Phase {
        Phase { anchor, offset: offset & (self.bytes - 1) }
    }

    /// Takes phases once through the function. Says whether another round may change any.
    fn spread(&mut self, function: &Function, flow: &Flow) -> bool {
        let mut has_changed = false;
        for &id in &flow.order {
            let block = &function.blocks[id];
            block
                .body
                .iter()
                .for_each(|&value| self.values[value] = Some(self.derive(function, value)));
            for edge in &block.exit.edges {
                let leads_back = flow.position[edge.to] <= flow.position[id];
                for (&parameter, &argument) in
                    function.blocks[edge.to].parameters.iter().zip(&edge.arguments)
                {
                    let (known, given) = (self.values[parameter], self.at(argument));
                    let met = if known.is_none_or(|known| known == given) {
                        given
                    } else {
                        own(parameter)
                    };
                    has_changed |= known != Some(met) && (leads_back || known.is_some());
                    self.values[parameter] = Some(met);
                }
            }
        }
        has_changed
    }

    fn derive(&self, function: &Function, value: Value) -> Phase {
        let instruction = &function.values[value];
        let (Op::Binary(operator, _), &[a, b], true) =
            (&instruction.op, &instruction.operands[..], instruction.ty == function.pointer)
        else {
            return if instruction.op == Op::Allocate { self.phase(None, 0) } else { own(value) };
        };
        let (a, b, count, zero) =
            (self.at(a), self.at(b), function.as_integer(b), self.phase(None, 0));
        match (operator, a.anchor, b.anchor) {
            (Binary::Add, anchor, None) | (Binary::Add, None, anchor) => {
                self.phase(anchor, a.offset + b.offset)
            }
            (Binary::Subtract, anchor, None) => self.phase(anchor, a.offset - b.offset),
            (Binary::Multiply, None, None) => self.phase(None, a.offset * b.offset),
            (Binary::And | Binary::Multiply, ..) if a == zero || b == zero => zero,
            (Binary::ShiftLeft, ..)
                if count.is_some_and(|count| count >= self.bytes.ilog2().into()) =>
            {
                zero
            }
            (Binary::ShiftLeft, None, _) if let Some(count @ 0..) = count => {
                self.phase(None, a.offset << count)
            }
            _ => own(value),
        }
    }
}

fn own(value: Value) -> Phase {
    Phase { anchor: Some(value), offset: 0 }
}
