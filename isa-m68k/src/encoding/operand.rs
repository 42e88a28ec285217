//! Decoded operands, and the addressing modes.

/// The size of an instruction's data, or of a branch's displacement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    /// The instruction has no size.
    None,
    /// 8 bits.
    Byte,
    /// 16 bits.
    Word,
    /// 32 bits.
    Long,
    /// IEEE single precision.
    Single,
    /// IEEE double precision.
    Double,
    /// Extended precision, in 96 bits.
    Extended,
    /// Packed decimal, in 96 bits.
    Packed,
}

impl Size {
    /// The bytes that it takes in memory.
    pub const fn bytes(self) -> u8 {
        match self {
            Self::None => 0,
            Self::Byte => 1,
            Self::Word => 2,
            Self::Long | Self::Single => 4,
            Self::Double => 8,
            Self::Extended | Self::Packed => 12,
        }
    }

    /// What it adds to a mnemonic.
    pub const fn suffix(self) -> &'static str {
        ["", ".b", ".w", ".l", ".s", ".d", ".x", ".p"][self as usize]
    }
}

/// One operand. Register numbers are below 8, except where `Rn` counts D0 to A7 as 0 to 15.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// `Dn`.
    Data(u8),
    /// `An`.
    Address(u8),
    /// An operand in memory.
    Memory(Memory),
    /// `#n` from extension words, of up to 32 bits, zero-extended from its size.
    Immediate(u32),
    /// `#n` of 64 or 96 bits, as long words in the order of memory. A double leaves the last zero.
    WideImmediate([u32; 3]),
    /// `#n` from a field of the instruction.
    Quick(i32),
    /// The address that a branch goes to.
    Target(u32),
    /// The registers of `movem`. Bit n stands for `Rn`, whatever the addressing mode.
    List(u16),
    /// `Dn:Dn`, in the order written.
    Pair(u8, u8),
    /// `(Rn):(Rn)`.
    IndirectPair(u8, u8),
    /// `{offset:width}`.
    BitField {
        /// From the most significant bit. A constant is below 32.
        offset: Amount,
        /// A constant is from 1 to 32.
        width: Amount,
    },
    /// A register with a name of its own.
    Special(Special),
    /// `FPn`.
    Float(u8),
    /// `FPc:FPs`, for the cosine and the sine.
    FloatPair(u8, u8),
    /// The registers of `fmovem`. Bit n stands for `FPn`, whatever the addressing mode.
    FloatList(u8),
    /// One or more of FPCR (4), FPSR (2) and FPIAR (1).
    FloatControl(u8),
    /// `{#k}` or `{Dn}`: the digits of a packed decimal result.
    KFactor(Amount),
}

impl Operand {
    /// `Rn`.
    pub const fn register(number: u8) -> Self {
        if number < 8 { Self::Data(number) } else { Self::Address(number - 8) }
    }

    /// The addressing mode, if it is an effective address.
    pub const fn mode(&self) -> Option<Mode> {
        Some(match self {
            Self::Data(_) => Mode::Data,
            Self::Address(_) => Mode::Address,
            Self::Memory(memory) => memory.mode(),
            Self::Immediate(_) | Self::WideImmediate(_) => Mode::Immediate,
            _ => return None,
        })
    }
}

/// A number that is in the instruction or in a data register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Amount {
    /// The number.
    Constant(i8),
    /// The data register.
    Data(u8),
}

/// An effective address in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    /// `(An)`.
    Indirect(u8),
    /// `(An)+`.
    PostIncrement(u8),
    /// `-(An)`.
    PreDecrement(u8),
    /// `(d16,An)`.
    Displaced(u8, i16),
    /// `(d16,PC)`, with the value that PC has there: the address of the extension word.
    PcDisplaced(u32, i16),
    /// Any mode with a brief or a full extension word.
    Indexed(Indexed),
    /// `(xxx).w`, which is sign-extended.
    AbsoluteShort(i16),
    /// `(xxx).l`.
    AbsoluteLong(u32),
}

