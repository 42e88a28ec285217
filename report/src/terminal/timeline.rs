//! A traced window, as a chart and as a list.

use super::{Shown, heads, short};
use crate::chart::{Bar, LEGEND};
use crate::columns::{Overflow, Row, columns_and_notes};
use crate::names::Title;
use crate::text::clipped;
use crate::{Grouped, Step, Timeline};
use indexmap::IndexMap;
use std::fmt::{self, Formatter};

/// The cycles in one panel of a chart.
const PANEL_CYCLES: u64 = 30;
/// The most of its first instruction's wait that a panel shows.
const LEAD_CYCLES: u32 = 6;

impl<'a> Shown<'a> {
    /// Writes the title of a view of the window. Returns the window and the steps to show.
    fn window(
        &self,
        f: &mut Formatter<'_>,
        title: &str,
    ) -> Result<Option<(&'a Timeline, &'a [Step])>, fmt::Error> {
        writeln!(f, "{title}")?;
        match &self.details().timeline {
            None => writeln!(f, "  nothing was traced; run with --window").map(|()| None),
            Some(timeline) if timeline.steps.is_empty() => {
                writeln!(f, "  the run ended before the window").map(|()| None)
            }
            Some(timeline) => {
                let count = self.length.limit(usize::MAX).unwrap_or(usize::MAX);
                Ok(Some((timeline, &timeline.steps[..count.min(timeline.steps.len())])))
            }
        }
    }

    fn stalls(&self, step: &Step) -> Vec<String> {
        let mut totals = IndexMap::<usize, u64>::new();
        step.stalls
            .iter()
            .for_each(|&(cause, cycles)| *totals.entry(cause).or_default() += u64::from(cycles));
        totals
            .into_iter()
            .map(|(cause, cycles)| format!("{cycles} {}", self.cause(cause)))
            .collect()
    }

    pub(super) fn timeline(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some((timeline, steps)) = self.window(f, &format!("Timeline ({LEGEND})"))? else {
            return Ok(());
        };
        let (mut rows, mut origin, mut function) = (Vec::new(), None, None);
        for step in steps {
            let Step { issued, waited, latency, aftermath, .. } = *step;
            let code = &timeline.code[step.code];
            let start = match origin.filter(|origin| issued < origin + PANEL_CYCLES) {
                Some(start) => start,
                None => {
                    let start = *origin.insert(issued - u64::from(waited.min(LEAD_CYCLES)));
                    rows.push(Row::Note(1, format!("| cycle {}", Grouped(start))));
                    start
                }
            };
            if function.replace(&code.function) != Some(&code.function) && !code.function.is_empty()
            {
                rows.push(Row::Note(2, format!("{}:", Title(&code.function, 56))));
            }
            rows.push(Row::Cells([
                step.pipe.map(|pipe| clipped(&timeline.resources[pipe], 13)).unwrap_or_default(),
                Bar { issued: issued - start, waited, latency, aftermath }
                    .marks(PANEL_CYCLES as usize),
                short(code.address),
                clipped(&code.text, 28),
                self.stalls(step).join(", "),
            ]));
        }
        columns_and_notes(f, b"<<<<<", &rows, Overflow::Wrap)
    }

    pub(super) fn trace(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some((timeline, steps)) = self.window(f, "Trace")? else { return Ok(()) };
        let mut rows =
            Vec::from(heads(["number", "cycle", "address", "instruction", ""]).map(Row::Cells));
        let mut function = None;
        for (number, step) in (timeline.first..).zip(steps) {
            let code = &timeline.code[step.code];
            if function.replace(&code.function) != Some(&code.function) && !code.function.is_empty()
            {
                rows.push(Row::Note(2, format!("{}:", Title(&code.function, 64))));
            }
            let accesses = [("load", step.load), ("store", step.store)].into_iter();
            let accesses =
                accesses.filter_map(|(kind, address)| Some(format!("{kind} {:#x}", address?)));
            rows.push(Row::Cells([
                Grouped(number).to_string(),
                Grouped(step.issued).to_string(),
                format!("{:x}", code.address),
                clipped(&code.text, 48),
                accesses.chain(self.stalls(step)).collect::<Vec<_>>().join(", "),
            ]));
        }
        // A trace is for searching, so its lines stay whole.
        columns_and_notes(f, b">>><<", &rows, Overflow::Keep)
    }
}
