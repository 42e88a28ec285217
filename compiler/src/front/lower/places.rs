//! Objects in memory: their addresses, reads, writes and initialisers.

use super::Lowering;
use crate::front::layout::BitField;
use crate::front::tree::{Form, Initial, LocalId, Node};
use crate::front::types::{Kind, Length, Qualifiers, Type};
use crate::ir::{self, Access, AliasClass, Binary, Op, Value};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// An aggregate with more constants than this is copied from a static image.
const STORED_CONSTANTS: usize = 8;

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub address: Value,
    pub ty: Type<'a>,
    pub bits: Option<BitField>,
    pub member: Option<ir::Member>,
}

/// The member of a structure that an object is, or is an element of.
fn member_of(node: Node) -> Option<ir::Member> {
    match node.form {
        Form::Member(whole, offset, None) if node.ty.size() != Some(0) => {
            let Kind::Record(record) = whole.ty.kind else { return None };
            let record = FxBuildHasher.hash_one((record.tag, whole.ty.size())) as u16;
            Some(ir::Member { record, offset: offset as u16, lane: lane_of(node) })
        }
        Form::Dereference(pointer) => {
            let start = if let Form::Binary(Binary::Add, _, start, _) = pointer.form {
                start
            } else {
                pointer
            };
            let Form::Address(array) = start.form else { return None };
            let member = member_of(array).filter(|_| matches!(array.ty.kind, Kind::Array(..)))?;
            Some(ir::Member { lane: None, ..member })
        }
        _ => None,
    }
}

/// An object's address modulo 4, if that follows from the types that lead to it.
fn lane_of(node: Node) -> Option<u8> {
    match node.form {
        _ if node.ty.alignment() >= 4 => Some(0),
        Form::Member(whole, offset, _) => Some((lane_of(whole)? + (offset % 4) as u8) % 4),
        _ => None,
    }
}

/// The part of a bit-field that one access reaches.
struct Chunk {
    offset: i64,
    ty: ir::Type,
    /// The lowest of its bits in what is accessed, and in the field's value.
    shift: u32,
    position: u32,
    width: u32,
}

fn chunks(
    BitField { first, width, unit }: BitField,
    is_big_endian: bool,
) -> impl Iterator<Item = Chunk> {
    let (size, end) = (8 * unit, first + width);
    (0..end.div_ceil(size)).map(move |index| {
        let (from, to) = (first.max(index * size), end.min((index + 1) * size));
        let (shift, position) = if is_big_endian {
            ((index + 1) * size - to, end - to)
        } else {
            (from - index * size, from - first)
        };
        let ty = ir::Type::integer(unit.into()).expect("a unit is the size of an integer");
        Chunk { offset: (index * unit).into(), ty, shift, position, width: to - from }
    })
}

