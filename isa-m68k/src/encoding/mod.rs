//! The shape of a form of the instruction table, and of an instruction that has one.

mod encode;
mod instruction;
pub mod operand;
pub mod operation;

pub(crate) use encode::encode;
pub use instruction::Instruction;
pub(crate) use instruction::{MOST_OPERANDS, MOST_WORDS};

use operand::{Mode, Modes, Size, Special};
use operation::Operation;

/// The lowest bit of a field. The first word holds bits 0 to 15, and the second 16 to 31.
pub type Place = u8;

/// The role of an operand, and where it is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// An effective address in bits 0 to 5. See [`Form::modes`].
    Effective(Modes),
    /// The destination of `move`: an effective address in bits 6 to 11, with its halves swapped.
    Destination,
    /// An effective address of one mode, with its register in three bits.
    Only(Mode, Place),
    /// `Rn`, in four bits.
    Register(Place),
    /// One data register, encoded in two places.
    DataTwice(Place, Place),
    /// An immediate in extension words, of the form's size.
    Immediate,
    /// An immediate in extension words, of another size.
    ImmediateOf(Size),
    /// 1 to 8, in bits 9 to 11.
    Count,
    /// An unsigned number of so many bits.
    Number(Place, u8),
    /// A signed number in the low byte.
    SignedByte,
    /// A branch target, with a displacement of this size.
    Target(Size),
    /// The second word as a list of registers, with D0 in bit 0 or else in bit 15.
    List(Order),
    /// Two data registers.
    Pair(Place, Place),
    /// Two `Rn` that hold addresses.
    IndirectPair(Place, Place),
    /// The offset and width in the second word.
    BitField,
    /// A register that the pattern implies.
    Special(Special),
    /// `FPn`.
    Float(Place),
    /// `FPc:FPs`.
    FloatPair,
    /// The low byte of the second word as a list, with FP0 in bit 0 or else in bit 7.
    FloatList(Order),
    /// The list of floating-point control registers.
    FloatControl,
    /// A k-factor in seven bits.
    KFactor,
    /// A k-factor in a data register.
    DynamicKFactor,
}

/// Which end of a mask the first register has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The least significant bit.
    Ascending,
    /// The most significant bit.
    Descending,
}

/// The processors that have an instruction, from the earliest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Availability {
    /// The 68020 and the 68030, with a floating-point unit.
    Both,
    /// The 68020 alone.
    M68020,
    /// The 68030 alone.
    M68030,
    /// Neither: it came with the 68040.
    M68040,
    /// Neither: it came with the 68060.
    M68060,
}

/// One instruction in one size, with one condition and one layout of operands.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    /// The mnemonic up to its condition.
    pub stem: &'static str,
    /// The rest of the mnemonic.
    pub condition: &'static str,
    /// What it does.
    pub operation: Operation,
    /// The size of its data.
    pub size: Size,
    /// Whether the size is usually written.
    pub shows_size: bool,
    /// Its operands, in the order of the source text, which is that of their extension words.
    pub fields: &'static [Field],
    /// The fixed bits of its opcode, numbered as a [`Place`] is.
    pub bits: u64,
    /// Which bits are fixed.
    pub mask: u64,
    /// The words of its opcode, which come before any operand's extension words.
    pub opcode_words: u8,
    /// Whether it needs supervisor mode.
    pub privileged: bool,
    /// The processors that have it.
    pub availability: Availability,
}

impl Form {
    /// The mnemonic, without a size.
    pub fn mnemonic(&self) -> String {
        [self.stem, self.condition].concat()
    }

    /// The addressing modes that `field` permits in this form, if it is an effective address field.
    pub fn modes(&self, field: Field) -> Option<Modes> {
        match field {
            Field::Effective(modes) => Some(modes.holding(self.size)),
            Field::Destination => Some(Modes::DATA_ALTERABLE),
            _ => None,
        }
    }

    /// The bytes of an immediate effective address. A list of control registers in `opcode` takes a
    /// long word for each.
    pub(crate) fn immediate_bytes(&self, opcode: u64) -> u8 {
        let lists = self.operation == Operation::FloatMoveControl;
        self.size.bytes() * if lists { (opcode >> 26 & 7).count_ones() as u8 } else { 1 }
    }
}
