//! Matches the operands that were written with the fields of one form.

use super::Rules;
use super::arguments::{Argument, Based, Kind, Value};
use super::names::{ADDRESS, CONTROL, FLOAT};
use super::relocations::{self, Packed, Use};
use crate::encoding::operand::{Amount, Base, Memory, Mode, Modes, Operand, Size};
use crate::encoding::operation::Operation;
use crate::encoding::{Field, Form, Order, encode};
use cyclade_assembler::{Assembler, Expression, Problem, Result, Span};

/// A field whose value is not known yet.
pub struct Blank {
    /// Its offset in the instruction.
    pub offset: u8,
    pub field: &'static cyclade_assembler::Field,
    pub value: Expression,
    pub span: Span,
}

/// An instruction, ready to be emitted.
pub struct Encoded {
    pub bytes: Vec<u8>,
    pub blanks: Vec<Blank>,
    /// The offset that a distance is measured from, and the size of its field.
    pub distance: Option<(u8, Size)>,
    /// A label, and the sizes among which its distance is to choose.
    pub choice: Option<(Expression, &'static [Size])>,
}

/// Why a form cannot be used.
pub enum Refusal {
    /// The argument of this index is not what this field takes, or is one too many.
    Mismatch(usize, Option<Field>),
    /// The operands are of the right kinds, but something is wrong with one.
    Problem(Problem),
}

/// A number in extension words: the index of its operand, its size and its use.
type Extension = (usize, Size, Use);

pub struct Matcher<'a> {
    pub rules: Rules,
    pub out: &'a Assembler,
    pub form: &'static Form,
    arguments: &'a [Argument],
    /// The arguments that have been taken, and the operands made of them.
    taken: usize,
    operands: Vec<Operand>,
    /// Each blank, with its operand if it is in an extension word, and its offset from there.
    blanks: Vec<(Option<Extension>, i8, Blank)>,
    /// Which of the sizes of a choice to take.
    chosen: usize,
    choice: Option<(Expression, &'static [Size])>,
}

/// Encodes `arguments` as `form`. If a distance is to choose a size, the `chosen` one is taken.
pub fn encoded(
    form: &'static Form,
    arguments: &[Argument],
    chosen: usize,
    rules: Rules,
    out: &Assembler,
) -> std::result::Result<Encoded, Refusal> {
    let (operands, blanks) = Default::default();
    let mut matcher =
        Matcher { rules, out, form, arguments, taken: 0, operands, blanks, chosen, choice: None };
    let mut first_problem = None;
    for &field in form.fields {
        let index = matcher.taken;
        match matcher.operand(field) {
            Ok(Some(operand)) => matcher.operands.push(operand),
            Ok(None) => return Err(Refusal::Mismatch(index, Some(field))),
            Err(problem) => _ = first_problem.get_or_insert(problem),
        }
    }
    if matcher.taken < arguments.len() {
        return Err(Refusal::Mismatch(matcher.taken, None));
    }
    first_problem.map_or(Ok(()), |problem| Err(Refusal::Problem(problem)))?;
    let encoding = encode(form, 0, &matcher.operands).ok_or(Refusal::Mismatch(0, None))?;
    let mut encoded = Encoded {
        bytes: encoding.bytes(),
        blanks: Vec::new(),
        distance: None,
        choice: matcher.choice,
    };
    for (extension, within, mut blank) in matcher.blanks {
        blank.offset = within as u8;
        if let Some((operand, size, role)) = extension {
            let start = encoding.starts[operand];
            blank.offset = start.wrapping_add_signed(within);
            encoded.bytes[blank.offset.into()..][..size.bytes().into()].fill(0);
            if matches!(role, Use::Distance | Use::Branch) {
                blank.value = blank.value.offset(within.into());
                encoded.distance = Some((start, size));
            }
        }
        encoded.blanks.push(blank);
    }
    Ok(encoded)
}

impl Matcher<'_> {
    /// One of `sizes`, for a field that holds the distance to `value`.
    pub fn choose(&mut self, value: Value, sizes: &'static [Size]) -> Size {
        self.choice = Some((value.expression, sizes));
        sizes[self.chosen.min(sizes.len() - 1)]
    }

