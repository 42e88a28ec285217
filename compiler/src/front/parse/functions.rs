//! Definitions of functions.

use super::Parser;
use super::declarators::{Declarator, Parameters};
use super::scope::{Meaning, Space};
use super::specifiers::Specifiers;
use super::statements::{Labels, Switch};
use crate::front::lex::Token;
use crate::front::lower::{self, Surroundings};
use crate::front::sources::Result;
use crate::front::tree::{Body, LabelId, LocalId, Statement};
use crate::front::types::{Function, Type};

/// The function that is being read.
#[derive(Default)]
pub struct Current<'a> {
    pub name: &'a str,
    /// `None` outside a function.
    pub ty: Option<&'a Function<'a>>,
    pub body: Body<'a>,
    pub labels: Labels<'a>,
    pub break_to: Option<LabelId>,
    pub continue_to: Option<LabelId>,
    pub switch: Option<Switch<'a>>,
    /// The latest variable-length array that is in scope.
    pub newest_array: Option<LocalId>,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn function_definition(
        &mut self,
        specifiers: &Specifiers<'a>,
        name: &Token<'a>,
        declarator: Declarator<'a>,
    ) -> Result {
        let (Some(ty), Some(list)) = (declarator.ty.function(), declarator.parameters) else {
            unreachable!("it declares a function")
        };
        if let Some(known) = self.globals.by_name.get_mut(name.text)
            && known.is_replaceable
        {
            self.statics.module.functions.retain(|function| function.symbol != known.symbol);
            self.statics.module.symbols[known.symbol].is_defined = false;
            known.forget_body();
        }
        let global =
            self.declare_global(specifiers, name, declarator.ty, &declarator.attributes)?;
        if std::mem::replace(&mut self.statics.module.symbols[global.symbol].is_defined, true) {
            return name.at.fail(format!("{} is defined twice", name.describe()));
        }
        self.current = Current { name: name.text, ty: Some(ty), ..Current::default() };
        self.check.wraps = self.reading.wraps || global.wraps;
        self.scopes.enter();
        self.current.body.parameters =
            self.receive(list, global.ty.function().and_then(|known| known.parameters))?;
        let passed = self.current.body.parameters.iter().map(|&(_, ty)| ty);
        passed
            .chain(Some(ty.result).filter(|result| !result.is_void()))
            .try_for_each(|ty| self.check_passable(ty, name.at))?;
        self.place_sizes();
        self.expect("{")?;
        let end = self.block_items()?;
        let status = (name.text == "main" && ty.result.is_like(self.types.int()))
            .then(|| self.check.int(0, end));
        self.current.body.statements.push(Statement::Return(status, end));
        self.scopes.leave();
        self.current.labels.check()?;

        let Current { body, .. } = std::mem::take(&mut self.current);
        let surroundings = Surroundings {
            target: self.target,
            check: &self.check,
            callees: &self.globals.callees,
            has_strict_aliasing: self.reading.has_strict_aliasing && !global.aliases_freely,
            restricts_arguments: self.reading.restricts_arguments,
        };
        let function =
            lower::function(global.symbol, ty, &body, name.at, surroundings, &mut self.statics);
        self.statics.module.functions.push(function);
        Ok(())
    }

    /// Brings the parameters into scope, and returns each with the type that it is passed as.
    fn receive(
        &mut self,
        list: Parameters<'a>,
        prototype: Option<&[Type<'a>]>,
    ) -> Result<Vec<(LocalId, Type<'a>)>> {
        list.declared
            .into_iter()
            .for_each(|((space, name), meaning)| self.scopes.declare(space, name, meaning));
        self.sizes = list.sizes;
        let mut parameters: Vec<_> =
            list.locals.iter().map(|&local| (local, self.check.locals[local])).collect();
        for name in &list.names {
            parameters.push((self.check.locals.push(self.types.int()), self.types.int()));
            self.declare_once(name, Meaning::Local(parameters[parameters.len() - 1].0, None))?;
        }
        while !self.sees("{") {
            let specifiers = self.specifiers()?;
            self.list(";", |this| {
                let Declarator { name, ty, .. } = this.declarator(&specifiers)?;
                let Some(Meaning::Local(local, _)) =
                    name.and_then(|name| this.scopes.find_here(Space::Ordinary, name.text))
                else {
                    return name
                        .as_ref()
                        .unwrap_or(this.peek())
                        .unexpected("the name of a parameter");
                };
                this.check.locals[local] = this.adjusted(ty);
                Ok(())
            })?;
        }
        for (index, (local, passed)) in
            parameters.iter_mut().enumerate().filter(|_| !list.names.is_empty())
        {
            let own = self.check.locals[*local];
            let declared = prototype
                .and_then(|types| types.get(index))
                .filter(|declared| declared.is_scalar() && own.is_scalar());
            *passed = declared.copied().unwrap_or(self.check.passed_type(own));
        }
        Ok(parameters)
    }
}
