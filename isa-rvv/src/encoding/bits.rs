//! Where an operand lies in a word.

use super::{Field, Immediate, Operand};
use smallvec::{SmallVec, smallvec};

/// Part of a number: its lowest bit in the word, its lowest bit in the value, and its length.
type Piece = (u32, u32, u32);

impl Immediate {
    /// Whether it is signed, and its pieces.
    pub fn layout(self) -> (bool, SmallVec<[Piece; 4]>) {
        match self {
            Self::I => (true, smallvec![(20, 0, 12)]),
            Self::S => (true, smallvec![(7, 0, 5), (25, 5, 7)]),
            Self::B => (true, smallvec![(8, 1, 4), (25, 5, 6), (7, 11, 1), (31, 12, 1)]),
            Self::U => (false, smallvec![(12, 0, 20)]),
            Self::J => (true, smallvec![(21, 1, 10), (20, 11, 1), (12, 12, 8), (31, 20, 1)]),
            Self::Shift(bits) => (false, smallvec![(20, 0, bits.into())]),
            Self::Unsigned5 => (false, smallvec![(15, 0, 5)]),
            Self::Signed5 => (true, smallvec![(15, 0, 5)]),
            Self::Unsigned6 => (false, smallvec![(15, 0, 5), (26, 5, 1)]),
            Self::Prefetch => (true, smallvec![(25, 5, 7)]),
        }
    }

    /// Its value in `word`.
    pub fn extract(self, word: u32) -> i64 {
        let (signed, pieces) = self.layout();
        let value = pieces
            .iter()
            .map(|&(from, to, bits)| (word >> from & ((1 << bits) - 1)) << to)
            .sum::<u32>();
        let unused = 32 - pieces.last().map_or(0, |&(_, to, bits)| to + bits);
        if signed { ((value << unused) as i32 >> unused).into() } else { value.into() }
    }

    /// The bits of a word that hold `value`, if it fits.
    pub fn insert(self, value: i64) -> Option<u32> {
        let place = |&(to, from, bits): &Piece| ((value >> from) as u32 & ((1 << bits) - 1)) << to;
        Some(self.layout().1.iter().map(place).sum()).filter(|&word| self.extract(word) == value)
    }
}

/// The value of [`Operand::Mask`] when there is none.
pub const UNMASKED: i64 = 1;

impl Operand {
    /// The layout of its number, if it has one.
    pub fn immediate(self) -> Option<Immediate> {
        match self {
            Self::Number(immediate) | Self::Target(immediate) | Self::Memory(immediate) => {
                Some(immediate)
            }
            _ => None,
        }
    }

    /// The lowest bit and the length of an operand that has no [`Immediate`].
    fn plain_field(self) -> (u32, u32) {
        match self {
            Self::Register(_, field, _) => (field as u32, 5),
            Self::Base | Self::FloatConstant => (Field::Rs1 as u32, 5),
            Self::Csr => (20, 12),
            Self::Rounding(_) => (12, 3),
            Self::FenceSet(lowest) => (lowest.into(), 4),
            Self::VectorType(bits) => (20, bits.into()),
            Self::Mask => (25, 1),
            Self::Carry | Self::Number(_) | Self::Target(_) | Self::Memory(_) => (0, 0),
        }
    }

    /// Its value in `word`. That of `offset(rs1)` is the offset.
    pub fn value_in(self, word: u32) -> i64 {
        let (lowest, length) = self.plain_field();
        let plain = (word >> lowest & ((1 << length) - 1)).into();
        self.immediate().map_or(plain, |immediate| immediate.extract(word))
    }

    /// The bits of a word that give it `value`, if that fits.
    pub fn bits_for(self, value: i64) -> Option<u32> {
        let (lowest, length) = self.plain_field();
        let plain = (0..1 << length).contains(&value).then_some((value as u32) << lowest);
        self.immediate().map_or(plain, |immediate| immediate.insert(value))
    }

    /// Those bits of `word` that are its own.
    pub fn part_of(self, word: u32) -> u32 {
        let base = if matches!(self, Self::Memory(_)) { Self::Base.part_of(word) } else { 0 };
        self.bits_for(self.value_in(word)).expect("it came from there") | base
    }

    /// Why `value` does not fit.
    pub fn misfit(self, value: i64) -> String {
        let (is_signed, low, high) = match self.immediate().map(Immediate::layout) {
            Some((is_signed, pieces)) => {
                let (_, lowest, length) = pieces[pieces.len() - 1];
                (is_signed, pieces[0].1, lowest + length)
            }
            None => (false, 0, self.plain_field().1),
        };
        let least = if is_signed { -1_i64 << (high - 1) } else { 0 };
        let (most, step) = (least + (1 << high) - (1 << low), 1 << low);
        let what = match self {
            Self::Target(_) => "the distance",
            Self::Memory(_) => "the offset",
            _ => "the number",
        };
        let multiple = if step > 1 { format!("a multiple of {step} ") } else { String::new() };
        format!("{what} must be {multiple}from {least} to {most}, not {value}")
    }
}
