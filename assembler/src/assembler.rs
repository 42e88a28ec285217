//! The state of an assembly, and the ways to add to it.

use crate::debug::{Frames, Lines};
use crate::section::{Draft, Fill, Fixup, Fragment, Part, Slot, Stretch};
use crate::symbols::{Definition, Symbols};
use crate::{
    Diagnostic, Diagnostics, Dialect, Expression, Field, Form, Format, Position, Problem, Result,
    Severity, Source, Span, Style, SymbolId, Target, limits,
};
use object::elf;
use rustc_hash::{FxHashMap, FxHashSet};
use std::io;
use std::path::{Path, PathBuf};

/// How to assemble.
#[derive(Clone, Debug)]
pub struct Options {
    /// Whether instructions keep the size that they were written with, and are never shortened.
    pub exact: bool,
    /// Whether to fill in [`Assembly::instructions`](crate::Assembly::instructions).
    pub list_instructions: bool,
    /// Whether integers in code are listed as instructions too, unless a name labels them.
    pub list_unnamed_data: bool,
    /// Whether a source that has no `.loc` directives gets a line table of its own lines.
    pub debug_lines: bool,
    /// The family's own options, such as `arch=rv32gc`.
    pub machine: Vec<String>,
    /// Symbols to define before the source is read.
    pub definitions: Vec<(String, i64)>,
    /// Where included files are sought, after the working directory and the including file's.
    pub include_directories: Vec<PathBuf>,
    /// Reads an included file of at most so many bytes. The default refuses to.
    pub read_file: fn(&Path, u64) -> io::Result<Vec<u8>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            exact: false,
            list_instructions: false,
            list_unnamed_data: false,
            debug_lines: false,
            machine: Vec::new(),
            definitions: Vec::new(),
            include_directories: Vec::new(),
            read_file: |_, _| Err(io::Error::other("files cannot be included here")),
        }
    }
}

/// An instruction's place in its section and in the source.
pub(crate) struct Emitted {
    pub start: Position,
    pub end: Position,
    pub span: Span,
}

/// An object file in the making.
pub struct Assembler {
    pub(crate) target: &'static dyn Target,
    pub(crate) dialect: &'static Dialect,
    pub(crate) format: Format,
    pub(crate) options: Options,
    pub(crate) sources: Vec<Source>,
    /// The outermost calls of macros, which spans refer to.
    pub(crate) calls: Vec<Span>,
    pub(crate) statement: Span,
    pub(crate) style: Style,
    pub(crate) diagnostics: Diagnostics,

    pub(crate) symbols: Symbols,
    /// Changes whenever the values of symbols may have.
    pub(crate) epoch: u64,
    pub(crate) is_laid_out: bool,
    /// The label that automatic alignment moves, if it is still at the end.
    pub(crate) last_label: Option<SymbolId>,
    pub(crate) aligns_automatically: bool,
    /// The source that has defined a named label since the last instruction.
    named_by: Option<u32>,
    /// The names that `.eqv` has defined.
    pub(crate) lasting_names: FxHashSet<String>,

    pub(crate) sections: Vec<Draft>,
    /// Sections by name and group.
    pub(crate) section_indexes: FxHashMap<(String, Option<String>), usize>,
    pub(crate) parts: Vec<Part>,
    /// The part being filled, and the one before.
    pub(crate) current: usize,
    pub(crate) previous: usize,
    pub(crate) section_stack: Vec<(usize, usize)>,
    pub(crate) stored_bytes: u64,
    pub(crate) fixups: Vec<Fixup>,
    deferred_values: usize,
    pub(crate) inclusions: usize,
    /// Where the source itself says that included files are.
    pub(crate) named_directories: Vec<String>,

    pub(crate) emitted: Vec<Emitted>,
    pub(crate) lines: Lines,
    pub(crate) frames: Frames,
}

impl Assembler {
    pub(crate) fn new(target: &'static dyn Target, options: &Options) -> Self {
        let mut assembler = Self {
            target,
            dialect: target.dialect(),
            format: target.format(),
            options: options.clone(),
            sources: Vec::new(),
            calls: Vec::new(),
            statement: Span::default(),
            style: Style::Gnu,
            diagnostics: Diagnostics::default(),
            symbols: Symbols::default(),
            epoch: 1,
            is_laid_out: false,
            last_label: None,
            aligns_automatically: false,
            named_by: None,
            lasting_names: FxHashSet::default(),
            sections: Vec::new(),
            section_indexes: FxHashMap::default(),
            parts: Vec::new(),
            current: 0,
            previous: 0,
            section_stack: Vec::new(),
            stored_bytes: 0,
            fixups: Vec::new(),
            deferred_values: 0,
            inclusions: 0,
            named_directories: Vec::new(),
            emitted: Vec::new(),
            lines: Lines::default(),
            frames: Frames::default(),
        };
        assembler.switch_to(".text");
        for (name, value) in &options.definitions {
            let symbol = assembler.symbols.named(name);
            assembler.equate(symbol, Expression::number(*value));
        }
        assembler
    }

