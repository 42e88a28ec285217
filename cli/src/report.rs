//! `cyclade report`, and the options that show or export a profile straight from a run.

use crate::Result;
use crate::options::count;
use crate::output::{OutputFile, print_report};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use cyclade::report::{Export, Length, Selection, Shown, View};
use cyclade::{Depth, Measure, Record, Window, WindowStart};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  cyclade run --stacks --profile profile.json ./a.out input.txt
  cyclade report profile.json
  cyclade report profile.json --html profile.html
  cyclade report profile.json --show code,source --only kernel
  cyclade report profile.json --callgrind callgrind.out --csv profile.csv";

const HEADING: &str = "Views and exports";

/// Show or export a profile that `cyclade run --profile` has saved
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The saved profile
    file: PathBuf,

    /// Refuse the profile unless it was recorded for this build of a program or library
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,

    #[command(flatten)]
    views: ViewOptions,
}

fn view() -> impl TypedValueParser<Value = View> {
    let names = View::ALL.map(|(_, name, summary)| PossibleValue::new(name).help(summary));
    PossibleValuesParser::new(names)
        .map(|given| View::ALL.iter().find(|row| row.1 == given).expect("it is possible").0)
}

/// Chooses views and exports.
#[derive(clap::Args)]
pub struct ViewOptions {
    /// Show these views
    #[arg(long, value_name = "VIEW,...", value_parser = view(), value_delimiter = ',', help_heading = HEADING)]
    show: Vec<View>,

    /// Show only this function and its inlined copies, in full
    #[arg(long, value_name = "FUNCTION", help_heading = HEADING)]
    only: Option<String>,

    /// Show about this many rows of each view, or `all`
    #[arg(long, value_name = "N", value_parser = length, help_heading = HEADING)]
    top: Option<Length>,

    /// Write one HTML page with the main views; a run then follows calls and traces a window
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    html: Option<PathBuf>,

    /// Export for KCachegrind and callgrind_annotate
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    callgrind: Option<PathBuf>,

    /// Export folded call stacks, for flame graphs
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    folded: Option<PathBuf>,

    /// Export the traced window for the Konata pipeline viewer
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    konata: Option<PathBuf>,

    /// Export a row for each instruction
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    csv: Option<PathBuf>,
}

fn length(text: &str) -> std::result::Result<Length, &'static str> {
    match count(text) {
        _ if text == "all" => Ok(Length::Full),
        Ok(rows @ 1..) => Ok(Length::Rows(rows as usize)),
        _ => Err("expected a number from 1, or `all`"),
    }
}

/// What a file holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Contents {
    Record,
    Profile,
    Page,
    Export(Export),
}

/// The views to show and the files to write, which are known to be writable.
pub struct Outputs {
    views: Vec<View>,
    only: Option<String>,
    length: Length,
    files: Vec<(Contents, OutputFile)>,
}

impl ViewOptions {
    /// Checks the exports, and the files for the record with and without its profile.
    pub fn check(self, [json, profile]: [Option<PathBuf>; 2], inputs: &[&Path]) -> Result<Outputs> {
        let wanted = [
            (Contents::Record, json),
            (Contents::Profile, profile),
            (Contents::Page, self.html),
            (Contents::Export(Export::Callgrind), self.callgrind),
            (Contents::Export(Export::Folded), self.folded),
            (Contents::Export(Export::Konata), self.konata),
            (Contents::Export(Export::Csv), self.csv),
        ];
        let mut files = Vec::<(_, OutputFile)>::new();
        for (format, path) in wanted.into_iter().filter_map(|(format, path)| Some((format, path?)))
        {
            let file = OutputFile::check(&path, inputs.iter().copied())?;
            file.check_apart(files.iter().map(|(_, other)| other))?;
            files.push((format, file));
        }
        let mut views = self.show;
        let has_page = files.iter().any(|(contents, _)| *contents == Contents::Page);
        if views.is_empty() && self.only.is_some() && !has_page {
            views = vec![View::Loops, View::Code];
        }
        let length =
            self.top.unwrap_or(if self.only.is_some() { Length::Full } else { Length::Brief });
        Ok(Outputs { views, only: self.only, length, files })
    }
}

