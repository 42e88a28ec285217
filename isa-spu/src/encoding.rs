//! What a row of the instruction table says, and how operands lie in an instruction word.

use crate::lower::Lowering;

/// The layouts of an instruction word, by their names in the SPU ISA manual.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Format {
    Rrr,
    Ri18,
    Ri10,
    Ri16,
    Ri8,
    Ri7,
    Rr,
}

impl Format {
    /// How many of the word's top bits are its opcode.
    pub const fn opcode_bits(self) -> u32 {
        match self {
            Self::Rrr => 4,
            Self::Ri18 => 7,
            Self::Ri10 => 8,
            Self::Ri16 => 9,
            Self::Ri8 => 10,
            Self::Ri7 | Self::Rr => 11,
        }
    }
}

/// A field of seven bits that holds a register's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// The target, the data of a store, or the third source in [`Format::Rrr`].
    T = 0,
    /// The first source, a channel or a special-purpose register.
    A = 7,
    /// The second source.
    B = 14,
    /// The target in [`Format::Rrr`].
    FourthTarget = 21,
}

impl Field {
    /// The number that `word` holds here.
    pub const fn extract(self, word: u32) -> u8 {
        (word >> self as u32) as u8 & 127
    }

    /// The bits that put `number` here.
    pub const fn insert(self, number: u8) -> u32 {
        (number as u32 & 127) << self as u32
    }
}

/// What an instruction does with a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Reads it.
    Read,
    /// Writes it.
    Write,
    /// Reads it, then writes it.
    Update,
    /// Nothing. Source text may leave it out, and it is then 0.
    Ignored,
}

/// Where a number lies in the word, and how it is scaled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Seven signed bits.
    I7,
    /// The scale of a conversion to an integer, stored as 173 less it.
    ScaleToInteger,
    /// The scale of a conversion to floating point, stored as 155 less it.
    ScaleToFloat,
    /// Ten signed bits.
    I10,
    /// A distance in bytes, stored as ten signed bits of quadwords.
    QuadwordOffset,
    /// Sixteen signed bits.
    I16,
    /// Sixteen bits of a pattern.
    U16,
    /// An address, stored as sixteen bits of words.
    Absolute,
    /// A distance in bytes from the instruction, stored as sixteen signed bits of words.
    Relative,
    /// Eighteen unsigned bits.
    U18,
    /// The fourteen bits of a `stop`. Source text may leave it out, and it is then 0.
    StopCode,
    /// The distance in bytes from `hbra` or `hbrr` to its branch, stored as nine signed bits of words.
    Trigger,
    /// The same for `hbr`, which keeps the top two bits elsewhere.
    RegisterTrigger,
}

impl Place {
    /// The number that `word` holds here, as source text gives it.
    pub const fn extract(self, word: u32) -> i32 {
        const fn signed(word: u32, lowest: u32, bits: u32) -> i32 {
            (word << (32 - lowest - bits)) as i32 >> (32 - bits)
        }
        match self {
            Self::I7 => signed(word, 14, 7),
            Self::ScaleToInteger => 173 - (word >> 14 & 0xff) as i32,
            Self::ScaleToFloat => 155 - (word >> 14 & 0xff) as i32,
            Self::I10 => signed(word, 14, 10),
            Self::QuadwordOffset => signed(word, 14, 10) * 16,
            Self::I16 => signed(word, 7, 16),
            Self::U16 => (word >> 7 & 0xffff) as i32,
            Self::Absolute => (word >> 7 & 0xffff) as i32 * 4,
            Self::Relative => signed(word, 7, 16) * 4,
            Self::U18 => (word >> 7 & 0x3_ffff) as i32,
            Self::StopCode => (word & 0x3fff) as i32,
            Self::Trigger => (signed(word, 23, 2) << 7 | (word & 127) as i32) * 4,
            Self::RegisterTrigger => (signed(word, 14, 2) << 7 | (word & 127) as i32) * 4,
        }
    }

    /// The bits that put `number` here. What does not fit is dropped.
    pub const fn insert(self, number: i32) -> u32 {
        let number = number as u32;
        match self {
            Self::I7 => (number & 127) << 14,
            Self::ScaleToInteger => (173u32.wrapping_sub(number) & 0xff) << 14,
            Self::ScaleToFloat => (155u32.wrapping_sub(number) & 0xff) << 14,
            Self::I10 => (number & 0x3ff) << 14,
            Self::QuadwordOffset => (number >> 4 & 0x3ff) << 14,
            Self::I16 | Self::U16 => (number & 0xffff) << 7,
            Self::Absolute | Self::Relative => (number >> 2 & 0xffff) << 7,
            Self::U18 => (number & 0x3_ffff) << 7,
            Self::StopCode => number & 0x3fff,
            Self::Trigger => (number >> 9 & 3) << 23 | number >> 2 & 127,
            Self::RegisterTrigger => (number >> 9 & 3) << 14 | number >> 2 & 127,
        }
    }
}

/// A number in an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Immediate {
    /// Where it lies.
    pub place: Place,
    /// The least and the greatest that GNU as accepts, if it has limits.
    pub accepted: Option<(i32, i32)>,
    /// The narrower limits outside which GNU as warns.
    pub usual: Option<(i32, i32)>,
}

