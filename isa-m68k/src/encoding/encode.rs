//! Instructions to words.

use super::operand::{Amount, Base, Displacement, Indexed, Memory, Mode, Operand, Size};
use super::{Field, Form, MOST_OPERANDS, Order, Place};

/// The words of an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Encoding {
    /// The words.
    pub words: Vec<u16>,
    /// The offset in bytes of each operand's extension words.
    pub starts: [u8; MOST_OPERANDS],
}

impl Encoding {
    /// The words as they are in memory.
    pub fn bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_be_bytes()).collect()
    }
}

/// Encodes `form` at `pc`, if it can have these operands. A byte immediate gives all of its word.
pub fn encode(form: &Form, pc: u32, operands: &[Operand]) -> Option<Encoding> {
    let words = vec![0; form.opcode_words.into()];
    let mut writer = Writer { form, pc, opcode: form.bits, words };
    let mut starts = [0; MOST_OPERANDS];
    require(operands.len() == form.fields.len())?;
    // The length of an immediate depends on this list, which follows it.
    if let [_, list @ Operand::FloatControl(_)] = operands {
        writer.operand(form.fields[1], *list)?;
    }
    for ((&field, &operand), start) in form.fields.iter().zip(operands).zip(&mut starts) {
        *start = 2 * writer.words.len() as u8;
        writer.operand(field, operand)?;
    }
    let Writer { opcode, mut words, .. } = writer;
    for (position, word) in words[..form.opcode_words.into()].iter_mut().enumerate() {
        *word = (opcode >> (16 * position)) as u16;
    }
    Some(Encoding { words, starts })
}

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

struct Writer<'a> {
    form: &'a Form,
    pc: u32,
    opcode: u64,
    words: Vec<u16>,
}

