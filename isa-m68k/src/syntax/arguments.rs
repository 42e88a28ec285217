//! Operands as they are written, before they are matched with a form.

use super::forms::{Written, size_named};
use super::names::{self, ADDRESS, FLOAT, Set};
use super::relocations::Operator;
use super::{Rules, floats};
use crate::encoding::Field;
use crate::encoding::operand::{Base, Index, Memory, Size, Special};
use crate::encoding::operation::Operation;
use cyclade_assembler::{Assembler, Cursor, Expression, Problem, Result, Span, Style};

/// An expression, with what follows it.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub expression: Expression,
    pub operator: Option<Operator>,
    pub size: Option<Size>,
    pub span: Span,
}

impl Value {
    pub fn as_number(&self) -> Option<i64> {
        self.expression.as_number().filter(|_| self.operator.is_none())
    }
}

/// An address with a displacement or an index.
#[derive(Clone, Copy, Debug, Default)]
pub struct Based {
    pub base: Option<Base>,
    pub index: Option<Index>,
    pub displacement: Option<Value>,
    /// Whether a suppressed index or an empty displacement asks for a full extension word.
    pub is_full: bool,
    /// Whether a pointer is read, and if so whether the index is added after that.
    pub post_indexed: Option<bool>,
    pub outer: Option<Value>,
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Registers(Set),
    Special(Special),
    Immediate(Value),
    /// An immediate that is a floating-point number, or is wider than 32 bits.
    Bits(u128),
    Absolute(Value),
    /// A mode with no extension words.
    Memory(Memory),
    Based(Based),
}

#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub kind: Kind,
    pub span: Span,
}

/// Reads the operands. As in the GNU assembler, colons and braces separate them as commas do.
pub fn read(
    line: &mut Cursor,
    written: Written,
    rules: Rules,
    out: &mut Assembler,
) -> Result<Vec<Argument>> {
    let mut reader = Reader { written, rules, style: out.style(), out };
    let (mut arguments, mut is_in_braces) = (Vec::new(), false);
    while !line.is_done() {
        let ends = |rest: &[u8]| match rest {
            [b':', letter, after @ ..] if !is_in_braces && b"bwlsBWLS".contains(letter) => {
                after.first().is_some_and(u8::is_ascii_alphanumeric)
            }
            _ => matches!(rest[0], b',' | b':' | b'{' | b'}'),
        };
        let piece = line.split(reader.length(line.rest(), ends));
        if piece.is_done() || arguments.len() > 6 {
            return Err(if piece.is_done() {
                line.expected("an operand")
            } else {
                piece.expected("fewer operands")
            });
        }
        arguments
            .push(Argument { kind: reader.kind(piece, arguments.is_empty())?, span: piece.span() });
        if is_in_braces && line.eat(b'}') {
            is_in_braces = false;
        } else if !is_in_braces && line.eat(b'{') {
            is_in_braces = true;
            continue;
        }
        if (line.eat(b',') || line.eat(b':')) && line.is_done() {
            return Err(line.expected("an operand"));
        }
    }
    if is_in_braces { Err(line.expected("`}`")) } else { Ok(arguments) }
}

/// Reads an expression with any relocation operator, such as `name@GOT`.
pub fn operated(text: &mut Cursor, out: &mut Assembler) -> Result<Value> {
    let (start, mut expression) = (*text, out.expression(text)?);
    let operator = text.eat(b'@').then(|| Operator::read(text)).transpose()?;
    if operator.is_some() && matches!(text.peek(), Some(b'+' | b'-')) {
        expression = expression.offset(out.number(text)?);
    }
    Ok(Value { expression, operator, size: None, span: text.since(start) })
}

/// Takes a size such as `.w` or `:l` from the end of `text`.
fn take_size(text: &mut Cursor) -> Option<Size> {
    let [.., before, b'.' | b':', letter] = *text.rest().as_bytes() else { return None };
    let size = match letter.to_ascii_lowercase() {
        _ if !before.is_ascii_alphanumeric() && !b"_$)]\"'".contains(&before) => return None,
        b's' | b'b' => Size::Byte,
        b'w' => Size::Word,
        b'l' => Size::Long,
        _ => return None,
    };
    *text = text.split(text.rest().len() - 2);
    Some(size)
}

/// One of the items between an address's brackets.
enum Part {
    Base(Base),
    Index(Index),
    SuppressedIndex,
}

struct Reader<'a> {
    written: Written,
    rules: Rules,
    style: Style,
    out: &'a mut Assembler,
}

