//! What instructions do. Each variant lists its operands in the order of the source text.

/// The operation of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// `move ea,ea`. The destination is never an address register.
    Move,
    /// `movea ea,An`.
    MoveAddress,
    /// `moveq #n,Dn`.
    MoveQuick,
    /// `movem list,ea` and `movem ea,list`.
    MoveMultiple,
    /// `movep Dn,(d,An)` and `movep (d,An),Dn`.
    MovePeripheral,
    /// `move ea,ccr` and `move ea,sr`. The size is a word for both.
    MoveToStatus,
    /// `move ccr,ea` and `move sr,ea`. The size is a word for both.
    MoveFromStatus,
    /// `move An,usp` and `move usp,An`.
    MoveUserStack,
    /// `movec Rn,Rc` and `movec Rc,Rn`.
    MoveControl,
    /// `moves Rn,ea` and `moves ea,Rn`.
    MoveSpace,
    /// `lea ea,An`.
    LoadAddress,
    /// `pea ea`.
    PushAddress,
    /// `exg Rn,Rn`.
    Exchange,
    /// `swap Dn`.
    Swap,
    /// `ext.w Dn` from a byte, and `ext.l Dn` from a word.
    Extend,
    /// `extb.l Dn`.
    ExtendByte,
    /// `link An,#n`. The immediate has the instruction's size, and is to be sign-extended.
    Link,
    /// `unlk An`.
    Unlink,

    /// `add`, `sub`, `cmp`, `and`, `or` and `eor`: `ea,Dn` or `Dn,ea`.
    Alu(Alu),
    /// `addi`, `subi`, `cmpi`, `andi`, `ori` and `eori`: `#n,ea`.
    AluImmediate(Alu),
    /// `addq` and `subq`: `#n,ea`. The destination may be an address register.
    AluQuick(Alu),
    /// `adda`, `suba` and `cmpa`: `ea,An`.
    AluAddress(Alu),
    /// `addx` and `subx`: `Dn,Dn` or `-(An),-(An)`.
    AluExtended(Alu),
    /// `abcd` and `sbcd`: `Dn,Dn` or `-(An),-(An)`.
    AluDecimal(Alu),
    /// `andi`, `ori` and `eori`: `#n,ccr` or `#n,sr`.
    AluStatus(Alu),
    /// `cmpm (An)+,(An)+`.
    CompareMemory,
    /// `clr ea`.
    Clear,
    /// `neg ea`.
    Negate,
    /// `negx ea`.
    NegateExtended,
    /// `nbcd ea`.
    NegateDecimal,
    /// `not ea`.
    Not,
    /// `tst ea`.
    Test,
    /// `tas ea`.
    TestAndSet,
    /// `muls` and `mulu`: `ea,Dn`, or `ea,Dh:Dl` for a 64-bit product.
    Multiply(Sign),
    /// `divs` and `divu`: `ea,Dn`, or `ea,Dr:Dq` for a 64-bit dividend.
    Divide(Sign),
    /// `divsl` and `divul`: `ea,Dr:Dq`, with a 32-bit dividend. The two registers differ.
    DivideWithRemainder(Sign),
    /// `pack`: `Dn,Dn,#n` or `-(An),-(An),#n`.
    Pack,
    /// `unpk`: `Dn,Dn,#n` or `-(An),-(An),#n`.
    Unpack,
    /// `#n,Dn` or `Dn,Dn`; or `ea` alone, which shifts a word in memory by one bit.
    Shift(Shift, Direction),
    /// `#n,ea` or `Dn,ea`. The size is long in a register and a byte elsewhere.
    Bit(Bit),
    /// `ea,{field}`, `ea,{field},Dn`, or for `bfins` `Dn,ea,{field}`.
    BitField(BitField),
    /// `cas Dc,Du,ea`.
    CompareAndSwap,
    /// `cas2 Dc1:Dc2,Du1:Du2,(Rn1):(Rn2)`.
    CompareAndSwapTwo,
    /// `chk ea,Dn`.
    Check,
    /// `chk2 ea,Rn`.
    CheckBounds,
    /// `cmp2 ea,Rn`.
    CompareBounds,

    /// `Bcc target`, with `bra` as [`Condition::True`]. The size is the displacement's.
    Branch(Condition),
    /// `bsr target`. The size is the displacement's.
    BranchToSubroutine,
    /// `DBcc Dn,target`.
    DecrementAndBranch(Condition),
    /// `Scc ea`.
    Set(Condition),
    /// `TRAPcc`, with or without an immediate.
    TrapIf(Condition),
    /// `trapv`.
    TrapOnOverflow,
    /// `trap #n`.
    Trap,
    /// `jmp ea`.
    Jump,
    /// `jsr ea`.
    JumpToSubroutine,
    /// `rts`.
    Return,
    /// `rtd #n`. The immediate is a word, to be sign-extended.
    ReturnAndDeallocate,
    /// `rtr`.
    ReturnAndRestore,
    /// `rte`.
    ReturnFromException,
    /// `callm #n,ea`.
    CallModule,
    /// `rtm Rn`.
    ReturnFromModule,
    /// `nop`.
    Nop,
    /// `illegal`.
    Illegal,
    /// `bkpt #n`.
    Breakpoint,
    /// `reset`.
    Reset,
    /// `stop #n`.
    Stop,

    /// `source,FPn`, where the source is an `FPm` or an `ea` of the instruction's size. `ftst` has
    /// the source alone, and `fsincos` ends with `FPc:FPs`.
    Float(Function),
    /// `fmove FPn,ea`, with a third operand, the k-factor, if the size is packed.
    FloatStore,
    /// `fmovecr #n,FPn`.
    FloatConstant,
    /// `fmovem list,ea` and `fmovem ea,list`. The list may be a data register.
    FloatMoveMultiple,
    /// `fmove` or `fmovem` of control registers: `list,ea` or `ea,list`.
    FloatMoveControl,
    /// `FBcc target`. The size is the displacement's.
    FloatBranch(FloatCondition),
    /// `FDBcc Dn,target`.
    FloatDecrementAndBranch(FloatCondition),
    /// `FScc ea`.
    FloatSet(FloatCondition),
    /// `FTRAPcc`, with or without an immediate.
    FloatTrapIf(FloatCondition),
    /// `fnop`.
    FloatNop,
    /// `fsave ea`.
    FloatSave,
    /// `frestore ea`.
    FloatRestore,

    /// `pmove`, `pflush`, `pload` or `ptest` of the 68030.
    MemoryManagement,
    /// An instruction of the 68040 or 68060. Only the assembler and disassembler meet these.
    Later,
}

