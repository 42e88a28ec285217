//! Copies, and accesses that a target cannot make.

use super::{could_select, library};
use crate::ir::{
    Access, Binary, Builder, Constant, Conversion, Edge, Lane, Op, Relation, Type, Value,
};
use crate::passes::Context;
use crate::target::{Families, Target};

/// The most loads and stores that a copy is written out as.
const INLINE_PARTS: u64 = 8;

/// The types that the target can move at an alignment, the widest first.
fn units(builder: &mut Builder, target: &dyn Target, access: Access) -> Vec<Type> {
    let pointer = builder.function.pointer;
    let all = [Type::Vector(Lane::I32), Type::I64, Type::I32, Type::I16]
        .into_iter()
        .skip(usize::from(!target.data_model().has_vectors));
    all.filter(|&ty| could_select(builder, target, Op::Load(access), ty, &[pointer]))
        .chain([Type::I8])
        .collect()
}

/// The offsets and types that cover the bytes from `start` to `end`.
fn cover(units: &[Type], start: u64, end: u64) -> Vec<(i64, Type)> {
    let (mut parts, mut next) = (Vec::new(), start);
    while let Some(&ty) = units.iter().find(|ty| next + ty.bytes() <= end) {
        parts.push((next as i64, ty));
        next += ty.bytes();
    }
    parts
}

/// Copies parts of an object, or clears them if there is nothing to copy `from`. The two are the same
/// or apart, so loads can come before their stores.
fn move_parts(
    builder: &mut Builder,
    to: Value,
    from: Option<Value>,
    parts: &[(i64, Type)],
    access: Access,
    target: &dyn Target,
) {
    // The 68020 moves from memory to memory.
    let ahead = if target.family() == Families::M68K { 1 } else { 4 };
    for group in parts.chunks(ahead) {
        let mut fetch =
            |&(offset, ty): &(i64, Type)| match from.map(|from| builder.offset(from, offset)) {
                Some(address) => builder.load(ty, address, access.at(offset)),
                None => builder.function.constant(Constant::zero(ty), ty),
            };
        let values = Vec::from_iter(group.iter().map(&mut fetch));
        for (&(offset, _), value) in group.iter().zip(values) {
            let address = builder.offset(to, offset);
            builder.store(address, value, access.at(offset));
        }
    }
}

/// Copies with no call: in a loop, if there is much.
pub fn copy_inline(
    builder: &mut Builder,
    target: &dyn Target,
    to: Value,
    from: Value,
    size: u64,
    access: Access,
) {
    let (units, pointer) = (units(builder, target, access), builder.function.pointer);
    let step = units[0].bytes();
    let looped = if size / step > INLINE_PARTS { size - size % step } else { 0 };
    if looped > 0 {
        let ([body, rest], [first, end]) = (
            [(); 2].map(|()| builder.function.add_block()),
            [0, looped].map(|offset| builder.integer(pointer, offset as i64)),
        );
        builder.jump(body, &[first]);
        builder.block = body;
        let offset = builder.function.add_parameter(body, pointer);
        let [to, from] = [to, from].map(|base| builder.binary(Binary::Add, base, offset));
        move_parts(
            builder,
            to,
            Some(from),
            &[(0, units[0])],
            Access { alignment: access.at(step as i64).alignment, ..access },
            target,
        );
        let next = builder.offset(offset, step as i64);
        let has_more = builder.compare(Relation::NotEqual, next, end);
        builder.branch(has_more, Edge { to: body, arguments: vec![next] }, rest);
        builder.block = rest;
    }
    move_parts(builder, to, Some(from), &cover(&units, looped, size), access, target);
}

/// Copies memory, or clears it if there is nothing to copy `from`.
pub fn copy(
    builder: &mut Builder,
    context: &mut Context,
    to: Value,
    from: Option<Value>,
    size: u64,
    access: Access,
) {
    let units = units(builder, context.target, access);
    if size / units[0].bytes() <= INLINE_PARTS {
        return move_parts(builder, to, from, &cover(&units, 0, size), access, context.target);
    }
    let (zero, size) =
        (builder.integer(Type::I32, 0), builder.integer(builder.function.pointer, size as i64));
    library::call(
        builder,
        context,
        if from.is_some() { "memcpy" } else { "memset" },
        &[to, from.unwrap_or(zero), size],
        Type::Void,
    );
}

/// The offsets of the high and the low half of an integer, and the type of each.
pub fn halves(ty: Type, is_big_endian: bool) -> ([i64; 2], Type) {
    let half = Type::integer(ty.bytes() / 2).expect("every target can access a byte");
    (if is_big_endian { [0, half.bytes() as i64] } else { [half.bytes() as i64, 0] }, half)
}

/// A slot that a value can be loaded from and stored in.
pub fn scratch(builder: &mut Builder, target: &dyn Target, ty: Type) -> (Value, Access) {
    let alignment = ty
        .bytes()
        .next_power_of_two()
        .max(target.data_model().object_alignment)
        .min(target.data_model().stack_alignment);
    (builder.slot(ty.bytes().next_multiple_of(alignment), alignment), Access::aligned(alignment))
}

/// A load that is not aligned well enough.
pub fn load(
    builder: &mut Builder,
    target: &dyn Target,
    ty: Type,
    address: Value,
    access: Access,
) -> Value {
    let Some(whole) = Type::integer(ty.bytes()) else {
        let (slot, aligned) = scratch(builder, target, ty);
        copy_inline(builder, target, slot, address, ty.bytes(), access);
        return builder.load(ty, slot, aligned);
    };
    let (offsets, half) = halves(whole, target.data_model().is_big_endian);
    let [high, low] = offsets.map(|offset| {
        let address = builder.offset(address, offset);
        let part = builder.load(half, address, access.at(offset));
        builder.resize(part, whole, false)
    });
    let high = builder.with_constant(Binary::ShiftLeft, high, half.bits().into());
    let bits = builder.binary(Binary::Or, high, low);
    builder.convert(Conversion::Reinterpret, bits, ty)
}

/// A store that is not aligned well enough.
pub fn store(
    builder: &mut Builder,
    target: &dyn Target,
    address: Value,
    value: Value,
    access: Access,
) {
    let ty = builder.function.type_of(value);
    let Some(whole) = Type::integer(ty.bytes()) else {
        let (slot, aligned) = scratch(builder, target, ty);
        builder.store(slot, value, aligned);
        return copy_inline(builder, target, address, slot, ty.bytes(), access);
    };
    let ((offsets, half), bits) = (
        halves(whole, target.data_model().is_big_endian),
        builder.convert(Conversion::Reinterpret, value, whole),
    );
    let high = builder.with_constant(Binary::ShiftRightUnsigned, bits, half.bits().into());
    for (offset, part) in offsets.into_iter().zip([high, bits]) {
        let (address, part) = (builder.offset(address, offset), builder.resize(part, half, false));
        builder.store(address, part, access.at(offset));
    }
}
