//! The ways in which a campaign builds a program, and what becomes of one build.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::Result;
use cyclade_compiler::Options;
use cyclade_compiler::passes::{self, NUMBERS, Need};
use cyclade_tests::bundled::Target;
use cyclade_tests::{Product, process};
use fastrand::Rng;

use super::Subject;

/// The level that stands for a random choice of passes.
const RANDOM: &str = "random";
/// Only a program that has gone wrong runs this long.
const MOST_INSTRUCTIONS: &str = "--max-instructions=2000000000";
/// The status with which Cyclade refuses a source.
const REFUSED: i32 = 125;

/// How to build each program.
#[derive(clap::Args)]
pub struct Campaign {
    #[command(flatten)]
    pub(super) subject: Subject,
    /// The levels; `random` gives each build its own choice of level, optional passes and numbers
    #[arg(short = 'O', long, value_delimiter = ',', default_value = "0,2", value_parser = ["0", "1", "2", "3", "s", RANDOM])]
    levels: Vec<String>,
    /// The seed of those choices
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Campaign {
    /// Each target at each level.
    pub(super) fn ways(&self) -> impl Iterator<Item = Way<'_>> {
        let at_each_level = move |target| {
            self.levels.iter().map(move |level| Way { target, level, seed: self.seed })
        };
        self.subject.targets().flat_map(at_each_level)
    }
}

/// One target at one level.
pub struct Way<'a> {
    pub target: Target,
    level: &'a str,
    seed: u64,
}

/// What became of a program.
pub enum Verdict {
    /// It ended with status 0, and printed this.
    Printed(String),
    /// It is outside what the compiler or the processor takes, for this reason.
    SetAside(String),
    /// Anything else.
    Failed(String),
}

impl Way<'_> {
    /// The same target at `-O0`.
    pub fn unoptimised(&self) -> Self {
        Self { level: "0", ..*self }
    }

    /// The options for a program, which are the same on every run.
    pub fn options(&self, program: &Path) -> Vec<String> {
        if self.level != RANDOM {
            return vec![format!("-O{}", self.level)];
        }
        let mut hasher = DefaultHasher::new();
        (self.seed, self.target.name, program.file_name()).hash(&mut hasher);
        random_options(&mut Rng::with_seed(hasher.finish()))
    }

    /// Compiles and runs a program, with its `own` options last.
    pub fn run(&self, product: &Product, program: &Path, own: &[&str]) -> Result<Verdict> {
        let directory = tempfile::tempdir()?;
        let mut command = self.target.command(product, "run");
        command.current_dir(&directory).args(["--quiet", MOST_INSTRUCTIONS]);
        let outcome = process::run(command.args(self.options(program)).args(own).arg(program))?;
        let mut lines = outcome.stderr.lines();
        let starts = ["error: ", "cyclade: ", "thread "];
        let message = lines.find_map(|line| starts.iter().find_map(|it| line.strip_prefix(it)));
        let message = message.map_or_else(|| outcome.status.to_string(), str::to_owned);
        let is_stated = ["is not supported", "the limit of"].iter().any(|it| message.contains(it));
        Ok(match outcome.status.code() {
            Some(0) => Verdict::Printed(outcome.text()),
            _ if message.contains("local store") => {
                Verdict::SetAside("it does not fit in the local store".into())
            }
            Some(REFUSED) if is_stated => Verdict::SetAside(message),
            _ => Verdict::Failed(message),
        })
    }

    /// Says why a program failed, and how it was built.
    pub fn report(&self, program: &Path, own: &[&str], why: &str) {
        let Target { cpu, options, .. } = self.target;
        let (chosen, program) = (self.options(program).join(" "), program.display());
        let own = [options, own].concat().join(" ");
        println!("  FAILED: {why}\n    cyclade run --cpu {cpu} {chosen} {own} {program}");
    }
}

impl fmt::Display for Way<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.level {
            RANDOM => write!(f, "{}, random passes (seed {})", self.target, self.seed),
            level => write!(f, "{}, -O{level}", self.target),
        }
    }
}

fn random_options(random: &mut Rng) -> Vec<String> {
    let level = random.choice(["0", "1", "s", "2", "2", "3", "3"]).expect("there are levels");
    let mut usual = Options::default();
    usual.set_level(level).expect("it is a level");
    let mut options = vec![format!("-O{level}"), "-fverify".to_owned()];
    for number in NUMBERS {
        let value = random.choice(Vec::from_iter(number.values())).filter(|_| random.u8(..4) == 0);
        options.extend(value.map(|value| format!("-f{}={value}", number.name)));
    }
    let mut optional = Vec::from_iter(passes::all().filter(|pass| pass.need != Need::Always));
    optional.sort_by_key(|pass| pass.name);
    optional.dedup_by_key(|pass| pass.name);
    // With half of the passes off, the later ones seldom find work; so some builds lose fewer.
    let share_off = random.choice([0.05, 0.2, 0.5]).expect("there are shares");
    for pass in optional {
        let is_on = random.f64() >= share_off;
        if is_on != usual.runs(pass) {
            options.push(format!("-f{}{}", if is_on { "" } else { "no-" }, pass.name));
        }
    }
    options
}
