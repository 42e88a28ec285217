//! The rules that make a vector instruction illegal. All but a few follow from its operands' spans.
//!
//! Reading one register at two element widths is reserved too, but is harmless, and so it runs.

use super::configure::VectorType;
use super::operands::{Facts, Group, Operands};
use crate::encoding::{Addressing, Class, Role, Span, VectorClass};
use crate::float::Unit;
use crate::registers::{FRM, FS, MSTATUS, VS, VTYPE};
use crate::traps::{FLOAT_OFF, VECTOR_OFF};
use cyclade_sim_core::ir::Helper;
use cyclade_sim_core::{Registers, Trap};

macro_rules! require {
    ($condition:expr, $reason:literal) => {
        if !$condition {
            return Err(&Trap::Illegal($reason));
        }
    };
}

type Verdict = Result<(), &'static Trap>;

/// Raises the trap for an instruction whose kernel has declined.
pub static REFUSE: Helper = Helper {
    function: |registers, [low, high, _]| (0, Some(reason(registers, low, high))),
    writes: 0..0,
};

/// Why an instruction was refused.
#[cold]
pub fn reason(registers: &Registers, low: u64, high: u64) -> &'static Trap {
    let (operands, vtype) = (Operands::unpack([low, high, 0]), VectorType(registers[VTYPE]));
    let first_broken = || {
        if registers[MSTATUS] & VS == 0 {
            return Err(&VECTOR_OFF);
        }
        let is_whole_access = matches!(
            operands.row().class,
            Class::Vector(VectorClass::Access { addressing: Addressing::Whole, .. })
        );
        require!(
            is_whole_access || vtype.is_supported(),
            "vill is set: no vsetvli has chosen a supported vector type"
        );
        check(&operands, vtype)?;
        if operands.has(Facts::FLOAT) { check_float_unit(registers) } else { Ok(()) }
    };
    first_broken()
        .err()
        .unwrap_or(&Trap::Illegal("vstart is not zero, and only loads and stores can resume"))
}

#[inline(always)]
pub fn check_float_unit(registers: &Registers) -> Verdict {
    if registers[MSTATUS] & FS == 0 {
        return Err(&FLOAT_OFF);
    }
    require!(Unit::new(registers[FRM], 0).is_some(), "frm holds an invalid rounding mode");
    Ok(())
}

/// Checks the rules that depend only on the instruction, SEW and LMUL.
pub fn check(operands: &Operands, vtype: VectorType) -> Verdict {
    if operands.has(Facts::FLOAT) {
        check_float_width(operands, vtype)?;
    }
    operands.groups(vtype).try_for_each(|group| check_group(&group))?;
    let class = operands.row().class;
    let is_indexed = matches!(
        class,
        Class::Vector(VectorClass::Access { addressing: Addressing::Indexed { .. }, .. })
    );
    require!(
        !(is_indexed && operands.has(Facts::RV32) && operands.width_log == 3),
        "EEW is unsupported: RV32 has no 64-bit indices"
    );

    let mut groups = operands.groups(vtype);
    // A reduction reads all its sources before it writes.
    let can_clash =
        |group: &Group| group.role != Role::Read && !matches!(group.span, Span::First(_));
    let Some(destination) = groups.next().filter(can_clash) else { return Ok(()) };
    use VectorClass::{Compress, Gather, GatherScalar, Iota, MaskScan, SlideOneUp, SlideUp};
    let stands_apart = destination.fields > 1
        || matches!(
            class,
            Class::Vector(
                Gather | GatherScalar | SlideUp | SlideOneUp | Compress | Iota | MaskScan
            )
        );
    if operands.has(Facts::MASKED | Facts::CARRIES) && destination.first == 0 {
        require!(
            destination.span == Span::Mask && !stands_apart,
            "the destination overlaps the mask in v0"
        );
    }
    for source in
        groups.filter(|group| group.first < destination.end() && destination.first < group.end())
    {
        require!(
            !stands_apart,
            "the destination overlaps a source, which this instruction forbids"
        );
        require!(
            destination.eew_log >= source.eew_log || destination.first == source.first,
            "the destination overlaps a wider source, other than in that source's lowest part"
        );
        require!(
            destination.eew_log <= source.eew_log
                || source.emul_log >= 0 && destination.end() == source.end(),
            "the destination overlaps a narrower source, other than in its own highest whole registers"
        );
    }
    Ok(())
}

fn check_group(group: &Group) -> Verdict {
    require!(
        group.span == Span::Mask || (0..=3).contains(&group.eew_log),
        "EEW is unsupported: at this SEW an operand's elements are not of 8 to 64 bits"
    );
    require!(group.emul_log <= 3, "EMUL is above 8: at this SEW and LMUL an operand is too long");
    require!(group.fields * group.registers() <= 8, "fields times EMUL is above 8");
    require!(
        group.first.is_multiple_of(group.registers()),
        "a register group is misaligned for this LMUL"
    );
    require!(group.end() <= 32, "the fields run past v31");
    Ok(())
}

fn check_float_width(operands: &Operands, vtype: VectorType) -> Verdict {
    let name = &operands.row().mnemonic;
    let narrow_side_is_integer = name.starts_with("vfwcvt.f.x")
        || name.starts_with("vfncvt") && !name.contains(".f.f") && name.ends_with(".f.w");
    let narrowest = vtype.sew_log() + i8::from(narrow_side_is_integer);
    require!(narrowest > 0, "EEW is unsupported: there is no floating point of 8 bits");
    require!(
        narrowest > 1 || operands.has(Facts::HAS_HALVES),
        "this processor lacks the Zvfh extension (--set zvfh=true adds it)"
    );
    Ok(())
}
