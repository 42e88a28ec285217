//! The views that are tables of the costliest few.

use super::{Shown, heads, short};
use crate::columns::{Overflow, Row, columns_and_notes};
use crate::names::Title;
use crate::text::{Mean, clipped, percent};
use crate::{CallRow, FunctionRow, Grouped, Instruction, Loop};
use std::cmp::Reverse;
use std::fmt::{self, Formatter};

const BRIEF_ROWS: usize = 12;
const BRIEF_MISSES: usize = 6;
const BRIEF_CALLS: usize = 30;
/// Deeper calls are indented no further.
const MOST_INDENTED: usize = 32;

impl Shown<'_> {
    /// Writes a table of the first of `items`, and says how many are left.
    fn table<T, const N: usize>(
        &self,
        f: &mut Formatter<'_>,
        (alignment, names): (&[u8; N], [&str; N]),
        (items, brief): (&[T], usize),
        row: impl Fn(&T) -> [String; N],
    ) -> fmt::Result {
        if items.is_empty() {
            return writeln!(f, "  none");
        }
        let count = self.length.limit(brief).unwrap_or(usize::MAX).min(items.len());
        let rows = heads(names).into_iter().chain(items[..count].iter().map(row));
        columns_and_notes(f, alignment, &Vec::from_iter(rows.map(Row::Cells)), Overflow::Cut)?;
        match items.len() - count {
            0 => Ok(()),
            left => writeln!(f, "  and {} more", Grouped(left as u64)),
        }
    }

    fn title(&self, function: usize, width: usize) -> String {
        Title(&self.selection.profiled.record.functions[function].name, width).to_string()
    }

    /// An instruction's function and, if it fits, its line.
    pub(crate) fn whereabouts(&self, instruction: &Instruction, width: usize) -> String {
        let line =
            self.details().line_of(instruction).map(|line| format!(" {}", self.line_name(line)));
        let line = line.filter(|line| line.len() <= width * 2 / 3).unwrap_or_default();
        self.title(instruction.function, width - line.len()) + &line
    }

    pub(super) fn functions(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (rows, has_stacks) = (self.selection.functions(), self.details().stacks.is_some());
        let hint = if has_stacks { "" } else { " (run with --stacks for inclusive cycles)" };
        writeln!(f, "Functions{hint}")?;
        let inclusive = if has_stacks { "inclusive" } else { "" };
        let names = ["self cycles", "", inclusive, "", "calls", "main stall", "function"];
        self.table(f, (b">>>>><<", names), (&rows, BRIEF_ROWS), |row| {
            let FunctionRow { function, figures, inclusive } = row;
            [
                Grouped(figures.cycles).to_string(),
                self.share(figures.cycles),
                inclusive.map(|cycles| Grouped(cycles).to_string()).unwrap_or_default(),
                inclusive.map(|cycles| self.share(cycles)).unwrap_or_default(),
                Grouped(self.selection.profiled.record.functions[*function].calls).to_string(),
                self.main_stall(figures),
                self.title(*function, if has_stacks { 32 } else { 52 }),
            ]
        })
    }

    pub(super) fn calls(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "Calls")?;
        let Some(mut rows) = self.selection.calls() else {
            return writeln!(f, "  none were followed; run with --stacks");
        };
        // A caller is at least as costly as its callees and comes first, so it is kept with them.
        let mut order = Vec::from_iter(0..rows.len());
        order.sort_by_key(|&index| Reverse(rows[index].inclusive));
        let shown = self.length.limit(BRIEF_CALLS).unwrap_or(usize::MAX).min(rows.len());
        order[..shown].sort_unstable();
        rows = order.into_iter().map(|index| rows[index]).collect();
        let names = ["inclusive", "", "self", "function"];
        self.table(f, (b">>><", names), (&rows, BRIEF_CALLS), |row| {
            let CallRow { function, depth, cycles, inclusive } = *row;
            let indent = " ".repeat(depth.min(MOST_INDENTED));
            let name = self.title(function, 66 - indent.len());
            [
                Grouped(inclusive).to_string(),
                self.share(inclusive),
                self.share(cycles),
                indent + &name,
            ]
        })
    }

    pub(super) fn loops(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "Loops (per iteration; * includes inner loops, + leaves out callees)")?;
        let loops = self.selection.loops();
        let whole = if self.details().stacks.is_some() { "inclusive" } else { "" };
        let names =
            ["share", "iterations", "per entry", "cycles", "", whole, "main stall", "head", ""];
        self.table(f, (b">>>><><<<", names), (&loops, BRIEF_ROWS), |row| {
            let Loop { head, figures, iterations, entries, .. } = row;
            let head = &self.details().instructions[*head];
            let flags = [(row.inner_cycles > 0, '*'), (row.has_calls, '+')];
            [
                self.share(figures.cycles),
                Grouped(*iterations).to_string(),
                Mean(*iterations, *entries).to_string(),
                Mean(figures.cycles, *iterations).to_string(),
                flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect(),
                (row.callee_cycles.filter(|&cycles| cycles > 0))
                    .map(|cycles| Mean(figures.cycles + cycles, *iterations).to_string())
                    .unwrap_or_default(),
                self.main_stall(figures),
                short(head.address),
                self.whereabouts(head, if whole.is_empty() { 36 } else { 24 }),
            ]
        })
    }

    pub(super) fn misses(&self, f: &mut Formatter<'_>) -> fmt::Result {
        type Count = fn(&Instruction) -> u64;
        let kinds: [(&str, Count); 3] = [
            ("Data cache misses", |one| one.data_misses),
            ("Instruction cache misses", |one| one.fetch_misses),
            ("Mispredictions", |one| one.mispredicted),
        ];
        for (index, (title, count)) in kinds.into_iter().enumerate() {
            writeln!(f, "{}{title}", if index > 0 { "\n" } else { "" })?;
            let names = ["count", "of runs", "address", "instruction", ""];
            self.table(
                f,
                (b">>><<", names),
                (&self.selection.worst(count), BRIEF_MISSES),
                |&index| {
                    let one = &self.details().instructions[index];
                    [
                        Grouped(count(one)).to_string(),
                        percent(count(one), one.executions),
                        short(one.address),
                        self.text(one, 28),
                        self.whereabouts(one, 36),
                    ]
                },
            )?;
        }
        Ok(())
    }

    pub(super) fn mix(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "Instruction mix")?;
        let names = ["", "executed", "", "cycles", "", "each", "main stall"];
        let all = self.selection.profiled.record.instructions;
        self.table(
            f,
            (b"<>>>>><", names),
            (&self.selection.mix(), 2 * BRIEF_ROWS),
            |(name, figures)| {
                [
                    clipped(name, 20),
                    Grouped(figures.instructions).to_string(),
                    percent(figures.instructions, all),
                    Grouped(figures.cycles).to_string(),
                    self.share(figures.cycles),
                    Mean(figures.cycles, figures.instructions).to_string(),
                    self.main_stall(figures),
                ]
            },
        )
    }
}
