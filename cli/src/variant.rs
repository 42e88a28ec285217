//! One variant on the command line of `compare`: a path, and perhaps options of its own.

use crate::measure::ScopeOptions;
use crate::setup::{Setup, words};
use clap::error::ErrorKind;
use clap::{Args, Command, CommandFactory, FromArgMatches, Parser};
use cyclade::{Contender, Error, Printable, Variant};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true, disable_help_flag = true)]
struct Own {
    #[command(flatten)]
    setup: Setup,

    arguments: Vec<OsString>,
}

impl Own {
    /// Reads a variant's `words`, which add to the lists in `shared` and replace its other values.
    fn after(shared: &[OsString], words: &[OsString]) -> Result<Self, clap::Error> {
        let scopes = ScopeOptions::augment_args(Command::new(""));
        let scopes: Vec<_> = scopes.get_arguments().map(|scope| scope.get_id().clone()).collect();
        let command = scopes.iter().fold(Self::command(), |command, scope| {
            command.mut_arg(scope, |option| option.overrides_with_all(&scopes))
        });
        Self::from_arg_matches(&command.try_get_matches_from(shared.iter().chain(words))?)
    }
}

/// A variant that has been understood, but not yet read or built.
pub struct Description {
    label: String,
    path: PathBuf,
    /// Absent for a saved record.
    own: Option<Own>,
}

/// The path at the start of `text`, and the words after it. The longest path that exists is taken
/// whole, spaces and all.
fn split(text: &OsStr) -> Result<(PathBuf, Vec<OsString>), &'static str> {
    let bytes = text.as_bytes();
    let ends = (1..=bytes.len()).rev().filter(|&end| bytes.get(end).is_none_or(|&it| it == b' '));
    let mut splits = ends.map(|end| bytes.split_at(end));
    match splits.find(|(path, _)| Path::new(OsStr::from_bytes(path)).exists()) {
        Some((path, rest)) if rest.trim_ascii().is_empty() => {
            Ok((OsStr::from_bytes(path).into(), Vec::new()))
        }
        Some((path, rest)) => Ok((OsStr::from_bytes(path).into(), words(OsStr::from_bytes(rest))?)),
        // It is more likely a name that is mistyped than a program with arguments.
        None if !bytes.is_empty() && !bytes.iter().any(|byte| b"-'\"\\".contains(byte)) => {
            Ok((text.into(), Vec::new()))
        }
        None => words(text).map(|mut words| (words.remove(0).into(), words)),
    }
}

/// Whether `path` is named as JSON is, or starts as Cyclade's does.
fn is_record(path: &Path) -> bool {
    let mut first = [0];
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
        || path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut first)).is_ok()
            && first == *b"{"
}

impl Description {
    /// Reads one argument of `compare`.
    pub fn parse(text: &OsStr, shared: &[OsString]) -> Result<Self, clap::Error> {
        let label = text.to_string_lossy().into_owned();
        let misuse = |problem: &str| {
            let message =
                format!("in the variant '{}': {}\n", Printable(&label), Printable(problem));
            clap::Error::raw(ErrorKind::InvalidValue, message)
        };
        let (path, words) = split(text).map_err(misuse)?;
        let own = match is_record(&path) {
            true if words.is_empty() => None,
            true => return Err(misuse("a saved record takes no options")),
            false => Some(Own::after(shared, &words).map_err(|error| {
                let text = error.to_string();
                misuse(text.lines().next().unwrap_or_default().trim_start_matches("error: "))
            })?),
        };
        Ok(Self { label, path, own })
    }

    /// The files that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        [&*self.path]
            .into_iter()
            .chain(self.own.iter().flat_map(|own| own.setup.inputs(&self.path, &own.arguments)))
    }

    /// Reads or builds it. A program gets its own arguments, and then `shared`.
    pub fn prepare(self, shared: &[OsString]) -> Result<Variant, Error> {
        let contender = match self.own {
            None => Contender::Saved(cyclade::read_record(&self.path)?.into()),
            Some(Own { setup, mut arguments }) => {
                arguments.extend_from_slice(shared);
                Contender::Run(setup.run(&self.path, arguments)?.into())
            }
        };
        Ok(Variant { label: self.label, contender })
    }
}