    /// Makes the object one for `target`, which is the same family at another width.
    pub fn retarget(&mut self, target: &'static dyn Target) {
        (self.target, self.dialect, self.format) = (target, target.dialect(), target.format());
    }

    /// Sets the flags of the object's header.
    pub fn set_header_flags(&mut self, flags: u32) {
        self.format.flags = flags;
    }

    /// Has the current section start at a multiple of `boundary`, a power of two. It adds no padding.
    #[inline]
    pub fn raise_alignment(&mut self, boundary: u64) {
        let header = &mut self.sections[self.parts[self.current].section].header;
        header.alignment = header.alignment.max(boundary);
    }

    /// Whether an instruction may be replaced by a shorter one that does the same.
    pub fn may_shorten(&self) -> bool {
        !self.options.exact
    }

    /// The style of the source being read.
    pub fn style(&self) -> Style {
        self.style
    }

    /// The statement being read.
    pub fn statement(&self) -> Span {
        self.statement
    }

    /// Records an error, and goes on.
    pub fn report(&mut self, problem: Problem) {
        self.diagnose(Severity::Error, problem);
    }

    /// Records a warning.
    pub fn warn(&mut self, problem: Problem) {
        self.diagnose(Severity::Warning, problem);
    }

    pub(crate) fn diagnose(&mut self, severity: Severity, Problem(problem): Problem) {
        if self.diagnostics.is_full(severity) {
            return;
        }
        let locate =
            |span: Span| self.sources.get(span.source as usize).map(|source| source.locate(span));
        let (location, call) = (locate(problem.span), self.call_of(problem.span).and_then(locate));
        self.diagnostics.push(Diagnostic {
            severity,
            message: problem.message,
            location,
            call,
            help: problem.help,
        });
    }

    pub(crate) fn call_of(&self, span: Span) -> Option<Span> {
        span.call.checked_sub(1).map(|index| self.calls[index as usize])
    }

    /// The symbol called `name`.
    pub fn symbol(&mut self, name: &str) -> SymbolId {
        let id = self.symbols.named(name);
        self.symbols[id].first_use.get_or_insert(self.statement);
        id
    }

    /// A new symbol with no name, to be defined by [`define`](Self::define).
    pub fn new_symbol(&mut self) -> SymbolId {
        self.symbols.add(Definition::Undefined)
    }

    /// Makes `symbol` a label of `position`.
    pub fn define(&mut self, symbol: SymbolId, position: Position) {
        self.symbols[symbol].definition = Definition::Label(position);
        if self.symbols[symbol].name.is_some() {
            self.named_by = Some(self.statement.source);
        }
    }

    pub(crate) fn equate(&mut self, symbol: SymbolId, value: Expression) {
        self.symbols[symbol].definition = Definition::Equated(value);
    }

    /// A new label of `position`.
    pub fn label_at(&mut self, position: Position) -> SymbolId {
        self.symbols.add(Definition::Label(position))
    }

    /// A new label of the current position.
    pub fn label_here(&mut self) -> SymbolId {
        self.label_at(self.position())
    }

    /// Whether `name` has been given a value that is not an address.
    pub fn is_constant(&self, name: &str) -> bool {
        let definition = self.symbols.find(name).map(|id| &self.symbols[id].definition);
        matches!(definition, Some(Definition::Equated(value)) if value.symbol().is_none())
    }

    /// Whether `value` is a label or an undefined symbol, plus a number.
    pub fn is_address(&self, value: Expression) -> bool {
        value
            .symbol()
            .is_some_and(|id| !matches!(self.symbols[id].definition, Definition::Operation(_)))
    }

    /// Whether `symbol` is defined here, and hidden from other objects.
    pub fn is_local(&self, symbol: SymbolId) -> bool {
        !self.symbols[symbol].is_undefined() && !self.symbols[symbol].is_exported()
    }

    /// The register that `name` has been made another name for.
    pub fn register_alias(&self, name: &str) -> Option<u32> {
        match self.symbols[self.symbols.find(name)?].definition {
            Definition::Register(number) => Some(number),
            _ => None,
        }
    }

