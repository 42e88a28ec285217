//! Floating-point constants, in the four formats of memory.

use super::Rules;
use crate::encoding::operand::Size;
use cyclade_assembler::{Assembler, Cursor, Problem, Result};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended};

/// More characters than any format tells apart. Converting a very long number would be slow.
const LONGEST: usize = 1000;

/// The value of `text` and the number of its digits, if it is a hexadecimal number.
pub fn hexadecimal(text: &str) -> Option<(u128, usize)> {
    let digits = ["$", "0x", "0X"].iter().find_map(|mark| text.strip_prefix(mark))?;
    Some((u128::from_str_radix(digits, 16).ok()?, digits.len()))
}

/// The bits of the constant that all of `text` is. A hexadecimal number gives them itself.
pub fn read(mut text: Cursor, size: Size, rules: Rules, out: &mut Assembler) -> Result<u128> {
    let (span, written) = (text.span(), text.rest());
    let unsigned = written.trim_start_matches(['+', '-']);
    let named = out.float_constant(unsigned).map(str::to_owned);
    let plain = named.as_deref().unwrap_or(unsigned);
    let is_negated = written.starts_with('-');
    let marked = match plain.as_bytes() {
        [b'0', b'r' | b'R' | b'f' | b'F' | b'd' | b'D' | b'e' | b'E', ..] => Some(&plain[2..]),
        _ => None,
    };
    let is_fraction =
        named.is_some() || plain.parse::<i128>().is_err() && plain.parse::<f64>().is_ok();
    let bits =
        match (hexadecimal(plain).filter(|_| !is_negated), marked.or(is_fraction.then_some(plain)))
        {
            (Some((bits, _)), _) => Some(bits),
            (_, Some(decimal)) if decimal.len() > LONGEST || decimal.parse::<f64>().is_err() => {
                return Err(Problem::new(span, "expected a decimal floating-point number"));
            }
            (_, Some(decimal)) => convert(decimal, size)
                .map(|bits| bits ^ u128::from(is_negated) << (8 * size.bytes() - 1)),
            (None, None) => {
                let whole = out.number(&mut text)?;
                if !text.is_done() {
                    return Err(text.expected("the end of the number"));
                }
                // The GNU assembler takes any whole number as the bits.
                if rules.has_prefixes {
                    u128::try_from(whole).ok()
                } else {
                    convert(&whole.to_string(), size)
                }
            }
        };
    bits.filter(|bits| bits >> (8 * size.bytes()) == 0)
        .ok_or_else(|| Problem::new(span, "this number is outside the range of its format"))
}

/// The bits of the number nearest to `decimal`, unless it overflows.
fn convert(decimal: &str, size: Size) -> Option<u128> {
    fn nearest<F: Float>(decimal: &str) -> Option<F> {
        let value = match decimal.parse::<f64>().ok()? {
            special if !decimal.contains(|digit: char| digit.is_ascii_digit()) => {
                let magnitude = if special.is_nan() { F::NAN } else { F::INFINITY };
                return Some(if special.is_sign_negative() { -magnitude } else { magnitude });
            }
            _ => decimal.parse::<F>().ok()?,
        };
        value.is_finite().then_some(value)
    }
    match size {
        Size::Single => nearest::<Single>(decimal).map(Float::to_bits),
        Size::Double => nearest::<Double>(decimal).map(Float::to_bits),
        Size::Packed => packed(decimal),
        _ => {
            let bits = nearest::<X87DoubleExtended>(decimal)?.to_bits();
            let (head, significand) = (bits >> 64, u128::from(bits as u64));
            // The least exponent is one lower than the x87's.
            Some(head << 80 | significand << u8::from(head & 0x7fff == 0))
        }
    }
}

/// `decimal` in 17 digits, with an exponent of three.
fn packed(decimal: &str) -> Option<u128> {
    let (number, exponent) = decimal.split_once(['e', 'E']).unwrap_or((decimal, "0"));
    let unsigned = number.trim_start_matches(['+', '-']);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let (digits, sign) = ([whole, fraction].concat(), u128::from(number.starts_with('-')) << 95);
    let significant = digits.trim_start_matches('0');
    if significant.is_empty() {
        return Some(sign);
    }
    let rounded = (format!("{significant:0<18.18}").parse::<u64>().ok()? + 5) / 10;
    let rounded = rounded.to_string();
    let places = (significant.len() + rounded.len()) as i64 - 18 - fraction.len() as i64;
    let exponent = i64::from(exponent.parse::<i32>().ok()?) + places;
    let coded = |digits: &str| u128::from_str_radix(digits, 16).ok();
    let power = coded(&exponent.abs().to_string()).filter(|&power| power <= 0x999)?;
    Some(sign | u128::from(exponent < 0) << 94 | power << 80 | coded(&rounded[..17])?)
}
