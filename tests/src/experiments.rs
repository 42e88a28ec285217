//! The studies in `examples/`: running them, checking their effects and writing their page.
//!
//! `examples/studies.toml` describes each, and the command that runs it is at the top of its source.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::process::succeed;
use crate::product::Record;
use crate::{Product, workspace};

/// Where the page is kept.
pub const PAGE: &str = "docs/experiments.md";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Book {
    introduction: String,
    chapter: Vec<Chapter>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Chapter {
    title: String,
    introduction: String,
    study: Vec<Study>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Study {
    title: String,
    /// Its source, from `examples/`.
    file: String,
    /// What the figures are for each of, and how many of those a run measures.
    per: (String, f64),
    /// The figure that the original gave, if it is not cycles.
    rate: Option<Rate>,
    /// The page shows what the command prints from these words on.
    output_from: Option<String>,
    variants: Vec<Variant>,
    explanation: String,
}

#[derive(Clone, Copy, Deserialize)]
enum Rate {
    #[serde(rename = "MIPS")]
    Mips,
    Seconds,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Variant {
    name: String,
    /// What was reported at the time.
    #[serde(default)]
    then: String,
    /// The range of its cycles over those of the first variant, or of the one that is `against`.
    ratio: Option<[f64; 2]>,
    against: Option<usize>,
    /// The same for its instructions.
    instructions: Option<[f64; 2]>,
    /// The range of its cycles for each thing that is measured.
    cycles: Option<[f64; 2]>,
}

/// What the studies came to.
#[derive(Debug, Default)]
pub struct Findings {
    /// The text of [`PAGE`].
    pub page: String,
    /// The effects that are not of the size that they should be, and the studies that did not run.
    pub surprises: Vec<String>,
}

/// The first command in `source`, with the ends of its lines.
fn command_in(source: &str) -> Option<String> {
    let is_margin = |letter: char| letter.is_whitespace() || "#|".contains(letter);
    let lines = source.lines().map(|line| line.trim_start_matches(is_margin));
    let mut command = String::new();
    for line in lines.skip_while(|line| !line.starts_with("cyclade ")) {
        command += line.trim_end_matches("*/").trim_end();
        if !line.ends_with('\\') {
            return Some(command);
        }
        command += "\n    ";
    }
    None
}

/// A figure to about three digits, or to all those before its point.
fn figure(value: f64) -> String {
    let decimals = [99.95, 9.995].iter().filter(|&&limit| value < limit).count();
    format!("{value:.decimals$}")
}

/// The cause whose cycles differ most.
fn main_change<'a>(old: &Record, new: &'a Record) -> &'a str {
    let change = |cause: &&String| {
        new.breakdown[*cause].abs_diff(old.breakdown.get(*cause).copied().unwrap_or(0))
    };
    new.breakdown.keys().filter(|cause| change(cause) > 0).max_by_key(change).map_or("", |it| it)
}

impl Study {
    fn source(&self) -> PathBuf {
        workspace::path("examples").join(&self.file)
    }

    /// The record of each variant, and what the command printed.
    fn run(&self, product: &Product, command: &str) -> Result<(Vec<Record>, String)> {
        let words =
            shlex::split(&command.replace("\\\n", "")).context("its command is badly quoted")?;
        let json = tempfile::NamedTempFile::new()?;
        let mut process = product.command();
        process.current_dir(self.source().with_file_name("")).arg(&words[1]).arg("--json");
        let outcome = succeed(process.arg(json.path()).args(&words[2..]))?;
        let all: serde_json::Value = serde_json::from_slice(&std::fs::read(json)?)?;
        let records = all.get("variants").cloned().unwrap_or_else(|| [all].into());
        let records: Vec<Record> = serde_json::from_value(records)?;
        ensure!(records.len() == self.variants.len(), "it has {} variants", records.len());
        ensure!(records.iter().all(|record| record.exit["code"] == 0), "its own check fails");
        Ok((records, outcome.text() + &outcome.stderr))
    }

    fn table(&self, records: &[Record], findings: &mut Findings) -> Result<()> {
        let (unit, count) = &self.per;
        let rate = match self.rate {
            Some(Rate::Mips) => "MIPS",
            Some(Rate::Seconds) => "Seconds",
            None => "",
        };
        let cycles = format!("Cycles per {unit}");
        let heading = ["", &cycles, "Instructions", "Ratio", "Changed most", rate, "Reported"];
        let mut rows = vec![heading.map(String::from)];
        for (position, (variant, record)) in self.variants.iter().zip(records).enumerate() {
            let against = variant.against.unwrap_or(0);
            let (each, ratio) = (
                record.cycles as f64 / count,
                record.cycles as f64 / records[against].cycles as f64,
            );
            ensure!(
                variant.ratio.is_some() || variant.cycles.is_some() || against == position,
                "{} has no range",
                variant.name
            );
            let shrinkage = record.instructions as f64 / records[against].instructions as f64;
            for (what, value, range) in [
                ("instructions", shrinkage, variant.instructions),
                ("ratio", ratio, variant.ratio),
                ("cycles", each, variant.cycles),
            ] {
                if let Some([least, most]) =
                    range.filter(|range| !(range[0]..=range[1]).contains(&value))
                {
                    let place = format!("{}, {}", self.file, variant.name);
                    findings
                        .surprises
                        .push(format!("{place}: {what} {value:.3}, not from {least} to {most}"));
                }
            }
            let (seconds, instructions) =
                (record.cycles as f64 / record.clock_hz as f64, record.instructions as f64);
            let cause = main_change(&records[against], record);
            rows.push([
                variant.name.clone(),
                figure(each),
                figure(instructions / count),
                match against {
                    _ if against == position => String::new(),
                    0 => format!("{ratio:.2}"),
                    _ => format!("{ratio:.2} of row {}", against + 1),
                },
                if cause.is_empty() { String::new() } else { format!("`{cause}`") },
                self.rate.map_or_else(String::new, |rate| match rate {
                    Rate::Mips => figure(instructions / seconds / 1e6),
                    Rate::Seconds => figure(seconds),
                }),
                variant.then.clone(),
            ]);
        }
        let is_used = |&column: &usize| rows[1..].iter().any(|row| !row[column].is_empty());
        let columns = Vec::from_iter((0..heading.len()).filter(is_used));
        for (position, row) in rows.iter().enumerate() {
            let cells = Vec::from_iter(columns.iter().map(|&column| &*row[column]));
            writeln!(findings.page, "| {} |", cells.join(" | "))?;
            if position == 0 {
                writeln!(findings.page, "|{}", "---|".repeat(cells.len()))?;
            }
        }
        Ok(())
    }

    fn report(&self, product: &Product, findings: &mut Findings) -> Result<()> {
        let source = std::fs::read_to_string(self.source())?;
        let command = command_in(&source).context("it has no command")?;
        let (records, output) = self.run(product, &command)?;
        let Self { title, file, explanation, .. } = self;
        let indented = command.replace('\n', "\n    ");
        write!(
            findings.page,
            "\n### {title}\n\n[`{file}`](../examples/{file})\n\n    {indented}\n\n"
        )?;
        self.table(&records, findings)?;
        if let Some(start) = &self.output_from {
            let start = output.find(start).with_context(|| format!("it printed {output}"))?;
            write!(findings.page, "\n```\n{}\n```\n", output[start..].trim_end())?;
        }
        Ok(write!(findings.page, "\n{explanation}")?)
    }
}

/// Runs every study.
pub fn run(product: &Product) -> Result<Findings> {
    let book: Book =
        toml::from_str(&std::fs::read_to_string(workspace::path("examples/studies.toml"))?)?;
    let mut findings = Findings { page: book.introduction, surprises: Vec::new() };
    for Chapter { title, introduction, study: studies } in book.chapter {
        write!(findings.page, "\n## {title}\n\n{introduction}")?;
        for study in studies {
            if let Err(error) = study.report(product, &mut findings) {
                findings.surprises.push(format!("{}: {error:#}", study.file));
            }
        }
    }
    Ok(findings)
}
