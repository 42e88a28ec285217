//! Numbers and names as people read them in a terminal.

use std::fmt::{self, Write};

/// A number with its digits in groups of three.
#[derive(Clone, Copy, Debug)]
pub struct Grouped(pub u64);

impl fmt::Display for Grouped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = self.0.to_string();
        let mut text = String::new();
        for (index, digit) in digits.chars().enumerate() {
            if index > 0 && (digits.len() - index).is_multiple_of(3) {
                text.push(',');
            }
            text.push(digit);
        }
        f.pad(&text)
    }
}

/// A total divided by a count, with decimals while it is small.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mean(pub u64, pub u64);

impl fmt::Display for Mean {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match ratio(self.0, self.1) {
            _ if self.1 == 0 => f.pad("-"),
            mean @ ..99.995 => f.pad(&format!("{mean:.2}")),
            mean @ ..999.95 => f.pad(&format!("{mean:.1}")),
            mean => Grouped(mean.round() as u64).fmt(f),
        }
    }
}

/// Text from outside, with whatever could command a terminal or reorder a line escaped.
#[derive(Clone, Copy, Debug)]
pub struct Printable<T>(pub T);

impl<T: fmt::Display> fmt::Display for Printable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        for character in self.0.to_string().chars() {
            if character.is_control()
                || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
            {
                write!(text, "{}", character.escape_default())?;
            } else {
                text.push(character);
            }
        }
        f.pad(&text)
    }
}

/// Seconds, in the unit that suits them.
pub(crate) fn duration(seconds: f64) -> String {
    let (scale, unit) = [(1.0, "s"), (1e-3, "ms"), (1e-6, "us")]
        .into_iter()
        .find(|&(scale, _)| seconds >= scale)
        .unwrap_or((1e-9, "ns"));
    format!("{:.3} {unit}", seconds / scale)
}

/// `part` as a share of `whole`.
pub(crate) fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * ratio(part, whole))
}

/// [`Printable`] text, cut to at most `width` characters.
pub(crate) fn clipped(text: &str, width: usize) -> String {
    cut(&Printable(text).to_string(), width)
}

/// `text`, in at most `width` characters.
pub(crate) fn cut(text: &str, width: usize) -> String {
    if text.chars().count() <= width {
        return text.to_owned();
    }
    text.chars().take(width.saturating_sub(3)).chain("...".chars()).collect()
}

/// `part` over `whole`, or zero for nothing.
pub(crate) fn ratio(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_are_grouped_from_the_right() {
        let texts = [0, 999, 1000, 12_345_678].map(|number| Grouped(number).to_string());
        assert_eq!(texts, ["0", "999", "1,000", "12,345,678"]);
    }

    #[test]
    fn control_characters_are_escaped_and_letters_are_not() {
        assert_eq!(Printable("é\x1b[2J\n\u{202e}").to_string(), "é\\u{1b}[2J\\n\\u{202e}");
    }
}
