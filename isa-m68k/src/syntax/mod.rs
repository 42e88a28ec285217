//! 68020 assembly language: the GNU assembler's Motorola and MIT syntaxes, and Devpac's.

mod addresses;
mod arguments;
mod directives;
mod disassemble;
mod emit;
mod floats;
mod forms;
mod matching;
mod names;
pub(crate) mod print;
mod relocations;
mod target;
#[cfg(test)]
mod tests;

pub use print::instruction_text;
pub use target::M68kTarget;

use crate::decode::Model;
use crate::encoding::Availability;
use cyclade_assembler::{Assembler, Clue, Cursor, Result, Source, Span, Style, Syntax, Target};

/// Reads one object's sources.
pub struct M68kSyntax {
    /// The latest processor whose instructions may be used.
    latest: Availability,
    /// The style that an option asked for.
    chosen_style: Option<Style>,
    /// Whether the source marks its registers with `%`, so that a bare `d0` is a symbol.
    has_prefixes: bool,
    /// Whether `.exact` has been read.
    is_exact: bool,
}

/// The points on which the styles and options differ.
#[derive(Clone, Copy)]
struct Rules {
    is_devpac: bool,
    has_prefixes: bool,
    /// Whether nothing is replaced by a shorter instruction or addressing mode.
    is_exact: bool,
}

impl M68kSyntax {
    /// The language of `model`.
    pub fn new(model: Model) -> Self {
        let latest = match model {
            Model::M68020 => Availability::M68020,
            Model::M68030 => Availability::M68030,
        };
        Self { latest, chosen_style: None, has_prefixes: false, is_exact: false }
    }

    fn rules(&self, out: &Assembler) -> Rules {
        let is_devpac = out.style() == Style::Devpac;
        let is_exact = is_devpac || self.is_exact || !out.may_shorten();
        Rules { is_devpac, has_prefixes: self.has_prefixes, is_exact }
    }
}

impl Syntax for M68kSyntax {
    fn target(&self) -> &'static dyn Target {
        &M68kTarget
    }

    fn machine_option(&mut self, option: &str) -> std::result::Result<(), String> {
        match option {
            "syntax=gnu" => self.chosen_style = Some(Style::Gnu),
            "syntax=devpac" => self.chosen_style = Some(Style::Devpac),
            _ => {
                let name = ["cpu=", "arch="].iter().find_map(|key| option.strip_prefix(key));
                if !self.allow(name.unwrap_or(option)) {
                    return Err("the options are -msyntax=gnu, -msyntax=devpac and -mcpu=68020, \
                                68030, 68040 or 68060"
                        .to_owned());
                }
            }
        }
        Ok(())
    }

    fn style(&mut self, source: &Source) -> Style {
        let shown = || source.first_style(|operation, operands| self.clue(operation, operands));
        let usual = if source.is_file() { Style::Devpac } else { Style::Gnu };
        let style = self.chosen_style.or_else(shown).unwrap_or(usual);
        let is_compiled = source.text().starts_with("#NO_APP");
        let has_prefix = |line: &str| names::has_prefix(line.split('|').next().unwrap_or(line));
        self.has_prefixes = style == Style::Gnu
            && (is_compiled || source.is_file() && source.text().lines().any(has_prefix));
        if style == Style::Gnu && !is_compiled { Style::Mixed } else { style }
    }

    fn clue(&self, operation: &str, operands: &str) -> Clue {
        match forms::find(operation, false) {
            None if directives::is_devpac(operation) => Clue::Only(Style::Devpac),
            None => Clue::Unknown,
            Some(found)
                if found.is_gnu || names::has_prefix(operands) || names::has_at_sign(operands) =>
            {
                Clue::Only(Style::Gnu)
            }
            Some(_) => Clue::Instruction,
        }
    }

    fn instruction(
        &mut self,
        name: &str,
        span: Span,
        operands: &mut Cursor,
        out: &mut Assembler,
    ) -> Result<bool> {
        let rules = self.rules(out);
        let Some(written) = forms::find(name, rules.is_devpac) else { return Ok(false) };
        out.align_automatically(2)?;
        // What follows is a comment.
        if rules.is_devpac && written.forms().all(|form| form.fields.is_empty()) {
            operands.take_rest();
        }
        let arguments = arguments::read(operands, written, rules, out)?;
        let statement = emit::Statement { name, span, written, rules, latest: self.latest };
        statement.emit(arguments, out).map(|()| true)
    }

    fn directive(
        &mut self,
        name: &str,
        operands: &mut Cursor,
        out: &mut Assembler,
    ) -> Result<bool> {
        self.own_directive(name, operands, out)
    }

    fn vocabulary(&self) -> Vec<&'static str> {
        forms::names().chain(directives::NAMES.iter().copied()).collect()
    }

    fn register(&self, operands: &mut Cursor, out: &Assembler) -> Option<u32> {
        let length = operands.rest().find(',').unwrap_or(operands.rest().len());
        let mut after = *operands;
        let set = names::set(after.split(length).rest(), self.rules(out), out)?;
        *operands = after;
        Some(set.code())
    }

    fn finish(&mut self, out: &mut Assembler) -> Result {
        for name in [".data", ".bss", ".text"] {
            out.switch_to(name);
            out.raise_alignment(4);
        }
        Ok(())
    }
}
