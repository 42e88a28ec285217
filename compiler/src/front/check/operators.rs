//! Unary, binary and conditional operators.

use super::{Checker, held_as};
use crate::front::sources::{Origin, Result};
use crate::front::tree::{Form, Node};
use crate::front::types::Type;
use crate::ir::{Binary, Overflow, Relation, Unary};

/// What an operator is for each kind of number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice<T> {
    signed: T,
    unsigned: T,
    float: Option<T>,
}

impl<T: Copy> Choice<T> {
    pub fn for_integers(self, is_signed: bool) -> T {
        if is_signed { self.signed } else { self.unsigned }
    }

    /// What it is for a type, or for its lanes.
    pub fn for_type(self, ty: Type) -> Option<T> {
        if ty.lane().is_float() { self.float } else { Some(self.for_integers(ty.is_signed())) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Arithmetic(Choice<Binary>),
    Comparison(Choice<Relation>),
    Logical { is_or: bool },
}

const fn arithmetic(signed: Binary, unsigned: Binary, float: Option<Binary>) -> Operator {
    Operator::Arithmetic(Choice { signed, unsigned, float })
}

impl Operator {
    pub const ADD: Self = arithmetic(Binary::Add, Binary::Add, Some(Binary::FloatAdd));
    pub const SUBTRACT: Self =
        arithmetic(Binary::Subtract, Binary::Subtract, Some(Binary::FloatSubtract));
    pub const MULTIPLY: Self =
        arithmetic(Binary::Multiply, Binary::Multiply, Some(Binary::FloatMultiply));
    pub const AND: Self = arithmetic(Binary::And, Binary::And, None);
    pub const XOR: Self = arithmetic(Binary::Xor, Binary::Xor, None);

    pub fn shifts(self) -> bool {
        matches!(
            self,
            Self::Arithmetic(Choice { signed: Binary::ShiftLeft | Binary::ShiftRightSigned, .. })
        )
    }
}

/// An operator's precedence, higher for one that binds tighter, and its meaning.
pub fn binary_operator(text: &str) -> Option<(u8, Operator)> {
    use {Binary::*, Relation::*};
    let comparison = |signed, unsigned, float| {
        Operator::Comparison(Choice { signed, unsigned, float: Some(float) })
    };
    Some(match text {
        "*" => (9, Operator::MULTIPLY),
        "/" => (9, arithmetic(DivideSigned, DivideUnsigned, Some(FloatDivide))),
        "%" => (9, arithmetic(RemainderSigned, RemainderUnsigned, None)),
        "+" => (8, Operator::ADD),
        "-" => (8, Operator::SUBTRACT),
        "<<" => (7, arithmetic(ShiftLeft, ShiftLeft, None)),
        ">>" => (7, arithmetic(ShiftRightSigned, ShiftRightUnsigned, None)),
        "<" => (6, comparison(Less, Below, FloatLess)),
        "<=" => (6, comparison(LessOrEqual, BelowOrEqual, FloatLessOrEqual)),
        ">" => (6, comparison(Greater, Above, FloatGreater)),
        ">=" => (6, comparison(GreaterOrEqual, AboveOrEqual, FloatGreaterOrEqual)),
        "==" => (5, comparison(Equal, Equal, FloatEqual)),
        "!=" => (5, comparison(NotEqual, NotEqual, FloatNotEqual)),
        "&" => (4, Operator::AND),
        "^" => (3, Operator::XOR),
        "|" => (2, arithmetic(Or, Or, None)),
        "&&" => (1, Operator::Logical { is_or: false }),
        "||" => (0, Operator::Logical { is_or: true }),
        _ => return None,
    })
}

impl<'a> Checker<'a, '_> {
    /// An operator on two values of one type.
    pub fn apply(
        &self,
        operator: Binary,
        a: Node<'a>,
        b: Node<'a>,
        at: Origin,
    ) -> Result<Node<'a>> {
        self.wrapped(self.apply_to_all_bits(operator, a, b, at)?)
    }

