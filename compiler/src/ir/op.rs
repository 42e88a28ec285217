//! What instructions do.

use super::{Access, Assembly, Signature, SlotId, SymbolId};
use std::sync::Arc;

/// An operator on one value, whose result has the same type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Unary {
    /// Flips the sign of a floating-point number. Integers are subtracted from zero.
    Negate,
    Absolute,
    SquareRoot,
    /// Undefined for zero.
    CountLeadingZeros,
    /// Undefined for zero.
    CountTrailingZeros,
    CountOnes,
    SwapBytes,
}

/// An operator on two values of its result's type, or on each pair of their lanes. A shift by the
/// type's width or more gives any value, and a division by zero may trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    MultiplyHighSigned,
    MultiplyHighUnsigned,
    DivideSigned,
    DivideUnsigned,
    RemainderSigned,
    RemainderUnsigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRightSigned,
    ShiftRightUnsigned,
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
}

impl Binary {
    /// Whether its operands may change places.
    pub fn commutes(self) -> bool {
        use Binary::*;
        matches!(
            self,
            Add | Multiply
                | MultiplyHighSigned
                | MultiplyHighUnsigned
                | And
                | Or
                | Xor
                | FloatAdd
                | FloatMultiply
        )
    }

    /// Whether it is an integer division or remainder.
    pub fn divides(self) -> bool {
        use Binary::*;
        matches!(self, DivideSigned | DivideUnsigned | RemainderSigned | RemainderUnsigned)
    }

    /// Whether its operands are floating-point numbers.
    pub fn is_float(self) -> bool {
        matches!(
            self,
            Self::FloatAdd | Self::FloatSubtract | Self::FloatMultiply | Self::FloatDivide
        )
    }
}

/// What a signed result that does not fit means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Overflow {
    /// Its low bits.
    Wraps,
    /// The program promises that there is none. Code still wraps.
    Impossible,
}

/// A comparison. One of floating-point numbers is false for a NaN, but for `FloatNotEqual`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Below,
    BelowOrEqual,
    Above,
    AboveOrEqual,
    FloatEqual,
    FloatNotEqual,
    FloatLess,
    FloatLessOrEqual,
    FloatGreater,
    FloatGreaterOrEqual,
}

impl Relation {
    /// The one that holds with the operands exchanged.
    pub fn swapped(self) -> Self {
        use Relation::*;
        self.partner(&[
            (Less, Greater),
            (LessOrEqual, GreaterOrEqual),
            (Below, Above),
            (BelowOrEqual, AboveOrEqual),
            (FloatLess, FloatGreater),
            (FloatLessOrEqual, FloatGreaterOrEqual),
        ])
        .unwrap_or(self)
    }

    /// The one that holds exactly when this does not, if NaNs allow one.
    pub fn negated(self) -> Option<Self> {
        use Relation::*;
        self.partner(&[
            (Equal, NotEqual),
            (Less, GreaterOrEqual),
            (LessOrEqual, Greater),
            (Below, AboveOrEqual),
            (BelowOrEqual, Above),
            (FloatEqual, FloatNotEqual),
        ])
    }

    fn partner(self, pairs: &[(Self, Self)]) -> Option<Self> {
        pairs.iter().find_map(|&(a, b)| (self == a).then_some(b).or((self == b).then_some(a)))
    }

    /// Whether it orders integers with their signs.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Less | Self::LessOrEqual | Self::Greater | Self::GreaterOrEqual)
    }

    /// Whether it compares floating-point numbers.
    pub fn is_float(self) -> bool {
        self as u8 >= Self::FloatEqual as u8
    }
}

/// A change from the operand's type to the result's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Conversion {
    SignExtend,
    ZeroExtend,
    Truncate,
    /// Between floating-point formats.
    Precision,
    SignedToFloat,
    UnsignedToFloat,
    FloatToSigned,
    FloatToUnsigned,
    /// The same bits, as another type of the same size.
    Reinterpret,
}

