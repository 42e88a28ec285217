//! Branches and jumps.

use super::Lowering;
use crate::encoding::Field::{self, Rd, Rs1, Rs2};
use crate::encoding::Immediate;
use cyclade_sim_core::ir::{Binary, Link};

/// The address `distance` bytes on from the instruction.
fn relative(i: &Lowering, distance: i64) -> u64 {
    i.pc.wrapping_add_signed(distance) & i.isa.xlen.mask()
}

/// The address of the next instruction.
pub fn next(i: &Lowering) -> u64 {
    relative(i, i.instruction.length.into())
}

/// Whether the register is `ra` or `t0`, which hint at a call or a return.
fn is_link(i: &Lowering, field: Field) -> bool {
    matches!(i.instruction.register(field), 1 | 5)
}

/// Branches if `relation` holds between Rs1 and Rs2.
pub fn branch(i: &mut Lowering, relation: Binary) {
    branch_on(i, relation, [Rs1, Rs2]);
}

/// Branches if `relation` holds between Rs2 and Rs1.
pub fn branch_reversed(i: &mut Lowering, relation: Binary) {
    branch_on(i, relation, [Rs2, Rs1]);
}

fn branch_on(i: &mut Lowering, relation: Binary, [a, b]: [Field; 2]) {
    let holds = i.ir.binary(relation, i.integer(a), i.integer(b));
    i.ir.branch(holds, relative(i, i.immediate(Immediate::B)), Some(i.hooks.counter(i.pc)));
}

pub fn jump(i: &mut Lowering) {
    let link = if is_link(i, Rd) { Link::Call } else { Link::None };
    i.hooks.predict_jump(i.ir, i.pc, next(i), None, link);
    i.ir.jump(relative(i, i.immediate(Immediate::J)), link);
    i.set_integer(next(i).into());
}

pub fn jump_indirect(i: &mut Lowering) {
    let link = match (is_link(i, Rd), is_link(i, Rs1)) {
        (true, _) => Link::Call,
        (false, true) => Link::Return,
        (false, false) => Link::None,
    };
    let sum = i.ir.add(i.integer(Rs1), i.immediate(Immediate::I) as u64);
    let target = i.ir.and(sum, i.isa.xlen.mask() & !1);
    let predicted = i.hooks.predict_jump(i.ir, i.pc, next(i), Some(target), link);
    i.ir.jump_indirect(target, predicted, link);
    i.set_integer(next(i).into());
}
