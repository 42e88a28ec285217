//! `cyclade cc`.

use crate::Result;
use crate::options::{CpuOptions, SourceOptions};
use crate::output::{OutputFile, print, tell};
use crate::targets::{self, Targets};
use cyclade::{Built, Compiler, Stage};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

const EXAMPLES: &str = "\
GCC's -std=, -include, -nostdlib, -static and -pedantic may have one dash.

Examples:
  cyclade cc --cpu 21164 -o hello hello.c
  cyclade cc --cpu spu -O2 -S kernel.c
  cyclade cc --cpu x60 -march=rv32gcv -c kernel.c
  cyclade cc --cpu 68020 --dump-after simplify -S -o /dev/null kernel.c";

/// The libraries that every program has.
const BUNDLED: [&str; 3] = ["c", "gcc", "m"];

const STANDARDS: [&str; 13] = [
    "c89", "c90", "c99", "c11", "c17", "c18", "gnu89", "gnu90", "gnu99", "gnu11", "gnu17", "gnu18",
    "gnu9x",
];

/// Compile C, and link it with the bundled library into a static executable
#[derive(clap::Args)]
#[command(mut_arg("cpu", |cpu| cpu.help(CpuOptions::WITHOUT_DEFAULT)), after_help = EXAMPLES, args_override_self = true)]
pub struct Arguments {
    #[command(flatten)]
    cpu: CpuOptions,

    /// Write an object file for each source, and do not link
    #[arg(short = 'c')]
    objects: bool,

    /// Write assembly source for each source
    #[arg(short = 'S')]
    assembly: bool,

    /// Only preprocess, to stdout unless there is -o
    #[arg(short = 'E')]
    preprocessed: bool,

    /// The file to write [default: a.out, or the source's name with .o or .s]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Record each instruction's line
    #[arg(short = 'g')]
    debug_lines: bool,

    /// Undefine a macro, after every -D
    #[arg(short = 'U', value_name = "NAME")]
    undefine: Vec<String>,

    /// Include this file before each source
    #[arg(long = "include", value_name = "FILE")]
    forced_includes: Vec<String>,

    /// Link libNAME.a
    #[arg(short = 'l', value_name = "NAME")]
    libraries: Vec<String>,

    /// Look here for the libraries of -l
    #[arg(short = 'L', value_name = "DIR")]
    library_directories: Vec<PathBuf>,

    /// Leave out the C library and its start-up code
    #[arg(long)]
    nostdlib: bool,

    /// The language is always GNU C11, but c89 and gnu89 give `inline` its old meaning
    #[arg(long, value_name = "NAME", value_parser = STANDARDS, hide_possible_values = true)]
    std: Option<String>,

    /// Show no warnings
    #[arg(short = 'w')]
    quiet: bool,

    /// Make warnings errors with -Werror; other choices of warnings change nothing
    #[arg(short = 'W', value_name = "WARNING")]
    warnings: Vec<String>,

    #[arg(long = "static", aliases = ["pedantic", "pipe"], hide = true)]
    _without_effect: bool,

    /// Write each function's SSA form or machine code to stderr after this pass
    #[arg(long, value_name = "PASS")]
    dump_after: Vec<String>,

    #[command(flatten)]
    source: SourceOptions,

    /// C and assembly sources, object files and archives; - is C on standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

/// One of GCC's arguments, in the form that [`Arguments`] reads.
pub fn respell(word: OsString) -> OsString {
    match word.to_str() {
        Some(long @ ("-include" | "-nostdlib" | "-static" | "-pedantic" | "-pipe")) => {
            format!("-{long}").into()
        }
        Some(standard) if standard.starts_with("-std=") => format!("-{standard}").into(),
        Some("-ansi") => "--std=c89".into(),
        Some("-O") => "-O1".into(),
        Some("-W") => "-Wextra".into(),
        Some("-g1" | "-g2" | "-g3" | "-ggdb") => "-g".into(),
        _ => word,
    }
}

impl Arguments {
    fn compiler(&self) -> Result<Compiler> {
        if let Some(passed) = self.warnings.iter().find(|word| word.contains(',')) {
            return Err(format!("-W{passed}: there is no other program to pass options to").into());
        }
        let mut compiler = Compiler::new(targets::chosen_cpu(&self.cpu)?, &self.source.options())?;
        self.dump_after.iter().try_for_each(|pass| compiler.dump_after(pass))?;
        (compiler.uses_library, compiler.options.debug_lines) = (!self.nostdlib, self.debug_lines);
        let reading = &mut compiler.options.reading;
        reading.macros.extend(self.undefine.iter().map(|name| format!("-{name}")));
        reading.forced_includes = self.forced_includes.clone();
        reading.has_gnu89_inline |=
            self.std.as_ref().is_some_and(|name| name.ends_with("89") || name.ends_with("90"));
        Ok(compiler)
    }

    fn archive(&self, name: &str) -> Result<PathBuf> {
        let file = format!("lib{name}.a");
        let mut paths = self.library_directories.iter().map(|directory| directory.join(&file));
        paths.find(|path| path.is_file()).ok_or(format!("no directory of -L has {file}").into())
    }

    /// Shows what was warned of, which `-Werror` makes a failure.
    fn warn(&self, built: &Built) -> Result<()> {
        if self.quiet || built.warnings.list().is_empty() {
            return Ok(());
        }
        tell(&built.warnings);
        match self.warnings.iter().any(|word| word == "error") {
            true => Err("-Werror makes these warnings errors".into()),
            false => Ok(()),
        }
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { cpu, output, files, .. } = &arguments;
    let mut compiler = arguments.compiler()?;
    let targets = Targets { sources: files, cpu, output: output.as_deref() };
    let stages = [
        (arguments.preprocessed, Stage::Preprocessed),
        (arguments.assembly, Stage::Assembly),
        (arguments.objects, Stage::Object),
    ];
    let stage = stages.into_iter().find_map(|(is_chosen, stage)| is_chosen.then_some(stage));
    let outputs: Vec<OutputFile> = match stage {
        None => vec![targets.executable()?],
        Some(Stage::Preprocessed) if output.is_none() => Vec::new(),
        Some(Stage::Preprocessed) => targets.each("-E", "i")?,
        Some(Stage::Assembly) => targets.each("-S", "s")?,
        Some(Stage::Object) => targets.each("-c", "o")?,
    };
    let built = match stage {
        Some(stage) => compiler.translate(files, stage)?,
        None => {
            let libraries = arguments.libraries.iter().filter(|name| !BUNDLED.contains(&&***name));
            let archives = libraries.map(|name| arguments.archive(name));
            let inputs = files.iter().cloned().map(Ok).chain(archives);
            vec![compiler.executable(&inputs.collect::<Result<Vec<_>>>()?)?]
        }
    };
    tell(&compiler.dumps);
    built.iter().try_for_each(|built| arguments.warn(built))?;
    for (position, Built { bytes, .. }) in built.iter().enumerate() {
        match outputs.get(position) {
            Some(file) => file.write(bytes, if stage.is_none() { 0o777 } else { 0o666 })?,
            None => print(bytes)?,
        }
    }
    Ok(ExitCode::SUCCESS)
}
