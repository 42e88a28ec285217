//! The numbers in an instruction: their limits, and the relocations that fill them in.

use super::print::is_relative;
use crate::encoding::{Immediate, Operand, Place, Row};
use cyclade_assembler::{Field, Resolution, Site, fit_signed};

// The names are those that the GNU tools use.
cyclade_assembler::relocations! {
    SPU_NONE = 0, SPU_ADDR10 = 1, SPU_ADDR16 = 2, SPU_ADDR16_HI = 3, SPU_ADDR16_LO = 4, SPU_ADDR18 = 5,
    SPU_ADDR32 = 6, SPU_REL16 = 7, SPU_ADDR7 = 8, SPU_REL9 = 9, SPU_REL9I = 10, SPU_ADDR10I = 11,
    SPU_ADDR16I = 12, SPU_REL32 = 13, SPU_ADDR16X = 14, SPU_PPU32 = 15, SPU_PPU64 = 16, SPU_ADD_PIC = 17,
}

type Insertion = Result<(), String>;

/// The half of a 32-bit value that `@h` or `@l` chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    High,
    Low,
}

impl Half {
    /// The high half keeps its sign.
    pub fn of(self, value: i64) -> i64 {
        match self {
            Self::High => (value as i32 >> 16).into(),
            Self::Low => value & 0xffff,
        }
    }
}

/// The bits that hold `value`, or why it cannot be held.
pub fn encode(immediate: Immediate, value: i64) -> Result<u32, String> {
    // Values are 32 bits wide, so 0xffffffff is -1.
    let value = u32::try_from(value).map_or(value, |value| (value as i32).into());
    let Some((least, most)) = immediate.accepted else {
        return Ok(immediate.place.insert(value as i32));
    };
    if (least.into()..=most.into()).contains(&value) {
        return Ok(immediate.place.insert(value as i32));
    }
    Err(match immediate.place {
        Place::Trigger | Place::RegisterTrigger => format!(
            "a hint reaches a branch from {} instructions before it to {} after it, but this one is {} {}",
            -least / 4,
            most / 4,
            value.unsigned_abs().div_ceil(4),
            if value < 0 { "before" } else { "after" },
        ),
        place => {
            let what = match place {
                Place::QuadwordOffset => "an offset",
                Place::Absolute => "an address",
                Place::Relative => "a distance",
                Place::ScaleToFloat | Place::ScaleToInteger => "a scale",
                Place::StopCode => "a stop code",
                _ => "this number",
            };
            format!("{what} must be from {least} to {most}, not {value}")
        }
    })
}

/// A warning, if `value` can be held but is unlikely to be meant.
pub fn doubt(immediate: Immediate, value: i64) -> Option<String> {
    let (least, most) = immediate.usual?;
    (!(least..=most).contains(&(value as i32)))
        .then(|| format!("this number is usually from {least} to {most}, not {value}"))
}

fn word_at(bytes: &mut [u8]) -> Result<&mut [u8; 4], String> {
    bytes.first_chunk_mut().ok_or_else(|| "it runs past the end of its section".to_owned())
}

/// The bits of the word that a place takes.
pub fn mask(place: Place) -> u32 {
    match place {
        Place::ScaleToFloat | Place::ScaleToInteger => 0xff << 14,
        _ => place.insert(-1),
    }
}

fn replace(bytes: &mut [u8], place: Place, bits: u32) -> Insertion {
    let word = word_at(bytes)?;
    *word = (u32::from_be_bytes(*word) & !mask(place) | bits).to_be_bytes();
    Ok(())
}

/// Puts `value` in `place`, within the limits that the instruction there sets.
fn fill(bytes: &mut [u8], place: Place, value: i64) -> Insertion {
    let row = Row::of(u32::from_be_bytes(*word_at(bytes)?));
    let own = row.into_iter().flat_map(|row| row.operands).find_map(|operand| match *operand {
        Operand::Number(it) | Operand::Displaced(it) if it.place == place => Some(it),
        _ => None,
    });
    let immediate = own.unwrap_or(Immediate { place, accepted: None, usual: None });
    replace(bytes, place, encode(immediate, value)?)
}

