//! Words to instructions.

use crate::encoding::operand::{
    Amount, Base, Displacement, Index, Indexed, Indirection, Memory, Mode, Operand, Size,
};
use crate::encoding::{
    Availability, Field, Form, Instruction, MOST_OPERANDS, MOST_WORDS, Order, Place,
};
use crate::table::forms;
use std::sync::LazyLock;

/// A processor whose instructions can be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Model {
    /// The 68020 or 68EC020.
    M68020,
    /// The 68030.
    M68030,
}

/// Why some words are not an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Undefined {
    /// The first word.
    pub word: u16,
    /// What is wrong.
    pub reason: Reason,
}

/// What is wrong with an encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// No instruction has the first word.
    Illegal,
    /// The first word starts with `$A`.
    LineA,
    /// The first word starts with `$F`, and no coprocessor has the instruction.
    LineF,
    /// An extension word has a reserved value.
    ReservedBits,
    /// Only other processors have the instruction.
    Needs(Availability),
}

/// Decodes the instruction at `pc` as `model` does. `next` gives its words in order, and is not asked
/// for one past the end of an instruction.
pub fn decode<E>(
    model: Model,
    pc: u32,
    next: impl FnMut() -> Result<u16, E>,
) -> Result<Result<Instruction, Undefined>, E> {
    Ok(decode_any(pc, next)?.and_then(|instruction| match (instruction.form.availability, model) {
        (Availability::Both, _)
        | (Availability::M68020, Model::M68020)
        | (Availability::M68030, Model::M68030) => Ok(instruction),
        (other, _) => Err(Undefined { word: instruction.words[0], reason: Reason::Needs(other) }),
    }))
}

/// Like [`decode`], but takes the instructions of every processor in the table.
pub fn decode_any<E>(
    pc: u32,
    next: impl FnMut() -> Result<u16, E>,
) -> Result<Result<Instruction, Undefined>, E> {
    let mut reader = Reader { next, pc, words: [0; MOST_WORDS], fetched: 0, used: 0, opcode: 0 };
    match reader.instruction() {
        Ok(instruction) => Ok(Ok(instruction)),
        Err(Failure::Undefined(reason)) => Ok(Err(Undefined { word: reader.words[0], reason })),
        Err(Failure::Fetch(error)) => Err(error),
    }
}

/// The forms that agree with the top ten bits of a first word, in order.
fn candidates(word: u16) -> &'static [&'static Form] {
    static INDEX: LazyLock<Vec<Vec<&Form>>> = LazyLock::new(|| {
        let mut index = vec![Vec::new(); 1 << 10];
        for form in forms() {
            let (fixed, free) = (form.bits as u16 >> 6, !(form.mask as u16) >> 6);
            let subsets =
                std::iter::successors(Some(free), |subset| Some(subset.checked_sub(1)? & free));
            subsets.for_each(|subset| index[usize::from(fixed | subset)].push(form));
        }
        index
    });
    &INDEX[usize::from(word >> 6)]
}

enum Failure<E> {
    Fetch(E),
    Undefined(Reason),
}

struct Reader<F> {
    next: F,
    pc: u32,
    words: [u16; MOST_WORDS],
    fetched: u8,
    used: u8,
    opcode: u64,
}

/// The six bits of an effective address field, with the mode above the register.
fn effective_field(field: Field, word: u16) -> u8 {
    (if field == Field::Destination { word >> 3 & 0o70 | word >> 9 & 7 } else { word & 0o77 }) as u8
}

fn starts(form: &Form, word: u16) -> bool {
    word & form.mask as u16 == form.bits as u16
        && form.fields.iter().all(|&field| {
            form.modes(field).is_none_or(|modes| {
                Mode::of(effective_field(field, word)).is_some_and(|mode| modes.contains(mode))
            })
        })
}

impl<E, F: FnMut() -> Result<u16, E>> Reader<F> {
    fn word(&mut self) -> Result<u16, Failure<E>> {
        if self.used == self.fetched {
            self.words[usize::from(self.fetched)] = (self.next)().map_err(Failure::Fetch)?;
            self.fetched += 1;
        }
        self.used += 1;
        Ok(self.words[usize::from(self.used - 1)])
    }

    fn long(&mut self) -> Result<u32, Failure<E>> {
        Ok(u32::from(self.word()?) << 16 | u32::from(self.word()?))
    }

    /// The address of the next word.
    fn here(&self) -> u32 {
        self.pc.wrapping_add(2 * u32::from(self.used))
    }

    fn bits(&self, place: Place, count: u8) -> u8 {
        (self.opcode >> place & ((1 << count) - 1)) as u8
    }

    fn instruction(&mut self) -> Result<Instruction, Failure<E>> {
        let form = self.form()?;
        let mut operands = [Operand::Quick(0); MOST_OPERANDS];
        for (operand, &field) in operands.iter_mut().zip(form.fields) {
            *operand = self.operand(form, field)?;
        }
        let Self { pc, words, used: word_count, .. } = *self;
        let Form { operation, size, .. } = *form;
        Ok(Instruction { operation, size, form, pc, operands, words, word_count })
    }

