//! The calling standard: arguments fill quadwords in order, and the first six of those are registers.

use super::registers::{ARGUMENTS, FIRST_ARGUMENT, FIRST_FLOAT};
use crate::ir::{Access, Binary, Builder, Op, Passed, Place, Relation, Type, Value};
use crate::machine::Register;
use crate::target::{Convention, Passing, Piece, Prototype, Shape};

/// The bytes of arguments that go in registers.
pub const REGISTER_BYTES: u64 = 8 * ARGUMENTS as u64;
/// A larger structure than this goes on the stack as a block, and not quadword by quadword.
const LISTED_BYTES: u64 = 128;
/// Where a `va_list` has its offset, after its base.
const OFFSET: i64 = 8;

fn in_register(ty: Type, number: u32) -> Passed {
    Passed {
        ty,
        place: Place::Register(Register(number + if ty.is_float() { FIRST_FLOAT } else { 0 })),
    }
}

fn widened(ty: Type) -> Type {
    if ty.bits() < 32 { Type::I32 } else { ty }
}

/// Whether it is a structure of one `float`, which GCC passes to `...` by its address.
fn is_one_float(shape: &Shape) -> bool {
    matches!(shape, Shape::Aggregate { size: 4, alignment: 4, members, is_vector: false, .. }
        if members[..] == [(0, Type::F32)])
}

/// The bytes that the arguments so far have taken.
struct Taken(u64);

impl Taken {
    fn next(&mut self, ty: Type) -> Passed {
        self.0 += 8;
        match (self.0 - 8).checked_sub(REGISTER_BYTES) {
            Some(offset) => Passed { ty, place: Place::Stack(offset) },
            None => in_register(ty, FIRST_ARGUMENT + self.0 as u32 / 8 - 1),
        }
    }

    fn aggregate(&mut self, size: u64) -> Passing {
        let head = if size > LISTED_BYTES { REGISTER_BYTES.saturating_sub(self.0) } else { size };
        let offsets = (0..head as i64).step_by(8);
        let pieces = offsets.map(|offset| Piece { offset, passed: self.next(Type::I64) }).collect();
        if head == size {
            return Passing::Pieces(pieces);
        }
        let (offset, size) = (self.0 - REGISTER_BYTES, size - head);
        self.0 += size.next_multiple_of(8);
        let place = Place::Copied { offset, size, alignment: 8 };
        Passing::Split(pieces, Passed { ty: Type::I64, place })
    }
}

pub fn convention(prototype: &Prototype) -> Convention {
    let mut taken = Taken(0);
    let result = prototype.result.as_ref().map(|shape| match *shape {
        Shape::Scalar(ty) | Shape::Pointer(ty) => {
            Passing::Direct(vec![in_register(widened(ty), 0)])
        }
        Shape::Aggregate { .. } => Passing::Indirect {
            address: taken.next(Type::I64),
            returned: vec![in_register(Type::I64, 0)],
        },
    });
    let named = prototype.named.unwrap_or(usize::MAX);
    let arguments = prototype.arguments.iter().enumerate().map(|(index, shape)| match *shape {
        _ if index >= named && is_one_float(shape) => {
            Passing::Indirect { address: taken.next(Type::I64), returned: Vec::new() }
        }
        Shape::Scalar(ty) | Shape::Pointer(ty) => Passing::Direct(vec![taken.next(widened(ty))]),
        Shape::Aggregate { size, .. } => taken.aggregate(size),
    });
    Convention {
        arguments: arguments.collect(),
        result,
        stack_bytes: taken.0.saturating_sub(REGISTER_BYTES),
    }
}

/// The floating-point registers are saved first, and the base points between them and the others.
pub fn start_variadic(builder: &mut Builder, list: Value) {
    let area = builder.function.floating(Op::VariadicArea, Type::I64);
    let signature = &builder.function.signature;
    let named = (8 * signature.parameters.len() as u64).min(REGISTER_BYTES) + signature.stack_bytes;
    let base = builder.offset(area, REGISTER_BYTES as i64);
    builder.store(list, base, Access::aligned(8));
    let (field, named) = (builder.offset(list, OFFSET), builder.integer(Type::I32, named as i64));
    builder.store(field, named, Access::aligned(8));
}

pub fn next_variadic(builder: &mut Builder, list: Value, shape: &Shape) -> Value {
    let (access, field) = (Access::aligned(8), builder.offset(list, OFFSET));
    let (base, mut offset) =
        (builder.load(Type::I64, list, access), builder.load(Type::I32, field, access));
    let next = builder.with_constant(Binary::Add, offset, shape.size().next_multiple_of(8) as i64);
    builder.store(field, next, access);
    if matches!(shape, Shape::Scalar(ty) if ty.is_float()) {
        let limit = builder.integer(Type::I32, REGISTER_BYTES as i64);
        let (is_saved, below) = (
            builder.compare(Relation::Less, offset, limit),
            builder.binary(Binary::Subtract, offset, limit),
        );
        offset = builder.select(is_saved, below, offset);
    }
    let offset = builder.resize(offset, Type::I64, true);
    let argument = builder.binary(Binary::Add, base, offset);
    if is_one_float(shape) { builder.load(Type::I64, argument, access) } else { argument }
}
