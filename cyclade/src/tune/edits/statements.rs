//! Divides a source into labels and statements, each of which can have a line to itself.

use cyclade_assembler::{Dialect, Style};
use regex_lite::Regex;
use std::sync::LazyLock;

/// Part of a line.
pub struct Statement {
    /// Its line, from 1.
    pub line: u32,
    /// It as a whole line, with any comment.
    pub text: String,
    /// It without its comment and its spaces, or a label's name.
    pub code: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Instructions may pass it: a comment, or a source position.
    Remark,
    Label,
    /// An instruction, a macro or a directive.
    Operation,
    /// A line that is left alone.
    Other,
}

/// The length of the label that `text` starts with, with its colons.
fn label_length(text: &str, is_colon_optional: bool) -> Option<usize> {
    static LABELS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r"^\s*[\w.$]+::?", r"^(\s*[\w.$@]+::?|[\w.$@]+)"]
            .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    LABELS[usize::from(is_colon_optional)].find(text).map(|found| found.end())
}

/// The statements of a line, and its comment. `None` if a comment in it is not simply its end.
fn divide<'a>(line: &'a str, style: Style, dialect: &Dialect) -> Option<(Vec<&'a str>, &'a str)> {
    let (comments, leaders, separators) = match style {
        Style::Devpac => (&b";"[..], &b"*"[..], &b""[..]),
        _ => (dialect.comments, dialect.line_comments, dialect.separators),
    };
    let (bytes, mut parts, mut start, mut at) = (line.as_bytes(), Vec::new(), 0, 0);
    let is_comment = line.trim_start().bytes().next().is_some_and(|it| leaders.contains(&it));
    while !is_comment && at < bytes.len() {
        match &bytes[at..] {
            [b'/', b'*', ..] if line[at..].trim_end().split_once("*/")?.1.is_empty() => break,
            [b'/', b'*', ..] | [b'*', b'/', ..] => return None,
            [b'/', b'/', ..] => break,
            [byte, ..] if comments.contains(byte) => break,
            [byte, ..] if separators.contains(byte) => {
                parts.push(&line[start..at]);
                (start, at) = (at + 1, at + 1);
            }
            rest => at += style.quoted_length(rest),
        }
    }
    let at = at.min(line.len());
    parts.push(line.get(start..at)?);
    Some((parts, &line[at..]))
}

/// The statements of line number `line`. Only one that `has_instructions` is divided.
pub fn of_line(
    (text, line): (&str, u32),
    has_instructions: bool,
    (style, dialect): (Style, &Dialect),
) -> Vec<Statement> {
    let whole =
        |kind, code: &str| vec![Statement { line, text: text.into(), code: code.into(), kind }];
    let is_marker = ["LLVM-MCA-", "OSACA-"].iter().any(|marker| text.contains(marker));
    let Some((parts, comment)) = divide(text, style, dialect).filter(|_| !is_marker) else {
        return whole(Kind::Other, "");
    };
    let indent = &text[..text.len() - text.trim_start().len()];
    let indent = if indent.is_empty() { "\t" } else { indent };
    let mut statements = Vec::new();
    for mut part in parts {
        let mut is_first_column = style == Style::Devpac;
        while let Some(length) = label_length(part, std::mem::take(&mut is_first_column)) {
            let (text, code) = (part[..length].trim().into(), part[..length].trim());
            let code = code.trim_end_matches(':').into();
            statements.push(Statement { line, text, code, kind: Kind::Label });
            part = &part[length..];
        }
        let code = part.trim();
        if !code.is_empty() {
            let is_position = code.split_whitespace().next() == Some(".loc");
            let kind = if is_position { Kind::Remark } else { Kind::Operation };
            let text = format!("{indent}{}", part.trim_start());
            statements.push(Statement { line, text, code: code.into(), kind });
        }
    }
    match &mut statements[..] {
        [] => whole(Kind::Remark, ""),
        [only] => whole(only.kind, &only.code),
        [.., last] if has_instructions => {
            last.text += comment;
            statements
        }
        _ => whole(Kind::Other, ""),
    }
}
