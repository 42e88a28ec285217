//! `regVar(slot, names…)`, which asks for variables to be kept in registers.

use super::Parser;
use super::scope::{Meaning, Space};
use crate::front::sources::{Origin, Result};
use crate::front::tree::{Form, LocalId, Node};
use crate::front::types::Type;
use crate::ir::RegisterRequest;

impl<'a> Parser<'a, '_> {
    /// Reads the arguments.
    pub(super) fn register_variables(&mut self, at: Origin) -> Result<Node<'a>> {
        if self.current.ty.is_none() {
            return at.fail("`regVar` is a statement, for use in a function");
        }
        let (first, mut variables) =
            (self.count(RegisterRequest::SLOTS as u64 - 1)? as usize, Vec::new());
        while self.eat(",") {
            if first + variables.len() == RegisterRequest::SLOTS {
                return self
                    .at()
                    .fail(format!("`regVar` has only {} slots", RegisterRequest::SLOTS));
            }
            variables.push(self.register_variable()?);
        }
        let variables = self.types.arena.alloc_slice_copy(&variables);
        Ok(self.check.node(Form::RegisterVariables(first, variables), Type::VOID, at))
    }

    /// A variable's name, or a 0 that frees a slot.
    fn register_variable(&mut self) -> Result<Option<LocalId>> {
        if self.peek().text == "0" {
            self.take();
            return Ok(None);
        } else if !self.sees_name() {
            return self.peek().unexpected("the name of a variable, or 0");
        }
        let name = self.take();
        let (local, ty) = match self.scopes.find(Space::Ordinary, name.text) {
            Some(Meaning::Local(local, _)) => (Some(local), self.check.locals[local]),
            Some(Meaning::Global(_, ty)) => (None, ty),
            Some(_) => return name.unexpected("the name of a variable, or 0"),
            None => return Err(self.undeclared(&name, "variable")),
        };
        if !ty.is_scalar() {
            return name.at.fail(format!(
                "{} is not a number or a pointer, so no register can hold it",
                name.describe()
            ));
        } else if local.is_none() {
            let why = format!("{} outlives the function, so it stays in memory", name.describe());
            self.check.sources.warn(name.at, why);
        }
        Ok(local)
    }
}
