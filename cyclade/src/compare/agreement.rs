//! Whether two variants have the same results.

use super::Expectations;
use super::capture::{KEPT_BYTES, Remains, unreadable};
use crate::output::STREAMS;
use crate::{Error, FileChange, Grouped, Record};
use cyclade_report::{Agreement, Check, Digest, Mismatch};
use indexmap::IndexSet;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::str::FromStr;

/// A longer line is compared in pieces.
const LINE_BYTES: u64 = 1 << 20;
/// The bytes of a line that are quoted before and after its first difference.
const QUOTED: (usize, usize) = (40, 40);

/// How the system calls and the instructions that read a clock start.
const CLOCK_READERS: &[&str] = &[
    "clock_gettime",
    "gettimeofday",
    "time",
    "getrusage",
    "osf_gettimeofday",
    "osf_getrusage",
    "perf_event_open",
    "rpcc",
    "rdcycle",
    "rdtime",
    "rdinstret",
];
/// The operand of an instruction that reads the SPU's decrementer.
const DECREMENTER: &str = "$ch8";

/// A regular expression.
#[derive(Clone, Debug)]
pub struct Pattern(regex_lite::Regex);

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse().map(Self).map_err(|error| error.to_string())
    }
}

/// A variant that has run, now or earlier.
pub struct Finished {
    pub record: Record,
    pub remains: Option<Remains>,
}

impl Finished {
    pub fn saved(record: Record) -> Self {
        Self { record, remains: None }
    }

    /// Whether it left nothing to compare but its status.
    pub fn is_silent(&self) -> bool {
        self.record.output.as_ref().is_some_and(|streams| streams.is_empty())
            && self.remains.as_ref().is_some_and(|remains| remains.files.is_empty())
    }

    pub fn has_read_a_clock(&self) -> bool {
        let is_reader = |name: &str| CLOCK_READERS.iter().any(|start| name.starts_with(start));
        let Record { run, functions, profile, .. } = &self.record;
        // A dynamic linker times itself, and prints nothing of that.
        let all = profile.iter().flat_map(|details| &details.instructions);
        let mut own = all.filter(|one| !functions[one.function].object.starts_with("ld-"));
        run.system_calls.keys().any(|name| is_reader(name))
            || own.any(|one| is_reader(&one.text) || one.text.ends_with(DECREMENTER))
    }
}

/// Reads a stream a line at a time.
struct Lines<R> {
    reader: BufReader<R>,
    /// Empty at the end.
    line: Vec<u8>,
    number: u64,
}

impl<R: Read> Lines<R> {
    fn new(reader: R) -> io::Result<Self> {
        let mut lines = Self { reader: BufReader::new(reader), line: Vec::new(), number: 1 };
        lines.advance().map(|()| lines)
    }

    fn advance(&mut self) -> io::Result<()> {
        self.number += u64::from(self.line.ends_with(b"\n"));
        self.line.clear();
        self.reader.by_ref().take(LINE_BYTES).read_until(b'\n', &mut self.line).map(drop)
    }

    /// The part of the line around the byte at `focus`.
    fn quote(&self, focus: usize) -> String {
        if self.line.is_empty() {
            return "(nothing more)".to_owned();
        }
        let (start, end) =
            (focus.saturating_sub(QUOTED.0), (focus + QUOTED.1).min(self.line.len()));
        let dots = |is_cut| if is_cut { "..." } else { "" };
        let text = String::from_utf8_lossy(&self.line[start..end]);
        // The newline is shown only where it is the difference.
        let text = text.strip_suffix('\n').filter(|_| focus + 1 != end).unwrap_or(&text);
        format!("{}{text}{}", dots(start > 0), dots(end < self.line.len()))
    }
}

fn describe_stream(digest: Option<&Digest>) -> String {
    digest.map_or_else(
        || "(nothing)".to_owned(),
        |digest| format!("({} bytes with the hash {})", Grouped(digest.bytes), digest.xxh128),
    )
}

fn describe_file(change: Option<&FileChange>) -> String {
    match change {
        None => "(not written)".to_owned(),
        Some(FileChange::File(_)) => "(written)".to_owned(),
        Some(FileChange::Link(target)) => format!("(a link to {})", target.display()),
        Some(FileChange::Directory) => "(a directory)".to_owned(),
        Some(FileChange::Removed) => "(removed)".to_owned(),
    }
}

impl Expectations {
    fn ignores(&self, line: &[u8]) -> bool {
        let text = String::from_utf8_lossy(line);
        let text = text.trim_end_matches(['\r', '\n']);
        !line.is_empty() && self.ignored_output.iter().any(|pattern| pattern.0.is_match(text))
    }

