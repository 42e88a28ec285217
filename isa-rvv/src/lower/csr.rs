//! The control registers, and the return from a trap.

use super::integer::unsigned;
use super::{Lowering, checks, control};
use crate::encoding::Field::{Rd, Rs1};
use crate::float::shortcuts::rearm_shortcuts;
use crate::registers::*;
use crate::{Extensions, Isa, Xlen};
use cyclade_sim_core::ir::{Link, Value};
use cyclade_sim_core::{Slot, Trap};

const MSCRATCH: Slot = OTHER_CSRS;
const MIE: Slot = OTHER_CSRS.plus(1);
/// What writes have added to the counters.
const CYCLE_OFFSET: Slot = OTHER_CSRS.plus(2);
const RETIRED_OFFSET: Slot = OTHER_CSRS.plus(3);

/// A control register.
#[derive(Clone, Copy, Debug)]
pub struct Csr {
    pub name: &'static str,
    /// Its top two bits are 3 if it is read-only, and the next two are its privilege.
    pub number: u16,
    /// The unit that it belongs to, if any.
    unit: Extensions,
    meaning: Meaning,
}

#[derive(Clone, Copy, Debug)]
enum Meaning {
    /// These bits of a slot.
    Bits(Slot, u64),
    /// Two slots side by side, the lower first, each with its number of bits.
    Pair([(Slot, u64); 2]),
    /// Ignores writes.
    Fixed(fn(&Isa) -> u64),
    /// A counter from this bit up.
    Counter(Clock, u64),
    Status,
    VectorStart,
    VectorType,
}

#[derive(Clone, Copy, Debug)]
enum Clock {
    Cycles,
    Time,
    Retired,
}

const fn csr(name: &'static str, number: u16, unit: Extensions, meaning: Meaning) -> Csr {
    Csr { name, number, unit, meaning }
}

/// Every control register that exists.
#[rustfmt::skip]
pub static CSRS: &[Csr] = {
    use {Clock::*, Meaning::*};
    const F: Extensions = Extensions::F;
    const V: Extensions = Extensions::V;
    const ANY: Extensions = Extensions::empty();
    &[
        csr("fflags",    0x001, F,   Bits(FFLAGS, 31)),
        csr("frm",       0x002, F,   Bits(FRM, 7)),
        csr("fcsr",      0x003, F,   Pair([(FFLAGS, 5), (FRM, 3)])),
        csr("vstart",    0x008, V,   VectorStart),
        csr("vxsat",     0x009, V,   Bits(VXSAT, 1)),
        csr("vxrm",      0x00a, V,   Bits(VXRM, 3)),
        csr("vcsr",      0x00f, V,   Pair([(VXSAT, 1), (VXRM, 2)])),
        csr("mstatus",   0x300, ANY, Status),
        csr("misa",      0x301, ANY, Fixed(machine_isa)),
        csr("mie",       0x304, ANY, Bits(MIE, 0x888)),
        csr("mtvec",     0x305, ANY, Bits(MTVEC, !3)),
        csr("mstatush",  0x310, ANY, Fixed(|_| 0)),
        csr("mscratch",  0x340, ANY, Bits(MSCRATCH, !0)),
        csr("mepc",      0x341, ANY, Bits(MEPC, !1)),
        csr("mcause",    0x342, ANY, Bits(MCAUSE, !0)),
        csr("mtval",     0x343, ANY, Bits(MTVAL, !0)),
        csr("mip",       0x344, ANY, Fixed(|_| 0)),
        csr("mcycle",    0xb00, ANY, Counter(Cycles, 0)),
        csr("minstret",  0xb02, ANY, Counter(Retired, 0)),
        csr("mcycleh",   0xb80, ANY, Counter(Cycles, 32)),
        csr("minstreth", 0xb82, ANY, Counter(Retired, 32)),
        csr("cycle",     0xc00, ANY, Counter(Cycles, 0)),
        csr("time",      0xc01, ANY, Counter(Time, 0)),
        csr("instret",   0xc02, ANY, Counter(Retired, 0)),
        csr("vl",        0xc20, V,   Bits(VL, !0)),
        csr("vtype",     0xc21, V,   VectorType),
        csr("vlenb",     0xc22, V,   Fixed(|isa| u64::from(isa.vlen / 8))),
        csr("cycleh",    0xc80, ANY, Counter(Cycles, 32)),
        csr("timeh",     0xc81, ANY, Counter(Time, 32)),
        csr("instreth",  0xc82, ANY, Counter(Retired, 32)),
        csr("mvendorid", 0xf11, ANY, Fixed(|_| 0)),
        csr("marchid",   0xf12, ANY, Fixed(|_| 0)),
        csr("mimpid",    0xf13, ANY, Fixed(|_| 0)),
        csr("mhartid",   0xf14, ANY, Fixed(|_| 0)),
    ]
};

