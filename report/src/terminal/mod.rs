//! The views of a profile, for a terminal of 100 columns.

mod listings;
mod tables;
mod timeline;

use crate::text::{clipped, percent};
use crate::{Details, Figures, Instruction, Selection, Summary};
use std::fmt::{self, Display, Formatter};

/// A way of looking at a profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// The totals, as after a run.
    Summary,
    /// Functions, with their own and their inclusive cycles.
    Functions,
    /// The tree of calls.
    Calls,
    /// Loops, with their cycles per iteration.
    Loops,
    /// Annotated disassembly.
    Code,
    /// Annotated source.
    Source,
    /// The instructions that miss the caches or are mispredicted.
    Misses,
    /// Executions by mnemonic.
    Mix,
    /// The traced window as a pipeline chart.
    Timeline,
    /// The traced window as a list.
    Trace,
}

impl View {
    /// Every view, with its name and a few words on it.
    pub const ALL: [(Self, &str, &str); 10] = [
        (Self::Summary, "summary", "The totals"),
        (Self::Functions, "functions", "Self and inclusive cycles"),
        (Self::Calls, "calls", "The tree of calls"),
        (Self::Loops, "loops", "Cycles per iteration"),
        (Self::Code, "code", "Annotated disassembly"),
        (Self::Source, "source", "Annotated source lines"),
        (Self::Misses, "misses", "Cache misses and mispredictions by instruction"),
        (Self::Mix, "mix", "Executions by mnemonic"),
        (Self::Timeline, "timeline", "The traced window as a pipeline chart"),
        (Self::Trace, "trace", "The traced window as a list"),
    ];
}

/// How much of a view is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// Its hot parts.
    Brief,
    /// About so many rows.
    Rows(usize),
    /// Everything.
    Full,
}

impl Length {
    pub(crate) fn limit(self, brief: usize) -> Option<usize> {
        match self {
            Self::Brief => Some(brief),
            Self::Rows(rows) => Some(rows),
            Self::Full => None,
        }
    }
}

/// Displays one view.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Shown<'a> {
    pub selection: &'a Selection<'a>,
    pub view: View,
    pub length: Length,
}

impl Display for Shown<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.view {
            View::Summary => Summary { record: self.selection.profiled.record, causes: &[] }.fmt(f),
            View::Functions => self.functions(f),
            View::Calls => self.calls(f),
            View::Loops => self.loops(f),
            View::Code => self.code(f),
            View::Source => self.source(f),
            View::Misses => self.misses(f),
            View::Mix => self.mix(f),
            View::Timeline => self.timeline(f),
            View::Trace => self.trace(f),
        }
    }
}

/// The low digits of an address, which are enough to tell neighbours apart.
fn short(address: u64) -> String {
    format!("{:05x}", address & 0xf_ffff)
}

fn heads<const N: usize>(names: [&str; N]) -> [[String; N]; 1] {
    [names.map(str::to_owned)]
}

impl<'a> Shown<'a> {
    fn details(&self) -> &'a Details {
        self.selection.profiled.details
    }

    /// `cycles` as a share of all that were measured.
    fn share(&self, cycles: u64) -> String {
        percent(cycles, self.selection.profiled.record.cycles)
    }

    fn cause(&self, cause: usize) -> String {
        clipped(&self.details().causes[cause].key, 20)
    }

    /// The main stall of some instructions, with its share of their cycles.
    fn main_stall(&self, figures: &Figures) -> String {
        let stall = figures
            .main_stall(self.details())
            .filter(|&(_, cycles)| cycles >= figures.cycles / 100);
        stall.map_or_else(String::new, |(cause, cycles)| {
            format!("{:3.0}% {}", 100.0 * cycles as f64 / figures.cycles as f64, self.cause(cause))
        })
    }

    /// A line as `file.c:12`.
    fn line_name(&self, (file, line): (usize, u32)) -> String {
        let path = &self.details().files[file].path;
        format!("{}:{line}", clipped(path.rsplit('/').next().unwrap_or(path), 20))
    }

    /// An instruction's text in at most `width` characters, with a nearby target [`short`].
    fn text(&self, instruction: &Instruction, width: usize) -> String {
        let mut text = self.selection.profiled.text_of(instruction);
        if let Some(target) = instruction.target.filter(|_| text == instruction.text) {
            text = instruction.retargeted(&short(target)).unwrap_or(text);
        }
        clipped(&text, width)
    }
}