impl Memory {
    /// The addressing mode.
    pub const fn mode(&self) -> Mode {
        match self {
            Self::Indirect(_) => Mode::Indirect,
            Self::PostIncrement(_) => Mode::PostIncrement,
            Self::PreDecrement(_) => Mode::PreDecrement,
            Self::Displaced(..) => Mode::Displaced,
            Self::PcDisplaced(..) => Mode::PcDisplaced,
            Self::Indexed(Indexed { base: Base::Pc(_) | Base::SuppressedPc, .. }) => {
                Mode::PcIndexed
            }
            Self::Indexed(_) => Mode::Indexed,
            Self::AbsoluteShort(_) => Mode::AbsoluteShort,
            Self::AbsoluteLong(_) => Mode::AbsoluteLong,
        }
    }
}

/// `(bd,base,Xn)`, `([bd,base,Xn],od)` or `([bd,base],Xn,od)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Indexed {
    /// The base register.
    pub base: Base,
    /// The index register, unless it is suppressed.
    pub index: Option<Index>,
    /// The base displacement. It is a byte exactly if the extension word is brief.
    pub displacement: Displacement,
    /// The read of a pointer from memory, if there is one.
    pub indirection: Option<Indirection>,
}

impl Indexed {
    /// Whether the extension word is in the brief format.
    pub const fn is_brief(&self) -> bool {
        matches!(self.displacement, Displacement::Byte(_))
    }
}

/// The base of an indexed address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// `An`.
    Address(u8),
    /// `PC`, with the value that it has there: the address of the extension word.
    Pc(u32),
    /// `ZAn`, which is zero.
    SuppressedAddress(u8),
    /// `ZPC`, which is zero.
    SuppressedPc,
}

/// `Xn.size*scale`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Index {
    /// `Rn`.
    pub register: u8,
    /// Whether all of the register counts, rather than its low word sign-extended.
    pub long: bool,
    /// The scale, as a shift of 0 to 3 bits.
    pub shift: u8,
}

/// A displacement, in the size that it is encoded in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Displacement {
    /// Left out.
    Null,
    /// In a brief extension word.
    Byte(i8),
    /// In one more word.
    Word(i16),
    /// In two more words.
    Long(i32),
}

impl Displacement {
    /// The size.
    pub const fn size(self) -> Size {
        match self {
            Self::Null => Size::None,
            Self::Byte(_) => Size::Byte,
            Self::Word(_) => Size::Word,
            Self::Long(_) => Size::Long,
        }
    }

    /// The value.
    pub const fn value(self) -> i32 {
        match self {
            Self::Null => 0,
            Self::Byte(value) => value as i32,
            Self::Word(value) => value as i32,
            Self::Long(value) => value,
        }
    }
}

/// The second half of a memory-indirect address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Indirection {
    /// Whether the index is added after the pointer is read, rather than before.
    pub post_indexed: bool,
    /// The outer displacement.
    pub outer: Displacement,
}

/// An addressing mode, as the six bits of an effective address field tell them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// `Dn`.
    Data,
    /// `An`.
    Address,
    /// `(An)`.
    Indirect,
    /// `(An)+`.
    PostIncrement,
    /// `-(An)`.
    PreDecrement,
    /// `(d16,An)`.
    Displaced,
    /// An extension word on `An`.
    Indexed,
    /// `(xxx).w`.
    AbsoluteShort,
    /// `(xxx).l`.
    AbsoluteLong,
    /// `(d16,PC)`.
    PcDisplaced,
    /// An extension word on `PC`.
    PcIndexed,
    /// `#n`.
    Immediate,
}