    /// `value` for a field `offset` bytes into the operand's extension words, or zero for now.
    pub fn number(&mut self, value: Value, size: Size, offset: i8, role: Use) -> Result<i32> {
        let bits = 8 * u32::from(size.bytes());
        let checked = match (value.as_number(), role) {
            (Some(number), Use::Data) => relocations::either(number, bits),
            (Some(number), Use::Displacement) => relocations::signed(number, bits),
            _ => {
                let field = relocations::field(value.operator, size, role, self.rules.is_devpac);
                let blank = Blank { offset: 0, field, value: value.expression, span: value.span };
                self.blanks.push((Some((self.operands.len(), size, role)), offset, blank));
                Ok(0)
            }
        };
        checked.map_err(|why| Problem::new(value.span, why))
    }

    /// `value` for a few bits of the opcode, or for now the number that they encode as zero.
    fn packed(&mut self, value: Value, packed: &'static Packed) -> Result<i32> {
        if let Some(number) = value.as_number() {
            return packed.check(number).map_err(|why| Problem::new(value.span, why));
        }
        let blank =
            Blank { offset: 0, field: &packed.field, value: value.expression, span: value.span };
        self.blanks.push((None, 0, blank));
        Ok(packed.zero())
    }

    fn next(&mut self) -> Option<Kind> {
        self.taken += 1;
        self.arguments.get(self.taken - 1).map(|argument| argument.kind)
    }

    /// The next argument, if it is one of the `count` registers from `first`.
    fn register(&mut self, first: u8, count: u8) -> Option<u8> {
        let Kind::Registers(set) = self.next()? else { return None };
        set.single()?.checked_sub(first).filter(|&number| number < count)
    }

    /// The register in `(Rn)`.
    fn pointer(&mut self) -> Option<u8> {
        let Kind::Based(Based { base, index, displacement: None, post_indexed: None, .. }) =
            self.next()?
        else {
            return None;
        };
        match (base, index) {
            (Some(Base::Address(number)), None) => Some(ADDRESS + number),
            (None | Some(Base::SuppressedAddress(0)), Some(index)) if index.shift == 0 => {
                Some(index.register)
            }
            _ => None,
        }
    }

    /// A list of the `count` registers from `first`, or a mask as it is to be encoded.
    fn list(&mut self, first: u8, count: u8, order: Order) -> Result<Option<u16>> {
        Ok(match self.next() {
            Some(Kind::Registers(set)) => set.within(first, count),
            Some(Kind::Immediate(value)) => {
                let mask = known(value, -(1 << (count - 1)), (1 << count) - 1)? as u16;
                Some(if order == Order::Ascending {
                    mask
                } else {
                    mask.reverse_bits() >> (16 - count)
                })
            }
            _ => None,
        })
    }

    fn amount(&mut self, packed: &'static Packed) -> Result<Option<Amount>> {
        if let Some(Kind::Immediate(value) | Kind::Absolute(value)) = self.next() {
            return Ok(Some(Amount::Constant(self.packed(value, packed)? as i8)));
        }
        self.taken -= 1;
        Ok(self.register(0, 8).map(Amount::Data))
    }

    fn operand(&mut self, field: Field) -> Result<Option<Operand>> {
        Ok(match field {
            Field::Register(_) => self.register(0, 16).map(Operand::register),
            Field::DataTwice(..) => self.register(0, 8).map(Operand::Data),
            Field::Pair(..) => {
                let is_alone = matches!(self.form.operation, Operation::DivideWithRemainder(_))
                    && self.taken + 1 == self.arguments.len();
                let first = self.register(0, 8);
                let second = if is_alone { first } else { self.register(0, 8) };
                first.zip(second).map(|(one, other)| Operand::Pair(one, other))
            }
            Field::IndirectPair(..) => self
                .pointer()
                .zip(self.pointer())
                .map(|(one, other)| Operand::IndirectPair(one, other)),
            Field::Float(_) => self.register(FLOAT, 8).map(Operand::Float),
            Field::FloatPair => {
                let pair = self.register(FLOAT, 8).zip(self.register(FLOAT, 8));
                pair.map(|(cosine, sine)| Operand::FloatPair(cosine, sine))
            }
            Field::List(order) => self.list(0, 16, order)?.map(Operand::List),
            Field::FloatList(order) => {
                self.list(FLOAT, 8, order)?.map(|list| Operand::FloatList(list as u8))
            }
            Field::BitField => {
                let (offset, width) =
                    (self.amount(&relocations::OFFSET), self.amount(&relocations::WIDTH));
                let width = width?.map(|width| {
                    if width == Amount::Constant(0) { Amount::Constant(32) } else { width }
                });
                offset?.zip(width).map(|(offset, width)| Operand::BitField { offset, width })
            }
            Field::DynamicKFactor => {
                self.register(0, 8).map(|number| Operand::KFactor(Amount::Data(number)))
            }
            Field::KFactor if self.taken == self.arguments.len() => {
                Some(Operand::KFactor(Amount::Constant(0)))
            }
            _ => match self.next() {
                Some(kind) => self.single(field, kind)?,
                None => None,
            },
        })
    }

