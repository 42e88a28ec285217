//! Chooses the addressing mode and the sizes of displacements, as each style does.

use super::arguments::{Based, Kind, Value};
use super::matching::Matcher;
use super::relocations::Use;
use crate::encoding::operand::{
    Base, Displacement, Indexed, Indirection, Memory, Mode, Modes, Size,
};
use crate::encoding::operation::Operation;
use cyclade_assembler::{Problem, Result};

impl Matcher<'_> {
    /// The address that `kind` is, if it is one. `modes` are those that the form permits.
    pub fn memory(&mut self, kind: Kind, modes: Modes) -> Result<Option<Memory>> {
        match kind {
            Kind::Memory(memory) => Ok(Some(memory)),
            Kind::Absolute(value) => self.absolute(value, modes).map(Some),
            Kind::Based(based) => self.based(based, modes).map(Some),
            _ => Ok(None),
        }
    }

    /// Whether the assembler may choose the size of `value` by the distance to it.
    fn is_flexible(&self, value: Value) -> bool {
        value.size.is_none() && value.operator.is_none() && self.out.is_address(value.expression)
    }

    fn absolute(&mut self, value: Value, modes: Modes) -> Result<Memory> {
        // The GNU assembler does not know that `fmovem` can load relative to the PC.
        let may_be_relative = !self.rules.is_exact
            && modes.contains(Mode::PcDisplaced)
            && self.form.operation != Operation::FloatMoveMultiple;
        if may_be_relative
            && self.is_flexible(value)
            && self.choose(value, &[Size::Word, Size::Long]) == Size::Word
        {
            return Ok(Memory::PcDisplaced(
                0,
                self.number(value, Size::Word, 0, Use::Distance)? as i16,
            ));
        }
        let is_short =
            !self.rules.is_devpac && modes.contains(Mode::AbsoluteShort) && fits(value, 16);
        Ok(match value.size.unwrap_or(if is_short { Size::Word } else { Size::Long }) {
            Size::Word => {
                Memory::AbsoluteShort(self.number(value, Size::Word, 0, Use::Data)? as i16)
            }
            Size::Long => {
                Memory::AbsoluteLong(self.number(value, Size::Long, 0, Use::Data)? as u32)
            }
            _ => {
                return Err(Problem::new(
                    value.span,
                    "an absolute address is a word or a long word",
                ));
            }
        })
    }

    fn based(&mut self, based: Based, modes: Modes) -> Result<Memory> {
        let Based { index, displacement, post_indexed, .. } = based;
        let base = based.base.unwrap_or(Base::SuppressedAddress(0));
        let is_pc = matches!(base, Base::Pc(_));
        let may_be_short =
            (is_pc || matches!(base, Base::Address(_))) && !based.is_full && post_indexed.is_none();
        let is_relative = is_pc && displacement.is_some_and(|it| it.as_number().is_none());
        let role = if is_relative { Use::Distance } else { Use::Displacement };
        // `movep` has no other mode.
        let must_be_displaced = modes == Modes::only(Mode::Displaced);
        let shortest = match index {
            _ if !may_be_short => Size::None,
            Some(_) => Size::Byte,
            None => Size::Word,
        };
        if let (Base::Address(number), Size::Word, false) = (base, shortest, must_be_displaced)
            && displacement.is_none_or(|value| {
                !self.rules.is_exact && value.size.is_none() && value.as_number() == Some(0)
            })
        {
            return Ok(Memory::Indirect(number));
        }
        let size = match displacement {
            Some(value) if !must_be_displaced => self.size_of(value, shortest, is_relative),
            _ => shortest,
        };
        let offset = match (size, shortest) {
            (Size::Word, Size::Word) => 0,
            (Size::Byte, _) => 1,
            _ => 2,
        };
        let displacement = self.displacement(displacement, size, offset, role)?;
        let indirection = match post_indexed {
            Some(post_indexed) => {
                let outer =
                    based.outer.map_or(Size::None, |it| self.size_of(it, Size::None, false));
                let offset = 2 + size.bytes() as i8;
                let outer = self.displacement(based.outer, outer, offset, Use::Displacement)?;
                Some(Indirection { post_indexed, outer })
            }
            None => None,
        };
        Ok(match (base, displacement, shortest) {
            (Base::Address(number), Displacement::Word(value), Size::Word) => {
                Memory::Displaced(number, value)
            }
            (_, Displacement::Word(value), Size::Word) => Memory::PcDisplaced(0, value),
            _ => Memory::Indexed(Indexed { base, index, displacement, indirection }),
        })
    }

    /// The size of a displacement. `shortest` is a byte if the extension word may be brief, a word
    /// if there need be none, and nothing if it is full.
    fn size_of(&mut self, value: Value, shortest: Size, is_relative: bool) -> Size {
        let is_known = value.as_number().is_some();
        let is_devpac = self.rules.is_devpac;
        match (value.size, shortest) {
            (Some(Size::Long), Size::Word) if !self.rules.is_exact && fits(value, 16) => Size::Word,
            (Some(Size::Byte), Size::Word | Size::None) => Size::Word,
            (Some(size), _) => size,
            (None, Size::None) if value.as_number() == Some(0) => Size::None,
            (None, Size::Byte) if fits(value, 8) => Size::Byte,
            (None, _) if is_known => {
                if fits(value, 16) {
                    Size::Word
                } else {
                    Size::Long
                }
            }
            (None, _) if is_relative && self.is_flexible(value) => match (shortest, is_devpac) {
                (Size::Byte, true) => self.choose(value, &[Size::Byte, Size::Word]),
                (Size::Byte, false) => self.choose(value, &[Size::Byte, Size::Word, Size::Long]),
                (Size::Word, true) => Size::Word,
                (Size::None, false) => Size::Long,
                _ => self.choose(value, &[Size::Word, Size::Long]),
            },
            (None, Size::Byte | Size::Word) if is_devpac && !self.is_label(value) => shortest,
            (None, _) => Size::Long,
        }
    }

    /// Whether `value` is already known to be an address.
    fn is_label(&self, value: Value) -> bool {
        let is_defined = value.expression.symbol().is_some_and(|symbol| self.out.is_local(symbol));
        is_defined && self.out.is_address(value.expression)
    }

    fn displacement(
        &mut self,
        value: Option<Value>,
        size: Size,
        offset: i8,
        role: Use,
    ) -> Result<Displacement> {
        let number = match value.filter(|_| size != Size::None) {
            Some(value) => self.number(value, size, offset, role)?,
            None => 0,
        };
        Ok(match size {
            Size::None => Displacement::Null,
            Size::Byte => Displacement::Byte(number as i8),
            Size::Word => Displacement::Word(number as i16),
            _ => Displacement::Long(number),
        })
    }
}

/// Whether `value` is a number that, taken as 32 bits, fits in `bits` with its sign.
pub fn fits(value: Value, bits: u32) -> bool {
    value.as_number().is_some_and(|number| super::relocations::signed(number, bits).is_ok())
}
