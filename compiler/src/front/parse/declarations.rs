//! Declarations of objects, functions and types.

use super::Parser;
use super::attributes::Attributes;
use super::declarators::Declarator;
use super::scope::Meaning;
use super::specifiers::{Specifiers, Storage};
use crate::front::lex::Token;
use crate::front::lower::Callee;
use crate::front::sources::{Origin, Result};
use crate::front::statics::Image;
use crate::front::tree::{Form, Statement};
use crate::front::types::{Kind, Length, Qualifiers, Type};
use crate::ir::{Inlining, Linkage, SymbolId};
use rustc_hash::FxHashMap;

/// What every declaration of an object or a function with linkage has said so far.
#[derive(Clone, Copy)]
pub struct Global<'a> {
    pub symbol: SymbolId,
    pub ty: Type<'a>,
    at: Origin,
    /// It is an object that is defined here, with zeros unless it has an initialiser.
    is_tentative: bool,
    /// It is a function whose every declaration leaves its external definition to another unit.
    is_only_inline: bool,
    /// Its body is `extern inline` in GNU's sense, so a later definition replaces it.
    pub is_replaceable: bool,
    inlining: Inlining,
    /// It is a function that asks for `-fwrapv`.
    pub wraps: bool,
    /// It is one that asks for `-fno-strict-aliasing`.
    pub aliases_freely: bool,
}

impl Global<'_> {
    /// Leaves it to the next definition to say whether the function is inline.
    pub fn forget_body(&mut self) {
        (self.is_replaceable, self.inlining) = (false, Inlining::Unstated);
    }
}

