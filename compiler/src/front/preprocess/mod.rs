//! The preprocessor.

mod condition;
mod directives;
mod expand;
mod includes;
mod predefined;

use super::Reading;
use super::lex::{self, Kind, Token};
use super::sources::{Result, Sources};
use crate::limits;
use crate::target::Target;
use bumpalo::Bump;
use cyclade_assembler::Source;
use directives::Conditional;
use expand::{Expansion, Macro};
use includes::{Header, OpenFile};
use rustc_hash::FxHashMap;
use std::fmt::Write;
use std::rc::Rc;

/// Past this many blank lines, the text has a line marker instead.
const BLANK_LIMIT: u32 = 8;

struct Preprocessor<'a, 's> {
    arena: &'a Bump,
    sources: &'s mut Sources,
    reading: &'s Reading,
    is_char_signed: bool,
    /// The innermost last.
    files: Vec<OpenFile<'a>>,
    /// The files that have been read, by path.
    headers: FxHashMap<String, Rc<Header<'a>>>,
    inclusions: usize,
    conditionals: Vec<Conditional>,
    macros: FxHashMap<&'a str, Rc<Macro<'a>>>,
    /// What `#pragma push_macro` has saved.
    saved_macros: Vec<(String, Option<Rc<Macro<'a>>>)>,
    /// The lists of tokens that come before the rest of the file, the first last.
    expansions: Vec<Expansion<'a>>,
    /// The tokens handled since one was last taken from a file.
    work: usize,
    depth: u32,
    counter: u32,
}

/// A unit's tokens and then an end, and the position of the first that is not the target's prelude.
pub fn run<'a>(
    source: Source,
    target: &dyn Target,
    reading: &Reading,
    arena: &'a Bump,
    sources: &mut Sources,
) -> Result<(Vec<Token<'a>>, usize)> {
    let is_char_signed = reading.is_char_signed.unwrap_or(target.data_model().is_char_signed);
    let (files, headers, conditionals, macros, saved_macros, expansions) = Default::default();
    let mut preprocessor = Preprocessor {
        arena,
        sources,
        reading,
        is_char_signed,
        files,
        headers,
        inclusions: 0,
        conditionals,
        macros,
        saved_macros,
        expansions,
        work: 0,
        depth: 0,
        counter: 0,
    };
    let built_in = predefined::macros(target.data_model(), is_char_signed, reading)
        + &target.prelude()
        + include_str!("../builtins.h");
    let (mut tokens, mut start) = (Vec::new(), 0);
    for (number, source) in [
        Source::new("<built-in>", built_in),
        Source::new("<command line>", predefined::options(reading)),
        source,
    ]
    .into_iter()
    .enumerate()
    {
        tokens.pop();
        start = if number == 1 { tokens.len() } else { start };
        preprocessor.open_main(source)?;
        loop {
            let token = preprocessor.expanded()?;
            tokens.push(token);
            if token.kind == Kind::End {
                break;
            } else if tokens.len() > limits::UNIT_TOKENS {
                return token.at.fail(format!(
                    "the unit has more than the limit of {} tokens",
                    limits::UNIT_TOKENS
                ));
            }
        }
    }
    Ok((tokens, start))
}

/// Tokens as text, each on its own line of its own file.
pub fn text(tokens: &[Token], sources: &Sources) -> String {
    let (mut text, mut place, mut previous) = (String::new(), None, "");
    for token in tokens.iter().filter(|token| token.kind != Kind::End) {
        let line = sources.line(token.at);
        match place
            .replace(line)
            .filter(|before| before.file == line.file && token.kind != Kind::Pragma)
            .map(|before| line.number.wrapping_sub(before.number))
        {
            Some(0) => {
                let would_join = || {
                    lex::token_length(&[previous, token.text].concat()).1 != previous.len()
                        || previous == "/"
                };
                text.extend((token.follows_space || would_join()).then_some(' '));
            }
            Some(lines @ ..BLANK_LIMIT) => {
                text.extend((0..lines).map(|_| '\n').chain(token.follows_space.then_some(' ')))
            }
            _ => _ = writeln!(text, "\n# {} {:?}", line.number, sources.names[line.file as usize]),
        }
        if token.kind == Kind::Pragma {
            text.push_str("#pragma ");
            place = None;
        }
        text.push_str(token.text);
        previous = token.text;
    }
    text + "\n"
}

/// Tokens with one space wherever they had any.
fn spelling(tokens: &[Token]) -> String {
    let spaced = tokens.iter().enumerate().flat_map(|(index, token)| {
        [if index > 0 && token.follows_space { " " } else { "" }, token.text]
    });
    spaced.collect()
}
