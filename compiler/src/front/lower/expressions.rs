//! The values of expressions.

use super::Lowering;
use super::places::Place;
use crate::front::check::conversion;
use crate::front::tree::{Form, LocalId, Node};
use crate::front::types::{Kind, Qualifiers, Type};
use crate::ir::{self, Binary, BlockId, Constant, Conversion, ExitKind, Op, Relation, Value};

/// A vector in memory with more lanes than this is computed in a loop.
const UNROLLED_LANES: u32 = 16;

impl<'a> Lowering<'a, '_> {
    /// How an expression's value is held: an aggregate's as its address, and `void` as any word.
    fn held(&self, ty: Type<'a>) -> ir::Type {
        ty.value().unwrap_or(self.model.pointer)
    }

    pub(super) fn undefined(&mut self, ty: Type<'a>) -> Value {
        self.ir.function.floating(Op::Undefined, self.held(ty))
    }

    fn operate<const N: usize>(
        &mut self,
        op: Op,
        node: Node<'a>,
        operands: [Node<'a>; N],
    ) -> Value {
        let operands = operands.map(|operand| self.value(operand));
        self.locate(node.at);
        self.ir.push(op, self.held(node.ty), &operands)
    }

    pub(super) fn value(&mut self, node: Node<'a>) -> Value {
        let held = self.held(node.ty);
        match node.form {
            Form::Constant(constant) => self.ir.function.constant(constant, held),
            Form::Global(_)
            | Form::String(_)
            | Form::Local(_)
            | Form::Dereference(_)
            | Form::Member(..)
            | Form::Literal(..) => self.place(node).address,
            Form::Address(place) => self.place(place).address,
            Form::Read(place) => {
                let place = self.place(place);
                self.locate(node.at);
                self.read(place)
            }
            Form::Convert(operand) => {
                let value = self.value(operand);
                self.convert(value, operand.ty, node.ty)
            }
            Form::Splat(lane) => self.operate(Op::Splat, node, [lane]),
            Form::Unary(operator, a) => self.operate(Op::Unary(operator), node, [a]),
            Form::Binary(operator, overflow, a, b) => {
                self.operate(Op::Binary(operator, overflow), node, [a, b])
            }
            Form::Compare(relation, a, b) => self.operate(Op::Compare(relation), node, [a, b]),
            Form::Conditional(condition, then, otherwise) => {
                let [first, second, end] = [(); 3].map(|()| self.ir.function.add_block());
                self.branch(condition, first, second);
                for (block, arm) in [(first, then), (second, otherwise)] {
                    self.ir.block = block;
                    let value = self.value(arm);
                    self.ir.jump(end, &[value]);
                }
                self.ir.block = end;
                self.ir.function.add_parameter(end, held)
            }
            Form::Expect(value, _) => self.value(value),
            Form::Comma(first, second) => {
                self.value(first);
                self.value(second)
            }
            Form::Assign(target, source) => self.assign(
                |this| {
                    let place = this.place(target);
                    this.locate(node.at);
                    place
                },
                source,
            ),
            Form::Update { target, old, new, is_postfix } => {
                let place = self.place(target);
                let before = self.read(place);
                self.locals.insert(old, before);
                let after = self.assign(|_| place, new);
                if is_postfix { before } else { after }
            }
            Form::Let(local, value, body) => {
                let value = self.value(value);
                self.locals.insert(local, value);
                self.value(body)
            }
            Form::Held(local) => self.locals[&local],
            Form::Lanewise(operands, lane) => self.lanewise(node.ty, operands, lane),
            Form::Call(callee, function, arguments) => self.call(node, callee, function, arguments),
            Form::Statements(statements, value) => {
                statements.iter().for_each(|statement| self.statement(statement));
                value.map(|value| self.value(value)).unwrap_or_else(|| self.undefined(node.ty))
            }
            Form::StartVariadic(list) => {
                let list = self.value(list);
                self.around.target.start_variadic(&mut self.ir, list);
                self.undefined(node.ty)
            }
            Form::NextVariadic(list) => {
                let (list, ty) = (
                    self.value(list),
                    node.ty.pointee().expect("it is the address of the argument"),
                );
                self.around.target.next_variadic(&mut self.ir, list, &ty.shape())
            }
            Form::Allocate(size) => self.allocate(size, 1),
            Form::ReturnAddress => self.ir.push(Op::ReturnAddress, held, &[]),
            Form::FrameAddress => self.ir.function.floating(Op::IncomingArea, held),
            Form::RegisterVariables(first, variables) => {
                self.request_registers(first, variables);
                self.undefined(node.ty)
            }
            Form::Unreachable => {
                self.ir.exit(ExitKind::Unreachable, &[], Vec::new());
                self.go_nowhere();
                self.undefined(node.ty)
            }
        }
    }

    pub(super) fn convert(&mut self, value: Value, from: Type<'a>, to: Type<'a>) -> Value {
        match (conversion(from, to), from.value(), to.value()) {
            _ if to.is_void() => self.undefined(to),
            (Some(how), _, Some(held)) => self.ir.convert(how, value, held),
            (_, Some(_), None) => self.in_memory(value, from),
            (_, None, Some(_)) => {
                let ty = self
                    .around
                    .check
                    .types
                    .qualified(to.aligned(from.alignment()), Qualifiers::MAY_ALIAS);
                self.read(Place { address: value, ty, bits: None, member: None })
            }
            _ => value,
        }
    }

    /// Ends the block with a jump to `then` if the integer is not zero, and otherwise to `otherwise`.
    pub(super) fn branch(&mut self, condition: Node<'a>, then: BlockId, otherwise: BlockId) {
        match condition.form {
            Form::Constant(constant) => {
                self.ir.jump(if constant == Constant::Integer(0) { otherwise } else { then }, &[])
            }
            Form::Compare(Relation::NotEqual, inner, zero) if zero.integer() == Some(0) => {
                self.branch(inner, then, otherwise)
            }
            Form::Compare(Relation::Equal, inner, zero) if zero.integer() == Some(0) => {
                self.branch(inner, otherwise, then)
            }
            Form::Convert(inner)
                if matches!(
                    conversion(inner.ty, condition.ty),
                    Some(Conversion::SignExtend | Conversion::ZeroExtend)
                ) || inner.ty.is_scalar() && inner.ty.value() == condition.ty.value() =>
            {
                self.branch(inner, then, otherwise)
            }
            Form::Expect(inner, holds) => {
                let unusual = self.ir.function.add_block();
                if holds {
                    self.branch(inner, then, unusual)
                } else {
                    self.branch(inner, unusual, otherwise)
                }
                self.ir.block = unusual;
                self.ir.function.blocks[unusual].is_cold = true;
                self.ir.jump(if holds { otherwise } else { then }, &[]);
            }
            Form::Comma(first, second) => {
                self.value(first);
                self.branch(second, then, otherwise);
            }
            Form::Conditional(test, a, b) => {
                let arms = [a, b].map(|arm| match arm.integer() {
                    Some(value) => (if value == 0 { otherwise } else { then }, None),
                    None => (self.ir.function.add_block(), Some(arm)),
                });
                self.branch(test, arms[0].0, arms[1].0);
                for (block, arm) in arms.into_iter().filter_map(|(block, arm)| Some((block, arm?)))
                {
                    self.ir.block = block;
                    self.branch(arm, then, otherwise);
                }
            }
            _ => {
                let value = self.value(condition);
                self.locate(condition.at);
                self.ir.branch(value, then, otherwise);
            }
        }
    }

    /// The address of more stack.
    pub(super) fn allocate(&mut self, size: Node<'a>, alignment: u64) -> Value {
        let (unit, size) = (self.model.stack_alignment as i64, self.value(size));
        let slack = (alignment as i64 - unit).max(0);
        let size = self.ir.with_constant(Binary::Add, size, slack + unit - 1);
        let size = self.ir.with_constant(Binary::And, size, -unit);
        let start = self.ir.push(Op::Allocate, self.model.pointer, &[size]);
        if slack == 0 {
            return start;
        }
        let inside = self.ir.offset(start, slack);
        self.ir.with_constant(Binary::And, inside, -(alignment as i64))
    }

    fn lanewise(
        &mut self,
        ty: Type<'a>,
        operands: &[(LocalId, Node<'a>)],
        lane: Node<'a>,
    ) -> Value {
        let Kind::Vector(_, lanes, _) = ty.kind else { unreachable!("it has lanes") };
        let sources: Vec<_> = operands
            .iter()
            .map(|&(_, operand)| {
                if operand.ty.is_vector() {
                    self.place(operand).address
                } else {
                    self.value(operand)
                }
            })
            .collect();
        let (result, word) = (self.temporary(ty), self.model.pointer);
        let compute = |this: &mut Self, index: Value| {
            let lane_of = |this: &mut Self, vector: Value, ty: Type<'a>| {
                let types = this.around.check.types;
                let (ty, size) = (
                    types.qualified(
                        types.loosened(ty.lane(), ty.alignment()),
                        Qualifiers::MAY_ALIAS,
                    ),
                    ty.lane().size().unwrap_or(1) as i64,
                );
                let offset = match this.ir.function.as_integer(index) {
                    Some(index) => this.ir.integer(word, index * size),
                    None => this.ir.with_constant(Binary::Multiply, index, size),
                };
                Place {
                    address: this.ir.binary(Binary::Add, vector, offset),
                    ty,
                    bits: None,
                    member: None,
                }
            };
            for (&(local, operand), &source) in operands.iter().zip(&sources) {
                let place = operand.ty.is_vector().then(|| lane_of(this, source, operand.ty));
                let value = place.map_or(source, |place| this.read(place));
                this.locals.insert(local, value);
            }
            this.assign(|this| lane_of(this, result.address, ty), lane);
        };
        // A vector unit does a loop of that many quicker.
        if lanes < UNROLLED_LANES
            || lanes == UNROLLED_LANES && self.around.target.vector_bits() == 0
        {
            (0..lanes).for_each(|index| {
                let index = self.ir.integer(word, index.into());
                compute(self, index)
            });
        } else {
            let ([body, end], [first, count]) = (
                [(); 2].map(|()| self.ir.function.add_block()),
                [0, lanes].map(|value| self.ir.integer(word, value.into())),
            );
            self.ir.jump(body, &[first]);
            self.ir.block = body;
            let index = self.ir.function.add_parameter(body, word);
            compute(self, index);
            let next = self.ir.with_constant(Binary::Add, index, 1);
            let has_more = self.ir.compare(Relation::NotEqual, next, count);
            self.ir.branch(has_more, ir::Edge { to: body, arguments: vec![next] }, end);
            self.ir.block = end;
        }
        self.read(result)
    }
}
