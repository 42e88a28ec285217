//! Host processes: finding tools, running them under a time limit and keeping what they print.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wait_timeout::ChildExt;

/// Long enough that only a hang reaches it.
pub(crate) const PATIENCE: Duration = Duration::from_secs(600);

/// What a finished process did.
#[derive(Debug)]
pub struct Outcome {
    /// How it ended.
    pub status: ExitStatus,
    /// Its standard output.
    pub stdout: Vec<u8>,
    /// Its standard error.
    pub stderr: String,
    /// Wall-clock time, from start to exit.
    pub elapsed: Duration,
}

impl Outcome {
    /// Standard output as text.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }
}

/// A command for the program `name`, or an error that names the Debian `package` that holds it.
pub fn tool(name: &str, package: &str) -> Result<Command> {
    let path = which::which(name)
        .with_context(|| format!("{name} is missing: install the Debian package {package}"))?;
    Ok(Command::new(path))
}

/// Runs `command` with no input. Gives `None` if it had to be stopped at `limit`.
pub fn run_within(command: &mut Command, limit: Duration) -> Result<Option<Outcome>> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let start = Instant::now();
    let mut child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
    let Some(status) = child.wait_timeout(limit)? else {
        child.kill()?;
        child.wait()?;
        return Ok(None);
    };
    let elapsed = start.elapsed();
    let stderr = String::from_utf8_lossy(&contents(stderr)?).into_owned();
    Ok(Some(Outcome { status, stdout: contents(stdout)?, stderr, elapsed }))
}

/// Runs `command` with no input, to whatever end.
pub fn run(command: &mut Command) -> Result<Outcome> {
    run_within(command, PATIENCE)?.with_context(|| format!("{command:?} does not finish"))
}

/// Runs `command`, which must succeed.
pub fn succeed(command: &mut Command) -> Result<Outcome> {
    let outcome = run(command)?;
    ensure!(outcome.status.success(), "{command:?}: {}\n{}", outcome.status, outcome.stderr);
    Ok(outcome)
}

/// What a command and its children cost.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// The time on all processors together.
    pub processor_seconds: f64,
    /// The greatest resident size.
    pub megabytes: f64,
}

/// Runs `command` in `directory`, where it must succeed.
pub fn cost(command: &Command, directory: &Path) -> Result<Cost> {
    let mut time = tool("time", "time")?;
    time.current_dir(directory).arg("--format=%U %S %M");
    let report = succeed(time.arg(command.get_program()).args(command.get_args()))?.stderr;
    let figures = report.lines().last().context("time printed nothing")?.split(' ');
    let figures = figures.map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    Ok(Cost { processor_seconds: figures[0] + figures[1], megabytes: figures[2] * 1024.0 / 1e6 })
}

fn contents(mut file: File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
