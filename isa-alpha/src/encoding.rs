//! The shape of a row of the instruction table, and the fields of an instruction word.

use crate::float::Operation;
use crate::lower::Lowering;

/// An instruction word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word(pub u32);

/// A register field, by its lowest bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    A = 21,
    B = 16,
    C = 0,
}

/// The lowest bit of the trap and rounding qualifiers.
pub const QUALIFIER_SHIFT: u32 = 11;

impl Word {
    pub fn register(self, field: Field) -> u8 {
        (self.0 >> field as u32) as u8 & 31
    }

    /// The literal that stands in place of Rb in an operate instruction, if one does.
    pub fn literal(self) -> Option<u8> {
        (self.0 & 1 << 12 != 0).then_some((self.0 >> 13) as u8)
    }

    pub fn displacement(self) -> i16 {
        self.0 as i16
    }

    pub fn qualifiers(self) -> u8 {
        (self.0 >> QUALIFIER_SHIFT) as u8 & 31
    }

    pub fn pal_function(self) -> u32 {
        self.0 & 0x03ff_ffff
    }

    pub fn hint(self) -> u32 {
        self.0 & 0x3fff
    }

    /// Where a signed count of instructions in the low `bits` leads from `pc`.
    pub fn target(self, pc: u64, bits: u32) -> u64 {
        let count = (self.0 << (32 - bits)) as i32 >> (32 - bits);
        pc.wrapping_add_signed(4 + 4 * i64::from(count))
    }
}

/// The two sets of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    Integer,
    Float,
}

/// What an instruction does with a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
    Update,
}

/// One operand, in the order of the assembly syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Bank, Field, Role),
    /// Rb, or an 8-bit literal.
    RegisterOrLiteral,
    /// `displacement(Rb)`.
    Memory,
    /// `(Rb)`.
    Base,
    /// A branch target.
    Target,
    /// The likely target of a jump.
    TargetHint,
    /// A return's hint, which is only a number.
    NumberHint,
    PalFunction,
}

/// The optional parts of the architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    /// Byte and word accesses.
    Bwx,
    /// Square roots and moves between the register banks.
    Fix,
    /// Bit counts.
    Cix,
    /// Motion video.
    Mvi,
}

/// What the pipeline makes of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Add,
    /// Logic and comparisons, which can issue with the branch or move that tests their result.
    Logic,
    Shift,
    Move,
    MultiplyLong,
    MultiplyQuad,
    MultiplyHigh,
    Load,
    LoadLocked,
    Store,
    StoreConditional,
    Branch,
    Jump,
    Pal,
    MemoryBarrier,
    TrapBarrier,
    /// Reads the cycle counter or a flag.
    Counter,
    /// A hint that takes pipe E0 and does nothing.
    Hint,
    /// `ldq_u` to R31, which takes no pipe.
    Unop,
    FloatAdd,
    FloatCopy,
    FloatMultiply,
    DivideSingle,
    DivideDouble,
    FloatBranch,
}

/// What an instruction computes.
#[derive(Clone, Copy, Debug)]
pub enum Meaning {
    Lower(fn(&mut Lowering)),
    Float(Operation),
    /// It belongs to an extension that no modelled processor has.
    Absent(Extension),
}

/// The values that a field of qualifiers may take, each with its letters.
pub type Choices = &'static [(u8, &'static str)];

/// The trap and rounding qualifiers that an instruction allows.
#[derive(Clone, Copy, Debug)]
pub struct Qualifiers {
    pub traps: Choices,
    pub roundings: Choices,
}

impl Qualifiers {
    /// The letters of the qualifier bits, if they are allowed.
    pub fn letters(self, bits: u8) -> Option<[&'static str; 2]> {
        let find = |choices: Choices, wanted| choices.iter().find(|(value, _)| *value == wanted);
        Some([find(self.traps, bits >> 2)?.1, find(self.roundings, bits & 3)?.1])
    }
}

/// The bits that identify an instruction.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    pub bits: u32,
    pub mask: u32,
    pub qualifiers: Option<Qualifiers>,
}

impl Pattern {
    pub fn matches(self, word: Word) -> bool {
        word.0 & self.mask == self.bits
            && self.qualifiers.is_none_or(|allowed| allowed.letters(word.qualifiers()).is_some())
    }
}

/// Everything about one instruction.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub mnemonic: &'static str,
    pub pattern: Pattern,
    pub operands: &'static [Operand],
    pub class: Class,
    pub meaning: Meaning,
    /// Whether it needs [`Extension::Bwx`].
    pub needs_bwx: bool,
}

impl Row {
    /// The optional part of the architecture that it belongs to.
    pub fn extension(&self) -> Option<Extension> {
        match self.meaning {
            Meaning::Absent(extension) => Some(extension),
            _ => self.needs_bwx.then_some(Extension::Bwx),
        }
    }
}
