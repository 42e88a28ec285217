//! Lays tables out for a terminal.

use crate::text::cut;
use std::fmt::{self, Write};

/// The columns that views aim to fit in.
const WIDTH: usize = 100;

/// What becomes of a line that is longer than that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overflow {
    Keep,
    Cut,
    /// Its last cell is a list, which goes on below.
    Wrap,
}

/// A line of a table.
pub(crate) enum Row<const N: usize> {
    Cells([String; N]),
    /// Text that starts at a column and runs on over the others.
    Note(usize, String),
}

/// Writes rows in columns. `alignment` has `<` or `>` for each.
pub(crate) fn columns<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    alignment: &[u8; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> fmt::Result {
    columns_and_notes(
        f,
        alignment,
        &Vec::from_iter(rows.into_iter().map(Row::Cells)),
        Overflow::Keep,
    )
}

/// The same with notes between the rows. A column that is empty throughout takes no room.
pub(crate) fn columns_and_notes<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    alignment: &[u8; N],
    rows: &[Row<N>],
    overflow: Overflow,
) -> fmt::Result {
    let mut widths = [0; N];
    for row in rows {
        if let Row::Cells(cells) = row {
            widths = std::array::from_fn(|n| widths[n].max(cells[n].chars().count()));
        }
    }
    rows.iter().try_for_each(|row| {
        let mut line = String::new();
        for (column, (width, side)) in widths.into_iter().zip(alignment).enumerate() {
            let cell = match row {
                Row::Note(start, text) if column == *start => {
                    write!(line, "  {text}")?;
                    break;
                }
                _ if width == 0 => continue,
                Row::Note(..) => "",
                Row::Cells(cells) => &cells[column],
            };
            let padding = " ".repeat(width - cell.chars().count());
            match side {
                b'<' => write!(line, "  {cell}{padding}"),
                _ => write!(line, "  {padding}{cell}"),
            }?;
        }
        let mut line = line.trim_end().to_owned();
        if let (Row::Cells(_), Overflow::Wrap) = (row, overflow) {
            let indent: usize =
                widths[..N - 1].iter().filter(|&&width| width > 0).map(|width| width + 2).sum();
            while line.len() > WIDTH
                && let Some((comma, _)) =
                    line.rmatch_indices(", ").find(|&(at, _)| (indent..WIDTH).contains(&at))
                && line[..comma].chars().count() > indent
            {
                writeln!(f, "{}", &line[..=comma])?;
                line = " ".repeat(indent + 1) + &line[comma + 1..];
            }
        }
        writeln!(f, "{}", cut(&line, if overflow == Overflow::Keep { usize::MAX } else { WIDTH }))
    })
}
