//! Arguments and results, taken apart and put together as the target's ABI says.

use super::places::Place;
use super::{Lowering, prototype};
use crate::front::tree::{Expression, Form, Node};
use crate::front::types::{Function, Qualifiers, Type};
use crate::ir::{self, Access, ExitKind, Op, Passed, Value};
use crate::target::{Passing, Piece};
use std::sync::Arc;

/// Whether a value can be passed without going through memory.
fn travels_as_value(ty: Type, passing: &Passing) -> bool {
    matches!(passing, Passing::Direct(_)) || ty.is_scalar() && matches!(passing, Passing::Pieces(_))
}

/// The offset after the last of an object's pieces.
fn end(pieces: &[Piece]) -> i64 {
    pieces.iter().map(|piece| piece.offset + piece.passed.ty.bytes() as i64).fold(0, i64::max)
}

impl<'a> Lowering<'a, '_> {
    /// A slot with room for an object and for its pieces, which may overhang it. Returns the address
    /// of the object, and an access for each piece.
    fn room_for(&mut self, ty: Type<'a>, pieces: &[Piece]) -> (Place<'a>, Vec<(Value, Access)>) {
        let first = pieces.iter().map(|piece| piece.offset).fold(0, i64::min);
        let last = end(pieces).max(ty.size().unwrap_or(0) as i64);
        let alignment = ty.alignment().max(self.model.stack_alignment);
        let slot = self
            .ir
            .slot(((last - first) as u64).next_multiple_of(self.model.object_alignment), alignment);
        let aligned = |offset: i64| 1 << ((offset - first) as u64 | alignment).trailing_zeros();
        let parts = pieces
            .iter()
            .map(|piece| {
                (self.ir.offset(slot, piece.offset - first), Access::aligned(aligned(piece.offset)))
            })
            .collect();
        (
            Place {
                address: self.ir.offset(slot, -first),
                ty: ty.aligned(aligned(0)),
                bits: None,
                member: None,
            },
            parts,
        )
    }

    /// Appends the values that stand for one. An indirect one is an argument.
    fn take_apart(
        &mut self,
        value: Value,
        ty: Type<'a>,
        passing: &Passing,
        values: &mut Vec<Value>,
    ) {
        match passing {
            _ if travels_as_value(ty, passing) => passing.take_scalar_apart(
                &mut self.ir,
                value,
                ty.is_signed(),
                self.model.is_big_endian,
                values,
            ),
            Passing::Pieces(pieces) | Passing::Split(pieces, _) => {
                let (object, parts) = self.room_for(ty, pieces);
                self.put(object, value, ty);
                values.extend(pieces.iter().zip(parts).map(|(piece, (address, access))| {
                    self.ir.load(piece.passed.ty, address, access)
                }));
                let is_split = matches!(passing, Passing::Split(..));
                values.extend(is_split.then(|| self.ir.offset(object.address, end(pieces))));
            }
            Passing::Indirect {
                address: Passed { place: ir::Place::Copied { alignment, .. }, .. },
                ..
            } if *alignment <= ty.alignment() => values.push(self.in_memory(value, ty)),
            _ => {
                let (copy, _) = self.room_for(ty, &[]);
                self.put(copy, value, ty);
                values.push(copy.address);
            }
        }
    }

    fn put(&mut self, place: Place<'a>, value: Value, ty: Type<'a>) {
        if ty.value().is_some() {
            _ = self.write(place, value)
        } else {
            self.copy(place, value, ty)
        }
    }

    /// The value that the next of `values` stand for. An indirect one is a parameter.
    fn put_together(
        &mut self,
        ty: Type<'a>,
        passing: &Passing,
        values: &mut impl Iterator<Item = Value>,
    ) -> Value {
        if let Some(held) = ty.value()
            && travels_as_value(ty, passing)
        {
            return passing.put_scalar_together(
                &mut self.ir,
                held,
                self.model.is_big_endian,
                values,
            );
        }
        let mut next = || values.next().expect("the signature has a value for each piece");
        match passing {
            Passing::Pieces(pieces) | Passing::Split(pieces, _) => {
                let (object, parts) = self.room_for(ty, pieces);
                parts
                    .into_iter()
                    .for_each(|(address, access)| self.ir.store(address, next(), access));
                if let Passing::Split(_, rest) = passing
                    && let ir::Place::Copied { size, alignment, .. } = rest.place
                {
                    let ends = [self.ir.offset(object.address, end(pieces)), next()];
                    let copy = Op::CopyMemory(size, Access::aligned(alignment));
                    self.ir.push(copy, ir::Type::Void, &ends);
                }
                self.read(object)
            }
            _ => self.read(Place { address: next(), ty, bits: None, member: None }),
        }
    }

    /// The address that the caller wants the result at, if it has given one.
    fn result_address(&self) -> Option<Value> {
        let entry = &self.ir.function.blocks[self.ir.function.entry()];
        matches!(self.convention.result, Some(Passing::Indirect { .. }))
            .then(|| entry.parameters[0])
    }

    pub(super) fn receive_parameters(&mut self) {
        let all = self.ir.function.blocks[self.ir.block].parameters.clone();
        let mut values = all.into_iter().skip(self.result_address().into_iter().len());
        for (&(local, passed), passing) in
            self.body.parameters.iter().zip(&self.convention.arguments)
        {
            let (value, ty) =
                (self.put_together(passed, passing, &mut values), self.around.check.locals[local]);
            if ty.value().is_none()
                && matches!(passing, Passing::Indirect { .. })
                && ty.alignment() <= self.model.stack_alignment
            {
                self.locals.insert(local, value);
                continue;
            } else if ty.is(Qualifiers::RESTRICT)
                || self.around.restricts_arguments && ty.pointee().is_some()
            {
                self.ir.function.restricted.push(value);
            }
            let (value, address) = (self.convert(value, passed, ty), self.slot_of(local));
            self.put(
                Place { address, ty, bits: None, member: None },
                value,
                if ty.value().is_some() { ty } else { passed },
            );
        }
    }

    pub(super) fn give_result(&mut self, result: Option<Node<'a>>) {
        let (value, mut values) = (result.map(|node| (self.value(node), node.ty)), Vec::new());
        let results = self.ir.function.signature.clone();
        match (&self.convention.result, value, self.result_address()) {
            (_, value, Some(address)) => {
                value.into_iter().for_each(|(value, ty)| {
                    self.put(
                        Place { address, ty: self.result, bits: None, member: None },
                        value,
                        ty,
                    )
                });
                values.resize(results.results.len(), address);
            }
            (Some(passing), Some((value, ty)), _) => {
                self.take_apart(value, ty, passing, &mut values)
            }
            _ => values.extend(
                results
                    .results
                    .iter()
                    .map(|passed| self.ir.function.floating(Op::Undefined, passed.ty)),
            ),
        }
        self.ir.exit(ExitKind::Return, &values, Vec::new());
    }

    pub(super) fn call(
        &mut self,
        node: Node<'a>,
        callee: Node<'a>,
        function: &Function<'a>,
        arguments: &[Node<'a>],
    ) -> Value {
        let known = match callee.form {
            Form::Address(&Expression { form: Form::Global(symbol), .. }) => {
                self.around.callees.get(&symbol).copied().unwrap_or_default()
            }
            _ => Default::default(),
        };
        let convention = self
            .around
            .target
            .convention(&prototype(function, arguments.iter().map(|argument| argument.ty)));
        let signature = ir::Signature {
            returns_twice: known.returns_twice,
            ..convention.signature(function.is_variadic)
        };
        let room = matches!(convention.result, Some(Passing::Indirect { .. }))
            .then(|| self.temporary(function.result));
        let (callee, mut values) =
            (self.value(callee), Vec::from_iter(room.map(|room| room.address)));
        for (&argument, passing) in arguments.iter().zip(&convention.arguments) {
            let value = self.value(argument);
            self.take_apart(value, argument.ty, passing, &mut values);
        }
        self.locate(node.at);
        let results = self.ir.call(callee, Arc::new(signature), &values);
        if known.never_returns {
            self.ir.exit(ExitKind::Unreachable, &[], Vec::new());
            self.go_nowhere();
        }
        match (room, &convention.result) {
            (Some(room), _) => self.read(room),
            (None, Some(passing)) => {
                self.put_together(function.result, passing, &mut results.into_iter())
            }
            (None, None) => self.undefined(function.result),
        }
    }
}
