//! The part of a declaration before its declarators.

use super::Parser;
use super::attributes::Attributes;
use super::scope::{Meaning, Space};
use crate::front::lex::{Kind, Token};
use crate::front::sources::{Origin, Result};
use crate::front::types::{self, Qualifiers, Rank, Type};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    Unstated,
    Typedef,
    Extern,
    Static,
    Automatic,
}

#[derive(Clone)]
pub struct Specifiers<'a> {
    pub ty: Type<'a>,
    /// Its type is `__auto_type`, and comes from the initialiser.
    pub is_inferred: bool,
    pub storage: Storage,
    pub is_inline: bool,
    pub attributes: Attributes<'a>,
}

/// The words that together name an arithmetic type or `void`.
const TYPE_WORDS: [&str; 10] =
    ["void", "_Bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned"];

fn is_unsupported(word: &str) -> bool {
    matches!(
        word,
        "_Complex"
            | "_Imaginary"
            | "_Atomic"
            | "__int128"
            | "__int128_t"
            | "__uint128_t"
            | "__float128"
            | "_Float16"
            | "_Float32"
            | "_Float64"
            | "_Float128"
            | "_Decimal32"
            | "_Decimal64"
            | "_Decimal128"
    )
}

fn is_specifier(word: &str) -> bool {
    let is_storage = matches!(
        word,
        "typedef"
            | "extern"
            | "static"
            | "auto"
            | "register"
            | "_Thread_local"
            | "inline"
            | "_Noreturn"
    );
    let is_type = matches!(
        word,
        "struct" | "union" | "enum" | "typeof" | "__auto_type" | "_Alignas" | "__attribute__"
    );
    is_storage
        || is_type
        || qualifier(word).is_some()
        || TYPE_WORDS.contains(&word)
        || is_unsupported(word)
}

pub fn is_keyword(word: &str) -> bool {
    let is_statement = matches!(
        word,
        "if" | "else"
            | "while"
            | "do"
            | "for"
            | "switch"
            | "case"
            | "default"
            | "break"
            | "continue"
            | "return"
            | "goto"
            | "asm"
    );
    is_statement
        || matches!(word, "sizeof" | "_Alignof" | "_Generic" | "_Static_assert" | "__extension__")
        || is_specifier(word)
}

pub fn qualifier(word: &str) -> Option<Qualifiers> {
    match word {
        "const" => Some(Qualifiers::CONST),
        "volatile" => Some(Qualifiers::VOLATILE),
        "restrict" => Some(Qualifiers::RESTRICT),
        _ => None,
    }
}

