//! Macros, and their expansion.

use super::{Preprocessor, spelling};
use crate::front::lex::{self, Kind, Token};
use crate::front::sources::{Origin, Result};
use crate::limits;
use std::cell::Cell;
use std::rc::Rc;

const COMPUTED: [&str; 6] =
    ["__LINE__", "__FILE__", "__COUNTER__", "__has_include", "__has_include_next", "_Pragma"];

pub struct Macro<'a> {
    /// `None` if it takes no arguments.
    parameters: Option<Vec<&'a str>>,
    is_variadic: bool,
    /// Each token, with the number of the parameter that it names.
    body: Vec<(Token<'a>, Option<usize>)>,
    is_expanding: Cell<bool>,
}

/// Tokens that are still to be scanned.
pub struct Expansion<'a> {
    tokens: std::vec::IntoIter<Token<'a>>,
    /// The macro that they come from.
    of: Option<Rc<Macro<'a>>>,
}

/// An argument as it was written, and as it expands once that has been needed.
type Argument<'a> = (Vec<Token<'a>>, Option<Vec<Token<'a>>>);

impl<'a> Macro<'a> {
    /// Reads what follows a macro's name in `#define`.
    pub fn read(mut tokens: &[Token<'a>], is_assembly: bool) -> Result<Self> {
        let (mut parameters, mut is_variadic) = (None, false);
        if let [open @ Token { text: "(", follows_space: false, .. }, rest @ ..] = tokens {
            let end = rest
                .iter()
                .position(|token| token.text == ")")
                .ok_or_else(|| open.at.fault("the parameters have no `)`"))?;
            let names = parameters.insert(Vec::new());
            for parameter in rest[..end].split(|token| token.text == ",").filter(|_| end > 0) {
                names.push(match parameter {
                    [Token { text: "...", .. }] if !is_variadic => "__VA_ARGS__",
                    [name] | [name, Token { text: "...", .. }]
                        if name.kind == Kind::Word && !is_variadic =>
                    {
                        name.text
                    }
                    _ => {
                        return parameter
                            .first()
                            .unwrap_or(open)
                            .unexpected("the name of a parameter");
                    }
                });
                is_variadic = parameter.iter().any(|token| token.text == "...");
            }
            tokens = &rest[end + 1..];
        }
        let number =
            |token: &Token| parameters.iter().flatten().position(|&name| name == token.text);
        let body: Vec<_> = tokens.iter().map(|token| (*token, number(token))).collect();
        for (index, (token, _)) in body.iter().enumerate() {
            if token.text == "##" && (index == 0 || index + 1 == body.len()) {
                return token.at.fail("`##` needs a token on each side");
            } else if token.text == "#"
                && parameters.is_some()
                && !is_assembly
                && !matches!(body.get(index + 1), Some((_, Some(_))))
            {
                return token.at.fail("`#` needs a parameter after it");
            }
        }
        Ok(Self { parameters, is_variadic, body, is_expanding: Cell::new(false) })
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.parameters == other.parameters
            && self
                .body
                .iter()
                .map(|(token, _)| token.text)
                .eq(other.body.iter().map(|(token, _)| token.text))
    }
}

fn quoted(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.macros.contains_key(name) || COMPUTED.contains(&name)
    }