/// A function of two integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alu {
    /// The sum.
    Add,
    /// The destination less the source.
    Subtract,
    /// The flags of a subtraction, but for X.
    Compare,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Eor,
}

/// How a multiplication or division reads its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    /// As two's complement.
    Signed,
    /// As natural numbers.
    Unsigned,
}

/// A kind of shift.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shift {
    /// `asl` and `asr`.
    Arithmetic,
    /// `lsl` and `lsr`.
    Logical,
    /// `roxl` and `roxr`.
    RotateExtended,
    /// `rol` and `ror`.
    Rotate,
}

/// The way that a shift goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Towards bit 0.
    Right,
    /// Towards the sign.
    Left,
}

/// What happens to a bit after it is tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bit {
    /// `btst`.
    Test,
    /// `bchg`.
    Change,
    /// `bclr`.
    Clear,
    /// `bset`.
    Set,
}

/// An operation on a bit field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BitField {
    /// `bftst`.
    Test,
    /// `bfchg`.
    Change,
    /// `bfclr`.
    Clear,
    /// `bfset`.
    Set,
    /// `bfexts` and `bfextu`.
    Extract(Sign),
    /// `bfffo`.
    FindFirstOne,
    /// `bfins`.
    Insert,
}

/// Declares an enum whose variants have a mnemonic and a code, and the list of them.
macro_rules! coded {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $text:literal $code:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`.")] $variant = $code,)*
        }

        impl $name {
            /// Every value. `as u16` gives its encoding.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// How it is written.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}

coded! {
    /// A test of the condition codes.
    Condition {
        True "t" 0, False "f" 1, Higher "hi" 2, LowerOrSame "ls" 3,
        CarryClear "cc" 4, CarrySet "cs" 5, NotEqual "ne" 6, Equal "eq" 7,
        OverflowClear "vc" 8, OverflowSet "vs" 9, Plus "pl" 10, Minus "mi" 11,
        GreaterOrEqual "ge" 12, Less "lt" 13, Greater "gt" 14, LessOrEqual "le" 15,
    }
}

coded! {
    /// An arithmetic operation of the floating-point unit.
    Function {
        Move "fmove" 0x00, Integer "fint" 0x01, Sinh "fsinh" 0x02, Truncate "fintrz" 0x03,
        SquareRoot "fsqrt" 0x04, LogOnePlus "flognp1" 0x06, ExpMinusOne "fetoxm1" 0x08,
        Tanh "ftanh" 0x09, Atan "fatan" 0x0a, Asin "fasin" 0x0c, Atanh "fatanh" 0x0d,
        Sin "fsin" 0x0e, Tan "ftan" 0x0f, Exp "fetox" 0x10, Exp2 "ftwotox" 0x11,
        Exp10 "ftentox" 0x12, Log "flogn" 0x14, Log10 "flog10" 0x15, Log2 "flog2" 0x16,
        Absolute "fabs" 0x18, Cosh "fcosh" 0x19, Negate "fneg" 0x1a, Acos "facos" 0x1c,
        Cos "fcos" 0x1d, GetExponent "fgetexp" 0x1e, GetMantissa "fgetman" 0x1f,
        Divide "fdiv" 0x20, Modulo "fmod" 0x21, Add "fadd" 0x22, Multiply "fmul" 0x23,
        SingleDivide "fsgldiv" 0x24, Remainder "frem" 0x25, Scale "fscale" 0x26,
        SingleMultiply "fsglmul" 0x27, Subtract "fsub" 0x28, SinCos "fsincos" 0x30,
        Compare "fcmp" 0x38, Test "ftst" 0x3a,
    }
}

impl Function {
    /// Whether it reads its destination.
    pub const fn is_dyadic(self) -> bool {
        matches!(self as u8, 0x20..=0x28 | 0x38)
    }
}

/// A predicate of the floating-point unit, below 32. With ordinary condition codes, bits 0 to 3
/// make it true of equal, greater, less and unordered operands. Bit 4 makes unordered ones set BSUN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloatCondition(pub u8);

impl FloatCondition {
    /// How it is written.
    pub const fn name(self) -> &'static str {
        const NAMES: [&str; 32] = [
            "f", "eq", "ogt", "oge", "olt", "ole", "ogl", "or", "un", "ueq", "ugt", "uge", "ult",
            "ule", "ne", "t", "sf", "seq", "gt", "ge", "lt", "le", "gl", "gle", "ngle", "ngl",
            "nle", "nlt", "nge", "ngt", "sne", "st",
        ];
        NAMES[self.0 as usize]
    }
}
