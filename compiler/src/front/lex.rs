//! Text to preprocessing tokens, and the values of the simplest.

use super::sources::{Origin, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Character,
    String,
    Punctuator,
    /// A character that starts no token.
    Stray,
    /// A `#pragma` for the parser. Its text is what follows that word.
    Pragma,
    /// The end of a file, or of a list of tokens.
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub at: Origin,
    pub starts_line: bool,
    pub follows_space: bool,
    /// It names a macro within that macro's own expansion, and so is never expanded.
    pub is_inert: bool,
}

impl<'a> Token<'a> {
    pub fn new(kind: Kind, text: &'a str, at: Origin) -> Self {
        Self { kind, text, at, starts_line: false, follows_space: false, is_inert: false }
    }

    /// How messages name it.
    pub fn describe(&self) -> String {
        if self.kind == Kind::End {
            "the end".into()
        } else {
            format!("`{}`", &self.text[..self.text.floor_char_boundary(60)])
        }
    }

    pub fn unexpected<T>(&self, wanted: &str) -> Result<T> {
        match self.text {
            "\"" | "'" => self.at.fail(format!("the closing {} is missing", self.text)),
            "\u{fffd}" => {
                self.at.fail(format!("expected {wanted}, and found a byte that is not UTF-8"))
            }
            _ => self.at.fail(format!("expected {wanted}, and found {}", self.describe())),
        }
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// The length of the name that `text` starts with, which may have the letters of any script.
fn word_length(text: &str) -> usize {
    let plain = text.bytes().take_while(|&byte| is_word_byte(byte)).count();
    let is_letter = |it: char| it.is_alphanumeric() || it == '_' || it == '$';
    text[plain..].find(|it| !is_letter(it)).map_or(text.len(), |more| plain + more)
}

/// The length of the string or character constant that `text` starts with, if it ends on its line.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut length = 1;
    loop {
        match *text.get(length)? {
            b'\n' => return None,
            b'\\' => length += 2,
            byte if byte == text[0] => return Some(length + 1),
            _ => length += 1,
        }
    }
}

/// The kind and the length of the token that `text` starts with.
pub fn token_length(whole: &str) -> (Kind, usize) {
    let text = whole.as_bytes();
    let prefix = match text {
        [b'u', b'8', b'"', ..] => 2,
        [b'L' | b'u' | b'U', b'"' | b'\'', ..] => 1,
        _ => 0,
    };
    if let Some(quote @ (b'"' | b'\'')) = text.get(prefix)
        && let Some(length) = quoted_length(&text[prefix..])
    {
        return (if *quote == b'"' { Kind::String } else { Kind::Character }, prefix + length);
    }
    let length = match *text {
        [] => return (Kind::End, 0),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let goes_on = |pair: &[u8]| {
                is_word_byte(pair[1])
                    || matches!(pair, [_, b'.'] | [b'e' | b'E' | b'p' | b'P', b'+' | b'-'])
            };
            return (Kind::Number, 1 + text.windows(2).take_while(|pair| goes_on(pair)).count());
        }
        [first, ..] if is_word_byte(first) || !first.is_ascii() => {
            return match word_length(whole) {
                0 => (Kind::Stray, whole.ceil_char_boundary(1)),
                length => (Kind::Word, length),
            };
        }
        [b'%', b':', b'%', b':', ..] => 4,
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [b'-', b'>', ..] | [b'<', b':' | b'%', ..] | [b':' | b'%', b'>', ..] | [b'%', b':', ..] => {
            2
        }
        [a @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>' | b'#'), b, ..] if a == b => 2,
        [a, b'=', ..] if b"+-*/%&|^<>=!".contains(&a) => 2,
        [a, ..] if b"()[]{},;:?.~#+-*/%&|^<>=!".contains(&a) => 1,
        _ => return (Kind::Stray, 1),
    };
    (Kind::Punctuator, length)
}

fn undo_digraph(text: &str) -> &str {
    match text {
        "<:" => "[",
        ":>" => "]",
        "<%" => "{",
        "%>" => "}",
        "%:" => "#",
        "%:%:" => "##",
        _ => text,
    }
}

/// The tokens of `text`, which is at offset `start`, and then an end.
pub fn tokens(text: &str, start: u32) -> Result<Vec<Token<'_>>> {
    let (mut tokens, mut next) = (Vec::with_capacity(text.len() / 6), 0);
    let (mut starts_line, mut follows_space) = (true, false);
    loop {
        let at = Origin { spelled: start + next as u32, expanded: start + next as u32 };
        next += match text.as_bytes()[next..] {
            [b'\n', ..] => {
                starts_line = true;
                1
            }
            // The last is how DOS ends a file.
            [b' ' | b'\t' | b'\x0b' | b'\x0c' | b'\x1a', ..] => 1,
            [b'/', b'/', ..] => text[next..].find('\n').unwrap_or(text.len() - next),
            [b'/', b'*', ..] => {
                4 + text[next + 2..].find("*/").ok_or_else(|| at.fault("the comment has no end"))?
            }
            // A no-break space, as text from a page has.
            [0xc2, 0xa0, ..] => 2,
            _ => {
                let (kind, length) = token_length(&text[next..]);
                let text = undo_digraph(&text[next..next + length]);
                tokens.push(Token {
                    starts_line: starts_line || kind == Kind::End,
                    follows_space,
                    ..Token::new(kind, text, at)
                });
                if kind == Kind::End {
                    return Ok(tokens);
                }
                (next, starts_line, follows_space) = (next + length, false, false);
                continue;
            }
        };
        follows_space = true;
    }
}

