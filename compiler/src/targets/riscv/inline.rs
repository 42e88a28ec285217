//! The constraints of inline assembly.

use super::RiscV;
use super::registers::{FIRST_VECTOR, FLOATS};
use crate::ir::{Constraint, Type};
use crate::machine::{Class, InstructionSet, Register, RegisterSet};
use crate::target::Shape;

/// The most registers in a group.
const LMUL: u64 = 8;

pub fn constraint(
    target: &RiscV,
    letters: &str,
    shape: &Shape,
    constant: Option<i64>,
) -> Result<Constraint, String> {
    let within = |range| Constraint::within(range, constant);
    let found = match (letters, shape) {
        ("r", Shape::Scalar(ty) | Shape::Pointer(ty))
            if ty.is_integer() && ty.bytes() <= target.word() =>
        {
            Some(Constraint::Register(target.class(*ty)))
        }
        ("f", Shape::Scalar(Type::F32 | Type::F64)) => Some(Constraint::Register(FLOATS)),
        ("I", _) => within(-2048..2048),
        ("J", _) => within(0..1),
        ("K", _) => within(0..32),
        ("A", _) => Some(Constraint::Memory),
        ("v" | "vr" | "vd" | "vm", &Shape::Aggregate { size, is_vector: true, .. })
            if target.vector_bytes > 0 =>
        {
            return group(target, letters, size);
        }
        _ => None,
    };
    found.ok_or_else(|| Constraint::unsuited(letters))
}

fn group(target: &RiscV, letters: &str, size: u64) -> Result<Constraint, String> {
    let (width, vlen) = (size.div_ceil(target.vector_bytes), 8 * target.vector_bytes);
    if width > LMUL {
        let most = LMUL * target.vector_bytes;
        return Err(format!(
            "a vector of {size} bytes does not fit in registers: with VLEN {vlen}, a group of {LMUL} holds {most}; --set vlen={size} would do"
        ));
    }
    // v0 is left for a mask, unless it is asked for.
    let starts = if letters == "vm" { 0..1 } else { width as u32..32 };
    let members: RegisterSet =
        starts.step_by(width as usize).map(|number| Register(FIRST_VECTOR + number)).collect();
    Ok(Constraint::Aggregate(
        Class { members, width: width as u8, bytes: (width * target.vector_bytes) as u16 },
        size,
    ))
}
