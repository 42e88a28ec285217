//! The record of `tune`, for a terminal.

use super::{Ending, Rejected, Tally, TimedAs, Tuning};
use crate::columns::columns;
use crate::{Grouped, Printable};
use cyclade_bench::Decimal;
use std::fmt::{self, Display, Formatter};

/// The causes that are named beside each choice.
const NAMED_CAUSES: usize = 3;
/// The rejected candidates that the text lists.
const SHOWN_REJECTIONS: usize = 3;

/// Cycles as people read them.
#[derive(Clone, Copy, Debug)]
pub struct Cycles(pub f64);

impl Display for Cycles {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let size = self.0.abs();
        let sign = if self.0 < 0.0 {
            "-"
        } else if f.sign_plus() {
            "+"
        } else {
            ""
        };
        match size < 1000.0 {
            true => write!(f, "{sign}{}", Decimal(size)),
            false => write!(f, "{sign}{}", Grouped(size.round() as u64)),
        }
    }
}

impl Tuning {
    fn explanation(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { baseline, winner, .. } = self;
        writeln!(f, "\nWhat made it win (each choice on top of those above it)")?;
        let rows = self.gains.iter().map(|gain| {
            let mut causes = Vec::from_iter(&gain.causes);
            causes.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
            let named = causes.iter().take(NAMED_CAUSES);
            let named = named.map(|&(cause, &change)| format!("{cause} {:+}", Cycles(change)));
            [
                Cycles(gain.saved).to_string(),
                format!("{:.0}%", 100.0 * gain.saved / (baseline.cycles - winner.cycles)),
                Printable(&gain.choice).to_string(),
                Vec::from_iter(named).join(", "),
            ]
        });
        let heading = ["saved", "share", "choice", "causes"].map(String::from);
        columns(f, b">><<", [heading].into_iter().chain(rows))?;

        writeln!(f, "\nCauses that changed")?;
        let rows = baseline.changes(winner).into_iter().map(|(cause, change)| {
            let [before, after] = [baseline, winner].map(|it| Cycles(it.of(&cause)).to_string());
            [cause, before, after, format!("{:+}", Cycles(change))]
        });
        let heading = ["cause", "baseline", "winner", "change"].map(String::from);
        columns(f, b"<>>>", [heading].into_iter().chain(rows))?;

        for (position, (number, text)) in self.excerpt.iter().enumerate() {
            match position.checked_sub(1) {
                None => writeln!(f, "\nThe winner, where it changed")?,
                Some(last) if self.excerpt[last].0 + 1 < *number => writeln!(f, "    ...")?,
                Some(_) => {}
            }
            let line = format!("{number:7}  {}", Printable(text.replace('\t', "    ")));
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }

    fn search(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Tally { tried, differed, ran_away, failed, .. } = self.candidates;
        let ending = match self.ending {
            Ending::Settled => "no more gained",
            Ending::Time => "the time was up (--time)",
            Ending::Count => "the limit (--candidates)",
            Ending::Interrupted => "interrupted",
        };
        let plural = if tried == 1 { "" } else { "s" };
        writeln!(f, "\nTried {} candidate{plural}, until {ending}.", Grouped(tried))?;
        let counts =
            [(differed, "for other results"), (ran_away, "that ran away"), (failed, "that failed")];
        let counts = counts.iter().filter(|it| it.0 > 0);
        let counts =
            Vec::from_iter(counts.map(|&(count, why)| format!("{} {why}", Grouped(count))));
        if !counts.is_empty() {
            writeln!(f, "Rejected {}:", counts.join(", "))?;
        }
        for Rejected { choices, reason, .. } in self.rejected.iter().take(SHOWN_REJECTIONS) {
            writeln!(f, "  {}: {}", Printable(choices), Printable(reason))?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{}", Printable(note)))
    }
}

impl Display for Tuning {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}: ", Printable(&self.program), Printable(&self.conditions.cpu))?;
        let (before, after) = (Cycles(self.baseline.cycles), Cycles(self.winner.cycles));
        let unit = match self.timed_as {
            TimedAs::Program => "cycles",
            TimedAs::Snippet => "cycles per iteration",
        };
        if self.gains.is_empty() {
            writeln!(f, "nothing beat the baseline's {before} {unit}")?;
        } else {
            let (speedup, change) = (self.speedup, 100.0 * (1.0 / self.speedup - 1.0));
            writeln!(f, "{speedup:.2}x faster, {after} {unit} against {before} ({change:+.2}%)")?;
            self.explanation(f)?;
        }
        self.search(f)?;
        self.command
            .iter()
            .try_for_each(|it| writeln!(f, "\nTo run the winner:\n  {}", Printable(it)))
    }
}
