//! Functions and data as assembly source.

use super::{Address, Code, Displacement, Instruction, Kind, Operand, Reference};
use crate::Id;
use crate::ir::{BlockId, Datum, Line, Linkage, Module, Part, SymbolId};
use crate::target::Target;
use std::fmt::Write;

/// The most bytes in one line of data.
const BYTES_PER_LINE: usize = 64;

/// Writes the assembly source of a module.
pub struct Printer<'a> {
    target: &'a dyn Target,
    has_lines: bool,
    text: String,
    line: Line,
    /// The number that `%=` stands for.
    inline_count: u32,
}

/// What an instruction's symbols and labels belong to, if they matter.
type Names<'a> = Option<(&'a Module, &'a Code)>;

/// Appends a line. Writing to a string cannot fail.
macro_rules! say {
    ($printer:expr, $($arguments:tt)*) => {
        _ = writeln!($printer.text, $($arguments)*)
    };
}

/// `bytes` as the inside of a string.
fn escaped(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for &byte in bytes {
        match byte {
            b' '..=b'~' if !b"\"\\".contains(&byte) => text.push(byte.into()),
            _ => _ = write!(text, "\\{byte:03o}"),
        }
    }
    text
}

impl<'a> Printer<'a> {
    /// Starts a file, which has a line table if it `has_lines`.
    pub fn new(module: &Module, target: &'a dyn Target, has_lines: bool) -> Self {
        let mut printer = Self {
            target,
            has_lines,
            text: target.preamble(),
            line: Line::default(),
            inline_count: 0,
        };
        for (number, file) in (1..).zip(&module.files).filter(|_| has_lines) {
            say!(printer, "\t.file {number} \"{}\"", escaped(file.as_bytes()));
        }
        module.assembly.iter().for_each(|assembly| say!(printer, "\t.text\n{assembly}"));
        printer
    }

    /// Appends the module's data, and returns the file.
    pub fn finish(mut self, module: &Module) -> String {
        module.data.iter().for_each(|datum| self.datum(module, datum));
        for (id, symbol) in module.symbols.entries() {
            if let Some(original) = symbol.alias_of {
                self.declare(module, id);
                say!(self, "\t{} = {}", symbol.name, module.symbols[original].name);
            } else if !symbol.is_defined && symbol.linkage == Linkage::Weak {
                self.declare(module, id);
            }
        }
        say!(self, "\t.section .note.GNU-stack,\"\",@progbits");
        self.text
    }

    fn declare(&mut self, module: &Module, symbol: SymbolId) {
        let name = &module.symbols[symbol].name;
        match module.symbols[symbol].linkage {
            Linkage::External => say!(self, "\t.globl {name}"),
            Linkage::Weak => say!(self, "\t.weak {name}"),
            Linkage::Internal | Linkage::Inline => {}
        }
    }

    /// Starts a function or an object, in `section` unless its source names another.
    fn start(&mut self, module: &Module, id: SymbolId, section: &str, flags: &str) {
        let symbol = &module.symbols[id];
        match &symbol.section {
            Some(own) if own.contains("_array") => say!(self, "\n\t.section {own},\"aw\""),
            Some(own) => say!(self, "\n\t.section {own},\"{flags}\",@progbits"),
            None => say!(self, "\n\t{section}"),
        }
        let least = if symbol.is_function { self.target.code_alignment() } else { 1 };
        say!(self, "\t.balign {}", symbol.alignment.max(least));
        self.declare(module, id);
        if !symbol.name.starts_with(".L") {
            say!(
                self,
                "\t.type {},@{}",
                symbol.name,
                if symbol.is_function { "function" } else { "object" }
            );
        }
    }

    fn datum(&mut self, module: &Module, Datum { symbol, size, is_constant, parts }: &Datum) {
        let name = |symbol: SymbolId| &module.symbols[symbol].name;
        let is_zero = |(_, part): &(u64, Part)| matches!(part, Part::Bytes(bytes) if bytes.iter().all(|&byte| byte == 0));
        let parts = if parts.iter().all(is_zero) { &[] } else { &parts[..] };
        match (is_constant, parts) {
            (true, _) => self.start(module, *symbol, ".section .rodata", "a"),
            (false, []) => self.start(module, *symbol, ".section .bss", "aw"),
            (false, _) => self.start(module, *symbol, ".data", "aw"),
        }
        if !name(*symbol).starts_with(".L") {
            say!(self, "\t.size {},{size}", name(*symbol));
        }
        say!(self, "{}:", name(*symbol));
        let (model, mut written) = (self.target.data_model(), 0);
        for (offset, part) in parts {
            if *offset > written {
                say!(self, "\t.zero {}", offset - written);
            }
            written = offset
                + match *part {
                    Part::Bytes(ref bytes) => {
                        bytes
                            .chunks(BYTES_PER_LINE)
                            .for_each(|line| say!(self, "\t.ascii \"{}\"", escaped(line)));
                        bytes.len() as u64
                    }
                    Part::Address(symbol, addend) => {
                        say!(
                            self,
                            "\t.{}byte {}",
                            model.pointer.bytes(),
                            reference(module, Reference { symbol, offset: addend, part: "" })
                        );
                        model.pointer.bytes()
                    }
                    Part::Distance(to, from, bytes) => {
                        say!(
                            self,
                            "\t.{}byte {}-{}",
                            if bytes == 1 { String::new() } else { bytes.to_string() },
                            name(to),
                            name(from)
                        );
                        bytes
                    }
                };
        }
        if *size > written {
            say!(self, "\t.zero {}", size - written);
        }
    }