fn machine_isa(isa: &Isa) -> u64 {
    let has_b = isa.extensions.contains(Extensions::ZBA | Extensions::ZBB | Extensions::ZBS);
    let xlen = isa.xlen as u64;
    let others = 1 << (b'U' - b'A') | u64::from(has_b) << (b'B' - b'A');
    (xlen / 32) << (xlen - 2) | isa.extensions.letters() | others
}

/// What a CSR instruction does with its operand.
#[derive(Clone, Copy, PartialEq)]
pub enum Update {
    Write,
    Set,
    Clear,
}

/// The six CSR instructions.
pub fn access(i: &mut Lowering, update: Update) {
    const IMMEDIATE_FORM: u32 = 1 << 14;
    let (word, source) = (i.instruction.word, i.instruction.register(Rs1));
    let writes = update == Update::Write || source != 0;
    let csr = match find(i, (word >> 20) as u16, writes) {
        Ok(csr) => csr,
        Err(trap) => return i.ir.trap(trap),
    };
    let reads = update != Update::Write || i.instruction.register(Rd) != 0;
    let old = if reads { read(i, csr.meaning) } else { 0.into() };
    if writes {
        let operand =
            if word & IMMEDIATE_FORM == 0 { i.integer(Rs1) } else { u64::from(source).into() };
        let new = match update {
            Update::Write => operand,
            Update::Set => i.ir.or(old, operand),
            Update::Clear => {
                let kept = i.ir.not(operand);
                i.ir.and(old, kept)
            }
        };
        let new = unsigned(i, new);
        write(i, csr.meaning, new);
        if csr.unit == Extensions::F {
            rearm_shortcuts(i.ir);
        }
    }
    i.set_integer(old);
}

/// Finds a register, and emits the checks that must wait until run time.
fn find(i: &mut Lowering, number: u16, writes: bool) -> Result<&'static Csr, &'static Trap> {
    let exists = |csr: &&Csr| csr.number == number && (i.isa.xlen == Xlen::Rv32 || !csr.is_high());
    let csr =
        CSRS.iter().find(exists).ok_or(&Trap::Illegal("there is no such control register"))?;
    if let Some(trap) = checks::absence(csr.unit - i.isa.extensions) {
        return Err(trap);
    } else if writes && number >> 10 == 3 {
        return Err(&Trap::Illegal("the control register is read-only"));
    }
    match csr.unit {
        Extensions::F => checks::require_float_unit(i.ir),
        Extensions::V => checks::require_vector_unit(i.ir),
        _ if u64::from(number >> 8 & 3) == MACHINE => checks::require_machine_mode(i.ir),
        _ => {}
    }
    Ok(csr)
}

impl Csr {
    /// Whether it is the upper half of another, which only RV32 needs.
    fn is_high(&self) -> bool {
        const MSTATUSH: u16 = 0x310;
        matches!(self.meaning, Meaning::Counter(_, 32)) || self.number == MSTATUSH
    }
}

fn read(i: &mut Lowering, meaning: Meaning) -> Value {
    let top = i.isa.xlen as u64 - 1;
    match meaning {
        Meaning::Bits(slot, _) => i.ir.read(slot),
        Meaning::Pair([(low, bits), (high, _)]) => {
            let high = i.ir.shift_left(i.ir.read(high), bits);
            i.ir.or(i.ir.read(low), high)
        }
        Meaning::Fixed(value) => value(i.isa).into(),
        Meaning::Counter(clock, lowest) => {
            let (count, offset) = counter(i, clock);
            let total = offset.map_or(count, |offset| i.ir.add(count, i.ir.read(offset)));
            i.ir.shift_right(total, lowest)
        }
        Meaning::Status => {
            let units = i.ir.and(i.ir.read(MSTATUS), FS | VS);
            let summary = i.ir.select(units, status::UXL | 1 << top, status::UXL);
            i.ir.or(i.ir.read(MSTATUS), summary)
        }
        Meaning::VectorStart => i.ir.read(VSTART),
        Meaning::VectorType => {
            let lowered = i.ir.shift_right(i.ir.read(VTYPE), 63 - top);
            i.ir.or(i.ir.read(VTYPE), lowered)
        }
    }
}

