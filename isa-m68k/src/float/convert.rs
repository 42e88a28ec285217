//! Operands in and out of the seven formats.

use super::calculation::Calculation;
use super::registers::to_image;
use super::status::Exceptions;
use crate::encoding::operand::Size;
use cyclade_float::{Bits, Class, Finite, Format, Integer};

/// The floating-point format that a size stands for, if it is a binary one.
#[inline(always)]
pub(super) fn binary_format(size: Size) -> Option<Format> {
    match size {
        Size::Single => Some(Format::SINGLE),
        Size::Double => Some(Format::DOUBLE),
        Size::Extended => Some(Format::EXTENDED),
        _ => None,
    }
}

impl Calculation {
    /// An operand in extended precision. An integer comes sign-extended to 64 bits, and an extended
    /// number without its unused bits.
    pub(super) fn read(&mut self, size: Size, operand: u128) -> Bits {
        let class = match (size, binary_format(size)) {
            (Size::Extended, _) => return operand,
            (Size::Packed, _) => return self.read_packed(operand),
            (_, Some(format)) => format.unpack(operand),
            (_, None) => Class::Finite(Finite::from(operand as i64)),
        };
        self.convert(Format::EXTENDED, class)
    }

    /// What FMOVE stores of a register. The rounding precision has no say.
    pub(super) fn write(&mut self, size: Size, bits: Bits, k_factor: i32) -> u128 {
        let class = Format::EXTENDED.unpack(bits);
        match (size, binary_format(size), class) {
            (Size::Packed, ..) => self.write_packed(bits, k_factor),
            (Size::Extended, _, Class::Nan { .. }) => to_image(self.quiet(bits)),
            (Size::Extended, ..) => to_image(self.convert(Format::EXTENDED, class)),
            (_, Some(format), _) => self.convert(format, class),
            (_, None, _) => (self.write_integer(8 * u32::from(size.bytes()), bits) as u64).into(),
        }
    }

    /// What does not fit `width` bits saturates, and a NaN gives the top of its significand.
    fn write_integer(&mut self, width: u32, bits: Bits) -> i64 {
        let class = Format::EXTENDED.unpack(bits);
        let (least, greatest) = (i64::MIN >> (64 - width), i64::MAX >> (64 - width));
        if let Class::Finite(number) = class
            && let Integer { wrapped, overflowed: false, inexact } =
                number.to_integer(self.rounding())
            && (least..=greatest).contains(&wrapped)
        {
            self.raise_if(inexact, Exceptions::INEXACT);
            return wrapped;
        }
        self.raise_if(!class.is_signalling(), Exceptions::OPERAND_ERROR);
        match class {
            Class::Nan { .. } => self.quiet(bits) as i64 >> (64 - width),
            _ if class.is_negative() => least,
            _ => greatest,
        }
    }
}
