//! The shape of a row of the instruction tables, and the fields of an instruction word.

mod bits;

pub use bits::UNMASKED;

use crate::lower::Lowering;
use crate::{Extensions, Xlen};

/// A register field, by its lowest bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Rd = 7,
    Rs1 = 15,
    Rs2 = 20,
    Rs3 = 27,
}

/// The sets of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    Integer,
    Float,
    Vector(Span),
}

/// What a vector operand holds, which fixes how many registers it spans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    /// Elements of SEW times two to this power: 0 usually, 1 when wide, -1 to -3 for an extension's source.
    Scaled(i8),
    /// Elements of this many bits, whatever SEW is.
    Fixed(u8),
    /// One bit for each element, in one register.
    Mask,
    /// Only element 0 of one register, of SEW times two to this power.
    First(i8),
    /// This many whole registers, whatever the vector type is.
    Whole(u8),
}

/// What an instruction does with a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
    Update,
}

/// The ways in which a number lies in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediate {
    /// 12 bits, signed, at the top.
    I,
    /// 12 bits, signed, split as in a store.
    S,
    /// A branch's distance.
    B,
    /// 20 bits, unsigned, at the top. The value is not shifted.
    U,
    /// A jump's distance.
    J,
    /// A shift amount of this many bits.
    Shift(u8),
    /// 5 bits in place of Rs1.
    Unsigned5,
    Signed5,
    /// 6 bits, in place of Rs1 and at bit 26, as in `vror.vi`.
    Unsigned6,
    /// A prefetch's offset: as `S`, with the low five bits zero.
    Prefetch,
}

/// One operand, in the order of the assembly syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Bank, Field, Role),
    Number(Immediate),
    /// An address, held as its distance from the instruction.
    Target(Immediate),
    /// `offset(rs1)`.
    Memory(Immediate),
    /// `(rs1)`.
    Base,
    /// A control register's name or number, in the top 12 bits.
    Csr,
    /// A rounding mode in bits 14:12. It may be left out, and then has the value given.
    Rounding(u8),
    /// `iorw` letters, in the four bits from this one.
    FenceSet(u8),
    /// The constant of an `fli`, numbered in Rs1.
    FloatConstant,
    /// `e32, m1, ta, ma`, in this many bits from bit 20.
    VectorType(u8),
    /// `v0.t` if bit 25 is clear, and otherwise nothing.
    Mask,
    /// `v0`, as a carry or a selector.
    Carry,
}

/// The width of a scalar operation, where its time depends on that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Half,
    Word,
    Double,
}

/// What the pipeline makes of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Adds, logic, comparisons, `lui`, minimum and maximum, conditional zeroing.
    Alu,
    /// Shifts, rotations and single-bit operations.
    Shift,
    /// `shNadd` and `add.uw`.
    ShiftAdd,
    /// `clz` and `ctz`.
    CountZeros,
    CountOnes,
    CarrylessMultiply,
    /// `Word` for the W forms, and `Double` for those of XLEN bits.
    Multiply(Width),
    MultiplyHigh,
    Divide(Width),
    /// Of this many bytes, to either bank.
    Load(u8),
    Store(u8),
    Atomic,
    CacheBlock,
    Prefetch,
    Branch,
    Jump,
    Csr,
    Fence,
    FenceInstructions,
    /// `ecall`, `ebreak`, `mret` and `wfi`.
    System,
    FloatAdd(Width),
    FloatMultiply(Width),
    FloatFused(Width),
    FloatDivide(Width),
    FloatRoot(Width),
    /// Sign injection, minimum and maximum, and constants.
    FloatMove,
    /// Between floating-point formats, and rounding to an integer value.
    FloatConvert,
    /// Comparisons and `fclass`.
    FloatCompare,
    FloatToInteger,
    IntegerToFloat,
    /// `vsetvli`, `vsetivli` and `vsetvl`.
    VectorConfigure,
    Vector(VectorClass),
}

/// The kinds of vector instruction. Widening, narrowing and masking show in the operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorClass {
    Add,
    /// `vadc` and `vsbc`.
    AddWithCarry,
    /// `vmadc` and `vmsbc`.
    CarryOut,
    MinMax,
    Saturating,
    Averaging,
    Logic,
    /// Shifts and rotations, narrowing ones too.
    Shift,
    /// `vssrl`, `vssra` and the clips.
    ScalingShift,
    /// Zvbb's counts and reversals.
    BitCount,
    Compare,
    Merge,
    /// `vmv.v.*` and `vfmv.v.f`.
    Move,
    MoveWhole,
    /// `vmv.x.s` and `vfmv.f.s`.
    ToScalar,
    /// `vmv.s.x` and `vfmv.s.f`.
    FromScalar,
    Extend,
    Multiply,
    MultiplyHigh,
    /// `vsmul`.
    MultiplyFractional,
    MultiplyAdd,
    Divide,
    Remainder,
    FloatAdd,
    FloatMinMax,
    FloatMultiply,
    FloatFused,
    FloatDivide,
    FloatRoot,
    /// `vfrec7` and `vfrsqrt7`.
    FloatEstimate,
    FloatSign,
    FloatClassify,
    FloatCompare,
    FloatConvert,
    Reduce,
    /// `vfredusum` and `vfwredusum`.
    FloatSum,
    FloatSumOrdered,
    /// `vfredmin` and `vfredmax`.
    FloatReduce,
    MaskLogic,
    /// `vcpop.m` and `vfirst.m`.
    MaskToScalar,
    /// `vmsbf`, `vmsif` and `vmsof`.
    MaskScan,
    Iota,
    Index,
    SlideUp,
    SlideDown,
    SlideOneUp,
    SlideOneDown,
    /// By a vector of indices.
    Gather,
    /// By one index.
    GatherScalar,
    Compress,
    /// `fields` is 1 unless it is a segment access.
    Access {
        is_store: bool,
        addressing: Addressing,
        fields: u8,
    },
}

/// How a vector access finds its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    Unit,
    FaultOnlyFirst,
    Mask,
    Whole,
    Strided,
    Indexed { ordered: bool },
}

/// Everything about one instruction of 32 bits.
#[derive(Clone, Debug)]
pub struct Row {
    pub mnemonic: std::borrow::Cow<'static, str>,
    /// A word is this instruction if its bits under `mask` are `bits`.
    pub bits: u32,
    pub mask: u32,
    pub operands: std::borrow::Cow<'static, [Operand]>,
    pub class: Class,
    /// All the extensions that it needs.
    pub extensions: Extensions,
    /// The only width at which it exists, if there is one.
    pub only: Option<Xlen>,
    pub lower: fn(&mut Lowering),
}

/// One decoded instruction.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    /// Its bits, or those of the instruction that a compressed one stands for.
    pub word: u32,
    /// 2 or 4.
    pub length: u8,
    pub row: &'static Row,
}

impl Instruction {
    pub fn register(&self, field: Field) -> u8 {
        (self.word >> field as u32) as u8 & 31
    }

    /// Whether it is a vector instruction under `v0.t`.
    pub fn is_masked(&self) -> bool {
        self.row.operands.contains(&Operand::Mask) && self.word & 1 << 25 == 0
    }
}
