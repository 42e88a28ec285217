//! The one way from a file and its options to a program and the processor that runs it.

use crate::input::read_bytes;
use crate::{Build, Built, Compiler, Cpu, Error, Printable, Program, c, is_assembly, outside};
use cyclade_assembler::elf_machine;
use cyclade_loader::{FlatFormat, SIZE_LIMIT};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A processor as a user names it, before the program's family is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CpuChoice {
    /// A built-in processor or a TOML file.
    pub name: Option<PathBuf>,
    /// Parameters to change, each with a value written as in TOML.
    pub settings: Vec<(String, String)>,
}

impl CpuChoice {
    /// The chosen processor, or else `default`, with the settings applied.
    pub fn resolve(&self, default: Cpu) -> Result<Cpu, Error> {
        let mut cpu = match &self.name {
            Some(choice) => Cpu::choose(choice, &default)?,
            None => default,
        };
        self.settings.iter().try_for_each(|(key, value)| cpu.set(key, value))?;
        cpu.check()?;
        Ok(cpu)
    }
}

/// How a source is built. Each option is held without its first two characters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CompileOptions {
    /// `-O`: a level such as `3` or `s`. The default is `2`.
    pub optimization: Option<String>,
    /// `-D`: `NAME` or `NAME=VALUE`.
    pub definitions: Vec<String>,
    /// `-I`: where included files are sought.
    pub include_directories: Vec<PathBuf>,
    /// `-f`: such as `no-inline`.
    pub features: Vec<String>,
    /// `-m`: such as `arch=rv32gcv`.
    pub machine: Vec<String>,
}

impl CompileOptions {
    /// The definitions as an assembler's symbols, which are numbers.
    pub fn symbols(&self) -> Result<Vec<(String, i64)>, Error> {
        let symbol = |text: &String| {
            symbol_definition(text).map_err(|expected| Error::Definition(text.clone(), expected))
        };
        self.definitions.iter().map(symbol).collect()
    }
}

/// The name and the value of an assembler's symbol, from `NAME` or `NAME=NUMBER`.
pub fn symbol_definition(text: &str) -> Result<(String, i64), &'static str> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    let number = match value.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).map(u64::cast_signed),
        None => value.parse(),
    };
    let number = number.ok().filter(|_| !name.is_empty());
    Ok((name.to_owned(), number.ok_or("expected a name, or a name, `=` and a whole number")?))
}

/// An executable or a source, and how to make it ready to run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recipe {
    /// The file.
    pub path: PathBuf,
    /// The processor. The default is the first of the program's family.
    pub cpu: CpuChoice,
    /// How to build it, if it is a source.
    pub options: CompileOptions,
    /// The words of the command of an outside compiler, which then builds any source.
    pub compiler: Option<Vec<OsString>>,
    /// Whether a source may lack `_start`, because one of its routines is to be called.
    pub allows_routines: bool,
    /// The routine that is to be called. The bundled compiler keeps it, as the ABI has it.
    pub called_routine: Option<String>,
    /// A function that is to be measured. The bundled compiler keeps it, and every call of it.
    pub measured_function: Option<String>,
    /// Where to load a raw binary, or a hunk or PRG file.
    pub load_address: Option<u64>,
    /// Which of the SPU programs in a PPU executable to take, by its name or its number from 1.
    pub spu_image: Option<String>,
}

/// What a [`Recipe`] makes.
#[derive(Clone)]
pub struct Runnable {
    /// The executable.
    pub program: Program,
    /// The processor to run it on.
    pub cpu: Cpu,
    /// What the build warned of, as lines that are safe to show in a terminal.
    pub warnings: String,
}

impl Recipe {
    /// Loads the file, or builds it if it is a source.
    pub fn prepare(&self) -> Result<Runnable, Error> {
        let path = &*self.path;
        if let Some(choice) = &self.spu_image {
            return self.loaded(Program::load_embedded(path, choice)?);
        } else if self.compiler.is_none() && is_assembly(path) {
            return self.assemble();
        }
        let bytes = read_bytes(path, SIZE_LIMIT)?;
        let is_executable = self.load_address.is_some()
            || elf_machine(&bytes).is_some()
            || FlatFormat::of(&bytes).is_some();
        match &self.compiler {
            Some(command) if !is_executable => {
                let (bytes, warnings) = outside::compile(command, &self.options, path)?;
                self.on_its_cpu(self.read(bytes)?, warnings)
            }
            None if !is_executable && c::is_c(path) => self.compile(),
            None if !is_executable && outside::is_source(path) => {
                Err(Error::NoCompiler { path: path.to_owned() })
            }
            _ => self.loaded(self.read(bytes)?),
        }
    }

    fn read(&self, bytes: Vec<u8>) -> Result<Program, Error> {
        let choose = |choice: &Path| Cpu::choose(choice, &Cpu::all()[0]).ok();
        let named = self.cpu.name.as_deref().and_then(choose);
        Program::read(&self.path, bytes, named.as_ref(), self.load_address)
    }

    fn loaded(&self, program: Program) -> Result<Runnable, Error> {
        let mut warnings = String::new();
        if self.options != CompileOptions::default() {
            let path = Printable(self.path.display());
            warnings =
                format!("warning: {path} is built already, so -O, -D, -I, -f and -m do nothing\n");
        }
        self.on_its_cpu(program, warnings)
    }

    fn on_its_cpu(&self, program: Program, warnings: String) -> Result<Runnable, Error> {
        let cpu = self.cpu.resolve(program.default_cpu())?;
        program.check_family(&cpu)?;
        Ok(Runnable { program, cpu, warnings })
    }

    /// The processor of a source in C, which has to be named.
    pub(crate) fn named_cpu(&self) -> Result<Cpu, Error> {
        self.cpu.name.as_ref().ok_or_else(Cpu::not_chosen)?;
        self.cpu.resolve(Cpu::all().swap_remove(0))
    }

    fn compile(&self) -> Result<Runnable, Error> {
        let mut compiler = Compiler::new(self.named_cpu()?, &self.options)?;
        (compiler.build.allows_routines, compiler.options.debug_lines) =
            (self.allows_routines, true);
        let named = [&self.measured_function, &self.called_routine];
        compiler.options.kept_apart.extend(named.into_iter().flatten().cloned());
        compiler.options.keeps_data = self.allows_routines;
        let built = compiler.executable(std::slice::from_ref(&self.path))?;
        self.built(built, compiler.build.cpu)
    }

    fn built(&self, built: Built, cpu: Cpu) -> Result<Runnable, Error> {
        let program = Program::from_bytes(&self.path, built.bytes)?;
        Ok(Runnable { program, cpu, warnings: built.warnings.to_string() })
    }

    /// How it is built, if it is assembly.
    pub(crate) fn assembler(&self) -> Result<Build, Error> {
        let mut build = Build::new(self.cpu.resolve(match self.cpu.name {
            Some(_) => Cpu::all().swap_remove(0),
            None => Cpu::for_source(&self.path)?,
        })?);
        build.allows_routines = self.allows_routines;
        build.options.debug_lines = true;
        build.options.definitions = self.options.symbols()?;
        build.options.include_directories = self.options.include_directories.clone();
        build.options.machine = self.options.machine.clone();
        Ok(build)
    }

    fn assemble(&self) -> Result<Runnable, Error> {
        let build = self.assembler()?;
        let built = build.executable(std::slice::from_ref(&self.path))?;
        self.built(built, build.cpu)
    }
}
