//! The files of a unit, places in them, and what is wrong there.

use crate::ir::Line;
use cyclade_assembler::{Diagnostic, Diagnostics, Location, Severity, Source};
use std::cell::RefCell;

/// A token's place, as offsets into all the files laid end to end, with their lines spliced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// Where it is written.
    pub spelled: u32,
    /// Where the outermost macro that it comes from is called. Otherwise the same.
    pub expanded: u32,
}

/// An error, which ends the unit.
#[derive(Debug)]
pub struct Fault(Box<(Origin, String, Option<String>)>);

pub type Result<T = ()> = std::result::Result<T, Fault>;

impl Origin {
    #[cold]
    pub fn fault(self, message: impl Into<String>) -> Fault {
        Fault(Box::new((self, message.into(), None)))
    }

    #[cold]
    pub fn fail<T>(self, message: impl Into<String>) -> Result<T> {
        Err(self.fault(message))
    }

    #[cold]
    pub fn unsupported<T>(self, what: &str) -> Result<T> {
        self.fail(format!("{what} is not supported"))
    }
}

impl Fault {
    pub fn help(mut self, help: Option<String>) -> Self {
        self.0.2 = help;
        self
    }
}

struct File {
    source: Source,
    start: u32,
    /// The offsets at which a backslash and a new line were taken out, each with the bytes that have
    /// gone up to there.
    splices: Vec<(u32, u32)>,
    /// Each `#line`: the first line that it governs, that line's number, and its file's name.
    renumberings: Vec<(u32, u32, u32)>,
    name: u32,
}

#[derive(Default)]
pub struct Sources {
    files: Vec<File>,
    end: u32,
    /// The names that lines are given.
    pub names: Vec<String>,
    warnings: RefCell<Diagnostics>,
}

impl Sources {
    /// Adds a file, and returns the offset of its start and its text with lines spliced.
    pub fn add(&mut self, source: Source) -> (u32, String) {
        let (start, name) = (self.end, self.name(source.name()));
        let (mut text, mut splices) = (String::with_capacity(source.text().len()), Vec::new());
        let mut read = 0;
        for line in source.text().split_inclusive('\n') {
            read += line.len();
            // As in gcc, spaces after the backslash do not count.
            let spliced = line.strip_suffix('\n').map(|line| line.trim_end_matches([' ', '\t']));
            let spliced = spliced.and_then(|line| line.strip_suffix('\\'));
            text.push_str(spliced.unwrap_or(line));
            splices.extend(spliced.map(|_| (text.len() as u32, (read - text.len()) as u32)));
        }
        self.end += text.len() as u32 + 1;
        self.files.push(File { source, start, splices, renumberings: Vec::new(), name });
        (start, text)
    }

    /// The bytes of all files.
    pub fn size(&self) -> u64 {
        self.end.into()
    }

    fn name(&mut self, name: &str) -> u32 {
        let known = self.names.iter().position(|known| known == name);
        known.unwrap_or_else(|| {
            self.names.push(name.to_owned());
            self.names.len() - 1
        }) as u32
    }

    /// The file that holds an offset, and the offset in its own text.
    fn find(&self, offset: u32) -> (usize, u32) {
        let index = self.files.partition_point(|file| file.start <= offset) - 1;
        let (file, offset) = (&self.files[index], offset - self.files[index].start);
        let earlier = &file.splices[..file.splices.partition_point(|&(at, _)| at <= offset)];
        (index, offset + earlier.last().map_or(0, |&(_, gone)| gone))
    }

    /// The line that a token counts as being on.
    pub fn line(&self, origin: Origin) -> Line {
        let (index, offset) = self.find(origin.expanded);
        let (file, line) = (&self.files[index], self.files[index].source.line_at(offset));
        match file.renumberings[..file.renumberings.partition_point(|&(first, ..)| first <= line)]
            .last()
        {
            Some(&(first, number, name)) => {
                Line { file: name, number: number.saturating_add(line - first) }
            }
            None => Line { file: file.name, number: line },
        }
    }

    /// Numbers the line after `origin`, and perhaps names its file.
    pub fn renumber(&mut self, origin: Origin, number: u32, name: Option<&str>) {
        let name = name.map(|name| self.name(name)).unwrap_or(self.line(origin).file);
        let (index, offset) = self.find(origin.expanded);
        let file = &mut self.files[index];
        let first = file.source.line_at(offset) + 1;
        file.renumberings.retain(|&(earlier, ..)| earlier < first);
        file.renumberings.push((first, number, name));
    }

    fn locate(&self, offset: u32) -> Location {
        let (index, start) = self.find(offset);
        let source = &self.files[index].source;
        let rest = source.text().get(start as usize..).unwrap_or_default();
        source.location(start..start + super::lex::token_length(rest).1 as u32)
    }

    fn describe(&self, severity: Severity, Fault(details): Fault) -> Diagnostic {
        let (origin, message, help) = *details;
        let call = (origin.expanded != origin.spelled).then(|| self.locate(origin.expanded));
        Diagnostic { severity, message, location: Some(self.locate(origin.spelled)), call, help }
    }

    pub fn warn(&self, origin: Origin, message: impl Into<String>) {
        self.warnings.borrow_mut().push(self.describe(Severity::Warning, origin.fault(message)));
    }

    /// A result with the warnings, or the warnings with its error.
    pub fn conclude<T>(
        &self,
        result: Result<T>,
    ) -> std::result::Result<(T, Diagnostics), Diagnostics> {
        let mut all = self.warnings.take();
        match result {
            Ok(value) => Ok((value, all)),
            Err(fault) => {
                all.push(self.describe(Severity::Error, fault));
                Err(all)
            }
        }
    }
}
