//! The built-in functions that cannot be written in C. The rest are in `builtins.h`.

use super::Parser;
use crate::front::lex::Token;
use crate::front::sources::Result;
use crate::front::tree::{Expression, Form, Node};
use crate::front::types::{Kind, Rank, Type};
use crate::ir::{Linkage, Relation, Unary};

/// The operators on numbers, by their names and the types that they take.
const OPERATORS: [(&str, Unary, Rank); 17] = [
    ("clz", Unary::CountLeadingZeros, Rank::Int),
    ("clzl", Unary::CountLeadingZeros, Rank::Long),
    ("clzll", Unary::CountLeadingZeros, Rank::LongLong),
    ("ctz", Unary::CountTrailingZeros, Rank::Int),
    ("ctzl", Unary::CountTrailingZeros, Rank::Long),
    ("ctzll", Unary::CountTrailingZeros, Rank::LongLong),
    ("popcount", Unary::CountOnes, Rank::Int),
    ("popcountl", Unary::CountOnes, Rank::Long),
    ("popcountll", Unary::CountOnes, Rank::LongLong),
    ("bswap16", Unary::SwapBytes, Rank::Short),
    ("bswap32", Unary::SwapBytes, Rank::Int),
    ("bswap64", Unary::SwapBytes, Rank::LongLong),
    ("fabsf", Unary::Absolute, Rank::Float),
    ("fabs", Unary::Absolute, Rank::Double),
    ("fabsl", Unary::Absolute, Rank::LongDouble),
    ("sqrtf", Unary::SquareRoot, Rank::Float),
    ("sqrt", Unary::SquareRoot, Rank::Double),
];

/// GCC's number for a kind of type.
fn type_class(ty: Type) -> i32 {
    match ty.kind {
        Kind::Void => 0,
        Kind::Number(_) if ty.is_float() => 8,
        Kind::Number(_) => 1,
        Kind::Pointer(..) | Kind::Array(..) | Kind::Function(_) => 5,
        Kind::Record(record) => 12 + i32::from(record.is_union),
        Kind::Vector(..) => -1,
    }
}

