//! Where QEMU 10 departs from the MC68881/MC68882 User's Manual, whose sections are cited.

use std::fmt::{self, Display, Formatter};

use cyclade_isa_m68k::encoding::operation::Function::{self, *};

use super::program::{Form, Kind, Record, bytes, from_image};

const INTEGER_BIT: u128 = 1 << 63;
const SIGN: u128 = 1 << 79;

// The bits of FPSR.
const NEGATIVE: u32 = 1 << 27;
const ZERO: u32 = 1 << 26;
const NAN: u32 = 1 << 24;
const CODES: u32 = 0xf << 24;
const QUOTIENT: u32 = 0xff << 16;
const EXCEPTION_BYTE: u32 = 0xff << 8;
const SIGNALLING: u32 = 1 << 14;
const OPERAND_ERROR: u32 = 1 << 13;
const ROUNDED: u32 = 1 << 9;
const TINY: u32 = 1 << 11;
const GREAT: u32 = 1 << 12;
const INVALID: u32 = 0x80;
const OVERFLOW: u32 = 0x40;
const UNDERFLOW: u32 = 0x20;
const INEXACT: u32 = 0x08;

/// One instruction's outcome on both sides.
pub struct Case<'a> {
    pub form: &'a Form,
    pub before: &'a Record,
    pub ours: &'a Record,
    pub qemu: &'a Record,
}

impl Display for Case<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { form, before, ours, qemu } = self;
        write!(out, "{}\n before {before:x?}\n ours   {ours:x?}\n QEMU   {qemu:x?}", form.text)
    }
}

/// What QEMU does not get to judge.
#[derive(Default)]
struct Excused {
    result: bool,
    status: u32,
}