    /// The first line that differs and is not ignored.
    fn first_difference(
        &self,
        what: &str,
        readers: [impl Read; 2],
    ) -> io::Result<Option<Mismatch>> {
        let [old, new] = readers.map(Lines::new);
        let (mut old, mut new) = (old?, new?);
        loop {
            if old.line == new.line {
                if old.line.is_empty() {
                    return Ok(None);
                }
                old.advance()?;
                new.advance()?;
            } else if self.ignores(&old.line) {
                old.advance()?;
            } else if self.ignores(&new.line) {
                new.advance()?;
            } else {
                let focus = old.line.iter().zip(&new.line).take_while(|(a, b)| a == b).count();
                let sides = [old.quote(focus), new.quote(focus)];
                return Ok(Some(Mismatch { what: what.to_owned(), line: Some(old.number), sides }));
            }
        }
    }

    fn stream(&self, position: usize, pair: [&Finished; 2]) -> io::Result<Option<Mismatch>> {
        let what = STREAMS[position];
        let digests = pair.map(|one| one.record.output.as_ref()?.get(what));
        if digests[0] == digests[1] {
            return Ok(None);
        }
        if let [Some(old), Some(new)] = pair.map(|one| one.remains.as_ref()) {
            let (mut old, mut new) = (old.written.lock(), new.written.lock());
            let readers = [old.streams[position].reader()?, new.streams[position].reader()?];
            let found = self.first_difference(what, readers)?;
            if found.is_some() || digests.iter().flatten().all(|digest| digest.bytes <= KEPT_BYTES)
            {
                return Ok(found);
            }
        }
        Ok(Some(Mismatch {
            what: what.to_owned(),
            line: None,
            sides: digests.map(describe_stream),
        }))
    }

    fn files(&self, pair: [&Remains; 2]) -> io::Result<Vec<Mismatch>> {
        let paths: BTreeSet<_> = pair.iter().flat_map(|one| one.files.keys()).collect();
        let mismatches = paths.into_iter().map(|path| {
            let what = format!("file {}", path.display());
            match pair.map(|one| one.files.get(path)) {
                [Some(FileChange::File(old)), Some(FileChange::File(new))] => {
                    self.first_difference(&what, [File::open(old)?, File::open(new)?])
                }
                [old, new] if old == new => Ok(None),
                changes => {
                    Ok(Some(Mismatch { what, line: None, sides: changes.map(describe_file) }))
                }
            }
        });
        mismatches.filter_map(Result::transpose).collect()
    }

    pub(crate) fn agreement(&self, pair: [&Finished; 2]) -> Result<Agreement, Error> {
        let exits = pair.map(|one| one.record.run.exit);
        let mut mismatches = Vec::from_iter((exits[0] != exits[1]).then(|| Mismatch {
            what: "exit".to_owned(),
            line: None,
            sides: exits.map(|exit| exit.to_string()),
        }));
        let is_unknown = pair.iter().any(|one| one.record.output.is_none());
        for position in (0..STREAMS.len()).filter(|_| !is_unknown) {
            mismatches.extend(self.stream(position, pair).map_err(unreadable)?);
        }
        if let [Some(old), Some(new)] = pair.map(|one| one.remains.as_ref()) {
            mismatches.extend(self.files([old, new]).map_err(unreadable)?);
        }
        Ok(Agreement { mismatches, is_unknown })
    }

    /// What a reader of these results should know, each thing once.
    pub(super) fn notes<'a>(
        &self,
        results: impl Iterator<Item = ([&'a Finished; 2], &'a Agreement)>,
    ) -> Vec<String> {
        let notes: IndexSet<_> = results.flat_map(|(pair, it)| self.notes_on(pair, it)).collect();
        notes.into_iter().map(str::to_owned).collect()
    }

    fn notes_on(&self, pair: [&Finished; 2], agreement: &Agreement) -> Vec<&'static str> {
        let differs = agreement.mismatches.iter().any(|mismatch| mismatch.what != "exit");
        let is_checked = self.criteria.check == Check::Output;
        let is_saved = pair.iter().any(|one| one.remains.is_none());
        let is_timed = differs && is_checked && pair.iter().any(|one| one.has_read_a_clock());
        let ignores_lines = !self.ignored_output.is_empty();
        let notes = [
            (differs && !is_checked, "The outputs differ, which --check status allows."),
            (
                is_timed && !is_saved,
                "A guest read a clock. If it prints timings, use --ignore-output REGEX or --check status.",
            ),
            (
                is_timed && is_saved,
                "A guest read a clock. If it prints timings, use --check status.",
            ),
            (
                is_checked && agreement.is_unknown,
                "A saved record has no digest of its output, so only the exit status was compared.",
            ),
            (
                is_checked && is_saved && !agreement.is_unknown,
                "Saved records are compared by digests of their output, and not by the files written.",
            ),
            (
                differs && is_saved && ignores_lines,
                "A saved record does not hold its output, so --ignore-output does not apply to it.",
            ),
            (
                pair[0].record.part.is_some() != pair[1].record.part.is_some(),
                "A part of one run is being compared with the whole of another.",
            ),
        ];
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect()
    }
}
