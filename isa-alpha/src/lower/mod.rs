//! What each instruction computes, in the semantic IR.

mod control;
mod float;
mod integer;
mod memory;

pub use control::Test;
pub use integer::Half;

use crate::encoding::{Extension, Field, Meaning, Row, Word};
use crate::registers::{self, ZERO};
use cyclade_sim_core::ir::{Builder, Value};
use cyclade_sim_core::{Slot, Trap};

/// What an instruction's IR depends on in the processor that runs it.
#[derive(Clone, Copy)]
pub struct Core {
    /// Whether it has [`Extension::Bwx`].
    pub bwx: bool,
    pub branch_counters: u64,
    pub return_stack: u64,
}

/// Writes the IR of the instruction `word` at `pc`, whose row this is, or the trap that says why
/// `core` cannot run it.
pub fn lower(ir: &mut Builder, word: Word, row: Option<&Row>, pc: u64, core: Core) {
    let Some(row) = row else {
        return ir.trap(&Trap::Illegal("it is not a user-mode Alpha instruction"));
    };
    let mut lowering = Lowering { ir, word, pc, core };
    match row.meaning {
        _ if row.needs_bwx && !core.bwx => lowering.ir.trap(Extension::Bwx.missing()),
        Meaning::Absent(extension) => lowering.ir.trap(extension.missing()),
        Meaning::Lower(lower) => lower(&mut lowering),
        Meaning::Float(operation) => lowering.operate_on_floats(operation),
    }
}

/// One instruction on its way into the IR.
pub struct Lowering<'a> {
    pub ir: &'a mut Builder,
    pub word: Word,
    pub pc: u64,
    core: Core,
}

impl Extension {
    fn missing(self) -> &'static Trap {
        match self {
            Self::Bwx => &Trap::Illegal(
                "it needs the byte and word extension (BWX), which the 21164a has: use --cpu 21164a",
            ),
            Self::Fix => &Trap::Illegal(
                "it needs the FIX extension of the 21264, which is not modelled: \
                 build with -mcpu=ev5 or -mcpu=ev56",
            ),
            Self::Cix => &Trap::Illegal(
                "it needs the count extension (CIX) of the 21264A, which is not modelled: \
                 build with -mcpu=ev5 or -mcpu=ev56",
            ),
            Self::Mvi => &Trap::Illegal(
                "it needs the video extension (MVI) of the 21164PC, which is not modelled: \
                 build with -mcpu=ev5 or -mcpu=ev56",
            ),
        }
    }
}

impl Lowering<'_> {
    fn slot(&self, field: Field, bank: fn(u8) -> Slot) -> Option<Slot> {
        let number = self.word.register(field);
        (number != ZERO).then(|| bank(number))
    }

    fn integer(&self, field: Field) -> Value {
        self.slot(field, registers::integer).map_or(0.into(), Value::Slot)
    }

    fn float(&self, field: Field) -> Value {
        self.slot(field, registers::float).map_or(0.into(), Value::Slot)
    }

    fn set_integer(&mut self, field: Field, value: impl Into<Value>) {
        if let Some(slot) = self.slot(field, registers::integer) {
            self.ir.write(slot, value);
        }
    }

    fn set_float(&mut self, field: Field, value: Value) {
        if let Some(slot) = self.slot(field, registers::float) {
            self.ir.write(slot, value);
        }
    }

    /// Rb or the literal, in an operate instruction.
    fn second(&self) -> Value {
        self.word.literal().map_or(self.integer(Field::B), |literal| u64::from(literal).into())
    }
}
