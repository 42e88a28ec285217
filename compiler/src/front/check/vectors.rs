//! Operators on GNU C's vectors.

use super::{Checker, Operator};
use crate::front::sources::{Origin, Result};
use crate::front::tree::{Form, Initial, Node};
use crate::front::types::{Kind, Length, Type};
use crate::ir::Binary;

impl<'a> Checker<'a, '_> {
    /// What `operate` makes of values, or of each lane of vectors that live in memory.
    pub fn lanewise<const N: usize>(
        &mut self,
        operands: [Node<'a>; N],
        ty: Type<'a>,
        operate: impl FnOnce(&mut Self, [Node<'a>; N]) -> Result<Node<'a>>,
    ) -> Result<Node<'a>> {
        if !matches!(ty.kind, Kind::Vector(.., None)) {
            return operate(self, operands);
        }
        self.each_lane(operands, ty, operate)
    }

    /// A vector, each lane of which is what `operate` makes of that lane of `operands`.
    pub fn each_lane<const N: usize>(
        &mut self,
        operands: [Node<'a>; N],
        ty: Type<'a>,
        operate: impl FnOnce(&mut Self, [Node<'a>; N]) -> Result<Node<'a>>,
    ) -> Result<Node<'a>> {
        let held = self
            .types
            .arena
            .alloc(operands.map(|operand| (self.locals.push(operand.ty.lane()), operand)));
        let lane = operate(
            self,
            held.map(|(local, operand)| {
                self.node(Form::Held(local), operand.ty.lane(), operand.at)
            }),
        )?;
        Ok(self.node(
            Form::Lanewise(held, self.convert(lane, ty.lane())?),
            ty.unqualified(),
            lane.at,
        ))
    }

    /// The lanes that those of `mask` pick from one vector, or from two that are laid end to end.
    pub fn shuffle(
        &mut self,
        vectors: &[Node<'a>],
        mask: Node<'a>,
        at: Origin,
    ) -> Result<Node<'a>> {
        let (ty, mask) = (vectors[0].ty.unqualified(), self.value(mask)?);
        let (lanes, size) = match (ty.kind, mask.ty.kind, ty.size()) {
            (Kind::Vector(_, lanes, _), Kind::Vector(pick, picks, _), Some(size))
                if lanes == picks && pick.is_integer() =>
            {
                (u64::from(lanes) * vectors.len() as u64, size)
            }
            _ => return at.fail("expected vectors, and a mask with an integer for each lane"),
        };
        let initials = (0..).zip(vectors).map(|(index, &vector)| {
            Ok(Initial {
                offset: index * size,
                bits: None,
                ty,
                value: self.assignable(vector, ty)?,
            })
        });
        let initials = self.types.arena.alloc_slice_copy(&initials.collect::<Result<Vec<_>>>()?);
        let all = self.types.array(ty.lane(), Length::Fixed(lanes)).aligned(ty.alignment());
        let local = self.locals.push(all);
        let table = self.value(self.node(Form::Literal(local, initials), all, at))?;
        self.holding(table, |this, table| {
            this.each_lane([mask], ty, |this, [pick]| {
                let index = this.binary(Operator::AND, pick, this.int(lanes - 1, at), at)?;
                this.subscript(table, index, at).and_then(|lane| this.value(lane))
            })
        })
    }

    /// An operator of which at least one operand is a vector, if it applies.
    pub(super) fn vector_binary(
        &mut self,
        operator: Operator,
        a: Node<'a>,
        b: Node<'a>,
        at: Origin,
    ) -> Result<Option<Node<'a>>> {
        let ty = if a.ty.is_vector() { a.ty } else { b.ty };
        let Kind::Vector(lane, lanes, held) = ty.kind else { return Ok(None) };
        let widen = |operand: Node<'a>| match operand.ty.kind {
            Kind::Vector(other, count, _) if count == lanes && other.value() == lane.value() => {
                Ok(Some(self.reinterpret(operand, ty)))
            }
            Kind::Number(_) if held.is_some() => {
                Ok(Some(self.node(Form::Splat(self.convert(operand, *lane)?), ty, at)))
            }
            Kind::Number(_) => self.convert(operand, *lane).map(Some),
            _ => Ok(None),
        };
        let (Some(a), Some(b)) = (widen(a)?, widen(b)?) else { return Ok(None) };
        match operator {
            Operator::Arithmetic(choice) => choice
                .for_type(ty)
                .map(|operator| {
                    self.lanewise([a, b], ty, |this, [a, b]| this.apply(operator, a, b, at))
                })
                .transpose(),
            Operator::Comparison(choice) => {
                let (Some(relation), Some(mask)) = (
                    choice.for_type(ty),
                    lane.size().and_then(|size| self.types.sized(size, true)),
                ) else {
                    return Ok(None);
                };
                let masks = self.types.vector(mask, lanes);
                let compare = |this: &mut Self, [a, b]: [Node<'a>; 2]| match held {
                    Some(_) => Ok(this.node(Form::Compare(relation, a, b), masks, at)),
                    None => this.apply(
                        Binary::Subtract,
                        this.int(0, at),
                        this.compare(relation, a, b, at)?,
                        at,
                    ),
                };
                self.lanewise([a, b], masks, compare).map(Some)
            }
            Operator::Logical { .. } => Ok(None),
        }
    }
}