    /// The floating-point number that `name` has been made a name for, as it was written.
    pub fn float_constant(&self, name: &str) -> Option<&str> {
        match &self.symbols[self.symbols.find(name)?].definition {
            Definition::Float(text) => Some(text),
            _ => None,
        }
    }

    /// The `st_other` of `symbol`, or of the symbol that it is another name for.
    pub fn symbol_flags(&self, symbol: SymbolId) -> u8 {
        self.symbols[symbol].flags | self.symbols[self.original(symbol)].flags & !VISIBILITY
    }

    /// The symbol that `symbol` is another name for, or else itself.
    pub(crate) fn original(&self, mut symbol: SymbolId) -> SymbolId {
        for _ in 0..limits::NESTING {
            match self.symbols[symbol].definition {
                Definition::Equated(Expression { plus: Some(next), minus: None, addend: 0 }) => {
                    symbol = next
                }
                _ => break,
            }
        }
        symbol
    }

    /// Sets the bits of a symbol's `st_other` that belong to the family.
    pub fn set_symbol_flags(&mut self, symbol: SymbolId, flags: u8) {
        let symbol = &mut self.symbols[symbol];
        symbol.flags = symbol.flags & VISIBILITY | flags;
    }

    /// Marks `symbol` as a function that ends here.
    pub fn end_function(&mut self, symbol: SymbolId) {
        let size = Expression::distance(symbol, self.label_here());
        let symbol = &mut self.symbols[symbol];
        symbol.kind = elf::STT_FUNC;
        if !symbol.is_undefined() {
            symbol.size = Some((size, self.statement));
        }
    }

    /// Where the next byte goes.
    #[inline]
    pub fn position(&self) -> Position {
        let part = &self.parts[self.current];
        Position {
            part: self.current as u32,
            fragments: part.fragments.len() as u32,
            fixed: part.length,
        }
    }

    /// Counts `size` more bytes in the current part, and says whether they are to be kept.
    #[inline]
    fn grow(&mut self, size: u64) -> Result<bool> {
        let part = &mut self.parts[self.current];
        let total = if part.is_hollow { part.length } else { self.stored_bytes };
        check_size(total.saturating_add(size), part.is_hollow, self.statement)?;
        part.length += size;
        self.stored_bytes += if part.is_hollow { 0 } else { size };
        Ok(!part.is_hollow)
    }

    /// Adds data.
    #[inline]
    pub fn emit(&mut self, bytes: &[u8]) -> Result {
        if self.grow(bytes.len() as u64)? {
            self.parts[self.current].bytes.extend_from_slice(bytes);
        } else if bytes.iter().any(|&byte| byte != 0) {
            return Err(self.only_zeros());
        }
        Ok(())
    }

    /// Adds `count` copies of `pattern`.
    pub fn repeat(&mut self, pattern: &[u8], count: u64) -> Result {
        let size = count.saturating_mul(pattern.len() as u64);
        if self.grow(size)? {
            self.parts[self.current].bytes.extend(pattern.iter().cycle().take(size as usize));
        } else if pattern.iter().any(|&byte| byte != 0) {
            return Err(self.only_zeros());
        }
        Ok(())
    }

    fn only_zeros(&self) -> Problem {
        let name = &self.sections[self.parts[self.current].section].header.name;
        Problem::new(self.statement, format!("section {name} can hold only zeros"))
    }

    /// Adds one machine instruction.
    #[inline]
    pub fn instruction(&mut self, bytes: &[u8]) -> Result {
        let start = self.position();
        self.emit(bytes)?;
        self.list(start);
        Ok(())
    }

    /// Adds an instruction in the first of its `forms` that reaches `target`. They come shortest
    /// first, and the last is taken if none does or if only the linker will know.
    pub fn instruction_reaching(&mut self, target: Expression, mut forms: Vec<Form>) -> Result {
        forms.retain(|form| self.may_shorten() || !form.is_shortened);
        assert!(!forms.is_empty(), "an instruction has a form that is not shortened");
        let start = self.position();
        self.stretch(Stretch::Choice { forms, chosen: 0, target })?;
        self.list(start);
        Ok(())
    }

    #[inline]
    fn list(&mut self, start: Position) {
        if self.options.list_instructions || self.options.debug_lines {
            let span = self.call_of(self.statement).unwrap_or(self.statement);
            self.emitted.push(Emitted { start, end: self.position(), span });
            self.named_by = None;
        }
    }

