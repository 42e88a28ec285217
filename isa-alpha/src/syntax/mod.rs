//! Alpha assembly language, as the GNU assembler reads it.

pub(crate) mod arguments;
mod directives;
mod disassemble;
mod encode;
mod expansions;
mod forms;
mod operators;
mod print;
pub(crate) mod relocations;
mod target;
#[cfg(test)]
mod tests;

pub use print::instruction_text;
pub use target::AlphaTarget;

use crate::encoding::{Bank, Extension, Row};
use arguments::Arguments;
use cyclade_assembler::{Assembler, Cursor, Problem, Result, Span, SymbolId, Syntax, Target};
use cyclade_sim_core::{ParameterError, Parameters};
use encode::Encoded;
use forms::{Form, Mnemonic};
use operators::{Operator, Sequences};
use std::collections::BTreeMap;

/// Reads one Alpha source.
pub struct AlphaSyntax {
    /// The extensions that may be used.
    extensions: &'static [Extension],
    /// Whether `.arch` chose them.
    has_named_architecture: bool,
    allows_macros: bool,
    /// Whether macros may use `$at`.
    allows_temporary: bool,
    /// The register that holds the global pointer.
    global_pointer: u8,
    /// The function that `.ent` opened.
    function: Option<SymbolId>,
    sequences: Sequences,
    constants: expansions::Constants,
    /// The names that were read as registers though they had no `$`.
    bare_registers: BTreeMap<String, Span>,
}

impl AlphaSyntax {
    /// The language of the processor that `parameters` describe.
    pub fn new(parameters: &Parameters) -> std::result::Result<Self, ParameterError> {
        Ok(Self::with_bwx(parameters.switch("bwx")?))
    }

    pub(crate) fn with_bwx(bwx: bool) -> Self {
        Self {
            extensions: if bwx { &[Extension::Bwx] } else { &[] },
            has_named_architecture: false,
            allows_macros: true,
            allows_temporary: true,
            global_pointer: arguments::GLOBAL_POINTER,
            function: None,
            sequences: Sequences::default(),
            constants: expansions::Constants::default(),
            bare_registers: BTreeMap::new(),
        }
    }

    fn lacks(&self, row: &Row) -> Option<Extension> {
        row.extension().filter(|extension| !self.extensions.contains(extension))
    }

    /// Encodes the first of the `forms` of `name` that the arguments suit.
    fn encode(
        &self,
        name: &str,
        span: Span,
        forms: &[Form],
        arguments: &Arguments,
    ) -> Result<Encoded> {
        if let Some(extension) = forms.first().and_then(|form| self.lacks(form.row)) {
            let (title, owner, architecture) = match extension {
                Extension::Bwx => ("byte and word extension (BWX)", "21164a", "ev56"),
                Extension::Mvi => ("video extension (MVI)", "21164PC", "pca56"),
                Extension::Fix => ("floating-point extension (FIX)", "21264", "ev6"),
                Extension::Cix => ("count extension (CIX)", "21264A", "ev67"),
            };
            let help = match extension {
                _ if self.has_named_architecture => format!("change `.arch` to {architecture}"),
                Extension::Bwx => "use --cpu 21164a, or allow it with `.arch ev56`".to_owned(),
                _ => format!(
                    "that processor is not modelled; `.arch {architecture}` assembles it all the same"
                ),
            };
            return Err(Problem::new(
                span,
                format!("`{name}` needs the {title}, which the {owner} has"),
            )
            .help(help));
        }
        let encoded = forms.iter().find_map(|form| form.encode(&arguments.values).ok());
        encoded.ok_or_else(|| forms::mismatch(name, span, forms, arguments))
    }
}

impl Syntax for AlphaSyntax {
    fn target(&self) -> &'static dyn Target {
        &AlphaTarget
    }

    fn instruction(
        &mut self,
        name: &str,
        span: Span,
        operands: &mut Cursor,
        out: &mut Assembler,
    ) -> Result<bool> {
        let Some(Mnemonic { forms, expansion }) = forms::find(name) else { return Ok(false) };
        out.align_automatically(4)?;
        let arguments = self.arguments(operands, out)?;
        let operator = Operator::read(operands, out)?;
        if !operands.is_done() {
            return Err(operands.expected("`,` or the end of the statement"));
        }
        if let Some(expansion) = expansion.filter(|_| operator.is_none())
            && self.expand(name, span, expansion, forms, &arguments, out)?
        {
            return Ok(true);
        }
        if let Some(operator) = operator.filter(|_| forms.is_empty()) {
            return Err(Problem::new(
                operator.span,
                format!("`{name}` is a macro, and takes no relocation"),
            ));
        }
        let encoded = self.encode(name, span, forms, &arguments)?;
        let place = encoded
            .value
            .map_or(span, |value| arguments.spans.get(value.argument).copied().unwrap_or(span));
        self.sequences.emit(encoded, operator, place, out).map(|()| true)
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
        forms::names().chain(directives::names()).collect()
    }

    fn register(&self, operands: &mut Cursor, out: &Assembler) -> Option<u32> {
        let (bank, number) = arguments::register(operands, out)?;
        Some(u32::from(number) + if bank == Bank::Float { 32 } else { 0 })
    }

    fn finish(&mut self, out: &mut Assembler) -> Result {
        for (name, &span) in &self.bare_registers {
            if out.is_constant(name) {
                let problem = Problem::new(
                    span,
                    format!("`{name}` looks like a register here, but is given a value later"),
                );
                out.report(problem.help("define it before its first use"));
            }
        }
        std::mem::take(&mut self.sequences).finish(out);
        self.constants.emit(out)
    }
}
