//! Numbers, characters and strings.

use super::Parser;
use crate::front::check::held_as;
use crate::front::lex::{self, Kind, Token};
use crate::front::sources::{Origin, Result};
use crate::front::tree::{Form, Node};
use crate::front::types::{Length, Rank, Type};
use crate::ir::Constant;

impl<'a> Parser<'a, '_> {
    pub(super) fn number(&self, token: &Token) -> Result<Node<'a>> {
        let Some(written) = lex::integer(token)? else { return self.float(token) };
        let signs =
            [(true, !written.is_unsigned), (false, written.is_unsigned || !written.is_decimal)];
        let ranks = [Rank::Int, Rank::Long, Rank::LongLong].into_iter().skip(written.longs);
        let mut types = ranks.flat_map(|rank| {
            signs
                .into_iter()
                .filter(|&(_, is_allowed)| is_allowed)
                .map(move |(is_signed, _)| self.types.number(rank, is_signed))
        });
        let fits = |ty: &Type| {
            ty.value().is_some_and(|held| {
                u128::from(written.value) >> (held.bits() - u32::from(ty.is_signed())) == 0
            })
        };
        let ty = types.find(fits).unwrap_or(self.types.number(Rank::LongLong, false));
        Ok(self.check.integer(written.value.into(), ty, token.at))
    }

    fn float(&self, token: &Token) -> Result<Node<'a>> {
        let (digits, rank) =
            match (token.text.strip_suffix(['f', 'F']), token.text.strip_suffix(['l', 'L'])) {
                _ if token.text.contains(['i', 'j']) => return token.at.unsupported("_Complex"),
                (Some(digits), _) => (digits, self.types.float),
                (_, Some(digits)) => (digits, Rank::LongDouble),
                _ => (token.text, Rank::Double),
            };
        let ty = self.types.number(rank, true);
        let constant = Constant::parse_float(digits, held_as(ty, token.at)?)
            .ok_or_else(|| token.at.fault(format!("{} is not a number", token.describe())))?;
        Ok(self.check.node(Form::Constant(constant), ty, token.at))
    }

    /// The type of the units of a literal with that prefix.
    fn unit_type(&self, prefix: &str) -> Type<'a> {
        match prefix {
            "L" => self.types.int(),
            "u" => self.types.number(Rank::Short, false),
            "U" => self.types.number(Rank::Int, false),
            _ => self.types.char(),
        }
    }

    pub(super) fn character(&self, token: &Token) -> Result<Node<'a>> {
        let ty = if lex::prefix(token).is_empty() {
            self.types.int()
        } else {
            self.unit_type(lex::prefix(token))
        };
        Ok(self.check.integer(
            lex::character(token, self.types.is_char_signed)?.into(),
            ty,
            token.at,
        ))
    }

    /// Reads strings that follow each other, and returns their units and the type of those.
    fn units(&mut self) -> Result<(Vec<u32>, Type<'a>)> {
        let count =
            self.tokens[self.next..].iter().take_while(|token| token.kind == Kind::String).count();
        let (strings, mut units) = (&self.tokens[self.next..][..count], Vec::new());
        let ty = self.unit_type(
            strings.iter().map(lex::prefix).find(|prefix| !prefix.is_empty()).unwrap_or_default(),
        );
        strings
            .iter()
            .try_for_each(|token| lex::units(token, ty.size().unwrap_or(1), &mut units))?;
        self.next += count;
        if count == 0 { self.peek().unexpected("a string") } else { Ok((units, ty)) }
    }

    pub(super) fn string(&mut self) -> Result<Node<'a>> {
        let (at, (units, ty)) = (self.at(), self.units()?);
        Ok(self.string_of(units, ty, at))
    }

    pub(super) fn string_of(&self, mut units: Vec<u32>, unit: Type<'a>, at: Origin) -> Node<'a> {
        units.push(0);
        let size = unit.size().unwrap_or(1) as usize;
        let (is_big_endian, mut bytes) =
            (self.types.model.is_big_endian, Vec::with_capacity(size * units.len()));
        for unit in &units {
            if is_big_endian {
                bytes.extend(&unit.to_be_bytes()[4 - size..])
            } else {
                bytes.extend(&unit.to_le_bytes()[..size])
            }
        }
        self.check.node(
            Form::String(self.types.arena.alloc_slice_copy(&bytes)),
            self.types.array(unit, Length::Fixed(units.len() as u64)),
            at,
        )
    }

    /// Reads a string that is meant for the compiler.
    pub(super) fn text(&mut self) -> Result<String> {
        let bytes: Vec<_> = self.units()?.0.into_iter().map(|unit| unit as u8).collect();
        Ok(String::from_utf8_lossy(&bytes).into())
    }
}
