//! Packed decimal: 17 digits and a decimal exponent in 96 bits. Both conversions round correctly.
//!
//! | Bits | |
//! |---|---|
//! | 95, 94 | The signs of the number and of its exponent |
//! | 91-80 | Three digits of exponent |
//! | 79-76 | The exponent's thousands, which are written but never read |
//! | 67-0 | The digits, with the point after the first |

use super::calculation::Calculation;
use super::natural::{self, join};
use super::status::Exceptions;
use cyclade_float::{Bits, Class, Finite, Format, Rounding, Unrounded};

const DIGITS: i32 = 17;
/// The greatest power of five that fits a word.
const FIVES_PER_WORD: u32 = 27;

impl Calculation {
    /// The extended number nearest to `image` in the rounding mode, whatever the precision.
    pub(super) fn read_packed(&mut self, image: u128) -> Bits {
        let head = (image >> 80) as u64;
        if head & 0x7fff == 0x7fff {
            return join(head, image as u64);
        }
        let exponent = from_digits(image >> 80, 3) as i32;
        let exponent = if head & 0x4000 == 0 { exponent } else { -exponent };
        let digits = Finite::new(head & 0x8000 != 0, from_digits(image, DIGITS), 0);
        let value = times_power_of_ten(digits, exponent - (DIGITS - 1));
        let mut environment = self.environment();
        let bits = environment.round(Format::EXTENDED, value);
        self.raise_if(!environment.flags.is_empty(), Exceptions::INEXACT_INPUT);
        bits
    }

    /// `bits` in packed decimal. A positive `k_factor` counts significant digits, and any other
    /// counts the places after the decimal point, negated.
    pub(super) fn write_packed(&mut self, bits: Bits, k_factor: i32) -> u128 {
        let sign = (bits >> 79) << 95;
        let number = match Format::EXTENDED.unpack(bits) {
            Class::Finite(number) if number.is_zero() => return sign,
            Class::Finite(number) => number,
            Class::Infinite { .. } => return sign | 0x7fff << 80,
            Class::Nan { .. } => return sign | 0x7fff << 80 | u128::from(self.quiet(bits) as u64),
        };
        let mut exponent = decimal_exponent(number);
        let length = if k_factor > 0 { k_factor } else { exponent + 1 - k_factor }.clamp(1, DIGITS);
        let scaled = times_power_of_ten(number, length - 1 - exponent);
        let (whole, inexact) = scaled.round(scaled.exponent() as u32 + 1, self.rounding());
        let whole = whole.to_integer(Rounding::TowardZero).wrapped.unsigned_abs();
        let mut digits = whole * 10u64.pow((DIGITS - length) as u32);
        if digits == 10u64.pow(DIGITS as u32) {
            (digits, exponent) = (digits / 10, exponent + 1);
        }
        self.raise_if(inexact, Exceptions::INEXACT);
        self.raise_if(k_factor > DIGITS || exponent.abs() > 999, Exceptions::OPERAND_ERROR);
        let exponent_digits = to_digits(exponent.unsigned_abs().into());
        sign | u128::from(exponent < 0) << 94
            | (exponent_digits & 0xfff) << 80
            | (exponent_digits >> 12) << 76
            | to_digits(digits)
    }
}

/// The value of the last `count` digits. One above nine is taken at its face value.
fn from_digits(digits: u128, count: i32) -> u64 {
    (0..count).rfold(0, |value, place| value * 10 + (digits >> (4 * place)) as u64 % 16)
}

fn to_digits(value: u64) -> u128 {
    (0..DIGITS as u32).map(|place| u128::from(value / 10u64.pow(place) % 10) << (4 * place)).sum()
}

/// The power of ten of a number's leading digit.
fn decimal_exponent(number: Finite) -> i32 {
    /// log₁₀ 2 × 2³².
    const DIGITS_PER_BIT: i64 = 1_292_913_986;
    let least = ((i64::from(number.exponent()) * DIGITS_PER_BIT) >> 32) as i32;
    least + i32::from(times_power_of_ten(number, -(least + 1)).exponent() >= 0)
}

/// `number` × 10<sup>`power`</sup>.
fn times_power_of_ten(number: Finite, power: i32) -> Unrounded {
    // The number stands at the end away from which it will grow or shrink.
    let mut fives = power.unsigned_abs();
    let room = fives.div_ceil(FIVES_PER_WORD) as usize;
    let mut words = vec![0; room + 3];
    let start = if power < 0 { room + 2 } else { 2 };
    words[start] = number.significand();
    let mut lost = 0;
    while fives > 0 {
        let count = fives.min(FIVES_PER_WORD);
        let step = if power < 0 { natural::divide } else { natural::multiply };
        lost |= step(&mut words, 5u64.pow(count));
        fives -= count;
    }
    let Some(top) = words.iter().rposition(|&word| word != 0) else { return number.into() };
    let shift = words[top].leading_zeros();
    let third = u128::from(words[top - 2]) << shift;
    let sticky = words[..top - 2].iter().fold(lost | third as u64, |any, word| any | word) != 0;
    let leading = join(words[top], words[top - 1]) << shift | third >> 64 | u128::from(sticky);
    let scale = 64 * (top as i32 - 1 - start as i32) - shift as i32;
    Unrounded::new(number.is_negative(), leading, scale + number.exponent() - 63 + power)
}