    /// Asks for `value` to be put in a field of the bytes that have been added at `position`.
    /// Relocations are written in the order of these calls.
    pub fn fix(
        &mut self,
        position: Position,
        field: &'static Field,
        value: Expression,
        span: Span,
    ) {
        self.fixups.push(Fixup { position, slot: Slot::Field(field), value, span });
    }

    /// Adds `value` as `size` bytes of data.
    pub fn data(&mut self, size: usize, value: Expression, span: Span) -> Result {
        let (position, bytes) = (self.position(), &mut [0; 8][..size]);
        match value.as_number() {
            Some(number) => self.store(bytes, number).map_err(|why| Problem::new(span, why))?,
            None => {
                self.defer()?;
                self.fixups.push(Fixup { position, slot: Slot::Data(size as u8), value, span });
            }
        }
        let is_instruction = self.options.list_unnamed_data
            && self.named_by != Some(self.statement.source)
            && self.sections[self.parts[self.current].section].header.is_code();
        if is_instruction { self.instruction(bytes) } else { self.emit(bytes) }
    }

    /// Stores a number that must fit in `bytes`, with or without a sign.
    pub(crate) fn store(&self, bytes: &mut [u8], value: i64) -> std::result::Result<(), String> {
        let bits = 8 * bytes.len();
        if bits < 64 && value.unsigned_abs() >> bits != 0 {
            return Err(format!("{value} does not fit in {bits} bits"));
        }
        self.format.store(bytes, value as u64);
        Ok(())
    }

    /// Counts one more value or size that has to wait for the layout.
    fn defer(&mut self) -> Result {
        self.deferred_values += 1;
        if self.deferred_values > limits::DEFERRED_VALUES {
            let message = format!(
                "this passes the limit of {} values that depend on addresses",
                limits::DEFERRED_VALUES
            );
            return Err(Problem::fatal(self.statement, message));
        }
        Ok(())
    }

    pub(crate) fn stretch(&mut self, kind: Stretch) -> Result {
        self.defer()?;
        if self.parts[self.current].is_hollow
            && matches!(kind, Stretch::Leb128 { .. } | Stretch::Choice { .. })
        {
            return Err(self.only_zeros());
        }
        let (part, span) = (&mut self.parts[self.current], self.statement);
        part.fragments.push(Fragment { at: part.length, kind, span, offset: 0, size: 0 });
        Ok(())
    }

    /// Pads to a multiple of `boundary`, a power of two, unless that takes more than `most` bytes.
    pub(crate) fn align(&mut self, boundary: u64, fill: Option<Fill>, most: Option<u64>) -> Result {
        self.raise_alignment(boundary);
        let part = &self.parts[self.current];
        let header = &self.sections[part.section].header;
        match part.padding_to(boundary) {
            None => self.stretch(Stretch::Align { boundary, fill, most }),
            Some(size) if size == 0 || most.is_some_and(|most| size > most) => Ok(()),
            Some(size) => {
                let mut padding = vec![0; size as usize];
                match fill {
                    Some(fill) => fill.write(&mut padding),
                    None if header.is_code() => self.target.pad_code(&mut padding),
                    None => {}
                }
                self.emit(&padding)
            }
        }
    }

    /// Aligns what comes next to its `size`, if the dialect does that and it has not been turned off.
    /// A label just before moves with it.
    #[inline]
    pub fn align_automatically(&mut self, size: u64) -> Result {
        let (label, before) = (self.last_label.take(), self.position());
        if (self.aligns_automatically || self.style == Style::Devpac) && size > 1 {
            self.align(size, None, None)?;
            let is_here = |&id: &_| matches!(self.symbols[id].definition, Definition::Label(at) if at == before);
            if let Some(label) = label.filter(is_here) {
                self.define(label, self.position());
            }
        }
        Ok(())
    }
}

/// The bits of `st_other` that hold a symbol's visibility.
pub(crate) const VISIBILITY: u8 = 3;

/// Refuses a `size` that is past the limit for stored bytes, or for a zero-filled section.
#[inline]
pub(crate) fn check_size(size: u64, is_hollow: bool, span: Span) -> Result {
    let (limit, what) = match is_hollow {
        true => (limits::MEMORY_BYTES, "a zero-filled section"),
        false => (limits::STORED_BYTES, "code and data"),
    };
    if size > limit {
        return Err(Problem::fatal(
            span,
            format!("this passes the limit of {} MiB for {what}", limit >> 20),
        ));
    }
    Ok(())
}
