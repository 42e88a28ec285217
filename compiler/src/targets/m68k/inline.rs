//! The constraints of inline assembly.

use super::registers::{ADDRESSES, DATA, floats};
use crate::ir::{Constraint, Type};
use crate::target::Shape;
use std::ops::RangeInclusive;

pub fn constraint(letters: &str, shape: &Shape, constant: Option<i64>) -> Option<Constraint> {
    let lying = |range: RangeInclusive<i64>, is_inside: bool| {
        (range.contains(&constant?) == is_inside).then_some(Constraint::Constant)
    };
    match (letters, shape) {
        ("a" | "r", Shape::Pointer(_)) | ("a", Shape::Scalar(Type::I8 | Type::I16 | Type::I32)) => {
            Some(Constraint::Register(ADDRESSES))
        }
        ("d" | "r", Shape::Scalar(ty) | Shape::Pointer(ty)) if ty.bytes() <= 4 => {
            Some(Constraint::Register(DATA))
        }
        ("f", Shape::Scalar(ty)) if ty.is_float() => Some(Constraint::Register(floats(*ty))),
        ("I", _) => lying(1..=8, true),
        ("J", _) => lying(-0x8000..=0x7fff, true),
        ("K", _) => lying(-0x80..=0x7f, false),
        ("L", _) => lying(-8..=-1, true),
        ("M", _) => lying(-0x100..=0xff, false),
        ("N", _) => lying(24..=31, true),
        ("O", _) => lying(16..=16, true),
        ("P", _) => lying(8..=15, true),
        ("Q", _) => Some(Constraint::Memory),
        _ => None,
    }
}