    /// The next token, as it stands.
    pub(super) fn unexpanded(&mut self) -> Result<Token<'a>> {
        while let Some(expansion) = self.expansions.last_mut() {
            if let Some(mut token) = expansion.tokens.next() {
                token.is_inert |= token.kind == Kind::Word
                    && self.macros.get(token.text).is_some_and(|found| found.is_expanding.get());
                return Ok(token);
            }
            self.expansions
                .pop()
                .and_then(|finished| finished.of)
                .into_iter()
                .for_each(|finished| finished.is_expanding.set(false));
        }
        self.work = 0;
        self.next_in_files()
    }

    /// Makes `tokens` come next.
    pub(super) fn insert(&mut self, tokens: Vec<Token<'a>>, of: Option<Rc<Macro<'a>>>) {
        of.iter().for_each(|definition| definition.is_expanding.set(true));
        self.expansions.push(Expansion { tokens: tokens.into_iter(), of });
    }

    /// The next token that is no call of a macro.
    pub(super) fn expanded(&mut self) -> Result<Token<'a>> {
        loop {
            let name = self.unexpanded()?;
            if name.kind != Kind::Word || name.is_inert {
                return Ok(name);
            }
            let Some(definition) = self.macros.get(name.text).cloned() else {
                match self.compute(name)? {
                    Some(token) => return Ok(token),
                    None => continue,
                }
            };
            let mut arguments = Vec::new();
            if let Some(parameters) = &definition.parameters {
                let next = self.unexpanded()?;
                if next.text != "(" {
                    self.insert(vec![next], None);
                    return Ok(name);
                }
                arguments = self.arguments(&name, parameters.len(), definition.is_variadic)?;
            }
            let mut tokens = Vec::with_capacity(definition.body.len());
            self.substitute(&definition, &definition.body, &mut arguments, name.at, &mut tokens)?;
            tokens.retain(|token| token.kind != Kind::End);
            tokens.iter_mut().for_each(|token| token.at.expanded = name.at.expanded);
            tokens
                .first_mut()
                .into_iter()
                .for_each(|first| first.follows_space = name.follows_space);
            self.spend(1, name.at)?;
            self.insert(tokens, Some(definition));
        }
    }

    fn spend(&mut self, tokens: usize, at: Origin) -> Result {
        self.work += tokens;
        if self.work > limits::MACRO_TOKENS {
            at.fail(format!(
                "the expansion has passed the limit of {} tokens",
                limits::MACRO_TOKENS
            ))
        } else {
            Ok(())
        }
    }

    /// What stands for a word that is no macro. `_Pragma` may leave nothing.
    fn compute(&mut self, name: Token<'a>) -> Result<Option<Token<'a>>> {
        let (kind, text) = match name.text {
            "__LINE__" => (Kind::Number, self.sources.line(name.at).number.to_string()),
            "__FILE__" => (
                Kind::String,
                format!(
                    "\"{}\"",
                    quoted(&self.sources.names[self.sources.line(name.at).file as usize])
                ),
            ),
            "__COUNTER__" => {
                self.counter += 1;
                (Kind::Number, (self.counter - 1).to_string())
            }
            "_Pragma" => {
                let [
                    Token { text: "(", .. },
                    operand @ Token { kind: Kind::String, .. },
                    Token { text: ")", .. },
                ] = [self.unexpanded()?, self.nested(name.at, Self::expanded)?, self.unexpanded()?]
                else {
                    return name.at.fail("_Pragma needs a string in parentheses");
                };
                return Ok(self.pragma(
                    &operand.text[1..operand.text.len() - 1].replace("\\\"", "\""),
                    name.at,
                ));
            }
            _ => return Ok(Some(name)),
        };
        Ok(Some(Token { kind, text: self.arena.alloc_str(&text), ..name }))
    }

    fn nested<T>(&mut self, at: Origin, action: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING {
            return at.fail(format!("macros are nested past the limit of {}", limits::NESTING));
        }
        self.depth += 1;
        let result = action(self);
        self.depth -= 1;
        result
    }

    /// Expands tokens on their own.
    pub(super) fn expand_all(
        &mut self,
        tokens: &[Token<'a>],
        at: Origin,
    ) -> Result<Vec<Token<'a>>> {
        self.spend(tokens.len(), at)?;
        self.insert([tokens, &[Token::new(Kind::End, "", at)]].concat(), None);
        self.nested(at, |this| {
            std::iter::repeat_with(|| this.expanded())
                .take_while(|token| !matches!(token, Ok(Token { kind: Kind::End, .. })))
                .collect()
        })
    }

    fn arguments(
        &mut self,
        name: &Token,
        count: usize,
        is_variadic: bool,
    ) -> Result<Vec<Argument<'a>>> {
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let token = self.unexpanded()?;
            match token.text {
                _ if token.kind == Kind::End => {
                    return name.at.fail(format!("the call of `{}` has no `)`", name.text));
                }
                ")" if depth == 0 => break,
                "," if depth == 0 && !(is_variadic && arguments.len() + 1 == count) => {
                    arguments.push((std::mem::take(&mut current), None))
                }
                _ => current.push(token),
            }
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        }
        if count > 0 || !current.is_empty() || !arguments.is_empty() {
            arguments.push((current, None));
        }
        if is_variadic && arguments.len() + 1 == count {
            arguments.push((Vec::new(), None));
        }
        if arguments.len() != count {
            return name.at.fail(format!(
                "`{}` takes {count} arguments, and is given {}",
                name.text,
                arguments.len()
            ));
        }
        Ok(arguments)
    }

    /// Appends `body` with its parameters replaced. An [`End`](Kind::End) holds the place of an empty argument.
    fn substitute(
        &mut self,
        definition: &Macro<'a>,
        mut body: &[(Token<'a>, Option<usize>)],
        arguments: &mut [Argument<'a>],
        at: Origin,
        out: &mut Vec<Token<'a>>,
    ) -> Result {
        let mut is_pasted = false;
        while let [(token, parameter), rest @ ..] = body {
            let start = out.len();
            body = rest;
            match (token.text, *parameter, rest.first()) {
                ("##", ..) => {
                    is_pasted = true;
                    continue;
                }
                ("#", _, Some(&(_, Some(number)))) => {
                    let escape = |token: &Token<'a>| {
                        if matches!(token.kind, Kind::String | Kind::Character) {
                            Token { text: self.arena.alloc_str(&quoted(token.text)), ..*token }
                        } else {
                            *token
                        }
                    };
                    let text =
                        spelling(&arguments[number].0.iter().map(escape).collect::<Vec<_>>());
                    self.spend(text.len(), at)?;
                    out.push(Token {
                        kind: Kind::String,
                        text: self.arena.alloc_str(&format!("\"{text}\"")),
                        ..*token
                    });
                    body = &rest[1..];
                }
                ("__VA_OPT__", _, Some((Token { text: "(", .. }, _))) if definition.is_variadic => {
                    let mut depth = 0;
                    let end = rest.iter().position(|(token, _)| {
                        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
                        depth == 0
                    });
                    let end = end.ok_or_else(|| token.at.fault("__VA_OPT__ has no `)`"))?;
                    if arguments.last().is_some_and(|(tokens, _)| !tokens.is_empty()) {
                        self.nested(at, |this| {
                            this.substitute(definition, &rest[1..end], arguments, at, out)
                        })?;
                    }
                    body = &rest[end + 1..];
                }
                // In GNU C, `, ## __VA_ARGS__` drops the comma if there are no such arguments.
                (_, Some(number), _)
                    if is_pasted
                        && definition.is_variadic
                        && number + 1 == arguments.len()
                        && out.last().is_some_and(|last| last.text == ",") =>
                {
                    out.truncate(start - usize::from(arguments[number].0.is_empty()));
                    out.extend(&arguments[number].0);
                    is_pasted = false;
                    continue;
                }
                (_, Some(number), next)
                    if is_pasted || next.is_some_and(|(next, _)| next.text == "##") =>
                {
                    out.extend(&arguments[number].0)
                }
                (_, Some(number), _) => match &mut arguments[number] {
                    (_, Some(expanded)) => out.extend(&*expanded),
                    (written, expanded) => {
                        out.extend(&*expanded.insert(self.expand_all(written, at)?))
                    }
                },
                _ => out.push(*token),
            }
            out.extend((out.len() == start).then_some(Token::new(Kind::End, "", at)));
            out[start].follows_space = token.follows_space;
            self.spend(out.len() - start, at)?;
            if std::mem::take(&mut is_pasted) && start > 0 {
                let right = out.remove(start);
                out[start - 1] = self.paste(out[start - 1], right, at)?;
            }
        }
        Ok(())
    }

    fn paste(&mut self, left: Token<'a>, right: Token<'a>, at: Origin) -> Result<Token<'a>> {
        self.spend(left.text.len() + right.text.len(), at)?;
        let text: &str = self.arena.alloc_str(&[left.text, right.text].concat());
        let (kind, length) = lex::token_length(text);
        if length < text.len() && !self.reading.is_assembly {
            return Origin { expanded: at.expanded, ..left.at }.fail(format!(
                "{} and {} do not make one token",
                left.describe(),
                right.describe()
            ));
        }
        Ok(Token { kind, text, is_inert: false, ..left })
    }
}