impl<'a> Parser<'a, '_> {
    /// What a call comes to, if it is of the C library's `abs` or one of its kin.
    pub(super) fn absolute_value(&mut self, call: Node<'a>) -> Result<Option<Node<'a>>> {
        let Form::Call(callee, _, &[operand]) = call.form else { return Ok(None) };
        let Form::Address(&Expression { form: Form::Global(symbol), .. }) = callee.form else {
            return Ok(None);
        };
        let (symbol, at) = (&self.statics.module.symbols[symbol], call.at);
        let rank = match &*symbol.name {
            _ if symbol.is_defined || symbol.linkage != Linkage::External => return Ok(None),
            "abs" => Rank::Int,
            "labs" => Rank::Long,
            "llabs" => Rank::LongLong,
            "fabsf" => Rank::Float,
            "fabs" => Rank::Double,
            _ => return Ok(None),
        };
        let ty = self.types.number(rank, true);
        if !self.reading.knows_library || !call.ty.is_like(ty) || !operand.ty.is_like(ty) {
            return Ok(None);
        } else if ty.is_float() {
            return self.check.apply_unary(Unary::Absolute, operand, at).map(Some);
        }
        let unsigned = self.types.number(rank, false);
        let absolute = self.check.holding(operand, |check, held| {
            let is_negative = check.compare(Relation::Less, held, check.integer(0, ty, at), at)?;
            let negated = check.unary("-", check.convert(held, unsigned)?, at)?;
            check.conditional(is_negative, check.convert(negated, ty)?, held, at)
        });
        absolute.map(Some)
    }

    /// Reads the arguments of a built-in function.
    pub(super) fn builtin(&mut self, name: &Token<'a>) -> Result<Node<'a>> {
        let (at, word, address) = (name.at, self.types.word(false), self.types.pointer(Type::VOID));
        Ok(match &name.text["__builtin_".len()..] {
            "va_start" if !self.current.ty.is_some_and(|function| function.is_variadic) => {
                return at.fail("the function has no `...`");
            }
            "va_start" => {
                let list = self.variadic_list()?;
                self.eat(",").then(|| self.assignment()).transpose()?;
                self.check.node(Form::StartVariadic(list), Type::VOID, at)
            }
            "va_arg" => {
                let (list, ty) = (self.variadic_list()?, self.next_type()?);
                let passed = self.check.passed_type(ty);
                self.check_passable(passed, at)?;
                let place = self.check.dereference(
                    self.check.node(Form::NextVariadic(list), self.types.pointer(passed), at),
                    at,
                )?;
                self.check.assignable(place, ty)?
            }
            "offsetof" => {
                let ty = self.type_name()?;
                let mut place = self
                    .check
                    .dereference(self.check.integer(0, self.types.pointer(ty), at), at)?;
                while self.eat(",") || self.eat(".") || self.sees("[") {
                    place = match self.eat("[") {
                        true => self.expression().and_then(|index| {
                            self.expect("]").and_then(|()| self.check.subscript(place, index, at))
                        }),
                        false => self
                            .name()
                            .and_then(|name| self.check.member(place, name.text, name.at)),
                    }?;
                }
                self.check.convert(self.check.address(place, at)?, word)?
            }
            "types_compatible_p" => {
                let (a, b) = (self.type_name()?, self.next_type()?);
                self.check.int(a.is_like(b), at)
            }
            "choose_expr" => {
                let (choice, then, otherwise) =
                    (self.integer_constant()?, self.next_argument()?, self.next_argument()?);
                if choice != 0 { then } else { otherwise }
            }
            "constant_p" => {
                let operand = self.assignment()?;
                self.check.int(matches!(operand.form, Form::Constant(_) | Form::String(_)), at)
            }
            "expect" => {
                let (value, expected) = (self.assignment()?, self.next_argument()?);
                let value = self.check.assignable(value, self.types.number(Rank::Long, true))?;
                match expected.integer() {
                    Some(_) if value.constant().is_some() => value,
                    Some(expected) => {
                        self.check.node(Form::Expect(value, expected != 0), value.ty, at)
                    }
                    None => self.check.sequence(self.check.value(expected)?, value),
                }
            }
            "unreachable" => self.check.node(Form::Unreachable, Type::VOID, at),
            "alloca" => {
                let size = self.assignment().and_then(|size| self.check.assignable(size, word))?;
                self.current.body.allocates = true;
                self.check.node(Form::Allocate(size), address, at)
            }
            "return_address" | "frame_address" if self.integer_constant()? != 0 => {
                return at.unsupported(&format!("{} of a level other than 0", name.text));
            }
            "return_address" => self.check.node(Form::ReturnAddress, address, at),
            "frame_address" => self.check.node(Form::FrameAddress, address, at),
            "classify_type" => {
                let value = self.assignment().and_then(|operand| self.check.value(operand))?;
                self.check.int(type_class(value.ty), at)
            }
            "shuffle" => {
                let mut vectors = vec![self.assignment()?, self.next_argument()?];
                vectors.extend(self.eat(",").then(|| self.assignment()).transpose()?);
                let mask = vectors.pop().expect("there are two or three");
                self.check.shuffle(&vectors, mask, at)?
            }
            "convertvector" => {
                let (vector, ty) = (
                    self.assignment().and_then(|vector| self.check.value(vector))?,
                    self.next_type()?,
                );
                if !matches!((vector.ty.kind, ty.kind), (Kind::Vector(_, from, _), Kind::Vector(_, to, _)) if from == to)
                {
                    return at.fail("expected two vectors with as many lanes");
                }
                self.check.each_lane([vector], ty, |_, [lane]| Ok(lane))?
            }
            operation => {
                let Some(&(_, operator, rank)) =
                    OPERATORS.iter().find(|(known, ..)| *known == operation)
                else {
                    return at.unsupported(name.text);
                };
                let operand = self.assignment().and_then(|operand| {
                    self.check.assignable(operand, self.types.number(rank, rank >= Rank::Float))
                })?;
                let result = self.check.apply_unary(operator, operand, at)?;
                if operator == Unary::SwapBytes || rank >= Rank::Float {
                    result
                } else {
                    self.check.convert(result, self.types.int())?
                }
            }
        })
    }

    fn next_argument(&mut self) -> Result<Node<'a>> {
        self.expect(",").and_then(|()| self.assignment())
    }

    fn next_type(&mut self) -> Result<Type<'a>> {
        self.expect(",").and_then(|()| self.type_name())
    }

    /// The address of a `va_list`. One that is an array of a structure is its own address.
    fn variadic_list(&mut self) -> Result<Node<'a>> {
        let list = self.assignment()?;
        let value = self.check.value(list)?;
        match value.ty.pointee().and_then(Type::layout) {
            Some(_) => Ok(value),
            None => self.check.address(list, list.at),
        }
    }
}
