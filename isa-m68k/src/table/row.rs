//! The notation of the table's rows.

use crate::encoding::operand::{Mode, Modes, Size};
use crate::encoding::operation::{Condition, FloatCondition, Operation};
use crate::encoding::{Availability, Field, Form, Place};

/// Bit `bit` of the second word.
pub const fn second(bit: u8) -> Place {
    16 + bit
}

pub const fn data(place: Place) -> Field {
    Field::Only(Mode::Data, place)
}

pub const fn address(place: Place) -> Field {
    Field::Only(Mode::Address, place)
}

pub const ANY: Field = Field::Effective(Modes::ALL);
pub const DATA: Field = Field::Effective(Modes::DATA);
pub const MEMORY: Field = Field::Effective(Modes::MEMORY);
pub const CONTROL: Field = Field::Effective(Modes::CONTROL);
pub const ALTERABLE: Field = Field::Effective(Modes::ALTERABLE);
pub const DATA_ALT: Field = Field::Effective(Modes::DATA_ALTERABLE);
pub const MEMORY_ALT: Field = Field::Effective(Modes::MEMORY_ALTERABLE);
pub const CONTROL_ALT: Field = Field::Effective(Modes::CONTROL_ALTERABLE);
/// Where several registers are loaded from.
pub const POPPED: Field = Field::Effective(Modes::CONTROL.with(Mode::PostIncrement));
pub const PUSH: Field = Field::Only(Mode::PreDecrement, 0);
pub const POP: Field = Field::Only(Mode::PostIncrement, 0);

/// The sizes of a row, each with the bits that it puts in the `s` field.
#[derive(Clone, Copy)]
pub struct Sizes {
    codes: &'static [(Size, u64)],
    shown: bool,
}

pub const fn sizes(codes: &'static [(Size, u64)]) -> Sizes {
    Sizes { codes, shown: true }
}

/// One size, which goes without saying.
pub const fn implied(sizes: Sizes) -> Sizes {
    Sizes { shown: false, ..sizes }
}

pub const B: Sizes = sizes(&[(Size::Byte, 0)]);
pub const W: Sizes = sizes(&[(Size::Word, 0)]);
pub const L: Sizes = sizes(&[(Size::Long, 0)]);
pub const WL: Sizes = sizes(&[(Size::Word, 0), (Size::Long, 1)]);
pub const BWL: Sizes = sizes(&[(Size::Byte, 0), (Size::Word, 1), (Size::Long, 2)]);
pub const BYTE: Sizes = implied(B);
pub const WORD: Sizes = implied(W);
pub const LONG: Sizes = implied(L);
pub const NONE: Sizes = implied(sizes(&[(Size::None, 0)]));

#[derive(Clone, Copy)]
pub struct Row {
    form: Form,
    sizes: Sizes,
    size_place: u32,
    condition_place: Option<u32>,
}

/// A row. In `picture`, `0` and `1` are fixed, `s` is the size, `c` the condition, `.` belongs to an
/// operand, and the processor ignores `-`.
pub const fn row(
    stem: &'static str,
    picture: &str,
    sizes: Sizes,
    fields: &'static [Field],
    operation: Operation,
) -> Row {
    let (mut bits, mut mask, mut size_place, mut condition_place) = (0, 0, 0, None);
    let (mut rest, mut count) = (picture.as_bytes(), 0);
    while let [symbol, tail @ ..] = rest {
        rest = tail;
        let place = count ^ 15;
        match symbol {
            b' ' => continue,
            b'1' => bits |= 1 << place,
            b's' => size_place = place,
            b'c' => condition_place = Some(place),
            _ => assert!(matches!(symbol, b'0' | b'.' | b'-')),
        }
        mask |= (!matches!(symbol, b'.' | b'-') as u64) << place;
        count += 1;
    }
    assert!(count % 16 == 0);
    let form = Form {
        stem,
        condition: "",
        operation,
        size: Size::None,
        shows_size: sizes.shown,
        fields,
        bits,
        mask,
        opcode_words: (count / 16) as u8,
        privileged: false,
        availability: Availability::Both,
    };
    Row { form, sizes, size_place, condition_place }
}

impl Row {
    pub const fn privileged(mut self) -> Self {
        self.form.privileged = true;
        self
    }

    pub const fn only(mut self, availability: Availability) -> Self {
        self.form.availability = availability;
        self
    }

    /// The same layout for another instruction, whose second word has `code` as well.
    pub const fn variant(mut self, stem: &'static str, code: u16, operation: Operation) -> Self {
        self.form.stem = stem;
        self.form.bits |= (code as u64) << second(0);
        self.form.operation = operation;
        self
    }

    pub const fn with_fields(mut self, fields: &'static [Field]) -> Self {
        self.form.fields = fields;
        self
    }

    /// Adds a form for each size and condition.
    pub fn expand(&self, forms: &mut Vec<Form>) {
        for &(size, code) in self.sizes.codes {
            let form = Form { size, bits: self.form.bits | code << self.size_place, ..self.form };
            let Some(place) = self.condition_place else {
                forms.push(form);
                continue;
            };
            forms.extend((0..32).filter_map(|code| {
                let (operation, condition) = conditional(form.operation, code)?;
                let bits = form.bits | u64::from(code) << place;
                Some(Form { operation, condition, bits, ..form })
            }));
        }
    }
}

/// `operation` with the condition that has `code`, and that condition's name.
fn conditional(operation: Operation, code: u8) -> Option<(Operation, &'static str)> {
    use Operation::*;
    let integer = |with: fn(Condition) -> Operation| {
        Condition::ALL.get(usize::from(code)).map(|&condition| (with(condition), condition.name()))
    };
    let float = |with: fn(FloatCondition) -> Operation| {
        Some((with(FloatCondition(code)), FloatCondition(code).name()))
    };
    match operation {
        // `bra` and `bsr` have the first two codes.
        Branch(_) if code >= 2 => integer(Branch),
        DecrementAndBranch(_) => integer(DecrementAndBranch),
        Set(_) => integer(Set),
        TrapIf(_) => integer(TrapIf),
        FloatBranch(_) => float(FloatBranch),
        FloatDecrementAndBranch(_) => float(FloatDecrementAndBranch),
        FloatSet(_) => float(FloatSet),
        FloatTrapIf(_) => float(FloatTrapIf),
        _ => None,
    }
}
