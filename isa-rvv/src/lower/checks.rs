//! The reasons for which an instruction is illegal, other than its operands.

use crate::Extensions;
use crate::registers::{FS, MACHINE, MSTATUS, PRIVILEGE, VS};
use crate::traps::{FLOAT_OFF, VECTOR_OFF};
use cyclade_sim_core::Trap;
use cyclade_sim_core::ir::{Builder, Helper};

macro_rules! absences {
    ($($flag:ident $name:literal $key:literal),* $(,)?) => {
        [$((
            Extensions::$flag,
            Trap::Illegal(concat!(
                "this processor lacks the ", $name, " extension (--set ", $key, "=true adds it)"
            )),
        )),*]
    };
}

#[rustfmt::skip]
static ABSENCES: [(Extensions, Trap); 20] = absences! {
    M "M" "m", A "A" "a", F "F" "f", D "D" "d", C "C" "c", V "V" "v",
    ZICSR "Zicsr" "zicsr", ZIFENCEI "Zifencei" "zifencei", ZICOND "Zicond" "zicond",
    ZICBOM "Zicbom" "zicbom", ZICBOZ "Zicboz" "zicboz",
    ZBA "Zba" "zba", ZBB "Zbb" "zbb", ZBC "Zbc" "zbc", ZBS "Zbs" "zbs", ZCB "Zcb" "zcb",
    ZFH "Zfh" "zfh", ZFA "Zfa" "zfa", ZVFH "Zvfh" "zvfh", ZVBB "Zvbb" "zvbb",
};

/// The trap for an instruction that needs the `missing` extensions. Zicbop has none: without it, a
/// prefetch is an `ori` that does nothing.
pub fn absence(missing: Extensions) -> Option<&'static Trap> {
    ABSENCES.iter().find(|(extension, _)| missing.contains(*extension)).map(|(_, trap)| trap)
}

pub fn require_float_unit(ir: &mut Builder) {
    static REFUSE: Helper = Helper { function: |_, _| (0, Some(&FLOAT_OFF)), writes: 0..0 };
    require_status(ir, FS, &REFUSE);
}

pub fn require_vector_unit(ir: &mut Builder) {
    static REFUSE: Helper = Helper { function: |_, _| (0, Some(&VECTOR_OFF)), writes: 0..0 };
    require_status(ir, VS, &REFUSE);
}

/// A helper raises the trap, because a conditional trap would end the block.
fn require_status(ir: &mut Builder, field: u64, refusal: &'static Helper) {
    let is_on = ir.and(ir.read(MSTATUS), field);
    ir.call_unless(is_on, is_on, refusal, [is_on; 3]);
}

pub fn require_machine_mode(ir: &mut Builder) {
    let is_other = ir.not_equal(ir.read(PRIVILEGE), MACHINE);
    ir.trap_if(is_other, &Trap::Illegal("it needs machine mode"));
}
