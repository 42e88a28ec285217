//! What each fuzzer starts from, and what it asks of Cyclade.

mod binaries;
mod calls;
mod sources;
mod stored;

use crate::case::Case;
use crate::mutate::{self, Mutation};
use anyhow::Result;
use cyclade::{Engine, PrivateFiles, Program, Record, Run, Streams};
use std::fmt::Display;
use std::io;
use std::path::Path;

/// The search for faults in one reader.
pub struct Fuzzer {
    /// What it tries.
    pub name: &'static str,
    /// Sound inputs.
    pub(crate) seeds: fn() -> Result<Vec<Case>>,
    pub(crate) mutate: Mutation,
    /// Tries an input, which is also in a file.
    pub(crate) check: fn(&Case, &Path) -> Result<()>,
    /// The mutations that it tries in about two seconds.
    pub tested_mutations: u64,
}

/// Every fuzzer. Random code on both engines is the test suite `engines`.
#[rustfmt::skip]
pub static FUZZERS: [Fuzzer; 8] = [
    Fuzzer { name: "loader",       seeds: binaries::files,    mutate: mutate::binary, check: binaries::load,       tested_mutations: 400 },
    Fuzzer { name: "decoder",      seeds: binaries::noise,    mutate: mutate::binary, check: binaries::round_trip, tested_mutations: 400 },
    Fuzzer { name: "assembler",    seeds: sources::assembly,  mutate: mutate::text,   check: sources::assemble,    tested_mutations: 1000 },
    Fuzzer { name: "preprocessor", seeds: sources::macros,    mutate: mutate::text,   check: sources::preprocess,  tested_mutations: 1000 },
    Fuzzer { name: "compiler",     seeds: sources::c,         mutate: mutate::text,   check: sources::compile,     tested_mutations: 150 },
    Fuzzer { name: "profile",      seeds: stored::profiles,   mutate: mutate::text,   check: stored::show,         tested_mutations: 400 },
    Fuzzer { name: "processor",    seeds: stored::processors, mutate: mutate::text,   check: stored::model,        tested_mutations: 200 },
    Fuzzer { name: "calls",        seeds: calls::scripts,     mutate: mutate::binary, check: calls::make,          tested_mutations: 100 },
];

/// A run that can change nothing on the host.
fn harmless(program: Program, instructions: u64) -> Run {
    Run {
        streams: Streams {
            stdin: Box::new(io::empty()),
            stdout: Box::new(io::sink()),
            stderr: Box::new(io::sink()),
            interactive: false,
        },
        private_files: Some(PrivateFiles::default()),
        max_instructions: Some(instructions),
        ..Run::new(program)
    }
}

/// The record of a run, which must be the same on both engines.
fn on_both_engines(run: impl Fn() -> Run) -> Result<Record> {
    let outcome = Run { engine: Engine::Fast, ..run() }.execute()?;
    let reference = Run { engine: Engine::Reference, ..run() }.execute()?;
    assert!(outcome.record == reference.record, "the engines differ");
    assert_printable(outcome.summary());
    Ok(outcome.record)
}

/// Checks that `text` cannot command a terminal.
#[track_caller]
fn assert_printable(text: impl Display) {
    let is_control = |letter: char| letter.is_control() && !"\n\t".contains(letter);
    assert!(!text.to_string().contains(is_control), "a control character reaches the terminal");
}

/// Checks the messages of a build that failed, which are shown as they are.
fn built<T>(result: Result<T, cyclade::Error>) -> Result<T> {
    if let Err(cyclade::Error::Build(diagnostics)) = &result {
        assert!(diagnostics.has_errors(), "a build fails with no error");
        assert_printable(diagnostics);
    }
    Ok(result?)
}
