//! Reads a source statement by statement, and sends each to whatever handles it.

mod conditions;
pub mod devpac;
mod files;
mod input;
mod macros;

use crate::cursor::is_name_byte;
use crate::symbols::Definition;
use crate::{
    Assembler, Assembly, Cursor, Diagnostic, Diagnostics, Options, Problem, Result, Severity,
    Source, Span, Style, Syntax, directives, limits,
};
use conditions::Condition;
use input::Frame;
use macros::Macro;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::rc::Rc;

/// Assembles `sources`, one after the other, into one object.
pub fn assemble(
    syntax: &mut dyn Syntax,
    sources: Vec<Source>,
    options: &Options,
) -> std::result::Result<Assembly, Diagnostics> {
    for option in &options.machine {
        let refused = |why| Diagnostic::error(format!("cannot use -m{option}: {why}"));
        syntax.machine_option(option).map_err(refused)?;
    }
    let mut out = Assembler::new(syntax.target(), options);
    let count = sources.len();
    out.sources = sources;
    let mut reader = Reader {
        syntax,
        out,
        frames: Vec::new(),
        conditions: Vec::new(),
        macros: FxHashMap::default(),
        macro_calls: 0,
        expanded_bytes: 0,
        errors: 0,
        devpac: devpac::State::default(),
    };
    let read = (0..count).try_for_each(|source| reader.read(source));
    let Reader { syntax, mut out, .. } = reader;
    match read.and_then(|()| syntax.finish(&mut out)) {
        Ok(()) => out.finish(),
        Err(problem) => {
            out.report(problem);
            Err(out.diagnostics)
        }
    }
}

struct Reader<'a> {
    syntax: &'a mut dyn Syntax,
    out: Assembler,
    /// The files and expansions being read, outermost first.
    frames: Vec<Frame>,
    conditions: Vec<Condition>,
    macros: FxHashMap<String, Rc<Macro>>,
    macro_calls: u64,
    expanded_bytes: u64,
    /// The statements that have failed, repetitions included.
    errors: usize,
    devpac: devpac::State,
}

/// The directives that steer the reading, other than conditions.
const STEERING: &[&str] = &[
    ".macro", ".endm", ".exitm", ".purgem", ".rept", ".irp", ".irpc", ".endr", ".include", ".end",
];

/// The names of those, and of the conditions.
pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
    conditions::names().chain(STEERING.iter().copied())
}

fn lower_case(word: &str) -> Cow<'_, str> {
    if word.bytes().any(|byte| byte.is_ascii_uppercase()) {
        word.to_ascii_lowercase().into()
    } else {
        word.into()
    }
}