    /// Reads the opcode words.
    fn form(&mut self) -> Result<&'static Form, Failure<E>> {
        let first = self.word()?;
        let mut known = false;
        for &form in candidates(first) {
            // Most floating-point forms differ from the right one in a second word already read.
            let contradicted = self.fetched > 1
                && self.words[1] & (form.mask >> 16) as u16 != (form.bits >> 16) as u16;
            if contradicted || !starts(form, first) {
                continue;
            }
            known = true;
            (self.used, self.opcode) = (0, 0);
            for position in 0..form.opcode_words {
                self.opcode |= u64::from(self.word()?) << (16 * position);
            }
            if self.opcode & form.mask == form.bits && self.fills(form) {
                return Ok(form);
            }
        }
        Err(Failure::Undefined(match first >> 12 {
            0xa => Reason::LineA,
            0xf => Reason::LineF,
            _ if known => Reason::ReservedBits,
            _ => Reason::Illegal,
        }))
    }

    /// Whether the opcode meets the conditions that a pattern cannot state.
    fn fills(&self, form: &Form) -> bool {
        form.fields.iter().all(|&field| match field {
            Field::DataTwice(one, other) => self.bits(one, 3) == self.bits(other, 3),
            Field::FloatControl => self.float_control() != 0,
            _ => true,
        })
    }

    fn float_control(&self) -> u8 {
        self.bits(26, 3)
    }

    fn operand(&mut self, form: &Form, field: Field) -> Result<Operand, Failure<E>> {
        let second = (self.opcode >> 16) as u16;
        Ok(match field {
            Field::Effective(_) | Field::Destination => {
                let bits = effective_field(field, self.opcode as u16);
                let mode = Mode::of(bits).ok_or(Failure::Undefined(Reason::Illegal))?;
                self.effective(mode, bits & 7, form.immediate_bytes(self.opcode))?
            }
            Field::Only(mode, place) => self.effective(mode, self.bits(place, 3), 0)?,
            Field::Register(place) => Operand::register(self.bits(place, 4)),
            Field::DataTwice(place, _) => Operand::Data(self.bits(place, 3)),
            Field::Immediate => self.immediate(form.size.bytes())?,
            Field::ImmediateOf(size) => self.immediate(size.bytes())?,
            Field::Count => Operand::Quick(((self.bits(9, 3) + 7) % 8 + 1).into()),
            Field::Number(place, count) => Operand::Quick(self.bits(place, count).into()),
            Field::SignedByte => Operand::Quick((self.opcode as i8).into()),
            Field::Target(size) => {
                let origin = self.here();
                Operand::Target(origin.wrapping_add_signed(match size {
                    Size::Byte => (self.opcode as i8).into(),
                    Size::Word => (self.word()? as i16).into(),
                    _ => self.long()? as i32,
                }))
            }
            Field::List(Order::Ascending) => Operand::List(second),
            Field::List(Order::Descending) => Operand::List(second.reverse_bits()),
            Field::Pair(one, other) => Operand::Pair(self.bits(one, 3), self.bits(other, 3)),
            Field::IndirectPair(one, other) => {
                Operand::IndirectPair(self.bits(one, 4), self.bits(other, 4))
            }
            Field::BitField => {
                let amount = |place, zero| match self.bits(place, 6) {
                    0 => Ok(Amount::Constant(zero)),
                    constant @ 1..32 => Ok(Amount::Constant(constant as i8)),
                    register @ 32..40 => Ok(Amount::Data(register & 7)),
                    _ => Err(Failure::Undefined(Reason::ReservedBits)),
                };
                Operand::BitField { offset: amount(22, 0)?, width: amount(16, 32)? }
            }
            Field::Special(special) => Operand::Special(special),
            Field::Float(place) => Operand::Float(self.bits(place, 3)),
            Field::FloatPair => Operand::FloatPair(self.bits(16, 3), self.bits(23, 3)),
            Field::FloatList(Order::Ascending) => Operand::FloatList(second as u8),
            Field::FloatList(Order::Descending) => {
                Operand::FloatList((second as u8).reverse_bits())
            }
            Field::FloatControl => Operand::FloatControl(self.float_control()),
            Field::KFactor => Operand::KFactor(Amount::Constant((second << 1) as i8 >> 1)),
            Field::DynamicKFactor => Operand::KFactor(Amount::Data(self.bits(20, 3))),
        })
    }

    fn immediate(&mut self, bytes: u8) -> Result<Operand, Failure<E>> {
        Ok(match bytes {
            1 => Operand::Immediate((self.word()? & 0xff).into()),
            2 => Operand::Immediate(self.word()?.into()),
            4 => Operand::Immediate(self.long()?),
            8 => Operand::WideImmediate([self.long()?, self.long()?, 0]),
            _ => Operand::WideImmediate([self.long()?, self.long()?, self.long()?]),
        })
    }

    fn effective(&mut self, mode: Mode, register: u8, bytes: u8) -> Result<Operand, Failure<E>> {
        let here = self.here();
        Ok(Operand::Memory(match mode {
            Mode::Data => return Ok(Operand::Data(register)),
            Mode::Address => return Ok(Operand::Address(register)),
            Mode::Immediate => return self.immediate(bytes),
            Mode::Indirect => Memory::Indirect(register),
            Mode::PostIncrement => Memory::PostIncrement(register),
            Mode::PreDecrement => Memory::PreDecrement(register),
            Mode::Displaced => Memory::Displaced(register, self.word()? as i16),
            Mode::Indexed => {
                self.indexed(Base::Address(register), Base::SuppressedAddress(register))?
            }
            Mode::AbsoluteShort => Memory::AbsoluteShort(self.word()? as i16),
            Mode::AbsoluteLong => Memory::AbsoluteLong(self.long()?),
            Mode::PcDisplaced => Memory::PcDisplaced(here, self.word()? as i16),
            Mode::PcIndexed => self.indexed(Base::Pc(here), Base::SuppressedPc)?,
        }))
    }

    fn indexed(&mut self, base: Base, suppressed: Base) -> Result<Memory, Failure<E>> {
        let word = self.word()?;
        let set = |bit: u8| word >> bit & 1 != 0;
        let (register, shift) = ((word >> 12) as u8, (word >> 9 & 3) as u8);
        let index = Some(Index { register, long: set(11), shift });
        if !set(8) {
            let displacement = Displacement::Byte(word as i8);
            return Ok(Memory::Indexed(Indexed { base, index, displacement, indirection: None }));
        }
        let (base_size, outer_size, post_indexed) = (word >> 4 & 3, word & 3, set(2));
        if set(3) || base_size == 0 || post_indexed && (set(6) || outer_size == 0) {
            return Err(Failure::Undefined(Reason::ReservedBits));
        }
        let displacement = self.displacement(base_size)?;
        let outer = self.displacement(outer_size)?;
        Ok(Memory::Indexed(Indexed {
            base: if set(7) { suppressed } else { base },
            index: index.filter(|_| !set(6)),
            displacement,
            indirection: (outer_size != 0).then_some(Indirection { post_indexed, outer }),
        }))
    }

    fn displacement(&mut self, size: u16) -> Result<Displacement, Failure<E>> {
        Ok(match size {
            2 => Displacement::Word(self.word()? as i16),
            3 => Displacement::Long(self.long()? as i32),
            _ => Displacement::Null,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encoding::operation::{Alu, Condition, Function, Operation, Sign};

    fn decoded(words: &[u16]) -> Result<Instruction, Undefined> {
        let mut rest = words.iter().copied();
        decode(Model::M68020, 0x1000, || rest.next().ok_or(())).unwrap()
    }

    #[test]
    fn operands_come_in_source_order() {
        use Operand::*;
        let indirect = Indexed {
            base: Base::Pc(0x1002),
            index: Some(Index { register: 9, long: true, shift: 2 }),
            displacement: Displacement::Word(-2),
            indirection: Some(Indirection { post_indexed: true, outer: Displacement::Long(5) }),
        };
        let cases: [(&[u16], _, &[Operand]); 6] = [
            (
                &[0xd2bb, 0x9d27, 0xfffe, 0, 5],
                Operation::Alu(Alu::Add),
                &[Memory(super::Memory::Indexed(indirect)), Data(1)],
            ),
            (
                &[0x51c9, 0xfffa],
                Operation::DecrementAndBranch(Condition::False),
                &[Data(1), Target(0xffc)],
            ),
            (
                &[0x48e7, 0xc002],
                Operation::MoveMultiple,
                &[List(0x4003), Memory(super::Memory::PreDecrement(7))],
            ),
            (&[0x4c42, 0x1801], Operation::Divide(Sign::Signed), &[Data(2), Data(1)]),
            (
                &[0x4c42, 0x1803],
                Operation::DivideWithRemainder(Sign::Signed),
                &[Data(2), Pair(3, 1)],
            ),
            (
                &[0xf23c, 0x54a2, 1, 2, 3, 4],
                Operation::Float(Function::Add),
                &[WideImmediate([0x1_0002, 0x3_0004, 0]), Float(1)],
            ),
        ];
        for (words, operation, operands) in cases {
            let instruction = decoded(words).unwrap();
            assert_eq!((instruction.operation, instruction.operands()), (operation, operands));
            assert_eq!(instruction.words(), words);
        }
    }

    #[test]
    fn each_refusal_has_its_reason() {
        let cases: [(&[u16], _); 6] = [
            (&[0x1008], Reason::Illegal),
            (&[0xa000], Reason::LineA),
            (&[0xf200, 0x007f], Reason::LineF),
            (&[0x2030, 0x0100], Reason::ReservedBits),
            (&[0xf620, 0x9000], Reason::Needs(Availability::M68040)),
            (&[0xf010, 0x4000], Reason::Needs(Availability::M68030)),
        ];
        for (words, reason) in cases {
            assert_eq!(decoded(words).unwrap_err().reason, reason);
        }
    }
}
