//! Instructions as text, in Motorola's syntax.

use crate::encoding::operand::{Amount, Base, Displacement, Index, Indexed, Memory, Operand, Size};
use crate::encoding::operation::{Condition, Operation};
use crate::encoding::{Field, Form, Instruction, encode};

/// How registers and hexadecimal numbers are marked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Marks {
    pub register: &'static str,
    pub hexadecimal: &'static str,
}

/// A number in an instruction that may stand for a symbol.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Number {
    /// Its offset in the instruction.
    pub offset: u8,
    pub bytes: u8,
    pub value: i32,
    /// The offset in the instruction that it is measured from, if it is relative to the PC.
    pub origin: Option<u8>,
}

/// The text that stands for a [`Number`].
pub(crate) enum Name {
    /// A place near by, which needs no size to be assembled as it was.
    Near(String),
    Symbol(String),
}

/// The text of `instruction`, with branch targets as addresses.
pub fn instruction_text(instruction: &Instruction) -> String {
    let marks = Marks { register: "", hexadecimal: "$" };
    text_with(instruction, marks, &mut |number| {
        let origin = instruction.pc.wrapping_add(number.origin?.into());
        Some(Name::Near(format!("${:x}", origin.wrapping_add_signed(number.value))))
    })
}

/// The mnemonic of `form`, with its size if that is usually written.
pub fn mnemonic(form: &Form) -> String {
    let suffix = match (form.size, form.fields) {
        _ if form.operation == Operation::DecrementAndBranch(Condition::False) => {
            return "dbra".to_owned();
        }
        _ if !form.shows_size => "",
        (_, [Field::Target(Size::Byte)]) => ".s",
        (size, _) => size.suffix(),
    };
    [form.stem, form.condition, suffix].concat()
}

/// The text of `instruction`, with what `name` gives in place of its numbers.
pub(crate) fn text_with(
    instruction: &Instruction,
    marks: Marks,
    name: &mut dyn FnMut(Number) -> Option<Name>,
) -> String {
    let Instruction { form, pc, .. } = *instruction;
    let starts = encode(form, pc, instruction.operands()).expect("it was decoded").starts;
    let mut printer = Printer { instruction, marks, name };
    let mut text = mnemonic(form);
    for (index, (&field, &operand)) in form.fields.iter().zip(instruction.operands()).enumerate() {
        text += match operand {
            _ if index == 0 => " ",
            Operand::BitField { .. } | Operand::KFactor(_) => "",
            _ => ",",
        };
        text += &printer.operand(field, operand, starts[index]);
    }
    text
}

struct Printer<'a> {
    instruction: &'a Instruction,
    marks: Marks,
    name: &'a mut dyn FnMut(Number) -> Option<Name>,
}