    /// A value without the bits that its type is too narrow for.
    pub(super) fn wrapped(&self, value: Node<'a>) -> Result<Node<'a>> {
        let Some(width) = value.ty.number().and_then(|number| number.width) else {
            return Ok(value);
        };
        let (at, spare) = (value.at, self.integer((64 - width).into(), value.ty, value.at));
        let back = if value.ty.is_signed() {
            Binary::ShiftRightSigned
        } else {
            Binary::ShiftRightUnsigned
        };
        let raised = self.apply_to_all_bits(Binary::ShiftLeft, value, spare, at)?;
        self.apply_to_all_bits(back, raised, spare, at)
    }

    fn apply_to_all_bits(
        &self,
        operator: Binary,
        a: Node<'a>,
        b: Node<'a>,
        at: Origin,
    ) -> Result<Node<'a>> {
        let held = held_as(a.ty, at)?;
        let is_bounded = a.ty.is_signed()
            && !self.wraps
            && matches!(operator, Binary::Add | Binary::Subtract | Binary::Multiply)
            && held.is_integer()
            && held.bits() >= 32;
        let form = Form::Binary(
            operator,
            if is_bounded { Overflow::Impossible } else { Overflow::Wraps },
            a,
            b,
        );
        let folded = a.constant().zip(b.constant()).and_then(|(a, b)| a.binary(operator, b, held));
        Ok(self.node(folded.map_or(form, Form::Constant), a.ty, at))
    }

    pub fn apply_unary(&self, operator: Unary, a: Node<'a>, at: Origin) -> Result<Node<'a>> {
        let held = held_as(a.ty, at)?;
        let folded = a.constant().and_then(|a| a.unary(operator, held));
        Ok(self.node(folded.map_or(Form::Unary(operator, a), Form::Constant), a.ty, at))
    }

    /// A comparison of two scalars of one type.
    pub fn compare(
        &self,
        relation: Relation,
        a: Node<'a>,
        b: Node<'a>,
        at: Origin,
    ) -> Result<Node<'a>> {
        let held = held_as(a.ty, at)?;
        Ok(match a.constant().zip(b.constant()).and_then(|(a, b)| a.compare(relation, b, held)) {
            Some(holds) => self.int(holds, at),
            None => self.node(Form::Compare(relation, a, b), self.types.int(), at),
        })
    }

    /// `+`, `-`, `~` or `!`.
    pub fn unary(&mut self, operator: &str, operand: Node<'a>, at: Origin) -> Result<Node<'a>> {
        let value = self.promoted(operand)?;
        match operator {
            "!" => self.compare_with_zero(value, true),
            _ if value.ty.lane().number().is_none() => {
                at.fail(format!("`{operator}` does not apply to `{}`", value.ty))
            }
            "~" => self.binary(Operator::XOR, value, self.int(-1, at), at),
            "-" if value.ty.lane().is_float() => {
                self.lanewise([value], value.ty, |this, [lane]| {
                    this.apply_unary(Unary::Negate, lane, at)
                })
            }
            "-" => self.binary(Operator::SUBTRACT, self.int(0, at), value, at),
            _ => Ok(value),
        }
    }

    pub fn binary(
        &mut self,
        operator: Operator,
        a: Node<'a>,
        b: Node<'a>,
        at: Origin,
    ) -> Result<Node<'a>> {
        let (a, b) = (self.promoted(a)?, self.promoted(b)?);
        let common = self
            .common_type(a.ty, b.ty)
            .map(|common| if operator.shifts() && common.is_integer() { a.ty } else { common });
        let is_address = |ty: Type| ty.pointee().is_some() || ty.is_integer();
        let result = match (operator, common) {
            (Operator::Logical { is_or }, _) => {
                let (a, b, decided) =
                    (self.condition(a)?, self.compare_with_zero(b, false)?, self.int(is_or, at));
                Some(if is_or {
                    self.choose(a, decided, b, at)
                } else {
                    self.choose(a, b, decided, at)
                })
            }
            _ if a.ty.is_vector() || b.ty.is_vector() => self.vector_binary(operator, a, b, at)?,
            (Operator::Arithmetic(choice), Some(ty)) => choice
                .for_type(ty)
                .map(|operator| {
                    self.apply(operator, self.convert(a, ty)?, self.convert(b, ty)?, at)
                })
                .transpose()?,
            (Operator::Comparison(choice), Some(ty)) => choice
                .for_type(ty)
                .map(|relation| {
                    self.compare(relation, self.convert(a, ty)?, self.convert(b, ty)?, at)
                })
                .transpose()?,
            (Operator::Comparison(choice), None) if is_address(a.ty) && is_address(b.ty) => {
                let ty = if a.ty.is_integer() { b.ty } else { a.ty };
                Some(self.compare(
                    choice.unsigned,
                    self.convert(a, ty)?,
                    self.convert(b, ty)?,
                    at,
                )?)
            }
            (Operator::ADD, None) if a.ty.is_integer() => {
                self.pointer_arithmetic(Binary::Add, b, a, at)?
            }
            (Operator::ADD, None) => self.pointer_arithmetic(Binary::Add, a, b, at)?,
            (Operator::SUBTRACT, None) => self.pointer_arithmetic(Binary::Subtract, a, b, at)?,
            _ => None,
        };
        self.bounded(result.ok_or_else(|| {
            at.fault(format!("the operator does not apply to `{}` and `{}`", a.ty, b.ty))
        })?)
    }

