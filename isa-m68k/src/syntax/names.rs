//! The names of registers, and lists of them.

use super::Rules;
use cyclade_assembler::Assembler;

/// Some registers: D0 to A7 in bits 0 to 15, then FP0 to FP7, then FPIAR, FPSR and FPCR. The first
/// 24 are in the order of their DWARF numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Set(u32);

/// The first number of each kind.
pub const ADDRESS: u8 = 8;
pub const FLOAT: u8 = 16;
pub const CONTROL: u8 = 24;
/// Marks the code of a set that has no DWARF number.
const LIST: u32 = 1 << 31;

impl Set {
    pub fn of(number: u8) -> Self {
        Self(1 << number)
    }

    /// The number of its register, if it has just one.
    pub fn single(self) -> Option<u8> {
        self.0.is_power_of_two().then(|| self.0.ilog2() as u8)
    }

    /// Its bits from `first` on, if it has none outside those `count`.
    pub fn within(self, first: u8, count: u8) -> Option<u16> {
        let bits = self.0 >> first & ((1 << count) - 1);
        (bits << first == self.0).then_some(bits as u16)
    }

    /// What a name for it holds.
    pub fn code(self) -> u32 {
        self.single().filter(|&number| number < CONTROL).map_or(LIST | self.0, u32::from)
    }

    fn from_code(code: u32) -> Self {
        Self(if code & LIST == 0 { 1 << code } else { code & !LIST })
    }
}

/// The number of the register called `name`, in any case.
fn number(name: &str) -> Option<u8> {
    let mut buffer = [0; 5];
    let lower = buffer.get_mut(..name.len())?;
    lower.copy_from_slice(name.as_bytes());
    lower.make_ascii_lowercase();
    Some(match &*lower {
        [b'd', digit @ b'0'..=b'7'] => digit - b'0',
        [b'a', digit @ b'0'..=b'7'] => digit - b'0' + ADDRESS,
        [b'f', b'p', digit @ b'0'..=b'7'] => digit - b'0' + FLOAT,
        b"fp" => ADDRESS + 6,
        b"sp" => ADDRESS + 7,
        b"fpiar" | b"fpi" => CONTROL,
        b"fpsr" | b"fps" => CONTROL + 1,
        b"fpcr" | b"fpc" => CONTROL + 2,
        _ => return None,
    })
}

/// `text` without its `%`, if it may be a register's name.
pub fn unmarked(text: &str, rules: Rules) -> Option<&str> {
    text.strip_prefix('%').or((!rules.has_prefixes).then_some(text))
}

/// The register or the named list that all of `text` is.
pub fn named(text: &str, rules: Rules, out: &Assembler) -> Option<Set> {
    // These short forms are the GNU assembler's, and make good names for variables.
    let is_variable = rules.is_devpac
        && ["fp", "fpi", "fps", "fpc"].iter().any(|it| text.eq_ignore_ascii_case(it));
    let own = unmarked(text, rules).filter(|_| !is_variable).and_then(number).map(Set::of);
    own.or_else(|| out.register_alias(text).map(Set::from_code))
}

/// The register or the list that all of `text` is, such as `d0-d3/a6` or `d0-3`.
pub fn set(text: &str, rules: Rules, out: &Assembler) -> Option<Set> {
    let range = |text: &str| {
        let Some((first, last)) = text.split_once('-') else {
            return named(text.trim(), rules, out);
        };
        let first = named(first.trim(), rules, out)?.single()?;
        let last = match last.trim().as_bytes() {
            [digit @ b'0'..=b'7'] => first / 8 * 8 + (digit - b'0'),
            _ => named(last.trim(), rules, out)?.single()?,
        };
        Some(Set((2 << first.max(last)) - (1 << first.min(last))))
    };
    text.split('/').try_fold(Set(0), |all, part| Some(Set(all.0 | range(part)?.0)))
}

fn is_general_or_pc(name: &str) -> bool {
    number(name).is_some() || name.eq_ignore_ascii_case("pc")
}

fn is_outside_name(character: char) -> bool {
    !character.is_ascii_alphanumeric() && character != '_'
}

/// Whether `text` has a register with a `%`.
pub fn has_prefix(text: &str) -> bool {
    text.split('%')
        .skip(1)
        .any(|after| after.split(is_outside_name).next().is_some_and(is_general_or_pc))
}

/// Whether `text` has a register with MIT's `@` after it.
pub fn has_at_sign(text: &str) -> bool {
    text.rsplit('@')
        .skip(1)
        .any(|before| before.rsplit(is_outside_name).next().is_some_and(is_general_or_pc))
}