#[derive(Default)]
pub struct Globals<'a> {
    pub by_name: FxHashMap<&'a str, Global<'a>>,
    pub callees: FxHashMap<SymbolId, Callee>,
    /// Each alias, the name of what it stands for, and its place.
    aliases: Vec<(SymbolId, String, Origin)>,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn external_declaration(&mut self) -> Result {
        if self.eat("asm") {
            let text = self.parenthesised(Self::text)?;
            self.statics.module.assembly.push(text);
        } else if !self.eat(";") {
            self.declaration()?;
        }
        Ok(())
    }

    /// Reads a `_Static_assert`, if one is next.
    pub(super) fn static_assertion(&mut self) -> Result<bool> {
        let at = self.at();
        if !self.eat("_Static_assert") {
            return Ok(false);
        }
        let (value, message) = self.parenthesised(|this| {
            Ok((this.integer_constant()?, this.eat(",").then(|| this.text()).transpose()?))
        })?;
        if value == 0 {
            at.fail(format!("the assertion fails: {}", message.unwrap_or_default()))
        } else {
            self.expect(";").map(|()| true)
        }
    }

    pub(super) fn declaration(&mut self) -> Result {
        if self.static_assertion()? {
            return Ok(());
        }
        let specifiers = self.specifiers()?;
        let mut is_first = true;
        while !self.eat(";") {
            if !is_first && !self.eat(",") {
                return self.peek().unexpected("`;`");
            }
            let declarator = self.declarator(&specifiers)?;
            let Some(name) = declarator.name else {
                return self.peek().unexpected("a declaration");
            };
            let has_old_style =
                declarator.parameters.as_ref().is_some_and(|list| !list.names.is_empty())
                    && self.sees_type(0);
            if is_first && declarator.parameters.is_some() && (self.sees("{") || has_old_style) {
                return if self.scopes.is_outermost() {
                    self.function_definition(&specifiers, &name, declarator)
                } else {
                    name.at.unsupported("a nested function")
                };
            }
            self.place_sizes();
            self.declare(&specifiers, &name, declarator)?;
            is_first = false;
        }
        Ok(())
    }

    /// Has the sizes of the latest variable-length arrays worked out here.
    pub(super) fn place_sizes(&mut self) {
        self.current.body.statements.extend(self.sizes.drain(..).map(Statement::Evaluate));
    }

    fn declare(
        &mut self,
        specifiers: &Specifiers<'a>,
        name: &Token<'a>,
        declarator: Declarator<'a>,
    ) -> Result {
        let Declarator { mut ty, attributes, .. } = declarator;
        if specifiers.storage == Storage::Typedef {
            return self.declare_once(
                name,
                Meaning::Type(attributes.alignment.map_or(ty, |alignment| ty.aligned(alignment))),
            );
        } else if let Some(alignment) =
            attributes.alignment.filter(|&alignment| alignment > ty.alignment())
        {
            ty = ty.aligned(alignment);
        }
        let is_outermost = self.scopes.is_outermost();
        if is_outermost && specifiers.storage == Storage::Automatic {
            name.at.unsupported("a register variable outside a function")
        } else if ty.function().is_some() {
            self.declare_global(specifiers, name, ty, &attributes).map(drop)
        } else if is_outermost || specifiers.storage == Storage::Extern {
            let Global { symbol, ty, .. } =
                self.declare_global(specifiers, name, ty, &attributes)?;
            let ty = if self.sees("=") && is_outermost {
                self.define_static(symbol, ty, name)?
            } else {
                ty
            };
            let global =
                self.globals.by_name.get_mut(name.text).expect("it has just been declared");
            global.is_tentative |=
                specifiers.storage != Storage::Extern && attributes.alias.is_none();
            global.ty = ty;
            self.declare_once(name, Meaning::Global(symbol, ty))
        } else if specifiers.storage == Storage::Static {
            let symbol = self.statics.module.fresh_symbol(name.text, false);
            self.statics.module.symbols[symbol].is_defined = false;
            self.describe_symbol(symbol, ty, &attributes);
            self.declare_once(name, Meaning::Global(symbol, ty))?;
            let ty = self.define_static(symbol, ty, name)?;
            self.declare_once(name, Meaning::Global(symbol, ty))
        } else {
            self.declare_local(name, ty, specifiers.is_inferred, attributes.assembly_name)
        }
    }

    fn describe_symbol(&mut self, id: SymbolId, ty: Type<'a>, attributes: &Attributes<'a>) {
        let symbol = &mut self.statics.module.symbols[id];
        symbol.alignment =
            symbol.alignment.max(ty.alignment()).max(attributes.alignment.unwrap_or(1));
        symbol.size = symbol.size.or(ty.size().filter(|_| ty.is_scalar()));
        symbol.is_kept |= attributes.is_used;
        symbol.section = attributes.section.clone().or(symbol.section.take());
        if attributes.is_weak {
            symbol.linkage = Linkage::Weak;
        }
    }

    /// Declares something that has linkage.
    pub(super) fn declare_global(
        &mut self,
        specifiers: &Specifiers<'a>,
        name: &Token<'a>,
        mut ty: Type<'a>,
        attributes: &Attributes<'a>,
    ) -> Result<Global<'a>> {
        let known = self.globals.by_name.get(name.text).copied();
        let is_gnu = attributes.is_gnu_inline
            || self.reading.has_gnu89_inline
            || known.is_some_and(|known| known.is_replaceable);
        let is_only_inline = if is_gnu {
            !specifiers.is_inline && !self.sees("{")
                || specifiers.is_inline && specifiers.storage == Storage::Extern
        } else {
            specifiers.is_inline && specifiers.storage != Storage::Extern
        };
        let mut global = known.unwrap_or_else(|| {
            let symbol = self.statics.module.symbol(
                attributes.assembly_name.as_deref().unwrap_or(name.text),
                ty.function().is_some(),
            );
            Global {
                symbol,
                ty,
                at: name.at,
                is_tentative: false,
                is_only_inline: true,
                is_replaceable: false,
                inlining: Inlining::Unstated,
                wraps: false,
                aliases_freely: false,
            }
        });
        let is_implicit =
            |ty: Type| ty.function().is_some_and(|function| function.parameters.is_none());
        let may_become_void = is_implicit(global.ty)
            && ty.function().is_some_and(|function| function.result.is_void());
        if !global.ty.is_like(ty) && !may_become_void {
            return name.at.fail(format!(
                "{} is declared as `{ty}`, which differs from before",
                name.describe()
            ));
        } else if matches!(ty.kind, Kind::Array(_, Length::Unknown))
            || is_implicit(ty) && !is_implicit(global.ty)
        {
            ty = global.ty;
        }
        if ty.function().is_some() {
            ty = ty.aligned(ty.alignment().max(global.ty.alignment()));
        }
        global.ty = ty;
        global.wraps |= attributes.wraps;
        global.aliases_freely |= attributes.aliases_freely;
        if self.sees("{") {
            global.is_replaceable = is_gnu && is_only_inline;
        }
        global.is_only_inline &= is_only_inline || !self.scopes.is_outermost();
        let asked = (specifiers.is_inline && global.inlining == Inlining::Unstated)
            .then_some(Inlining::Asked);
        global.inlining = attributes.inlining.or(asked).unwrap_or(global.inlining);
        self.globals.by_name.insert(name.text, global);
        self.describe_symbol(global.symbol, ty, attributes);
        let symbol = &mut self.statics.module.symbols[global.symbol];
        if specifiers.storage == Storage::Static {
            symbol.linkage = Linkage::Internal;
        }
        if let Some(own) = &attributes.assembly_name {
            symbol.name.clone_from(own);
        }
        let callee = self.globals.callees.entry(global.symbol).or_default();
        callee.never_returns |= attributes.never_returns;
        callee.returns_twice |= attributes.returns_twice
            || matches!(
                symbol.name.trim_start_matches('_'),
                "setjmp" | "sigsetjmp" | "vfork" | "getcontext"
            );
        self.globals
            .aliases
            .extend(attributes.alias.clone().map(|original| (global.symbol, original, name.at)));
        attributes.lists.iter().for_each(|list| self.statics.list(global.symbol, list));
        self.declare_once(name, Meaning::Global(global.symbol, ty)).map(|()| global)
    }

    /// Defines a static object, with the initialiser that is next if there is one. Returns its type.
    fn define_static(
        &mut self,
        symbol: SymbolId,
        ty: Type<'a>,
        name: &Token<'a>,
    ) -> Result<Type<'a>> {
        let (ty, image) = match self.eat("=") {
            true => self
                .initialiser(ty)
                .and_then(|(ty, initials)| Ok((ty, self.statics.image(&initials)?)))?,
            false => (ty, Image::default()),
        };
        if self.statics.module.symbols[symbol].is_defined {
            return name.at.fail(format!("{} is defined twice", name.describe()));
        }
        self.define_object(symbol, ty, image, name.at).map(|()| ty)
    }

    fn define_object(
        &mut self,
        symbol: SymbolId,
        ty: Type<'a>,
        image: Image,
        at: Origin,
    ) -> Result {
        let size = ty.size().ok_or_else(|| at.fault(format!("the size of `{ty}` is not known")))?;
        let alignment = &mut self.statics.module.symbols[symbol].alignment;
        *alignment = ty.alignment().max(*alignment);
        self.statics.define(
            symbol,
            size,
            ty.is(Qualifiers::CONST) && !ty.is(Qualifiers::VOLATILE),
            image,
        );
        Ok(())
    }

    fn declare_local(
        &mut self,
        name: &Token<'a>,
        ty: Type<'a>,
        is_inferred: bool,
        register: Option<String>,
    ) -> Result {
        let named = |text: String| {
            self.target
                .register_named(&text)
                .ok_or_else(|| name.at.fault(format!("there is no register `{text}`")))
        };
        let (register, local, at) =
            (register.map(named).transpose()?, self.check.locals.push(ty), name.at);
        if is_inferred {
            self.expect("=")?;
            let value = self.assignment().and_then(|value| self.check.value(value))?;
            self.check.locals[local] = value.ty.unqualified();
            self.evaluate(self.check.assign(self.check.local(local, at), value, at)?);
        }
        self.declare_once(name, Meaning::Local(local, register))?;
        if let Kind::Array(_, Length::Variable(_)) = ty.kind {
            let after = self.current.newest_array.replace(local);
            self.current.body.statements.push(Statement::Allocate {
                array: local,
                size: self.check.size_of(ty, at)?,
                after,
            });
            return if self.sees("=") {
                at.fail("an array of variable length cannot have an initialiser")
            } else {
                Ok(())
            };
        } else if self.eat("=") {
            let (ty, initials) = self.initialiser(ty)?;
            self.check.locals[local] = ty;
            self.evaluate(self.check.node(
                Form::Literal(local, self.types.arena.alloc_slice_copy(&initials)),
                ty,
                at,
            ));
        }
        let ty = self.check.locals[local];
        ty.size().map(drop).ok_or_else(|| at.fault(format!("the size of `{ty}` is not known")))
    }

    /// Settles what only the end of the unit can.
    pub(super) fn finish_globals(&mut self) -> Result {
        let mut globals: Vec<_> = self.globals.by_name.values().copied().collect();
        globals.sort_by_key(|global| global.symbol);
        let mut inlinings = self.statics.module.symbols.parallel(Inlining::Unstated);
        for global in globals {
            let symbol = &mut self.statics.module.symbols[global.symbol];
            inlinings[global.symbol] = global.inlining;
            if symbol.is_function
                && symbol.is_defined
                && global.is_only_inline
                && symbol.linkage == Linkage::External
            {
                symbol.linkage = Linkage::Inline;
            } else if global.is_tentative && !symbol.is_defined {
                let ty = if let Kind::Array(element, Length::Unknown) = global.ty.kind {
                    *element
                } else {
                    global.ty
                };
                self.define_object(global.symbol, ty, Image::default(), global.at)?;
            }
        }
        let module = &mut self.statics.module;
        module
            .functions
            .iter_mut()
            .for_each(|function| function.inlining = inlinings[function.symbol]);
        for (alias, name, at) in std::mem::take(&mut self.globals.aliases) {
            let original = module.symbol(&name, module.symbols[alias].is_function);
            if !module.symbols[original].is_defined {
                return at.fail(format!("`{name}` is not defined in this unit"));
            }
            module.symbols[original].is_kept = true;
            (module.symbols[alias].alias_of, module.symbols[alias].is_defined) =
                (Some(original), true);
        }
        Ok(())
    }
}