impl Writer<'_> {
    /// Fills a field, which must be wide enough and must agree with the form's fixed bits.
    fn put(&mut self, place: Place, count: u8, value: impl Into<i64>) -> Option<()> {
        let (value, ones) = (value.into() as u64, (1u64 << count) - 1);
        let conflicts = (value << place ^ self.form.bits) & self.form.mask & ones << place;
        self.opcode |= value << place;
        require(value <= ones && conflicts == 0)
    }

    fn long(&mut self, value: u32) {
        self.words.extend([(value >> 16) as u16, value as u16]);
    }

    fn operand(&mut self, field: Field, operand: Operand) -> Option<()> {
        match (field, operand) {
            (Field::Effective(_) | Field::Destination, _) => {
                let mode = operand.mode()?;
                require(self.form.modes(field)?.contains(mode))?;
                let bytes = self.form.immediate_bytes(self.opcode);
                let bits = mode.field(self.effective(operand, bytes)?);
                let place = if field == Field::Destination { [6, 9] } else { [3, 0] };
                self.put(place[0], 3, bits >> 3).and(self.put(place[1], 3, bits & 7))
            }
            (Field::Only(mode, place), _) if operand.mode() == Some(mode) => {
                let register = self.effective(operand, 0)?;
                if mode == Mode::AbsoluteLong { Some(()) } else { self.put(place, 3, register) }
            }
            (Field::Register(place), Operand::Data(number)) => self.put(place, 4, number),
            (Field::Register(place), Operand::Address(number)) => self.put(place, 4, 8 + number),
            (Field::DataTwice(one, other), Operand::Data(number)) => {
                self.put(one, 3, number).and(self.put(other, 3, number))
            }
            (Field::Immediate, _) => self.immediate(operand, self.form.size.bytes()),
            (Field::ImmediateOf(size), _) => self.immediate(operand, size.bytes()),
            (Field::Count, Operand::Quick(count @ 1..=8)) => self.put(9, 3, count % 8),
            (Field::Number(place, count), Operand::Quick(value)) => self.put(place, count, value),
            (Field::SignedByte, Operand::Quick(value)) => {
                self.put(0, 8, i8::try_from(value).ok()? as u8)
            }
            (Field::Target(size), Operand::Target(target)) => self.target(size, target),
            (Field::List(Order::Ascending), Operand::List(list)) => self.put(16, 16, list),
            (Field::List(_), Operand::List(list)) => self.put(16, 16, list.reverse_bits()),
            (Field::Pair(one, other), Operand::Pair(first, second)) => {
                self.put(one, 3, first).and(self.put(other, 3, second))
            }
            (Field::IndirectPair(one, other), Operand::IndirectPair(first, second)) => {
                self.put(one, 4, first).and(self.put(other, 4, second))
            }
            (Field::BitField, Operand::BitField { offset, width }) => {
                let code = |amount, least| match amount {
                    Amount::Constant(value) => {
                        (least..least + 32).contains(&value).then_some(value as u8 % 32)
                    }
                    Amount::Data(number) => Some(32 | number),
                };
                self.put(22, 6, code(offset, 0)?).and(self.put(16, 6, code(width, 1)?))
            }
            (Field::Special(wanted), Operand::Special(given)) => require(wanted == given),
            (Field::Float(place), Operand::Float(number)) => self.put(place, 3, number),
            (Field::FloatPair, Operand::FloatPair(cosine, sine)) => {
                self.put(16, 3, cosine).and(self.put(23, 3, sine))
            }
            (Field::FloatList(Order::Ascending), Operand::FloatList(list)) => self.put(16, 8, list),
            (Field::FloatList(_), Operand::FloatList(list)) => self.put(16, 8, list.reverse_bits()),
            (Field::FloatControl, Operand::FloatControl(list @ 1..)) => self.put(26, 3, list),
            (Field::KFactor, Operand::KFactor(Amount::Constant(factor @ -64..64))) => {
                self.put(16, 7, factor & 0x7f)
            }
            (Field::DynamicKFactor, Operand::KFactor(Amount::Data(number))) => {
                self.put(20, 3, number)
            }
            _ => None,
        }
    }

    fn target(&mut self, size: Size, target: u32) -> Option<()> {
        let distance = target.wrapping_sub(self.pc).wrapping_sub(2 * self.words.len() as u32);
        match size {
            // These two select the longer forms.
            Size::Byte if matches!(distance as i32, 0 | -1) => return None,
            Size::Byte => self.put(0, 8, i8::try_from(distance as i32).ok()? as u8)?,
            Size::Word => self.words.push(i16::try_from(distance as i32).ok()? as u16),
            _ => self.long(distance),
        }
        Some(())
    }

    fn immediate(&mut self, operand: Operand, bytes: u8) -> Option<()> {
        match (operand, bytes) {
            (Operand::Immediate(value), 1 | 2) => self.words.push(u16::try_from(value).ok()?),
            (Operand::Immediate(value), 4) => self.long(value),
            (Operand::WideImmediate(longs), 8 | 12) => {
                longs[..usize::from(bytes / 4)].iter().for_each(|&long| self.long(long))
            }
            _ => return None,
        }
        Some(())
    }

    /// Adds the extension words of an effective address, and gives its register.
    fn effective(&mut self, operand: Operand, bytes: u8) -> Option<u8> {
        let memory = match operand {
            Operand::Data(number) | Operand::Address(number) => return Some(number),
            Operand::Memory(memory) => memory,
            _ => return self.immediate(operand, bytes).map(|()| 0),
        };
        match memory {
            Memory::Indirect(number)
            | Memory::PostIncrement(number)
            | Memory::PreDecrement(number) => return Some(number),
            Memory::Displaced(number, displacement) => {
                self.words.push(displacement as u16);
                return Some(number);
            }
            Memory::Indexed(indexed) => return self.indexed(indexed),
            Memory::PcDisplaced(_, value) | Memory::AbsoluteShort(value) => {
                self.words.push(value as u16)
            }
            Memory::AbsoluteLong(address) => self.long(address),
        }
        Some(0)
    }

    fn indexed(&mut self, indexed: Indexed) -> Option<u8> {
        let Indexed { base, index, displacement, indirection } = indexed;
        let (register, is_suppressed) = match base {
            Base::Address(number) => (number, false),
            Base::SuppressedAddress(number) => (number, true),
            Base::Pc(_) => (0, false),
            Base::SuppressedPc => (0, true),
        };
        let word = index.map_or(0x40, |index| {
            u16::from(index.register << 4 | u8::from(index.long) << 3 | index.shift << 1) << 8
        });
        if let Displacement::Byte(value) = displacement {
            self.words.push(word | u16::from(value as u8));
            return require(index.is_some() && !is_suppressed && indirection.is_none())
                .map(|()| register);
        }
        let code = |displacement| match displacement {
            Displacement::Null => Some(1),
            Displacement::Byte(_) => None,
            Displacement::Word(_) => Some(2),
            Displacement::Long(_) => Some(3),
        };
        let selection = indirection.map_or(Some(0), |it| {
            Some(u16::from(it.post_indexed && index.is_some()) << 2 | code(it.outer)?)
        })?;
        let format = 0x100 | u16::from(is_suppressed) << 7 | code(displacement)? << 4;
        self.words.push(word | format | selection);
        for part in [displacement].into_iter().chain(indirection.map(|it| it.outer)) {
            match part {
                Displacement::Word(value) => self.words.push(value as u16),
                Displacement::Long(value) => self.long(value as u32),
                _ => {}
            }
        }
        Some(register)
    }
}