impl Reader<'_> {
    /// Reads one of the sources that were given. Fails only if it is pointless to go on.
    fn read(&mut self, source: usize) -> Result {
        self.out.style = self.syntax.style(&self.out.sources[source]);
        if self.out.style == Style::Devpac {
            self.begin_devpac(source);
        }
        self.open(source)?;
        let mut text = String::new();
        while !self.frames.is_empty() {
            let Some(span) = self.next_statement(&mut text)? else {
                self.close();
                continue;
            };
            let read = match self.out.style {
                Style::Devpac => self.devpac_statement(&text, span),
                _ => self.statement(&mut Cursor::new(&text, span)),
            };
            match read {
                Ok(()) => {}
                Err(problem) if problem.0.is_fatal => return Err(problem),
                Err(problem) => {
                    self.errors += 1;
                    // A repetition can fail the same way for ever, and is reported only once.
                    if self.errors > 10 * limits::DIAGNOSTICS
                        || self.out.diagnostics.is_full(Severity::Error)
                    {
                        return Err(problem);
                    }
                    self.out.report(problem);
                }
            }
        }
        self.out.symbols.scope = None;
        Ok(())
    }

    fn statement(&mut self, cursor: &mut Cursor) -> Result {
        while !cursor.is_done() {
            let start = *cursor;
            let is_active = self.is_active();
            let name = if is_active && cursor.peek() == Some(b'"') {
                cursor.name()?
            } else {
                cursor.word().into()
            };
            let span = cursor.since(start);
            if !name.is_empty() && cursor.eat(b':') {
                if is_active {
                    self.label(&name, span).unwrap_or_else(|problem| self.out.report(problem));
                }
                continue;
            }
            let mut whole = start;
            whole.take_rest();
            self.out.statement = whole.since(start);
            if name.starts_with('.') && self.condition(&lower_case(&name), cursor)? || !is_active {
                return Ok(());
            } else if name.is_empty() || name.as_bytes()[0].is_ascii_digit() {
                return Err(start.expected("a label, an instruction or a directive"));
            } else if cursor.eat(b'=') {
                cursor.eat(b'=');
                self.assign(&name, span, cursor)?;
            } else if name.starts_with('.') || cursor.peek() != Some(b'/') {
                self.operation(&name, span, cursor)?;
            } else {
                *cursor = start;
                let mnemonic = cursor.take_while(|byte| is_name_byte(byte) || byte == b'/');
                self.operation(mnemonic, cursor.since(start), cursor)?;
            }
            if !cursor.is_done() {
                return Err(cursor.expected("the end of the statement"));
            }
        }
        Ok(())
    }

    fn label(&mut self, name: &str, span: Span) -> Result {
        let out = &mut self.out;
        let symbol = if let Ok(number) = name.parse() {
            let waiting = out.symbols.numeric.entry(number).or_default().forward.take();
            let symbol = waiting.unwrap_or_else(|| out.new_symbol());
            out.symbols.numeric.entry(number).or_default().backward = Some(symbol);
            symbol
        } else if name.as_bytes()[0].is_ascii_digit() {
            return Err(Problem::new(
                span,
                "a label that starts with a digit must be a decimal number",
            ));
        } else {
            out.undefined_symbol(name, span)?
        };
        out.define(symbol, out.position());
        out.last_label = Some(symbol);
        Ok(())
    }

    /// Checks that the operand of `.eqv`, which GNU as works out at each use, cannot change.
    fn check_settled(&self, operand: Cursor) -> Result {
        let words =
            operand.rest().split(|letter: char| !u8::try_from(letter).is_ok_and(is_name_byte));
        let may_change = |word: &str| {
            let is_number = word.starts_with(|first: char| first.is_ascii_digit());
            !(word.is_empty() || is_number || self.out.lasting_names.contains(word))
        };
        let mut ahead = operand;
        match words.into_iter().find(|word| may_change(word)) {
            Some(word) if self.syntax.register(&mut ahead, &self.out).is_none() => {
                Err(Problem::new(
                    operand.span(),
                    format!(
                        "`.eqv` takes only numbers and its own names; `.set` takes `{word}` as it is now"
                    ),
                ))
            }
            _ => Ok(()),
        }
    }

    /// Gives `name` the register or the value that comes next.
    fn assign(&mut self, name: &str, span: Span, cursor: &mut Cursor) -> Result {
        let out = &mut self.out;
        if name == "." {
            return out.move_origin(cursor);
        }
        let mut ahead = *cursor;
        // A bare name may be a symbol that only looks like a register.
        let namesake = out.symbols.find({ *cursor }.word()).map(|id| &out.symbols[id].definition);
        let is_register =
            matches!(namesake, None | Some(Definition::Undefined | Definition::Register(_)));
        let definition = match self.syntax.register(&mut ahead, out) {
            Some(number) if is_register && ahead.is_done() => {
                *cursor = ahead;
                Definition::Register(number)
            }
            _ => Definition::Equated(out.expression(cursor)?),
        };
        let mut id = out.symbols.named(name);
        match out.symbols[id].definition {
            Definition::Undefined => {}
            Definition::Equated(_) | Definition::Register(_)
                if out.symbols[id].first_use.is_none() => {}
            Definition::Equated(_) | Definition::Register(_) => id = out.symbols.renew(id),
            _ => id = out.undefined_symbol(name, span)?,
        }
        if matches!(definition, Definition::Equated(value) if value.as_number().is_none()) {
            out.symbols[id].first_use.get_or_insert(span);
        }
        out.symbols[id].definition = definition;
        Ok(())
    }

    /// Obeys a call of a macro, a directive or an instruction.
    fn operation(&mut self, written: &str, span: Span, cursor: &mut Cursor) -> Result {
        let name = &*lower_case(written);
        if !self.macros.is_empty()
            && let Some(definition) = self.macros.get(name)
        {
            return self.call(definition.clone(), cursor);
        }
        let is_directive = name.starts_with('.');
        let is_known = if is_directive {
            self.directive(name, cursor)?
        } else {
            self.syntax.instruction(name, span, cursor, &mut self.out)?
        };
        if is_known {
            Ok(())
        } else {
            Err(self.unknown(written, span, directives::names().chain(names())))
        }
    }

    /// The problem that no operation is called `written`.
    fn unknown<'a>(
        &'a self,
        written: &str,
        span: Span,
        directives: impl Iterator<Item = &'a str>,
    ) -> Problem {
        let mut known = self.syntax.vocabulary();
        known.extend(directives);
        known.extend(self.macros.keys().map(String::as_str));
        known.sort_unstable();
        let what = if written.starts_with('.') { "directive" } else { "instruction" };
        let shown = &written[..written.floor_char_boundary(80)];
        Problem::new(span, format!("unknown {what} `{shown}`")).suggest(&lower_case(written), known)
    }

    /// Stops reading the source.
    fn end(&mut self, cursor: &mut Cursor) -> Result {
        cursor.take_rest();
        self.frames.clear();
        self.conditions.clear();
        Ok(())
    }

    fn directive(&mut self, name: &str, cursor: &mut Cursor) -> Result<bool> {
        if self.syntax.directive(name, cursor, &mut self.out)? {
            return Ok(true);
        } else if let Some(directive) = directives::find(name) {
            return directive(&mut self.out, cursor).map(|()| true);
        }
        match name {
            ".set" | ".equ" | ".equiv" | ".eqv" => {
                let start = *cursor;
                let (symbol, span) = (cursor.name()?, cursor.since(start));
                if matches!(name, ".equiv" | ".eqv") {
                    self.out.undefined_symbol(&symbol, span)?;
                }
                cursor.expect(b',')?;
                if name == ".eqv" {
                    self.check_settled(*cursor)?;
                }
                self.assign(&symbol, span, cursor)?;
                self.out.lasting_names.extend((name == ".eqv").then(|| symbol.into_owned()));
            }
            ".macro" => self.define_macro(cursor)?,
            ".exitm" => self.leave_macro()?,
            ".purgem" => self.purge_macro(cursor)?,
            ".rept" => self.repeat(cursor)?,
            ".irp" | ".irpc" => self.iterate(cursor, name == ".irpc")?,
            ".endm" | ".endr" => {
                return Err(Problem::new(
                    self.out.statement,
                    format!("this `{name}` closes nothing"),
                ));
            }
            ".include" => self.include(cursor)?,
            ".end" => self.end(cursor)?,
            _ if name.starts_with(".cfi_") => {
                return self.out.frame_directive(name, cursor, self.syntax);
            }
            _ => return self.out.sized_data(&name[1..], cursor),
        }
        Ok(true)
    }
}