    fn single(&mut self, field: Field, kind: Kind) -> Result<Option<Operand>> {
        Ok(Some(match (field, kind) {
            _ if let Some(modes) = self.form.modes(field) => return self.effective(kind, modes),
            (Field::Only(mode, _), _) => return self.effective(kind, Modes::only(mode)),
            (Field::Immediate, _) => return self.immediate(kind, self.form.size),
            (Field::ImmediateOf(size), _) => return self.immediate(kind, size),
            (Field::Count, Kind::Immediate(value)) => {
                Operand::Quick(self.packed(value, &relocations::COUNT)?)
            }
            (Field::Number(0, 4), Kind::Immediate(value)) => {
                Operand::Quick(self.packed(value, &relocations::VECTOR)?)
            }
            (Field::Number(_, bits), Kind::Immediate(value)) => {
                Operand::Quick(known(value, 0, (1 << bits) - 1)?)
            }
            (Field::SignedByte, Kind::Immediate(value)) => {
                let role = if self.rules.is_devpac { Use::Data } else { Use::Displacement };
                Operand::Quick((self.number(value, Size::Byte, -1, role)? as i8).into())
            }
            (Field::KFactor, Kind::Immediate(value) | Kind::Absolute(value)) => {
                Operand::KFactor(Amount::Constant(known(value, -64, 63)? as i8))
            }
            (Field::Target(size), Kind::Absolute(value)) => {
                self.number(value, size, -i8::from(size == Size::Byte), Use::Branch)?;
                // Any place that every size can reach will do for now.
                Operand::Target(0x10)
            }
            (Field::Special(wanted), Kind::Special(given)) if wanted == given => {
                Operand::Special(given)
            }
            (Field::FloatControl, Kind::Registers(set))
                if let Some(list) = set.within(CONTROL, 3) =>
            {
                Operand::FloatControl(list as u8)
            }
            _ => return Ok(None),
        }))
    }

    fn effective(&mut self, kind: Kind, modes: Modes) -> Result<Option<Operand>> {
        let operand = match kind {
            Kind::Registers(set) => {
                set.single().filter(|&number| number < FLOAT).map(Operand::register)
            }
            Kind::Immediate(_) | Kind::Bits(_) if modes.contains(Mode::Immediate) => {
                self.immediate(kind, self.form.size)?
            }
            _ => self.memory(kind, modes)?.map(Operand::Memory),
        };
        // `pflush` of the 68040 may be written without its brackets.
        let operand = match operand {
            Some(Operand::Address(number)) if modes == Modes::only(Mode::Indirect) => {
                Some(Operand::Memory(Memory::Indirect(number)))
            }
            other => other,
        };
        Ok(operand.filter(|operand| operand.mode().is_some_and(|mode| modes.contains(mode))))
    }

    fn immediate(&mut self, kind: Kind, size: Size) -> Result<Option<Operand>> {
        let bytes = match self.arguments {
            [_, Argument { kind: Kind::Registers(set), .. }]
                if let Some(list) = set.within(CONTROL, 3) =>
            {
                4 * list.count_ones()
            }
            _ => size.bytes().into(),
        };
        Ok(match kind {
            Kind::Bits(bits) if bits >> (8 * bytes) != 0 => None,
            Kind::Bits(bits) if bytes == 4 => Some(Operand::Immediate(bits as u32)),
            Kind::Bits(bits) if bytes > 4 => {
                let aligned = bits << (96 - 8 * bytes);
                Some(Operand::WideImmediate([64, 32, 0].map(|shift| (aligned >> shift) as u32)))
            }
            Kind::Immediate(value) if bytes <= 4 && size != Size::Single => {
                let number =
                    self.number(value, size, i8::from(size == Size::Byte), Use::Data)? as u32;
                Some(Operand::Immediate(match size {
                    Size::Byte if self.rules.is_devpac => number & 0xff,
                    Size::Byte | Size::Word => number & 0xffff,
                    _ => number,
                }))
            }
            _ => None,
        })
    }
}

/// `value`, which must be known already.
fn known(value: Value, least: i32, most: i32) -> Result<i32> {
    let Some(number) = value.as_number() else {
        return Err(Problem::new(value.span, "expected a number that is known at this point"));
    };
    relocations::within(number, least, most).map_err(|why| Problem::new(value.span, why))
}