    /// Appends a finished function.
    pub fn function(&mut self, module: &Module, code: &Code) {
        let name = &module.symbols[code.symbol].name;
        let [before, after] = self.target.function_directives(module, code.symbol);
        self.start(module, code.symbol, ".text", "ax");
        say!(self, "{before}{name}:");
        self.line = Line::default();
        self.locate(code.line);
        let mut is_named = code.blocks.parallel(false);
        for operand in code.instructions().flat_map(|instruction| &instruction.operands) {
            if let Operand::Label(block) = *operand {
                is_named[block] = true;
            }
        }
        for &id in &code.order {
            let block = &code.blocks[id];
            match (block.alignment, self.target.habits().filler) {
                (..=1, _) => {}
                (bytes, Some(word)) => say!(self, "\t.balignw {bytes},{word:#x}"),
                (bytes, None) => say!(self, "\t.balign {bytes}"),
            }
            if is_named[id] {
                say!(self, "{}:", label(code, id));
            }
            block.labels.iter().for_each(|&label| say!(self, "{}:", module.symbols[label].name));
            for instruction in &block.instructions {
                self.locate(instruction.line);
                self.instruction(Some((module, code)), instruction);
            }
        }
        say!(self, "{after}\t.size {name},.-{name}");
    }

    /// One finished instruction, with any names in place of its symbols and labels.
    pub fn nameless(target: &'a dyn Target, instruction: &Instruction) -> String {
        let (has_lines, text, line, inline_count) = Default::default();
        let mut printer = Self { target, has_lines, text, line, inline_count };
        printer.instruction(None, instruction);
        printer.text.pop();
        printer.text
    }

    fn locate(&mut self, line: Line) {
        if self.has_lines && line.number != 0 && std::mem::replace(&mut self.line, line) != line {
            say!(self, "\t.loc {} {}", line.file + 1, line.number);
        }
    }

    fn instruction(&mut self, names: Names, instruction: &Instruction) {
        self.text.push('\t');
        match &instruction.kind {
            Kind::Plain(mnemonic) => {
                self.text.push_str(mnemonic);
                for (position, operand) in instruction.operands.iter().enumerate() {
                    self.text.push_str(match position {
                        0 => "\t",
                        _ => self.target.separator(instruction, position),
                    });
                    self.operand(names, operand, None);
                }
                self.target.print_suffix(instruction, &mut self.text);
            }
            Kind::Inline(assembly) => {
                self.template(names, &assembly.template, &instruction.operands)
            }
            kind => unreachable!("{kind:?} has been replaced"),
        }
        self.text.push('\n');
    }

    fn template(&mut self, names: Names, mut rest: &str, operands: &[Operand]) {
        self.inline_count += 1;
        while let Some((text, after)) = rest.split_once('%') {
            self.text.push_str(text);
            let modifier = after.chars().next().filter(char::is_ascii_alphabetic);
            let digits = &after[usize::from(modifier.is_some())..];
            let (number, beyond) =
                digits.split_at(digits.bytes().take_while(u8::is_ascii_digit).count());
            rest = if let Some(operand) =
                number.parse().ok().and_then(|number: usize| operands.get(number))
            {
                self.operand(names, operand, modifier);
                beyond
            } else if let Some(beyond) = after.strip_prefix('=') {
                self.text.push_str(&self.inline_count.to_string());
                beyond
            } else {
                self.text.push('%');
                after.strip_prefix('%').unwrap_or(after)
            };
        }
        self.text.push_str(rest);
    }

    fn operand(&mut self, names: Names, operand: &Operand, modifier: Option<char>) {
        let name = match *operand {
            Operand::Symbol(symbol)
            | Operand::Memory(Address { displacement: Displacement::Symbol(symbol), .. }) => {
                names.map_or("symbol".into(), |(module, _)| reference(module, symbol))
            }
            Operand::Label(block) => names.map_or(".".into(), |(_, code)| label(code, block)),
            _ => String::new(),
        };
        self.target.print_operand(operand, &name, modifier, &mut self.text);
    }
}

fn label(code: &Code, block: BlockId) -> String {
    format!(".L{}_{}", code.symbol.index(), block.index())
}

fn reference(module: &Module, Reference { symbol, offset, .. }: Reference) -> String {
    let name = &module.symbols[symbol].name;
    if offset == 0 { name.clone() } else { format!("{name}{offset:+}") }
}
