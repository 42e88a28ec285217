//! Two sets of records, for a terminal.

use super::text::{ALARM, growth_percent, notes, pace};
use super::{Suite, SuitePair, Verdict};
use crate::columns::{Overflow, Row, columns_and_notes};
use crate::text::clipped;
use crate::{Grouped, Printable};
use std::fmt::{self, Display, Formatter};

/// The most entries in one list.
const LISTED: usize = 10;

impl SuitePair {
    /// What is wrong with it, if that is more than its speed.
    pub(crate) fn trouble(&self) -> Option<String> {
        let [old, new] = self.exits;
        let differing = self.agreement.mismatches.iter().map(|mismatch| &*mismatch.what);
        Some(match self.verdict {
            Verdict::Passed | Verdict::TooSlow => return None,
            Verdict::Unmeasured => "nothing was measured".to_owned(),
            Verdict::Differs if old == new => {
                format!("differs in {}", differing.collect::<Vec<_>>().join(", "))
            }
            _ => format!("A: {old}; B: {new}"),
        })
    }
}

/// Writes the first few of `entries`, and how many more there are.
fn list(f: &mut Formatter<'_>, title: impl Display, entries: Vec<String>) -> fmt::Result {
    if entries.is_empty() {
        return Ok(());
    }
    writeln!(f, "{title} ({})", entries.len())?;
    entries.iter().take(LISTED).try_for_each(|entry| writeln!(f, "  {}", Printable(entry)))?;
    match entries.len().saturating_sub(LISTED) {
        0 => Ok(()),
        more => writeln!(f, "  and {more} more, which --json lists"),
    }
}

fn table<'a>(
    f: &mut Formatter<'_>,
    title: &str,
    pairs: impl Iterator<Item = &'a SuitePair>,
) -> fmt::Result {
    let mut pairs = pairs.take(LISTED).peekable();
    if pairs.peek().is_none() {
        return Ok(());
    }
    writeln!(f, "\n{title}")?;
    let heads = ["time", "cycles in A", "cycles in B", "code size", "main cause", ""];
    let rows = pairs.map(|pair| {
        let size = pair.code_bytes.map(|[old, new]| new as f64 / old as f64);
        [
            growth_percent(pair.ratio),
            Grouped(pair.cycles[0]).to_string(),
            Grouped(pair.cycles[1]).to_string(),
            growth_percent(size),
            clipped(pair.cause.as_deref().unwrap_or_default(), 20),
            Printable(&pair.name).to_string(),
        ]
    });
    let rows = [heads.map(str::to_owned)].into_iter().chain(rows).map(Row::Cells);
    columns_and_notes(f, b">>>><<", &Vec::from_iter(rows), Overflow::Keep)
}

impl Display for Suite {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let timed = self.pairs.iter().filter(|pair| pair.ratio.is_some());
        let slower = timed.clone().filter(|pair| pair.ratio > Some(1.0));
        let faster = timed.clone().rev().filter(|pair| pair.ratio < Some(1.0));
        let [all, slow, fast] = [timed.count(), slower.clone().count(), faster.clone().count()];
        match self.geometric_mean {
            Some(mean) => writeln!(
                f,
                "B {} A, by the geometric mean of {all} {}: {slow} slower, {fast} faster, {} equal",
                pace(mean),
                if all == 1 { "pair" } else { "pairs" },
                all - slow - fast
            ),
            None => writeln!(f, "No pair has two times to compare"),
        }?;
        let troubles = self.pairs.iter();
        let troubles =
            troubles.filter_map(|pair| Some(format!("{}: {}", pair.name, pair.trouble()?)));
        list(f, format_args!("{ALARM} RESULTS DIFFER OR RUNS FAILED"), troubles.collect())?;
        if let Some(percent) = self.criteria.fail_above {
            let late = self.pairs.iter().filter(|pair| pair.verdict == Verdict::TooSlow);
            let late = late.map(|pair| format!("{}: {}", pair.name, growth_percent(pair.ratio)));
            list(f, format_args!("{ALARM} TOO SLOW: above {percent}%"), late.collect())?;
        }
        let [old, new] = self.labels.each_ref().map(Printable);
        writeln!(f, "\n  A  {old}\n  B  {new}")?;
        if self.code_size_mean.is_some() {
            writeln!(
                f,
                "\nCode size: {} in B, by the geometric mean",
                growth_percent(self.code_size_mean)
            )?;
        }
        table(f, "Worst regressions", slower)?;
        table(f, "Best improvements", faster)?;
        list(f, "\nOnly in A", self.unpaired[0].clone())?;
        list(f, "\nOnly in B", self.unpaired[1].clone())?;
        notes(f, &self.notes)
    }
}