impl Printer<'_> {
    fn named(&self, name: impl std::fmt::Display) -> String {
        format!("{}{name}", self.marks.register)
    }

    /// `Rn`.
    fn register(&self, number: u8) -> String {
        match number {
            0..8 => self.named(format_args!("d{number}")),
            15 => self.named("sp"),
            _ => self.named(format_args!("a{}", number - 8)),
        }
    }

    fn float(&self, number: u8) -> String {
        self.named(format_args!("fp{number}"))
    }

    fn hexadecimal(&self, value: impl std::fmt::LowerHex) -> String {
        format!("{}{value:x}", self.marks.hexadecimal)
    }

    /// Registers named `bank` and a number, as ranges.
    fn ranges(&self, bank: &str, list: u8) -> Vec<String> {
        let has = |number: u8| number < 8 && list >> number & 1 != 0;
        let firsts = (0..8).filter(|&number| has(number) && (number == 0 || !has(number - 1)));
        let name = |number| self.named(format_args!("{bank}{number}"));
        let range = |first: u8| match first + (list >> first).trailing_ones() as u8 - 1 {
            last if last == first => name(first),
            last => format!("{}-{}", name(first), name(last)),
        };
        firsts.map(range).collect()
    }

    fn amount(&self, amount: Amount, mark: &str) -> String {
        match amount {
            Amount::Constant(value) => format!("{mark}{value}"),
            Amount::Data(number) => self.register(number),
        }
    }

    fn operand(&mut self, field: Field, operand: Operand, start: u8) -> String {
        match operand {
            Operand::Data(number) => self.register(number),
            Operand::Address(number) => self.register(8 + number),
            Operand::Memory(memory) => self.memory(memory, start),
            Operand::Immediate(value) => format!("#{}", self.immediate(field, value, start)),
            Operand::WideImmediate(longs) => format!("#{}", self.wide(longs)),
            Operand::Quick(value) => format!("#{value}"),
            Operand::Target(target) => {
                let bytes = if let Field::Target(size) = field { size.bytes() } else { 0 };
                let value = target.wrapping_sub(self.instruction.pc).wrapping_sub(start.into());
                let offset = start - u8::from(bytes == 1);
                let number = Number { offset, bytes, value: value as i32, origin: Some(start) };
                self.symbol(number).unwrap_or_else(|| self.hexadecimal(target))
            }
            Operand::List(0) | Operand::FloatList(0) => "#0".to_owned(),
            Operand::List(list) => {
                [self.ranges("d", list as u8), self.ranges("a", (list >> 8) as u8)]
                    .concat()
                    .join("/")
            }
            Operand::Pair(one, other) => format!("{}:{}", self.register(one), self.register(other)),
            Operand::IndirectPair(one, other) => {
                format!("({}):({})", self.register(one), self.register(other))
            }
            Operand::BitField { offset, width } => {
                format!("{{{}:{}}}", self.amount(offset, ""), self.amount(width, ""))
            }
            Operand::Special(special) => self.named(special.name()),
            Operand::Float(number) => self.float(number),
            Operand::FloatPair(one, other) => format!("{}:{}", self.float(one), self.float(other)),
            Operand::FloatList(list) => self.ranges("fp", list).join("/"),
            Operand::FloatControl(list) => {
                let names = [(4, "fpcr"), (2, "fpsr"), (1, "fpiar")].into_iter();
                let listed = names.filter(|(bit, _)| list & bit != 0);
                listed.map(|(_, name)| self.named(name)).collect::<Vec<_>>().join("/")
            }
            Operand::KFactor(factor) => format!("{{{}}}", self.amount(factor, "#")),
        }
    }

    fn symbol(&mut self, number: Number) -> Option<String> {
        (self.name)(number).map(|(Name::Near(text) | Name::Symbol(text))| text)
    }

    fn immediate(&mut self, field: Field, value: u32, start: u8) -> String {
        let size = if let Field::ImmediateOf(size) = field { size } else { self.instruction.size };
        // The unused half of a byte's word shows whether it was written as negative.
        let word = self.instruction.words()[usize::from(start / 2)] as i16;
        let signed = match size {
            Size::Byte if (-255..0).contains(&word) => word.into(),
            Size::Word => word.into(),
            _ => value as i32,
        };
        let (bytes, single) = (size.bytes(), f32::from_bits(value));
        let number = Number { offset: start + bytes % 2, bytes, value: signed, origin: None };
        self.symbol(number).unwrap_or_else(|| match size {
            Size::Single if single.is_finite() => format!("{single:?}"),
            Size::Byte | Size::Word | Size::Long if signed.unsigned_abs() < 4096 => {
                signed.to_string()
            }
            _ => self.hexadecimal(value),
        })
    }

    fn wide(&self, longs: [u32; 3]) -> String {
        let Instruction { form, size, .. } = self.instruction;
        let second = u64::from(self.instruction.words()[1]) << 16;
        let used = &longs[..usize::from(form.immediate_bytes(second) / 4)];
        let bits = used.iter().fold(0, |bits, &long| bits << 32 | u128::from(long));
        match f64::from_bits(bits as u64) {
            double if *size == Size::Double && double.is_finite() => format!("{double:?}"),
            _ => format!("{}{bits:01$x}", self.marks.hexadecimal, 8 * used.len()),
        }
    }

    /// A displacement that ends `end` bytes into the instruction. Its size is left out where
    /// `is_usual` says that the assembler would choose it.
    fn displacement(
        &mut self,
        displacement: Displacement,
        end: u8,
        origin: Option<u8>,
        is_usual: bool,
    ) -> String {
        let (size, value) = (displacement.size(), displacement.value());
        let number = Number { offset: end - size.bytes(), bytes: size.bytes(), value, origin };
        let (text, is_usual) = match (self.name)(number) {
            Some(Name::Near(text)) => (text, is_usual),
            Some(Name::Symbol(text)) => (text, false),
            None => (value.to_string(), is_usual),
        };
        if is_usual { text } else { text + size.suffix() }
    }

    fn memory(&mut self, memory: Memory, start: u8) -> String {
        let mut word =
            |value, origin| self.displacement(Displacement::Word(value), start + 2, origin, true);
        match memory {
            Memory::Indirect(number) => format!("({})", self.register(8 + number)),
            Memory::PostIncrement(number) => format!("({})+", self.register(8 + number)),
            Memory::PreDecrement(number) => format!("-({})", self.register(8 + number)),
            Memory::Displaced(number, value) => {
                format!("({},{})", word(value, None), self.register(8 + number))
            }
            Memory::PcDisplaced(_, value) => {
                format!("({},{})", word(value, Some(start)), self.named("pc"))
            }
            Memory::Indexed(indexed) => self.indexed(indexed, start),
            Memory::AbsoluteShort(value) => self.absolute(value.into(), Size::Word, start),
            Memory::AbsoluteLong(value) => self.absolute(value as i32, Size::Long, start),
        }
    }

    fn absolute(&mut self, value: i32, size: Size, offset: u8) -> String {
        let symbol = self.symbol(Number { offset, bytes: size.bytes(), value, origin: None });
        symbol.unwrap_or_else(|| self.hexadecimal(value)) + size.suffix()
    }

    fn index(&self, Index { register, long, shift }: Index) -> String {
        let scale = ["", "*2", "*4", "*8"][usize::from(shift)];
        format!("{}{}{scale}", self.register(register), if long { ".l" } else { ".w" })
    }

    fn indexed(&mut self, indexed: Indexed, start: u8) -> String {
        let Indexed { base, index, displacement, indirection } = indexed;
        let (origin, is_suppressed) = match base {
            Base::Address(_) => (None, false),
            Base::Pc(_) => (Some(start), false),
            _ => (None, true),
        };
        let end = start + 2 + if indexed.is_brief() { 0 } else { displacement.size().bytes() };
        // A full extension word that a shorter mode could replace must show that it is one.
        let is_simple = indirection.is_none() && !is_suppressed;
        let mut inner = match displacement {
            Displacement::Null if is_simple && index.is_some() => vec![String::new()],
            Displacement::Null => Vec::new(),
            _ => vec![self.displacement(displacement, end, origin, indexed.is_brief())],
        };
        inner.push(match base {
            Base::Address(number) => self.register(8 + number),
            Base::Pc(_) => self.named("pc"),
            Base::SuppressedAddress(number) => self.named(format_args!("za{number}")),
            Base::SuppressedPc => self.named("zpc"),
        });
        let is_short = is_simple && displacement.size() != Size::Long;
        let index = index.map(|index| self.index(index)).or(is_short.then(|| self.named("zd0")));
        let Some(indirection) = indirection else {
            inner.extend(index);
            return format!("({})", inner.join(","));
        };
        let mut outer = Vec::new();
        if indirection.post_indexed { &mut outer } else { &mut inner }.extend(index);
        if indirection.outer != Displacement::Null {
            let end = end + indirection.outer.size().bytes();
            outer.push(self.displacement(indirection.outer, end, None, false));
        }
        outer.insert(0, format!("[{}]", inner.join(",")));
        format!("({})", outer.join(","))
    }
}