impl Mode {
    /// Every mode, in the order of their encodings.
    pub const ALL: [Self; 12] = [
        Self::Data,
        Self::Address,
        Self::Indirect,
        Self::PostIncrement,
        Self::PreDecrement,
        Self::Displaced,
        Self::Indexed,
        Self::AbsoluteShort,
        Self::AbsoluteLong,
        Self::PcDisplaced,
        Self::PcIndexed,
        Self::Immediate,
    ];

    /// The mode of an effective address field.
    pub fn of(field: u8) -> Option<Self> {
        let (mode, register) = (field >> 3, field & 7);
        Self::ALL.get(usize::from(if mode < 7 { mode } else { 7 + register })).copied()
    }

    /// The effective address field. Modes that name no register ignore `register`.
    pub const fn field(self, register: u8) -> u8 {
        let mode = self as u8;
        if mode < 7 { mode << 3 | register } else { 0o70 + mode - 7 }
    }
}

/// A set of addressing modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Modes(u16);

impl Modes {
    /// Every mode.
    pub const ALL: Self = Self(0xfff);
    /// All but `An`.
    pub const DATA: Self = Self::ALL.without(Mode::Address);
    /// All but registers.
    pub const MEMORY: Self = Self::DATA.without(Mode::Data);
    /// Those that can be written.
    pub const ALTERABLE: Self = Self(0x1ff);
    /// Those that can be written, but for `An`.
    pub const DATA_ALTERABLE: Self = Self(Self::DATA.0 & Self::ALTERABLE.0);
    /// Those that can be written, but for registers.
    pub const MEMORY_ALTERABLE: Self = Self(Self::MEMORY.0 & Self::ALTERABLE.0);
    /// Those that give an address without needing a size.
    pub const CONTROL: Self = Self::MEMORY
        .without(Mode::PostIncrement)
        .without(Mode::PreDecrement)
        .without(Mode::Immediate);
    /// The control modes that can be written.
    pub const CONTROL_ALTERABLE: Self = Self(Self::CONTROL.0 & Self::ALTERABLE.0);

    /// One mode.
    pub const fn only(mode: Mode) -> Self {
        Self(0).with(mode)
    }

    /// These and one more.
    pub const fn with(self, mode: Mode) -> Self {
        Self(self.0 | 1 << mode as u16)
    }

    /// These but for one.
    pub const fn without(self, mode: Mode) -> Self {
        Self(self.0 & !(1 << mode as u16))
    }

    /// Those that can hold data of `size`: no byte is in `An`, and at most 32 bits in `Dn`.
    pub const fn holding(self, size: Size) -> Self {
        match size.bytes() {
            1 => self.without(Mode::Address),
            8.. => self.without(Mode::Data),
            _ => self,
        }
    }

    /// Whether `mode` is among them.
    pub const fn contains(self, mode: Mode) -> bool {
        self.0 >> mode as u16 & 1 != 0
    }
}

macro_rules! specials {
    ($($variant:ident $name:literal,)*) => {
        /// A status, control or MMU register, or the caches that a 68040 instruction names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Special {
            $(#[doc = concat!("`", $name, "`.")] $variant,)*
        }

        impl Special {
            /// Each with its name.
            pub const ALL: &[(Self, &str)] = &[$((Self::$variant, $name)),*];

            /// How it is written.
            pub const fn name(self) -> &'static str {
                Self::ALL[self as usize].1
            }
        }
    };
}

specials! {
    Ccr "ccr", Sr "sr", Usp "usp", Sfc "sfc", Dfc "dfc", Cacr "cacr", Vbr "vbr", Caar "caar",
    Msp "msp", Isp "isp", Tc "tc", Tt0 "tt0", Tt1 "tt1", Srp "srp", Crp "crp", Mmusr "mmusr",
    Itt0 "itt0", Itt1 "itt1", Dtt0 "dtt0", Dtt1 "dtt1", Urp "urp", Buscr "buscr", Pcr "pcr",
    NoCache "nc", DataCache "dc", InstructionCache "ic", BothCaches "bc",
}