fn fill_half(bytes: &mut [u8], half: Half, value: i64) -> Insertion {
    replace(bytes, Place::U16, Place::U16.insert(half.of(value) as i32))
}

macro_rules! fields {
    ($($place:ident: $resolution:ident, $relocation:expr;)*) => {
        &[$((Place::$place, Field {
            resolution: Resolution::$resolution(|bytes, value| fill(bytes, Place::$place, value)),
            relocation: $relocation,
        })),*]
    };
}

static FIELDS: &[(Place, Field)] = fields! {
    I7: Absolute, Some(SPU_ADDR7);
    ScaleToInteger: Absolute, None;
    ScaleToFloat: Absolute, None;
    I10: Absolute, Some(SPU_ADDR10I);
    QuadwordOffset: Absolute, Some(SPU_ADDR10);
    I16: Absolute, Some(SPU_ADDR16I);
    U16: Absolute, Some(SPU_ADDR16I);
    Absolute: Absolute, Some(SPU_ADDR16);
    Relative: Relative, Some(SPU_REL16);
    U18: Absolute, Some(SPU_ADDR18);
    StopCode: Absolute, None;
    Trigger: Relative, Some(SPU_REL9);
    RegisterTrigger: Relative, Some(SPU_REL9I);
};

static HIGH: Field = Field {
    resolution: Resolution::Absolute(|bytes, value| fill_half(bytes, Half::High, value)),
    relocation: Some(SPU_ADDR16_HI),
};
static LOW: Field = Field {
    resolution: Resolution::Absolute(|bytes, value| fill_half(bytes, Half::Low, value)),
    relocation: Some(SPU_ADDR16_LO),
};
/// The GNU linker finds a program's calls by their relocations, so a call always has one.
static CALL: Field = Field { resolution: Resolution::Linker, relocation: Some(SPU_REL16) };

/// The field for a value of `row` that is not yet known.
pub fn deferred(row: &Row, place: Place, half: Option<Half>) -> Result<&'static Field, String> {
    Ok(match (place, half) {
        (Place::I16 | Place::U16 | Place::U18, Some(Half::High)) => &HIGH,
        (Place::I16 | Place::U16 | Place::U18, Some(Half::Low)) => &LOW,
        (_, Some(_)) => return Err(format!("`{}` has no room for half an address", row.mnemonic)),
        _ if row.mnemonic == "brsl" => &CALL,
        _ => &FIELDS.iter().find(|(own, _)| *own == place).expect("each place has a field").1,
    })
}

pub fn relocate(section: &mut [u8], site: &Site) -> Insertion {
    let (bytes, address) =
        (&mut section[site.offset..], site.symbol.wrapping_add_signed(site.addend));
    let (value, distance) = (address as i64, address.wrapping_sub(site.place) as i64);
    match site.kind {
        SPU_NONE | SPU_ADD_PIC => {}
        SPU_ADDR32 => *word_at(bytes)? = (value as u32).to_be_bytes(),
        SPU_REL32 => *word_at(bytes)? = (distance as u32).to_be_bytes(),
        SPU_ADDR16_HI => fill_half(bytes, Half::High, value)?,
        SPU_ADDR16_LO => fill_half(bytes, Half::Low, value)?,
        SPU_ADDR16X => fill(bytes, Place::U16, value)?,
        SPU_ADDR16I => fill(bytes, Place::I16, fit_signed(value, 16, "this number")?)?,
        SPU_PPU32 | SPU_PPU64 => return Err("only a PPU program can supply it".to_owned()),
        kind => {
            let found = FIELDS.iter().find(|(_, field)| field.relocation == Some(kind));
            let &(place, _) = found.ok_or("the SPU has no such relocation")?;
            fill(bytes, place, if is_relative(place) { distance } else { value })?
        }
    }
    Ok(())
}