/// One operand, in the order of the source text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A general register.
    Register(Field, Role),
    /// A channel, in [`Field::A`].
    Channel,
    /// A special-purpose register, in [`Field::A`].
    Special,
    /// A number or an address.
    Number(Immediate),
    /// `offset($a)`, which reads the register in [`Field::A`].
    Displaced(Immediate),
}

/// A bit that selects a variant of an instruction, and adds a letter to its mnemonic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature {
    /// The letter.
    pub suffix: char,
    /// The bit in the word.
    pub bit: u32,
}

impl Feature {
    /// An indirect branch disables interrupts if it is taken.
    pub const DISABLE: Self = Self { suffix: 'd', bit: 1 << 19 };
    /// An indirect branch enables interrupts if it is taken.
    pub const ENABLE: Self = Self { suffix: 'e', bit: 1 << 18 };
    /// `hbr` only lets instruction fetch use the local store. It has no operands.
    pub const PREFETCH: Self = Self { suffix: 'p', bit: 1 << 20 };
    /// `sync` also waits for the channels.
    pub const CHANNELS: Self = Self { suffix: 'c', bit: 1 << 20 };

    /// Whether `word`, whose row has this feature, selects it.
    pub const fn is_set(self, word: u32) -> bool {
        word & self.bit != 0
    }
}

/// The groups of instructions that are timed alike. IBM's name for each is in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// Addition, logic, comparison and immediate loads (FX2).
    Simple,
    /// Shifts and rotations of words and halfwords (FX3).
    Shift,
    /// Counts, sums, averages and differences of bytes (FXB).
    Byte,
    /// Single-precision arithmetic (FP6).
    Single,
    /// Integer multiplication, conversion and interpolation (FP7).
    Multiply,
    /// Double-precision arithmetic (FPD).
    Double,
    /// `nop` (NOP).
    EvenNop,
    /// Shuffles, shifts of quadwords, masks and estimates (SHUF).
    Shuffle,
    /// Loads (LS).
    Load,
    /// Stores (LS).
    Store,
    /// Branch hints.
    Hint,
    /// Branches, stops, synchronisation and `orx` (BR).
    Branch,
    /// Channels and special-purpose registers (SPR).
    Channel,
    /// `lnop` (LNOP).
    OddNop,
}

impl Class {
    /// Whether it issues to the odd pipe.
    pub const fn is_odd(self) -> bool {
        self as u8 >= Self::Shuffle as u8
    }
}

/// One instruction.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// Its name, without the suffix of a feature.
    pub mnemonic: &'static str,
    /// Its layout.
    pub format: Format,
    /// The top [`Format::opcode_bits`] of its word.
    pub opcode: u32,
    /// Its operands, when no feature takes them away.
    pub operands: &'static [Operand],
    /// How it is timed.
    pub class: Class,
    /// Writes its IR.
    pub(crate) lower: fn(&mut Lowering),
    /// Its variants.
    pub features: &'static [Feature],
    /// Whether only the PowerXCell 8i has it.
    pub needs_enhanced_double: bool,
}

impl Row {
    /// Its word when every operand is zero.
    pub const fn bits(&self) -> u32 {
        self.opcode << (32 - self.format.opcode_bits())
    }

    /// Its word with these operands, of which a displaced one takes its offset and then its register.
    /// Those that are left out are 0.
    pub fn encode(&self, operands: impl IntoIterator<Item = i32>) -> u32 {
        let mut operands = operands.into_iter();
        let mut next = || operands.next().unwrap_or(0);
        self.operands.iter().fold(self.bits(), |word, operand| {
            word | match *operand {
                Operand::Register(field, _) => field.insert(next() as u8),
                Operand::Channel | Operand::Special => Field::A.insert(next() as u8),
                Operand::Number(number) => number.place.insert(next()),
                Operand::Displaced(offset) => {
                    offset.place.insert(next()) | Field::A.insert(next() as u8)
                }
            }
        })
    }

    /// Whether it has `feature` and `word` selects it.
    pub fn selects(&self, feature: Feature, word: u32) -> bool {
        self.features.contains(&feature) && feature.is_set(word)
    }

    /// The operands of `word`.
    pub fn operands_of(&self, word: u32) -> &'static [Operand] {
        if self.selects(Feature::PREFETCH, word) { &[] } else { self.operands }
    }

    /// The registers that `word` reads: three at most.
    pub fn sources(&self, word: u32) -> impl Iterator<Item = u8> + use<> {
        self.operands_of(word).iter().filter_map(move |operand| match operand {
            Operand::Register(field, Role::Read | Role::Update) => Some(field.extract(word)),
            Operand::Displaced(_) => Some(Field::A.extract(word)),
            _ => None,
        })
    }

    /// The register that `word` writes.
    pub fn destination(&self, word: u32) -> Option<u8> {
        self.operands.iter().find_map(|operand| match operand {
            Operand::Register(field, Role::Write | Role::Update) => Some(field.extract(word)),
            _ => None,
        })
    }
}
