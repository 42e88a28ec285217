//! A snippet's issue cycles, drawn in the manner of IBM's `spu_timing`.
//!
//! ```text
//!   cycle  pipe
//!       0  0D    01                 ai $3,$3,16
//!       0  1D    012345             lqd $4,0($5)
//!       6  0      -----678901       fa $6,$4,$4
//! ```

use cyclade_bench::{Execution, Measurement};
use std::fmt::{self, Formatter};

/// The cycles across the chart. Later ones start again at the left.
const WIDTH: usize = 50;

/// An execution's row. Of a stall that is too long for it, the cycles nearest the issue are kept.
fn marks(execution: &Execution, width: usize) -> String {
    let Execution { issued, waited, latency, aftermath, .. } = *execution;
    let mut row = vec![' '; width];
    let mut draw = |cycle: i64, mark| row[cycle.rem_euclid(width as i64) as usize] = mark;
    let (issued, most) = (issued as i64, width as u32 - 1);
    let digit = |cycle: i64| char::from(b'0' + (cycle % 10) as u8);
    let after = latency.saturating_sub(1).max(aftermath).min(most);
    for cycle in issued - i64::from(waited.min(most - after))..issued {
        if cycle >= 0 {
            draw(cycle, '-');
        }
    }
    for since in 0..=after {
        let cycle = issued + i64::from(since);
        draw(cycle, if (1..=aftermath).contains(&since) { 'x' } else { digit(cycle) });
    }
    row.into_iter().collect()
}

pub fn issue_chart(f: &mut Formatter<'_>, region: &Measurement) -> fmt::Result {
    let rows = &region.timeline;
    let ends = rows.iter().map(|row| row.issued + u64::from(row.latency.max(row.aftermath + 1)));
    let width = ends.max().unwrap_or(1).min(WIDTH as u64) as usize;
    writeln!(f, "\nIssue chart (D dual issue, - waits, digits execute, x holds up what follows)")?;
    writeln!(f, "  cycle  pipe")?;
    for (index, row) in rows.iter().enumerate() {
        let neighbours = [index.checked_sub(1), Some(index + 1)].map(|other| rows.get(other?));
        let is_dual = neighbours.iter().flatten().any(|other| other.issued == row.issued);
        if neighbours[0].is_some_and(|before| before.iteration != row.iteration) {
            writeln!(f)?;
        }
        let pipe = row.pipe.and_then(|pipe| region.pressure.get_index_of(pipe)).unwrap_or(0);
        let (dual, text) =
            (if is_dual { 'D' } else { ' ' }, &region.instructions[row.instruction].text);
        writeln!(f, "  {:>5}  {pipe}{dual}    {}  {text}", row.issued, marks(row, width))?;
    }
    Ok(())
}
