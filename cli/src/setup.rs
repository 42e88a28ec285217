//! The options that say what runs and how, which `run`, `compare` and `tune` share.

use crate::measure::ScopeOptions;
use crate::options::{CpuOptions, SourceOptions, count};
use crate::output::{complain, tell};
use crate::ppe::PpeOptions;
use crate::routine::RoutineOptions;
use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use cyclade::{Engine, Error, Measure, Recipe, Run, Runnable};
use std::env::consts::ARCH;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::Once;

/// Everything about a run but its program, its arguments and what becomes of its results.
#[derive(clap::Args)]
pub struct Setup {
    #[command(flatten)]
    cpu: CpuOptions,

    /// Both give the same results and cycles; the reference engine is simpler and far slower
    #[arg(long, value_enum, default_value = "fast")]
    engine: EngineName,

    /// Where the guest's absolute paths resolve first [default: Debian's cross directory]
    #[arg(long, value_name = "DIR")]
    sysroot: Option<PathBuf>,

    /// Let the guest use a directory, beside the working and the temporary one
    #[arg(long, value_name = "DIR")]
    dir: Vec<PathBuf>,

    /// Give the guest an environment variable; it has no others
    #[arg(long, value_name = "K=V", value_parser = OsStringValueParser::new().try_map(variable))]
    env: Vec<OsString>,

    /// Give the guest this process's environment too, as test runners expect
    #[arg(long)]
    inherit_env: bool,

    /// Stop after this many instructions
    #[arg(long, value_name = "N", value_parser = count)]
    max_instructions: Option<u64>,

    /// Build a source with this outside compiler: 'm68k-linux-gnu-gcc -static'
    #[arg(long, value_name = "COMMAND", help_heading = SourceOptions::HEADING)]
    #[arg(value_parser = OsStringValueParser::new().try_map(|text| words(&text).map(Words)))]
    cc: Option<Words>,

    #[command(flatten)]
    source: SourceOptions,

    #[command(flatten)]
    routine: RoutineOptions,

    #[command(flatten)]
    pub ppe: PpeOptions,

    #[command(flatten)]
    scope: ScopeOptions,
}

/// A [`Setup`], and the words that would give it again.
pub struct Spelled {
    pub setup: Setup,
    pub words: Vec<OsString>,
}

impl Args for Spelled {
    fn augment_args(command: Command) -> Command {
        Setup::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Setup::augment_args_for_update(command)
    }
}

impl FromArgMatches for Spelled {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut words = Vec::new();
        for option in Setup::augment_args(Command::new("")).get_arguments() {
            let id = option.get_id().as_str();
            if matches.value_source(id) != Some(ValueSource::CommandLine) {
                continue;
            }
            let flag = match option.get_long() {
                Some(long) => format!("--{long}"),
                None => format!("-{}", option.get_short().unwrap_or_default()),
            };
            words.extend(matches.get_raw(id).into_iter().flatten().map(|value| {
                match option.get_action().takes_values() {
                    true => [flag.as_ref(), value].join("=".as_ref()),
                    false => flag.clone().into(),
                }
            }));
        }
        Ok(Self { setup: Setup::from_arg_matches(matches)?, words })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|updated| *self = updated)
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EngineName {
    Fast,
    Reference,
}

impl EngineName {
    /// The engine, with a word to the user if another has to stand in for it.
    fn on_this_host(self) -> Engine {
        static SAID: Once = Once::new();
        match self {
            Self::Fast if Engine::Fast.is_available() => return Engine::Fast,
            Self::Fast => SAID.call_once(|| {
                complain(format_args!(
                    "Cranelift makes no code for {ARCH}, so the reference engine runs: the same \
                     cycles, far more slowly"
                ));
            }),
            Self::Reference => {}
        }
        Engine::Reference
    }
}

#[derive(Clone)]
struct Words(Vec<OsString>);

/// Splits text at its spaces, but for those that are quoted as in a shell.
pub fn words(text: &OsStr) -> Result<Vec<OsString>, &'static str> {
    match shlex::bytes::split(text.as_encoded_bytes()) {
        None => Err("a quotation is not closed"),
        Some(words) if words.is_empty() => Err("it is empty"),
        Some(words) => Ok(words.into_iter().map(OsString::from_vec).collect()),
    }
}

/// The name in `NAME=VALUE`.
fn name_of(variable: &OsStr) -> Option<&[u8]> {
    let bytes = variable.as_encoded_bytes();
    Some(&bytes[..bytes.iter().position(|&byte| byte == b'=')?]).filter(|name| !name.is_empty())
}

fn variable(text: OsString) -> Result<OsString, &'static str> {
    if name_of(&text).is_some() { Ok(text) } else { Err("expected NAME=VALUE") }
}

impl Setup {
    /// The files that a run of `program` may read, which no output may replace.
    pub fn inputs<'a>(
        &'a self,
        program: &'a Path,
        arguments: &'a [OsString],
    ) -> impl Iterator<Item = &'a Path> {
        let named = [program].into_iter().chain(arguments.iter().map(Path::new));
        named.chain(self.cpu.cpu.as_deref()).chain(self.ppe.inputs())
    }

    /// The inherited variables in order of name, then those given. The last of a name counts.
    fn environment(&self) -> Vec<OsString> {
        let inherited = std::env::vars_os().filter(|_| self.inherit_env);
        let mut all: Vec<_> =
            inherited.map(|pair| <[_; 2]>::from(pair).join("=".as_ref())).collect();
        all.sort();
        for given in &self.env {
            all.retain(|earlier| name_of(earlier) != name_of(given));
            all.push(given.clone());
        }
        all
    }

    /// Loads or builds the program at `path`, and prepares its run.
    pub fn run(&self, path: &Path, arguments: Vec<OsString>) -> Result<Run, Error> {
        let runnable = self.recipe(path).prepare()?;
        tell(&runnable.warnings);
        self.run_of(runnable, arguments)
    }

    /// How the program at `path` is loaded or built.
    pub fn recipe(&self, path: &Path) -> Recipe {
        Recipe {
            path: path.to_owned(),
            cpu: self.cpu.choice(),
            options: self.source.options(),
            compiler: self.cc.clone().map(|Words(command)| command),
            allows_routines: self.routine.call().is_some(),
            called_routine: self.routine.call().and_then(|call| call.routine),
            measured_function: self.scope.function.clone(),
            load_address: self.routine.load_address,
            spu_image: self.ppe.spu_image.clone(),
        }
    }

    /// Prepares the run of a program that is ready.
    pub fn run_of(&self, runnable: Runnable, arguments: Vec<OsString>) -> Result<Run, Error> {
        let (Runnable { program, cpu, .. }, call) = (runnable, self.routine.call());
        let scope = self.scope.scope(call.is_some());
        Ok(Run {
            arguments,
            environment: self.environment(),
            cpu: Some(cpu),
            engine: self.engine.on_this_host(),
            sysroot: self.sysroot.clone(),
            directories: self.dir.clone(),
            max_instructions: self.max_instructions,
            call,
            ppe: self.ppe.ppe()?,
            measure: Measure { scope, ..Measure::default() },
            ..Run::new(program)
        })
    }
}
