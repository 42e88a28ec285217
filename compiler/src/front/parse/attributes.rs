//! GNU C's attributes. Those that only advise are ignored, and those that would change the meaning
//! of a program are obeyed or refused.

use super::Parser;
use crate::front::lex::Kind;
use crate::front::sources::{Origin, Result};
use crate::front::types::{self, Qualifiers, Rank, Type};
use crate::ir::Inlining;
use crate::limits;

#[derive(Clone, Default)]
pub struct Attributes<'a> {
    pub alignment: Option<u64>,
    pub is_packed: bool,
    pub is_weak: bool,
    pub is_used: bool,
    pub never_returns: bool,
    pub returns_twice: bool,
    pub inlining: Option<Inlining>,
    pub is_gnu_inline: bool,
    /// Whether `optimize` says `-fwrapv`.
    pub wraps: bool,
    /// Whether it says `-fno-strict-aliasing`.
    pub aliases_freely: bool,
    pub section: Option<String>,
    pub alias: Option<String>,
    /// The sections of the lists of functions to call at the start or the end that it is in.
    pub lists: Vec<&'static str>,
    /// The name that `asm` gives it.
    pub assembly_name: Option<String>,
    vector_size: Option<(u64, Origin)>,
    /// Where the SPU's word `vector` is.
    pub vector_word: Option<Origin>,
    mode: Option<(&'a str, Origin)>,
    may_alias: bool,
}

