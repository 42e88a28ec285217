//! Long natural numbers, with the little arithmetic that powers of ten and the digits of π need.

/// Multiplies `words`, least significant first, by `factor`. Returns the word carried out.
pub(super) fn multiply(words: &mut [u64], factor: u64) -> u64 {
    words.iter_mut().fold(0, |carry, word| {
        let (low, high) = word.carrying_mul(factor, carry);
        *word = low;
        high
    })
}

/// Divides `words`, least significant first, by `divisor`. Returns the remainder.
pub(super) fn divide(words: &mut [u64], divisor: u64) -> u64 {
    words.iter_mut().rfold(0, |remainder, word| {
        let dividend = join(remainder, *word);
        *word = (dividend / u128::from(divisor)) as u64;
        (dividend % u128::from(divisor)) as u64
    })
}

/// The number that two words make.
#[inline(always)]
pub(super) fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}
