//! The parser. It checks as it reads, and lowers each function as soon as that ends.

mod assembly;
mod attributes;
mod builtins;
mod declarations;
mod declarators;
mod expressions;
mod functions;
mod initialisers;
mod literals;
mod records;
mod register_variables;
mod scope;
mod specifiers;
mod statements;
mod undeclared;

use super::Reading;
use super::check::Checker;
use super::lex::{Kind, Token};
use super::sources::{Origin, Result, Sources};
use super::statics::Statics;
use super::tree::Node;
use super::types::{Rank, Types};
use crate::ir::Module;
use crate::limits;
use crate::target::Target;
use bumpalo::Bump;
use declarations::Globals;
use functions::Current;
use scope::Scopes;

struct Parser<'a, 's> {
    /// They end with an end.
    tokens: Vec<Token<'a>>,
    next: usize,
    /// The most alignment that `#pragma pack` allows from each position among the tokens on.
    packings: Vec<(usize, u64)>,
    depth: u32,
    target: &'s dyn Target,
    reading: &'s Reading,
    types: Types<'a>,
    check: Checker<'a, 's>,
    statics: Statics<'a>,
    scopes: Scopes<'a>,
    globals: Globals<'a>,
    /// The function that is being read. Outside one, what goes here is dropped.
    current: Current<'a>,
    /// The assignments that give the latest variable-length arrays their sizes, until they are placed.
    sizes: Vec<Node<'a>>,
}

/// Reads a unit.
pub fn unit<'a>(
    mut tokens: Vec<Token<'a>>,
    target: &'a dyn Target,
    reading: &Reading,
    arena: &'a Bump,
    sources: &Sources,
) -> Result<Module> {
    let model = target.data_model();
    let types = Types {
        arena,
        model,
        is_char_signed: reading.is_char_signed.unwrap_or(model.is_char_signed),
        float: if reading.promotes_float { Rank::Double } else { Rank::Float },
    };
    let packings = records::take_pragmas(&mut tokens, sources)?;
    tokens
        .iter_mut()
        .filter(|token| token.text.starts_with("__"))
        .for_each(|token| token.text = usual_spelling(token.text));
    let check = Checker { types, sources, locals: Default::default(), wraps: reading.wraps };
    let (scopes, globals, current, sizes) = Default::default();
    let mut parser = Parser {
        tokens,
        next: 0,
        packings,
        depth: 0,
        target,
        reading,
        types,
        check,
        statics: Statics::new(model),
        scopes,
        globals,
        current,
        sizes,
    };
    while parser.peek().kind != Kind::End {
        parser.external_declaration()?;
    }
    parser.finish_globals()?;
    parser.statics.module.files.clone_from(&sources.names);
    Ok(parser.statics.module)
}

/// A keyword without the underscores that GNU C allows.
fn usual_spelling(word: &str) -> &str {
    match word.trim_matches('_') {
        plain @ ("asm" | "const" | "inline" | "restrict" | "signed" | "typeof" | "volatile")
            if word.len() - plain.len() == 2 * (1 + usize::from(word.ends_with("__"))) =>
        {
            plain
        }
        _ => match word {
            "__alignof" | "__alignof__" => "_Alignof",
            "__attribute" => "__attribute__",
            "__thread" => "_Thread_local",
            "__complex" | "__complex__" | "__real" | "__real__" | "__imag" | "__imag__" => {
                "_Complex"
            }
            _ => word,
        },
    }
}

impl<'a> Parser<'a, '_> {
    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.next]
    }

    /// The token that many after the next.
    fn ahead(&self, distance: usize) -> &Token<'a> {
        &self.tokens[(self.next + distance).min(self.tokens.len() - 1)]
    }

    fn at(&self) -> Origin {
        self.peek().at
    }

    fn take(&mut self) -> Token<'a> {
        let token = *self.peek();
        self.next += usize::from(token.kind != Kind::End);
        token
    }

    #[inline]
    fn sees(&self, text: &str) -> bool {
        self.peek().text == text
    }

    #[inline]
    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.sees(text);
        self.next += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, text: &str) -> Result {
        if self.eat(text) { Ok(()) } else { self.peek().unexpected(&format!("`{text}`")) }
    }

    fn sees_name(&self) -> bool {
        self.peek().kind == Kind::Word && !specifiers::is_keyword(self.peek().text)
    }

    fn name(&mut self) -> Result<Token<'a>> {
        if self.sees_name() { Ok(self.take()) } else { self.peek().unexpected("a name") }
    }

    /// Reads something within parentheses.
    fn parenthesised<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let inner = self.nested(read)?;
        self.expect(")").map(|()| inner)
    }

    /// Reads items with commas between, up to and including `close`.
    fn list<T>(
        &mut self,
        close: &str,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while if items.is_empty() { !self.sees(close) } else { self.eat(",") } {
            items.push(read(self)?);
        }
        self.expect(close).map(|()| items)
    }

    /// Skips from an opening parenthesis to after the one that closes it.
    fn skip_parentheses(&mut self) -> Result {
        let (open, mut depth) = (self.at(), 0);
        loop {
            let token = self.take();
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            if token.kind == Kind::End {
                return open.fail("this has no `)`");
            } else if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Reads something that may hold more of its kind.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING {
            return self.at().fail(format!("this is nested past the limit of {}", limits::NESTING));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}
