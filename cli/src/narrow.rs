//! Fits reports to a narrow terminal.

use std::fmt::Display;
use std::os::fd::AsFd;
use terminal_size::{Width, terminal_size_of};
use textwrap::Options;

/// The least room in which a line's last column goes on beneath itself.
const COLUMN_ROOM: usize = 24;

/// `report`, with its long lines folded if `stream` is a terminal. Files and pipes get it as it is.
pub fn fitted(report: impl Display, stream: impl AsFd) -> String {
    let report = report.to_string();
    match terminal_size_of(stream) {
        Some((Width(width), _)) => {
            report.lines().map(|line| fold(line, width.into()) + "\n").collect()
        }
        None => report,
    }
}

fn fold(line: &str, width: usize) -> String {
    let margin = line.len() - line.trim_start().len();
    let last_column = line.rfind("  ").map(|gap| line[..gap].chars().count() + 2);
    let has_room = |&column: &usize| column + COLUMN_ROOM <= width;
    let indent = last_column.filter(has_room).unwrap_or((margin + 4).min(width / 2));
    textwrap::fill(line, Options::new(width).subsequent_indent(&" ".repeat(indent)))
}

#[cfg(test)]
mod tests {
    use super::fold;

    #[test]
    fn the_last_column_goes_on_beneath_itself_if_it_has_room() {
        let line = "  issue   34.5%  issuing at least one instruction";
        assert_eq!(fold(line, 49), line);
        assert_eq!(
            fold(line, 44),
            "  issue   34.5%  issuing at least one\n                 instruction"
        );
        assert_eq!(fold(line, 30), "  issue   34.5%  issuing at\n      least one instruction");
    }
}