impl Case<'_> {
    /// Whether the two agree, or `None` if they do but for a result that is excused.
    pub fn judge(&self) -> Option<bool> {
        let (excused, ours, qemu) = (self.excused(), self.ours, self.qemu);
        let results = |record: &Record| {
            let memory = if self.form.format == 'x' {
                plain(from_image(record.memory))
            } else {
                record.memory
            };
            (plain(record.fp0), plain(record.fp1), memory, record.d0)
        };
        let same_status = (ours.status ^ qemu.status) & !excused.status == 0;
        if ours.control != qemu.control || !same_status {
            return Some(false);
        }
        let same = results(ours) == results(qemu) || self.is_close();
        (same || !excused.result).then_some(same)
    }

    /// The source of arithmetic, with the right exponent unless it is a denormal double.
    fn source(&self) -> u128 {
        let top = (self.before.memory >> 32) as i64;
        let number = match self.form.format {
            'x' => return self.before.fp1,
            'd' => f64::from_bits(top as u64),
            's' => f32::from_bits((top >> 32) as u32).into(),
            format => (top >> (64 - 8 * bytes(format))) as f64,
        };
        let field = match number.to_bits() >> 52 & 0x7ff {
            0x7ff => 0x7fff,
            field => field + 0x3c00,
        };
        u128::from(field) << 64 | u128::from(number.to_bits() << 11) | INTEGER_BIT
    }

    /// 4.3.2: transcendental functions are typically within 64 units of the last extended place.
    fn is_close(&self) -> bool {
        let Kind::Arithmetic(function) = self.form.kind else { return false };
        let dropped = [0, 40, 11][self.before.control as usize >> 6];
        let near = |a: u128, b: u128| ordinal(a).abs_diff(ordinal(b)) <= (1 << dropped).max(64);
        is_transcendental(function)
            && near(self.ours.fp0, self.qemu.fp0)
            && near(self.ours.fp1, self.qemu.fp1)
    }

    fn excused(&self) -> Excused {
        let mut excused = Excused::default();
        let mut excuse = |applies: bool, result: bool, status: u32| {
            if applies {
                excused.result |= result;
                excused.status |= status;
            }
        };
        let Self { form, before, ours, .. } = *self;
        let function =
            if let Kind::Arithmetic(function) = form.kind { Some(function) } else { None };
        let is = |functions: &[Function]| function.is_some_and(|it| functions.contains(&it));
        let raised = |bits: u32| ours.status & bits != 0;
        let source = match form.kind {
            Kind::Store => Some(before.fp0),
            Kind::Arithmetic(_) => Some(self.source()),
            _ => None,
        };
        let destination = function.is_some_and(Function::is_dyadic).then_some(before.fp0);
        let any_operand = |test: fn(u128) -> bool| source.into_iter().chain(destination).any(test);
        let is_narrow = before.control >> 6 != 0;

        // 2.3.3: each operation sets the exception byte. QEMU keeps what was written.
        excuse(true, false, EXCEPTION_BYTE);

        // Table 3-3: an exponent of zero scales like any other, and a number is valid whatever its
        // integer bit. QEMU has Intel's rules in part.
        let is_odd = |bits| bits & !SIGN != 0 && (exponent(bits) == 0 || bits & INTEGER_BIT == 0);
        excuse(any_operand(is_odd), true, u32::MAX);
        let is_low_result =
            function.is_some() && exponent(ours.fp0) == 0 && (ours.fp0 << 64 != 0 || raised(TINY));
        excuse(is_low_result, true, ZERO | UNDERFLOW | INEXACT);

        // 6.1.7: single and double precision have their own range. QEMU keeps the extended one.
        excuse(
            is_narrow && form.kind != Kind::Store && raised(TINY | GREAT),
            true,
            CODES | OVERFLOW | UNDERFLOW | INEXACT,
        );

        // 2.2.2: every result is rounded to the precision. QEMU leaves these as they are.
        let unrounded = is(&[Move, Integer, Truncate, GetMantissa, Modulo, Remainder, Scale]);
        excuse(is_narrow && unrounded && raised(ROUNDED), true, INEXACT);

        // FMOVECR rounds, and sets INEX2 and the condition codes. QEMU only copies.
        excuse(matches!(form.kind, Kind::Constant(_)), before.control != 0, CODES | INEXACT);

        // 6.1.1: a predicate that assumes order raises BSUN on a NaN. QEMU has no BSUN.
        let is_unordered = before.status & NAN != 0;
        excuse(matches!(form.kind, Kind::Condition(16..)) && is_unordered, false, INVALID);

        // FMOVE to memory leaves the condition codes alone. QEMU sets them.
        excuse(
            form.kind == Kind::Store && (ours.status ^ before.status) & CODES == 0,
            false,
            CODES,
        );

        // 4.5.2: operands become extended numbers exactly. QEMU rounds them to the precision.
        let is_wide = function.is_some() && matches!(form.format, 'l' | 'd');
        excuse(before.control >> 6 == 1 && is_wide, true, u32::MAX);

        // 6.1.3: an integer saturates at its own size, and a NaN gives the top of its significand.
        // QEMU stores the low bits of a saturated long word.
        let overflows = form.kind == Kind::Store && raised(OPERAND_ERROR | SIGNALLING);
        excuse(overflows && matches!(form.format, 'b' | 'w' | 'l'), true, INVALID | INEXACT);

        // FMOVE of a byte or word leaves the rest of a data register. QEMU writes all of it.
        let is_partial =
            form.kind == Kind::Store && bytes(form.format) < 4 && form.text.ends_with("d0");
        let keeps_rest = || {
            let rest = u32::MAX << (8 * bytes(form.format));
            ours.d0 == before.d0 & rest | self.qemu.d0 & !rest
        };
        excuse(is_partial && keeps_rest(), true, 0);

        // 6.1.5: a result is tiny before rounding. QEMU looks after it.
        let stored =
            if form.text.ends_with("d0") { u128::from(ours.d0) << 64 } else { ours.memory };
        let magnitude = stored << 33 >> (129 - 8 * bytes(form.format));
        let is_least_normal =
            matches!((form.format, magnitude), ('s', 0x80_0000) | ('d', 0x10_0000_0000_0000));
        excuse(form.kind == Kind::Store && raised(TINY) && is_least_normal, false, UNDERFLOW);

        // 4.5.4: a NaN goes through every operation whole but quiet, and the destination's wins.
        // QEMU's moves and tests do not signal, its FABS, FNEG and logarithms change a NaN, and it
        // may choose the source.
        let is_moved = form.kind == Kind::Store || is(&[Move, Test]);
        excuse(is_moved && raised(SIGNALLING), true, INVALID);
        let changes_nans = is(&[Absolute, Negate, Log, Log2, Log10, LogOnePlus]);
        excuse(changes_nans && any_operand(is_nan), true, CODES | INVALID);
        excuse(source.is_some_and(is_nan) && destination.is_some_and(is_nan), true, NEGATIVE);

        // FCMP: only a signalling NaN is invalid, and equal zeros and infinities show the
        // destination's sign. QEMU takes any NaN as invalid, and shows no sign.
        excuse(is(&[Compare]) && any_operand(is_nan) && !raised(SIGNALLING), false, INVALID);
        excuse(is(&[Compare]) && raised(ZERO) && raised(NEGATIVE), false, NEGATIVE);

        // No operation sets both Z and NAN. There we follow a real 68882, as WinUAE records it.
        excuse(matches!(form.kind, Kind::Condition(_)) && is_unordered && raised(ZERO), true, 0);

        // 6.1.7: INEX2 tells of the result alone. QEMU raises it on the way to exact results too.
        let has_steps =
            function.is_some_and(is_transcendental) || is(&[SingleMultiply, SingleDivide]);
        excuse(has_steps && !raised(ROUNDED), false, INEXACT);

        // FMOD and FREM: the quotient byte is exact. QEMU's fails for great quotients, and its FREM
        // gets it from a division, with that division's rounding and flags.
        let is_great = source.is_some_and(|source| exponent(before.fp0) > exponent(source) + 29);
        excuse(is(&[Modulo, Remainder]) && is_great, false, QUOTIENT);
        excuse(is(&[Remainder]), false, INVALID | OVERFLOW | UNDERFLOW | INEXACT);
        excuse(is(&[Remainder]) && (before.control != 0 || !raised(0x7f << 16)), false, QUOTIENT);

        // 4.3.2 promises only a bound. QEMU reduces angles with a short π, and we with a long one.
        let is_reduced =
            is(&[Sin, Cos, Tan, SinCos]) && any_operand(|angle| exponent(angle) >= 0x3fff);
        excuse(is_reduced && raised(ROUNDED), true, NEGATIVE);
        excused
    }
}

fn exponent(bits: u128) -> u32 {
    (bits >> 64) as u32 & 0x7fff
}

fn is_nan(bits: u128) -> bool {
    exponent(bits) == 0x7fff && bits & (INTEGER_BIT - 1) != 0
}

/// Table 3-3: the integer bit of an infinity or a NaN means nothing.
fn plain(bits: u128) -> u128 {
    if exponent(bits) == 0x7fff { bits & !INTEGER_BIT } else { bits }
}

/// Counts the numbers from zero.
fn ordinal(bits: u128) -> u128 {
    bits >> 64 << 63 | bits & (INTEGER_BIT - 1)
}

fn is_transcendental(function: Function) -> bool {
    !function.is_dyadic()
        && ![Move, Integer, Truncate, SquareRoot, Absolute, Negate, GetExponent, GetMantissa, Test]
            .contains(&function)
}
