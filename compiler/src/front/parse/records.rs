//! Structures, unions and enumerations.

use super::Parser;
use super::attributes::Attributes;
use super::scope::{Meaning, Space};
use crate::front::layout::{Field, Layout, Packing};
use crate::front::lex::{self, Token};
use crate::front::sources::{Result, Sources};
use crate::front::types::{Kind, Length, Number, Type};
use crate::limits;

/// Takes the pragmas out, and returns the most alignment that `#pragma pack` allows from each position on.
pub fn take_pragmas(tokens: &mut Vec<Token>, sources: &Sources) -> Result<Vec<(usize, u64)>> {
    let (mut packings, mut saved, mut limit) = (vec![(0, u64::MAX)], Vec::new(), u64::MAX);
    let pragmas = tokens.iter().enumerate().filter(|(_, token)| token.kind == lex::Kind::Pragma);
    for (earlier, (position, token)) in pragmas.enumerate() {
        let mut words =
            token.text.split(['(', ')', ',', ' ']).filter(|word| !word.is_empty()).peekable();
        match words.next() {
            Some("pack") if words.peek().is_none() => limit = u64::MAX,
            Some("pack") => words.for_each(|word| match (word, word.parse::<u64>()) {
                ("push", _) => saved.push(limit),
                ("pop", _) => limit = saved.pop().unwrap_or(u64::MAX),
                (_, Ok(bytes)) => limit = if bytes.is_power_of_two() { bytes } else { u64::MAX },
                _ => {}
            }),
            Some(name @ ("weak" | "redefine_extname" | "scalar_storage_order")) => {
                return token.at.unsupported(&format!("#pragma {name}"));
            }
            Some("GCC") if words.next() == Some("optimize") => {
                sources.warn(token.at, "this pragma is ignored; give -O and -f options instead");
            }
            _ => {}
        }
        packings.push((position - earlier, limit));
    }
    tokens.retain(|token| token.kind != lex::Kind::Pragma);
    Ok(packings)
}