/// An integer as it is written.
pub struct WrittenInteger {
    pub value: u64,
    pub is_decimal: bool,
    pub is_unsigned: bool,
    /// The letters `l` in its suffix.
    pub longs: usize,
}

/// The value of a number, or `None` if it is not an integer.
pub fn integer(token: &Token) -> Result<Option<WrittenInteger>> {
    let digits = token.text.trim_end_matches(['u', 'U', 'l', 'L']);
    let suffix = token.text[digits.len()..].to_ascii_lowercase();
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
        [b'0', ..] => (8, digits),
        _ => (10, digits),
    };
    if digits.contains('.') || digits.contains(if radix == 16 { ['p', 'P'] } else { ['e', 'E'] }) {
        return Ok(None);
    }
    let is_sound = matches!(&*suffix, "" | "u" | "l" | "ul" | "lu" | "ll" | "ull" | "llu");
    match u64::from_str_radix(digits, radix) {
        Ok(value) if is_sound => Ok(Some(WrittenInteger {
            value,
            is_decimal: radix == 10,
            is_unsigned: suffix.contains('u'),
            longs: suffix.matches('l').count(),
        })),
        Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
            token.at.fail("the number does not fit in 64 bits")
        }
        _ if token.text.contains(['i', 'j']) => token.at.unsupported("_Complex"),
        _ => token.at.fail(format!("{} is not a number", token.describe())),
    }
}

/// The letters before the quote of a string or a character constant.
pub fn prefix<'a>(token: &Token<'a>) -> &'a str {
    &token.text[..token.text.find(['"', '\'']).unwrap_or(0)]
}

/// Appends the code units of a string or a character constant, each of that many `bytes`.
pub fn units(token: &Token, bytes: u64, units: &mut Vec<u32>) -> Result {
    let mut letters = token.text[prefix(token).len() + 1..token.text.len() - 1].chars().peekable();
    while let Some(mut letter) = letters.next() {
        if letter == char::REPLACEMENT_CHARACTER {
            let help = "save the file as UTF-8, or write each byte as an escape such as \\xe9";
            let fault = token.at.fault("a literal that is not UTF-8 is not supported");
            return Err(fault.help(Some(help.into())));
        } else if letter == '\\' {
            let escape = letters.next().unwrap_or('\\');
            let mut number = |first: u32, radix: u32, most: usize| {
                let digits = std::iter::from_fn(|| {
                    letters.next_if(|digit| digit.is_digit(radix))?.to_digit(radix)
                });
                digits
                    .take(most)
                    .fold(first, |number, digit| number.wrapping_mul(radix).wrapping_add(digit))
            };
            letter = match escape {
                '0'..='7' | 'x' => {
                    let (first, radix, most) =
                        escape.to_digit(8).map_or((0, 16, usize::MAX), |first| (first, 8, 2));
                    units.push(number(first, radix, most));
                    continue;
                }
                'u' | 'U' => char::from_u32(number(0, 16, if escape == 'u' { 4 } else { 8 }))
                    .ok_or_else(|| token.at.fault("the escape names no character"))?,
                _ => "abefnrtv"
                    .find(escape)
                    .map_or(escape, |index| b"\x07\x08\x1b\x0c\n\r\t\x0b"[index].into()),
            };
        }
        match bytes {
            1 => units.extend(letter.encode_utf8(&mut [0; 4]).bytes().map(u32::from)),
            2 => units.extend(letter.encode_utf16(&mut [0; 2]).iter().map(|&unit| u32::from(unit))),
            _ => units.push(letter.into()),
        }
    }
    Ok(())
}

/// The value of a character constant.
pub fn character(token: &Token, is_char_signed: bool) -> Result<i64> {
    let (is_narrow, mut all) = (prefix(token).is_empty(), Vec::new());
    units(token, if is_narrow { 1 } else { 4 }, &mut all)?;
    Ok(match all[..] {
        [] => return token.at.fail("the character constant is empty"),
        [only] if is_narrow && is_char_signed => (only as i8).into(),
        _ if is_narrow => {
            all.iter().fold(0, |value, &unit| value << 8 | i32::from(unit as u8)).into()
        }
        [.., last] => (last as i32).into(),
    })
}