impl Reader<'_> {
    /// The length of `text` up to where `ends`, outside brackets and quotes, or to a bracket that
    /// closes nothing.
    fn length(&self, text: &str, ends: impl Fn(&[u8]) -> bool) -> usize {
        let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0usize);
        while at < bytes.len() && !(depth == 0 && ends(&bytes[at..])) {
            match bytes[at] {
                b'(' | b'[' => depth += 1,
                b')' | b']' => depth = depth.saturating_sub(1),
                _ => {}
            }
            at += self.style.quoted_length(&bytes[at..]);
        }
        at
    }

    /// Reads the bracket that is next, and gives what it holds.
    fn bracketed<'a>(&self, text: &mut Cursor<'a>, [open, close]: [u8; 2]) -> Result<Cursor<'a>> {
        text.expect(open)?;
        let inner = text.split(self.length(text.rest(), |rest| matches!(rest[0], b')' | b']')));
        text.expect(close).map(|()| inner)
    }

    fn value(&mut self, mut text: Cursor) -> Result<Value> {
        let size = take_size(&mut text);
        let value = operated(&mut text, self.out)?;
        finish(text).map(|()| Value { size, ..value })
    }

    fn kind(&mut self, mut text: Cursor, is_first: bool) -> Result<Kind> {
        if text.eat(b'#') || !self.rules.is_devpac && text.eat(b'&') {
            return self.immediate(text, is_first);
        } else if let Some(set) = names::set(text.rest(), self.rules, self.out) {
            return Ok(Kind::Registers(set));
        } else if let Some(special) = self.special(text.rest()) {
            return Ok(Kind::Special(special));
        } else if let Some(kind) = self.mit(text)? {
            return Ok(kind);
        } else if let Some(kind) = self.motorola(text)? {
            return Ok(kind);
        } else if matches!(text.rest().as_bytes(), [b'%', b'a'..=b'z' | b'A'..=b'Z', ..]) {
            let message = "this is not a register that the instruction can use";
            return Err(Problem::new(text.span(), message));
        }
        self.value(text).map(Kind::Absolute)
    }

    fn immediate(&mut self, text: Cursor, is_first: bool) -> Result<Kind> {
        let has = |wanted: fn(Operation) -> bool| {
            is_first && self.written.forms().any(|form| wanted(form.operation))
        };
        match self.written.size {
            Some(size @ (Size::Single | Size::Double | Size::Extended | Size::Packed))
                if has(|it| matches!(it, Operation::Float(_) | Operation::Later)) =>
            {
                floats::read(text, size, self.rules, self.out).map(Kind::Bits)
            }
            _ if has(|it| it == Operation::FloatMoveControl)
                && let Some((bits, 9..)) = floats::hexadecimal(text.rest()) =>
            {
                Ok(Kind::Bits(bits))
            }
            _ => self.value(text).map(Kind::Immediate),
        }
    }

    /// The register called `text`, if the instruction can name it. Elsewhere it is a symbol.
    fn special(&self, text: &str) -> Option<Special> {
        let name = names::unmarked(text, self.rules)?;
        let name = match name {
            "cc" if name != text => "ccr",
            "psr" | "PSR" => "mmusr",
            _ => name,
        };
        let &(special, _) = Special::ALL.iter().find(|(_, own)| own.eq_ignore_ascii_case(name))?;
        self.written
            .forms()
            .any(|form| form.fields.contains(&Field::Special(special)))
            .then_some(special)
    }

    fn part(&mut self, mut text: Cursor, has_base: bool) -> Result<Option<Part>> {
        let start = text;
        let mut name = text.split(text.rest().find(['*', ':']).unwrap_or(text.rest().len()));
        let mut size = take_size(&mut name);
        let lower = names::unmarked(name.rest(), self.rules).filter(|name| name.len() < 4);
        let register = match lower.map(str::to_ascii_lowercase).unwrap_or_default().as_bytes() {
            b"pc" => return finish(text).map(|()| Some(Part::Base(Base::Pc(0)))),
            b"zpc" => return finish(text).map(|()| Some(Part::Base(Base::SuppressedPc))),
            &[b'z', b'a', digit @ b'0'..=b'7'] if !has_base && size.is_none() && text.is_done() => {
                return Ok(Some(Part::Base(Base::SuppressedAddress(digit - b'0'))));
            }
            [b'z', b'a' | b'd', b'0'..=b'7'] => return Ok(Some(Part::SuppressedIndex)),
            _ => names::named(name.rest(), self.rules, self.out).and_then(Set::single),
        };
        let Some(register) = register else { return Ok(None) };
        if (ADDRESS..FLOAT).contains(&register) && !has_base && size.is_none() && text.is_done() {
            return Ok(Some(Part::Base(Base::Address(register - ADDRESS))));
        }
        let mut after = text;
        if after.eat(b':')
            && let Some(written) = size_named(after.word())
        {
            (size, text) = (Some(written), after);
        }
        let is_scaled = text.eat(b'*') || text.eat(b':');
        let (at_scale, scale) = (text, if is_scaled { self.out.number(&mut text)? } else { 1 });
        let Some(shift) = [1, 2, 4, 8].iter().position(|&known| known == scale) else {
            return Err(Problem::new(
                at_scale.span(),
                format!("a scale must be 1, 2, 4 or 8, not {scale}"),
            ));
        };
        let long = match size {
            None if register < FLOAT => !self.rules.is_devpac,
            Some(Size::Word | Size::Long) if register < FLOAT => size == Some(Size::Long),
            _ => {
                return Err(Problem::new(
                    start.span(),
                    "an index is a data or address register, with `.w` or `.l`",
                ));
            }
        };
        finish(text).map(|()| Some(Part::Index(Index { register, long, shift: shift as u8 })))
    }

    /// Adds the items of `list` to `based`, as those before the pointer is read or else after.
    fn gather(&mut self, mut list: Cursor, based: &mut Based, is_outer: bool) -> Result {
        while !list.is_done() {
            let item = list.split(self.length(list.rest(), |rest| rest[0] == b','));
            list.eat(b',');
            let value = if is_outer { &mut based.outer } else { &mut based.displacement };
            match self.part(item, is_outer || based.base.is_some())? {
                _ if item.is_done() => based.is_full = true,
                Some(Part::SuppressedIndex) => based.is_full = true,
                Some(Part::Base(base)) if !is_outer && based.base.is_none() => {
                    based.base = Some(base)
                }
                Some(Part::Index(index)) if based.index.is_none() => {
                    based.index = Some(index);
                    based.post_indexed = based.post_indexed.map(|_| is_outer);
                }
                None if value.is_none() => *value = Some(self.value(item)?),
                _ => {
                    let message = "an address has at most one base, one index and one displacement";
                    return Err(Problem::new(item.span(), message));
                }
            }
        }
        Ok(())
    }

    /// `An@`, `An@+`, `An@-`, `base@(...)` or `base@(...)@(...)`.
    fn mit(&mut self, mut text: Cursor) -> Result<Option<Kind>> {
        let Some(at) = text.rest().find('@').filter(|_| !self.rules.is_devpac) else {
            return Ok(None);
        };
        let (head, mut based) = (text.split(at), Based::default());
        match self.part(head, false) {
            Ok(Some(Part::Base(base))) => based.base = Some(base),
            Ok(Some(Part::Index(index))) => based.index = Some(index),
            _ if head.is_done() => {}
            _ => return Ok(None),
        }
        text.advance(1);
        match (based.base, text.rest()) {
            (Some(Base::Address(number)), "+") => {
                return Ok(Some(Kind::Memory(Memory::PostIncrement(number))));
            }
            (Some(Base::Address(number)), "-") => {
                return Ok(Some(Kind::Memory(Memory::PreDecrement(number))));
            }
            (_, "") => return Ok(Some(Kind::Based(based))),
            _ => {}
        }
        // The base is never between the brackets.
        based.base.get_or_insert(Base::SuppressedAddress(0));
        self.gather(self.bracketed(&mut text, *b"()")?, &mut based, false)?;
        if text.eat(b'@') {
            based.post_indexed = Some(false);
            self.gather(self.bracketed(&mut text, *b"()")?, &mut based, true)?;
        }
        finish(text).map(|()| Some(Kind::Based(based)))
    }

    /// `(An)+`, `-(An)`, `d(...)`, `(...)` or `([...],...)`.
    fn motorola(&mut self, text: Cursor) -> Result<Option<Kind>> {
        // The last bracket holds the registers, if there are any.
        let (mut rest, mut last) = (text, None);
        while let length = self.length(rest.rest(), |rest| rest[0] == b'(')
            && length < rest.rest().len()
        {
            let before = { text }.split(text.rest().len() - rest.rest().len() + length);
            rest.advance(length);
            last = Some((before, self.bracketed(&mut rest, *b"()")?));
        }
        let Some((before, mut inner)) = last.filter(|_| matches!(rest.rest(), "" | "+")) else {
            return Ok(None);
        };
        let is_list = self.length(inner.rest(), |rest| rest[0] == b',') < inner.rest().len();
        let is_indirect = inner.peek() == Some(b'[');
        let only = if is_list || is_indirect { None } else { self.part(inner, false)? };
        let mut based = Based::default();
        match (before.rest(), only, rest.rest()) {
            ("", Some(Part::Base(Base::Address(number))), "+") => {
                return Ok(Some(Kind::Memory(Memory::PostIncrement(number))));
            }
            ("-", Some(Part::Base(Base::Address(number))), "") => {
                return Ok(Some(Kind::Memory(Memory::PreDecrement(number))));
            }
            (_, _, "+") | ("-", Some(_), _) => {
                return Err(Problem::new(text.span(), "only `(An)+` and `-(An)` step a register"));
            }
            ("", None, _)
                if self.rules.is_devpac && take_size(&mut { inner }).is_some() && !is_list =>
            {
                return self.value(inner).map(|value| Some(Kind::Absolute(value)));
            }
            (_, None, _) if !is_list && !is_indirect => return Ok(None),
            ("", ..) => {}
            _ if is_indirect => based.outer = Some(self.value(before)?),
            _ => based.displacement = Some(self.value(before)?),
        }
        if is_indirect {
            based.post_indexed = Some(false);
            self.gather(self.bracketed(&mut inner, *b"[]")?, &mut based, false)?;
            if !inner.is_done() {
                inner.expect(b',')?;
            }
        }
        self.gather(inner, &mut based, is_indirect).map(|()| Some(Kind::Based(based)))
    }
}

fn finish(text: Cursor) -> Result {
    if text.is_done() { Ok(()) } else { Err(text.expected("the end of the operand")) }
}
