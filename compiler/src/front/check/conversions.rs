//! Conversions, implicit and explicit.

use super::{Checker, held_as};
use crate::front::sources::{Origin, Result};
use crate::front::tree::{Form, Initial, Node};
use crate::front::types::{Kind, Number, Rank, Type};
use crate::ir::{self, Constant, Conversion, Relation};

/// The conversion between two scalar types, unless they are held alike.
pub fn conversion(from: Type, to: Type) -> Option<Conversion> {
    let (source, result) =
        from.value().zip(to.value()).filter(|(source, result)| source != result)?;
    Some(match (source.is_float(), result.is_float()) {
        _ if from.is_vector() || to.is_vector() => Conversion::Reinterpret,
        (true, true) => Conversion::Precision,
        (true, false) if to.is_signed() => Conversion::FloatToSigned,
        (true, false) => Conversion::FloatToUnsigned,
        (false, true) if from.is_signed() => Conversion::SignedToFloat,
        (false, true) => Conversion::UnsignedToFloat,
        _ if result.bytes() < source.bytes() => Conversion::Truncate,
        _ if from.is_signed() || from.pointee().is_some() => Conversion::SignExtend,
        _ => Conversion::ZeroExtend,
    })
}

impl<'a> Checker<'a, '_> {
    /// The type that the value of an object has. That of a narrow bit-field is `int`, and as in
    /// GCC that of a wider one has the field's own width.
    pub fn value_type(&self, place: Node<'a>) -> Type<'a> {
        match place.bits().map(|bits| bits.width) {
            Some(..32) => self.types.int(),
            Some(32) => self.types.number(Rank::Int, place.ty.is_signed()),
            Some(width @ 33..64) => {
                self.types.varied(place.ty, |number| Number { width: Some(width as u8), ..number })
            }
            _ => self.types.varied(place.ty, |number| number),
        }
    }

    /// An expression as a value: an object is read, and an array or a function becomes a pointer.
    pub fn value(&self, node: Node<'a>) -> Result<Node<'a>> {
        Ok(match node.ty.kind {
            Kind::Array(element, _) => self.pointer_to(node, *element),
            Kind::Function(_) => self.pointer_to(node, node.ty),
            _ if !node.is_place() && !matches!(node.form, Form::Member(..)) => node,
            Kind::Record(_) if node.ty.size().is_none() => {
                return node.at.fail(format!("the members of `{}` are not known", node.ty));
            }
            _ => self.node(Form::Read(node), self.value_type(node), node.at),
        })
    }

    /// A value after the integer promotions.
    pub fn promoted(&self, node: Node<'a>) -> Result<Node<'a>> {
        let value = self.value(node)?;
        if value.ty.number().is_some_and(|number| number.rank < Rank::Int) {
            self.convert(value, self.types.int())
        } else {
            Ok(value)
        }
    }

    /// The type that an argument without a prototype is passed as.
    pub fn passed_type(&self, ty: Type<'a>) -> Type<'a> {
        match ty.number().map(|number| number.rank) {
            Some(Rank::Float) => self.types.number(Rank::Double, true),
            Some(rank) if rank < Rank::Int => self.types.int(),
            _ => ty,
        }
    }

    /// The type that the usual arithmetic conversions give two promoted numbers.
    pub fn common_type(&self, a: Type<'a>, b: Type<'a>) -> Option<Type<'a>> {
        let (types, a, b) = ([a, b], a.number()?, b.number()?);
        if a.width.or(b.width).is_some() && a.rank.max(b.rank) < Rank::Float {
            return Some(types[usize::from((a.bits(), !a.is_signed) < (b.bits(), !b.is_signed))]);
        }
        let (high, low) = if a.rank >= b.rank { (a, b) } else { (b, a) };
        let is_wider = high.value != low.value || high.rank >= Rank::Float;
        Some(self.types.number(high.rank, high.is_signed && (low.is_signed || is_wider)))
    }

    /// An integer that is not zero if the scalar is not.
    pub fn condition(&self, node: Node<'a>) -> Result<Node<'a>> {
        let value = self.value(node)?;
        if value.ty.is_integer() { Ok(value) } else { self.compare_with_zero(value, false) }
    }

    /// An `int` that says whether a scalar is zero, or whether it is not.
    pub fn compare_with_zero(&self, value: Node<'a>, is_equal: bool) -> Result<Node<'a>> {
        if !value.ty.is_scalar() {
            return value.at.fail(format!("`{}` is neither true nor false", value.ty));
        }
        let held = held_as(value.ty, value.at)?;
        let relation = match (held.is_float(), is_equal) {
            (true, true) => Relation::FloatEqual,
            (true, false) => Relation::FloatNotEqual,
            (false, true) => Relation::Equal,
            (false, false) => Relation::NotEqual,
        };
        self.compare(
            relation,
            value,
            self.node(Form::Constant(Constant::zero(held)), value.ty, value.at),
            value.at,
        )
    }

    /// One scalar value as another scalar type.
    pub fn convert(&self, mut value: Node<'a>, to: Type<'a>) -> Result<Node<'a>> {
        let to = to.unqualified();
        if value.ty.is_like(to) && to.number().is_some() {
            return Ok(value);
        } else if to.has_rank(Rank::Bool) {
            value = self.compare_with_zero(value, false)?;
        }
        let (source, result) = (held_as(value.ty, value.at)?, held_as(to, value.at)?);
        let folded = value.constant().and_then(|constant| {
            conversion(value.ty, to)
                .map_or(Some(constant), |how| constant.convert(how, source, result))
        });
        self.wrapped(self.node(folded.map_or(Form::Convert(value), Form::Constant), to, value.at))
    }

    pub fn is_null(&self, value: Node<'a>) -> bool {
        value.integer() == Some(0) && value.ty.pointee().is_none_or(Type::is_void)
    }

    /// A value converted as if by assignment.
    pub fn assignable(&self, node: Node<'a>, to: Type<'a>) -> Result<Node<'a>> {
        let value = self.value(node)?;
        let from = value.ty;
        let is_doubtful = match (from.pointee(), to.pointee()) {
            _ if !from.is_scalar() || !to.is_scalar() => {
                return match from.is_vector() && to.is_vector() && from.size() == to.size() {
                    true => Ok(self.reinterpret(value, to)),
                    false if from.is_like(to) && from.size().is_some() => Ok(value),
                    false => node.at.fail(format!("`{from}` cannot be converted to `{to}`")),
                };
            }
            (Some(_), None) | (None, Some(_)) if from.is_float() || to.is_float() => {
                return node.at.fail(format!("`{from}` cannot be converted to `{to}`"));
            }
            (Some(a), Some(b)) => {
                !(a.is_void()
                    || b.is_void()
                    || a.is_like(b)
                    || a.is_integer() && a.value() == b.value())
            }
            (Some(_), None) => !to.has_rank(Rank::Bool),
            (None, Some(_)) => !self.is_null(value),
            (None, None) => false,
        };
        if is_doubtful {
            self.sources.warn(node.at, format!("`{from}` is converted to `{to}` without a cast"));
        }
        self.convert(value, to)
    }

    /// The bits of a value as another type of its size.
    pub fn reinterpret(&self, value: Node<'a>, to: Type<'a>) -> Node<'a> {
        let is_vector = |ty: Type| matches!(ty.value(), Some(ir::Type::Vector(_)));
        let folded = value.constant().filter(|_| is_vector(value.ty) && is_vector(to));
        self.node(folded.map_or(Form::Convert(value), Form::Constant), to.unqualified(), value.at)
    }

    pub fn cast(&mut self, node: Node<'a>, to: Type<'a>, at: Origin) -> Result<Node<'a>> {
        let value = self.value(node)?;
        let from = value.ty;
        let mixes_kinds = (from.is_float() || to.is_float())
            && (from.pointee().is_some() || to.pointee().is_some());
        let is_bits = |ty: Type| ty.is_vector() || ty.is_integer();
        match to.kind {
            Kind::Void => Ok(self.node(Form::Convert(value), Type::VOID, at)),
            _ if from.is_scalar() && to.is_scalar() && !mixes_kinds => self.convert(value, to),
            _ if is_bits(from) && is_bits(to) && from.size() == to.size() => {
                Ok(self.reinterpret(value, to))
            }
            Kind::Record(_) if from.is_like(to) => Ok(value),
            Kind::Record(record)
                if record.is_union
                    && to.layout().is_some_and(|layout| {
                        layout.members.iter().any(|member| member.ty.is_like(from))
                    }) =>
            {
                let initials =
                    self.types.arena.alloc([Initial { offset: 0, bits: None, ty: from, value }]);
                let literal = self.locals.push(to);
                self.value(self.node(Form::Literal(literal, initials), to, at))
            }
            _ => at.fail(format!("`{from}` cannot be cast to `{to}`")),
        }
    }
}