impl<'a> Parser<'a, '_> {
    /// Adds any attributes that come next.
    pub(super) fn attributes(&mut self, attributes: &mut Attributes<'a>) -> Result {
        loop {
            if self.eat("__attribute__") {
                self.parenthesised(|this| {
                    this.expect("(")
                        .and_then(|()| this.list(")", |this| this.attribute(attributes)))
                })?;
            } else if self.sees("[") && self.ahead(1).text == "[" {
                self.next += 2;
                self.list("]", |this| {
                    this.next += if this.ahead(1).text == ":" { 3 } else { 0 }
                        .min(this.tokens.len() - 1 - this.next);
                    this.attribute(attributes)
                })?;
                self.expect("]")?;
            } else {
                return Ok(());
            }
        }
    }

    pub(super) fn skip_attributes(&mut self) -> Result {
        self.attributes(&mut Attributes::default())
    }

    fn attribute(&mut self, attributes: &mut Attributes<'a>) -> Result {
        if self.peek().kind != Kind::Word {
            return Ok(());
        }
        let name = self.take();
        match name.text.trim_matches('_') {
            "aligned" => {
                let alignment = if self.sees("(") {
                    self.parenthesised(Self::alignment)?
                } else {
                    self.types.model.largest_alignment
                };
                attributes.alignment = attributes.alignment.max(Some(alignment));
            }
            "packed" => attributes.is_packed = true,
            "weak" => attributes.is_weak = true,
            "used" => attributes.is_used = true,
            "noreturn" => attributes.never_returns = true,
            "returns_twice" => attributes.returns_twice = true,
            "noinline" => attributes.inlining = Some(Inlining::Never),
            "noipa" => (attributes.inlining, attributes.is_used) = (Some(Inlining::Never), true),
            "always_inline" => attributes.inlining = Some(Inlining::Always),
            "gnu_inline" => attributes.is_gnu_inline = true,
            "optimize" => {
                self.expect("(")?;
                self.list(")", |this| this.optimisations(attributes))?;
            }
            "may_alias" => attributes.may_alias = true,
            "constructor" | "destructor" if self.sees("(") => {
                return name.at.unsupported("a priority");
            }
            "constructor" => attributes.lists.push(".init_array"),
            "destructor" => attributes.lists.push(".fini_array"),
            "section" => attributes.section = Some(self.parenthesised(Self::text)?),
            "alias" => attributes.alias = Some(self.parenthesised(Self::text)?),
            "vector_size" => {
                attributes.vector_size =
                    Some((self.parenthesised(|this| this.count(limits::ALIGNMENT))?, name.at))
            }
            "spu_vector" => attributes.vector_word = Some(name.at),
            "mode" => {
                attributes.mode =
                    Some((self.parenthesised(Self::name)?.text.trim_matches('_'), name.at))
            }
            refused @ ("cleanup"
            | "transparent_union"
            | "scalar_storage_order"
            | "ms_struct"
            | "ifunc"
            | "weakref"
            | "naked"
            | "interrupt") => {
                return name.at.unsupported(&format!("the attribute `{refused}`"));
            }
            _ if self.sees("(") => self.skip_parentheses()?,
            _ => {}
        }
        Ok(())
    }

    /// Reads one operand of `optimize`, and keeps the options that change what a function means.
    fn optimisations(&mut self, attributes: &mut Attributes<'a>) -> Result {
        let at = self.at();
        let options = match self.peek().kind {
            Kind::String => self.text()?,
            _ => format!("O{}", self.integer_constant()?),
        };
        for option in options.split(',') {
            match option.trim().trim_start_matches("-f") {
                "wrapv" | "no-strict-overflow" => attributes.wraps = true,
                "no-strict-aliasing" => attributes.aliases_freely = true,
                _ => self.check.sources.warn(
                    at,
                    format!("`{option}` is ignored here; it can only be given for a whole file"),
                ),
            }
        }
        Ok(())
    }

    pub(super) fn alignment(&mut self) -> Result<u64> {
        let (at, alignment) = (self.at(), self.count(limits::ALIGNMENT)?.max(1));
        if alignment.is_power_of_two() {
            Ok(alignment)
        } else {
            at.fail("an alignment must be a power of two")
        }
    }

    /// Applies the attributes that change a type, and takes them out.
    pub(super) fn apply_to_type(
        &self,
        mut ty: Type<'a>,
        attributes: &mut Attributes<'a>,
    ) -> Result<Type<'a>> {
        if let Some((mode, at)) = attributes.mode.take() {
            let sized = |bytes| self.types.sized(bytes, ty.is_signed());
            let changed = match mode {
                "QI" | "byte" => sized(1),
                "HI" => sized(2),
                "SI" => sized(4),
                "DI" => sized(8),
                "word" | "pointer" => sized(self.types.model.pointer.bytes()),
                "SF" => Some(self.types.number(Rank::Float, true)),
                "DF" => Some(self.types.number(Rank::Double, true)),
                _ => None,
            };
            let changed = changed
                .filter(|_| ty.number().is_some())
                .ok_or_else(|| at.fault(format!("the mode {mode} is not supported")))?;
            ty = self.types.qualified(changed, ty.qualifiers);
        }
        if let Some(at) = attributes.vector_word.take() {
            // There is one such vector for each size and sign of integer.
            let size = ty.size().filter(|_| ty.is_integer());
            let lane = size.and_then(|size| self.types.sized(size, ty.is_signed()));
            ty = lane.map_or(ty, |lane| self.types.qualified(lane, ty.qualifiers));
            attributes.vector_size = Some((16, at));
        }
        if let Some((size, at)) = attributes.vector_size.take() {
            ty = self.vectorised(ty, size, at)?;
        }
        Ok(if std::mem::take(&mut attributes.may_alias) {
            self.types.qualified(ty, Qualifiers::MAY_ALIAS)
        } else {
            ty
        })
    }

    fn vectorised(&self, ty: Type<'a>, size: u64, at: Origin) -> Result<Type<'a>> {
        match (ty.kind, ty.value()) {
            (types::Kind::Pointer(pointee, _), _) => {
                Ok(self.types.pointer(self.vectorised(*pointee, size, at)?))
            }
            (types::Kind::Array(element, length), _) => {
                Ok(self.types.array(self.vectorised(*element, size, at)?, length))
            }
            _ if ty.is_float() && self.reading.promotes_float => {
                at.unsupported("with -fpromote-float, a floating-point vector")
            }
            (types::Kind::Number(_), Some(lane))
                if size.is_power_of_two() && size.is_multiple_of(lane.bytes()) =>
            {
                Ok(self.types.vector(ty, (size / lane.bytes()) as u32))
            }
            _ => at.fail(format!("there is no vector of `{ty}` with {size} bytes")),
        }
    }
}