impl<'a> Parser<'a, '_> {
    /// Reads the tag, if there is one, and finds what it already names.
    fn tag(
        &mut self,
        attributes: &mut Attributes<'a>,
    ) -> Result<(Option<Token<'a>>, Option<Type<'a>>)> {
        self.attributes(attributes)?;
        if self.sees("{") {
            return Ok((None, None));
        }
        let tag = self.name()?;
        let known = if self.sees("{") || self.sees(";") {
            self.scopes.find_here(Space::Tag, tag.text)
        } else {
            self.scopes.find(Space::Tag, tag.text)
        };
        Ok((Some(tag), if let Some(Meaning::Type(ty)) = known { Some(ty) } else { None }))
    }

    pub(super) fn record(&mut self, is_union: bool) -> Result<Type<'a>> {
        let (at, mut attributes) = (self.at(), Attributes::default());
        let (tag, known) = self.tag(&mut attributes)?;
        let ty = known.unwrap_or_else(|| {
            self.types.record(tag.map_or("(unnamed)", |tag| tag.text), is_union)
        });
        let Some(record) = if let Kind::Record(record) = ty.kind { Some(record) } else { None }
            .filter(|record| record.is_union == is_union)
        else {
            return at.fail("this tag names another kind of type");
        };
        if let (Some(tag), None) = (tag, known) {
            self.scopes.declare(Space::Tag, tag.text, Meaning::Type(ty));
        }
        if !self.eat("{") {
            return Ok(ty);
        }
        let mut fields = Vec::new();
        while !self.eat("}") {
            self.fields(&mut fields)?;
        }
        let (_, limit) =
            self.packings[self.packings.partition_point(|&(position, _)| position < self.next) - 1];
        self.attributes(&mut attributes)?;
        let packing = Packing {
            is_packed: attributes.is_packed,
            alignment: attributes.alignment.unwrap_or(1),
            limit,
        };
        let layout = Layout::new(&fields, is_union, packing, self.types);
        if layout.size > limits::OBJECT_BYTES {
            return at.fail(format!(
                "`{ty}` is larger than the limit of {} bytes",
                limits::OBJECT_BYTES
            ));
        }
        record.layout.set(layout).map_err(|_| at.fault(format!("`{ty}` is defined twice")))?;
        self.apply_to_type(ty, &mut attributes)
    }

    /// Reads one declaration of members.
    fn fields(&mut self, fields: &mut Vec<Field<'a>>) -> Result {
        if self.eat(";") || self.static_assertion()? {
            return Ok(());
        } else if !self.sees_type(0) && !self.sees("__extension__") {
            return if self.sees_name() {
                Err(self.undeclared(self.peek(), "type"))
            } else {
                self.peek().unexpected("a member")
            };
        }
        let specifiers = self.specifiers()?;
        loop {
            let (at, mut declarator) = (self.at(), self.declarator(&specifiers)?);
            let bits = declarator
                .ty
                .value()
                .filter(|_| declarator.ty.is_integer())
                .map_or(0, |held| held.bits());
            let width = self
                .eat(":")
                .then(|| self.count(bits.into()))
                .transpose()?
                .map(|width| width as u32);
            self.attributes(&mut declarator.attributes)?;
            let (ty, Attributes { is_packed, alignment, .. }) =
                (declarator.ty, declarator.attributes);
            match ty.kind {
                Kind::Array(_, Length::Variable(_)) => {
                    return at.unsupported("a member of variable length");
                }
                Kind::Array(_, Length::Unknown) => {}
                _ if ty.size().is_none() => {
                    return at.fail(format!("the size of `{ty}` is not known"));
                }
                _ if width == Some(0) && declarator.name.is_some() => {
                    return at.fail("a bit-field with a name needs some bits");
                }
                _ => {}
            }
            let is_anonymous =
                matches!(ty.kind, Kind::Record(record) if record.tag.starts_with('('));
            let field = Field {
                name: declarator.name.map_or("", |name| name.text),
                ty,
                width,
                is_packed,
                alignment: alignment.unwrap_or(1),
            };
            fields.extend(
                (declarator.name.is_some() || width.is_some() || is_anonymous).then_some(field),
            );
            if !self.eat(",") {
                return if self.sees("}") { Ok(()) } else { self.expect(";") };
            }
        }
    }

    pub(super) fn enumeration(&mut self) -> Result<Type<'a>> {
        let (at, mut attributes) = (self.at(), Attributes::default());
        let (tag, known) = self.tag(&mut attributes)?;
        let fitting = |this: &Self, least: u64, low: i128, high: i128| {
            let fits = |bytes: &u64| {
                *bytes >= least
                    && if low < 0 {
                        low >= -1 << (8 * bytes - 1) && high < 1 << (8 * bytes - 1)
                    } else {
                        high < 1 << (8 * bytes)
                    }
            };
            this.types.sized([1, 2, 4, 8].into_iter().find(fits)?, low < 0)
        };
        let (mut low, mut high, mut next) = (0, 0, 0);
        let is_defined = self.eat("{");
        while is_defined && !self.eat("}") {
            let name = self.name()?;
            self.skip_attributes()?;
            let value = if self.eat("=") { self.integer_constant()? } else { next };
            let ty = if i32::try_from(value).is_ok() {
                Some(self.types.int())
            } else {
                fitting(self, 4, value, value)
            };
            self.declare_once(
                &name,
                Meaning::Enumerator(
                    value,
                    ty.ok_or_else(|| name.at.fault("the value does not fit in 64 bits"))?,
                ),
            )?;
            (low, high, next) = (low.min(value), high.max(value), value + 1);
            if !self.sees("}") {
                self.expect(",")?;
            }
        }
        if is_defined {
            self.attributes(&mut attributes)?;
        } else if let Some(ty) = known {
            return if ty.is_integer() {
                Ok(ty)
            } else {
                at.fail("this tag names another kind of type")
            };
        }
        let ty = fitting(self, if attributes.is_packed { 1 } else { 4 }, low, high)
            .ok_or_else(|| at.fault("the values do not fit in 64 bits"))?;
        let enumeration = is_defined.then_some(self.next as u32);
        let ty = self.types.varied(ty, |number| Number { enumeration, ..number });
        let ty = self.apply_to_type(ty, &mut attributes)?;
        tag.filter(|_| is_defined)
            .into_iter()
            .for_each(|tag| self.scopes.declare(Space::Tag, tag.text, Meaning::Type(ty)));
        Ok(ty)
    }
}