impl Outputs {
    /// The files that will be written.
    pub fn files(&self) -> impl Iterator<Item = &OutputFile> + Clone {
        self.files.iter().map(|(_, file)| file)
    }

    /// What a run must record for them.
    pub fn needs(&self) -> Measure {
        let wants = |views: &[View], exports: &[Export]| {
            self.writes(Contents::Page)
                || self.views.iter().any(|view| views.contains(view))
                || exports.iter().any(|&format| self.writes(Contents::Export(format)))
        };
        let lines = [View::Loops, View::Code, View::Source, View::Misses];
        let has_lines = self.writes(Contents::Profile)
            || self.only.is_some()
            || wants(&lines, &[Export::Callgrind, Export::Csv]);
        let least = if self.views.is_empty() { Depth::Totals } else { Depth::Instructions };
        let window = Window { start: WindowStart::Measured, length: crate::measure::USUAL_WINDOW };
        Measure {
            depth: if has_lines { Depth::Sources } else { least },
            stacks: wants(&[View::Functions, View::Calls], &[Export::Callgrind, Export::Folded]),
            window: wants(&[View::Timeline, View::Trace], &[Export::Konata]).then_some(window),
            ..Measure::default()
        }
    }

    fn writes(&self, wanted: Contents) -> bool {
        self.files.iter().any(|(contents, _)| *contents == wanted)
    }

    /// Shows `views` if nothing else has a use for a profile.
    pub fn fall_back_on(&mut self, views: impl IntoIterator<Item = (View, bool)>) {
        if self.needs() == Measure::default() {
            self.views.extend(views.into_iter().filter_map(|(view, suits)| suits.then_some(view)));
        }
    }

    fn selection<'a>(&self, record: &'a Record) -> Result<Selection<'a>> {
        let profiled = record.profiled()?;
        Ok(self.only.as_ref().map_or_else(|| Ok(profiled.all()), |name| profiled.only(name))?)
    }

    /// The text of the views, with an empty line between two.
    pub fn text(&self, record: &Record) -> Result<String> {
        if self.views.is_empty() {
            return Ok(String::new());
        }
        let selection = &self.selection(record)?;
        let texts = self
            .views
            .iter()
            .map(|&view| Shown { selection, view, length: self.length }.to_string());
        Ok(texts.collect::<Vec<_>>().join("\n"))
    }

    /// Writes the files. One that fails does not keep the others from being written.
    pub fn write(&self, record: &Record) -> Result<()> {
        let results = self.files.iter().map(|(format, file)| {
            let text = match *format {
                Contents::Record if record.profile.is_some() => {
                    Record { profile: None, ..record.clone() }.to_json()
                }
                Contents::Record | Contents::Profile => record.to_json(),
                Contents::Page => self.selection(record)?.to_html(self.length),
                Contents::Export(format) => record.profiled()?.export(format)?,
            };
            file.write(text.as_bytes(), 0o666)
        });
        results.collect::<Vec<_>>().into_iter().collect()
    }
}

pub fn run(Arguments { file, program, views }: Arguments) -> Result<ExitCode> {
    let inputs: Vec<_> = [Some(&*file), program.as_deref()].into_iter().flatten().collect();
    let mut outputs = views.check([None, None], &inputs)?;
    let record = cyclade::read_profile(&file, program.as_deref())?;
    let details = record.profiled()?.details;
    outputs.fall_back_on([
        (View::Summary, true),
        (View::Calls, details.stacks.is_some()),
        (View::Loops, true),
        (View::Code, true),
        (View::Timeline, details.timeline.is_some()),
    ]);
    let text = outputs.text(&record)?;
    outputs.write(&record)?;
    print_report(text)?;
    Ok(ExitCode::SUCCESS)
}
