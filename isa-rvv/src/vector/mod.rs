//! The vector instructions: V 1.0, Zvfh and Zvbb.
//!
//! `vsetvli` is inline. Every other instruction is one call, whose constant arguments are its
//! [`Operands`], of a function that was compiled for its SEW.

/// Compiles a function a second time for hosts with AVX2. Its first call picks one.
macro_rules! for_each_host {
    ($function:item) => {
        // The unit tests run the baseline's version, which no other test on a new host does.
        #[cfg_attr(
            not(test),
            multiversion::multiversion(
                targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"),
                dispatcher = "indirect"
            )
        )]
        $function
    };
}

mod access;
mod agnostic;
mod chunks;
mod configure;
mod element;
mod legality;
mod loops;
mod operands;
mod segments;
mod semantics;
mod step;
mod table;
#[cfg(test)]
mod tests;

pub use configure::grant;

use crate::encoding::{Bank, Class, Field, Operand, Role, Row, VectorClass};
use crate::lower::Lowering;
use crate::registers::VTYPE;
use configure::VectorType;
use cyclade_sim_core::ir::{Kernel, Value};
use operands::{Facts, Operands};
use std::sync::LazyLock;
use table::Table;

static TABLE: LazyLock<Table> = LazyLock::new(Table::new);

pub fn rows() -> &'static [Row] {
    &TABLE.rows
}

fn lower(lowering: &mut Lowering) {
    let row = lowering.instruction.row;
    let Class::Vector(class) = row.class else { return configure::lower(lowering) };
    let operands = Operands::new(&lowering.instruction, lowering.isa);
    let [low, high] = operands.pack().map(Value::from);
    let arguments = [low, high, scalar_source(lowering).unwrap_or(0.into())];
    if let VectorClass::Access { is_store, addressing, .. } = class {
        let (mover, shortcut) = access::functions(is_store, addressing);
        let shortcut = Some(shortcut).filter(|_| access::is_copy(&operands, addressing));
        return lowering.ir.transfer_by(shortcut, mover, arguments);
    }
    let kernel = if lowering.isa.agnostic_ones { &agnostic::WITH_ONES } else { operands.kernel() };
    let ir = &mut *lowering.ir;
    if operands.has(Facts::MASKED | Facts::CARRIES) {
        ir.run_kernel(&chunks::SPREAD_MASK, 0.into(), [0.into(); 3]);
    }
    let sew_log = ir.shift_right(ir.read(VTYPE), VectorType::SEW_SHIFT);
    let (result, is_done) =
        (Value::Slot(Kernel::RESULT), ir.run_kernel(kernel, sew_log, arguments));
    ir.call_unless(is_done, is_done, &legality::REFUSE, [low, high, 0.into()]);
    match row.operands[0] {
        Operand::Register(Bank::Integer, _, Role::Write) => lowering.set_integer(result),
        Operand::Register(Bank::Float, _, Role::Write) => lowering.set_float(result),
        _ => {}
    }
}

/// What stands in place of vs1, if that is not a vector.
fn scalar_source(lowering: &Lowering) -> Option<Value> {
    lowering.instruction.row.operands.iter().find_map(|operand| match *operand {
        Operand::Register(Bank::Integer, Field::Rs1, _) | Operand::Base => {
            Some(lowering.integer(Field::Rs1))
        }
        Operand::Register(Bank::Float, Field::Rs1, _) => Some(lowering.float(Field::Rs1)),
        Operand::Number(immediate) => Some((lowering.immediate(immediate) as u64).into()),
        _ => None,
    })
}
