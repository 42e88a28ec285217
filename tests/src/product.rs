//! The `cyclade` binary: building it, running it and reading its records.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::process::{self, Outcome};
use crate::{Guest, workspace};

/// How the binary is compiled.
#[derive(Clone, Copy, Debug)]
pub enum Profile {
    /// With assertions and overflow checks.
    Checked,
    /// As users get it.
    Release,
}

/// A value of `--engine`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// The translator.
    Fast,
    /// The interpreter.
    Reference,
}

impl Engine {
    /// Both engines.
    pub const BOTH: [Self; 2] = [Self::Fast, Self::Reference];

    /// The option that selects this engine.
    pub fn option(self) -> &'static str {
        match self {
            Self::Fast => "--engine=fast",
            Self::Reference => "--engine=reference",
        }
    }
}

/// The fields of `run --json` that scripts rely on.
#[derive(Debug, Deserialize, PartialEq)]
pub struct Record {
    /// The format's version.
    pub schema: u32,
    /// The processor's name.
    pub cpu: String,
    /// Its clock rate.
    pub clock_hz: u64,
    /// Cycles in all.
    pub cycles: u64,
    /// Instructions in all.
    pub instructions: u64,
    /// How the run ended.
    pub exit: serde_json::Value,
    /// Cycles by cause.
    pub breakdown: BTreeMap<String, u64>,
    /// Self time by function.
    pub functions: Vec<Function>,
}

/// One function's share of a [`Record`].
#[derive(Debug, Deserialize, PartialEq)]
pub struct Function {
    /// Its symbol.
    pub name: String,
    /// Cycles spent in it, without its callees.
    pub cycles: u64,
    /// Instructions run in it.
    pub instructions: u64,
    /// Times that it was called.
    pub calls: u64,
}

impl Record {
    /// The function called `name`.
    pub fn function(&self, name: &str) -> Result<&Function> {
        let found = self.functions.iter().find(|function| function.name == name);
        found.with_context(|| format!("the record has no function {name}"))
    }

    fn check_sums(&self) -> Result<()> {
        let by_cause: u64 = self.breakdown.values().sum();
        let by_function: u64 = self.functions.iter().map(|function| function.cycles).sum();
        ensure!(
            by_cause == self.cycles && by_function == self.cycles,
            "{} cycles in all, but {by_cause} by cause and {by_function} by function",
            self.cycles
        );
        Ok(())
    }
}

/// A finished `cyclade run`.
#[derive(Debug)]
pub struct Run {
    /// The process's status and output.
    pub outcome: Outcome,
    /// Its JSON, whose sums have been checked.
    pub record: Record,
}

/// A freshly built `cyclade` binary.
#[derive(Debug)]
pub struct Product {
    /// Held open, so that a rebuild in the middle of a comparison does not change what runs.
    binary: File,
}

impl Product {
    /// Brings the binary up to date with cargo.
    pub fn build(profile: Profile) -> Result<Self> {
        #[derive(Deserialize)]
        struct Message {
            executable: Option<PathBuf>,
        }

        let selection: &[&str] = match profile {
            // With a test among them, the libraries are those that `cargo test --workspace` has built.
            Profile::Checked => &["--workspace", "--bin", "cyclade", "--test", "cli"],
            Profile::Release => &["--package", "cyclade-cli", "--release"],
        };
        let output = Command::new(env!("CARGO"))
            .current_dir(workspace::path(""))
            .args(["build", "--quiet"])
            .args(selection)
            .arg("--message-format=json-render-diagnostics")
            .stderr(Stdio::inherit())
            .output()?;
        ensure!(output.status.success(), "cyclade does not build");
        let binary = serde_json::Deserializer::from_slice(&output.stdout)
            .into_iter::<Message>()
            .find_map(|message| message.ok()?.executable.filter(|it| it.ends_with("cyclade")));
        Self::open(&binary.context("cargo named no executable")?)
    }

    /// The binary at `path`, as it is.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { binary: File::open(path).with_context(|| path.display().to_string())? })
    }

    /// The checked binary, built once for all the tests of a process.
    ///
    /// # Panics
    ///
    /// If it does not build.
    pub fn under_test() -> &'static Self {
        static PRODUCT: OnceLock<Result<Product>> = OnceLock::new();
        let built = PRODUCT.get_or_init(|| Self::build(Profile::Checked));
        built.as_ref().expect("the tests need the cyclade binary")
    }

    /// `cyclade`, with no arguments yet.
    pub fn command(&self) -> Command {
        let (process, descriptor) = (std::process::id(), self.binary.as_raw_fd());
        let mut command = Command::new(format!("/proc/{process}/fd/{descriptor}"));
        command.arg0("cyclade");
        command
    }

    /// `cyclade run OPTIONS GUEST`.
    pub fn run_command(&self, options: &[&str], guest: &Guest) -> Command {
        let mut command = self.command();
        command.arg("run").args(guest.cpu.map(|cpu| format!("--cpu={cpu}"))).args(options);
        command.args(guest.vlen.map(|vlen| format!("--set=vlen={vlen}")));
        command.arg(&guest.executable).args(&guest.arguments);
        command
    }

    /// Runs `guest` in an empty directory, to whatever end, and reads its record.
    pub fn run(&self, options: &[&str], guest: &Guest) -> Result<Run> {
        let (directory, json) = (tempfile::tempdir()?, tempfile::NamedTempFile::new()?);
        let json_option = format!("--json={}", json.path().display());
        let mut command = self.run_command(&[options, &[&json_option]].concat(), guest);
        let outcome = process::run(command.current_dir(&directory))?;
        let record: Record = serde_json::from_slice(&std::fs::read(&json)?).with_context(|| {
            format!("{command:?} wrote no record: {}\n{}", outcome.status, outcome.stderr)
        })?;
        record.check_sums().with_context(|| format!("{command:?}"))?;
        Ok(Run { outcome, record })
    }
}
