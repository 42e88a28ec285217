//! Expressions.

use super::Parser;
use super::scope::{Meaning, Space};
use crate::front::check::{Operator, binary_operator, held_as};
use crate::front::lex::{Kind, Token};
use crate::front::sources::{Fault, Origin, Result};
use crate::front::tree::{Form, Initial, Node};
use crate::front::types::{self, Length, Type};

impl<'a> Parser<'a, '_> {
    pub(super) fn expression(&mut self) -> Result<Node<'a>> {
        let mut left = self.assignment()?;
        while self.eat(",") {
            let right = self.assignment()?;
            left = self
                .check
                .bounded(self.check.sequence(self.check.value(left)?, self.check.value(right)?))?;
        }
        Ok(left)
    }

    pub(super) fn assignment(&mut self) -> Result<Node<'a>> {
        let target = self.conditional()?;
        let token = *self.peek();
        let Some(text) = token.text.strip_suffix('=').filter(|_| token.kind == Kind::Punctuator)
        else {
            return Ok(target);
        };
        self.take();
        let value = self.nested(Self::assignment)?;
        match binary_operator(text) {
            Some((_, operator)) => self.check.update(operator, target, value, false, token.at),
            None => self.check.assign(target, value, token.at),
        }
    }

    pub(super) fn integer_constant(&mut self) -> Result<i128> {
        let (at, node) = (self.at(), self.conditional()?);
        node.integer().ok_or_else(|| at.fault("expected an integer constant"))
    }

    /// An integer constant from 0 to `most`.
    pub(super) fn count(&mut self, most: u64) -> Result<u64> {
        let (at, value) = (self.at(), self.integer_constant()?);
        u64::try_from(value)
            .ok()
            .filter(|&count| count <= most)
            .ok_or_else(|| at.fault(format!("expected 0 to {most}, and found {value}")))
    }

    fn conditional(&mut self) -> Result<Node<'a>> {
        let (condition, at) = (self.binary(0)?, self.at());
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = (!self.sees(":")).then(|| self.nested(Self::expression)).transpose()?;
        self.expect(":")?;
        let otherwise = self.nested(Self::conditional)?;
        match then {
            Some(then) => self.check.conditional(condition, then, otherwise, at),
            None => self.check.holding(self.check.value(condition)?, |check, held| {
                check.conditional(held, held, otherwise, at)
            }),
        }
    }

    fn binary(&mut self, least: u8) -> Result<Node<'a>> {
        let mut left = self.unary()?;
        while let Some((precedence, operator)) =
            binary_operator(self.peek().text).filter(|&(precedence, _)| precedence >= least)
        {
            let (at, right) = (self.take().at, self.binary(precedence + 1)?);
            left = self.check.binary(operator, left, right, at)?;
        }
        Ok(left)
    }

    fn step(&mut self, token: &Token, target: Node<'a>, is_postfix: bool) -> Result<Node<'a>> {
        let operator = if token.text == "++" { Operator::ADD } else { Operator::SUBTRACT };
        self.check.update(operator, target, self.check.int(1, token.at), is_postfix, token.at)
    }

    /// Reads a cast or a unary expression.
    fn unary(&mut self) -> Result<Node<'a>> {
        let (token, at) = (*self.peek(), self.at());
        match token.text {
            "(" if self.sees_type(1) => self.with_sizes(|this| {
                let ty = this.parenthesised(Self::type_name)?;
                if this.sees("{") {
                    this.compound_literal(ty, at)
                } else if this.sees_vector_operands(ty) {
                    this.nested(|this| this.vector_literal_or_cast(ty, at))
                } else {
                    this.nested(Self::unary).and_then(|operand| this.check.cast(operand, ty, at))
                }
            }),
            "sizeof" | "_Alignof" => self.with_sizes(Self::size_or_alignment),
            "&&" => {
                let name = self.expect("&&").and_then(|()| self.name())?;
                let place = self
                    .label_address(&name)
                    .map(|symbol| self.check.node(Form::Global(symbol), Type::VOID, at))?;
                Ok(self.check.pointer_to(place, Type::VOID))
            }
            "++" | "--" | "&" | "*" | "+" | "-" | "~" | "!" | "__extension__" => {
                self.take();
                let operand = self.nested(Self::unary)?;
                match token.text {
                    "++" | "--" => self.step(&token, operand, false),
                    "&" => self.check.address(operand, at),
                    "*" => self.check.dereference(operand, at),
                    "__extension__" => Ok(operand),
                    operator => self.check.unary(operator, operand, at),
                }
            }
            _ => self.primary().and_then(|primary| self.postfix(primary)),
        }
    }

    /// Reads an expression that names a type, and works out first the sizes that the type needs.
    pub(super) fn with_sizes(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<Node<'a>>,
    ) -> Result<Node<'a>> {
        let (outer, node) = (self.sizes.len(), read(self)?);
        let sizes = self.sizes.split_off(outer.min(self.sizes.len()));
        sizes
            .into_iter()
            .try_rfold(node, |rest, size| Ok(self.check.sequence(size, self.check.value(rest)?)))
    }

    fn size_or_alignment(&mut self) -> Result<Node<'a>> {
        let (keyword, mut operand) = (self.take(), None);
        let ty = if self.sees("(") && self.sees_type(1) {
            let ty = self.parenthesised(Self::type_name)?;
            if self.sees("{") { self.compound_literal(ty, keyword.at)?.ty } else { ty }
        } else {
            operand.insert(self.nested(Self::unary)?).ty
        };
        if keyword.text == "_Alignof" {
            return Ok(self.check.integer(
                ty.alignment().into(),
                self.types.word(false),
                keyword.at,
            ));
        }
        let size = self.check.size_of(ty, keyword.at)?;
        match operand.filter(|_| matches!(ty.kind, types::Kind::Array(_, Length::Variable(_)))) {
            Some(array) => Ok(self.check.sequence(self.check.value(array)?, size)),
            None => Ok(size),
        }
    }

    fn compound_literal(&mut self, ty: Type<'a>, at: Origin) -> Result<Node<'a>> {
        let (ty, initials) = self.initialiser(ty)?;
        let local = self.check.locals.push(ty);
        self.postfix(self.check.node(
            Form::Literal(local, self.types.arena.alloc_slice_copy(&initials)),
            ty,
            at,
        ))
    }

    /// Whether parentheses follow that may hold the lanes of a vector, in AltiVec's way.
    fn sees_vector_operands(&self, ty: Type<'a>) -> bool {
        let is_held = ty.is_vector() && ty.value().is_some();
        is_held && self.sees("(") && !self.sees_type(1) && self.ahead(1).text != "{"
    }

    /// Reads a constant for each lane of `ty` or a number for all, or else the operand of a cast.
    fn vector_literal_or_cast(&mut self, ty: Type<'a>, at: Origin) -> Result<Node<'a>> {
        let first = self.expect("(").and_then(|()| self.assignment())?;
        let mut operands = vec![first];
        while self.eat(",") {
            operands.push(self.assignment()?);
        }
        self.expect(")")?;
        if operands.iter().any(|operand| operand.constant().is_none() || operand.ty.is_vector()) {
            let operand = operands[1..].iter().try_fold(first, |left, &right| {
                let both = self.check.sequence(self.check.value(left)?, self.check.value(right)?);
                self.check.bounded(both)
            })?;
            let operand = self.postfix(operand).and_then(|operand| self.check.value(operand))?;
            return match (operand.ty.number(), operands.len()) {
                (Some(_), 1) => Ok(self.check.node(
                    Form::Splat(self.check.convert(operand, ty.lane())?),
                    ty,
                    at,
                )),
                (Some(_), _) => at.fail("lanes in parentheses must be constants; use braces"),
                (None, _) => self.check.cast(operand, ty, at),
            };
        }
        let (lane, size) = (ty.lane(), ty.lane().size().unwrap_or(1));
        let lanes = ty.size().unwrap_or(0) / size;
        if ![1, lanes].contains(&(operands.len() as u64)) {
            return at.fail(format!("`{ty}` needs {lanes} constants, or one for all its lanes"));
        }
        let initials = (0..lanes).zip(operands.iter().cycle()).map(|(index, &operand)| {
            let value = self.check.assignable(operand, lane)?;
            Ok(Initial { offset: index * size, bits: None, ty: lane, value })
        });
        let initials = self.types.arena.alloc_slice_copy(&initials.collect::<Result<Vec<_>>>()?);
        let local = self.check.locals.push(ty);
        Ok(self.check.node(Form::Literal(local, initials), ty, at))
    }

    fn postfix(&mut self, mut node: Node<'a>) -> Result<Node<'a>> {
        while matches!(self.peek().text, "[" | "(" | "." | "->" | "++" | "--") {
            let token = self.take();
            node = match token.text {
                "[" => {
                    let index = self.nested(Self::expression)?;
                    self.expect("]").and_then(|()| self.check.subscript(node, index, token.at))
                }
                "(" => self
                    .nested(|this| this.list(")", Self::assignment))
                    .and_then(|arguments| self.call(node, arguments)),
                "." | "->" => {
                    let (name, whole) = (
                        self.name()?,
                        if token.text == "." {
                            node
                        } else {
                            self.check.dereference(node, token.at)?
                        },
                    );
                    self.check.member(whole, name.text, name.at)
                }
                _ => self.step(&token, node, true),
            }
            .and_then(|node| self.check.bounded(node))?;
        }
        Ok(node)
    }

    /// Checks that values of a type can be arguments and results.
    pub(super) fn check_passable(&self, ty: Type<'a>, at: Origin) -> Result {
        match ty.size() {
            None => at.fail(format!("the size of `{ty}` is not known")),
            Some(_) if ty.is_scalar() => held_as(ty, at).map(drop),
            Some(_) => Ok(()),
        }
    }

    fn call(&mut self, callee: Node<'a>, mut arguments: Vec<Node<'a>>) -> Result<Node<'a>> {
        let (at, callee) = (callee.at, self.check.value(callee)?);
        let function = callee
            .ty
            .pointee()
            .and_then(Type::function)
            .ok_or_else(|| at.fault(format!("`{}` cannot be called", callee.ty)))?;
        let parameters = function.parameters.unwrap_or_default();
        if arguments.len() < parameters.len()
            || arguments.len() > parameters.len()
                && function.parameters.is_some()
                && !function.is_variadic
        {
            return at.fail(format!(
                "the function takes {} arguments, and is given {}",
                parameters.len(),
                arguments.len()
            ));
        }
        for (index, argument) in arguments.iter_mut().enumerate() {
            let value = self.check.value(argument)?;
            let ty = parameters.get(index).copied().unwrap_or(self.check.passed_type(value.ty));
            self.check_passable(ty, value.at)?;
            *argument = self.check.assignable(value, ty)?;
        }
        if !function.result.is_void() {
            self.check_passable(function.result, at)?;
        }
        let arguments = self.types.arena.alloc_slice_copy(&arguments);
        let call = self.check.node(Form::Call(callee, function, arguments), function.result, at);
        Ok(self.absolute_value(call)?.unwrap_or(call))
    }

    fn primary(&mut self) -> Result<Node<'a>> {
        match (self.peek().kind, self.peek().text) {
            (Kind::Number, _) => {
                let token = self.take();
                self.number(&token)
            }
            (Kind::Character, _) => {
                let token = self.take();
                self.character(&token)
            }
            (Kind::String, _) => self.string(),
            (_, "(") if self.ahead(1).text == "{" => self.parenthesised(Self::statement_expression),
            (_, "(") => self.parenthesised(Self::expression),
            (_, "_Generic") => {
                self.take();
                self.parenthesised(Self::generic_selection)
            }
            (_, "_Complex") => self.at().unsupported("_Complex"),
            _ if self.sees_name() => {
                let name = self.take();
                self.identifier(&name)
            }
            _ => self.peek().unexpected("an expression"),
        }
    }

    fn identifier(&mut self, name: &Token<'a>) -> Result<Node<'a>> {
        match self.scopes.find(Space::Ordinary, name.text) {
            Some(Meaning::Local(local, _)) => Ok(self.check.local(local, name.at)),
            Some(Meaning::Global(symbol, ty)) => {
                Ok(self.check.node(Form::Global(symbol), ty, name.at))
            }
            Some(Meaning::Enumerator(value, ty)) => Ok(self.check.integer(value, ty, name.at)),
            Some(_) => name.unexpected("an expression"),
            None if matches!(name.text, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") => {
                Ok(self.string_of(
                    self.current.name.bytes().map(u32::from).collect(),
                    self.types.char(),
                    name.at,
                ))
            }
            None if !self.sees("(") => Err(self.undeclared(name, "variable")),
            None if name.text.starts_with("__builtin_") => {
                self.with_sizes(|this| this.parenthesised(|this| this.builtin(name)))
            }
            None if name.text == "regVar" => {
                self.parenthesised(|this| this.register_variables(name.at))
            }
            None if name.text.starts_with("__sync_") || name.text.starts_with("__atomic_") => {
                name.at.unsupported(name.text)
            }
            None => self.declare_implicitly(name).and_then(|()| self.identifier(name)),
        }
    }

    pub(super) fn undeclared(&self, name: &Token, kind: &str) -> Fault {
        name.at
            .fault(format!("there is no {kind} {}", name.describe()))
            .help(cyclade_assembler::suggestion(name.text, self.scopes.names()))
    }

    fn generic_selection(&mut self) -> Result<Node<'a>> {
        let control = self.assignment()?;
        let ty = if control.bits().is_some() { control.ty } else { self.check.value(control)?.ty };
        let (mut chosen, mut fallback) = (None, None);
        while self.eat(",") {
            let candidate = (!self.eat("default")).then(|| self.type_name()).transpose()?;
            let value = self.expect(":").and_then(|()| self.assignment())?;
            match candidate {
                Some(candidate) if candidate.is_compatible(ty.unqualified()) => {
                    chosen = chosen.or(Some(value))
                }
                Some(_) => {}
                None => fallback = Some(value),
            }
        }
        chosen
            .or(fallback)
            .ok_or_else(|| control.at.fault(format!("the selection has no case for `{ty}`")))
    }
}