fn write(i: &mut Lowering, meaning: Meaning, value: Value) {
    let mut keep = |slot, lowest: u64, mask: u64| {
        let shifted = i.ir.shift_right(value, lowest);
        let field = i.ir.and(shifted, mask);
        i.ir.write(slot, field);
    };
    match meaning {
        Meaning::Bits(slot, mask) => keep(slot, 0, mask),
        Meaning::Pair([(low, low_bits), (high, high_bits)]) => {
            keep(low, 0, (1 << low_bits) - 1);
            keep(high, low_bits, (1 << high_bits) - 1);
        }
        Meaning::VectorStart => keep(VSTART, 0, u64::from(i.isa.vlen) - 1),
        Meaning::Counter(clock, lowest) => write_counter(i, clock, lowest, value),
        Meaning::Status => write_status(i, value),
        Meaning::Fixed(_) | Meaning::VectorType => {}
    }
}

/// A counter's own count, and the slot of its offset if it can be written.
fn counter(i: &mut Lowering, clock: Clock) -> (Value, Option<Slot>) {
    match clock {
        Clock::Cycles => (i.ir.cycle(), Some(CYCLE_OFFSET)),
        Clock::Retired => (i.ir.retired(), Some(RETIRED_OFFSET)),
        Clock::Time => {
            let cycle = i.ir.cycle();
            (i.hooks.time(i.ir, cycle), None)
        }
    }
}

/// The write takes the place of the instruction's own increment.
fn write_counter(i: &mut Lowering, clock: Clock, lowest: u64, value: Value) {
    let (count, Some(offset)) = counter(i, clock) else { return };
    let old = i.ir.add(count, i.ir.read(offset));
    let kept = i.ir.and(old, !(i.isa.xlen.mask() << lowest));
    let part = i.ir.shift_left(value, lowest);
    let new = i.ir.or(kept, part);
    let next = i.ir.add(count, 1);
    let difference = i.ir.subtract(new, next);
    i.ir.write(offset, difference);
}

/// Each field of two bits is all zeros or all ones: a unit is off or dirty, and a mode is user or
/// machine.
fn write_status(i: &mut Lowering, value: Value) {
    let mut new = i.ir.and(value, status::MIE | status::MPIE);
    let fields = [(status::MPP, Extensions::empty()), (FS, Extensions::F), (VS, Extensions::V)];
    for (field, _) in fields.into_iter().filter(|&(_, unit)| i.isa.extensions.contains(unit)) {
        let wanted = i.ir.and(value, field);
        let filled = i.ir.select(wanted, field, 0);
        new = i.ir.or(new, filled);
    }
    i.ir.write(MSTATUS, new);
    QUICK_FLOAT.into_iter().for_each(|slot| i.ir.write(slot, 0));
}

/// `mret`.
pub fn return_from_trap(i: &mut Lowering) {
    let ir = &mut *i.ir;
    checks::require_machine_mode(ir);
    let old = ir.read(MSTATUS);
    let previous_mode = ir.and(old, status::MPP);
    let mode = ir.shift_right(previous_mode, status::MPP_SHIFT);
    let was_enabled = ir.and(old, status::MPIE);
    let enables = ir.select(was_enabled, status::MPIE | status::MIE, status::MPIE);
    let others = ir.and(old, !(status::MPP | status::MIE));
    let new = ir.or(others, enables);
    let target = ir.read(MEPC);
    let predicted = i.hooks.predict_jump(i.ir, i.pc, control::next(i), Some(target), Link::None);
    i.ir.jump_indirect(target, predicted, Link::None);
    i.ir.write(MSTATUS, new);
    i.ir.write(PRIVILEGE, mode);
    i.ir.write(RESERVATION, 0);
}