/// What an [`Instruction`](super::Instruction) does with its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// An integer, with its sign extended.
    Integer(i64),
    /// The bits of a floating-point number, those of an `F80` as 16 over 64. Or the bytes of a
    /// vector in the order of memory, the first lowest.
    Bits(u128),
    /// Any value at all.
    Undefined,
    /// The address of a symbol, plus an offset.
    Address(SymbolId, i64),
    /// The address of a stack slot.
    Slot(SlotId),
    /// The address of the arguments that the caller put on the stack.
    IncomingArea,
    /// The address at which calls put arguments on the stack.
    OutgoingArea,
    /// The address of the room that [`Target::variadic_area`](crate::target::Target::variadic_area) asks for.
    VariadicArea,

    /// A parameter of a block. The entry block's are the function's.
    Parameter,
    /// Its operand.
    Copy,
    /// The operator, applied to its operand.
    Unary(Unary),
    /// The operator, applied to its two operands.
    Binary(Binary, Overflow),
    /// An `I32` that is 1 if the relation holds and otherwise 0. Of vectors: lanes of ones or zeros.
    Compare(Relation),
    /// Its operand, converted.
    Convert(Conversion),
    /// The second operand if the first, an integer, is not zero. Otherwise the third.
    Select,
    /// A vector with the operand in every lane.
    Splat,
    /// One lane of a vector.
    Extract(u8),
    /// The first operand, with the second in one of its lanes.
    Insert(u8),

    /// The value at an address.
    Load(Access),
    /// Stores the second operand at the first.
    Store(Access),
    /// Copies this many bytes to the first operand from the second, which are equal or do not overlap.
    CopyMemory(u64, Access),
    /// Stores this many zero bytes at its operand.
    ClearMemory(u64, Access),
    /// The address of as many more bytes of stack as its operand says, which is a multiple of the
    /// stack's alignment.
    Allocate,
    /// A mark to which the stack can be restored.
    SaveStack,
    /// Frees what has been allocated since a mark.
    RestoreStack,
    /// The address that the function returns to.
    ReturnAddress,

    /// Calls the first operand with the others. It has no value itself.
    Call(Arc<Signature>),
    /// Inline assembly, whose operands are those that it [takes](super::AssemblyOperand::takes_value).
    Assembly(Arc<Assembly>),
    /// One result of its operand, a call or assembly, which it follows with only others between.
    Result(u32),
}

impl Op {
    /// Whether it is a constant or an address, which belongs to no block.
    pub fn floats(&self) -> bool {
        use Op::*;
        matches!(
            self,
            Integer(_)
                | Bits(_)
                | Undefined
                | Address(..)
                | Slot(_)
                | IncomingArea
                | OutgoingArea
                | VariadicArea
        )
    }

    /// What is known of its access to memory, if it makes one.
    pub fn access(&self) -> Option<Access> {
        self.clone().access_mut().copied()
    }

    /// The same, to change.
    pub fn access_mut(&mut self) -> Option<&mut Access> {
        use Op::*;
        match self {
            Load(access) | Store(access) | CopyMemory(_, access) | ClearMemory(_, access) => {
                Some(access)
            }
            _ => None,
        }
    }

    /// Whether it must be kept when nothing uses its value.
    pub fn has_effects(&self) -> bool {
        match self {
            Self::Load(access) => access.is_volatile,
            Self::Assembly(assembly) => assembly.has_effects(),
            Self::Store(_) | Self::CopyMemory(..) | Self::ClearMemory(..) => true,
            Self::Allocate | Self::RestoreStack | Self::Call(_) => true,
            _ => false,
        }
    }

    /// Whether its value depends on its operands alone, and nothing else happens but perhaps a trap.
    pub fn is_pure(&self) -> bool {
        use Op::*;
        self.floats()
            || matches!(
                self,
                Copy | Unary(_)
                    | Binary(..)
                    | Compare(_)
                    | Convert(_)
                    | Select
                    | Splat
                    | Extract(_)
                    | Insert(_)
            )
    }
}
