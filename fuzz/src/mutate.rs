//! Changes an input a little, in ways that often leave it well enough formed to be read far.

use fastrand::Rng;
use regex_lite::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// Changes `bytes`, perhaps with parts of a `donor`.
pub type Mutation = fn(bytes: &mut Vec<u8>, donor: &[u8], &mut Rng);

/// A number at the edge of some field's range.
fn extreme(random: &mut Rng) -> i128 {
    let usual = random.choice([7, 8, 15, 16, 31, 32, 63, 64]).unwrap();
    let bits = [usual, random.u32(..8), random.u32(..66)][random.usize(..3)];
    let magnitude = (1 << bits) + random.i128(-1..=1);
    if random.u8(..5) == 0 { -magnitude } else { magnitude }
}

/// Up to `longest` of `count` things.
fn span(count: usize, longest: usize, random: &mut Rng) -> Range<usize> {
    let start = random.usize(..count.max(1));
    start..count.min(start + random.usize(1..=longest))
}

pub fn binary(bytes: &mut Vec<u8>, donor: &[u8], random: &mut Rng) {
    // Headers lie at the start of a file, and tables at its end.
    let (length, ends) = (bytes.len(), bytes.len().min(768));
    let at = [0..ends, length - ends..length, 0..length][random.usize(..3)].clone();
    let Some(at) = random.choice(at) else { return bytes.extend(donor) };
    let width = 1 << random.u8(..4);
    let (at, new) = match random.u8(..32) {
        0 => return bytes.truncate(at),
        1 => return drop(bytes.drain(span(length, 16, random))),
        2..6 => (at, donor[span(donor.len(), 32, random)].to_vec()),
        6..12 => (at, vec![bytes[at] ^ 1 << random.u8(..8)]),
        12..18 => (at, vec![random.u8(..)]),
        18..25 => (at / width * width, extreme(random).to_le_bytes()[..width].to_vec()),
        _ => (at / width * width, extreme(random).to_be_bytes()[16 - width..].to_vec()),
    };
    bytes[at..].iter_mut().zip(new).for_each(|(old, new)| *old = new);
}

/// Tokens of which any may stand for another.
const KINDS: &[&str] = &[
    r"^\d",
    r"^(char|short|int|long|unsigned|float|double|_Bool|u?int\d+_t)$",
    r"^(const|volatile|static|register|extern|inline|restrict)$",
    r"^(\+\+|--|[!~])$",
    r"^([-+*/%&|^]|<<|>>)?=$",
    r"^([-+*/%&|^<>]|<<|>>|[<>=!]=|&&|\|\|)$",
    r"^(true|false|null)$",
    r"^[$%]\w",
    r"^\.\w",
    r"^\w",
    r#"^""#,
];

fn kind(token: &str) -> Option<usize> {
    static PATTERNS: LazyLock<Vec<Regex>> =
        LazyLock::new(|| KINDS.iter().map(|pattern| Regex::new(pattern).unwrap()).collect());
    PATTERNS.iter().position(|pattern| pattern.is_match(token))
}

/// The tokens of about `window` bytes, somewhere in `text`.
fn tokens(text: &str, window: usize, random: &mut Rng) -> Vec<Range<usize>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\d[\w.]*|[$%.]?\w+|"[^"\n]*"|[-+*/%&|^<>=!#]+|\S"#).unwrap()
    });
    let start = text.floor_char_boundary(random.usize(..=text.len()).saturating_sub(window / 2));
    let end = text.floor_char_boundary(start + window);
    let found = TOKEN.find_iter(&text[start..end]);
    found.map(|token| start + token.start()..start + token.end()).collect()
}

/// A few whole lines of `text`.
fn lines(text: &str, random: &mut Rng) -> Range<usize> {
    let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
    let starts: Vec<_> = [0].into_iter().chain(breaks).chain([text.len()]).collect();
    let chosen = span(starts.len() - 1, [1, 1, 6][random.usize(..3)], random);
    starts[chosen.start]..starts[chosen.end]
}

pub fn text(bytes: &mut Vec<u8>, donor: &[u8], random: &mut Rng) {
    let (mut text, donor) =
        (String::from_utf8_lossy(bytes).into_owned(), String::from_utf8_lossy(donor));
    let near = tokens(&text, 400, random);
    let Some(token) = random.choice(&near).cloned() else { return bytes.extend(donor.bytes()) };
    let phrase = span(near.len(), 6, random);
    let phrase = near[phrase.start].start..near[phrase.end - 1].end;
    let foreign = tokens(&donor, 400, random).into_iter().map(|token| &donor[token]);
    let own = near.iter().map(|token| &text[token.clone()]);
    let mut others: Vec<_> = if random.u8(..3) == 0 { foreign.collect() } else { own.collect() };
    random.shuffle(&mut others);
    let like = |wanted: &str| others.iter().find(|&&it| it != wanted && kind(it) == kind(wanted));
    let mut numbers = near.iter().filter(|&it| text.as_bytes()[it.start].is_ascii_digit());
    let line = lines(&text, random);
    let (place, new) = match random.u8(..64) {
        0 => return binary(bytes, donor.as_bytes(), random),
        1 => (token.start..token.start, random.choice(["é", "\x1b", "\0", "\\\n"]).unwrap().into()),
        2 => (phrase.clone(), text[phrase].repeat(1 << random.u8(1..13))),
        3..6 => (phrase, String::new()),
        6..9 => (token.start..token.start, format!("{} ", &text[phrase])),
        9..12 => (token, others.first().map_or_else(String::new, |it| it.to_string())),
        12..16 => (line, String::new()),
        16..22 => (line.start..line.start, text[lines(&text, random)].into()),
        22..25 => (line.start..line.start, donor[lines(&donor, random)].into()),
        25..40 => (numbers.next().cloned().unwrap_or(token), extreme(random).to_string()),
        _ => (token.clone(), like(&text[token]).map_or_else(String::new, |it| it.to_string())),
    };
    text.replace_range(place, &new);
    *bytes = text.into();
}