impl<'a> Parser<'a, '_> {
    fn typedef(&self, token: &Token<'a>) -> Option<Type<'a>> {
        if let Meaning::Type(ty) = self.scopes.find(Space::Ordinary, token.text)? {
            Some(ty)
        } else {
            None
        }
    }

    /// Whether the token at that distance starts a declaration or the name of a type.
    pub(super) fn sees_type(&self, distance: usize) -> bool {
        let token = self.ahead(distance);
        token.kind == Kind::Word && (is_specifier(token.text) || self.typedef(token).is_some())
            || self.is_vector_word(token, self.ahead(distance + 1))
    }

    /// Whether `token` is `vector` as a keyword, which it is only before the name of a number.
    fn is_vector_word(&self, token: &Token, next: &Token) -> bool {
        self.types.model.has_vectors && token.text == "vector" && TYPE_WORDS.contains(&next.text)
    }

    /// Reads specifiers. With no type among them, the type is `int`.
    pub(super) fn specifiers(&mut self) -> Result<Specifiers<'a>> {
        let mut found = Specifiers {
            ty: Type::VOID,
            is_inferred: false,
            storage: Storage::Unstated,
            is_inline: false,
            attributes: Attributes::default(),
        };
        let (at, mut counts, mut named, mut qualifiers) =
            (self.at(), [0; TYPE_WORDS.len()], None, Qualifiers::empty());
        loop {
            self.attributes(&mut found.attributes)?;
            let token = self.take();
            match token.text {
                "typedef" => found.storage = Storage::Typedef,
                "extern" => found.storage = Storage::Extern,
                "static" => found.storage = Storage::Static,
                "auto" | "register" => found.storage = Storage::Automatic,
                // A program has one thread.
                "_Thread_local" | "__extension__" => {}
                "inline" => found.is_inline = true,
                "_Noreturn" => found.attributes.never_returns = true,
                _ if self.is_vector_word(&token, self.peek()) => {
                    found.attributes.vector_word = Some(token.at)
                }
                "__auto_type" => found.is_inferred = true,
                "_Alignas" => {
                    let alignment = self.parenthesised(|this| {
                        if this.sees_type(0) {
                            Ok(this.type_name()?.alignment())
                        } else {
                            this.alignment()
                        }
                    })?;
                    found.attributes.alignment = found.attributes.alignment.max(Some(alignment));
                }
                "struct" | "union" | "enum" | "typeof" if named.is_some() => {
                    return token.at.fail("the declaration has two types; is a `;` missing?");
                }
                "struct" | "union" => {
                    named = Some(self.nested(|this| this.record(token.text == "union"))?)
                }
                "enum" => named = Some(self.nested(Self::enumeration)?),
                "typeof" => {
                    named = Some(self.parenthesised(|this| {
                        if this.sees_type(0) { this.type_name() } else { Ok(this.expression()?.ty) }
                    })?)
                }
                word if is_unsupported(word) => return token.at.unsupported(word),
                word => match (qualifier(word), TYPE_WORDS.iter().position(|&known| known == word))
                {
                    (Some(qualifier), _) => qualifiers |= qualifier,
                    (_, Some(index)) => counts[index] += 1,
                    _ => match self.typedef(&token).filter(|_| named.is_none() && counts == [0; _])
                    {
                        Some(ty) => named = Some(ty),
                        None => {
                            self.next -= usize::from(token.kind != Kind::End);
                            break;
                        }
                    },
                },
            }
        }
        let ty = match named {
            Some(_) if counts != [0; _] => {
                return at.fail("the declaration has two types; is a `;` missing?");
            }
            Some(ty) => ty,
            None if counts == [0; _]
                && self.sees_name()
                && self.ahead(1).kind == Kind::Word
                && !is_keyword(self.ahead(1).text) =>
            {
                return Err(self.undeclared(self.peek(), "type"));
            }
            None => self.basic_type(counts, at)?,
        };
        found.ty =
            self.apply_to_type(self.types.qualified(ty, qualifiers), &mut found.attributes)?;
        Ok(found)
    }

    /// The type that has each of [`TYPE_WORDS`] that many times.
    fn basic_type(
        &self,
        [counts @ .., signed, unsigned]: [u32; 10],
        at: Origin,
    ) -> Result<Type<'a>> {
        let rank = match (counts, signed + unsigned) {
            ([1, 0, 0, 0, 0, 0, 0, 0], 0) => return Ok(Type::VOID),
            ([0, 1, 0, 0, 0, 0, 0, 0], 0) => return Ok(self.types.number(Rank::Bool, false)),
            ([0, 0, 1, 0, 0, 0, 0, 0], 0) => return Ok(self.types.char()),
            ([0, 0, 1, 0, 0, 0, 0, 0], 1) => Rank::Char,
            ([0, 0, 0, 1, 0 | 1, 0, 0, 0], 0 | 1) => Rank::Short,
            ([0, 0, 0, 0, 0 | 1, longs @ 0..=2, 0, 0], 0 | 1) => {
                [Rank::Int, Rank::Long, Rank::LongLong][longs as usize]
            }
            ([0, 0, 0, 0, 0, 0, 1, 0], 0) => self.types.float,
            ([0, 0, 0, 0, 0, 0, 0, 1] | [0, 0, 0, 0, 0, 1, 1, 0], 0) => Rank::Double,
            ([0, 0, 0, 0, 0, 1, 0, 1], 0) => Rank::LongDouble,
            _ => return at.fail("these words do not make a type"),
        };
        Ok(self.types.number(rank, unsigned == 0))
    }

    /// A type as a cast names it.
    pub(super) fn type_name(&mut self) -> Result<Type<'a>> {
        if !self.sees_type(0) {
            return self.peek().unexpected("a type");
        }
        let specifiers = self.specifiers()?;
        let declarator = self.declarator(&specifiers)?;
        match (declarator.name, declarator.attributes.alignment) {
            (Some(name), _) => name.unexpected("the end of the type"),
            (None, Some(alignment)) if !matches!(declarator.ty.kind, types::Kind::Function(_)) => {
                Ok(declarator.ty.aligned(alignment))
            }
            _ => Ok(declarator.ty),
        }
    }
}
