//! Loads, stores, atomics and cache blocks.

use super::Lowering;
use super::integer::unsigned;
use crate::Xlen;
use crate::encoding::Field::{Rs1, Rs2};
use crate::encoding::{Class, Immediate, Width};
use crate::registers::RESERVATION;
use cyclade_sim_core::ir::{Access, Binary, Lanes, Misalignment, Unary, Value};

/// The bytes in the block that `cbo.zero` clears.
pub const CACHE_BLOCK: u64 = 64;

/// The base and offset of `offset(rs1)`.
fn address(i: &mut Lowering, immediate: Immediate) -> (Value, i32) {
    let (base, offset) = (i.integer(Rs1), i.immediate(immediate));
    if i.isa.xlen == Xlen::Rv64 {
        return (base, offset as i32);
    }
    let sum = i.ir.add(base, offset as u64);
    (unsigned(i, sum), 0)
}

fn plain(i: &Lowering, signed: bool) -> Access {
    match i.instruction.row.class {
        Class::Load(size) | Class::Store(size) => Access { size, signed, ..Access::BYTE },
        class => unreachable!("{class:?} is no load or store"),
    }
}

fn read(i: &mut Lowering, signed: bool) -> Value {
    let (base, offset) = address(i, Immediate::I);
    i.ir.load(plain(i, signed), base, offset)
}

pub fn load(i: &mut Lowering, signed: bool) {
    let value = read(i, signed);
    i.set_extended(value);
}

pub fn load_float(i: &mut Lowering, width: Width) {
    let value = read(i, false);
    let boxed = i.ir.or(value, width.nan_box());
    i.set_float(boxed);
}

pub fn store(i: &mut Lowering, value: Value) {
    let (base, offset) = address(i, Immediate::S);
    i.ir.store(plain(i, false), base, offset, value);
}

/// The shape and address of an atomic access.
fn atom(i: &mut Lowering) -> (Access, Value) {
    let size = 1 << (i.instruction.word >> 12 & 3);
    let access = Access { size, signed: true, misalignment: Misalignment::Faults, ..Access::BYTE };
    (access, unsigned(i, i.integer(Rs1)))
}

pub fn load_reserved(i: &mut Lowering) {
    let (access, address) = atom(i);
    let value = i.ir.load(access, address, 0);
    let reservation = i.ir.add(address, 1);
    i.ir.write(RESERVATION, reservation);
    i.set_extended(value);
}

pub fn store_conditional(i: &mut Lowering) {
    let (access, address) = atom(i);
    let wanted = i.ir.add(address, 1);
    let is_reserved = i.ir.equal(wanted, i.ir.read(RESERVATION));
    // A misaligned address faults, reserved or not.
    let misalignment = i.ir.and(address, u64::from(access.size) - 1);
    let is_attempted = i.ir.or(is_reserved, misalignment);
    i.ir.store_if(is_attempted, access, address, i.integer(Rs2));
    let failed = i.ir.xor(is_reserved, 1);
    i.ir.write(RESERVATION, 0);
    i.set_extended(failed);
}

/// Combines memory with Rs2, or with no operator swaps them.
pub fn atomic(i: &mut Lowering, operator: Option<Binary>) {
    let (access, address) = atom(i);
    let old = i.ir.load(access, address, 0);
    let mut new = i.integer(Rs2);
    if let Some(operator) = operator {
        if access.size == 4 {
            new = i.ir.unary(Unary::SignExtend32, new);
        }
        new = i.ir.binary(operator, old, new);
    }
    i.ir.store(access, address, 0, new);
    i.set_extended(old);
}

/// Cleaning, flushing and invalidating change nothing that one hart can see, but they can fault.
pub fn manage_block(i: &mut Lowering) {
    let address = unsigned(i, i.integer(Rs1));
    i.ir.load(Access::BYTE, address, 0);
}

pub fn zero_block(i: &mut Lowering) {
    let block = i.ir.and(i.integer(Rs1), i.isa.xlen.mask() & !(CACHE_BLOCK - 1));
    let zeros = i.ir.splat(Lanes::Of64, 0.into());
    for offset in (0..CACHE_BLOCK as i32).step_by(16) {
        i.ir.store_wide(Access { size: 16, ..Access::BYTE }, block, offset, zeros);
    }
}

pub fn prefetch(i: &mut Lowering) {
    let (base, offset) = address(i, Immediate::Prefetch);
    i.ir.prefetch(base, offset);
}
