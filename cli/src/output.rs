//! Writes to the terminal and to files.

use crate::Result;
use crate::narrow::fitted;
use std::fmt::Display;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use tempfile::NamedTempFile;

/// Writes to stderr. If that is closed there is nobody left to tell.
pub fn tell(text: impl Display) {
    let _ = io::stderr().write_all(text.to_string().as_bytes());
}

/// Writes one of Cyclade's own messages to stderr.
pub fn complain(message: impl Display) {
    tell(format_args!("cyclade: {message}\n"));
}

/// Writes a report to stderr, after an empty line.
pub fn tell_report(report: impl Display) {
    tell(format_args!("\n{}", fitted(report, io::stderr())));
}

/// Writes a report to stdout.
pub fn print_report(report: impl Display) -> Result<()> {
    print(fitted(report, io::stdout()))
}

/// Ends the process as for any other mistake on the command line.
pub fn misuse(kind: clap::error::ErrorKind, message: impl Display) -> ! {
    clap::Error::raw(kind, format!("{message}\n")).exit()
}

/// Writes to stdout. A reader that has gone away is no error.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    match io::stdout().write_all(text.as_ref()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// Writes a command's JSON if it was asked for, and prints its text unless the JSON has stdout.
pub fn publish(
    text: impl Display,
    file: Option<OutputFile>,
    json: impl FnOnce() -> String,
) -> Result<ExitCode> {
    if file.as_ref().is_none_or(|file| !file.is_stdout()) {
        print_report(text)?;
    }
    file.map(|file| file.write(json().as_bytes(), 0o666)).transpose()?;
    Ok(ExitCode::SUCCESS)
}

/// The files in which a command leaves its results.
#[derive(clap::Args)]
pub struct ResultOptions {
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Write the results as one HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

/// Those files, which are known to be writable.
pub struct ResultFiles {
    json: Option<OutputFile>,
    html: Option<OutputFile>,
}

impl ResultOptions {
    pub fn check<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Result<ResultFiles> {
        let inputs = Vec::from_iter(inputs);
        let check = |path: &PathBuf| OutputFile::check(path, inputs.iter().copied());
        let json = self.json.as_ref().map(check).transpose()?;
        let html = self.html.as_ref().map(check).transpose()?;
        html.iter().try_for_each(|html| html.check_apart(&json))?;
        Ok(ResultFiles { json, html })
    }
}

impl ResultFiles {
    /// As [`publish`], with a page too. One file that fails does not keep the other from being written.
    pub fn publish(
        self,
        text: impl Display,
        json: impl FnOnce() -> String,
        html: impl FnOnce() -> String,
    ) -> Result<ExitCode> {
        let is_silent = self.html.as_ref().is_some_and(OutputFile::is_stdout);
        let status =
            publish(if is_silent { String::new() } else { text.to_string() }, self.json, json);
        self.html.map(|file| file.write(html().as_bytes(), 0o666)).transpose()?;
        status
    }
}

/// A file that is known to be writable, and will be written whole or not at all. `-` is stdout.
pub struct OutputFile {
    path: PathBuf,
}

fn an_input() -> io::Error {
    io::Error::other("it is an input")
}

impl OutputFile {
    /// Checks that `path` can be written, and that it is none of `inputs`.
    pub fn check<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<Self> {
        let file = Self { path: path.to_owned() };
        let is_same = |input| Some(file.target()) == fs::canonicalize(input).ok();
        let checked = if file.is_stream() {
            Ok(())
        } else if inputs.into_iter().any(is_same) || cyclade::has_read(path) {
            Err(an_input())
        } else if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            Err(ErrorKind::IsADirectory.into())
        } else {
            file.draft(0o600).map(drop)
        };
        checked.map_err(|error| file.failure(error))?;
        Ok(file)
    }

    /// Writes the file, with the permissions `mode` less the umask.
    pub fn write(&self, contents: &[u8], mode: u32) -> Result<()> {
        if self.path == Path::new("-") {
            return print(contents);
        }
        let write = || {
            if self.is_stream() {
                return File::options().append(true).open(&self.path)?.write_all(contents);
            } else if cyclade::has_read(&self.path) {
                return Err(an_input());
            }
            let mut draft = self.draft(mode)?;
            draft.write_all(contents)?;
            draft.persist(self.target()).map(drop).map_err(|failure| failure.error)
        };
        write().map_err(|error| self.failure(error))
    }

    /// Checks that writing it would not undo writing any of `others`.
    pub fn check_apart<'a>(&self, others: impl IntoIterator<Item = &'a Self>) -> Result<()> {
        let clashes = |other: &Self| match self.is_stream() {
            true => self.is_stdout() && other.is_stdout(),
            false => self.target() == other.target(),
        };
        if !others.into_iter().any(clashes) {
            return Ok(());
        }
        Err(self.failure(io::Error::other("two outputs have that name")))
    }

    pub fn is_stdout(&self) -> bool {
        matches!(self.path.to_str(), Some("-" | "/dev/stdout"))
    }

    /// Whether it is a pipe, a device or a descriptor, which cannot be replaced.
    fn is_stream(&self) -> bool {
        self.path == Path::new("-")
            || ["/dev/stdout", "/dev/stderr", "/dev/fd"]
                .iter()
                .any(|name| self.path.starts_with(name))
            || fs::metadata(&self.path).is_ok_and(|file| !file.is_file() && !file.is_dir())
    }

    /// Its canonical path, if its directory exists.
    fn target(&self) -> PathBuf {
        let path = Path::new(".").join(&self.path);
        let anew = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(anew).unwrap_or(path)
    }

    fn draft(&self, mode: u32) -> io::Result<NamedTempFile> {
        let target = self.target();
        let directory = target.parent().unwrap_or(&target);
        // Asked first, because a failed draft's error names the draft.
        fs::metadata(directory)?;
        tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(directory)
    }

    fn failure(&self, error: io::Error) -> Box<dyn std::error::Error> {
        format!("cannot write {}: {error}", self.path.display()).into()
    }
}
