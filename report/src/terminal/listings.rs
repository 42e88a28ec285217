//! Annotated disassembly and source.

use super::{Shown, heads, short};
use crate::columns::{Overflow, Row, columns, columns_and_notes};
use crate::names::Title;
use crate::text::{Mean, clipped, ratio};
use crate::{Flow, Grouped, Instruction, LineRow, Listing, Printable, Share, SourceFile};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Formatter};

const BRIEF_INSTRUCTIONS: usize = 48;
const BRIEF_LINES: usize = 16;
/// Less than this share of an instruction's cycles or runs is not worth a remark.
const NOTABLE: f64 = 0.05;
/// A gap of up to so many lines between two that are shown is filled.
const SHORT_GAP: u32 = 2;

impl SourceFile {
    /// What follows its path in a listing.
    pub(crate) fn warning(&self) -> &'static str {
        match self {
            Self { is_newer: true, .. } => " (changed since the program was built)",
            _ if self.lines.is_empty() => " (not found)",
            _ => "",
        }
    }
}

impl Shown<'_> {
    /// An instruction's stalls that are worth a remark, the longest first.
    pub(crate) fn notable_stalls<'i>(&self, one: &'i Instruction) -> Vec<&'i Share> {
        let mut stalls: Vec<_> = self
            .details()
            .stalls(one)
            .filter(|share| ratio(share.cycles, one.cycles.max(one.executions)) >= NOTABLE)
            .collect();
        stalls.sort_by_key(|share| Reverse(share.cycles));
        stalls
    }

    /// How often it misses, is mispredicted and is taken, where that is worth a remark.
    pub(crate) fn notable_rates(one: &Instruction) -> impl Iterator<Item = String> {
        let taken = if one.flow == Flow::Branch { one.taken } else { 0 };
        let rates = [(one.data_misses, "miss"), (one.mispredicted, "wrong"), (taken, "taken")];
        let rates = rates.into_iter().map(|(count, name)| (ratio(count, one.executions), name));
        rates
            .filter(|rate| rate.0 >= NOTABLE)
            .map(|(rate, name)| format!("{:.0}% {name}", 100.0 * rate))
    }

    /// Whether a file's lines would only repeat their instructions.
    pub(crate) fn is_assembly(&self, file: usize) -> bool {
        [".s", ".S"].iter().any(|end| self.details().files[file].path.ends_with(end))
    }

    /// An instruction's stalls for each run with what they waited for, then its misses.
    fn remarks(&self, one: &Instruction) -> String {
        let stalls = self.notable_stalls(one).into_iter().map(|share| {
            let awaited = share.awaited.map(|index| self.details().instructions[index].address);
            let awaited =
                awaited.map(|address| format!(" <- {}", short(address))).unwrap_or_default();
            format!(
                "{} {}{awaited}",
                Mean(share.cycles, one.executions.max(1)),
                self.cause(share.cause)
            )
        });
        stalls.chain(Self::notable_rates(one)).collect::<Vec<_>>().join(", ")
    }

    /// The line of source that introduces an instruction.
    pub(crate) fn quotation(&self, one: &Instruction, (file, line): (usize, u32)) -> String {
        let inlined = self
            .details()
            .places_of(one)
            .find(|place| place.line > 0)
            .and_then(|place| place.inlined.as_ref());
        let function =
            inlined.map(|call| format!(" in {}", Title(&crate::bare_name(&call.function), 32)));
        let text =
            self.details().files[file].lines.get(&line).map(|text| text.trim().replace('\t', " "));
        let (name, function, text) =
            (self.line_name((file, line)), function.unwrap_or_default(), text.unwrap_or_default());
        format!("{name}{function}  {}", Printable(text))
    }

    pub(super) fn code(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (profiled, all) = (self.selection.profiled, &self.details().instructions);
        let listings = self.selection.hot_code(self.length.limit(BRIEF_INSTRUCTIONS));
        let shown = self.share(listings.iter().map(|listing| listing.cycles).sum());
        writeln!(
            f,
            "Code with {shown} of the cycles (cycles are per run; <- is what a stall waited for)"
        )?;
        for Listing { function, instructions, .. } in listings {
            let function = &profiled.record.functions[function];
            let object = function.address.map(|_| format!(" in {}", clipped(&function.object, 24)));
            let (name, object) = (Title(&function.name, 60), object.unwrap_or_default());
            writeln!(f, "\n{name}{object}: {}", self.share(function.cycles))?;
            let mut rows = Vec::from(
                heads(["share", "runs", "cycles", "address", "instruction", ""]).map(Row::Cells),
            );
            let (mut quoted, mut next) = (FxHashSet::default(), None);
            for one in instructions.iter().map(|&index| &all[index]) {
                if next.replace(one.end()).is_some_and(|next| next < one.address) {
                    rows.push(Row::Note(3, "...".to_owned()));
                    quoted.clear();
                }
                if let Some(line) = self
                    .details()
                    .line_of(one)
                    .filter(|&line| !self.is_assembly(line.0) && quoted.insert(line))
                {
                    rows.push(Row::Note(3, self.quotation(one, line)));
                }
                rows.push(Row::Cells([
                    if one.cycles > 0 { self.share(one.cycles) } else { String::new() },
                    Grouped(one.executions).to_string(),
                    Mean(one.cycles, one.executions).to_string(),
                    short(one.address),
                    self.text(one, 34),
                    self.remarks(one),
                ]));
            }
            columns_and_notes(f, b">>>><<", &rows, Overflow::Wrap)?;
        }
        Ok(())
    }

    pub(super) fn source(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let rows = self.selection.lines();
        let unplaced = rows.iter().find(|row| row.line.is_none()).map(|row| row.figures.cycles);
        let placed = || rows.iter().filter_map(|row| Some((row.line?, row)));
        let limit = self.length.limit(BRIEF_LINES).unwrap_or(usize::MAX);
        let mut files = IndexMap::<usize, Vec<u32>>::new();
        placed()
            .take(limit)
            .for_each(|((file, line), _)| files.entry(file).or_default().push(line));
        let figures: BTreeMap<_, _> = placed().collect();
        writeln!(f, "Source lines (<- is the line that a stall waited for)")?;
        for (index, mut lines) in files {
            let file = &self.details().files[index];
            writeln!(f, "\n{}{}", Printable(&file.path), file.warning())?;
            lines.sort_unstable();
            let text = |line| {
                file.lines.get(&line).map_or_else(String::new, |text| text.replace('\t', "    "))
            };
            let indents =
                lines.iter().filter_map(|&line| text(line).find(|character| character != ' '));
            let indent = indents.min().unwrap_or(0);
            let mut rows = Vec::from(
                heads(["share", "cycles", "runs", "main stall", "line", ""]).map(Row::Cells),
            );
            for (position, group) in lines.chunk_by(|a, b| b - a <= SHORT_GAP + 1).enumerate() {
                rows.extend((position > 0).then(|| Row::Note(4, "...".to_owned())));
                for line in group[0]..=group[group.len() - 1] {
                    let [share, cycles, runs, stall] = figures
                        .get(&(index, line))
                        .map(|row| self.line_cells(row))
                        .unwrap_or_default();
                    let text = text(line);
                    let spare = text.find(|character| character != ' ').unwrap_or(0).min(indent);
                    let text = Printable(&text[spare..]).to_string();
                    rows.push(Row::Cells([share, cycles, runs, stall, line.to_string(), text]));
                }
            }
            columns_and_notes(f, b">>><><", &rows, Overflow::Cut)?;
        }
        match unplaced.filter(|&cycles| cycles > 0) {
            Some(cycles) => {
                writeln!(f, "\nCode with no line; build it with -g")?;
                columns(f, b">>", [[self.share(cycles), Grouped(cycles).to_string()]])
            }
            None => Ok(()),
        }
    }

    fn line_cells(&self, row: &LineRow) -> [String; 4] {
        let LineRow { line, figures, executions, awaited } = row;
        let mut stall = self.main_stall(figures);
        if let Some((file, number)) = awaited.filter(|_| !stall.is_empty()) {
            let is_here = line.is_some_and(|line| line.0 == file);
            stall += &format!(
                " <- {}",
                if is_here { number.to_string() } else { self.line_name((file, number)) }
            );
        }
        [
            self.share(figures.cycles),
            Grouped(figures.cycles).to_string(),
            Grouped(*executions).to_string(),
            stall,
        ]
    }
}