    fn pointer_arithmetic(
        &self,
        operator: Binary,
        pointer: Node<'a>,
        other: Node<'a>,
        at: Origin,
    ) -> Result<Option<Node<'a>>> {
        let Some(pointee) = pointer.ty.pointee() else { return Ok(None) };
        let word = self.types.word(true);
        let size = self.convert(self.size_of(pointee, at)?, word)?;
        if other.ty.is_integer() {
            let index = self.convert(other, word)?;
            let bytes = if size.integer() == Some(1) {
                index
            } else {
                self.apply(Binary::Multiply, index, size, at)?
            };
            return self.apply(operator, pointer, bytes, at).map(Some);
        } else if operator != Binary::Subtract || other.ty.pointee().is_none() {
            return Ok(None);
        }
        let bytes = self.convert(self.apply(operator, pointer, other, at)?, word)?;
        Ok(Some(match size.integer().map(|size| size as u64) {
            Some(1) => bytes,
            Some(size) if size.is_power_of_two() => self.apply(
                Binary::ShiftRightSigned,
                bytes,
                self.integer(size.ilog2().into(), word, at),
                at,
            )?,
            _ => self.apply(Binary::DivideSigned, bytes, size, at)?,
        }))
    }

    /// One of two values of one type.
    fn choose(
        &self,
        condition: Node<'a>,
        then: Node<'a>,
        otherwise: Node<'a>,
        at: Origin,
    ) -> Node<'a> {
        match condition.integer() {
            Some(0) => otherwise,
            Some(_) => then,
            None => self.node(Form::Conditional(condition, then, otherwise), then.ty, at),
        }
    }

    pub fn conditional(
        &mut self,
        condition: Node<'a>,
        then: Node<'a>,
        otherwise: Node<'a>,
        at: Origin,
    ) -> Result<Node<'a>> {
        let (a, b) = (self.promoted(then)?, self.promoted(otherwise)?);
        let ty =
            match (a.ty.pointee(), b.ty.pointee()) {
                _ if a.ty.is_void() || b.ty.is_void() => Type::VOID,
                (Some(_), Some(_)) if self.is_null(a) => b.ty,
                (Some(x), Some(y)) if !self.is_null(b) => self.types.pointer(self.types.qualified(
                    if x.is_like(y) { x } else { Type::VOID },
                    x.qualifiers | y.qualifiers,
                )),
                (Some(_), _) => a.ty,
                (_, Some(_)) => b.ty,
                _ => self.common_type(a.ty, b.ty).unwrap_or(a.ty),
            };
        let mut arm = |value: Node<'a>| {
            if ty.is_void() { self.cast(value, ty, at) } else { self.assignable(value, ty) }
        };
        let (a, b) = (arm(a)?, arm(b)?);
        self.bounded(self.choose(self.condition(condition)?, a, b, at))
    }
}
