//! The fields of FPCR and FPSR.

use cyclade_float::{Class, Flags, Format, Rounding};
use cyclade_sim_core::{Arithmetic, Trap};
use std::cmp::Ordering;

bitflags::bitflags! {
    /// FPSR's exception byte, and FPCR's enable byte.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Exceptions: u8 {
        /// BSUN: a predicate that assumes order met a NaN.
        const UNORDERED = 0x80;
        /// SNAN.
        const SIGNALLING_NAN = 0x40;
        /// OPERR.
        const OPERAND_ERROR = 0x20;
        /// OVFL.
        const OVERFLOW = 0x10;
        /// UNFL: the result was tiny before rounding, exact or not.
        const UNDERFLOW = 0x08;
        /// DZ.
        const DIVIDE_BY_ZERO = 0x04;
        /// INEX2.
        const INEXACT = 0x02;
        /// INEX1: a packed decimal operand had to be rounded.
        const INEXACT_INPUT = 0x01;
    }
}

impl Exceptions {
    /// Those whose traps leave the destination register as it was.
    pub const WITHOUT_RESULT: Self =
        Self::SIGNALLING_NAN.union(Self::OPERAND_ERROR).union(Self::DIVIDE_BY_ZERO);

    /// The exceptions of IEEE's `flags`, given what `invalid` means for the operation.
    pub fn of(flags: Flags, invalid: Self) -> Self {
        let meanings = [
            (Flags::INVALID, invalid),
            (Flags::OVERFLOW, Self::OVERFLOW),
            (Flags::TINY, Self::UNDERFLOW),
            (Flags::DIVIDE_BY_ZERO, Self::DIVIDE_BY_ZERO),
            (Flags::INEXACT, Self::INEXACT),
        ];
        meanings.into_iter().filter(|meaning| flags.contains(meaning.0)).map(|it| it.1).collect()
    }

    /// What they add to FPSR's accrued byte: IOP, OVFL, UNFL, DZ and INEX.
    #[inline(always)]
    pub fn accrued(self) -> u8 {
        let any = |exceptions| u8::from(self.intersects(exceptions));
        any(Self::UNORDERED | Self::SIGNALLING_NAN | Self::OPERAND_ERROR) << 7
            | any(Self::OVERFLOW) << 6
            | u8::from(self.contains(Self::UNDERFLOW | Self::INEXACT)) << 5
            | any(Self::DIVIDE_BY_ZERO) << 4
            | any(Self::OVERFLOW | Self::INEXACT | Self::INEXACT_INPUT) << 3
    }

    /// The trap of highest priority among those `enabled`. An overflow can take the inexact one.
    pub fn trap(self, enabled: Self) -> Option<&'static Trap> {
        let implied = if self.contains(Self::OVERFLOW) { Self::INEXACT } else { Self::empty() };
        let kind = match ((self | implied) & enabled).iter().next()? {
            Self::OVERFLOW => Arithmetic::FloatOverflow,
            Self::UNDERFLOW => Arithmetic::FloatUnderflow,
            Self::DIVIDE_BY_ZERO => Arithmetic::FloatDivideByZero,
            Self::INEXACT | Self::INEXACT_INPUT => Arithmetic::FloatInexact,
            _ => Arithmetic::FloatInvalid,
        };
        Some(kind.trap())
    }
}

bitflags::bitflags! {
    /// FPSR's condition codes.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Codes: u8 {
        const NEGATIVE = 8;
        const ZERO = 4;
        const INFINITE = 2;
        const NAN = 1;
    }
}

impl Codes {
    /// The codes of a result.
    #[inline(always)]
    pub fn of(class: Class) -> Self {
        let mut codes = match class {
            Class::Infinite { .. } => Self::INFINITE,
            Class::Nan { .. } => Self::NAN,
            Class::Finite(_) => Self::empty(),
        };
        codes.set(Self::ZERO, class.is_zero());
        codes.set(Self::NEGATIVE, class.is_negative());
        codes
    }

    /// The codes of FCMP. Of equal operands, it shows the destination's sign only for zeros and
    /// infinities: other numbers subtract to plus zero.
    #[inline(always)]
    pub fn of_order(order: Option<Ordering>, destination: Class) -> Self {
        match (order, Self::of(destination)) {
            (None, _) => Self::NAN,
            (Some(Ordering::Less), _) => Self::NEGATIVE,
            (Some(Ordering::Greater), _) => Self::empty(),
            (Some(Ordering::Equal), Self::NEGATIVE) => Self::ZERO,
            (Some(Ordering::Equal), codes) => Self::ZERO | codes & Self::NEGATIVE,
        }
    }

    /// The relations that the codes stand for, as a predicate's bits: equal, greater, less, unordered.
    pub fn relations(self) -> u8 {
        let relations =
            u8::from(self.contains(Self::ZERO)) | u8::from(self.contains(Self::NAN)) << 3;
        match relations {
            0 if self.contains(Self::NEGATIVE) => 4,
            0 => 2,
            _ => relations,
        }
    }
}

/// FPCR.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Control(pub u16);

impl Control {
    /// The exceptions that trap.
    pub fn enabled(self) -> Exceptions {
        Exceptions::from_bits_retain((self.0 >> 8) as u8)
    }

    /// The format whose precision and range results have. The reserved value acts as double.
    pub fn precision(self) -> Format {
        match self.0 >> 6 & 3 {
            0 => Format::EXTENDED,
            1 => Format::SINGLE,
            _ => Format::DOUBLE,
        }
    }

    pub fn rounding(self) -> Rounding {
        use Rounding::*;
        [NearestEven, TowardZero, Down, Up][usize::from(self.0 >> 4 & 3)]
    }
}