fn ones(width: u32) -> i64 {
    (u64::MAX >> (64 - width)) as i64
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn access(&self, Place { ty, member, .. }: Place<'a>) -> Access {
        let is_strict = self.around.has_strict_aliasing && !ty.is(Qualifiers::MAY_ALIAS);
        let class = match (ty.kind, ty.value()) {
            _ if !is_strict => 0,
            (Kind::Pointer(..), _) => 1,
            (Kind::Number(_), Some(held)) if held != ir::Type::I8 => {
                held.bytes() as u32 + u32::from(held.is_float())
            }
            _ => 0,
        };
        Access {
            alignment: ty.alignment() as u32,
            is_volatile: ty.is(Qualifiers::VOLATILE),
            class: AliasClass(class),
            member: member.filter(|_| is_strict),
            promise: None,
        }
    }

    /// A new stack slot for a type of fixed size.
    pub(super) fn temporary(&mut self, ty: Type<'a>) -> Place<'a> {
        let alignment = ty.alignment().max(self.model.object_alignment);
        let address = self.ir.slot(ty.size().unwrap_or(0), alignment);
        Place {
            address,
            ty: self.around.check.types.qualified(ty, Qualifiers::MAY_ALIAS),
            bits: None,
            member: None,
        }
    }

    /// The slot of a variable. That of a variable-length array holds its address.
    pub(super) fn slot_of(&mut self, local: LocalId) -> Value {
        let ty = self.around.check.locals[local];
        let held = if ty.size().is_some() { ty } else { self.around.check.types.word(false) };
        let address =
            self.locals.get(&local).copied().unwrap_or_else(|| self.temporary(held).address);
        self.locals.insert(local, address);
        address
    }

    pub(super) fn word_access(&self) -> Access {
        Access::aligned(self.model.pointer.bytes().min(self.model.largest_alignment))
    }

    /// Where an object is. Any other value is put somewhere.
    pub(super) fn place(&mut self, node: Node<'a>) -> Place<'a> {
        let address = match node.form {
            Form::Global(symbol) => self.ir.address(symbol),
            Form::String(bytes) => self.ir.address(self.statics.string(bytes, node.ty.alignment())),
            Form::Local(local) if matches!(node.ty.kind, Kind::Array(_, Length::Variable(_))) => {
                let (slot, access) = (self.slot_of(local), self.word_access());
                self.ir.load(self.model.pointer, slot, access)
            }
            Form::Local(local) => self.slot_of(local),
            Form::Dereference(pointer) => self.value(pointer),
            Form::Member(whole, offset, _) => {
                let base = self.place(whole).address;
                self.ir.offset(base, offset as i64)
            }
            Form::Literal(local, initials) => {
                let address = self.slot_of(local);
                self.initialise(Place { address, ty: node.ty, bits: None, member: None }, initials);
                address
            }
            _ => {
                let value = self.value(node);
                self.in_memory(value, node.ty)
            }
        };
        Place { address, ty: node.ty, bits: node.bits(), member: member_of(node) }
    }

    /// The address of a value.
    pub(super) fn in_memory(&mut self, value: Value, ty: Type<'a>) -> Value {
        if ty.value().is_none() {
            return value;
        }
        let place = self.temporary(ty);
        self.write(place, value);
        place.address
    }

    pub(super) fn read(&mut self, place: Place<'a>) -> Value {
        let (Some(held), mut access) = (place.ty.value(), self.access(place)) else {
            return place.address;
        };
        let Some(bits) = place.bits else { return self.ir.load(held, place.address, access) };
        access.class = AliasClass::ANY;
        let wide =
            if held == ir::Type::I64 || bits.unit == 8 { ir::Type::I64 } else { ir::Type::I32 };
        let (mut all, mut lowest) = (None, 0);
        let is_whole = bits.first + bits.width <= 8 * bits.unit;
        for chunk in chunks(bits, self.model.is_big_endian) {
            let address = self.ir.offset(place.address, chunk.offset);
            let loaded = self.ir.load(chunk.ty, address, access);
            let mut part = self.ir.resize(loaded, wide, false);
            if is_whole {
                lowest = chunk.shift;
            } else {
                for (operator, amount) in [
                    (Binary::ShiftRightUnsigned, chunk.shift.into()),
                    (Binary::And, ones(chunk.width)),
                    (Binary::ShiftLeft, chunk.position.into()),
                ] {
                    part = self.ir.with_constant(operator, part, amount);
                }
            }
            all = Some(all.map_or(part, |earlier| self.ir.binary(Binary::Or, earlier, part)));
        }
        self.extract(all.expect("a bit-field has bits"), lowest, bits.width, place.ty)
    }

    /// The field that has `width` bits from `lowest` up, as the value of a bit-field of type `ty`.
    fn extract(&mut self, bits: Value, lowest: u32, width: u32, ty: Type<'a>) -> Value {
        let size = self.ir.function.type_of(bits).bits();
        let steps = match ty.is_signed() {
            true => [
                (Binary::ShiftLeft, (size - lowest - width).into()),
                (Binary::ShiftRightSigned, (size - width).into()),
            ],
            false => [(Binary::ShiftRightUnsigned, lowest.into()), (Binary::And, ones(width))],
        };
        let field = steps
            .into_iter()
            .fold(bits, |bits, (operator, amount)| self.ir.with_constant(operator, bits, amount));
        self.ir.resize(
            field,
            if width > 32 { ir::Type::I64 } else { ir::Type::I32 },
            ty.is_signed(),
        )
    }

    /// Stores a value, and returns the one that the place then has.
    pub(super) fn write(&mut self, place: Place<'a>, value: Value) -> Value {
        let mut access = self.access(place);
        let Some(bits) = place.bits else {
            if place.ty.value().is_some() {
                self.ir.store(place.address, value, access);
                return value;
            }
            self.copy(place, value, place.ty);
            return place.address;
        };
        access.class = AliasClass::ANY;
        let wide = self.ir.resize(
            value,
            if bits.width > 32 { ir::Type::I64 } else { ir::Type::I32 },
            false,
        );
        for Chunk { offset, ty, shift, position, width } in chunks(bits, self.model.is_big_endian) {
            let address = self.ir.offset(place.address, offset);
            let part = self.ir.with_constant(Binary::ShiftRightUnsigned, wide, position.into());
            let part = self.ir.resize(part, ty, false);
            let part = self.ir.with_constant(Binary::And, part, ones(width));
            let part = self.ir.with_constant(Binary::ShiftLeft, part, shift.into());
            let old = self.ir.load(ty, address, access);
            let kept = self.ir.with_constant(Binary::And, old, !(ones(width) << shift));
            let new = self.ir.binary(Binary::Or, kept, part);
            self.ir.store(address, new, access);
        }
        self.extract(wide, 0, bits.width, place.ty)
    }

    /// Copies an object of type `source`, which may be less aligned than its place.
    pub(super) fn copy(&mut self, to: Place<'a>, from: Value, source: Type<'a>) {
        let access = Access {
            is_volatile: to.ty.is(Qualifiers::VOLATILE),
            ..Access::aligned(to.ty.alignment().min(source.alignment()))
        };
        let size = to.ty.size().into_iter().chain(source.size()).min().unwrap_or(0);
        self.ir.push(Op::CopyMemory(size, access), ir::Type::Void, &[to.address, from]);
    }

    /// Evaluates `source` into a place, and returns the value that the place then has.
    pub(super) fn assign(
        &mut self,
        place: impl FnOnce(&mut Self) -> Place<'a>,
        source: Node<'a>,
    ) -> Value {
        let value = if matches!(source.form, Form::String(_)) {
            self.place(source).address
        } else {
            self.value(source)
        };
        let place = place(self);
        if place.ty.value().is_some() {
            return self.write(place, value);
        }
        self.copy(place, value, source.ty);
        place.address
    }

    fn initialise(&mut self, whole: Place<'a>, initials: &[Initial<'a>]) {
        let size = whole.ty.size().unwrap_or(0);
        let is_constant = |initial: &Initial| initial.value.constant().is_some();
        // A bit-field's type may be wider than what is left of the object.
        let fits = |initial: &&Initial| {
            initial.bits.is_some() || initial.offset + initial.ty.size().unwrap_or(0) <= size
        };
        let is_imaged =
            initials.len() > STORED_CONSTANTS || whole.ty.is_vector() && initials.len() > 1;
        if is_imaged
            && initials.iter().all(|initial| is_constant(initial) && fits(&initial))
            && let Ok(image) = self.statics.image(initials)
        {
            if let Some(vector @ ir::Type::Vector(_)) = whole.ty.value() {
                let bits = image.bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
                let constant = self.ir.function.floating(Op::Bits(bits), vector);
                self.write(whole, constant);
                return;
            }
            let symbol = self.statics.module.fresh_symbol(".LC", false);
            self.statics.module.symbols[symbol].alignment = whole.ty.alignment();
            self.statics.define(symbol, size, true, image);
            let image = self.ir.address(symbol);
            return self.copy(whole, image, whole.ty);
        }
        let covered = initials.iter().try_fold(0, |end, initial| {
            let is_full = initial.offset == end
                && initial.bits.is_none()
                && initial.value.ty.size() == initial.ty.size();
            is_full.then_some(end + initial.ty.size()?)
        });
        if covered != Some(size) {
            self.ir.push(
                Op::ClearMemory(size, Access::aligned(whole.ty.alignment())),
                ir::Type::Void,
                &[whole.address],
            );
        }
        for initial in initials.iter().filter(fits) {
            let ty = self
                .around
                .check
                .types
                .qualified(initial.ty, whole.ty.qualifiers | Qualifiers::MAY_ALIAS);
            self.assign(
                |this| Place {
                    address: this.ir.offset(whole.address, initial.offset as i64),
                    ty,
                    bits: initial.bits,
                    member: None,
                },
                initial.value,
            );
        }
    }
}
